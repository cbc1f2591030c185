"""`cpu-loop-entry`: adds the `xcuf_loop_form` by which the runtime calls a kernel's loops."""

from __future__ import annotations

from dataclasses import dataclass

from xdsl.context import Context
from xdsl.dialects.builtin import ArrayAttr, DenseArrayBase, ModuleOp, StringAttr, i32
from xdsl.ir import Operation, SSAValue
from xdsl.passes import ModulePass

from xcuf.analysis.data_layout import DataLayout
from xcuf.analysis.device_module import make_internal
from xcuf.analysis.loops import thread_loops
from xcuf.analysis.regions import STRUCTURED, is_inside
from xcuf.analysis.traversal import walk
from xcuf.analysis.uniformity import registers_of
from xcuf.analysis.waiting import Procedures
from xcuf.builders import cpu_abi
from xcuf.builders.arithmetic import Arithmetic, branch
from xcuf.builders.axes import row_axis
from xcuf.builders.byte_counts import ByteCounts
from xcuf.builders.fir import FirBuilder
from xcuf.builders.kernel_parameters import Parameter, parameters_of
from xcuf.builders.kernel_pass import ROWS_ATTR, RowSchedule, has_thread_loops, structured_kernels
from xcuf.builders.regions import at_end, before, hoist_allocas, replace
from xcuf.builders.tables import add_summary, add_table
from xcuf.builders.thread_storage import allocated_bytes
from xcuf.dialects import fir, func, llvm
from xcuf.dialects.fir.type_queries import box_rank, fortran_element_type, is_trivial

# A host thread that launches a kernel also runs it, perhaps on a small stack.
_LARGEST_FRAME = 256 << 10
# Rows are too short for a call of these to pay.
_NO_LIBRARY_CALLS = ArrayAttr(
    StringAttr(f"no-builtin-mem{each}") for each in ("cpy", "move", "set")
)


def _may_be_strided(parameter: Parameter) -> bool:
    type = parameter.type
    if not isinstance(type, fir.BoxType) or parameter.is_optional or type.is_assumed_rank:
        return False
    return box_rank(type) > 0 and is_trivial(type.scalar_type)


def _has_unit_stride(builder: FirBuilder, box: SSAValue) -> SSAValue:
    size = DataLayout().size(fortran_element_type(box.type))
    stride = builder.insert(fir.BoxDimsOp(box, builder.integer(0))).byte_stride
    return Arithmetic(builder).compare("eq", stride, size)


def _place_variables(builder: FirBuilder, kernel: func.FuncOp) -> None:
    """In the frame while it has room, and otherwise in memory that the worker keeps."""
    sizes, frame, count = ByteCounts(builder.module), 0, 0
    for op in list(walk(kernel, fir.AllocaOp)):
        if not op.operands and frame + (size := sizes.static(op.in_type, op)) <= _LARGEST_FRAME:
            frame += size
            continue
        # All threads of a loop use the same memory in turn, so it is asked for just once.
        place: Operation = op
        while isinstance(parent := place.parent_op(), STRUCTURED):
            if any(is_inside(each, parent) for each in op.operands):
                break
            place = parent
        at = before(builder, place)
        memory = at.call_runtime(cpu_abi.BLOCK_MEMORY, count, allocated_bytes(at, op)).results[0]
        replace(op, [at.convert(memory, op.result.type)])
        count += 1
    hoist_allocas(kernel.body.block)


def _add_entry(builder: FirBuilder, kernel: func.FuncOp) -> func.FuncOp:
    name, widths = kernel.sym_name.data, kernel.attributes.get(cpu_abi.BLOCK_WIDTHS_ATTR)
    entry = builder.add_symbol(func.FuncOp(cpu_abi.LOOP_ENTRY.format(name), ([llvm.PTR, i32], [])))
    make_internal(entry)
    if thread_loops(kernel):
        entry.attributes["passthrough"] = kernel.attributes["passthrough"] = _NO_LIBRARY_CALLS
    if ROWS_ATTR in kernel.attributes:
        widths = None
    elif (register := registers_of(kernel).get("ntid.x")) is not None:
        register.replace_all_uses_with(kernel.args[-1])
    (params, width), parameters = entry.args, parameters_of(kernel, kernel)[:-1]
    builder = before(builder, at_end(builder, entry.body.block).insert(func.ReturnOp()))
    arguments = cpu_abi.receive_all(builder, params, parameters)

    # LLVM makes use of each test in the copy of the kernel that is inlined under it.
    pairs = zip(parameters, arguments, strict=True)
    if tests := [_has_unit_stride(builder, box) for each, box in pairs if _may_be_strided(each)]:
        builder, strided = branch(builder, Arithmetic(builder).all_of(tests))
        cpu_abi.call_kernel(strided, kernel, [*arguments, width], inline=False)
    for number in widths.get_values() if isinstance(widths, DenseArrayBase) else ():
        known = builder.integer(int(number), i32)
        special, builder = branch(builder, Arithmetic(builder).compare("eq", width, known))
        cpu_abi.call_kernel(special, kernel, [*arguments, known])
    cpu_abi.call_kernel(builder, kernel, [*arguments, width])
    return entry


@dataclass(frozen=True)
class CpuLoopEntryPass(ModulePass):
    """Add the function and the table by which the runtime runs a kernel that has thread loops."""

    name = "cpu-loop-entry"

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        procedures = Procedures(op)
        for builder, kernel in structured_kernels(op):
            table = cpu_abi.LOOP_FORM.format(name := kernel.sym_name.data)
            if not has_thread_loops(kernel) or builder.lookup(table):
                continue
            _place_variables(builder, kernel)
            summary = None
            if builder.lookup(cpu_abi.FALLBACK.format(name)):
                summary = add_summary(builder, name, procedures.foreign_callees(kernel), "internal")
            *rows, sweep = RowSchedule.of(kernel) or RowSchedule(0, 0, 0)
            rows.append(sweep | row_axis(kernel) << 32)
            add_table(builder, table, [_add_entry(builder, kernel), summary, *rows])
