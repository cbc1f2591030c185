"""What the CPU form of device code shares with the runtime. `xcuf_abi.h` defines all of it."""

from __future__ import annotations

from collections.abc import Sequence

from xdsl.dialects.builtin import i1, i8, i32, i64
from xdsl.ir import Attribute, SSAValue

from xcuf.builders.fir import FirBuilder
from xcuf.builders.kernel_parameters import Parameter, receive
from xcuf.builders.runtime_calls import ADDRESS, EntryPoint
from xcuf.dialects import fir, func, llvm
from xcuf.dialects.fir.attributes import FortranInlineAttr, InlineFlag

VERSION = 2

THREAD_ENTRY = "{}.thread"
LOOP_ENTRY = "{}.loop"
"""The names of a kernel's two forms. The image lists whichever of them the module has."""

LOOP_FORM = "xcuf.loop_form.{}"
"""The `xcuf_loop_form` of a kernel."""
FALLBACK = "{}.fibers"
"""A kernel's code for one thread, kept in case a procedure of another file turns out to wait."""
SUMMARY = "xcuf.callees.{}"
"""The `xcuf_callees` of a device procedure or a kernel. One that may wait has none."""
PROTOTYPE = "xcuf.prototype.{}.{}"
"""A symbol whose name says how a procedure's values are passed, and then names the procedure."""

STATIC_SHARED_ATTR = "xcuf.static_shared_bytes"
"""An integer attribute of a kernel, for the image's field of this name."""

SIZES_ATTR = "xcuf.sizes"
"""On a kernel, the bytes of its local and its constant data, and then of each parameter."""

BLOCK_WIDTHS_ATTR = "xcuf.block_widths"
"""On a kernel, the values of `blockDim%x` that its loop form should be specially compiled for."""

ALWAYS_INLINE = FortranInlineAttr(frozenset([InlineFlag.ALWAYS_INLINE]))
NO_INLINE = FortranInlineAttr(frozenset([InlineFlag.NO_INLINE]))

# Offsets in xcuf_context. Each vector has three 32-bit elements.
VECTORS = {"tid": 0, "ctaid": 12, "nctaid": 24, "ntid": 36, "cluster.nctaid": 48}
SHARED = 64
DYNAMIC_SHARED = 72

_CONTEXT = "xcuf_thread"
_CONTEXT_TYPE = llvm.ArrayType(11, i64)

ACTIVE_LANES = 0

BLOCK_VOTE = EntryPoint("xcuf_block_vote", (ADDRESS, ADDRESS, ADDRESS, i64))
BLOCK_EXCHANGE = EntryPoint(
    "xcuf_block_exchange", (ADDRESS, ADDRESS, ADDRESS, i64, i32, i32, ADDRESS, i32, i32)
)
BLOCK_MEMORY = EntryPoint("xcuf_block_memory", (i32, i64), ADDRESS)
PREFETCH = EntryPoint("xcuf_prefetch", (ADDRESS, i64))
RUN_LOOP_FORM = EntryPoint("xcuf_run_loop_form", (llvm.PTR, llvm.PTR, i64, i64, llvm.PTR, llvm.PTR))
WINDOW = EntryPoint("xcuf_window_for", (i32, i32, i32), llvm.PTR)
YIELD = EntryPoint("xcuf_yield", ())
STOP = EntryPoint("xcuf_stop", (i32, i1, i1))
STOP_TEXT = EntryPoint("xcuf_stop_text", (fir.ReferenceType(i8), i64, i1, i1))


def context_field(builder: FirBuilder, offset: int) -> SSAValue:
    """The address of a field of the running thread's `xcuf_context`."""
    if builder.lookup(_CONTEXT) is None:
        builder.add_symbol(llvm.GlobalOp(_CONTEXT, _CONTEXT_TYPE, thread_local_=True))
    context = builder.value(llvm.AddressOfOp(_CONTEXT, llvm.PTR))
    return builder.value(llvm.GEPOp(context, i8, [offset]))


def read_context(builder: FirBuilder, offset: int, type: Attribute) -> SSAValue:
    return builder.value(llvm.LoadOp(context_field(builder, offset), type))


def receive_all(
    builder: FirBuilder, params: SSAValue, parameters: Sequence[Parameter]
) -> list[SSAValue]:
    """A kernel's arguments, from the `params` of its entry."""
    arguments: list[SSAValue] = []
    for index, parameter in enumerate(parameters):
        slot = builder.value(llvm.GEPOp(params, llvm.PTR, [index]))
        address = builder.convert(builder.value(llvm.LoadOp(slot, llvm.PTR)), ADDRESS)
        arguments.append(receive(builder, parameter, address))
    return arguments


def call_kernel(
    builder: FirBuilder, kernel: func.FuncOp, arguments: Sequence[SSAValue], inline: bool = True
) -> None:
    call = builder.insert(fir.CallOp(kernel.sym_name.data, arguments))
    call.inline_attr = ALWAYS_INLINE if inline else NO_INLINE
    if (attributes := kernel.attributes.get("fir.proc_attrs")) is not None:
        call.properties["procedure_attrs"] = attributes
