"""`cpu-loop-interchange`: moves loops over threads inside the loops and tests that they hold.

What is the same for the whole row moves out of the loop. A test such as `i <= n` becomes the bounds
of the loop. The loop moves inside those inner loops in which neighbouring threads touch
neighbouring memory, so that vectors run across threads even where each thread has a recurrence.
"""

from __future__ import annotations

from dataclasses import dataclass
from itertools import permutations

from xdsl.ir import Block, Operation, Region, SSAValue

from xcuf.analysis.access_patterns import Access, AccessPatterns
from xcuf.analysis.aliasing import Writes
from xcuf.analysis.effects import Effect, can_run_early, effect, is_output, own_effect
from xcuf.analysis.integers import Comparison, is_positive, operands_of_minimum
from xcuf.analysis.loops import SCALAR_ATTR, is_short, thread_loops
from xcuf.analysis.origins import is_shared
from xcuf.analysis.polynomials import Polynomials
from xcuf.analysis.regions import (
    BOUNDS,
    STRUCTURED,
    ancestor_in,
    blocks_of,
    initial_values,
    is_inside,
    statements,
    terminator,
    yielded,
)
from xcuf.analysis.traversal import walk
from xcuf.analysis.uniformity import row_uniformity
from xcuf.builders.arithmetic import Arithmetic, inside, when
from xcuf.builders.distribution import Distribution, Place, Segment, has_uniform_result
from xcuf.builders.fir import INDEX, FirBuilder
from xcuf.builders.kernel_pass import KernelPass, has_thread_loops
from xcuf.builders.regions import (
    advanced,
    at_end,
    before,
    erase,
    increment,
    move_before,
    rebuild,
    replace,
    swap_branches,
)
from xcuf.builders.thread_ranges import Affine, Range, Term, range_of_loop, thread_loop
from xcuf.builders.thread_storage import Storage, fits_a_slot
from xcuf.dialects import cuf, fir, func

_BLOCK_SIZES = range(64, 1025)


