"""Copy-in and copy-out of a section with gaps, in place of the calls of Flang's runtime."""

from __future__ import annotations

from collections.abc import Sequence

from xdsl.dialects.builtin import i1
from xdsl.ir import SSAValue

from xcuf.builders import arrays
from xcuf.builders.arithmetic import Arithmetic
from xcuf.builders.arrays import Array, is_absent
from xcuf.builders.fir import FirBuilder
from xcuf.dialects import arith, fir


def _is_contiguous(builder: FirBuilder, op: fir.CallOp) -> Sequence[SSAValue] | None:
    if (array := Array.of(builder, op.operands[0])) is None:
        return None
    integers, stride = Arithmetic(builder), array.element_bytes(builder)
    conditions = [builder.integer(1, i1)]
    for dimension in array.dimensions(builder):
        is_next = integers.compare("eq", dimension.byte_stride, stride)
        is_single = integers.compare("eq", dimension.extent, 1)
        conditions.append(builder.value(arith.OrIOp(is_next, is_single)))
        stride = integers.multiply(stride, dimension.extent)
    is_empty = integers.compare("eq", stride, 0)
    return [builder.value(arith.OrIOp(integers.all_of(conditions), is_empty))]


def _copy_in(builder: FirBuilder, op: fir.CallOp) -> Sequence[SSAValue] | None:
    slot, source = arrays.typed(op.operands[0]), Array.of(builder, op.operands[1])
    if slot is None or source is None:
        return None
    copy = arrays.allocate(builder, source.element_type, source.extents, source.lengths(builder))
    arrays.copy_all(builder, source, copy)
    arrays.describe_in(builder, copy, slot)
    return []


def _copy_out(builder: FirBuilder, op: fir.CallOp) -> Sequence[SSAValue] | None:
    if (copy := Array.of(builder, op.operands[1])) is None:
        return None
    if not is_absent(op.operands[0]):
        if (target := Array.of(builder, op.operands[0])) is None:
            return None
        arrays.copy_all(builder, copy, target)
    arrays.release(builder, copy)
    return []


RULES = {
    "_FortranAIsContiguous": _is_contiguous,
    "_FortranACopyInAssign": _copy_in,
    "_FortranACopyOutAssign": _copy_out,
}
"""Each gives the call's results, or None if it does not know the operands' types."""
