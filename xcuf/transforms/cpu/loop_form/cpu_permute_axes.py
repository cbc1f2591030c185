"""`cpu-permute-axes`: lets rows of threads run along the axis in which their memory is adjacent.

A kernel that subscripts `a(j, i)`, with `i` from x and `j` from y, reads a cache line for each
element. If its threads are independent, it may as well call x what was y, provided that the runtime
exchanges the launch's extents too.
"""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass

from xdsl.context import Context
from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import SSAValue
from xdsl.passes import ModulePass

from xcuf.analysis.access_patterns import Access, AccessPatterns
from xcuf.analysis.device_code import KERNEL_LOOP_ATTR
from xcuf.analysis.traversal import walk
from xcuf.analysis.uniformity import Uniformity, registers_of
from xcuf.analysis.waiting import Procedures
from xcuf.builders.axes import AXES, GEOMETRY, exchange_with_x, row_axis
from xcuf.builders.kernel_pass import has_thread_loops, structured_kernels
from xcuf.dialects import fir, func
from xcuf.dialects.fir.type_queries import unwrap_ref

_SHORTEST_ROW = 16


def _has_short_rows(address: SSAValue) -> bool:
    op = address.owner
    array = unwrap_ref(op.memref.type) if isinstance(op, fir.ArrayCoorOp) else None
    return isinstance(array, fir.SequenceType) and (array.shape[0] or _SHORTEST_ROW) < _SHORTEST_ROW


def _accesses(kernel: func.FuncOp, index: SSAValue) -> Counter[Access]:
    patterns = AccessPatterns(Uniformity(kernel.body.block, {index: 1}))
    addresses = (op.memref for op in walk(kernel, (fir.LoadOp, fir.StoreOp)))
    return Counter(patterns.of(each) for each in addresses if not _has_short_rows(each))


def _best_axis(kernel: func.FuncOp) -> int:
    registers, best = registers_of(kernel), 0
    indices = {n: registers[f"tid.{x}"] for n, x in enumerate(AXES) if f"tid.{x}" in registers}
    if 0 not in indices or len(indices) == 1 or not registers.keys() <= GEOMETRY:
        return best
    known = _accesses(kernel, indices.pop(0))
    for axis, index in indices.items() if known[Access.SCATTERED] else ():
        found = _accesses(kernel, index)
        has_more_adjacent = found[Access.ADJACENT] > known[Access.ADJACENT]
        if has_more_adjacent and found[Access.SCATTERED] < known[Access.SCATTERED]:
            best, known = axis, found
    return best


@dataclass(frozen=True)
class CpuPermuteAxesPass(ModulePass):
    """Exchange x with y or z in kernels whose accesses are adjacent along that axis."""

    name = "cpu-permute-axes"

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        procedures = Procedures(op)
        for _, kernel in structured_kernels(op):
            is_settled = has_thread_loops(kernel) or KERNEL_LOOP_ATTR in kernel.attributes
            if is_settled or row_axis(kernel):
                continue
            if (axis := _best_axis(kernel)) and procedures.has_independent_threads(kernel):
                exchange_with_x(kernel, axis)
