"""`raise-allocations`: ALLOCATE and DEALLOCATE of data with a residence become cuf ops.

Flang must have been given `--use-alloc-runtime`, so that each is one call.
"""

from __future__ import annotations

from dataclasses import dataclass, field

from xdsl.context import Context
from xdsl.dialects.builtin import ModuleOp, i32, i64
from xdsl.ir import Operation, SSAValue
from xdsl.passes import ModulePass
from xdsl.pattern_rewriter import PatternRewriter, RewritePattern, op_type_rewrite_pattern

from xcuf.analysis.device_code import has_device_copy, in_device_code, referenced_symbol
from xcuf.analysis.origins import origin_of
from xcuf.builders.arithmetic import constant_integer, unconverted
from xcuf.builders.fir import INDEX, FirBuilder
from xcuf.builders.rewriting import apply_patterns
from xcuf.builders.runtime_calls import ANY_BOX, POSITION, EntryPoint
from xcuf.dialects import cuf, fir, hlfir
from xcuf.dialects.cuf import DataKind
from xcuf.dialects.fir.type_queries import box_rank, is_box, is_pointer, unwrap_ref
from xcuf.syntax.diagnostics import error_at
from xcuf.syntax.symbols import SymbolTables
from xcuf.transforms.raising import markers
from xcuf.transforms.raising.residence import ALLOCATOR_INDICES, ON_DEVICE, residence

_SET_ALLOCATOR = EntryPoint(
    "_FortranACUFSetAllocatorIndex", (fir.ReferenceType(ANY_BOX), i32, *POSITION)
)
_STATUS_PLACES = {
    "_FortranAAllocatableAllocate": 2,
    "_FortranAAllocatableAllocateSource": 2,
    "_FortranAPointerAllocate": 1,
    "_FortranAPointerAllocateSource": 2,
    "_FortranAAllocatableDeallocate": 1,
    "_FortranAPointerDeallocate": 1,
    "_FortranAAllocatableDeallocatePolymorphic": 2,
    "_FortranAPointerDeallocatePolymorphic": 2,
}
"""Where `hasStat` is among the arguments. The message follows it."""


def _own_residence(descriptor: SSAValue) -> DataKind | None:
    """A component is not allocated where the object that holds it is."""
    owner = descriptor.owner
    kind = cuf.data_kind(owner) if isinstance(owner, Operation) else None
    return DataKind.DEVICE if kind is DataKind.CONSTANT else kind


@dataclass
class RaiseAllocation(RewritePattern):
    symbols: SymbolTables
    options: list[SSAValue | None] = field(default_factory=lambda: [None, None])
    """PINNED= and STREAM= of the statement that is being raised."""

    @op_type_rewrite_pattern
    def match_and_rewrite(self, op: fir.CallOp, rewriter: PatternRewriter, /) -> None:
        if markers.marker_name(op) == "allocate_with":
            builder = FirBuilder(rewriter, self.symbols, op)
            pinned, stream = markers.arguments(builder, op)
            self.options = [pinned, markers.stream_at(builder, stream)]
            return rewriter.erase(op)
        name = referenced_symbol(op) or ""
        if (place := _STATUS_PLACES.get(name)) is None or in_device_code(op):
            return
        box = unconverted(op.operands[0])
        source = unconverted(op.operands[1]) if name.endswith("Source") else None
        kind, is_device_source = _own_residence(box), residence(source) in ON_DEVICE
        if kind is None and not is_device_source:
            return
        builder, message = (
            FirBuilder(rewriter, self.symbols, op),
            unconverted(op.operands[place + 1]),
        )
        variable = origin_of(box).global_op(self.symbols)
        has_stat = bool(constant_integer(op.operands[place]))
        shared = {
            "errmsg": None if isinstance(message.owner, fir.AbsentOp) or not has_stat else message,
            "has_stat": has_stat,
            "has_double_descriptor": bool(
                variable and is_box(variable.type) and has_device_copy(variable)
            ),
            "pointer": is_pointer(box.type),
        }
        if "Deallocate" in name:
            assert kind is not None
            return rewriter.replace(op, cuf.DeallocateOp(box, kind, **shared))
        if kind is not None:
            builder.call_runtime(
                _SET_ALLOCATOR, box, ALLOCATOR_INDICES[kind], *builder.source_position()
            )
        pinned, stream = self.options
        raised = cuf.AllocateOp(
            box,
            kind,
            pinned=pinned if kind is DataKind.PINNED else None,
            stream=None if kind is DataKind.PINNED else stream,
            source=source,
            device_source=is_device_source,
            **shared,
        )
        rewriter.replace(op, raised)


