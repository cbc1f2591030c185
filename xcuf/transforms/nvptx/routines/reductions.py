"""The reductions and searches that Flang does not expand itself, with and without DIM and MASK.

Each is written once, for a whole array. The DIM form applies it to each line along a dimension.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial

from xdsl.dialects.builtin import ComplexType, f64, i1, i64
from xdsl.ir import Attribute, Operation, SSAValue

from xcuf.builders import arrays
from xcuf.builders.arithmetic import Arithmetic, when
from xcuf.builders.array_reductions import Combine, combine_all, extreme, fold, number
from xcuf.builders.arrays import Array, Selection, is_absent
from xcuf.builders.fir import FirBuilder
from xcuf.dialects import arith, fir
from xcuf.dialects import math as math_ops
from xcuf.dialects.fir.type_queries import is_integer, is_real, is_trivial
from xcuf.transforms.nvptx.calls import Rule, Values

_Reduction = Callable[[FirBuilder, Selection, fir.CallOp], Sequence[SSAValue] | None]
"""Gives one value or, for a search, one for each dimension."""


def _combining(initial: int, *by_type: Combine, type: Attribute | None = None) -> _Reduction:
    return lambda builder, data, _: [
        combine_all(builder, data, initial, by_type, type or data.array.element_type)
    ]


def _extreme(is_largest: bool, builder: FirBuilder, data: Selection, _: fir.CallOp) -> Values:
    return [extreme(is_largest, builder, data)]


def _norm2(builder: FirBuilder, data: Selection, _: fir.CallOp) -> Values:
    """The elements are scaled by the largest, so that their squares cannot overflow."""
    zero = number(builder, 0, data.array.element_type)

    def larger(body: FirBuilder, largest: SSAValue, element: SSAValue) -> Operation:
        return arith.MaxnumfOp(largest, body.value(math_ops.AbsFOp(element)))

    largest = fold(builder, data, zero, larger)
    is_zero = builder.value(arith.CmpfOp(largest, zero, "oeq"))
    scale = Arithmetic(builder).select(is_zero, number(builder, 1, zero.type), largest)

    def add_square(body: FirBuilder, total: SSAValue, element: SSAValue) -> Operation:
        ratio = body.value(arith.DivfOp(element, scale))
        return arith.AddfOp(total, body.value(arith.MulfOp(ratio, ratio)))

    root = builder.value(math_ops.SqrtOp(fold(builder, data, zero, add_square)))
    return [builder.value(arith.MulfOp(scale, root))]


def _compare(builder: FirBuilder, relation: str, *pair: SSAValue) -> SSAValue:
    """`relation` is eq, lt or gt. The two may differ in type, as in a Fortran comparison."""
    if reals := [each.type for each in pair if is_real(each.type)]:
        left, right = (builder.convert(each, f64 if f64 in reals else reals[0]) for each in pair)
        return builder.value(arith.CmpfOp(left, right, f"o{relation}"))
    left, right = (builder.convert(each, i64 if is_integer(each.type) else i1) for each in pair)
    return Arithmetic(builder).compare(
        relation if relation == "eq" else f"s{relation}", left, right
    )


def _search(relation: str, builder: FirBuilder, data: Selection, op: fir.CallOp) -> Values:
    """FINDLOC for `eq`, and otherwise the place of the element that has the relation to all."""
    array, back = data.array, op.operands[-1]
    wanted = Array.of(builder, op.operands[2]) if relation == "eq" else array
    if wanted is None or any(isinstance(a.element_type, ComplexType) for a in (array, wanted)):
        return None
    places = [arrays.variable(builder, builder.integer(0)) for _ in array.extents]
    best = (
        wanted.address(builder, []) if relation == "eq" else builder.temporary(array.element_type)
    )
    body, indices = data.loop(builder)
    logic, element, known = Arithmetic(body), array.load(body, indices), body.load(best)
    is_first, is_equal = (
        logic.compare("eq", body.load(places[0]), 0),
        _compare(body, "eq", element, known),
    )
    if relation == "eq":
        body = when(body, logic.all_of([is_equal, logic.select(is_first, is_first, back)]))
    else:
        # Any number is better than a NaN.
        was_number, is_number = (_compare(body, "eq", each, each) for each in (known, element))
        is_better = logic.select(is_equal, back, _compare(body, relation, element, known))
        is_better = logic.select(was_number, is_better, logic.select(is_number, is_number, back))
        body = when(body, logic.select(is_first, is_first, is_better))
        body.store(element, best)
    for index, place in zip(indices, places, strict=True):
        body.store(index, place)
    return [builder.load(place) for place in places]


def _selection(
    builder: FirBuilder, op: fir.CallOp, array: int, mask: int | None
) -> Selection | None:
    data = Array.of(builder, op.operands[array])
    if data is None or not is_trivial(data.element_type):
        return None
    if mask is None or is_absent(op.operands[mask]):
        return Selection(data)
    chosen = Array.of(builder, op.operands[mask])
    return chosen and Selection(data, chosen)


def _as_value(
    reduction: _Reduction, mask: int | None, builder: FirBuilder, op: fir.CallOp
) -> Values:
    data = _selection(builder, op, 0, mask)
    return data and reduction(builder, data, op)


def _as_vector(reduction: _Reduction, builder: FirBuilder, op: fir.CallOp) -> Values:
    data, type = _selection(builder, op, 1, -2), arrays.result_type(op)
    if data is None or type is None or (values := reduction(builder, data, op)) is None:
        return None
    result = arrays.allocate(builder, type, [builder.integer(len(values))])
    for place, value in enumerate(values, 1):
        result.store(builder, value, [builder.integer(place)])
    return arrays.give_result(builder, result, op)


def _along(
    reduction: _Reduction, dim: int, mask: int | None, builder: FirBuilder, op: fir.CallOp
) -> Values:
    data, type, axis = _selection(builder, op, 1, mask), arrays.result_type(op), op.operands[dim]
    if data is None or type is None:
        return None
    result = arrays.allocate(builder, type, arrays.without(builder, axis, data.array.extents))
    body, indices = arrays.loop_nest(builder, result.extents)
    line = Selection(*(each and each.line(body, axis, indices) for each in data))  # pyright: ignore
    if (values := reduction(body, line, op)) is None:
        return None
    result.store(body, values[0], indices)
    return arrays.give_result(builder, result, op)


_INTEGER_KINDS = ("1", "2", "4", "8")
_NUMBERS = (*(f"Integer{kind}" for kind in _INTEGER_KINDS), "Real4", "Real8")
_CUDAFOR_TYPES = ("i32", "i64", "f32", "f64")

# By the routine's name: the reduction, and how the names of its forms without DIM end.
_MASKED: dict[str, tuple[_Reduction, Sequence[str]]] = {
    "Sum": (_combining(0, arith.AddiOp, arith.AddfOp, fir.AddcOp), _NUMBERS),
    "Product": (_combining(1, arith.MuliOp, arith.MulfOp, fir.MulcOp), _NUMBERS),
    "Maxval": (partial(_extreme, True), _NUMBERS),
    "Minval": (partial(_extreme, False), _NUMBERS),
    "IAll": (_combining(-1, arith.AndIOp), _INTEGER_KINDS),
    "IAny": (_combining(0, arith.OrIOp), _INTEGER_KINDS),
    "IParity": (_combining(0, arith.XOrIOp), _INTEGER_KINDS),
}
_UNMASKED: dict[str, tuple[_Reduction, Sequence[str]]] = {
    "All": (_combining(1, arith.AndIOp, type=i1), [""]),
    "Any": (_combining(0, arith.OrIOp, type=i1), [""]),
    "Parity": (_combining(0, arith.XOrIOp, type=i1), [""]),
    "Count": (lambda builder, data, _: [Selection(data.array, data.array).tally(builder)], [""]),
    "Norm2": (_norm2, ["_4", "_8"]),
}
# The relation, the position of DIM, and how the names of the forms without it end.
_SEARCHES = {
    "Findloc": ("eq", 4, [""]),
    "Maxloc": ("gt", 3, _NUMBERS),
    "Minloc": ("lt", 3, _NUMBERS),
}


def _rules() -> dict[str, Rule]:
    rules: dict[str, Rule] = {}
    for table, mask in ((_MASKED, -1), (_UNMASKED, None)):
        for name, (reduction, endings) in table.items():
            rules[f"_FortranA{name}Dim"] = partial(_along, reduction, 2, mask)
            for ending in endings:
                rules[f"_FortranA{name}{ending}"] = partial(_as_value, reduction, mask)
    for name, (relation, dim, endings) in _SEARCHES.items():
        rules[f"_FortranA{name}Dim"] = partial(_along, partial(_search, relation), dim, -2)
        for ending in endings:
            rules[f"_FortranA{name}{ending}"] = partial(_as_vector, partial(_search, relation))
    # `cudafor` has its own SUM, MAXVAL and MINVAL of device arrays.
    for name in ("Sum", "Maxval", "Minval"):
        for type in (*_CUDAFOR_TYPES, *("c32", "c64") * (name == "Sum")):
            rules[f"xcuf_{name.lower()}_{type}"] = partial(_as_value, _MASKED[name][0], None)
    return rules


RULES = _rules()
