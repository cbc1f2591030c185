"""The inquiry and transformational intrinsics that Flang does not expand itself."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from functools import partial

from xdsl.dialects.builtin import IntegerType, i64
from xdsl.ir import SSAValue

from xcuf.analysis.data_layout import DataLayout
from xcuf.analysis.origins import origin_of
from xcuf.builders import arrays
from xcuf.builders.arithmetic import Arithmetic, branch, constant_integer
from xcuf.builders.arrays import Array, Selection, is_absent
from xcuf.builders.fir import INDEX, FirBuilder
from xcuf.dialects import arith, fir, llvm
from xcuf.dialects.fir.attributes import VariableFlag
from xcuf.dialects.fir.type_queries import is_trivial
from xcuf.transforms.nvptx.calls import Rule, Values

_Inquiry = Callable[[FirBuilder, Array], Sequence[SSAValue]]


def _may_be_absent(operand: SSAValue) -> bool:
    origin = origin_of(operand)
    declare = origin.declare
    is_optional = isinstance(declare, fir.DeclareOp) and declare.has_flag(VariableFlag.OPTIONAL)
    return is_optional or isinstance(origin.base.owner, arith.SelectOp | fir.IfOp)


def _on_arrays(rule: Callable[..., Values], *required: int, optional: Sequence[int] = ()) -> Rule:
    """`rule` also gets those operands as arrays, or None for the ones that are absent."""

    def with_arrays(builder: FirBuilder, op: fir.CallOp) -> Values:
        present = [at for at in optional if not is_absent(op.operands[at])]
        given = {at: Array.of(builder, op.operands[at]) for at in (*required, *present)}
        if None in given.values() or any(_may_be_absent(op.operands[at]) for at in present):
            return None
        return rule(builder, op, *map(given.get, (*required, *optional)))

    return with_arrays


def _extents(builder: FirBuilder, array: Array) -> Sequence[SSAValue]:
    return array.extents


def _lower_bounds(builder: FirBuilder, array: Array) -> Sequence[SSAValue]:
    integers = Arithmetic(builder)
    return [
        integers.select(integers.compare("eq", each.extent, 0), 1, each.lower_bound)
        for each in array.dimensions(builder)
    ]


def _upper_bounds(builder: FirBuilder, array: Array) -> Sequence[SSAValue]:
    integers, pairs = (
        Arithmetic(builder),
        zip(_lower_bounds(builder, array), array.extents, strict=True),
    )
    return [integers.subtract(integers.add(*pair), 1) for pair in pairs]


def _of_one_dimension(
    inquiry: _Inquiry, builder: FirBuilder, op: fir.CallOp, array: Array
) -> Values:
    return [arrays.pick(builder, op.operands[1], inquiry(builder, array))]


def _of_all_dimensions(
    inquiry: _Inquiry, builder: FirBuilder, op: fir.CallOp, array: Array
) -> Values:
    type = IntegerType(8 * (constant_integer(op.operands[2]) or 0))
    result = builder.convert(
        op.operands[0], fir.ReferenceType(fir.SequenceType([array.rank], type))
    )
    for index, value in enumerate(inquiry(builder, array)):
        place = fir.CoordinateOp(result, [builder.integer(index)], fir.ReferenceType(type))
        builder.store(builder.convert(value, type), builder.value(place))
    return []


def _like(builder: FirBuilder, array: Array, extents: Sequence[SSAValue]) -> Array:
    return arrays.allocate(builder, array.element_type, extents, array.lengths(builder))


def _spread(builder: FirBuilder, op: fir.CallOp, source: Array) -> Values:
    axis, copies = op.operands[2:4]
    result = _like(builder, source, arrays.inserted(builder, axis, copies, source.extents))
    body, indices = arrays.loop_nest(builder, result.extents)
    arrays.copy_element(body, (source, arrays.without(body, axis, indices)), (result, indices))
    return arrays.give_result(builder, result, op)


def _pack(
    builder: FirBuilder, op: fir.CallOp, source: Array, mask: Array, rest: Array | None
) -> Values:
    chosen = Selection(source, mask)
    result = _like(builder, source, rest.extents if rest else [chosen.tally(builder)])
    if rest:
        arrays.copy_all(builder, rest, result)
    count = arrays.variable(builder, builder.integer(0))
    body, indices = chosen.loop(builder)
    arrays.copy_element(body, (source, indices), (result, [arrays.increment(body, count)]))
    return arrays.give_result(builder, result, op)


def _unpack(
    builder: FirBuilder, op: fir.CallOp, vector: Array, mask: Array, field: Array
) -> Values:
    result, count = (
        _like(builder, vector, mask.extents),
        arrays.variable(builder, builder.integer(0)),
    )
    arrays.copy_all(builder, field, result)
    body, indices = Selection(result, mask).loop(builder)
    arrays.copy_element(body, (vector, [arrays.increment(body, count)]), (result, indices))
    return arrays.give_result(builder, result, op)


def _integers_in(builder: FirBuilder, vector: Array, count: int) -> list[SSAValue]:
    loaded = (vector.load(builder, [builder.integer(index + 1)]) for index in range(count))
    return [builder.convert(value, INDEX) for value in loaded]


def _indices_of(
    builder: FirBuilder, offset: SSAValue, extents: Sequence[SSAValue]
) -> list[SSAValue]:
    """Of the element that has `offset` others before it. Beyond the last, the count starts anew."""
    integers, indices = Arithmetic(builder), list[SSAValue]()
    for extent in extents:
        indices.append(integers.add(builder.value(arith.RemSIOp(offset, extent)), 1))
        offset = integers.divide(offset, extent)
    return indices


def _reshape(
    builder: FirBuilder,
    op: fir.CallOp,
    source: Array,
    shape: Array,
    pad: Array | None,
    order: Array | None,
) -> Values:
    if (rank := constant_integer(shape.extents[0])) is None:
        return None
    result = _like(builder, source, _integers_in(builder, shape, rank))
    axes = (
        _integers_in(builder, order, rank) if order else [*map(builder.integer, range(1, rank + 1))]
    )
    extents = [arrays.pick(builder, axis, result.extents) for axis in axes]
    body, (number,) = arrays.loop_nest(builder, [result.size(builder)])
    integers = Arithmetic(body)
    offset = integers.subtract(number, 1)
    indices = [body.integer(1)] * rank
    for axis, index in zip(axes, _indices_of(body, offset, extents), strict=True):
        is_at = (integers.compare("eq", axis, at + 1) for at in range(rank))
        indices = [
            integers.select(*pair, other)
            for *pair, other in zip(is_at, [index] * rank, indices, strict=True)
        ]
    if pad:
        beyond = integers.subtract(offset, source.size(body))
        body, padding = branch(body, integers.compare("slt", beyond, 0))
        arrays.copy_element(
            padding, (pad, _indices_of(padding, beyond, pad.extents)), (result, indices)
        )
    arrays.copy_element(
        body, (source, _indices_of(body, offset, source.extents)), (result, indices)
    )
    return arrays.give_result(builder, result, op)


def _transfer(
    has_size: bool, builder: FirBuilder, op: fir.CallOp, source: Array, mold: Array
) -> Values:
    integers = Arithmetic(builder)
    given = integers.multiply(source.size(builder), source.element_bytes(builder))
    extents = [op.operands[5]] if has_size else []
    if mold.rank and not has_size:
        extents = [_elements_to_hold(builder, source, given, mold)]
    result, packed = _like(builder, mold, extents), _like(builder, source, source.extents)
    arrays.copy_all(builder, source, packed)
    room = integers.multiply(result.size(builder), result.element_bytes(builder))
    to, origin = (builder.convert(each.start(builder), llvm.PTR) for each in (result, packed))
    builder.insert(llvm.MemcpyOp(to, origin, builder.convert(integers.minimum(given, room), i64)))
    arrays.release(builder, packed)
    return arrays.give_result(builder, result, op)


def _elements_to_hold(builder: FirBuilder, source: Array, size: SSAValue, mold: Array) -> SSAValue:
    """A constant where it can be, so that the result gets memory of a fixed size."""
    extents = [*map(constant_integer, source.extents)]
    if None not in extents and is_trivial(source.element_type) and is_trivial(mold.element_type):
        given, unit = map(DataLayout().size, (source.element_type, mold.element_type))
        return builder.integer(-(-given * math.prod(n or 0 for n in extents) // unit))
    integers, unit = Arithmetic(builder), mold.element_bytes(builder)
    return integers.divide(integers.add(size, integers.subtract(unit, 1)), unit)


RULES: dict[str, Rule] = {
    "_FortranASize": _on_arrays(lambda builder, _, array: [array.size(builder)], 0),
    "_FortranASizeDim": _on_arrays(partial(_of_one_dimension, _extents), 0),
    "_FortranALboundDim": _on_arrays(partial(_of_one_dimension, _lower_bounds), 0),
    "_FortranALbound": _on_arrays(partial(_of_all_dimensions, _lower_bounds), 1),
    "_FortranAUbound": _on_arrays(partial(_of_all_dimensions, _upper_bounds), 1),
    "_FortranASpread": _on_arrays(_spread, 1),
    "_FortranAPack": _on_arrays(_pack, 1, 2, optional=[3]),
    "_FortranAUnpack": _on_arrays(_unpack, 1, 2, 3),
    "_FortranAReshape": _on_arrays(_reshape, 1, 2, optional=[3, 4]),
    "_FortranATransfer": _on_arrays(partial(_transfer, False), 1, 2),
    "_FortranATransferSize": _on_arrays(partial(_transfer, True), 1, 2),
}
