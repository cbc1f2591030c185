"""`nvptx-lower-allocations`: temporaries and automatic arrays.

The GPU's heap is slow, and by default has 8 MB for all threads together. The driver sizes the stack
for frames of a fixed size only. So small memory lies in the frame, and only the rest on the heap.
"""

from __future__ import annotations

from dataclasses import dataclass

from xdsl.context import Context
from xdsl.dialects.builtin import ModuleOp, f64, i1, i64
from xdsl.ir import Operation, SSAValue
from xdsl.passes import ModulePass
from xdsl.pattern_rewriter import PatternRewriter, RewritePattern, op_type_rewrite_pattern
from xdsl.rewriter import InsertPoint

from xcuf.builders.arithmetic import Arithmetic, inside, when
from xcuf.builders.arrays import is_temporary
from xcuf.builders.byte_counts import ByteCounts
from xcuf.builders.fir import FirBuilder, enclosing_function
from xcuf.builders.rewriting import apply_patterns
from xcuf.builders.temporaries import PlaceOnStack, is_dynamic
from xcuf.dialects import fir, func, llvm
from xcuf.dialects.fir.type_queries import has_dynamic_size, unwrap_sequence
from xcuf.syntax.symbols import SymbolTables
from xcuf.transforms.nvptx.calls import LIBRARY, TEXT, call, intrinsic

_BUFFER_BYTES = 256


@dataclass
class LowerAllocation(RewritePattern):
    symbols: SymbolTables
    sizes: ByteCounts

    @op_type_rewrite_pattern
    def match_and_rewrite(
        self,
        op: llvm.StackRestoreOp | fir.FreeMemOp | fir.AllocMemOp | fir.AllocaOp,
        rewriter: PatternRewriter,
        /,
    ) -> None:
        if isinstance(op, llvm.StackRestoreOp):
            # The frame no longer grows, and older drivers lack these instructions.
            saved = op.operands[0].owner
            rewriter.erase(op)
            if isinstance(saved, llvm.StackSaveOp) and not saved.results[0].uses:
                rewriter.erase(saved)
        elif isinstance(op, fir.FreeMemOp):
            _release(FirBuilder(rewriter, self.symbols, op), op.heapref)
            rewriter.erase(op)
        elif isinstance(op, fir.AllocMemOp) or is_dynamic(op):
            builder = FirBuilder(rewriter, self.symbols, op)
            size = self._size(builder, op)
            if isinstance(op, fir.AllocaOp):
                memory = _automatic(builder, size)
            else:
                memory = _buffered(builder, size) if is_temporary(op) else _on_heap(builder, size)
            rewriter.replace(op, [], [builder.convert(memory, op.result.type)])

    def _size(self, builder: FirBuilder, op: fir.AllocaOp | fir.AllocMemOp) -> SSAValue:
        element = unwrap_sequence(op.in_type)
        shape = op.in_type.shape if isinstance(op.in_type, fir.SequenceType) else ()
        fixed = [extent for extent in shape if extent is not None]
        lengths = op.typeparams if has_dynamic_size(element) else ()
        return self.sizes.build(builder, element, [*fixed, *op.shape, *lengths], i64)


def _on_heap(builder: FirBuilder, size: SSAValue) -> SSAValue:
    file, line = builder.source_position()
    arguments = size, builder.convert(file, TEXT), line
    return builder.convert(
        call(builder, f"{LIBRARY}allocate", *arguments, result=i64).results[0], TEXT
    )


def _buffered(builder: FirBuilder, size: SSAValue) -> SSAValue:
    buffer = builder.temporary(fir.SequenceType([_BUFFER_BYTES // 8], f64))
    choice = builder.insert(
        fir.IfOp(Arithmetic(builder).compare("sle", size, _BUFFER_BYTES), [TEXT])
    )
    small, large = inside(builder, choice.then_region), inside(builder, choice.else_region)
    small.insert(fir.ResultOp(small.convert(buffer, TEXT)))
    large.insert(fir.ResultOp(_on_heap(large, size)))
    return choice.results[0]


def _release(builder: FirBuilder, memory: SSAValue) -> None:
    """The address alone tells a buffer in a frame from heap memory. It may be null."""
    address = builder.convert(memory, llvm.PTR)
    (is_buffer,) = intrinsic(builder, "isspacep.local", address, result=i1)
    body = when(builder, Arithmetic(builder).compare("eq", is_buffer, 0))
    call(body, "free", body.convert(memory, TEXT))


def _automatic(builder: FirBuilder, size: SSAValue) -> SSAValue:
    """The memory is given back when the procedure returns, or when a loop comes here again."""
    function = enclosing_function(builder.origin)
    assert function is not None
    slot = builder.temporary(i64)
    assert isinstance(slot.owner, Operation)
    entry = builder.at(InsertPoint.after(slot.owner))
    entry.store(entry.integer(0, i64), slot)
    ends = (block.last_op for block in function.regions[0].blocks)
    exits = [builder.at(InsertPoint.before(op)) for op in ends if isinstance(op, func.ReturnOp)]
    for each in (builder, *exits):
        _release(each, each.convert(each.load(slot), TEXT))
    memory = _buffered(builder, size)
    builder.store(builder.convert(memory, i64), slot)
    return memory


@dataclass(frozen=True)
class NvptxLowerAllocationsPass(ModulePass):
    """Put temporaries and automatic arrays in the thread's frame, or on the device's heap."""

    name = "nvptx-lower-allocations"

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        symbols, sizes = SymbolTables(), ByteCounts(op)
        on_stack = PlaceOnStack(symbols, sizes, free_ignores_frame=True)
        apply_patterns(op, on_stack, LowerAllocation(symbols, sizes))