@dataclass
class AssociateAllocatable(RewritePattern):
    """C_F_POINTER lends memory to an allocatable, which therefore does not free it at its end."""

    symbols: SymbolTables

    @op_type_rewrite_pattern
    def match_and_rewrite(self, op: fir.CallOp, rewriter: PatternRewriter, /) -> None:
        if markers.marker_name(op) != "c_f_pointer":
            return
        builder = FirBuilder(rewriter, self.symbols, op)
        pointer, target, extents = markers.arguments(builder, op)
        descriptor = target and origin_of(target).descriptor
        if (
            pointer is None
            or descriptor is None
            or bool(extents) != bool(box_rank(descriptor.type))
        ):
            raise error_at(op, "c_f_pointer takes a pointer, a variable, and the shape of an array")
        type = unwrap_ref(descriptor.type)
        assert is_box(type)
        address = builder.load(builder.convert(pointer, fir.ReferenceType(i64)))
        shape = None
        if extents is not None:
            array = builder.convert(
                extents, fir.ReferenceType(fir.SequenceType([box_rank(type)], i64))
            )
            items = (
                hlfir.DesignateOp(array, fir.ReferenceType(i64), [builder.integer(dim + 1)])
                for dim in range(box_rank(type))
            )
            sizes = [builder.convert(builder.load(builder.value(each)), INDEX) for each in items]
            shape = builder.value(fir.ShapeOp(sizes))
        index = ALLOCATOR_INDICES.get(residence(descriptor))
        data = builder.convert(address, type.element_type)
        builder.store(
            builder.value(fir.EmboxOp(data, type, shape, allocator_idx=index)), descriptor
        )
        for call in _automatic_deallocations(descriptor):
            rewriter.erase(call)
        rewriter.erase(op)


@dataclass
class ViewAsArray(RewritePattern):
    """The marker's result is a pointer, which Flang saves in a temporary and loads again."""

    symbols: SymbolTables

    @op_type_rewrite_pattern
    def match_and_rewrite(self, op: fir.SaveResultOp, rewriter: PatternRewriter, /) -> None:
        call, type = op.value.owner, op.value.type
        if not (isinstance(call, fir.CallOp) and is_box(type)):
            return
        if not (markers.marker_name(call) or "").startswith("array_"):
            return
        builder = FirBuilder(rewriter, self.symbols, op)
        data = builder.convert(call.args[0], type.element_type)
        box = builder.value(
            fir.EmboxOp(data, type, builder.value(fir.ShapeOp([builder.integer(1)])))
        )
        holders = (op.memref, *(each for use in op.memref.uses for each in use.operation.results))
        for user in [use.operation for each in holders for use in each.uses]:
            if isinstance(user, fir.LoadOp):
                user.result.replace_all_uses_with(box)
        rewriter.erase(op)
        rewriter.erase(call)


def _automatic_deallocations(descriptor: SSAValue) -> list[Operation]:
    """Flang tests whether the variable is allocated, and its `fir.if` holds only this call."""
    declare = descriptor.owner
    views = [use.operation for each in getattr(declare, "results", ()) for use in each.uses]
    calls = (
        use.operation
        for each in views
        if isinstance(each, fir.ConvertOp)
        for use in each.result.uses
    )
    return [
        each
        for each in calls
        if referenced_symbol(each) == "_FortranAAllocatableDeallocate"
        and isinstance(test := each.parent_op(), fir.IfOp)
        and test.location == each.location
    ]


@dataclass(frozen=True)
class RaiseAllocationsPass(ModulePass):
    """Turns the runtime's allocation of CUDA data into `cuf.allocate` and `cuf.deallocate`."""

    name = "raise-allocations"

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        symbols = SymbolTables()
        apply_patterns(op, AssociateAllocatable(symbols), ViewAsArray(symbols))
        apply_patterns(op, RaiseAllocation(symbols))