class _Plan:
    """Chooses the ops that become outer ones, and prepares them."""

    def __init__(self, builder: FirBuilder, row: fir.DoLoopOp) -> None:
        self.builder = builder
        self.uniformity = uniformity = row_uniformity(row)
        self.affine = Affine(uniformity, lambda v: v if uniformity.is_uniform(v) else None)
        self.patterns = AccessPatterns(uniformity)
        self.outer: set[Operation] = set()
        self.tests: dict[Operation, list[Term]] = {}
        """For each outer `if` whose condition varies."""
        self.trips: dict[Operation, SSAValue] = {}
        """For each outer loop whose count varies, a thread's own."""
        self._local_users: dict[Block, set[Operation]] = {}

    def visit(self, block: Block) -> None:
        for op in [each for each in block.ops if isinstance(each, STRUCTURED)]:
            if not self.uniformity.runs_once(op):
                chosen = self._choose_if(op) if isinstance(op, fir.IfOp) else self._choose_loop(op)
                if chosen is not None:
                    self.outer.add(chosen)
                    for inner in blocks_of(chosen):
                        self.visit(inner)

    def _choose_if(self, op: fir.IfOp) -> fir.IfOp | None:
        if not has_uniform_result(self.uniformity, op) and not self._is_worth_splitting(op):
            return None
        if not self.uniformity.is_uniform(op.condition):
            terms = self.affine.terms(op.condition, True)
            if terms is None and (terms := self.affine.terms(op.condition, False)) is not None:
                swap_branches(self.builder, op)
            if terms is None:
                return None
            self.tests[op := _store_in_branches(op)] = terms
        _sink_into(op)
        return op

    def _is_worth_splitting(self, op: fir.IfOp) -> bool:
        """LLVM makes fast code of arithmetic under a test. Masked loads and stores are slow."""
        assert op.parent is not None
        if (
            not any(walk(op, fir.LoopOp))
            and effect(op) < Effect.WRITE
            and not self._guards_loads(op)
        ):
            return False
        # A local variable that several loops use would need a copy for each thread.
        if op.parent not in self._local_users:
            ops = statements(op.parent)
            self._local_users[op.parent] = {e for e in ops if self.patterns.count(e)[Access.LOCAL]}
        return self._local_users[op.parent] <= {op}

    def _guards_loads(self, op: fir.IfOp) -> bool:
        """Whether a range of threads loads neighbouring elements. LLVM unswitches uniform tests."""
        if self.uniformity.is_uniform(op.condition) or not self.patterns.count(op)[Access.ADJACENT]:
            return False
        return any(self.affine.terms(op.condition, holds) for holds in (True, False))

    def _is_better_unrolled(self, loop: fir.LoopOp) -> bool:
        return not self._walks_memory(loop) and not any(
            map(self._guards_loads, walk(loop, fir.IfOp))
        )

    def _choose_loop(self, op: Operation) -> Operation | None:
        assert isinstance(op, fir.LoopOp)
        is_uniform = self.uniformity.has_uniform_control(op)
        if not has_uniform_result(self.uniformity, op) and not self._gains(op, is_uniform):
            return None
        if not isinstance(op, fir.DoLoopOp):
            return op if is_uniform else None
        lower, _, step = op.operands[:BOUNDS]
        has_formulas = self.affine.is_formula(lower) and self.affine.is_formula(self._limit(op))
        if not is_uniform and not (has_formulas and is_positive(step)):
            return None
        return self._count_together(op, is_uniform) if self.uniformity.is_uniform(step) else None

    def _limit(self, loop: fir.DoLoopOp) -> SSAValue:
        """What ends the loop sooner for some threads: the `n` of `do k = i, min(n, i + 768)`."""
        stride, upper = self.uniformity.stride, loop.upper_bound
        if stride(upper) is None and (stride(loop.lower_bound) or 0):
            for limit, other in permutations(operands_of_minimum(upper), 2):
                keeps_distance = stride(other) == stride(loop.lower_bound)
                if keeps_distance and stride(limit) == 0 and self.affine.is_formula(other):
                    return limit
        return upper

    def _gains(self, loop: fir.LoopOp, is_uniform: bool) -> bool:
        """Whether the row is better off running each iteration together."""
        found = self.patterns.count(loop)
        if found[Access.LOCAL] or (is_short(loop) and self._is_better_unrolled(loop)):
            return False
        if found[Access.SCATTERED] and self._deals_out_iterations(loop):
            return True
        if found[Access.ADJACENT] or found[Access.SCATTERED]:
            return found[Access.ADJACENT] + found[Access.PRIVATE] >= found[Access.SCATTERED]
        # Without memory traffic, only vector instructions are to be had.
        loops = walk(loop, fir.LoopOp)
        is_regular = is_uniform and all(map(self.uniformity.has_uniform_control, loops))
        writes = (op for op in walk(loop) if own_effect(op) > Effect.READ)
        return is_regular and all(map(self._can_be_a_vector, writes))

    def _deals_out_iterations(self, loop: fir.LoopOp) -> bool:
        """In a grid-stride loop, neighbours have neighbouring data, however they subscript it."""
        lower, _, step = loop.operands[:BOUNDS]
        terms = Polynomials().of(step).items()
        is_by_width = any("ntid.x" in term or factor >= _BLOCK_SIZES[0] for term, factor in terms)
        return is_by_width and self.uniformity.stride(lower) == 1

    def _can_be_a_vector(self, write: Operation) -> bool:
        if isinstance(write, cuf.AtomicOp):  # It may yet become a reduction.
            return not write.result.uses and self.uniformity.is_uniform(write.address)
        return isinstance(write, fir.StoreOp) and self.patterns.of(write.memref) is Access.PRIVATE

    def _walks_memory(self, loop: fir.LoopOp) -> bool:
        """Whether each iteration takes the next block's worth of an array.

        Unrolled, those would be streams too short and too close together for the prefetcher.
        """
        polynomials = Polynomials()
        for load in walk(loop, fir.LoadOp):
            element = load.memref.owner
            if not isinstance(element, fir.ArrayCoorOp) or is_shared(load.memref):
                continue
            for term, factor in polynomials.of(element.indices[0]).items():
                if not term.isdisjoint(loop.body.args) and (
                    factor in _BLOCK_SIZES or "ntid.x" in term
                ):
                    return self.patterns.of(load.memref) is Access.ADJACENT
        return False

    def _count_together(self, op: fir.DoLoopOp, is_uniform: bool) -> fir.DoLoopOp:
        """Makes the loop count from 0, as often as any thread needs it to.

        The old counter, and the values that step along with it, become formulas in the new one. A
        thread skips the iterations that are not its own.
        """
        math = Arithmetic(builder := before(self.builder, op))
        lower, upper, step = op.operands[:BOUNDS]
        carried = list(zip(initial_values(op), op.body.args[1:], yielded(op.body), strict=True))
        steps = [increment(builder, op, argument, new) for _, argument, new in carried]
        steps = [each if each and self.uniformity.is_uniform(each) else None for each in steps]
        kept = [index for index, each in enumerate(steps) if each is None]

        span, limit = math.subtract(upper, lower), self._limit(op)
        trips = math.maximum(math.divide(math.add(span, step), step), 0)
        if limit is not upper:  # The count sees to the other operand, which is the same for all.
            span = math.subtract(builder.convert(limit, INDEX), lower)
        # Which thread needs the most is known only once the tests around the loop are solved.
        last = math.subtract(trips, 1) if is_uniform else builder.value(fir.UndefOp(INDEX))
        bounds = (builder.integer(0), last, builder.integer(1))
        loop = builder.insert(fir.DoLoopOp(*bounds, [carried[index][0] for index in kept]))
        if not is_uniform:
            self.trips[loop] = trips
            is_uniform = self.uniformity.stride(upper) == self.uniformity.stride(lower)
        if not kept:
            erase(terminator(loop.body))
        body, (count, *arguments) = at_end(builder, loop.body), loop.body.args

        counter = advanced(body, lower, step, count)
        op.induction_variable.replace_all_uses_with(counter)
        results, remaining = list[SSAValue](), iter(zip(arguments, loop.results, strict=True))
        for (initial, argument, _), each, old in zip(carried, steps, op.results, strict=True):
            if each is None:
                current, final = next(remaining)
            else:
                current = advanced(body, initial, each, count)
                final = advanced(builder, initial, each, trips) if old.uses else initial
            argument.replace_all_uses_with(current)
            results.append(final)

        work = Block()
        following = [yielded(op.body)[index] for index in kept]
        for inner in statements(op.body):
            inner.detach()
            (loop.body if is_uniform else work).add_op(inner)
        if not is_uniform:
            work.add_op(fir.ResultOp(*following))
            regions = (Region(work), Region(Block([fir.ResultOp(*arguments)])))
            is_own = Arithmetic(body).compare("sle", Arithmetic(body).multiply(count, step), span)
            following = body.insert(fir.IfOp(is_own, loop.result_types, *regions)).results
        body.insert(fir.ResultOp(*following))
        replace(op, results)
        assert loop.parent is not None
        self.uniformity.visit(loop.parent)
        return loop


