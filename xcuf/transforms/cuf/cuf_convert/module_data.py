"""Module variables. Each has a global on the host, its shadow, and a copy on the device."""

from __future__ import annotations

import re
from dataclasses import dataclass

from xdsl.dialects.builtin import SymbolRefAttr
from xdsl.ir import Attribute, Operation, SSAValue, Use
from xdsl.pattern_rewriter import PatternRewriter, RewritePattern, op_type_rewrite_pattern
from xdsl.rewriter import InsertPoint

from xcuf.analysis.device_code import has_device_copy, in_device_code, referenced_symbol
from xcuf.analysis.origins import Origin, is_declare, origin_of, unused_views
from xcuf.builders import runtime_calls
from xcuf.builders.byte_counts import ByteCounts
from xcuf.builders.fir import FirBuilder, enclosing_function
from xcuf.builders.managed import has_companion, managed_address
from xcuf.dialects import cuf, fir, func, gpu
from xcuf.dialects.cuf import DataKind, TransferKind
from xcuf.dialects.fir.type_queries import is_box, is_box_address
from xcuf.syntax.diagnostics import error_at, op_error
from xcuf.syntax.symbols import SymbolTables
from xcuf.transforms.cuf.cuf_convert.transfers import Transfer

_RUNTIME = "_Fortran"
# These write only to their first argument, and the host must not wait for them.
_ASYNCHRONOUS = re.compile(r"xcuf_cudaMem(cpy|set)\w*Async")
_FOLLOW = runtime_calls.EntryPoint("xcuf_follow_constant", (runtime_calls.ADDRESS,))
# The calls of Flang's runtime that finish a change to a descriptor.
_CHANGING_CALLS = tuple(
    f"_FortranA{name}"
    for name in (
        "AllocatableAllocate",
        "AllocatableDeallocate",
        "Assign",
        "MoveAlloc",
        "PointerAllocate",
        "PointerAssociate",
        "PointerDeallocate",
        "PointerNullify",
    )
)


def device_address(builder: FirBuilder, variable: fir.GlobalOp, type: Attribute) -> SSAValue:
    """The address of the device's copy."""
    shadow = builder.convert(builder.address_of(variable), runtime_calls.ADDRESS)
    call = builder.call_runtime(
        runtime_calls.GET_DEVICE_ADDRESS, shadow, *builder.source_position()
    )
    return builder.convert(call.results[0], type)


def module_descriptor(address: SSAValue, symbols: SymbolTables) -> fir.GlobalOp | None:
    """The allocatable or pointer with a copy on the device whose descriptor is at `address`."""
    if not is_box_address(address.type):
        return None
    variable = origin_of(address).global_op(symbols)
    return variable if variable and is_box(variable.type) and has_device_copy(variable) else None


def constant_variable(origin: Origin, symbols: SymbolTables) -> fir.GlobalOp | None:
    """The variable in constant memory that an address points into, through its declaration."""
    variable = origin.global_op(symbols)
    if variable is None or origin.declare is None or not has_device_copy(variable):
        return None
    is_constant = cuf.data_kind(variable) is DataKind.CONSTANT
    return variable if is_constant and not is_box(variable.type) else None


def shadow_address(builder: FirBuilder, origin: Origin, address: SSAValue) -> SSAValue:
    """The same part as `address` of the host's copy.

    It bypasses the declaration, which `UseDeviceAddress` will point at the device.
    """
    shadow = origin.base
    for step, following in zip(origin.path, (*origin.path[1:], None), strict=True):
        result = address if following is None else following.operands[0]
        if not is_declare(step) or result.type != shadow.type:
            copies = {step.operands[0]: shadow}
            builder.insert(step.clone(copies))
            shadow = copies[result]
    return shadow


def _variable_named(op: Operation, name: SymbolRefAttr, symbols: SymbolTables) -> fir.GlobalOp:
    if not isinstance(variable := symbols.lookup(op, name), fir.GlobalOp):
        raise op_error(op, f"names '{name}', which is not a 'fir.global'")
    return variable


def _declares_variable(use: Use) -> bool:
    """A member of a common block is declared at an offset from the block's address."""
    user = use.operation
    further = (each for result in user.results for each in result.uses)
    if isinstance(user, fir.CoordinateOp | fir.ConvertOp):
        return any(map(_declares_variable, further))
    return is_declare(user) and any(further)


def _wants_device_address(use: Use) -> bool:
    takers = cuf.DataTransferOp | cuf.KernelLaunchOp | gpu.LaunchFuncOp
    return isinstance(use.operation, takers) or _declares_variable(use)


