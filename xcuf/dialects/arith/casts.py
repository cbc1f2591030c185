"""Conversions between numeric types. Unlike xDSL's, they take vectors and flags."""

from __future__ import annotations

from typing import Any

from xdsl.dialects import arith as xdsl_arith
from xdsl.dialects.builtin import IndexType
from xdsl.ir import Attribute, Operation, SSAValue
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

from xcuf.dialects.arith.attributes import (
    FASTMATH_CLAUSE,
    NO_OVERFLOW_FLAGS,
    OVERFLOW_CLAUSE,
    ROUNDING_MODE,
    FastMathFlagsAttr,
    IntegerOverflowAttr,
)
from xcuf.dialects.builtin_constraints import (
    FIXED_WIDTH_INTEGER_LIKE,
    FLOAT_LIKE,
    INTEGER_LIKE,
    element_or_self,
    verify_same_shape,
)
from xcuf.dialects.mending import init_op, mended_op_definition
from xcuf.syntax.attributes import scalar_width
from xcuf.syntax.constraints import Described
from xcuf.syntax.op import MlirOp


def _cast_format(clause: str = "") -> str:
    return f"$input {clause} attr-dict `:` type($input) `to` type($result)"


class _CastOp(MlirOp):
    """Converts a scalar, or a vector element by element."""

    traits = traits_def(Pure())
    assembly_format = _cast_format()

    def __init__(self, input: SSAValue | Operation, target_type: Attribute) -> None:
        init_op(self, [input], target_type)

    @staticmethod
    def converts(source: Any, target: Any) -> bool:
        """Whether the op goes between these element types, given that the fields admit them."""
        return True

    def verify_(self) -> None:
        verify_same_shape(self)
        source, target = self.operands[0].type, self.results[0].type
        if not self.converts(element_or_self(source), element_or_self(target)):
            raise VerifyException(
                f"operand type '{source}' and result type '{target}' are cast incompatible"
            )


def _widens(source: Attribute, target: Attribute) -> bool:
    return (scalar_width(source) or 0) < (scalar_width(target) or 0)


def _narrows(source: Attribute, target: Attribute) -> bool:
    return _widens(target, source)


class _IntegerExtensionOp(_CastOp):
    input = operand_def(FIXED_WIDTH_INTEGER_LIKE)
    result = result_def(FIXED_WIDTH_INTEGER_LIKE)

    converts = staticmethod(_widens)


@mended_op_definition
class ExtSIOp(_IntegerExtensionOp, xdsl_arith.ExtSIOp):
    """Widens an integer by copying its sign bit."""

    name = "arith.extsi"


@mended_op_definition
class ExtUIOp(_IntegerExtensionOp, xdsl_arith.ExtUIOp):
    """Widens an integer with zeros."""

    name = "arith.extui"


@mended_op_definition
class TruncIOp(_CastOp, xdsl_arith.TruncIOp):
    """Drops an integer's high bits."""

    name = "arith.trunci"

    input = operand_def(FIXED_WIDTH_INTEGER_LIKE)
    overflow_flags = prop_def(
        IntegerOverflowAttr, default_value=NO_OVERFLOW_FLAGS, prop_name="overflowFlags"
    )
    result = result_def(FIXED_WIDTH_INTEGER_LIKE)

    assembly_format = _cast_format(OVERFLOW_CLAUSE)
    converts = staticmethod(_narrows)


@mended_op_definition
class ExtFOp(_CastOp, xdsl_arith.ExtFOp):
    """Converts a float to a wider type."""

    name = "arith.extf"

    input = operand_def(FLOAT_LIKE)
    fastmath = opt_prop_def(FastMathFlagsAttr)
    result = result_def(FLOAT_LIKE)

    assembly_format = _cast_format(FASTMATH_CLAUSE)
    converts = staticmethod(_widens)


@mended_op_definition
class TruncFOp(_CastOp, xdsl_arith.TruncFOp):
    """Rounds a float to a narrower type."""

    name = "arith.truncf"

    input = operand_def(FLOAT_LIKE)
    roundingmode = opt_prop_def(ROUNDING_MODE)
    fastmath = opt_prop_def(FastMathFlagsAttr)
    result = result_def(FLOAT_LIKE)

    assembly_format = _cast_format(f"($roundingmode^)? {FASTMATH_CLAUSE}")
    converts = staticmethod(_narrows)


class _IntegerToFloatOp(_CastOp):
    input = operand_def(FIXED_WIDTH_INTEGER_LIKE)
    result = result_def(FLOAT_LIKE)


@mended_op_definition
class SIToFPOp(_IntegerToFloatOp, xdsl_arith.SIToFPOp):
    """Converts a signed integer to the nearest float."""

    name = "arith.sitofp"


@mended_op_definition
class UIToFPOp(_IntegerToFloatOp, xdsl_arith.UIToFPOp):
    """Converts an unsigned integer to the nearest float."""

    name = "arith.uitofp"


class _FloatToIntegerOp(_CastOp):
    input = operand_def(FLOAT_LIKE)
    result = result_def(FIXED_WIDTH_INTEGER_LIKE)


@mended_op_definition
class FPToSIOp(_FloatToIntegerOp, xdsl_arith.FPToSIOp):
    """Rounds a float towards zero, to a signed integer."""

    name = "arith.fptosi"


@mended_op_definition
class FPToUIOp(_FloatToIntegerOp, xdsl_arith.FPToUIOp):
    """Rounds a float towards zero, to an unsigned integer."""

    name = "arith.fptoui"


class _IndexConversionOp(_CastOp):
    input = operand_def(INTEGER_LIKE)
    result = result_def(INTEGER_LIKE)

    @staticmethod
    def converts(source: Any, target: Any) -> bool:
        return isinstance(source, IndexType) != isinstance(target, IndexType)


@mended_op_definition
class IndexCastOp(_IndexConversionOp, xdsl_arith.IndexCastOp):
    """Converts between `index` and a signed integer."""

    name = "arith.index_cast"


@irdl_op_definition
class IndexCastUIOp(_IndexConversionOp):
    """Converts between `index` and an unsigned integer."""

    name = "arith.index_castui"


_BITS = Described(
    "signless-integer-or-float-like",
    lambda type: FIXED_WIDTH_INTEGER_LIKE.accepts(type) or FLOAT_LIKE.accepts(type),
)


@mended_op_definition
class BitcastOp(_CastOp, xdsl_arith.BitcastOp):
    """Reads a value's bits as another type of the same width."""

    name = "arith.bitcast"

    input = operand_def(_BITS)
    result = result_def(_BITS)

    @staticmethod
    def converts(source: Any, target: Any) -> bool:
        return scalar_width(source) == scalar_width(target)
