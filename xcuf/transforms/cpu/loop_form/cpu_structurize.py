"""`cpu-structurize`: turns a function's branches into `fir.if` and `fir.iterate_while`.

The nesting follows the dominator tree. A block with one predecessor goes where the branch to it
was. Any other block, and any that a loop exits to, follows the construct that dominates it, under
a flag that the branches to it set. Flags, block arguments and values that outlive their construct
are put in variables, which mem2reg then removes again.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from xdsl.context import Context
from xdsl.dialects.builtin import IntegerAttr, ModuleOp, UnitAttr, i1
from xdsl.ir import Attribute, Block, Operation, Region, SSAValue
from xdsl.passes import ModulePass
from xdsl.rewriter import InsertPoint

from xcuf.analysis.device_module import is_kernel, kernels_of, reachable
from xcuf.analysis.effects import Effect, own_effect
from xcuf.analysis.loops import ENDLESS
from xcuf.analysis.regions import ancestor_in, is_structured, statements, terminator
from xcuf.analysis.traversal import walk
from xcuf.analysis.waiting import NeedsFibers
from xcuf.builders.arithmetic import Arithmetic, branch
from xcuf.builders.fir import FirBuilder
from xcuf.builders.kernel_pass import leave_on_fibers, module_builder
from xcuf.builders.regions import at_end, before, hoist_allocas, set_body
from xcuf.dialects import arith, cf, fir, func
from xcuf.dialects.fir import attributes as tags
from xcuf.dialects.fir.type_queries import has_dynamic_size, is_integer, is_ref_like, is_trivial
from xcuf.syntax.dominance import immediate_dominators, successors

_TANGLED = "an array or a descriptor is chosen by a jump"
_CASE_TESTS = {
    tags.PointIntervalAttr: ("eq",),
    tags.LowerBoundAttr: ("sge",),
    tags.UpperBoundAttr: ("sle",),
    tags.ClosedIntervalAttr: ("sge", "sle"),
}


class _Edge(NamedTuple):
    target: Block
    arguments: Sequence[SSAValue]


class _Graph:
    """The loops of a region, and where each block goes."""

    def __init__(self, region: Region) -> None:
        self.dominator = immediate_dominators(region)
        self.number = {block: index for index, block in enumerate(self.dominator)}
        self.loops: dict[Block, set[Block]] = {}
        """The blocks of each loop by its header, outer loops first."""
        self.after_branch: dict[Block, list[Block]] = defaultdict(list)
        self.after_loop: dict[Block, list[Block]] = defaultdict(list)
        for block in self.number:
            self._find_loop(block)
        for block in list(self.number)[1:]:
            self._place(block)

    def is_backward(self, source: Block, target: Block) -> bool:
        return self.number[target] <= self.number[source]

    def _predecessors(self, block: Block) -> list[Block]:
        return [source for source in block.predecessors() if source in self.number]

    def _find_loop(self, header: Block) -> None:
        pending = [each for each in self._predecessors(header) if self.is_backward(each, header)]
        while pending:
            members = self.loops.setdefault(header, {header})
            if (block := pending.pop()) not in members:
                if self.number[block] < self.number[header]:
                    raise NeedsFibers(terminator(header), "it jumps into a loop")
                members.add(block)
                pending += self._predecessors(block)

    def _place(self, block: Block) -> None:
        parent = self.dominator[block]
        left = (
            h for h, members in self.loops.items() if parent in members and block not in members
        )
        if (header := next(left, None)) is not None:
            self.after_loop[header].append(block)
        elif sum(not self.is_backward(each, block) for each in self._predecessors(block)) > 1:
            self.after_branch[parent].append(block)

    def _dominates(self, first: Block, second: Block) -> bool:
        while self.number[second] > self.number[first]:
            second = self.dominator[second]
        return first is second

    def always_reaches(self, start: Block, goal: Block, later: list[Block], is_loop: bool) -> bool:
        """Whether each path from `start` gets to `goal` next, unless it stops the program."""
        loops = [members for members in self.loops.values() if goal in members]
        seen, pending = {start, goal}, [start]
        while pending:
            block = pending.pop()
            if isinstance(block.last_op, func.ReturnOp):
                return False
            for target in successors(block):
                if target is start and not is_loop:
                    return False
                if target in seen or _stops(target):
                    continue
                leaves = target in later or any(target not in members for members in loops)
                if leaves or not self._dominates(start, target):
                    return False
                seen.add(target)
                pending.append(target)
        return True


def _is_scalar(type: Attribute) -> bool:
    return is_trivial(type) or is_ref_like(type)


def _stops(block: Block) -> bool:
    """Whether `block` ends the program, and has one way in."""
    return isinstance(block.last_op, fir.UnreachableOp) and len(block.predecessors()) == 1


class _Nesting:
    def __init__(self, builder: FirBuilder, function: func.FuncOp) -> None:
        self.graph = _Graph(function.body)
        self.entry = Block(arg_types=[argument.type for argument in function.args])
        self.root = at_end(builder, self.entry)
        for old, new in zip(function.args, self.entry.args, strict=True):
            old.replace_all_uses_with(new)
            new.location = old.location
        self.true, self.false = (
            self.root.value(arith.ConstantOp.boolean(b)) for b in (True, False)
        )
        if any(map(has_dynamic_size, function.function_type.outputs)):
            raise NeedsFibers(function, "its result has no fixed size")
        self.results = [self.variable(type) for type in function.function_type.outputs]
        for block in list(self.graph.number)[1:]:
            if not all(_is_scalar(argument.type) for argument in block.args):
                raise NeedsFibers(terminator(block), _TANGLED)
        self.arguments = {
            block: [self.variable(argument.type) for argument in block.args]
            for block in list(self.graph.number)[1:]
        }
        self.reached: dict[Block, SSAValue | None] = {}
        """For each block that follows a construct, its flag if it needs one."""
        self.repeats: dict[Block, SSAValue] = {}

    def variable(self, type: Attribute) -> SSAValue:
        return self.root.insert(fir.AllocaOp(type), InsertPoint.at_start(self.entry)).result

    def emit(self, builder: FirBuilder, block: Block) -> None:
        """Emits `block` and all that it dominates in its loop."""
        if block not in self.graph.loops:
            return self._emit_body(builder, block)
        followers = self._prepare(builder, block, self.graph.after_loop[block], is_loop=True)
        repeats = self.repeats[block] = self.variable(i1)
        first, last, step = (builder.integer(bound) for bound in (0, ENDLESS, 1))
        loop = builder.insert(fir.IterWhileOp(first, last, step, self.true))
        loop.location = terminator(block).location
        body = at_end(builder, loop.body)
        body.store(self.false, repeats)
        self._emit_body(body, block)
        body.insert(fir.ResultOp(body.load(repeats)))
        self._follow(builder, followers)

    def _prepare(
        self, builder: FirBuilder, start: Block, followers: list[Block], is_loop: bool
    ) -> list[Block]:
        followers = [block for block in followers if not _stops(block)]
        for index, block in enumerate(followers):
            self.reached[block] = None
            if not self.graph.always_reaches(start, block, followers[index + 1 :], is_loop):
                flag = self.reached[block] = self.variable(i1)
                builder.store(self.false, flag)
        return followers

    def _follow(self, builder: FirBuilder, followers: list[Block]) -> None:
        for block in followers:
            flag = self.reached[block]
            self.emit(builder if flag is None else branch(builder, builder.load(flag))[0], block)

    def _emit_body(self, builder: FirBuilder, block: Block) -> None:
        for argument, variable in zip(block.args, self.arguments.get(block, ()), strict=False):
            argument.replace_all_uses_with(builder.load(variable))
        for op in statements(block):
            op.detach()
            builder.insert(op)
        followers = self._prepare(builder, block, self.graph.after_branch[block], is_loop=False)
        builder.location = terminator(block).location
        self._emit_branch(builder, block)
        self._follow(builder, followers)

    def _emit_branch(self, builder: FirBuilder, block: Block) -> None:
        match op := terminator(block):
            case cf.BranchOp():
                self._take(builder, block, _Edge(op.successor, op.arguments))
            case cf.ConditionalBranchOp():
                taken = _Edge(op.then_block, op.then_arguments)
                other = _Edge(op.else_block, op.else_arguments)
                # What follows a STOP need not be nested in the test for it.
                if_true, if_false = branch(builder, op.cond)
                if _stops(other.target):
                    self._take(if_false, block, other)
                    self._take(builder, block, taken)
                else:
                    self._take(if_true, block, taken)
                    self._take(builder if _stops(taken.target) else if_false, block, other)
            case fir.SelectCaseOp() | fir.SelectOp() if is_integer(op.selector.type):
                for case in sorted(op.cases, key=lambda case: isinstance(case.tag, UnitAttr)):
                    chosen = builder
                    if not isinstance(case.tag, UnitAttr):
                        chosen, builder = branch(builder, _matches(builder, op.selector, case))
                    self._take(chosen, block, _Edge(case.target, case.arguments))
            case func.ReturnOp():
                for value, variable in zip(op.operands, self.results, strict=True):
                    builder.store(value, variable)
            case fir.UnreachableOp():
                pass
            case _:
                raise NeedsFibers(op, f"it branches with '{op.name}'")

    def _take(self, builder: FirBuilder, source: Block, edge: _Edge) -> None:
        for value, variable in zip(edge.arguments, self.arguments[edge.target], strict=True):
            builder.store(value, variable)
        if self.graph.is_backward(source, edge.target):
            builder.store(self.true, self.repeats[edge.target])
        elif edge.target not in self.reached:
            self.emit(builder, edge.target)
        elif (flag := self.reached[edge.target]) is not None:
            builder.store(self.true, flag)

    def mend_scopes(self) -> None:
        """A value that dominated its uses may now be defined in a region that ends before them."""
        pending = [op for top in self.entry.ops if top.regions for op in walk(top)]
        variables: dict[SSAValue, SSAValue] = {}
        for op in pending + [op for op in self.entry.ops if not op.regions]:
            self._mend_operands(op, variables)

    def _mend_operands(self, op: Operation, variables: dict[SSAValue, SSAValue]) -> None:
        for index, value in enumerate(op.operands):
            source = value.owner
            if isinstance(source, Block) or source.parent in (self.entry, op.parent, None):
                continue
            assert source.parent is not None and source.parent.parent is not None
            if any(ancestor_in(block, op) for block in source.parent.parent.blocks):
                continue
            builder = before(self.root, op)
            is_pure = own_effect(source) is Effect.NONE and not source.regions
            if is_trivial(value.type) or (is_ref_like(value.type) and not is_pure):
                if value not in variables:
                    variables[value] = self.variable(value.type)
                    self.root.at(InsertPoint.after(source)).store(value, variables[value])
                op.operands[index] = builder.load(variables[value])
            elif is_pure and not isinstance(source, fir.AllocaOp):
                copy = builder.insert(source.clone())
                op.operands[index] = copy.results[source.results.index(value)]
                self._mend_operands(copy, variables)
            else:
                raise NeedsFibers(source, _TANGLED)


def _matches(builder: FirBuilder, selector: SSAValue, case: fir.Case) -> SSAValue:
    math = Arithmetic(builder)
    if isinstance(case.tag, IntegerAttr):
        return math.compare("eq", selector, case.tag.value.data)
    tests = zip(_CASE_TESTS[type(case.tag)], case.bounds, strict=True)  # pyright: ignore
    return math.all_of([math.compare(test, selector, bound) for test, bound in tests])


def _structurize(builder: FirBuilder, function: func.FuncOp) -> None:
    """Works on a copy, so that the function stays as it is if that fails."""
    copy = function.clone()
    nesting = _Nesting(builder, copy)
    nesting.emit(nesting.root, copy.body.blocks[0])
    nesting.root.insert(func.ReturnOp(*map(nesting.root.load, nesting.results)))
    for block in copy.body.blocks:
        block.drop_all_references()
    hoist_allocas(nesting.entry)
    nesting.mend_scopes()
    set_body(function, nesting.entry)


@dataclass(frozen=True)
class CpuStructurizePass(ModulePass):
    """Turn the branches of kernels, and of what they call, into nested tests and loops."""

    name = "cpu-structurize"

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        builder = module_builder(op)
        for function in reachable(kernels_of(op), builder.symbols.table(op)):
            if not isinstance(function, func.FuncOp) or function.is_declaration:
                continue
            if not is_structured(function):
                try:
                    _structurize(builder, function)
                except NeedsFibers as obstacle:
                    if is_kernel(function):
                        leave_on_fibers(function, obstacle)
