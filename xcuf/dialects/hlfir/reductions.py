"""Fortran's reduction intrinsics, checked as Flang does without its strict verifier."""

from __future__ import annotations

from xdsl.ir import Attribute, Operation, SSAValue
from xdsl.irdl import irdl_op_definition, operand_def, opt_operand_def, prop_def, result_def
from xdsl.utils.exceptions import VerifyException

from xcuf.dialects.arith.attributes import NO_FASTMATH, FastMathFlagsAttr
from xcuf.dialects.fir import type_queries as queries
from xcuf.dialects.fir.common import SEGMENTED, SIGNATURE, Value, require
from xcuf.dialects.fir.constraints import AnyIntegerType, AnyLogicalLike
from xcuf.dialects.hlfir import types
from xcuf.dialects.hlfir.base import IntrinsicOp, clauses
from xcuf.dialects.hlfir.types import ExprType

__all__ = [
    "AllOp",
    "AnyOp",
    "CountOp",
    "MaxlocOp",
    "MaxvalOp",
    "MinlocOp",
    "MinvalOp",
    "ProductOp",
    "SumOp",
]


def _verify_reduced_rank(op: Operation, dim: SSAValue | None, source: str, otherwise: str) -> None:
    """Checks an array result, which is only right along one dimension of a matrix."""
    rank, result = types.rank_of(op.operands[0].type), op.results[0].type
    require(isinstance(result, ExprType) and rank > 1 and dim is not None, otherwise)
    require(types.is_array(result), "result must be an array")
    require(types.rank_of(result) == rank - 1, f"result rank must be one less than {source}")


class _MaskReductionOp(IntrinsicOp):
    mask = operand_def(types.LOGICAL_ARRAY)
    dim = opt_operand_def(AnyIntegerType)
    result = result_def(types.VALUE)

    assembly_format = f"$mask {clauses('dim')}{SIGNATURE}"

    def __init__(self, mask: Value, result_type: Attribute, dim: Value | None = None) -> None:
        super().__init__(operands=[mask, dim], result_types=[result_type])


class _LogicalReductionOp(_MaskReductionOp):
    def verify_(self) -> None:
        if not types.is_logical(self.result.type):
            _verify_reduced_rank(self, self.dim, "MASK", "result must be of logical type")


@irdl_op_definition
class AllOp(_LogicalReductionOp):
    """ALL: whether every element is true."""

    name = "hlfir.all"


@irdl_op_definition
class AnyOp(_LogicalReductionOp):
    """ANY: whether some element is true."""

    name = "hlfir.any"


@irdl_op_definition
class CountOp(_MaskReductionOp):
    """COUNT: how many elements are true."""

    name = "hlfir.count"

    def verify_(self) -> None:
        if isinstance(self.result.type, ExprType):
            _verify_reduced_rank(self, self.dim, "MASK", "result must be of numerical array type")
        else:
            require(types.is_numerical(self.result.type), "result must be of numerical scalar type")


def _verify_mask(array: SSAValue, mask: SSAValue | None) -> None:
    require(
        mask is None or types.rank_of(mask.type) in (0, types.rank_of(array.type)),
        "MASK must be conformable to ARRAY",
    )


class _ValueReductionOp(IntrinsicOp):
    """Subclasses declare all the operands, because IRDL would put inherited ones last."""

    fastmath = prop_def(FastMathFlagsAttr, default_value=NO_FASTMATH)
    result = result_def(types.VALUE)

    irdl_options = SEGMENTED
    assembly_format = f"$array {clauses('dim', 'mask')}{SIGNATURE}"

    def __init__(
        self,
        array: Value,
        result_type: Attribute,
        dim: Value | None = None,
        mask: Value | None = None,
    ) -> None:
        super().__init__(operands=[array, dim, mask], result_types=[result_type])

    def _verify_numerical(self, dim: SSAValue | None) -> None:
        if not types.is_numerical(self.result.type):
            _verify_reduced_rank(self, dim, "ARRAY", "result must be of numerical scalar type")


class _ArithmeticReductionOp(_ValueReductionOp):
    array = operand_def(types.NUMERICAL_ARRAY)
    dim = opt_operand_def(AnyIntegerType)
    mask = opt_operand_def(types.MASK)

    def verify_(self) -> None:
        _verify_mask(self.array, self.mask)
        self._verify_numerical(self.dim)


@irdl_op_definition
class SumOp(_ArithmeticReductionOp):
    """SUM of the elements."""

    name = "hlfir.sum"


@irdl_op_definition
class ProductOp(_ArithmeticReductionOp):
    """PRODUCT of the elements."""

    name = "hlfir.product"


class _ExtremeValueOp(_ValueReductionOp):
    array = operand_def(types.ARRAY)
    dim = opt_operand_def(AnyIntegerType)
    mask = opt_operand_def(types.MASK)

    def verify_(self) -> None:
        _verify_mask(self.array, self.mask)
        gives_scalar = self.dim is None or types.rank_of(self.array.type) <= 1
        if gives_scalar and types.CHARACTER_EXPR.accepts(self.result.type):
            require(not types.is_array(self.result.type), "result must be scalar character")
        else:
            self._verify_numerical(self.dim)


@irdl_op_definition
class MaxvalOp(_ExtremeValueOp):
    """MAXVAL: the greatest element."""

    name = "hlfir.maxval"


@irdl_op_definition
class MinvalOp(_ExtremeValueOp):
    """MINVAL: the least element."""

    name = "hlfir.minval"


class _ExtremeLocationOp(IntrinsicOp):
    array = operand_def(types.ARRAY)
    dim = opt_operand_def(AnyIntegerType)
    mask = opt_operand_def(types.MASK)
    back = opt_operand_def(AnyLogicalLike)
    fastmath = prop_def(FastMathFlagsAttr, default_value=NO_FASTMATH)
    result = result_def(types.VALUE)

    irdl_options = SEGMENTED
    assembly_format = f"$array {clauses('dim', 'mask', 'back')}{SIGNATURE}"

    def __init__(
        self,
        array: Value,
        result_type: Attribute,
        dim: Value | None = None,
        mask: Value | None = None,
        back: Value | None = None,
    ) -> None:
        super().__init__(operands=[array, dim, mask, back], result_types=[result_type])

    def verify_(self) -> None:
        _verify_mask(self.array, self.mask)
        rank, result = types.rank_of(self.array.type), self.result.type
        if self.dim is not None and rank == 1:
            require(queries.is_integer(result), "result must be scalar integer")
            return
        if not isinstance(result, ExprType):
            raise VerifyException("result must be of numerical expr type")
        require(result.rank, "result must be an array")
        require(queries.is_integer(result.element_type), "result must have integer elements")
        if self.dim is None:
            require(result.rank == 1, "result rank must be 1")
        else:
            require(result.rank == rank - 1, "result rank must be one less than ARRAY")


@irdl_op_definition
class MaxlocOp(_ExtremeLocationOp):
    """MAXLOC: where the greatest element is."""

    name = "hlfir.maxloc"


@irdl_op_definition
class MinlocOp(_ExtremeLocationOp):
    """MINLOC: where the least element is."""

    name = "hlfir.minloc"
