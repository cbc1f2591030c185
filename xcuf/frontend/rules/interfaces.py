"""Slips in interface blocks that nvfortran lets through, and Flang does not."""

from __future__ import annotations

from xcuf.frontend import tree
from xcuf.frontend.scopes import Line
from xcuf.frontend.site import Site
from xcuf.frontend.source import Statement
from xcuf.frontend.symbols import Scope


def _is_beside_definition(interface: Scope) -> bool:
    host = interface.parent
    if host is None or not interface.is_interface or "module" in interface.prefixes:
        return False
    defined = (each for each in (host, *host.children) if each.is_procedure)
    return any(each.name == interface.name and not each.is_interface for each in defined)


def beside_definitions(lines: list[Line]) -> set[Statement]:
    """Those of the interface bodies that stand in the procedure they describe, or in its host."""
    headers = (e for e in lines if isinstance(e.node, tree.Procedure) and e.generic is None)
    bodies = {each.scope for each in headers if _is_beside_definition(each.scope)}
    return {e.statement for e in lines if bodies and not bodies.isdisjoint(e.scope.enclosing())}


def undefined_bound(site: Site, node: tree.Declarator | tree.Attribute) -> None:
    """No caller evaluates the bounds of a dummy argument, so it may as well be of assumed size."""
    scope = site.scope
    bounds = node.shape if isinstance(node, tree.Declarator) else node.arguments
    if not (bounds and scope.is_interface and node.name in ("dimension", *scope.dummies)):
        return
    parts = [part for each in bounds for part in each.walk()]
    functions = {each.base for each in parts if isinstance(each, tree.Apply)}
    names = (each for each in parts if isinstance(each, tree.Name) and each not in functions)
    if any(not scope.lookup(each.name) and site.category(each) == "integer" for each in names):
        site.statement.replace(bounds[0].start, bounds[-1].end, "1, " * (len(bounds) - 1) + "*")


def generic_of_itself(site: Site, node: tree.Declaration) -> None:
    """Bindings of C libraries name a generic after its only specific, which then takes a device
    array of any rank, as it would by itself."""
    scope = site.scope
    generic = scope.parent.generics.get(scope.name) if scope.is_interface and scope.parent else None
    if generic is None or generic.specifics != [scope.name]:
        return
    for symbol in (scope.symbols.get(each.name) for each in node.declarators):
        if not (symbol and symbol.declaration is site.statement and symbol.is_dummy):
            continue
        is_sequence = site.source.entities.of_symbol(symbol).rank and not symbol.is_deferred
        if symbol.residence and is_sequence and not symbol.ignored:
            symbol.ignored = "r"
            site.source.add_after(site.statement, f"!dir$ ignore_tkr (r) {symbol.name}")
