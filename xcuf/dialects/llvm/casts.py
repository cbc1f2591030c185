"""Conversions between scalar or vector types."""

from __future__ import annotations

from xdsl.ir import Attribute, SSAValue
from xdsl.irdl import (
    irdl_op_definition,
    operand_def,
    opt_prop_def,
    prop_def,
    result_def,
    traits_def,
)
from xdsl.traits import Pure
from xdsl.utils.exceptions import VerifyException

from xcuf.dialects.llvm.attributes import OVERFLOW, DereferenceableAttr, overflow_attr
from xcuf.dialects.llvm.base import LlvmOp, flag_def
from xcuf.dialects.llvm.constraints import (
    FLOATS,
    INTEGERS,
    NON_AGGREGATE,
    POINTERS,
    is_pointer,
    is_vector,
    scalar_of,
    with_scalar,
)

_TYPES = "attr-dict `:` type($arg) `to` type($res)"


class CastOp(LlvmOp):
    """Converts `arg` to the type of `res`."""

    arg = operand_def()
    res = result_def()
    assembly_format = f"$arg {_TYPES}"
    traits = traits_def(Pure())

    def __init__(self, arg: SSAValue, type: Attribute) -> None:
        self._init((arg,), (type,))


class ExtensionOp(CastOp):
    """Widens an integer."""

    arg = operand_def(INTEGERS)
    res = result_def(INTEGERS)

    def verify_(self) -> None:
        source, target = scalar_of(self.arg.type), scalar_of(self.res.type)
        if with_scalar(self.arg.type, target) != self.res.type:
            raise VerifyException("input and output are of incompatible shape")
        if target.bitwidth <= source.bitwidth:
            raise VerifyException(
                "integer width of the output type is smaller or equal to the integer width of "
                "the input type"
            )


@irdl_op_definition
class SExtOp(ExtensionOp):
    """Widens an integer, keeping its sign."""

    name = "llvm.sext"


@irdl_op_definition
class ZExtOp(ExtensionOp):
    """Widens an integer with zeros."""

    name = "llvm.zext"
    non_negative = flag_def("nonNeg")
    assembly_format = f"(`nneg` $nonNeg^)? $arg {_TYPES}"


@irdl_op_definition
class TruncOp(CastOp):
    """Keeps the low bits of an integer."""

    name = "llvm.trunc"
    arg = operand_def(INTEGERS)
    res = result_def(INTEGERS)
    overflow = prop_def(OVERFLOW, default_value=overflow_attr(), prop_name="overflowFlags")
    assembly_format = f"$arg ($overflowFlags^)? {_TYPES}"


@irdl_op_definition
class SIToFPOp(CastOp):
    """Converts a signed integer to a float."""

    name = "llvm.sitofp"
    arg = operand_def(INTEGERS)
    res = result_def(FLOATS)


@irdl_op_definition
class UIToFPOp(CastOp):
    """Converts an unsigned integer to a float."""

    name = "llvm.uitofp"
    arg = operand_def(INTEGERS)
    res = result_def(FLOATS)
    non_negative = flag_def("nonNeg")
    assembly_format = f"(`nneg` $nonNeg^)? $arg {_TYPES}"


@irdl_op_definition
class FPToSIOp(CastOp):
    """Converts a float to a signed integer, rounding towards zero."""

    name = "llvm.fptosi"
    arg = operand_def(FLOATS)
    res = result_def(INTEGERS)


@irdl_op_definition
class FPToUIOp(CastOp):
    """Converts a float to an unsigned integer, rounding towards zero."""

    name = "llvm.fptoui"
    arg = operand_def(FLOATS)
    res = result_def(INTEGERS)


@irdl_op_definition
class FPExtOp(CastOp):
    """Widens a float."""

    name = "llvm.fpext"
    arg = operand_def(FLOATS)
    res = result_def(FLOATS)


@irdl_op_definition
class FPTruncOp(CastOp):
    """Rounds a float to a narrower type."""

    name = "llvm.fptrunc"
    arg = operand_def(FLOATS)
    res = result_def(FLOATS)


@irdl_op_definition
class PtrToIntOp(CastOp):
    """The address that a pointer holds."""

    name = "llvm.ptrtoint"
    arg = operand_def(POINTERS)
    res = result_def(INTEGERS)


@irdl_op_definition
class IntToPtrOp(CastOp):
    """A pointer to an address."""

    name = "llvm.inttoptr"
    arg = operand_def(INTEGERS)
    res = result_def(POINTERS)
    dereferenceable = opt_prop_def(DereferenceableAttr)
    assembly_format = f"$arg (`dereferenceable` `` $dereferenceable^)? {_TYPES}"


@irdl_op_definition
class AddrSpaceCastOp(CastOp):
    """Converts a pointer to another address space."""

    name = "llvm.addrspacecast"
    arg = operand_def(POINTERS)
    res = result_def(POINTERS)


@irdl_op_definition
class BitcastOp(CastOp):
    """Reads the same bits as another type."""

    name = "llvm.bitcast"
    arg = operand_def(NON_AGGREGATE)
    res = result_def(NON_AGGREGATE)

    def verify_(self) -> None:
        source, target = scalar_of(self.arg.type), scalar_of(self.res.type)
        if is_pointer(source) != is_pointer(target):
            raise VerifyException("can only cast pointers from and to pointers")
        if not is_pointer(source):
            return
        if is_vector(self.arg.type) != is_vector(self.res.type):
            raise VerifyException("cannot cast between a pointer and a vector of pointers")
        if source != target:
            raise VerifyException(
                "cannot cast pointers of different address spaces, use 'llvm.addrspacecast' instead"
            )


OPS = (
    AddrSpaceCastOp,
    BitcastOp,
    FPExtOp,
    FPToSIOp,
    FPToUIOp,
    FPTruncOp,
    IntToPtrOp,
    PtrToIntOp,
    SExtOp,
    SIToFPOp,
    TruncOp,
    UIToFPOp,
    ZExtOp,
)
