"""ODS's constraints on builtin types, which the standard dialects share."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from xdsl.dialects.builtin import (
    ComplexType,
    IndexType,
    IntegerType,
    Signedness,
    TensorType,
    UnrankedTensorType,
    VectorType,
    i1,
)
from xdsl.ir import Attribute, Block, Operation, SSAValue
from xdsl.utils.exceptions import VerifyException

from xcuf.syntax.constraints import Described
from xcuf.syntax.floats import FORMATS

_CONTAINERS = (VectorType, TensorType, UnrankedTensorType)


def is_signless_integer(type: Attribute) -> bool:
    return isinstance(type, IntegerType) and type.signedness.data is Signedness.SIGNLESS


def is_signless_or_index(type: Attribute) -> bool:
    return isinstance(type, IndexType) or is_signless_integer(type)


def is_float(type: Attribute) -> bool:
    return type.name in FORMATS


def element_or_self(type: Attribute) -> Any:
    """The element type of a vector or tensor, and any other type itself."""
    return type.element_type if isinstance(type, _CONTAINERS) else type


def with_element(type: Attribute, element: Attribute) -> Attribute:
    """A type of the same shape that holds `element`. For a scalar, that is `element`."""
    if isinstance(type, VectorType):
        return VectorType(element, type.shape, type.scalable_dims)
    if isinstance(type, TensorType):
        return TensorType(element, type.shape, type.encoding)
    return UnrankedTensorType(element) if isinstance(type, UnrankedTensorType) else element


def _like(summary: str, accepts: Callable[[Attribute], bool]) -> Described[Attribute]:
    return Described(summary, lambda type: accepts(element_or_self(type)))


BOOL_LIKE = _like("bool-like", lambda type: type == i1)
FLOAT_LIKE = _like("floating-point-like", is_float)
INTEGER_LIKE = _like("signless-integer-like", is_signless_or_index)
FIXED_WIDTH_INTEGER_LIKE = _like("signless-fixed-width-integer-like", is_signless_integer)
SIGNLESS_INTEGER = Described("signless integer", is_signless_integer)
FLOAT_COMPLEX = Described(
    "complex type with floating-point elements",
    lambda type: isinstance(type, ComplexType) and is_float(type.element_type),
)


def verify_signless(op: Operation) -> None:
    """xDSL's integer ops also take signed and unsigned types, which MLIR's do not."""
    for index, type in enumerate(op.operand_types):
        if not INTEGER_LIKE.accepts(type):
            raise VerifyException(
                f"operand #{index} must be {INTEGER_LIKE.summary}, but got '{type}'"
            )


def verify_same_shape(op: Operation) -> None:
    if len({with_element(type, i1) for type in (*op.operand_types, *op.result_types)}) > 1:
        raise VerifyException("requires the same shape for all operands and results")


def verify_successor(number: int, block: Block, operands: Sequence[SSAValue]) -> None:
    """Checks the values that a branch passes to its successor."""
    if len(operands) != len(block.args):
        raise VerifyException(
            f"branch has {len(operands)} operands for successor #{number}, "
            f"but target block has {len(block.args)}"
        )
    for index, (operand, argument) in enumerate(zip(operands, block.args, strict=True)):
        if operand.type != argument.type:
            raise VerifyException(f"type mismatch for bb argument #{index} of successor #{number}")
