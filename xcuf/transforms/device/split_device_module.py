"""`split-device-module`: the `gpu.module` becomes an ordinary module, nested in the host's.

Flang's later passes mishandle `gpu.func`. `xcuf.analysis.device_module` describes the result.
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass

from xdsl.context import Context
from xdsl.dialects.builtin import ModuleOp, StringAttr
from xdsl.ir import Operation, Region
from xdsl.passes import ModulePass
from xdsl.pattern_rewriter import PatternRewriter, RewritePattern, op_type_rewrite_pattern

from xcuf.analysis.device_module import (
    is_exported,
    is_in_llvm_dialect,
    is_internal,
    is_type_descriptor,
    reachable,
    references,
)
from xcuf.analysis.traversal import walk
from xcuf.builders.fir import FirBuilder
from xcuf.builders.rewriting import apply_patterns
from xcuf.dialects import cuf, fir, func, gpu
from xcuf.dialects.fir.type_queries import unwrap_ref
from xcuf.dialects.gpu.structure import WORKGROUP_COUNT
from xcuf.syntax.diagnostics import op_error
from xcuf.syntax.symbols import SymbolTables

_SIGNATURE_ATTRS = ("arg_attrs", "res_attrs")
_GPU_ATTRS = ("sym_name", WORKGROUP_COUNT)


def _without_body(function: func.FuncOp) -> func.FuncOp:
    copy = func.FuncOp.create(
        properties=dict(function.properties),
        attributes=dict(function.attributes),
        regions=[Region()],
    )
    copy.location = function.location
    return copy


def _declaration(function: func.FuncOp) -> func.FuncOp:
    declaration = _without_body(function)
    declaration.sym_visibility = StringAttr("private")
    return declaration


def _interface(function: gpu.FuncOp) -> func.FuncOp:
    """Of a device procedure, with what `cuf-transform-device-func{keep-attributes}` has kept."""
    interface = func.FuncOp(function.sym_name.data, function.function_type, Region())
    interface.properties |= {n: v for n, v in function.properties.items() if n in _SIGNATURE_ATTRS}
    interface.attributes = {
        name: value for name, value in function.attributes.items() if name not in _GPU_ATTRS
    } | {cuf.PROC_ATTR: cuf.ProcAttr(cuf.ProcKind.DEVICE)}
    interface.location = function.location
    return interface


class ToPlainReturn(RewritePattern):
    @op_type_rewrite_pattern
    def match_and_rewrite(self, op: gpu.ReturnOp, rewriter: PatternRewriter, /) -> None:
        rewriter.replace(op, func.ReturnOp(*op.operands))


@dataclass
class ToPlainFunction(RewritePattern):
    """A `gpu.func` has lost most of its attributes. A kernel's are on its stub."""

    host_symbols: Mapping[str, Operation]

    @op_type_rewrite_pattern
    def match_and_rewrite(self, op: gpu.FuncOp, rewriter: PatternRewriter, /) -> None:
        stub = self.host_symbols.get(op.sym_name.data)
        function = _without_body(stub) if isinstance(stub, func.FuncOp) else _interface(op)
        op.body.move_blocks(function.body)
        rewriter.replace(op, function)


@dataclass
class DropHostStub(RewritePattern):
    """The CPU form of a device procedure keeps the procedure's name, so it serves the host too."""

    @op_type_rewrite_pattern
    def match_and_rewrite(self, op: func.FuncOp, rewriter: PatternRewriter, /) -> None:
        if cuf.proc_kind(op) is cuf.ProcKind.DEVICE and not op.is_declaration:
            rewriter.replace(op, _declaration(op))


class GiveShape(RewritePattern):
    """Flang describes a component whose lower bounds are not 1 without a shape. Once a subscript
    is folded into such a descriptor, it always reaches the first element."""

    @op_type_rewrite_pattern
    def match_and_rewrite(self, op: fir.EmboxOp, rewriter: PatternRewriter, /) -> None:
        type = unwrap_ref(op.memref.type)
        is_bare = len(op.operands) == 1 + len(op.typeparams)
        if is_bare and isinstance(type, fir.SequenceType) and type.has_constant_shape:
            builder = FirBuilder(rewriter, SymbolTables(), op)
            shape = builder.value(fir.ShapeOp([builder.integer(each or 0) for each in type.shape]))
            rewriter.replace(
                op, fir.EmboxOp(op.memref, op.result.type, shape, typeparams=op.typeparams)
            )


def _is_needed_if_used(op: Operation) -> bool:
    return isinstance(op, func.FuncOp) and (op.is_declaration or is_internal(op))


def _erase_all_but(module: ModuleOp, kept: list[Operation]) -> None:
    for op in set(module.body.ops).difference(kept):
        op.detach()


def _complete(device: ModuleOp, host_symbols: dict[str, Operation]) -> None:
    """Keeps only what the device needs, and declares the functions that later passes called."""
    symbols = SymbolTables().table(device)
    roots = [op for op in symbols.values() if is_exported(op) or is_type_descriptor(op)]
    if not any(map(is_exported, roots)):
        roots = []
    kept = reachable(roots, symbols)
    _erase_all_but(device, kept)
    for name in dict.fromkeys(name for op in kept for name in references(op)):
        if name not in symbols:
            missing = host_symbols[name]
            is_function = isinstance(missing, func.FuncOp)
            device.body.block.add_op(_declaration(missing) if is_function else missing.clone())


@dataclass(frozen=True)
class SplitDeviceModulePass(ModulePass):
    """Turn the GPU module into an ordinary module that needs nothing of the host's."""

    name = "split-device-module"

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        host_symbols = SymbolTables().table(op)
        source = host_symbols.pop(cuf.DEVICE_MODULE, None)
        if not isinstance(source, gpu.ModuleOp) or is_in_llvm_dialect(op):
            return
        for registration in walk(host_symbols.get(cuf.CONSTRUCTOR, source), cuf.RegisterKernelOp):
            raise op_error(registration, "needs the 'gpu.module'; run 'lower-registration' first")
        for launch in walk(op, gpu.LaunchFuncOp):
            raise op_error(launch, "needs the 'gpu.module'; run 'cuf-gpu-convert-to-llvm' first")
        source.detach()
        op.attributes.pop(gpu.CONTAINER_MODULE_ATTR, None)
        device = ModuleOp(source.detach_region(0), op.attributes, StringAttr(cuf.DEVICE_MODULE))
        device.location = op.location
        apply_patterns(device, ToPlainFunction(host_symbols), ToPlainReturn(), GiveShape())
        _complete(device, host_symbols)

        apply_patterns(op, DropHostStub())
        # What a device procedure contains has stayed behind, with ops that the host cannot run.
        roots = [each for each in op.body.ops if not _is_needed_if_used(each)]
        kept = reachable(roots, SymbolTables().table(op))
        _erase_all_but(op, [*kept, *_bound_procedures(op)])
        op.body.block.add_op(device)


def _bound_procedures(module: ModuleOp) -> list[Operation]:
    symbols = SymbolTables().table(module)
    types = (op for op in module.body.ops if isinstance(op, fir.TypeInfoOp))
    names = (entry.proc.root_reference.data for type in types for entry in type.bindings)
    return [symbols[name] for name in names if name in symbols]
