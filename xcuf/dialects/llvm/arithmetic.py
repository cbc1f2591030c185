"""Arithmetic, comparison and selection."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import ClassVar

from xdsl.dialects.builtin import i1
from xdsl.ir import Attribute, SSAValue
from xdsl.irdl import (
    VarConstraint,
    irdl_op_definition,
    operand_def,
    prop_def,
    result_def,
    traits_def,
)
from xdsl.traits import Commutative, NoMemoryEffect, Pure
from xdsl.utils.exceptions import VerifyException

from xcuf.dialects.llvm.attributes import OVERFLOW, fastmath_attr, integer_attr, overflow_attr
from xcuf.dialects.llvm.base import LlvmOp, fastmath_def, flag_def
from xcuf.dialects.llvm.constraints import ANY, BOOLS, FLOATS, INTEGERS, POINTERS, with_scalar
from xcuf.syntax.constraints import Described, IntegerEnum
from xcuf.syntax.op import Types


class IntegerOp(LlvmOp):
    """Two integers of one type give a third."""

    T: ClassVar = VarConstraint("T", INTEGERS)
    lhs = operand_def(T)
    rhs = operand_def(T)
    res = result_def(T)
    assembly_format = "$lhs `,` $rhs attr-dict `:` type($res)"

    def __init__(self, lhs: SSAValue, rhs: SSAValue) -> None:
        self._init((lhs, rhs), (lhs.type,))


class OverflowOp(IntegerOp):
    """An integer op that may promise not to wrap."""

    overflow = prop_def(OVERFLOW, default_value=overflow_attr(), prop_name="overflowFlags")
    assembly_format = "$lhs `,` $rhs ($overflowFlags^)? attr-dict `:` type($res)"
    traits = traits_def(Pure())

    def __init__(self, lhs: SSAValue, rhs: SSAValue, overflow: Iterable[str] = ()) -> None:
        self._init((lhs, rhs), (lhs.type,), overflowFlags=overflow_attr(overflow))


class ExactOp(IntegerOp):
    """An integer op that may promise to lose no set bit."""

    is_exact = flag_def("isExact")
    assembly_format = "(`exact` $isExact^)? $lhs `,` $rhs attr-dict `:` type($res)"

    def __init__(self, lhs: SSAValue, rhs: SSAValue, exact: bool = False) -> None:
        self._init((lhs, rhs), (lhs.type,), isExact=exact)


class FloatOp(LlvmOp):
    """Two floats of one type give a third."""

    T: ClassVar = VarConstraint("T", FLOATS)
    lhs = operand_def(T)
    rhs = operand_def(T)
    res = result_def(T)
    fastmath = fastmath_def()
    assembly_format = "$lhs `,` $rhs attr-dict `:` type($res)"
    traits = traits_def(Pure())

    def __init__(self, lhs: SSAValue, rhs: SSAValue, fastmath: Iterable[str] = ()) -> None:
        self._init((lhs, rhs), (lhs.type,), fastmathFlags=fastmath_attr(fastmath))


@irdl_op_definition
class AddOp(OverflowOp):
    """Adds integers."""

    name = "llvm.add"
    traits = traits_def(Commutative())


@irdl_op_definition
class SubOp(OverflowOp):
    """Subtracts integers."""

    name = "llvm.sub"


@irdl_op_definition
class MulOp(OverflowOp):
    """Multiplies integers."""

    name = "llvm.mul"
    traits = traits_def(Commutative())


@irdl_op_definition
class ShlOp(OverflowOp):
    """Shifts left."""

    name = "llvm.shl"


@irdl_op_definition
class SDivOp(ExactOp):
    """Divides signed integers, rounding towards zero."""

    name = "llvm.sdiv"
    traits = traits_def(NoMemoryEffect())


@irdl_op_definition
class UDivOp(ExactOp):
    """Divides unsigned integers."""

    name = "llvm.udiv"
    traits = traits_def(NoMemoryEffect())


@irdl_op_definition
class LShrOp(ExactOp):
    """Shifts right, filling with zeros."""

    name = "llvm.lshr"
    traits = traits_def(Pure())


@irdl_op_definition
class AShrOp(ExactOp):
    """Shifts right, filling with the sign."""

    name = "llvm.ashr"
    traits = traits_def(Pure())


@irdl_op_definition
class SRemOp(IntegerOp):
    """The remainder of a signed division."""

    name = "llvm.srem"
    traits = traits_def(Pure())


@irdl_op_definition
class URemOp(IntegerOp):
    """The remainder of an unsigned division."""

    name = "llvm.urem"
    traits = traits_def(Pure())


@irdl_op_definition
class AndOp(IntegerOp):
    """Bitwise and."""

    name = "llvm.and"
    traits = traits_def(Pure())


@irdl_op_definition
class XOrOp(IntegerOp):
    """Bitwise exclusive or."""

    name = "llvm.xor"
    traits = traits_def(Pure())


@irdl_op_definition
class OrOp(IntegerOp):
    """Bitwise or. `disjoint` promises that no bit is set in both operands."""

    name = "llvm.or"
    is_disjoint = flag_def("isDisjoint")
    assembly_format = "(`disjoint` $isDisjoint^)? $lhs `,` $rhs attr-dict `:` type($res)"
    traits = traits_def(Pure())


@irdl_op_definition
class FAddOp(FloatOp):
    """Adds floats."""

    name = "llvm.fadd"


@irdl_op_definition
class FSubOp(FloatOp):
    """Subtracts floats."""

    name = "llvm.fsub"


@irdl_op_definition
class FMulOp(FloatOp):
    """Multiplies floats."""

    name = "llvm.fmul"


@irdl_op_definition
class FDivOp(FloatOp):
    """Divides floats."""

    name = "llvm.fdiv"


@irdl_op_definition
class FRemOp(FloatOp):
    """The remainder of a float division, with the sign of the dividend."""

    name = "llvm.frem"


@irdl_op_definition
class FNegOp(LlvmOp):
    """Flips the sign of a float."""

    name = "llvm.fneg"
    T: ClassVar = VarConstraint("T", FLOATS)
    operand = operand_def(T)
    res = result_def(T)
    fastmath = fastmath_def()
    assembly_format = "$operand attr-dict `:` type($res)"
    traits = traits_def(Pure())

    def __init__(self, operand: SSAValue, fastmath: Iterable[str] = ()) -> None:
        self._init((operand,), (operand.type,), fastmathFlags=fastmath_attr(fastmath))


_INTEGER_PREDICATES = "eq ne slt sle sgt sge ult ule ugt uge"
_FLOAT_PREDICATES = "_false oeq ogt oge olt ole one ord ueq ugt uge ult ule une uno _true"
ICMP_PREDICATE = IntegerEnum(_INTEGER_PREDICATES.split(), quoted=True)
FCMP_PREDICATE = IntegerEnum(_FLOAT_PREDICATES.split(), quoted=True)
_INTEGERS_OR_POINTERS = Described(
    f"{INTEGERS.summary} or {POINTERS.summary}",
    lambda type: INTEGERS.accepts(type) or POINTERS.accepts(type),
)


class CompareOp(LlvmOp):
    """Gives one `i1` for each pair of elements."""

    res = result_def(BOOLS)
    assembly_format = "$predicate $lhs `,` $rhs attr-dict `:` type($lhs)"
    traits = traits_def(Pure())

    @classmethod
    def infer_types(cls, types: Types, properties: Mapping[str, Attribute]) -> None:
        types["res"] = [with_scalar(types["lhs"][0], i1)]

    def verify_(self) -> None:
        if self.res.type != with_scalar(self.operands[0].type, i1):
            raise VerifyException(
                "failed to verify that result type has i1 element type and same shape as operands"
            )


@irdl_op_definition
class ICmpOp(CompareOp):
    """Compares integers or pointers."""

    name = "llvm.icmp"
    T: ClassVar = VarConstraint("T", _INTEGERS_OR_POINTERS)
    predicate = prop_def(ICMP_PREDICATE)
    lhs = operand_def(T)
    rhs = operand_def(T)

    def __init__(self, predicate: str, lhs: SSAValue, rhs: SSAValue) -> None:
        code = integer_attr(ICMP_PREDICATE.values[predicate])
        self._init((lhs, rhs), (with_scalar(lhs.type, i1),), predicate=code)


@irdl_op_definition
class FCmpOp(CompareOp):
    """Compares floats."""

    name = "llvm.fcmp"
    T: ClassVar = VarConstraint("T", FLOATS)
    predicate = prop_def(FCMP_PREDICATE)
    lhs = operand_def(T)
    rhs = operand_def(T)
    fastmath = fastmath_def()

    def __init__(
        self, predicate: str, lhs: SSAValue, rhs: SSAValue, fastmath: Iterable[str] = ()
    ) -> None:
        self._init(
            (lhs, rhs),
            (with_scalar(lhs.type, i1),),
            predicate=FCMP_PREDICATE.values[predicate],
            fastmathFlags=fastmath_attr(fastmath),
        )


@irdl_op_definition
class SelectOp(LlvmOp):
    """Chooses one of two values without branching."""

    name = "llvm.select"
    T: ClassVar = VarConstraint("T", ANY)
    condition = operand_def(BOOLS)
    true_value = operand_def(T)
    false_value = operand_def(T)
    res = result_def(T)
    fastmath = fastmath_def()
    assembly_format = (
        "$condition `,` $true_value `,` $false_value attr-dict `:` type($condition) `,` type($res)"
    )
    traits = traits_def(Pure())

    def __init__(self, condition: SSAValue, true_value: SSAValue, false_value: SSAValue) -> None:
        self._init((condition, true_value, false_value), (true_value.type,))


@irdl_op_definition
class FreezeOp(LlvmOp):
    """Turns undef or poison into an arbitrary but fixed value."""

    name = "llvm.freeze"
    T: ClassVar = VarConstraint("T", ANY)
    val = operand_def(T)
    res = result_def(T)
    assembly_format = "$val attr-dict `:` type($val)"
    traits = traits_def(Pure())

    def __init__(self, val: SSAValue) -> None:
        self._init((val,), (val.type,))


OPS = (
    AShrOp,
    AddOp,
    AndOp,
    FAddOp,
    FCmpOp,
    FDivOp,
    FMulOp,
    FNegOp,
    FRemOp,
    FSubOp,
    FreezeOp,
    ICmpOp,
    LShrOp,
    MulOp,
    OrOp,
    SDivOp,
    SRemOp,
    SelectOp,
    ShlOp,
    SubOp,
    UDivOp,
    URemOp,
    XOrOp,
)
