"""Flang puts the temporaries of array expressions on the heap, which is too slow for a kernel."""

from __future__ import annotations

from dataclasses import dataclass

from xdsl.ir import Operation, SSAValue
from xdsl.pattern_rewriter import PatternRewriter, RewritePattern

from xcuf.analysis.origins import derives_address, origin_of
from xcuf.builders.arrays import is_temporary
from xcuf.builders.byte_counts import ByteCounts
from xcuf.builders.fir import FirBuilder
from xcuf.dialects import fir
from xcuf.dialects.fir.type_queries import has_dynamic_size
from xcuf.syntax.symbols import SymbolTables

_LARGEST_IN_FRAME = 16384


def is_dynamic(op: fir.AllocaOp | fir.AllocMemOp) -> bool:
    return bool(op.shape) or has_dynamic_size(op.in_type)


def _is_in_frame(address: SSAValue) -> bool:
    return isinstance(origin_of(address).base.owner, fir.AllocaOp)


def _is_visibly_freed(address: SSAValue) -> bool:
    users = (use.operation for use in address.uses if use.index == 0)
    return any(
        _is_visibly_freed(op.results[0]) if derives_address(op) else isinstance(op, fir.FreeMemOp)
        for op in users
    )


@dataclass
class PlaceOnStack(RewritePattern):
    symbols: SymbolTables
    sizes: ByteCounts
    free_ignores_frame: bool = False
    """Otherwise memory stays on the heap if it is freed through a descriptor, or by the runtime."""

    def match_and_rewrite(self, op: Operation, rewriter: PatternRewriter, /) -> None:
        if isinstance(op, fir.AllocMemOp) and is_temporary(op) and not is_dynamic(op):
            can_move = self.free_ignores_frame or _is_visibly_freed(op.result)
            if can_move and self.sizes.static(op.in_type, op) <= _LARGEST_IN_FRAME:
                builder = FirBuilder(rewriter, self.symbols, op)
                memory = builder.convert(builder.temporary(op.in_type), op.result.type)
                rewriter.replace(op, [], [memory])
        elif isinstance(op, fir.FreeMemOp) and _is_in_frame(op.heapref):
            rewriter.erase(op)
