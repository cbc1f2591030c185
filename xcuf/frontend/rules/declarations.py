"""Slips in a specification part that nvfortran lets through, and Flang does not."""

from __future__ import annotations

import re

from xcuf.frontend import tree
from xcuf.frontend.site import Site
from xcuf.frontend.symbols import Kind

_MISSING_COMMA = re.compile(r"(?<=[\w$]) +(?=[a-z_$])")


def namelist_without_commas(site: Site, node: tree.Other) -> None:
    for found in _MISSING_COMMA.finditer(site.statement.code) if node.keyword == "namelist" else ():
        site.statement.replace(found.start(), found.start() + 1, ",")


def result_typed_twice(site: Site, node: tree.Procedure) -> None:
    """The declaration in the function's body counts."""
    result = site.scope.symbols.get(site.scope.result or "")
    if node.kind == "function" and node.type and result and result.type is not node.type:
        site.erase(node.type)


def name_after_plain_interface(site: Site, node: tree.End) -> None:
    has_name = site.statement.code.replace(" ", "") != "endinterface"
    if node.kind == "interface" and site.line.generic is None and has_name:
        site.erase(node, "end interface")


def hidden_by_rename(site: Site, node: tree.Use) -> None:
    """What a rename of this scope hides, this statement renames out of the way."""
    scope = site.scope
    module = next(module for use, module in scope.uses if use is node)
    if node.only or module.is_provided:
        return
    renamed = (a for use, _ in scope.uses for a, remote in use.names.items() if a != remote)
    is_taken = {*node.names.values()}
    for name in dict.fromkeys(each for each in renamed if each not in is_taken):
        if not {*module.exported(name)} <= {*scope.used(name)}:
            site.statement.wrap(node, closing=f", xcuf_{site.line.index}_{name[:40]} => {name}")


def bound_declared_later(site: Site, node: tree.Declaration) -> None:
    """The declaration of an integer dummy moves up to that of the first array that it sizes."""
    source = site.source
    for name in (each.name for each in node.walk() if isinstance(each, tree.Name)):
        symbol = site.scope.symbols.get(name)
        if not (symbol and symbol.is_dummy and symbol.type and symbol.type.category == "integer"):
            continue
        later = source.line_of(symbol.declaration) if symbol.declaration else None
        if later is None or later.index <= site.line.index or later.statement in source.moved:
            continue
        is_default = symbol.type.kind is None and symbol.shape is None
        if not is_default and not any(
            isinstance(e, tree.Name) and e.name in site.scope.dummies
            for e in (later.node or node).walk()
        ):
            source.moved.add(later.statement)
            source.before.setdefault(site.statement, []).append(later.statement)


def deferred_shape_alone(site: Site, node: tree.Declaration) -> None:
    """A variable whose bounds are all colons is allocatable without being told."""
    for declarator in node.declarators if site.scope.kind is not Kind.TYPE else ():
        symbol = site.scope.symbols.get(declarator.name)
        if not (symbol and symbol.shape and symbol.declaration is site.statement):
            continue
        is_other = symbol.is_dummy or symbol.has_descriptor or "pointee" in symbol.attributes
        bounds = (each.value for each in symbol.shape)
        if not is_other and all(isinstance(e, tree.Triplet) and not e.children() for e in bounds):
            symbol.attributes.add("allocatable")
            site.source.add_after(site.statement, f"allocatable :: {symbol.name}")


def undefined_last_bound(site: Site, node: tree.Declaration) -> None:
    """A local variable has no value on entry. As a dummy's last bound, it can only mean `*`."""
    scope = site.scope
    for declarator in node.declarators:
        symbol = scope.symbols.get(declarator.name)
        if not (
            symbol and symbol.is_dummy and symbol.shape and symbol.declaration is site.statement
        ):
            continue
        last = symbol.shape[-1].value
        last = last.upper if isinstance(last, tree.Triplet) else last
        local = scope.symbols.get(last.name) if isinstance(last, tree.Name) else None
        is_own = last is not None and any(each is last for each in node.walk())
        if last and is_own and local and local.is_variable and not (local.is_dummy or local.common):
            site.erase(last, "*")


def implicit_none_twice(site: Site, node: tree.Implicit) -> None:
    if (key := (site.scope, site.statement.code.replace(" ", ""))) in site.source.declared:
        site.erase(node)
    site.source.declared.add(key)


def declared_twice(site: Site, node: tree.Declaration) -> None:
    """A name may be declared again in the same words, or with the same type and nothing else.
    An unread STRUCTURE would hide a scope."""
    if node.type is None or site.scope.kind is Kind.TYPE or site.scope in site.source.unread_scopes:
        return
    code, first = site.statement.code, node.declarators[0]
    words = code[: first.start].replace("::", "")
    type = site.source.entities.type_of(node.type, site.scope)
    is_known = type.kind is not None and type.category != "character"
    kept: list[tree.Declarator] = []
    for index, each in enumerate(node.declarators):
        key = site.scope, f"{words}:{code[each.start : each.end]}".replace(" ", "")
        typed = site.scope, f"{type.category}({type.kind}):{each.name}"
        is_bare = is_known and not node.attributes and code[each.start : each.end] == each.name
        if (typed if is_bare else key) not in site.source.declared or each.value is not None:
            site.source.declared.update([key, typed] if is_known else [key])
            kept.append(each)
        elif kept:
            site.statement.replace(node.declarators[index - 1].end, each.end)
        elif each is node.declarators[-1]:
            site.erase(node)
        else:
            site.statement.replace(each.start, node.declarators[index + 1].start)
