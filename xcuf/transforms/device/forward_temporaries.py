"""`forward-temporaries`: store-to-load forwarding for the scalars that live within one block."""

from __future__ import annotations

from dataclasses import dataclass

from xdsl.context import Context
from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import SSAValue
from xdsl.passes import ModulePass
from xdsl.pattern_rewriter import PatternRewriter, RewritePattern, op_type_rewrite_pattern

from xcuf.analysis.scalars import scalar_uses
from xcuf.analysis.traversal import walk
from xcuf.builders.rewriting import apply_patterns
from xcuf.dialects import cuf, fir


@dataclass
class ForwardTemporary(RewritePattern):
    order: dict[fir.LoadOp | fir.StoreOp, int]

    @op_type_rewrite_pattern
    def match_and_rewrite(self, op: fir.AllocaOp, rewriter: PatternRewriter, /) -> None:
        uses = scalar_uses(op)
        if uses is None or len({each.parent for each in uses.accesses}) != 1:
            return
        accesses = sorted(uses.accesses, key=self.order.__getitem__)
        if not isinstance(accesses[0], fir.StoreOp) or any(map(cuf.data_kind, [op, *uses.aliases])):
            return
        value: SSAValue = accesses[0].value
        for access in accesses:
            if isinstance(access, fir.StoreOp):
                value = access.value
            else:
                access.result.replace_all_uses_with(value)
            rewriter.erase(access)
        for each in (*uses.aliases, op):
            rewriter.erase(each)


@dataclass(frozen=True)
class ForwardTemporariesPass(ModulePass):
    """Replace each scalar variable that one block assigns and then reads with its values."""

    name = "forward-temporaries"

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        order = {each: place for place, each in enumerate(walk(op, (fir.LoadOp, fir.StoreOp)))}
        apply_patterns(op, ForwardTemporary(order))
