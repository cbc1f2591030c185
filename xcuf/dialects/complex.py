"""MLIR's `complex` dialect. Every op that xDSL also has is xDSL's class, or derives from it."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import ClassVar

from xdsl.dialects import complex as xdsl_complex
from xdsl.dialects.builtin import ArrayAttr, ComplexType, FloatAttr, IntegerAttr
from xdsl.ir import Attribute, Dialect, Operation, SSAValue
from xdsl.irdl import (
    VarConstraint,
    irdl_op_definition,
    operand_def,
    opt_prop_def,
    prop_def,
    result_def,
    traits_def,
)
from xdsl.traits import Pure
from xdsl.utils.exceptions import VerifyException

from xcuf.dialects.arith.attributes import FASTMATH_CLAUSE, FastMathFlagsAttr, binary_format
from xcuf.dialects.builtin_constraints import FLOAT_COMPLEX, SIGNLESS_INTEGER
from xcuf.dialects.mending import adopt_family, init_op, mended_op_definition
from xcuf.syntax.attributes import FloatBitsAttr
from xcuf.syntax.constraints import one_of
from xcuf.syntax.op import MlirOp, Types, adopt

AbsOp = xdsl_complex.AbsOp
AddOp = xdsl_complex.AddOp
AngleOp = xdsl_complex.AngleOp
Atan2Op = xdsl_complex.Atan2Op
BitcastOp = xdsl_complex.BitcastOp
ConjOp = xdsl_complex.ConjOp
CosOp = xdsl_complex.CosOp
CreateOp = xdsl_complex.CreateOp
DivOp = xdsl_complex.DivOp
EqualOp = xdsl_complex.EqualOp
Expm1Op = xdsl_complex.Expm1Op
ExpOp = xdsl_complex.ExpOp
ImOp = xdsl_complex.ImOp
Log1pOp = xdsl_complex.Log1pOp
LogOp = xdsl_complex.LogOp
MulOp = xdsl_complex.MulOp
NegOp = xdsl_complex.NegOp
NotEqualOp = xdsl_complex.NotEqualOp
PowOp = xdsl_complex.PowOp
ReOp = xdsl_complex.ReOp
RsqrtOp = xdsl_complex.RsqrtOp
SignOp = xdsl_complex.SignOp
SinOp = xdsl_complex.SinOp
SqrtOp = xdsl_complex.SqrtOp
SubOp = xdsl_complex.SubOp
TanhOp = xdsl_complex.TanhOp
TanOp = xdsl_complex.TanOp


@mended_op_definition
class ConstantOp(MlirOp, xdsl_complex.ConstantOp):
    """A complex constant, given as its two parts."""

    name = "complex.constant"

    value = prop_def(ArrayAttr)
    complex = result_def(one_of("complex-type", ComplexType))

    traits = xdsl_complex.ConstantOp.traits
    assembly_format = "$value attr-dict `:` type($complex)"

    def result_names(self) -> Sequence[str]:
        return ("cst",)

    def verify_(self) -> None:
        if len(self.value) != 2:
            raise VerifyException(
                "requires 'value' to be a complex constant, represented as array of two values"
            )
        type = self.complex.type
        assert isinstance(type, ComplexType)
        for part in self.value:
            if not isinstance(part, FloatAttr | FloatBitsAttr | IntegerAttr):
                raise VerifyException("requires attribute's elements to be float or integer")
            if part.type != type.element_type:
                raise VerifyException(
                    f"requires attribute's element type ('{part.type}') to match the element "
                    f"type of the op's return type ('{type.element_type}')"
                )


@irdl_op_definition
class PowiOp(MlirOp):
    """A complex number to an integer power."""

    name = "complex.powi"

    T: ClassVar = VarConstraint("T", FLOAT_COMPLEX)

    lhs = operand_def(T)
    rhs = operand_def(SIGNLESS_INTEGER)
    fastmath = opt_prop_def(FastMathFlagsAttr)
    result = result_def(T)

    traits = traits_def(Pure())
    assembly_format = f"{binary_format(FASTMATH_CLAUSE)} `,` type($rhs)"

    def __init__(
        self,
        lhs: SSAValue | Operation,
        rhs: SSAValue | Operation,
        fastmath: FastMathFlagsAttr | None = None,
    ) -> None:
        init_op(self, [lhs, rhs], fastmath=fastmath)


def _part_type(types: Types) -> Sequence[Attribute]:
    if not isinstance(type := types["complex"][0], ComplexType):
        raise VerifyException(f"'complex' must be {FLOAT_COMPLEX.summary}, but got '{type}'")
    return [type.element_type]


def _infer_parts(types: Types, properties: Mapping[str, Attribute]) -> None:
    types["real"] = types["imaginary"] = _part_type(types)


def _infer_real_result(types: Types, properties: Mapping[str, Attribute]) -> None:
    types["result"] = _part_type(types)


_UNARY = f"$complex {FASTMATH_CLAUSE} attr-dict `:` type($complex)"
_OPS: list[type[Operation]] = [
    ConstantOp,
    PowiOp,
    adopt(BitcastOp, "$operand attr-dict `:` type($operand) `to` type($result)"),
    adopt(CreateOp, "$real `,` $imaginary attr-dict `:` type($complex)", infer_types=_infer_parts),
    *(adopt(op, _UNARY, infer_types=_infer_real_result) for op in (AbsOp, AngleOp, ImOp, ReOp)),
]
_FAMILIES = (
    (xdsl_complex.ComplexUnaryComplexResultOperation, _UNARY),
    (xdsl_complex.ComplexBinaryOp, binary_format(FASTMATH_CLAUSE)),
    (xdsl_complex.ComplexCompareOp, "$lhs `,` $rhs attr-dict `:` type($lhs)"),
)
for _family in _FAMILIES:
    _OPS += adopt_family(xdsl_complex.Complex.operations, *_family)

DIALECT = Dialect("complex", _OPS, [])