@dataclass
class UseDeviceAddress(RewritePattern):
    """In host code, a device, constant or managed variable stands for the device's copy."""

    symbols: SymbolTables

    @op_type_rewrite_pattern
    def match_and_rewrite(self, op: fir.AddrOfOp, rewriter: PatternRewriter, /) -> None:
        variable = self.symbols.lookup(op, op.symbol)
        if not isinstance(variable, fir.GlobalOp) or not has_device_copy(variable):
            return
        if is_box(variable.type) or in_device_code(op) or unused_views(op.result) is not None:
            return
        function = enclosing_function(op)
        if isinstance(function, fir.GlobalOp):
            raise error_at(op, "an initial value or a NAMELIST cannot refer to CUDA data")
        if not isinstance(function, func.FuncOp):
            return  # The constructor registers the shadow itself.
        builder = FirBuilder(rewriter, self.symbols, op).at(InsertPoint.after(op))
        if has_companion(variable):
            address = builder.convert(managed_address(builder, variable), op.result.type)
            rewriter.replace(op, [], [address])
        elif any(map(_wants_device_address, op.result.uses)):
            address = device_address(builder, variable, op.result.type)
            rewriter.replace_uses_with_if(op.result, address, _wants_device_address)


@dataclass
class LowerDeviceAddress(RewritePattern):
    """`cuf.device_address` asks the runtime."""

    symbols: SymbolTables

    @op_type_rewrite_pattern
    def match_and_rewrite(self, op: cuf.DeviceAddressOp, rewriter: PatternRewriter, /) -> None:
        builder = FirBuilder(rewriter, self.symbols, op)
        variable = _variable_named(op, op.host_symbol, self.symbols)
        if has_companion(variable):
            address = builder.convert(managed_address(builder, variable), op.result.type)
        else:
            address = device_address(builder, variable, op.result.type)
        rewriter.replace(op, [], [address])


@dataclass
class LowerSyncDescriptor(RewritePattern):
    """`cuf.sync_descriptor` asks the runtime. Device code has changed the device's copy itself."""

    symbols: SymbolTables

    @op_type_rewrite_pattern
    def match_and_rewrite(self, op: cuf.SyncDescriptorOp, rewriter: PatternRewriter, /) -> None:
        if not in_device_code(op):
            builder = FirBuilder(rewriter, self.symbols, op)
            shadow = builder.address_of(_variable_named(op, op.global_name, self.symbols))
            position = builder.source_position()
            builder.call_runtime(runtime_calls.SYNC_GLOBAL_DESCRIPTOR, shadow, *position)
        rewriter.erase(op)


@dataclass
class SyncChangedDescriptor(RewritePattern):
    """Flang updates the device's descriptor after ALLOCATE and `=>` only.

    Assignment to a managed allocatable, MOVE_ALLOC and a procedure may change it too.
    """

    symbols: SymbolTables

    @op_type_rewrite_pattern
    def match_and_rewrite(
        self, op: fir.StoreOp | fir.CallOp | fir.DispatchOp, rewriter: PatternRewriter, /
    ) -> None:
        if isinstance(op, fir.StoreOp):
            addresses = (op.memref,)
        else:
            callee = referenced_symbol(op) or ""
            if callee.startswith(_RUNTIME) and not callee.startswith(_CHANGING_CALLS):
                return
            addresses = op.operands
        for address in addresses:
            variable = module_descriptor(address, self.symbols)
            if variable and not in_device_code(op) and not _syncs(op.next_op, variable):
                sync = cuf.SyncDescriptorOp(variable.sym_name.data)
                rewriter.insert(sync, InsertPoint.after(op))


def _syncs(op: Operation | None, variable: fir.GlobalOp) -> bool:
    is_sync = isinstance(op, cuf.SyncDescriptorOp)
    return is_sync and op.global_name.root_reference == variable.sym_name


@dataclass
class UpdateConstantShadow(RewritePattern):
    """The host reads its own copy of a constant variable, so that follows each change."""

    symbols: SymbolTables
    bytes: ByteCounts

    @op_type_rewrite_pattern
    def match_and_rewrite(
        self, op: cuf.DataTransferOp | fir.CallOp | fir.DispatchOp, rewriter: PatternRewriter, /
    ) -> None:
        if isinstance(op, cuf.DataTransferOp):
            addresses = (op.dst,)
        else:
            addresses = () if (referenced_symbol(op) or "").startswith(_RUNTIME) else op.operands
        is_async = bool(_ASYNCHRONOUS.fullmatch(referenced_symbol(op) or ""))
        for address in addresses[:1] if is_async else addresses:
            origin = origin_of(address)
            if not constant_variable(origin, self.symbols) or in_device_code(op):
                continue
            builder = FirBuilder(rewriter, self.symbols, op).at(InsertPoint.after(op))
            if is_async:
                builder.call_runtime(_FOLLOW, builder.convert(origin.base, runtime_calls.ADDRESS))
                continue
            if isinstance(op, cuf.DataTransferOp):
                shadow, shape = shadow_address(builder, origin, address), op.shape
            else:
                # A procedure that is given one element may write those that follow it.
                address, shadow, shape = origin.path[0].results[-1], origin.base, None
            # As a `cuf.data_transfer`, this too would get the device's address for the shadow.
            Transfer(builder, self.bytes, address, shadow, shape).on_host(TransferKind.DEVICE_HOST)
