"""What kind a loop is, and how often it runs."""

from __future__ import annotations

from collections.abc import Iterator

from xdsl.ir import Block, Operation

from xcuf.analysis.integers import constant
from xcuf.analysis.regions import BOUNDS, blocks_of
from xcuf.analysis.traversal import walk
from xcuf.dialects import cuf, fir
from xcuf.syntax.dominance import reverse_postorder, successors

THREAD_LOOP_ATTR = "xcuf.thread_loop"
"""On a `fir.do_loop` over neighbouring threads, which may therefore run in any order.

The loop counts the threads' places in their row, and carries the same number as an `i32`.
"""
SCALAR_ATTR = "xcuf.scalar"
"""On such a loop, that it is not worth vectorising."""
ENDLESS = 2**62
"""The upper bound of a loop that only its condition ends."""


_MOST_UNROLLED_TRIPS = 32
_MOST_UNROLLED_OPS = 1000


def thread_loops(function: Operation) -> list[fir.DoLoopOp]:
    return [op for op in walk(function, fir.DoLoopOp) if THREAD_LOOP_ATTR in op.attributes]


def has_fence(op: Operation) -> bool:
    """Between thread loops, a fence is what remains of a barrier."""
    return any(walk(op, cuf.FenceOp))


def repeated_between_barriers(kernel: Operation) -> set[fir.DoLoopOp]:
    """The thread loops that are inside a loop with a barrier."""
    outer = filter(has_fence, walk(kernel, fir.LoopOp))
    return {row for loop in outer for row in thread_loops(loop)}


def trip_count(loop: Operation) -> int | None:
    lower, upper, step = map(constant, loop.operands[:BOUNDS])
    if not isinstance(loop, fir.DoLoopOp) or lower is None or upper is None or not step:
        return None
    return max((upper - lower + step) // step, 0)


def _unrolled_size(op: Operation) -> float:
    size = sum(_unrolled_size(inner) for r in op.regions for b in r.blocks for inner in b.ops)
    if not isinstance(op, fir.LoopOp):
        return size + 1
    trips = trip_count(op)
    return float("inf") if trips is None or trips > _MOST_UNROLLED_TRIPS else size * max(trips, 1)


def is_short(loop: Operation) -> bool:
    """Whether to unroll the loop. A thread loop around it then keeps its values in registers."""
    return _unrolled_size(loop) <= _MOST_UNROLLED_OPS


def uncounted_loops(op: Operation) -> Iterator[tuple[Block, list[Block]]]:
    """For `op` or its own regions, each block that may branch back, and the blocks repeated."""
    if isinstance(op, fir.IterWhileOp):
        yield op.body, [op.body]
    elif op.name == "scf.while":
        yield op.regions[1].block, blocks_of(op)
    for region in op.regions:
        if region.first_block is not region.last_block:
            order = reverse_postorder(region)
            number = {block: index for index, block in enumerate(order)}
            for index, block in enumerate(order):
                start = min((number[each] for each in successors(block)), default=index + 1)
                if start <= index:
                    yield block, order[start : index + 1]
