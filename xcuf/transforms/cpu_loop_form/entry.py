"""The `xcuf_loop_entry` of a kernel: a loop over blocks that calls the kernel for each."""

from __future__ import annotations

from collections.abc import Sequence

from xdsl.dialects.builtin import DenseArrayBase, i32, i64
from xdsl.ir import SSAValue

from xcuf.dialects import arith, fir, func, llvm
from xcuf.dialects.fir.attributes import FortranInlineAttr, InlineFlag
from xcuf.dialects.fir.type_queries import box_rank, fortran_element_type, is_trivial
from xcuf.support import cpu_abi
from xcuf.support.arithmetic import Arithmetic
from xcuf.support.builder import INDEX, FirBuilder
from xcuf.support.data_layout import DataLayout
from xcuf.support.device_module import make_internal
from xcuf.support.kernel_parameters import Parameter
from xcuf.transforms.cpu_loop_form.obstacles import GEOMETRY
from xcuf.transforms.cpu_loop_form.regions import at_end, branch

_INLINE = FortranInlineAttr(frozenset([InlineFlag.ALWAYS_INLINE]))

EXTRA_INPUTS = (*[i32] * len(GEOMETRY), llvm.PTR)
"""After its own arguments, the kernel takes the registers in `GEOMETRY` and the scratch memory."""


def _position(builder: FirBuilder, number: SSAValue, grid: Sequence[SSAValue]) -> list[SSAValue]:
    position: list[SSAValue] = []
    for extent in grid:
        extent = builder.convert(extent, i64)
        position.append(builder.convert(builder.value(arith.RemUIOp(number, extent)), i32))
        number = builder.value(arith.DivUIOp(number, extent))
    return position


def _next(
    math: Arithmetic, position: Sequence[SSAValue], grid: Sequence[SSAValue]
) -> list[SSAValue]:
    following: list[SSAValue] = []
    carry = math.builder.integer(1, i32)
    for index, extent in zip(position, grid, strict=True):
        index = math.add(index, carry)
        wraps = math.compare("eq", index, extent)
        following.append(math.select(wraps, 0, index))
        carry = math.builder.value(arith.ExtUIOp(wraps, i32))
    return following


def _may_be_strided(parameter: Parameter) -> bool:
    type = parameter.type
    if not isinstance(type, fir.BoxType) or parameter.is_optional or type.is_assumed_rank:
        return False
    return box_rank(type) > 0 and is_trivial(type.scalar_type)


def _has_unit_stride(builder: FirBuilder, box: SSAValue) -> SSAValue:
    size = DataLayout().size(fortran_element_type(box.type))
    stride = builder.insert(fir.BoxDimsOp(box, builder.integer(0))).byte_stride
    return Arithmetic(builder).compare("eq", stride, size)


def add_entry(builder: FirBuilder, kernel: func.FuncOp, parameters: Sequence[Parameter]) -> None:
    name = kernel.sym_name.data
    inputs = [llvm.PTR, llvm.PTR, i64, i64, llvm.PTR, llvm.PTR]
    entry = builder.add_symbol(func.FuncOp(cpu_abi.LOOP_ENTRY.format(name), (inputs, [])))
    make_internal(entry)
    params, geometry, first, end, _, scratch = entry.args
    math = Arithmetic(builder := at_end(builder, entry.body.block))
    arguments = cpu_abi.receive_all(builder, params, parameters)
    fields = (builder.value(llvm.GEPOp(geometry, i32, [index])) for index in range(6))
    extents = [builder.value(llvm.LoadOp(field, i32)) for field in fields]

    def run_blocks(builder: FirBuilder, width: SSAValue, is_special: bool) -> None:
        grid, last = extents[:3], Arithmetic(builder).subtract(end, 1)
        lower, upper = (builder.convert(bound, INDEX) for bound in (first, last))
        loop = fir.DoLoopOp(lower, upper, builder.integer(1), _position(builder, first, grid))
        body, position = at_end(builder, builder.insert(loop).body), loop.body.args[1:]
        given = [*arguments, *position, *grid, width, *extents[4:], scratch]
        call = cpu_abi.call_kernel(body, kernel, given)
        if is_special:
            call.inline_attr = _INLINE
        body.insert(fir.ResultOp(*_next(Arithmetic(body), position, grid)))

    # LLVM makes use of each test in the copy of the kernel that is inlined under it.
    usual, pairs = builder, zip(parameters, arguments, strict=True)
    if tests := [_has_unit_stride(builder, box) for each, box in pairs if _may_be_strided(each)]:
        usual, strided = branch(builder, math.all_of(tests))
        run_blocks(strided, extents[3], False)
    widths = kernel.attributes.get(cpu_abi.BLOCK_WIDTHS_ATTR)
    for number in widths.get_values() if isinstance(widths, DenseArrayBase) else ():
        width = usual.integer(int(number), i32)
        special, usual = branch(usual, Arithmetic(usual).compare("eq", extents[3], width))
        run_blocks(special, width, True)
    run_blocks(usual, extents[3], bool(tests))
    builder.insert(func.ReturnOp())
