"""The inquiry and transformational intrinsics that Flang does not expand itself."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from functools import partial

from xdsl.dialects.builtin import ComplexType, IntegerType, f64, i1, i64
from xdsl.ir import Attribute, Operation, SSAValue

from xcuf.dialects import arith, fir, llvm
from xcuf.dialects import math as math_ops
from xcuf.dialects.fir.type_queries import is_integer, is_real, is_trivial, unwrap_ref
from xcuf.support.arithmetic import Arithmetic, when
from xcuf.support.builder import FirBuilder
from xcuf.support.data_layout import DataLayout
from xcuf.transforms.gpu_to_nvptx import arrays
from xcuf.transforms.gpu_to_nvptx.arrays import Array
from xcuf.transforms.gpu_to_nvptx.calls import Rule, constant_integer, is_absent

_Values = Sequence[SSAValue] | None
_Combine = Callable[[SSAValue, SSAValue], Operation]


def _on_array(position: int, rule: Callable[[FirBuilder, fir.CallOp, Array], _Values]) -> Rule:
    """A rule that applies if the type of the operand at `position` is known."""

    def with_array(builder: FirBuilder, op: fir.CallOp) -> _Values:
        array = Array.of(builder, op.operands[position])
        return None if array is None else rule(builder, op, array)

    return with_array


def _number(builder: FirBuilder, value: float, type: Attribute) -> SSAValue:
    return builder.value(arith.ConstantOp.of(value if is_real(type) else int(value), type))


def _fold(
    builder: FirBuilder,
    array: Array,
    initial: SSAValue,
    step: Callable[[FirBuilder, SSAValue, SSAValue], Operation],
) -> SSAValue:
    """`step` gets the result so far and an element, both of the type of `initial`."""
    result = arrays.variable(builder, initial)
    body, indices = arrays.loop_nest(builder, array.extents)
    element = body.convert(array.load(body, indices), initial.type)
    body.store(body.value(step(body, body.load(result), element)), result)
    return builder.load(result)


def _reduce(builder: FirBuilder, array: Array, initial: SSAValue, combine: _Combine) -> SSAValue:
    return _fold(builder, array, initial, lambda _, left, right: combine(left, right))


def _sum(builder: FirBuilder, op: fir.CallOp, array: Array) -> _Values:
    type = array.element_type
    if isinstance(type, ComplexType):
        return [_reduce(builder, array, builder.value(fir.ZeroOp(type)), fir.AddcOp)]
    add = arith.AddfOp if is_real(type) else arith.AddiOp
    return [_reduce(builder, array, _number(builder, 0, type), add)]


def _extreme(is_largest: bool, builder: FirBuilder, op: fir.CallOp, array: Array) -> _Values:
    type = array.element_type
    if isinstance(type, IntegerType):
        lowest = -(2 ** (type.bitwidth - 1))
        initial, pick = (lowest, arith.MaxSIOp) if is_largest else (-lowest - 1, arith.MinSIOp)
        return [_reduce(builder, array, _number(builder, initial, type), pick)]
    # The result is a NaN only if all elements are.
    pick = arith.MaxnumfOp if is_largest else arith.MinnumfOp
    found = _reduce(builder, array, _number(builder, math.nan, type), pick)
    huge = float.fromhex("0x1.fffffffffffffp1023" if type == f64 else "0x1.fffffep127")
    integers, of_none = Arithmetic(builder), _number(builder, -huge if is_largest else huge, type)
    return [integers.select(integers.compare("eq", array.size(builder), 0), of_none, found)]


def _bits(
    initial: int, combine: _Combine, builder: FirBuilder, op: fir.CallOp, array: Array
) -> _Values:
    if not is_absent(op.operands[4]):
        return None
    return [_reduce(builder, array, builder.integer(initial, array.element_type), combine)]


def _parity(builder: FirBuilder, op: fir.CallOp, array: Array) -> _Values:
    return [_reduce(builder, array, builder.integer(0, i1), arith.XOrIOp)]


def _norm2(builder: FirBuilder, op: fir.CallOp, array: Array) -> _Values:
    """The elements are scaled by the largest, so that their squares cannot overflow."""
    zero = _number(builder, 0, array.element_type)

    def larger(body: FirBuilder, largest: SSAValue, element: SSAValue) -> Operation:
        return arith.MaxnumfOp(largest, body.value(math_ops.AbsFOp(element)))

    largest = _fold(builder, array, zero, larger)
    is_zero = builder.value(arith.CmpfOp(largest, zero, "oeq"))
    scale = Arithmetic(builder).select(is_zero, _number(builder, 1, zero.type), largest)

    def add_square(body: FirBuilder, total: SSAValue, element: SSAValue) -> Operation:
        ratio = body.value(arith.DivfOp(element, scale))
        return arith.AddfOp(total, body.value(arith.MulfOp(ratio, ratio)))

    root = builder.value(math_ops.SqrtOp(_fold(builder, array, zero, add_square)))
    return [builder.value(arith.MulfOp(scale, root))]


def _by_dimension(builder: FirBuilder, dimension: SSAValue, values: Sequence[SSAValue]) -> _Values:
    integers, (result, *others) = Arithmetic(builder), values
    for number, value in enumerate(others, 2):
        result = integers.select(integers.compare("eq", dimension, number), value, result)
    return [result]


def _lower_bound(builder: FirBuilder, op: fir.CallOp, array: Array) -> _Values:
    integers = Arithmetic(builder)
    bounds = [
        integers.select(integers.compare("eq", each.extent, 0), 1, each.lower_bound)
        for each in array.dimensions(builder)
    ]
    return _by_dimension(builder, op.operands[1], bounds)


def _is_contiguous(builder: FirBuilder, op: fir.CallOp, array: Array) -> _Values:
    integers, stride = Arithmetic(builder), array.element_bytes(builder)
    conditions = [builder.integer(1, i1)]
    for dimension in array.dimensions(builder):
        is_next = integers.compare("eq", dimension.byte_stride, stride)
        is_single = integers.compare("eq", dimension.extent, 1)
        conditions.append(builder.value(arith.OrIOp(is_next, is_single)))
        stride = integers.multiply(stride, dimension.extent)
    is_empty = integers.compare("eq", stride, 0)
    return [builder.value(arith.OrIOp(integers.all_of(conditions), is_empty))]


def _like(builder: FirBuilder, array: Array, extents: Sequence[SSAValue]) -> Array:
    return arrays.allocate(builder, array.element_type, extents, array.lengths(builder))


def _spread(builder: FirBuilder, op: fir.CallOp, source: Array) -> _Values:
    if (dimension := constant_integer(op.operands[2])) is None:
        return None
    before, after = source.extents[: dimension - 1], source.extents[dimension - 1 :]
    result = _like(builder, source, [*before, op.operands[3], *after])
    body, indices = arrays.loop_nest(builder, result.extents)
    others = indices[: dimension - 1] + indices[dimension:]
    arrays.copy_element(body, (source, others), (result, indices))
    return arrays.give_result(builder, result, op)


def _selected(
    builder: FirBuilder, mask: Array, extents: Sequence[SSAValue]
) -> tuple[FirBuilder, list[SSAValue], SSAValue, SSAValue]:
    """Loops over where the mask holds: the body, its indices, the count so far, and its address."""
    count = arrays.variable(builder, builder.integer(0))
    body, indices = arrays.loop_nest(builder, extents)
    body = when(body, body.convert(mask.load(body, indices), i1))
    return body, indices, arrays.increment(body, count), count


def _pack(builder: FirBuilder, op: fir.CallOp, source: Array) -> _Values:
    if (mask := Array.of(builder, op.operands[2])) is None or not is_absent(op.operands[3]):
        return None
    *_, count = _selected(builder, mask, source.extents)
    result = _like(builder, source, [builder.load(count)])
    body, indices, position, _ = _selected(builder, mask, source.extents)
    arrays.copy_element(body, (source, indices), (result, [position]))
    return arrays.give_result(builder, result, op)


def _unpack(builder: FirBuilder, op: fir.CallOp, vector: Array) -> _Values:
    mask, field = (Array.of(builder, operand) for operand in op.operands[2:4])
    if mask is None or field is None:
        return None
    result = _like(builder, vector, mask.extents)
    arrays.copy_all(builder, field, result)
    body, indices, position, _ = _selected(builder, mask, mask.extents)
    arrays.copy_element(body, (vector, [position]), (result, indices))
    return arrays.give_result(builder, result, op)


def _transfer(has_size: bool, builder: FirBuilder, op: fir.CallOp, source: Array) -> _Values:
    if (mold := Array.of(builder, op.operands[2])) is None:
        return None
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


def _equal(builder: FirBuilder, left: SSAValue, right: SSAValue) -> SSAValue:
    if isinstance(left.type, fir.LogicalType):
        left, right = builder.convert(left, i1), builder.convert(right, i1)
    elif is_real(left.type) or is_real(right.type):
        type = (
            f64
            if f64 in (left.type, right.type)
            else left.type
            if is_real(left.type)
            else right.type
        )
        return builder.value(
            arith.CmpfOp(builder.convert(left, type), builder.convert(right, type), "oeq")
        )
    else:
        left, right = builder.convert(left, i64), builder.convert(right, i64)
    return Arithmetic(builder).compare("eq", left, right)


def _findloc(has_dim: bool, builder: FirBuilder, op: fir.CallOp, array: Array) -> _Values:
    *_, mask, back = op.operands
    slot, wanted = arrays.typed(op.operands[0]), Array.of(builder, op.operands[2])
    if slot is None or wanted is None or not is_absent(mask) or (has_dim and array.rank > 1):
        return None
    types = array.element_type, wanted.element_type
    if not all(is_real(t) or is_integer(t) or isinstance(t, fir.LogicalType) for t in types):
        return None
    assert isinstance(box := unwrap_ref(slot.type), fir.BaseBoxType)
    kind = box.scalar_type
    result = arrays.allocate(builder, kind, [] if has_dim else [builder.integer(array.rank)])
    places = [result.address(builder, [builder.integer(n + 1)]) for n in range(array.rank)]
    for place in places:
        builder.store(builder.integer(0, kind), place)
    body, indices = arrays.loop_nest(builder, array.extents)
    body = when(body, _equal(body, array.load(body, indices), wanted.load(body, indices)))
    is_first = Arithmetic(body).compare("eq", body.load(places[0]), 0)
    body = when(body, body.value(arith.OrIOp(is_first, back)))
    for index, place in zip(indices, places, strict=True):
        body.store(body.convert(index, kind), place)
    return arrays.give_result(builder, result, op)


_BIT_REDUCTIONS = {
    "IAll": (-1, arith.AndIOp),
    "IAny": (0, arith.OrIOp),
    "IParity": (0, arith.XOrIOp),
}
_CUDAFOR_TYPES = ("i32", "i64", "f32", "f64")

# For routines that return a value, the array is the first operand.
_FUNCTIONS = {
    **{f"xcuf_sum_{type}": _sum for type in (*_CUDAFOR_TYPES, "c32", "c64")},
    **{f"xcuf_maxval_{type}": partial(_extreme, True) for type in _CUDAFOR_TYPES},
    **{f"xcuf_minval_{type}": partial(_extreme, False) for type in _CUDAFOR_TYPES},
    **{
        f"_FortranA{name}{kind}": partial(_bits, *how)
        for name, how in _BIT_REDUCTIONS.items()
        for kind in (1, 2, 4, 8)
    },
    "_FortranAParity": _parity,
    "_FortranANorm2_4": _norm2,
    "_FortranANorm2_8": _norm2,
    "_FortranASize": lambda builder, _, array: [array.size(builder)],
    "_FortranASizeDim": lambda builder, op, array: _by_dimension(
        builder, op.operands[1], array.extents
    ),
    "_FortranALboundDim": _lower_bound,
    "_FortranAIsContiguous": _is_contiguous,
}
# For those that allocate their result, it is the second.
_TRANSFORMATIONS = {
    "_FortranASpread": _spread,
    "_FortranAPack": _pack,
    "_FortranAUnpack": _unpack,
    "_FortranATransfer": partial(_transfer, False),
    "_FortranATransferSize": partial(_transfer, True),
    "_FortranAFindloc": partial(_findloc, False),
    "_FortranAFindlocDim": partial(_findloc, True),
}

RULES: dict[str, Rule] = {
    **{name: _on_array(0, rule) for name, rule in _FUNCTIONS.items()},
    **{name: _on_array(1, rule) for name, rule in _TRANSFORMATIONS.items()},
}
