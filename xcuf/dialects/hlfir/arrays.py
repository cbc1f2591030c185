"""Fortran's matrix and array intrinsics, checked as Flang does without its strict verifier."""

from __future__ import annotations

from xdsl.ir import Attribute, SSAValue
from xdsl.irdl import irdl_op_definition, operand_def, opt_operand_def, prop_def, result_def

from xcuf.dialects import fir
from xcuf.dialects.arith.attributes import NO_FASTMATH, FastMathFlagsAttr
from xcuf.dialects.fir.common import SEGMENTED, SIGNATURE, Value, require, type_of
from xcuf.dialects.fir.constraints import AnyIntegerType
from xcuf.dialects.hlfir import types
from xcuf.dialects.hlfir.base import IntrinsicOp, clauses
from xcuf.dialects.hlfir.types import ExprType

__all__ = [
    "CShiftOp",
    "DotProductOp",
    "EOShiftOp",
    "MatmulOp",
    "MatmulTransposeOp",
    "ReshapeOp",
    "TransposeOp",
]


class _MultiplicationOp(IntrinsicOp):
    lhs = operand_def(types.NUMERICAL_OR_LOGICAL_ARRAY)
    rhs = operand_def(types.NUMERICAL_OR_LOGICAL_ARRAY)
    fastmath = prop_def(FastMathFlagsAttr, default_value=NO_FASTMATH)

    assembly_format = f"$lhs $rhs{SIGNATURE}"

    def __init__(self, lhs: Value, rhs: Value, result_type: Attribute) -> None:
        super().__init__(operands=[lhs, rhs], result_types=[result_type])

    def _ranks(self) -> tuple[int, int]:
        return types.rank_of(self.lhs.type), types.rank_of(self.rhs.type)


@irdl_op_definition
class DotProductOp(_MultiplicationOp):
    """DOT_PRODUCT of two vectors."""

    name = "hlfir.dot_product"

    result = result_def(types.VALUE)

    def verify_(self) -> None:
        require(self._ranks() == (1, 1), "both arrays must have rank 1")
        require(
            types.is_numerical(self.result.type) or types.is_logical(self.result.type),
            "the result must be of scalar numerical or logical type",
        )


@irdl_op_definition
class MatmulOp(_MultiplicationOp):
    """MATMUL of two matrices, or of a matrix and a vector."""

    name = "hlfir.matmul"

    result = result_def(types.EXPR)

    def verify_(self) -> None:
        require(set(self._ranks()) <= {1, 2}, "array must have either rank 1 or rank 2")
        require(2 in self._ranks(), "at least one array must have rank 2")
        lhs, rhs = (types.is_logical(types.element_type(type)) for type in self.operand_types)
        require(lhs == rhs, "if one array is logical, so should the other be")


@irdl_op_definition
class MatmulTransposeOp(_MultiplicationOp):
    """`MATMUL(TRANSPOSE(lhs), rhs)` without a copy of `lhs`."""

    name = "hlfir.matmul_transpose"

    result = result_def(types.EXPR)

    def verify_(self) -> None:
        require(self._ranks() in ((2, 1), (2, 2)), "array must have either rank 1 or rank 2")


@irdl_op_definition
class TransposeOp(IntrinsicOp):
    """TRANSPOSE of a matrix."""

    name = "hlfir.transpose"

    array = operand_def(types.ARRAY)
    result = result_def(types.EXPR)

    assembly_format = f"$array{SIGNATURE}"

    def __init__(self, array: Value) -> None:
        value = types.expr_type(type_of(array))
        transposed = ExprType(reversed(value.shape), value.element_type, value.is_polymorphic)
        super().__init__(operands=[array], result_types=[transposed])

    def verify_(self) -> None:
        require(
            types.rank_of(self.array.type) == types.rank_of(self.result.type) == 2,
            "input and output arrays should have rank 2",
        )


def _elements_match(first: SSAValue, second: SSAValue) -> bool:
    """Lengths may differ, because constant propagation can leave such code in dead branches."""
    a, b = types.element_type(first.type), types.element_type(second.type)
    if isinstance(a, fir.CharacterType) and isinstance(b, fir.CharacterType):
        return a.kind == b.kind
    return a == b


def _verify_per_row(name: str, operand: SSAValue, array: SSAValue) -> None:
    """Checks an operand that is a scalar, or has a value for each row that is shifted."""
    require(
        not types.is_array(operand.type)
        or types.rank_of(operand.type) == types.rank_of(array.type) - 1,
        f"{name}'s rank must be 1 less than the input array's rank",
    )


