"""What Flang refuses and nvfortran does not check. Most rules only keep a fact from Flang."""

from __future__ import annotations

import math
import re

from xcuf.frontend import tree
from xcuf.frontend.constants import bounds_of, integer_value, string_value
from xcuf.frontend.matching import Pair
from xcuf.frontend.rules.conversions import NUMERIC
from xcuf.frontend.rules.formats import format_of
from xcuf.frontend.site import Site, first_name
from xcuf.frontend.source import masked
from xcuf.frontend.symbols import Kind, Symbol

_C_POINTERS = {"__builtin_c_ptr": "c_null_ptr", "__builtin_c_funptr": "c_null_funptr"}
_DESCRIPTORS = "e[nsx]?|s[ps]?|b[nz]|t[lr]|r[udznpc]|d[cpt]|[ibozfdglaxptq]"
_FORMAT = re.compile(rf"\((?:[\d(),/:$\\.+-]|'~*'|\*(?=\()|(?>{_DESCRIPTORS}))*\).*")
_MINUS_REDUCTION = re.compile(r"\breduction *\( *(-) *:")
_Bounds = tuple[int | None, int | None]


def _make_variable(site: Site, node: tree.Node) -> None:
    site.statement.wrap(node, f"{site.marker('zero')} + (", ")")


def _bounds(symbol: Symbol | None) -> list[_Bounds]:
    if symbol is None or symbol.shape is None or symbol.has_descriptor:
        return []
    return [bounds_of(each.value, symbol.scope) for each in symbol.shape]


def subscript_out_of_bounds(site: Site, node: tree.Apply) -> None:
    """It is an error only if the statement runs."""
    symbol = site.entity(node.base).symbol
    if symbol is None or not symbol.is_variable or isinstance(site.line.node, tree.Declaration):
        return
    if isinstance(node.base, tree.Apply):
        return
    for (lower, upper), argument in zip(_bounds(symbol), node.arguments, strict=False):
        subscript = argument.value
        is_triplet = isinstance(subscript, tree.Triplet)
        for each in (subscript.lower, subscript.upper) if is_triplet else (subscript,):
            if each is None or (value := integer_value(each, site.scope)) is None:
                continue
            if (lower is not None and value < lower) or (upper is not None and value > upper):
                _make_variable(site, each)


def _size(bounds: list[_Bounds]) -> int | None:
    extents = [None if a is None or b is None else max(b - a + 1, 0) for a, b in bounds]
    return None if None in extents or not extents else math.prod(each or 0 for each in extents)


def _elements_from(values: list[int], bounds: list[tuple[int, int]]) -> int:
    """How many an array has from one element on."""
    offset, stride = 0, 1
    for value, (lower, upper) in zip(values, bounds, strict=False):
        offset += (value - lower) * stride
        stride *= upper - lower + 1
    return stride - offset


def _section_bounds(site: Site, triplet: tree.Triplet, whole: tuple[int, int]) -> _Bounds:
    lower = integer_value(triplet.lower, site.scope) if triplet.lower else whole[0]
    return lower, integer_value(triplet.upper, site.scope) if triplet.upper else whole[1]


def hide_short_argument(site: Site, pair: Pair) -> None:
    """An actual argument may have fewer elements than an explicit-shape dummy."""
    actual, symbol, wanted = (
        pair.actual,
        site.entity(pair.actual).symbol,
        _size(_bounds(pair.dummy)),
    )
    size = _size(_bounds(symbol)) if symbol and symbol.is_variable else None
    if wanted is None or size is None:
        return
    bounds = [(lower or 0, upper or 0) for lower, upper in _bounds(symbol)]
    if not isinstance(actual, tree.Apply):
        if size < wanted:
            last = f"{site.marker('zero')} + ({bounds[-1][0]}):"
            site.statement.wrap(actual, closing=f"({':, ' * (len(bounds) - 1)}{last})")
        return
    subscripts = [each.value for each in actual.arguments]
    triplets = [
        (each, whole)
        for each, whole in zip(subscripts, bounds, strict=False)
        if isinstance(each, tree.Triplet)
    ]
    if not triplets:
        values = [n for each in subscripts if (n := integer_value(each, site.scope)) is not None]
        if len(values) == len(bounds) and _elements_from(values, bounds) < wanted:
            _make_variable(site, subscripts[0])
    elif (size := _size([_section_bounds(site, *each) for each in triplets])) and size < wanted:
        last, (lower, _) = triplets[-1]
        site.statement.wrap(last, f"{site.marker('zero')} + {'' if last.lower else f'({lower})'}")


def element_for_array(site: Site, pair: Pair) -> None:
    """Flang lets no element of a pointer or an assumed-shape array start a sequence. A section of
    that one element is never copied, so it passes the same address."""
    node, dummy, actual = pair.actual, pair.dummy, site.entity(pair.actual)
    if not (isinstance(node, tree.Apply) and actual.rank == 0 and actual.symbol and node.arguments):
        return
    is_whole = not actual.symbol.attributes.isdisjoint(("allocatable", "contiguous"))
    if is_whole or not actual.symbol.is_deferred or actual.type.category == "character":
        return
    wanted = site.source.entities.of_symbol(dummy)
    is_any_type = wanted.type.category == "type" and wanted.type.derived is None
    if not wanted.rank or dummy.is_deferred or is_any_type or "c" in dummy.ignored:
        return
    first = node.arguments[0].value
    upper = site.statement.edited(first)
    if integer_value(first, site.scope) is not None:
        _make_variable(site, first)
    site.statement.wrap(first, closing=f":{upper}")