def _store_in_branches(op: fir.IfOp) -> fir.IfOp:
    """If the one result is only stored, each branch stores its own, which saves two loops."""
    store = op.results[0].get_user_of_unique_use() if len(op.results) == 1 else None
    if not isinstance(store, fir.StoreOp) or store.value is not op.results[0]:
        return op
    between, following = list[Operation](), op.next_op
    while following is not None and can_run_early(following):
        between.append(following)
        following = following.next_op
    if following is not store:
        return op
    for each in between:
        move_before(each, op)
    for block in blocks_of(op):
        block.insert_op_before(store.clone({store.value: yielded(block)[0]}), terminator(block))
        terminator(block).operands = []
    erase(store)
    new = rebuild(op, op.operands, [])
    assert isinstance(new, fir.IfOp)
    return new


def _sink_into(op: fir.IfOp) -> None:
    """Moves the loads that only the first branch needs into it, which saves a loop and a slot."""
    block, writes = op.then_region.block, Writes()
    following = op.prev_op
    while (candidate := following) is not None:
        following = candidate.prev_op
        users = [use.operation for result in candidate.results for use in result.uses]
        is_movable = not candidate.regions and own_effect(candidate) <= Effect.READ
        if not is_movable:
            writes.add(candidate)
        elif (
            users
            and all(ancestor_in(block, user) for user in users)
            and not writes.must_precede(candidate)
            and not isinstance(candidate, fir.AllocaOp)
        ):
            assert block.first_op is not None
            move_before(candidate, block.first_op)


