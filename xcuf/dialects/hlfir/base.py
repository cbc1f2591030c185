"""What the families of HLFIR's ops share."""

from __future__ import annotations

from xdsl.ir import Attribute, Operation, SSAValue
from xdsl.irdl import traits_def
from xdsl.traits import EffectInstance, MemoryEffect, MemoryEffectKind

from xcuf.dialects.fir import type_queries as queries
from xcuf.dialects.fir.common import require
from xcuf.dialects.fir.types import CharacterType, RecordType, ShapeType
from xcuf.dialects.hlfir.types import ExprType
from xcuf.syntax.op import MlirOp


def clauses(*names: str) -> str:
    """The format of optional operands that each follow their own name."""
    return " ".join(f"(`{name}` ${name}^)?" for name in names)


def shape_rank(shape: SSAValue | None) -> int:
    """The rank of a `!fir.shape`. Anything else counts as the shape of a scalar."""
    return shape.type.rank if shape is not None and isinstance(shape.type, ShapeType) else 0


def verify_length_parameters(element: Attribute, count: int) -> None:
    """Checks that an op is given all the lengths of its result's elements."""
    if isinstance(element, CharacterType):
        require(count == 1, "must be provided one length parameter when the result is a character")
    elif isinstance(element, RecordType) and element.len_params:
        require(
            count == len(element.len_params),
            "must be provided the same number of length parameters as in the result derived type",
        )
    else:
        require(
            count == 0,
            "must not be provided length parameters if the result type does not have length "
            "parameters",
        )


class IntrinsicEffect(MemoryEffect):
    """Reads the operands that are in memory, and allocates a result that is an expression."""

    @classmethod
    def get_effects(cls, op: Operation) -> set[EffectInstance]:
        effects: set[EffectInstance] = set()
        if isinstance(op.results[0].type, ExprType):
            effects.add(EffectInstance(MemoryEffectKind.ALLOC, op.results[0]))
        for operand in op.operands:
            if queries.is_ref_like(operand.type) or queries.is_box_like(operand.type):
                effects.add(EffectInstance(MemoryEffectKind.READ, operand))
            if queries.is_volatile(operand.type):
                effects.add(EffectInstance(MemoryEffectKind.WRITE, operand))
        return effects


class IntrinsicOp(MlirOp):
    """Computes one value from variables or expressions."""

    traits = traits_def(IntrinsicEffect())
