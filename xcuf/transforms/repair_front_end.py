"""`repair-front-end`: corrects ops that Flang 22's lowering gets wrong."""

from __future__ import annotations

from dataclasses import dataclass

from xdsl.context import Context
from xdsl.dialects.arith import IntegerOverflowAttr, IntegerOverflowFlag
from xdsl.dialects.builtin import ModuleOp, i32
from xdsl.ir import Operation
from xdsl.passes import ModulePass
from xdsl.pattern_rewriter import PatternRewriter, RewritePattern, op_type_rewrite_pattern

from xcuf.dialects import arith, fir, nvvm
from xcuf.support.device_code import referenced_symbol
from xcuf.support.rewriting import apply_patterns

_FLAGS = "overflowFlags"


class AllowUnsignedWrap(RewritePattern):
    """Inline CSHIFT and EOSHIFT mark offsets `nuw` although they can be negative."""

    def match_and_rewrite(self, op: Operation, rewriter: PatternRewriter, /) -> None:
        flags = op.properties.get(_FLAGS)
        if isinstance(flags, IntegerOverflowAttr) and IntegerOverflowFlag.NUW in flags.data:
            kept = [flag for flag in flags.data if flag is not IntegerOverflowFlag.NUW]
            op.properties[_FLAGS] = IntegerOverflowAttr(kept)
            rewriter.notify_op_modified(op)


class TestWholePredicate(RewritePattern):
    """A vote's predicate is true if it is not 0, but Flang keeps only its lowest bit."""

    @op_type_rewrite_pattern
    def match_and_rewrite(self, op: nvvm.VoteSyncOp, rewriter: PatternRewriter, /) -> None:
        truncation = op.predicate.owner
        if isinstance(truncation, fir.ConvertOp) and truncation.value.type == i32:
            zero = rewriter.insert(arith.ConstantOp.of(0, i32))
            test = rewriter.insert(arith.CmpiOp(truncation.value, zero, "ne"))
            rewriter.replace(op, nvvm.VoteSyncOp(op.kind.data, op.mask, test.result))


class TakeAlternateReturn(RewritePattern):
    """The compiler spells CYCLE, EXIT and GO TO in a kernel loop as `call xcuf_jump(*label)`."""

    @op_type_rewrite_pattern
    def match_and_rewrite(self, op: fir.CallOp, rewriter: PatternRewriter, /) -> None:
        if referenced_symbol(op) == "_QPxcuf_jump":
            rewriter.replace(op, arith.ConstantOp.of(1, op.results[0].type))


@dataclass(frozen=True)
class RepairFrontEndPass(ModulePass):
    name = "repair-front-end"

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        apply_patterns(op, AllowUnsignedWrap(), TestWholePredicate(), TakeAlternateReturn())
