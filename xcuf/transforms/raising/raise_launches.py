"""`raise-launches`: a marker with the values in chevrons, and the next call, are a launch."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from xdsl.context import Context
from xdsl.dialects.builtin import ArrayAttr, DictionaryAttr, ModuleOp, NoneType, UnitAttr, i32
from xdsl.ir import Operation, SSAValue
from xdsl.passes import ModulePass
from xdsl.pattern_rewriter import PatternRewriter, RewritePattern, op_type_rewrite_pattern
from xdsl.rewriter import InsertPoint

from xcuf.analysis.device_code import referenced_symbol
from xcuf.analysis.traversal import walk
from xcuf.builders.arithmetic import unconverted
from xcuf.builders.fir import FirBuilder
from xcuf.builders.kernel_parameters import INDIRECT_ATTR
from xcuf.builders.rewriting import apply_patterns
from xcuf.builders.runtime_calls import ADDRESS
from xcuf.dialects import cuf, fir, func
from xcuf.dialects.fir.type_queries import fortran_element_type
from xcuf.syntax.diagnostics import error_at
from xcuf.syntax.symbols import SymbolTables
from xcuf.transforms.raising import markers

_BINDING_WORDS = 4
"""In Flang's runtime, a binding is a procedure's address and the descriptor of its name."""


def _is_subroutine_call(op: Operation) -> bool:
    """What evaluates the arguments calls only functions, and Flang's runtime."""
    is_call = isinstance(op, fir.CallOp | fir.DispatchOp) and not op.results
    return is_call and not (referenced_symbol(op) or "").startswith(("_Fortran", "llvm."))


def _next_call(op: Operation | None) -> Operation | None:
    while (op := op and op.next_op) is not None and not _is_subroutine_call(op):
        pass
    return op


def _is_indirect(call: fir.CallOp) -> bool:
    """Flang also calls a procedure by its converted address, if the arguments do not fit it."""
    return call.callee is None and not isinstance(unconverted(call.args[0]).owner, fir.AddrOfOp)


def _bound_procedure(builder: FirBuilder, call: fir.DispatchOp) -> SSAValue:
    """From the description of the dynamic type, which begins with the address of its bindings.

    They start with those of the declared type, in the order of its dispatch table.
    """
    record = fortran_element_type(call.object.type)
    assert isinstance(record, fir.RecordType)
    info = builder.lookup(record.type_name)
    assert info is not None
    place = [each.method for each in walk(info, fir.DTEntryOp)].index(call.method)
    table = fir.ReferenceType(fir.SequenceType([_BINDING_WORDS, None], ADDRESS))
    description = builder.value(fir.BoxTypeDescOp(call.object, fir.TypeDescType(NoneType())))
    bindings = builder.load(builder.convert(description, fir.ReferenceType(ADDRESS)))
    path = [builder.integer(0), builder.integer(place)]
    entry = fir.CoordinateOp(builder.convert(bindings, table), path, fir.ReferenceType(ADDRESS))
    return builder.load(builder.value(entry))


def _stand_in(
    builder: FirBuilder, call: fir.CallOp | fir.DispatchOp, interface: Operation | None
) -> tuple[func.FuncOp, Sequence[SSAValue]]:
    """A kernel to name in the launch, and its arguments."""
    here = builder.at(InsertPoint.before(call))
    bound = [_bound_procedure(here, call)] if isinstance(call, fir.DispatchOp) else []
    function, *others = *bound, *call.args
    arguments = [here.convert(function, ADDRESS), *others]
    name = f"{INDIRECT_ATTR}.{len(builder.symbols.table(builder.module))}"
    kernel = func.FuncOp.external(name, [each.type for each in arguments], [])
    kernel.attributes.update(interface.attributes if interface else {})
    kernel.attributes[INDIRECT_ATTR] = UnitAttr()
    if isinstance(dummies := kernel.attributes.pop("arguments", None), ArrayAttr):
        kernel.properties["arg_attrs"] = ArrayAttr([DictionaryAttr({}), *dummies])
    return builder.add_symbol(kernel), arguments


@dataclass
class RaiseLaunch(RewritePattern):
    symbols: SymbolTables

    @op_type_rewrite_pattern
    def match_and_rewrite(self, op: fir.CallOp, rewriter: PatternRewriter, /) -> None:
        if markers.marker_name(op) != "launch":
            return
        call, interface = _next_call(op), None
        if markers.marker_name(call) == "through":
            call, interface = _next_call(call), call
        builder, name = FirBuilder(rewriter, self.symbols, op), call and referenced_symbol(call)
        if isinstance(call, fir.DispatchOp) or (
            isinstance(call, fir.CallOp) and _is_indirect(call)
        ):
            kernel, arguments = _stand_in(builder, call, interface)
        elif call and name and isinstance(kernel := builder.lookup(name), func.FuncOp):
            arguments = call.operands
        else:
            raise error_at(op, "a launch needs arguments that fit the kernel")
        if cuf.proc_kind(kernel) is None:
            _declare_as_kernel(kernel)
        grid, block, size, stream = markers.arguments(builder, op)
        assert grid is not None and block is not None
        one = builder.integer(1, i32)
        grid_sizes, block_sizes = [
            [*markers.sizes_at(builder, each, what), one, one][:3]
            for each, what in ((grid, "a grid"), (block, "a block"))
        ]
        bytes = stream and builder.integer(0, i32)
        if size is not None:
            bytes = markers.integer_at(builder, size, i32, "the size of shared memory")
        stream = markers.stream_at(builder, stream)
        launch = cuf.KernelLaunchOp(
            kernel.sym_name.data, grid_sizes, block_sizes, arguments, bytes=bytes, stream=stream
        )
        launch.location = call.location
        rewriter.replace(call, launch)
        for marker in filter(None, (op, interface)):
            rewriter.erase(marker)


def _declare_as_kernel(kernel: func.FuncOp) -> None:
    """One without an interface is given device data alone."""
    kernel.attributes[cuf.PROC_ATTR] = cuf.ProcAttr(cuf.ProcKind.GLOBAL)
    device = DictionaryAttr({cuf.DATA_ATTR: cuf.DataAttr(cuf.DataKind.DEVICE)})
    kernel.properties["arg_attrs"] = ArrayAttr(device for _ in kernel.function_type.inputs)


@dataclass(frozen=True)
class RaiseLaunchesPass(ModulePass):
    """Turns a marked call into `cuf.kernel_launch`."""

    name = "raise-launches"

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        apply_patterns(op, RaiseLaunch(SymbolTables()))