def _verify_shift(op: CShiftOp | EOShiftOp) -> None:
    array, result = op.array.type, op.result.type
    require(
        _elements_match(op.array, op.result),
        "input and output arrays should have the same element type",
    )
    require(
        types.rank_of(array) == types.rank_of(result),
        "input and output arrays should have the same rank",
    )
    require(
        types.extents_agree(array, result),
        "output array's shape conflicts with the input array's shape",
    )
    _verify_per_row("SHIFT", op.shift, op.array)


@irdl_op_definition
class CShiftOp(IntrinsicOp):
    """CSHIFT: an array rotated along a dimension."""

    name = "hlfir.cshift"

    array = operand_def(types.ARRAY)
    shift = operand_def(types.INTEGERS)
    dim = opt_operand_def(AnyIntegerType)
    result = result_def(types.EXPR)

    assembly_format = f"$array $shift {clauses('dim')}{SIGNATURE}"

    def __init__(self, array: Value, shift: Value, dim: Value | None = None) -> None:
        result_type = types.expr_type(type_of(array))
        super().__init__(operands=[array, shift, dim], result_types=[result_type])

    def verify_(self) -> None:
        _verify_shift(self)


@irdl_op_definition
class EOShiftOp(IntrinsicOp):
    """EOSHIFT: an array shifted along a dimension, and filled up with a boundary value."""

    name = "hlfir.eoshift"

    array = operand_def(types.ARRAY)
    shift = operand_def(types.INTEGERS)
    boundary = opt_operand_def(types.ENTITY)
    dim = opt_operand_def(AnyIntegerType)
    result = result_def(types.EXPR)

    irdl_options = SEGMENTED
    assembly_format = f"$array $shift {clauses('boundary', 'dim')}{SIGNATURE}"

    def __init__(
        self, array: Value, shift: Value, boundary: Value | None = None, dim: Value | None = None
    ) -> None:
        result_type = types.expr_type(type_of(array))
        super().__init__(operands=[array, shift, boundary, dim], result_types=[result_type])

    def verify_(self) -> None:
        _verify_shift(self)
        if self.boundary is not None:
            require(
                types.is_polymorphic(self.array.type) or _elements_match(self.array, self.boundary),
                "ARRAY and BOUNDARY operands must have the same element type",
            )
            _verify_per_row("BOUNDARY", self.boundary, self.array)


def _verify_integer_vector(name: str, type: Attribute) -> None:
    require(types.rank_of(type) == 1, f"{name} must be an array of rank 1")
    require(types.INTEGERS.accepts(type), f"{name} must be an integer array")


@irdl_op_definition
class ReshapeOp(IntrinsicOp):
    """RESHAPE: an array's elements in another shape."""

    name = "hlfir.reshape"

    array = operand_def(types.ARRAY_ENTITY)
    shape = operand_def(types.NUMERICAL_ARRAY_ENTITY)
    pad = opt_operand_def(types.ARRAY_ENTITY)
    order = opt_operand_def(types.NUMERICAL_ARRAY_ENTITY)
    result = result_def(types.EXPR)

    irdl_options = SEGMENTED
    assembly_format = f"$array $shape {clauses('pad', 'order')}{SIGNATURE}"

    def __init__(
        self,
        array: Value,
        shape: Value,
        result_type: ExprType,
        pad: Value | None = None,
        order: Value | None = None,
    ) -> None:
        super().__init__(operands=[array, shape, pad, order], result_types=[result_type])

    def verify_(self) -> None:
        require(
            _elements_match(self.array, self.result),
            "ARRAY and the result must have the same element type",
        )
        require(
            types.is_polymorphic(self.array.type) == types.is_polymorphic(self.result.type),
            "ARRAY must be polymorphic iff result is polymorphic",
        )
        _verify_integer_vector("SHAPE", self.shape.type)
        (rank,) = types.shape_of(self.shape.type)
        require(rank is not None, "SHAPE must have known size")
        require(
            rank == types.rank_of(self.result.type), "SHAPE's extent must match the result rank"
        )
        if self.pad is not None:
            require(_elements_match(self.array, self.pad), "ARRAY and PAD must be of the same type")
        if self.order is not None:
            _verify_integer_vector("ORDER", self.order.type)
