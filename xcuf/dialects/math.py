"""MLIR's `math` dialect. Every op that xDSL also has is xDSL's class."""

from __future__ import annotations

from collections.abc import Mapping
from typing import ClassVar

from xdsl.dialects import math as xdsl_math
from xdsl.dialects.builtin import i1
from xdsl.ir import Attribute, Dialect, Operation, SSAValue
from xdsl.irdl import (
    VarConstraint,
    irdl_op_definition,
    operand_def,
    prop_def,
    result_def,
    traits_def,
)
from xdsl.traits import Pure

from xcuf.dialects.arith.attributes import (
    FASTMATH_CLAUSE,
    NO_FASTMATH,
    FastMathFlagsAttr,
    binary_format,
    unary_format,
)
from xcuf.dialects.builtin_constraints import BOOL_LIKE, FLOAT_LIKE, verify_same_shape, with_element
from xcuf.dialects.mending import adopt_family, init_op
from xcuf.syntax.op import MlirOp, Types, adopt

AbsFOp = xdsl_math.AbsFOp
AbsIOp = xdsl_math.AbsIOp
AcoshOp = xdsl_math.AcoshOp
AcosOp = xdsl_math.AcosOp
AsinhOp = xdsl_math.AsinhOp
AsinOp = xdsl_math.AsinOp
Atan2Op = xdsl_math.Atan2Op
AtanhOp = xdsl_math.AtanhOp
AtanOp = xdsl_math.AtanOp
CbrtOp = xdsl_math.CbrtOp
CeilOp = xdsl_math.CeilOp
CopySignOp = xdsl_math.CopySignOp
CoshOp = xdsl_math.CoshOp
CosOp = xdsl_math.CosOp
CountLeadingZerosOp = xdsl_math.CountLeadingZerosOp
CountTrailingZerosOp = xdsl_math.CountTrailingZerosOp
CtPopOp = xdsl_math.CtPopOp
ErfOp = xdsl_math.ErfOp
Exp2Op = xdsl_math.Exp2Op
ExpM1Op = xdsl_math.ExpM1Op
ExpOp = xdsl_math.ExpOp
FloorOp = xdsl_math.FloorOp
FmaOp = xdsl_math.FmaOp
FPowIOp = xdsl_math.FPowIOp
IPowIOp = xdsl_math.IPowIOp
Log10Op = xdsl_math.Log10Op
Log1pOp = xdsl_math.Log1pOp
Log2Op = xdsl_math.Log2Op
LogOp = xdsl_math.LogOp
PowFOp = xdsl_math.PowFOp
RoundEvenOp = xdsl_math.RoundEvenOp
RoundOp = xdsl_math.RoundOp
RsqrtOp = xdsl_math.RsqrtOp
SinhOp = xdsl_math.SinhOp
SinOp = xdsl_math.SinOp
SqrtOp = xdsl_math.SqrtOp
TanhOp = xdsl_math.TanhOp
TanOp = xdsl_math.TanOp
TruncOp = xdsl_math.TruncOp


@irdl_op_definition
class ErfcOp(xdsl_math.FloatingPointLikeUnaryMathOperation):
    """One minus the error function."""

    name = "math.erfc"
    traits = traits_def(Pure())


class _FloatOp(MlirOp):
    T: ClassVar = VarConstraint("T", FLOAT_LIKE)

    fastmath = prop_def(FastMathFlagsAttr, default_value=NO_FASTMATH)

    traits = traits_def(Pure())


@irdl_op_definition
class ClampFOp(_FloatOp):
    """The float between two bounds that is nearest to a value."""

    name = "math.clampf"

    value = operand_def(_FloatOp.T)
    min = operand_def(_FloatOp.T)
    max = operand_def(_FloatOp.T)
    result = result_def(_FloatOp.T)

    assembly_format = (
        f"$value `to` ` ` `[` $min `,` $max `]` {FASTMATH_CLAUSE} attr-dict `:` type($result)"
    )

    def __init__(
        self,
        value: SSAValue | Operation,
        low: SSAValue | Operation,
        high: SSAValue | Operation,
        fastmath: FastMathFlagsAttr | None = None,
    ) -> None:
        init_op(self, [value, low, high], fastmath=fastmath)


@irdl_op_definition
class SincosOp(_FloatOp):
    """The sine and the cosine of one angle."""

    name = "math.sincos"

    operand = operand_def(_FloatOp.T)
    sin = result_def(_FloatOp.T)
    cos = result_def(_FloatOp.T)

    assembly_format = f"$operand {FASTMATH_CLAUSE} attr-dict `:` type($operand)"

    def __init__(
        self, operand: SSAValue | Operation, fastmath: FastMathFlagsAttr | None = None
    ) -> None:
        type = SSAValue.get(operand).type
        super().__init__(
            operands=[operand], result_types=[type, type], properties={"fastmath": fastmath}
        )

    def result_names(self) -> tuple[str, ...]:
        return ("sin", "cos")


class _ClassificationOp(_FloatOp):
    operand = operand_def(FLOAT_LIKE)
    result = result_def(BOOL_LIKE)

    assembly_format = "$operand attr-dict `:` type($operand)"

    def __init__(self, operand: SSAValue | Operation) -> None:
        init_op(self, [operand], with_element(SSAValue.get(operand).type, i1))

    @classmethod
    def infer_types(cls, types: Types, properties: Mapping[str, Attribute]) -> None:
        types["result"] = [with_element(types["operand"][0], i1)]

    def verify_(self) -> None:
        verify_same_shape(self)


@irdl_op_definition
class IsFiniteOp(_ClassificationOp):
    """Whether a float is neither infinite nor a NaN."""

    name = "math.isfinite"


@irdl_op_definition
class IsInfOp(_ClassificationOp):
    """Whether a float is infinite."""

    name = "math.isinf"


@irdl_op_definition
class IsNaNOp(_ClassificationOp):
    """Whether a float is a NaN."""

    name = "math.isnan"


@irdl_op_definition
class IsNormalOp(_ClassificationOp):
    """Whether a float is finite, and neither zero nor subnormal."""

    name = "math.isnormal"


adopt(FmaOp, f"$a `,` $b `,` $c {FASTMATH_CLAUSE} attr-dict `:` type($result)")
adopt(
    FPowIOp,
    f"$lhs `,` $rhs {FASTMATH_CLAUSE} attr-dict `:` type($lhs) `,` type($rhs)",
    verify=verify_same_shape,
)
_OPS: list[type[Operation]] = [
    *(ClampFOp, FmaOp, FPowIOp, SincosOp),
    *(IsFiniteOp, IsInfOp, IsNaNOp, IsNormalOp),
]
_FAMILIES = (
    (xdsl_math.FloatingPointLikeUnaryMathOperation, unary_format(FASTMATH_CLAUSE)),
    (xdsl_math.FloatingPointLikeBinaryMathOperation, binary_format(FASTMATH_CLAUSE)),
    (xdsl_math.SignlessIntegerLikeUnaryMathOperation, unary_format()),
    (xdsl_math.SignlessIntegerLikeBinaryMathOperation, binary_format()),
)
for _family in _FAMILIES:
    _OPS += adopt_family([*xdsl_math.Math.operations, ErfcOp], *_family)

DIALECT = Dialect("math", _OPS, [])
