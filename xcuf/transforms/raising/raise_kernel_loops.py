"""`raise-kernel-loops`: the ops between two markers become the body of a `cuf.kernel`.

The markers of one loop come in this order: `kernel_do`, any `reduce`, a `loop` for each mapped
loop, `begin_body`, and `end_body`. A body with jumps in it spans several blocks of its function.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from xdsl.context import Context
from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import Attribute, Block, Operation, Region, SSAValue
from xdsl.passes import ModulePass
from xdsl.pattern_rewriter import PatternRewriter, RewritePattern, op_type_rewrite_pattern
from xdsl.rewriter import InsertPoint, Rewriter

from xcuf.analysis.traversal import walk
from xcuf.builders.arithmetic import constant_integer
from xcuf.builders.fir import INDEX, FirBuilder
from xcuf.builders.rewriting import apply_patterns
from xcuf.dialects import cuf, fir, hlfir
from xcuf.dialects.fir.type_queries import is_integer, unwrap_ref
from xcuf.syntax.diagnostics import error_at
from xcuf.syntax.symbols import SymbolTables
from xcuf.transforms.raising import markers

_CONCURRENT_INDEX = "_QMxcuf_markersExcuf_index"


@dataclass
class _Header:
    """What the markers before a body have said."""

    directive: Operation
    grid: list[SSAValue]
    block: list[SSAValue]
    stream: SSAValue | None
    reductions: dict[SSAValue, Attribute] = field(default_factory=dict)
    variables: list[SSAValue] = field(default_factory=list)
    bounds: list[list[SSAValue]] = field(default_factory=list)


def _rest_of_block(op: Operation | None) -> Iterator[Operation]:
    while op is not None:
        yield op
        op = op.next_op


def _body_blocks(first: Block, directive: Operation) -> tuple[list[Block], Operation]:
    """Those that control reaches before the end marker, and that marker."""
    blocks, pending, end = {first: None}, [first], None
    while pending:
        block = pending.pop()
        if found := next((op for op in block.ops if markers.marker_name(op) == "end_body"), None):
            end, escapes = found, end is not None
        else:
            last = block.last_op
            successors = last.successors if last else ()
            escapes = last is None or not (successors or isinstance(last, fir.UnreachableOp))
            pending += (each for each in dict.fromkeys(successors) if each not in blocks)
            blocks.update(dict.fromkeys(successors))
        if escapes:
            raise error_at(directive, "control cannot jump out of a kernel loop")
    entered = (use.operation.parent for each in blocks if each is not first for use in each.uses)
    if end is None or any(each not in blocks for each in entered):
        raise error_at(directive, "control cannot jump into a kernel loop, or out of it")
    return list(blocks), end


def _take_body(begin: Operation, directive: Operation, first: Block) -> Region:
    """Moves the ops of the body to `first`, and to the blocks that follow it."""
    outer, ops = begin.parent, list[Operation]()
    assert outer is not None and outer.parent is not None
    for op in _rest_of_block(begin.next_op):
        if markers.marker_name(op) == "end_body":
            _move(ops, first)
            first.add_op(fir.FirEndOp())
            return Region(first)
        ops.append(op)
    _move(ops, first)
    blocks, end = _body_blocks(first, directive)
    last, inside, function = end.parent, set(blocks), outer.parent
    assert last is not None
    _move(list(_rest_of_block(end)), outer)
    last.add_op(fir.FirEndOp())
    ordered = [each for each in function.blocks if each in inside]
    return Region([first, *map(function.detach_block, ordered)])


def _move(ops: list[Operation], block: Block) -> None:
    for each in ops:
        each.detach()
    block.add_ops(ops)


def _sink_temporaries(kernel: cuf.KernelOp) -> None:
    """Flang has put the body's temporaries at the procedure's start. Threads need their own."""
    inside, first = set(walk(kernel)) - {kernel}, kernel.body.blocks[0]
    for each in dict.fromkeys(operand.owner for op in walk(kernel) for operand in op.operands):
        if not isinstance(each, fir.AllocaOp) or each in inside or each.operands:
            continue
        if all(use.operation in inside for use in each.result.uses):
            each.detach()
            Rewriter.insert_op(each, InsertPoint.at_start(first))


@dataclass
class RaiseKernelLoop(RewritePattern):
    """Offered the markers in order, it gathers the header, and builds the op at `begin_body`."""

    symbols: SymbolTables
    header: _Header | None = None
    indices: Sequence[SSAValue] = ()
    """Those of the last op."""

    @op_type_rewrite_pattern
    def match_and_rewrite(self, op: fir.CallOp, rewriter: PatternRewriter, /) -> None:
        name = markers.marker_name(op)
        if name == "end_body":
            return rewriter.erase(op)
        if name not in ("kernel_do", "reduce", "loop", "begin_body", "take_index"):
            return
        builder = FirBuilder(rewriter, self.symbols, op)
        given = markers.arguments(builder, op)
        if name == "kernel_do":
            grid, block = (
                [n for each in part if each for n in markers.sizes_at(builder, each, what)]
                for part, what in ((given[:3], "a grid"), (given[3:6], "a block"))
            )
            self.header = _Header(op, grid, block, markers.stream_at(builder, given[6]))
        elif name == "take_index" and given[1] is not None:
            index = self.indices[constant_integer(op.operands[0]) or 0]
            builder.store(builder.convert(index, unwrap_ref(given[1].type)), given[1])
        elif (header := self.header) is None:
            raise error_at(op, "control cannot jump into a kernel loop")
        elif name == "reduce" and given[1] is not None:
            operation = list(fir.ReduceOperation)[constant_integer(op.operands[0]) or 0]
            header.reductions[given[1]] = fir.ReduceAttr(operation)
        elif name == "loop" and given[0] is not None:
            if not is_integer(unwrap_ref(given[0].type)) or markers.may_be_absent(given[0]):
                raise error_at(op, "the variable of a kernel loop must be a plain integer")
            header.variables.append(given[0])
            header.bounds.append(
                [
                    markers.integer_at(builder, each, INDEX, "a bound")
                    if each
                    else builder.integer(1)
                    for each in given[1:]
                ]
            )
        else:
            self._build(builder, header, op)
            self.header = None
        rewriter.erase(op)

    def _build(self, builder: FirBuilder, header: _Header, begin: Operation) -> None:
        block = Block(arg_types=[INDEX] * len(header.bounds))
        body = _take_body(begin, header.directive, block)
        lower, upper, step = zip(*header.bounds, strict=True)
        kernel = cuf.KernelOp(
            lower,
            upper,
            step,
            body,
            grid=header.grid,
            block=header.block,
            stream=header.stream,
            reductions=header.reductions,
        )
        builder.location = header.directive.location
        builder.insert(kernel)
        start = builder.at(InsertPoint.at_start(block))
        for variable, index in zip(header.variables, block.args, strict=True):
            owner = variable.owner
            if not (
                isinstance(owner, hlfir.DeclareOp) and owner.uniq_name.data == _CONCURRENT_INDEX
            ):
                start.store(start.convert(index, unwrap_ref(variable.type)), variable)
        self.indices = block.args
        _sink_temporaries(kernel)


@dataclass(frozen=True)
class RaiseKernelLoopsPass(ModulePass):
    """Turns a marked loop nest into `cuf.kernel`."""

    name = "raise-kernel-loops"

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        apply_patterns(op, RaiseKernelLoop(SymbolTables()))
