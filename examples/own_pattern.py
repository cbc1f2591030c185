"""Runs a pattern of one's own beside xcuf's passes: `python own_pattern.py FILE.fir`.

The pattern makes every kernel launch synchronous, which helps to find the one that fails.
"""

import sys

from xdsl.dialects.builtin import i32
from xdsl.pattern_rewriter import PatternRewriter, RewritePattern, op_type_rewrite_pattern
from xdsl.rewriter import InsertPoint

import xcuf
from xcuf.dialects import cuf, fir, func

WAIT = "cudaDeviceSynchronize"


class WaitAfterLaunch(RewritePattern):
    @op_type_rewrite_pattern
    def match_and_rewrite(self, op: cuf.KernelLaunchOp, rewriter: PatternRewriter, /) -> None:
        following = op.next_op
        if isinstance(following, fir.CallOp) and str(following.callee) == f"@{WAIT}":
            return  # A pattern is applied until it changes nothing.
        rewriter.insert(fir.CallOp(WAIT, [], [i32]), InsertPoint.after(op))


module = xcuf.parse_file(sys.argv[1])
launches = [op for op in module.walk() if isinstance(op, cuf.KernelLaunchOp)]
print(f"// Launches: {', '.join(str(launch.callee) for launch in launches)}")

module.body.block.add_op(func.FuncOp.external(WAIT, [], [i32]))
xcuf.run_passes(module, WaitAfterLaunch(), "cuf-lower")
print(xcuf.to_text(module))
