"""`cpu-loop-form`: the passes that run the threads of a block as loops, which LLVM vectorises.

Up to `cpu-loop-fission` a kernel is still the code of one thread, so one that has no loop form can
run on fibers as it then is.
"""

from __future__ import annotations

from dataclasses import dataclass

from xdsl.context import Context
from xdsl.dialects.builtin import ModuleOp
from xdsl.passes import ModulePass

from xcuf.builders.kernel_pass import FIBERS_ATTR
from xcuf.transforms import parse_pipeline

__all__ = ["FIBERS_ATTR", "STEPS", "CpuLoopFormPass"]

STEPS = (
    # Take away the branches, calls and variables that hide a kernel's shape.
    "cpu-structurize",
    "cpu-inline",
    "cpu-reassociate-reductions",
    "cpu-inline-array-syntax",
    "cpu-mem2reg",
    "cpu-simplify",
    "cpu-raise-while-loops",
    "cpu-sroa",
    "cpu-mem2reg",
    "cpu-simplify",
    "cpu-if-conversion",
    # Choose the order of the threads, and make loops of them.
    "cpu-permute-axes",
    "cpu-chunk-grid-strides",
    "cpu-coalesce-blocks",
    "cpu-loop-fission",
    "cpu-strip-mine",
    # Reshape those loops for vectors.
    "cpu-absorb-guards",
    "cpu-index-set-splitting",
    "cpu-loop-interchange",
    "cpu-index-set-splitting",
    "cpu-privatize-atomics",
    "cpu-prefetch",
    "cpu-annotate-loops",
    "cpu-loop-entry",
)


@dataclass(frozen=True)
class CpuLoopFormPass(ModulePass):
    """Turn each kernel of a device module into loops over its threads, or say why not."""

    name = "cpu-loop-form"

    def steps(self) -> list[ModulePass]:
        return parse_pipeline(",".join(("raise-device-ops", *STEPS)))

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        for step in self.steps():
            step.apply(ctx, op)
