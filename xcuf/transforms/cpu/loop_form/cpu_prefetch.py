"""`cpu-prefetch`: asks for the memory that a row of threads will load on its next turn.

A kernel with barriers loads a little, and then works on that for long. The processor's own
prefetcher never gets going on such bursts, so each would wait for memory.
"""

from __future__ import annotations

from collections.abc import Container, Hashable, Iterator
from dataclasses import dataclass

from xdsl.ir import Operation, SSAValue

from xcuf.analysis.access_patterns import Access, AccessPatterns
from xcuf.analysis.data_layout import DataLayout
from xcuf.analysis.device_code import KERNEL_LOOP_ATTR
from xcuf.analysis.effects import backward_slice, can_run_early
from xcuf.analysis.loops import has_fence, repeated_between_barriers, thread_loops
from xcuf.analysis.origins import is_shared, origin_of
from xcuf.analysis.polynomials import Polynomials
from xcuf.analysis.regions import is_inside, yielded
from xcuf.analysis.uniformity import registers_of, row_uniformity
from xcuf.builders import cpu_abi
from xcuf.builders.arithmetic import Arithmetic, Operand
from xcuf.builders.fir import FirBuilder
from xcuf.builders.kernel_pass import ROWS_ATTR, KernelPass
from xcuf.builders.regions import before, increment
from xcuf.builders.thread_ranges import Affine, only_if_any, range_of_loop
from xcuf.dialects import fir, func
from xcuf.dialects.fir.type_queries import is_trivial, unwrap_ref

_NEIGHBOURS = 32
"""Subscripts that differ by less are served by one prefetch."""


def _elements(row: fir.DoLoopOp, stores: bool) -> Iterator[fir.ArrayCoorOp]:
    """Those of global arrays that all threads of the row load, or also store."""
    for access in row.body.ops:
        if not (isinstance(access, fir.LoadOp) or (stores and isinstance(access, fir.StoreOp))):
            continue
        if isinstance(op := access.memref.owner, fir.ArrayCoorOp):
            is_local = isinstance(origin_of(op.memref).base.owner, fir.AllocaOp)
            if is_trivial(unwrap_ref(op.result.type)) and not (is_local or is_shared(op.memref)):
                yield op


def _stream(polynomials: Polynomials, element: fir.ArrayCoorOp) -> Hashable:
    first, *others = (dict(polynomials.of(each)) for each in element.indices)
    offset = round(first.pop(frozenset(), 0) / _NEIGHBOURS)
    return element.memref, offset, *(frozenset(each.items()) for each in (first, *others))


def _counters(
    builder: FirBuilder, row: fir.DoLoopOp, block: SSAValue | None
) -> Iterator[tuple[SSAValue, Operand]]:
    """What changes from one turn of the row to a later one, the quickest first, with its step."""
    loop: Operation | None = row
    while loop := loop.parent_op():
        if isinstance(loop, fir.DoLoopOp):
            yield loop.induction_variable, loop.step
            if has_fence(loop):
                for current, following in zip(loop.body.args[1:], yielded(loop.body), strict=True):
                    if step := increment(builder, loop, current, following):
                        yield current, step
    if block:
        yield block, 1


def _dependents(counter: SSAValue, values: Container[SSAValue]) -> set[SSAValue]:
    """Those of `values` that are computed from `counter`, through each other."""
    found, pending = set[SSAValue](), [counter]
    while pending:
        results = (result for use in pending.pop().uses for result in use.operation.results)
        pending += (new := [each for each in results if each in values and each not in found])
        found.update(new)
    return found


def _prefetch(
    builder: FirBuilder, row: fir.DoLoopOp, element: fir.ArrayCoorOp, block: SSAValue | None
) -> None:
    sources = backward_slice([element.result])
    counter, step = next(
        (each for each in _counters(builder, row, block) if each[0] in sources), (None, 0)
    )
    if counter is None:
        return
    again = _dependents(counter, sources) | {each for each in sources if is_inside(each, row)}
    owners = {each.owner for each in again} - {element, row.body}
    if element.result not in again or not all(
        isinstance(op, Operation) and can_run_early(op) for op in owners
    ):
        return
    if not can_run_early(element):
        only_if_any(builder, row)
    math = Arithmetic(builder := before(builder, row))
    known = {each: each for each in sources if each not in again}
    known[counter] = math.add(counter, step)
    first, end = range_of_loop(builder, row)
    address = Affine(row_uniformity(row), known.get).at(builder, first)(element.result)
    size = DataLayout().size(unwrap_ref(address.type))
    builder.call_runtime(cpu_abi.PREFETCH, address, math.multiply(math.subtract(end, first), size))


@dataclass(frozen=True)
class CpuPrefetchPass(KernelPass):
    """In kernels with barriers, prefetch what a row of threads loads on its next turn."""

    name = "cpu-prefetch"

    def rewrite(self, builder: FirBuilder, kernel: func.FuncOp) -> None:
        if ROWS_ATTR in kernel.attributes or KERNEL_LOOP_ATTR in kernel.attributes:
            return
        registers = registers_of(kernel)
        block = registers.get("ctaid.x")
        indices = {value for name, value in registers.items() if name.startswith("ctaid")}
        in_tiling = repeated_between_barriers(kernel)
        for row in thread_loops(kernel):
            if row.lower_bound is row.upper_bound:
                continue
            elements = list(_elements(row, stores=row in in_tiling))
            if row in in_tiling:  # A tile that other blocks load too is mostly in the cache.
                elements = [op for op in elements if indices <= backward_slice([op.result]).keys()]
            if elements:
                patterns, polynomials = AccessPatterns(row_uniformity(row)), Polynomials()
                adjacent = (op for op in elements if patterns.of(op.result) is Access.ADJACENT)
                for op in {_stream(polynomials, op): op for op in adjacent}.values():
                    _prefetch(builder, row, op, block)