class _Interchange(Distribution[Range]):
    def __init__(self, storage: Storage, row: fir.DoLoopOp, plan: _Plan) -> None:
        uniformity = row_uniformity(row) if plan.outer else plan.uniformity
        super().__init__(storage, uniformity, plan.outer)
        self.plan = plan
        self.affine = Affine(
            uniformity, lambda v: self.once(v) if uniformity.is_uniform(v) else None
        )

    def start_segment(self, place: Place[Range]) -> Segment:
        loop = thread_loop(place.builder, *place.threads)
        values = dict(zip(self.uniformity.seeds, (loop.position, loop.x), strict=True))
        return Segment(loop.op, loop.builder, loop.position, values)

    def loop_bounds(self, place: Place[Range], op: fir.LoopOp) -> list[SSAValue]:
        first, last, step = super().loop_bounds(place, op)
        if (trips := self.plan.trips.get(op)) is not None:
            math = Arithmetic(builder := place.builder)
            ends = place.threads.first, math.subtract(place.threads.end, 1)
            last = math.subtract(
                math.maximum(*(self.affine.at(builder, x)(trips) for x in ends)), 1
            )
        return [first, last, step]

    def narrow(self, place: Place[Range], op: fir.IfOp, holds: bool) -> tuple[FirBuilder, Range]:
        builder, whole = place.builder, place.threads
        part = self.affine.narrow(builder, whole, terms := self.plan.tests[op])
        if not holds:
            # The threads on either side share one copy of the code.
            zero, one = builder.integer(0), builder.integer(1)
            sides = builder.insert(fir.DoLoopOp(zero, one, one))
            math = Arithmetic(builder := inside(builder, sides.region))
            is_left = math.compare("eq", sides.induction_variable, 0)
            part = Range(
                math.select(is_left, whole.first, part.end),
                math.select(is_left, part.first, whole.end),
            )
        builder = when(builder, Arithmetic(builder).compare("slt", *part))
        if holds and any(isinstance(each, Comparison) and each.predicate == "eq" for each in terms):
            part = Range(part.first, Arithmetic(builder).add(part.first, 1))  # LLVM drops the loop.
        return builder, part


def _must_stay_whole(op: Operation, row: fir.DoLoopOp) -> bool:
    """Each thread's output stays together, and so does what cannot be kept for all threads."""
    if isinstance(op, fir.AllocaOp):
        return any(is_inside(size, row) for size in op.operands)
    is_computed = bool(op.regions) or own_effect(op) is not Effect.NONE
    return is_output(op) or (is_computed and not all(map(fits_a_slot, op.result_types)))


@dataclass(frozen=True)
class CpuLoopInterchangePass(KernelPass):
    """Move thread loops inside the inner loops and the tests where that helps to vectorise."""

    name = "cpu-loop-interchange"

    def rewrite(self, builder: FirBuilder, kernel: func.FuncOp) -> None:
        if not has_thread_loops(kernel):
            return
        storage = Storage(builder, kernel.body.block, kernel.args[-1])
        for row in thread_loops(kernel):
            if SCALAR_ATTR in row.attributes or any(_must_stay_whole(op, row) for op in walk(row)):
                continue
            plan = _Plan(at := before(builder, row), row)
            plan.visit(row.body)
            whole = range_of_loop(at, row)
            storage.threads = whole.end
            _Interchange(storage, row, plan).run(Place(at, whole), row.body)
            storage.reuse_slots()
            erase(row)
