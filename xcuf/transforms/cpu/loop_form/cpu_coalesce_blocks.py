"""`cpu-coalesce-blocks`: decides which kernels run row by row, across neighbouring blocks.

Blocks mean nothing to threads that neither wait nor share memory. If such a kernel also uses its
indices along x only as `blockIdx * blockDim + threadIdx`, then `threadIdx` may count on past the
end of the block, and one long loop runs the rows of several blocks. The pass only notes this on
the kernel. `cpu-loop-fission` and the runtime act on it.
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass

from xdsl.context import Context
from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import SSAValue
from xdsl.passes import ModulePass

from xcuf.analysis.access_patterns import Access, AccessPatterns
from xcuf.analysis.aliasing import element_users
from xcuf.analysis.effects import backward_slice
from xcuf.analysis.loops import is_short
from xcuf.analysis.polynomials import GLOBAL_X, Polynomial, Polynomials, along_x, is_polynomial_op
from xcuf.analysis.traversal import walk
from xcuf.analysis.uniformity import Uniformity, registers_of
from xcuf.analysis.waiting import Procedures
from xcuf.builders.byte_counts import ByteCounts
from xcuf.builders.fir import FirBuilder
from xcuf.builders.kernel_pass import RowSchedule, has_thread_loops, structured_kernels
from xcuf.dialects import arith, fir, func

_LONGEST_ROW = 1024
# These keep what an inner loop reads, or what the next row will, in a core's caches.
_ROW_AROUND_LOOPS = 512
_ROW_OF_TILES = 64
_LOCAL_BYTES_OF_ROW = 256 << 10
_AUTOMATIC_BYTES = 1024
"""A guess."""

_BY_WIDTH = 0
_BENDS = (arith.MinSIOp, arith.MaxSIOp, arith.RemSIOp, arith.SelectOp)


def _pitch(terms: Polynomial) -> int | None:
    """The `p` for which the terms are a multiple of `blockIdx * p + threadIdx`, if there is one."""
    x, block = frozenset(["tid.x"]), frozenset(["ctaid.x"])
    if terms.keys() == {x, block} and terms[block] % terms[x] == 0:
        return pitch if 0 < (pitch := terms[block] // terms[x]) <= _LONGEST_ROW else None
    is_global = terms.keys() == GLOBAL_X.keys() and len(set(terms.values())) == 1
    return _BY_WIDTH if is_global else None


def _common_pitch(registers: Mapping[str, SSAValue]) -> int | None:
    """Follows both indices until they have met in a sum. None if one gets anywhere else first."""
    pending = [registers[name] for name in ("tid.x", "ctaid.x") if name in registers]
    polynomials, pitches, seen = Polynomials(), set[int](), set[SSAValue]()
    while pending:
        if (value := pending.pop()) in seen:
            continue
        seen.add(value)
        if not (terms := along_x(polynomials.of(value))):
            return None
        if (pitch := _pitch(terms)) is not None:
            pitches.add(pitch)
        elif all(is_polynomial_op(use.operation) for use in value.uses):
            pending += (use.operation.results[0] for use in value.uses)
        else:
            return None
    return pitches.pop() if len(pitches) == 1 else None


def _scatters(address: SSAValue, patterns: AccessPatterns) -> bool:
    """A subscript that is clamped or wraps around is mostly that of a neighbour."""
    if patterns.of(address) is not Access.SCATTERED:
        return False
    if not isinstance(op := address.owner, fir.ArrayCoorOp):
        return True
    first, *others = op.indices
    bends = any(isinstance(each.owner, _BENDS) for each in backward_slice([first]))
    return not bends or not patterns.uniformity.is_uniform(*others)


def _local_bytes(builder: FirBuilder, kernel: func.FuncOp) -> int:
    sizes = ByteCounts(builder.module)
    arrays = (op for op in walk(kernel, fir.AllocaOp) if element_users(op.result))
    return sum(_AUTOMATIC_BYTES if op.operands else sizes.static(op.in_type, op) for op in arrays)


def _schedule(builder: FirBuilder, kernel: func.FuncOp) -> RowSchedule | None:
    registers = registers_of(kernel)
    if (pitch := _common_pitch(registers)) is None:
        return None
    is_flat = registers.keys().isdisjoint(("tid.y", "tid.z"))
    patterns = AccessPatterns(Uniformity(kernel.body.block, {registers["tid.x"]: 1}))
    has_loops = not all(map(is_short, walk(kernel, fir.LoopOp)))
    is_tiled = not is_flat and any(
        _scatters(op.memref, patterns) for op in walk(kernel, (fir.LoadOp, fir.StoreOp))
    )
    sweep = not (is_flat or is_tiled or has_loops)
    length = _ROW_OF_TILES if is_tiled else _ROW_AROUND_LOOPS if has_loops else _LONGEST_ROW
    length = min(length, _LOCAL_BYTES_OF_ROW // max(_local_bytes(builder, kernel), 1))
    return RowSchedule(max(length, 1), pitch, sweep)


@dataclass(frozen=True)
class CpuCoalesceBlocksPass(ModulePass):
    """Note the kernels whose threads can run in long rows across neighbouring blocks."""

    name = "cpu-coalesce-blocks"

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        procedures = Procedures(op)
        for builder, kernel in structured_kernels(op):
            if has_thread_loops(kernel) or "tid.x" not in registers_of(kernel):
                continue
            is_free = procedures.has_independent_threads(kernel)
            if is_free and (schedule := _schedule(builder, kernel)) is not None:
                schedule.attach(kernel)
