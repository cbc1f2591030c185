"""Imports each name of xcuf's own modules into the procedures that mention it, and nowhere else.

Flang never sees a plain `use cudafor`. So a name of the user's, such as a variable called `sum`,
hides the module's, as it does under nvfortran, and Flang does not lower hundreds of constants in
every procedure. Device code gets its predefined names in the same way.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache

from xcuf.frontend import tree
from xcuf.frontend.scopes import Line, file_stem
from xcuf.frontend.site import BUILTINS, Site, Source
from xcuf.frontend.source import words_in
from xcuf.frontend.symbols import PREDEFINED, Kind, Scope


@cache
def _routes(scope: Scope, name: str) -> tuple[tuple[str, str], ...]:
    """The provided modules, each with its name for it, from which USE statements bring a name."""
    routes: list[tuple[str, str]] = []
    for use, module in scope.uses:
        given = scope.through(use, module, name)
        if given and not set(given).isdisjoint(scope.own(name)):
            remote = use.names.get(name, name)
            if module.is_provided and _flang_sees(module, remote):
                routes.append((module.name, remote))
            routes += _routes(module, remote)
    return tuple(dict.fromkeys(routes))


def mentions(line: Line) -> Iterator[str]:
    node = line.node
    if isinstance(node, tree.Use):
        # An operator is not mentioned by a word, so it goes wherever its module is used.
        yield from (name for _, module in line.scope.uses for name in _operators(module))
    elif not isinstance(node, tree.End | tree.Unit):
        yield from words_in(line.statement.code)
        if node is not None and line.statement.fixed_form:
            yield from (each.name for each in node.walk() if isinstance(each, tree.Name))


@cache
def _operators(module: Scope) -> frozenset[str]:
    own = (name for name in module.generics if module.is_provided and name.endswith(")"))
    return frozenset(own).union(*(_operators(each) for _, each in module.uses))


def _importer(scope: Scope, holder: Scope) -> Scope:
    """The innermost scope that can take a USE in place of that in `holder`."""
    for each in scope.enclosing():
        if each is holder or (each is each.unit and not each.is_interface):
            return each
    return holder


def import_provided_names(source: Source) -> None:
    seen: set[tuple[Scope, bool, str]] = set()
    for line in source.lines:
        scope = line.scope
        if isinstance(line.node, tree.Use):
            _erase_use(Site(source, line), line.node)
        for name in mentions(line):
            if (key := (scope, line.is_device_code, name)) in seen or name == scope.unit.name:
                continue
            seen.add(key)
            holder = next((each for each in scope.enclosing() if scope.seen_in(each, name)), None)
            if holder is not None:
                for module, remote in _routes(holder, name):
                    source.import_name(_importer(scope, holder), module, remote, name)
            elif line.is_device_code and name in PREDEFINED:
                source.import_name(scope.unit, BUILTINS, f"__builtin_{name}", name)
            elif line.is_device_code and source.provided("cudadevice").exported(name):
                source.import_name(scope.unit, "cudadevice", name)


def _erase_use(site: Site, use: tree.Use) -> None:
    scope = site.scope
    module = next(module for each, module in scope.uses if each is use)
    if (
        scope.kind in (Kind.MODULE, Kind.SUBMODULE)
        and scope.is_public.get("", True)
        and reaches_provided(module)
    ):
        scope.facts.setdefault("uses", []).append((file_stem(module), use.only, use.names))
    if module.is_provided:
        for name in use.names.values():
            if not module.exported(name) and not module.is_public.get(name, False):
                raise site.error(use.module, f"xcuf's module '{module.name}' has no '{name}'")
        site.erase(use)
        return
    kept = {
        local: remote
        for local, remote in use.names.items()
        if not _routes(module, remote) or _flang_sees(module, remote)
    }
    if len(kept) < len(use.names):
        names = ", ".join(a if a == b else f"{a} => {b}" for a, b in kept.items())
        rest = f", only: {names}" if use.only else names and f", {names}"
        site.statement.replace(use.module.end, use.end, rest)


def _flang_sees(module: Scope, name: str) -> bool:
    """Whether the module has the name other than through a provided module."""
    return not set(module.local(name)).isdisjoint(module.own(name)) or any(
        _flang_sees(other, use.names.get(name, name))
        for use, other in module.uses
        if not other.is_provided and module.through(use, other, name)
    )


@cache
def reaches_provided(module: Scope) -> bool:
    return module.is_provided or any(reaches_provided(each) for _, each in module.uses)


def require_cudafor(site: Site, node: tree.Name) -> None:
    """Flang would take the name for that of an external procedure, or of an undefined variable."""
    if not (node.name.startswith("cuda") or node.name in ("dim3", "c_devptr", "c_devloc")):
        return
    scope, source = site.scope, site.source
    if scope.lookup(node.name) or node.name in source.builder.file.symbols:
        return
    if site.line.is_device_code and source.provided("cudadevice").exported(node.name):
        return
    is_called = site.statement.code[node.end :].lstrip().startswith("(")
    is_plain_name = node.name == "dim3" and not is_called and scope.implicit_type(node.name)
    if not source.settings.is_cuda or is_plain_name:
        return
    if not (cudafor := source.provided("cudafor")).exported(node.name):
        return
    message = f"'{site.spelling(node)}' belongs to the module cudafor: add 'use cudafor'"
    if scope.implicit_type(node.name) is None:
        raise site.error(node, message)
    site.warn(node, message)  # nvfortran builds such a program.
    scope.unit.use(tree.Use(tree.Name("cudafor"), None, True, {node.name: node.name}), cudafor)
