"""`cpu-thread-form`: makes each kernel runnable as one fiber for each thread.

A fiber runs until it waits, where the threads of a GPU advance together. So a loop that polls
for another thread's write gets a wait here.
"""

from __future__ import annotations

from dataclasses import dataclass

from xdsl.context import Context
from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import Operation
from xdsl.passes import ModulePass
from xdsl.pattern_rewriter import PatternRewriter, RewritePattern, op_type_rewrite_pattern

from xcuf.analysis.device_module import is_kernel, make_internal
from xcuf.analysis.loops import uncounted_loops
from xcuf.analysis.regions import terminator
from xcuf.analysis.traversal import walk
from xcuf.analysis.waiting import Procedures
from xcuf.builders import cpu_abi
from xcuf.builders.axes import exchange_with_x, row_axis
from xcuf.builders.fir import FirBuilder
from xcuf.builders.kernel_parameters import parameters_of
from xcuf.builders.kernel_pass import has_thread_loops, module_builder
from xcuf.builders.regions import at_end, before
from xcuf.builders.rewriting import apply_patterns
from xcuf.dialects import func, llvm
from xcuf.syntax.symbols import SymbolTables


@dataclass
class AddThreadEntry(RewritePattern):
    """Adds the kernel's `xcuf_thread_entry`, unless its loop form always serves."""

    symbols: SymbolTables

    @op_type_rewrite_pattern
    def match_and_rewrite(self, op: func.FuncOp, rewriter: PatternRewriter, /) -> None:
        if not is_kernel(op):
            return
        builder, name = FirBuilder(rewriter, self.symbols, op), op.sym_name.data
        code = builder.lookup(cpu_abi.FALLBACK.format(name)) if has_thread_loops(op) else op
        if not isinstance(code, func.FuncOp):
            return
        entry = func.FuncOp(cpu_abi.THREAD_ENTRY.format(name), ([llvm.PTR], []))
        make_internal(builder.add_symbol(entry))
        builder, (params,) = at_end(builder, entry.body.block), entry.args
        arguments = cpu_abi.receive_all(builder, params, parameters_of(code, code))
        cpu_abi.call_kernel(builder, code, arguments)
        builder.insert(func.ReturnOp())


def _yield_while_polling(builder: FirBuilder, function: Operation, procedures: Procedures) -> None:
    """A loop without a fixed count may wait for a thread of its own block, which has to run."""
    loops = [loop for op in walk(function) if op.regions for loop in uncounted_loops(op)]
    for last, blocks in loops:
        ops = (inner for block in blocks for top in block.ops for inner in walk(top))
        if any(map(procedures.polls, ops)):
            before(builder, terminator(last)).call_runtime(cpu_abi.YIELD)


@dataclass(frozen=True)
class CpuThreadFormPass(ModulePass):
    """Give each kernel that may run on fibers an entry for one thread, and yield while polling."""

    name = "cpu-thread-form"

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        builder, procedures = module_builder(op), Procedures(op)
        for function in [each for each in op.body.ops if isinstance(each, func.FuncOp)]:
            if not has_thread_loops(function):
                _yield_while_polling(builder, function, procedures)
                if axis := row_axis(function):
                    exchange_with_x(function, axis)
        apply_patterns(op, AddThreadEntry(builder.symbols))
