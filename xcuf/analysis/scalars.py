"""Scalar variables whose address goes nowhere, so that values can take their place."""

from __future__ import annotations

from typing import NamedTuple

from xdsl.ir import Operation

from xcuf.dialects import fir
from xcuf.dialects.fir.type_queries import is_ref_like, is_trivial

_ALIASES = (fir.DeclareOp, fir.ConvertOp)


class ScalarUses(NamedTuple):
    accesses: list[fir.LoadOp | fir.StoreOp]
    aliases: list[Operation]
    """The ops that rename the variable, each before the one whose result it takes."""


def scalar_uses(variable: fir.AllocaOp) -> ScalarUses | None:
    """None unless it is a scalar that is only loaded and stored."""
    if variable.operands or not (is_trivial(variable.in_type) or is_ref_like(variable.in_type)):
        return None
    found, pending = ScalarUses([], []), list(variable.result.uses)
    while pending:
        op, index = (use := pending.pop()).operation, use.index
        if isinstance(op, fir.LoadOp) or (isinstance(op, fir.StoreOp) and index == 1):
            found.accesses.append(op)
        elif isinstance(op, _ALIASES) and index == 0 and op.result.type == variable.result.type:
            found.aliases.insert(0, op)
            pending += op.result.uses
        else:
            return None
    return found
