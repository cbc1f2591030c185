"""Arguments of intrinsics and assigned values that nvfortran converts, where Flang would not."""

from __future__ import annotations

from xcuf.frontend import tree
from xcuf.frontend.entities import Type
from xcuf.frontend.site import Site

NUMERIC = ("integer", "real", "complex")
_FUNCTIONS = {"integer": "int", "real": "real", "complex": "cmplx"}
_SPECIFICS = {
    Type("integer"): "iabs isign idim",
    Type("real"): "alog alog10 amod amax1 amin1 ifix dprod",
    Type("real", 8): """dsqrt dexp dlog dlog10 dsin dcos dtan dasin dacos datan datan2 dsinh dcosh
        dtanh dabs dsign dmod dmax1 dmin1 dint dnint ddim derf derfc idint idnint""",
    Type("complex"): "cabs cexp csqrt clog csin ccos",
    Type("complex", 8): "cdabs cdexp cdsqrt cdlog cdsin cdcos dconjg dimag dreal",
}
_WANTED = {name: type for type, names in _SPECIFICS.items() for name in names.split()}
"""The type of the arguments. No kind stands for the default one."""
_AS_THE_FIRST = ("sign", "atan2", "dim", "mod")
_OF_NUMBERS = ("int", "real", "dble", "float", "dfloat", "abs")


def as_logical(site: Site, node: tree.Node | None) -> None:
    if node is None or site.category(node) != "integer":
        return
    if site.source.settings.unix_logicals:
        site.statement.wrap(node, "((", ") /= 0)")
    else:
        site.statement.wrap(node, f"{site.intrinsic('btest')}(", ", 0)")


def as_number(site: Site, node: tree.Node) -> None:
    if site.category(node) == "logical":
        true = 1 if site.source.settings.unix_logicals else -1
        site.statement.wrap(node, f"{site.intrinsic('merge')}({true}, 0, ", ")")


def _convert(site: Site, node: tree.Node, category: str, kind: int | str | None) -> None:
    closing = f", kind={kind})" if kind else ")"
    site.statement.wrap(node, f"{site.intrinsic(_FUNCTIONS[category])}(", closing)


def intrinsic_arguments(site: Site, node: tree.Apply) -> None:
    name = node.base.name if isinstance(node.base, tree.Name) else ""
    is_known = name in _WANTED or name in _AS_THE_FIRST or name in _OF_NUMBERS
    if not (is_known and node.arguments) or site.scope.lookup(name):
        return
    values = [each.value for each in node.arguments]
    if name in _OF_NUMBERS:
        as_number(site, values[0])
    elif name in _WANTED:
        _of_specific(site, _WANTED[name], values)
    elif len(values) == 2 and not node.arguments[0].keyword:
        first, second = (site.entity(each).type for each in values)
        if (first.category, second.category) == ("real", "integer"):
            kind = first.kind or f"{site.intrinsic('kind')}({site.statement.edited(values[0])})"
            _convert(site, values[1], "real", kind)


def _of_specific(site: Site, wanted: Type, values: list[tree.Node]) -> None:
    assert wanted.category is not None
    exact = wanted if wanted.kind else site.source.entities.default(wanted.category)
    for each in values:
        type = site.entity(each).type
        if type.category in (*NUMERIC, None) and type != exact:
            _convert(site, each, wanted.category, wanted.kind)


def assigned_value(site: Site, node: tree.Assignment) -> None:
    target, value = site.category(node.target), site.category(node.value)
    is_to_number = target in NUMERIC and value == "logical"
    if node.is_pointer or not (is_to_number or (target, value) == ("logical", "integer")):
        return
    if not site.matcher.operations("assignment(=)", node.children()):
        (as_number if is_to_number else as_logical)(site, node.value)


def seed_of_any_kind(site: Site, node: tree.Call) -> None:
    name = node.callee.name if isinstance(node.callee, tree.Name) else ""
    for each in node.arguments if name == "random_seed" and not site.scope.lookup(name) else ():
        if each.keyword == "put":
            _of_specific(site, Type("integer"), [each.value])
