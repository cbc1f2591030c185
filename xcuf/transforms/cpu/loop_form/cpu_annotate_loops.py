"""`cpu-annotate-loops`: tells LLVM what CUDA's rules let it assume about loops over threads."""

from __future__ import annotations

from dataclasses import dataclass

from xdsl.dialects.builtin import ArrayAttr, DenseArrayBase, IntegerAttr, UnitAttr, i32
from xdsl.ir import Operation, SSAValue

from xcuf.analysis.aliasing import Writes, variable_of
from xcuf.analysis.effects import is_output
from xcuf.analysis.integers import constant, keeps_value
from xcuf.analysis.loops import (
    SCALAR_ATTR,
    has_fence,
    is_short,
    repeated_between_barriers,
    thread_loops,
)
from xcuf.analysis.origins import origin_of
from xcuf.analysis.traversal import walk
from xcuf.analysis.uniformity import Uniformity, row_uniformity
from xcuf.builders import cpu_abi
from xcuf.builders.fir import FirBuilder
from xcuf.builders.kernel_pass import KernelPass
from xcuf.builders.thread_ranges import NO_WRAP
from xcuf.builders.thread_storage import PER_THREAD_ATTR
from xcuf.dialects import arith, fir, func
from xcuf.dialects.llvm import loops, metadata
from xcuf.syntax.attributes import DistinctAttr

_MOST_INTERLEAVED_OPS = 24
_SCALAR = loops.LoopAnnotationAttr(vectorize=loops.LoopVectorizeAttr(disable=True))
_NO_REMAINDER = loops.LoopAnnotationAttr(unroll=loops.LoopUnrollAttr(runtimeDisable=True))
_UNROLL_FULLY = loops.LoopAnnotationAttr(unroll=loops.LoopUnrollAttr(full=True))


def _mark_subscripts(row: Operation, uniformity: Uniformity) -> None:
    """Arithmetic that leads from x to a subscript does not overflow."""
    pending = [index for op in walk(row, fir.ArrayCoorOp) for index in op.indices]
    seen: set[SSAValue] = set()
    while pending:
        op = (value := pending.pop()).owner
        if value in seen or not isinstance(op, Operation) or not uniformity.stride(value):
            continue
        seen.add(value)
        if isinstance(op, arith.AddiOp | arith.SubiOp | arith.MuliOp):
            op.properties["overflowFlags"] = NO_WRAP
            pending += op.operands
        elif keeps_value(op):
            pending += op.operands


def _mark_parallel(loop: fir.DoLoopOp, vectors: int) -> None:
    """Threads that touch the same memory between two barriers, and write it, have a data race.

    That does not go for local variables, which the threads of a loop use one after another.
    """
    group = metadata.AccessGroupAttr(id=DistinctAttr.fresh(UnitAttr()))
    has_locals = any(walk(loop, fir.AllocaOp))
    writes = Writes()
    writes.add(loop)
    for op in walk(loop, (fir.LoadOp, fir.StoreOp)):
        base = origin_of(op.memref).base.owner
        is_common = isinstance(base, fir.AllocaOp) and PER_THREAD_ATTR not in base.attributes
        if is_common and (isinstance(op, fir.StoreOp) or writes.must_precede(op)):
            continue
        if not has_locals or variable_of(op.memref) is not None:
            op.access_groups = ArrayAttr([*(op.access_groups or ()), group])
    for inner in walk(loop, fir.DoLoopOp):
        if inner is not loop and inner.loop_annotation is None and is_short(inner):
            inner.loop_annotation = _UNROLL_FULLY
    # Unrolling a short row would leave most threads to the scalar remainder.
    loop.loop_annotation = loops.LoopAnnotationAttr(
        interleave=loops.LoopInterleaveAttr(count=IntegerAttr(vectors, i32)),
        unroll=loops.LoopUnrollAttr(disable=True),
        parallelAccesses=(group,),
    )


def _mark_outer_loops(op: Operation) -> None:
    """LLVM would make eight copies of one whose thread loop it has folded away."""
    while parent := op.parent_op():
        if isinstance(op := parent, fir.DoLoopOp) and op.loop_annotation is None:
            op.loop_annotation = _NO_REMAINDER


def _vectors_at_once(kernel: func.FuncOp, loop: fir.DoLoopOp, is_repeated: bool) -> int:
    """Between barriers, data is in the cache, and it pays to save instructions."""
    widths = kernel.attributes.get(cpu_abi.BLOCK_WIDTHS_ATTR)
    if not isinstance(widths, DenseArrayBase):
        return 4 if is_repeated and sum(1 for _ in walk(loop)) <= _MOST_INTERLEAVED_OPS else 1
    is_whole_row = constant(loop.lower_bound) == 0 and any(map(is_short, walk(loop, fir.LoopOp)))
    return 2 if is_whole_row and all(width % 16 == 0 for width in widths.get_values()) else 1


@dataclass(frozen=True)
class CpuAnnotateLoopsPass(KernelPass):
    """Mark thread loops as parallel, and the arithmetic of their subscripts as not wrapping."""

    name = "cpu-annotate-loops"

    def rewrite(self, builder: FirBuilder, kernel: func.FuncOp) -> None:
        has_barriers, repeated = has_fence(kernel), repeated_between_barriers(kernel)
        for loop in thread_loops(kernel):
            _mark_outer_loops(loop)
            if SCALAR_ATTR in loop.attributes:
                loop.loop_annotation = _SCALAR
            elif not any(map(is_output, walk(loop, fir.CallOp))):
                _mark_subscripts(loop, row_uniformity(loop))
                vectors = _vectors_at_once(kernel, loop, loop in repeated) if has_barriers else 1
                _mark_parallel(loop, vectors)
