"""`cpu-inline-array-syntax`: leaves only loops over the elements of the arrays themselves."""

from __future__ import annotations

from dataclasses import dataclass

from xdsl.ir import Operation, SSAValue
from xdsl.pattern_rewriter import PatternRewriter, RewritePattern, op_type_rewrite_pattern

from xcuf.analysis.device_code import referenced_symbol
from xcuf.analysis.traversal import walk
from xcuf.builders import argument_copies, arrays, runtime_calls
from xcuf.builders.arithmetic import Arithmetic
from xcuf.builders.array_assignment import assign
from xcuf.builders.array_reductions import combine_all, extreme
from xcuf.builders.byte_counts import ByteCounts
from xcuf.builders.fir import INDEX, FirBuilder
from xcuf.builders.kernel_pass import KernelPass
from xcuf.builders.rewriting import apply_patterns
from xcuf.builders.temporaries import PlaceOnStack
from xcuf.dialects import arith, fir, func
from xcuf.dialects.fir.type_queries import (
    fortran_element_type,
    is_allocatable,
    is_box,
    is_trivial,
    unwrap_ref,
)
from xcuf.syntax.symbols import SymbolTables

_REDUCTIONS = {
    f"xcuf_{name}_{type}": name
    for name in ("sum", "maxval", "minval")
    for type in ("i8", "i16", "i32", "i64", "f32", "f64")
}


def _only_store(call: Operation, slot: SSAValue) -> fir.StoreOp | None:
    """If `slot` is a variable that Flang made just to pass a descriptor by address to `call`."""
    users = {use.operation for use in slot.uses} - {call.operands[0].owner}
    store = users.pop() if len(users) == 1 else None
    is_own = isinstance(slot.owner, fir.AllocaOp) and call.operands[0].has_one_use()
    return store if is_own and isinstance(store, fir.StoreOp) else None


@dataclass
class InlineAssignment(RewritePattern):
    symbols: SymbolTables

    @op_type_rewrite_pattern
    def match_and_rewrite(self, op: fir.CallOp, rewriter: PatternRewriter, /) -> None:
        if referenced_symbol(op) != runtime_calls.ASSIGN.name:
            return
        slot, source = map(arrays.typed, op.operands[:2])
        if slot is None or source is None or is_allocatable(unwrap_ref(slot.type)):
            return
        types = {fortran_element_type(each.type) for each in (slot, source)}
        if len(types) > 1 or not is_trivial(*types) or (store := _only_store(op, slot)) is None:
            return
        op.operands[0] = store.value
        rewriter.erase(store)
        assign(True, FirBuilder(rewriter, self.symbols, op), op)
        rewriter.erase(op)


@dataclass
class InlineArgumentCopy(RewritePattern):
    symbols: SymbolTables

    @op_type_rewrite_pattern
    def match_and_rewrite(self, op: fir.CallOp, rewriter: PatternRewriter, /) -> None:
        if (rule := argument_copies.RULES.get(referenced_symbol(op) or "")) is None:
            return
        given = [arrays.typed(each) for each in op.operands[:2] if not arrays.is_absent(each)]
        if all(each and is_trivial(fortran_element_type(each.type)) for each in given):
            results = rule(FirBuilder(rewriter, self.symbols, op), op)
            rewriter.replace(op, [], results)


@dataclass
class InlineReduction(RewritePattern):
    """A kernel that uses `cudafor` gets that module's SUM, MAXVAL and MINVAL of its own arrays."""

    symbols: SymbolTables

    @op_type_rewrite_pattern
    def match_and_rewrite(self, op: fir.CallOp, rewriter: PatternRewriter, /) -> None:
        if (name := _REDUCTIONS.get(referenced_symbol(op) or "")) is None:
            return
        builder = FirBuilder(rewriter, self.symbols, op)
        if (array := arrays.Array.of(builder, op.operands[0])) is None:
            return
        data = arrays.Selection(array)
        if name == "sum":
            result = combine_all(builder, data, 0, (arith.AddiOp, arith.AddfOp), array.element_type)
        else:
            result = extreme(name == "maxval", builder, data)
        rewriter.replace(op, [], [result])


@dataclass
class SubscriptTheWhole(RewritePattern):
    """Flang takes a contiguous section for an array that starts at an element of the whole."""

    symbols: SymbolTables

    @op_type_rewrite_pattern
    def match_and_rewrite(self, op: fir.ArrayCoorOp, rewriter: PatternRewriter, /) -> None:
        cast, shape = op.memref.owner, op.shape and op.shape.owner
        if not isinstance(cast, fir.ConvertOp) or not isinstance(
            first := cast.value.owner, fir.ArrayCoorOp
        ):
            return
        if (
            op.slice
            or first.slice
            or is_box(first.memref.type)
            or first.result.type != op.result.type
        ):
            return
        if not isinstance(shape, fir.ShapeOp | fir.ShapeShiftOp) or not is_trivial(
            unwrap_ref(op.result.type)
        ):
            return
        math = Arithmetic(builder := FirBuilder(rewriter, self.symbols, op))
        bounds, offset = arrays.lower_bounds_in(builder, op.shape, len(op.indices)) or [], None
        for index, bound, extent in reversed(
            [*zip(op.indices, bounds, shape.extents, strict=True)]
        ):
            own = math.subtract(builder.convert(index, INDEX), bound)
            offset = (
                math.add(own, math.multiply(offset, builder.convert(extent, INDEX)))
                if offset
                else own
            )
        start, *others = first.indices
        subscripts = [math.add(builder.convert(start, INDEX), offset or 0), *others]
        rewriter.replace(
            op, fir.ArrayCoorOp(first.memref, subscripts, first.shape, type=op.result.type)
        )


@dataclass(frozen=True)
class CpuInlineArraySyntaxPass(KernelPass):
    """Replace the descriptors, temporaries and calls of a kernel's array syntax with loops."""

    name = "cpu-inline-array-syntax"

    def rewrite(self, builder: FirBuilder, kernel: func.FuncOp) -> None:
        symbols = builder.symbols
        if any(walk(kernel, (fir.EmboxOp, fir.ReboxOp, fir.AllocMemOp))):
            calls = InlineAssignment, InlineArgumentCopy, InlineReduction
            apply_patterns(kernel, *(pattern(symbols) for pattern in calls))
            on_stack = PlaceOnStack(symbols, ByteCounts(builder.module))
            apply_patterns(kernel, on_stack, arrays.SubscriptTheArray(symbols), until_stable=True)
        apply_patterns(kernel, SubscriptTheWhole(symbols))