def scalar_for_array(site: Site, pair: Pair) -> None:
    """An array without a descriptor gets the scalar's address."""
    node, dummy, actual = pair.actual, pair.dummy, site.entity(pair.actual)
    wanted = site.source.entities.of_symbol(dummy)
    is_element = isinstance(node, tree.Apply) and actual.variable is not None
    if actual.rank != 0 or is_element or not wanted.rank or dummy.is_deferred or dummy.ignored:
        return
    if not site.source.unread_scopes.isdisjoint(site.scope.enclosing()):
        return  # A statement that only Flang can read may have made it an array.
    if wanted.type.category in (*NUMERIC, "logical") and wanted.type.accepts(actual.type, ""):
        site.warn(node, f"'{site.spelling(node)}' is a scalar, but '{dummy.name}' is an array")
        if actual.variable.is_variable if actual.variable else isinstance(node, tree.Name):
            site.statement.wrap(node, f"{site.marker('array')}(", ")")
        else:
            site.statement.wrap(node, "[", "]")


def minus_reduction(site: Site, node: tree.Other) -> None:
    """OpenMP has dropped it. It always meant `+`."""
    is_openmp = node.keyword == "directive" and site.statement.code.startswith("!$omp")
    for found in _MINUS_REDUCTION.finditer(site.statement.code) if is_openmp else ():
        site.statement.replace(*found.span(1), "+")


def malformed_format(site: Site, node: tree.Other) -> None:
    """It is an error only if the statement runs."""
    format = format_of(node)
    text = format and string_value(format, site.scope)
    if format and text is not None and not _FORMAT.fullmatch(masked(text).replace(" ", "")):
        site.statement.wrap(format, f"{site.marker('nothing')} // ")


def _lacks_target(site: Site, designator: tree.Node) -> Symbol | None:
    """The variable that would need the attribute."""
    variable, part = site.entity(designator).variable, designator
    if variable is None or not variable.is_variable:
        return None
    while True:
        symbol = site.entity(part).symbol
        if symbol and not symbol.attributes.isdisjoint(("target", "pointer", "pointee")):
            return None
        if not isinstance(part, tree.Apply | tree.Component):
            is_associated = any(
                e.scope.kind is Kind.CONSTRUCT for e in site.scope.lookup(getattr(part, "name", ""))
            )
            return None if is_associated else variable
        part = part.base


def _add_target(site: Site, variable: Symbol) -> bool:
    if variable.declaration is None or variable.scope.is_stored:
        return False
    variable.attributes.add("target")
    site.source.add_after(variable.declaration, f"target :: {variable.name}")
    return True


def pointer_to_non_target(site: Site, node: tree.Assignment) -> None:
    variable = _lacks_target(site, node.value) if node.is_pointer else None
    if variable and not _add_target(site, variable):
        name = site.spelling(first_name(node.value))
        raise site.error(node.value, f"a pointer needs '{name}' to have the target attribute")


def c_loc_of_non_target(site: Site, node: tree.Apply) -> None:
    """A dummy argument's attributes are part of its procedure's interface, so they stay."""
    symbol = site.entity(node.base).symbol
    is_c_loc = symbol is not None and symbol.name in ("c_loc", "__builtin_c_loc")
    if not is_c_loc or len(node.arguments) != 1:
        return
    variable = _lacks_target(site, node.arguments[0].value)
    if variable and (variable.is_dummy or not _add_target(site, variable)):
        site.erase(node.base, site.intrinsic("loc"))
        _as_c_pointer(site, node, "c_null_ptr")


def _as_c_pointer(site: Site, address: tree.Node, mold: str) -> None:
    null = site.source.import_name(site.scope.unit, "iso_c_binding", mold, f"xcuf_{mold}")
    site.statement.wrap(address, f"{site.intrinsic('transfer')}(", f", {null})")


def address_for_c_pointer(site: Site, pair: Pair) -> None:
    """A C pointer that is passed by value, with its type ignored, takes anything by its address."""
    wanted = site.source.entities.of_symbol(pair.dummy).type.derived
    mold = _C_POINTERS.get(wanted.name) if wanted else None
    if (
        not mold
        or "value" not in pair.dummy.attributes
        or {"a", "t"}.isdisjoint(pair.dummy.ignored)
    ):
        return
    actual = site.entity(pair.actual)
    if actual.symbol is not None and actual.type.derived is None:
        site.statement.wrap(pair.actual, f"{site.intrinsic('loc')}(", ")")
        _as_c_pointer(site, pair.actual, mold)


def bounds_in_deallocate(site: Site, node: tree.Other) -> None:
    for each in node.arguments if node.keyword == "deallocate" else ():
        if isinstance(each.value, tree.Apply) and not each.keyword:
            symbol = site.entity(each.value.base).symbol
            if symbol and symbol.has_descriptor and symbol.shape:
                site.statement.replace(each.value.base.end, each.value.end)
