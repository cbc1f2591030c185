"""Scopes, and the symbols that names stand for in them."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from enum import StrEnum
from typing import TypedDict

from xcuf.frontend import tree
from xcuf.frontend.source import Statement

RESIDENCES = ("device", "managed", "constant", "shared", "pinned", "unified", "texture")
KERNELS = ("global", "grid_global")
DEVICE_PROCEDURES = ("device", *KERNELS)
PREDEFINED = ("threadidx", "blockidx", "blockdim", "griddim", "warpsize")
_DEFAULT_INTEGER, _DEFAULT_REAL = tree.TypeSpec("integer"), tree.TypeSpec("real")


class Facts(TypedDict, total=False):
    """What CUDA Fortran says of a scope, and standard Fortran cannot. Module files keep it."""

    residences: dict[str, str]
    """By variable or component. A name that is missing is on the host."""
    side: str
    """Of a procedure: `device`, `host_device`, `global` or `grid_global`."""
    launch_bounds: list[int]
    cluster_dims: list[int]
    generics: dict[str, list[str]]
    """For each generic name, the hidden generics that have taken some of its specifics."""
    uses: list[tuple[str, bool, dict[str, str]]]
    """A module's USE statements as they were written: the module, ONLY, and the names."""


class Kind(StrEnum):
    FILE = "file"
    MODULE = "module"
    SUBMODULE = "submodule"
    PROGRAM = "program"
    BLOCK_DATA = "block data"
    SUBROUTINE = "subroutine"
    FUNCTION = "function"
    TYPE = "type"
    BLOCK = "block"
    CONSTRUCT = "construct"
    """ASSOCIATE, SELECT TYPE and its cases, which only give names."""


@dataclass(eq=False)
class Symbol:
    name: str
    scope: Scope
    type: tree.TypeSpec | None = None
    attributes: set[str] = field(default_factory=set)
    shape: list[tree.Argument] | None = None
    value: tree.Node | None = None
    """An initial value, or the selector of an associate name."""
    body: Scope | None = None
    """That of a procedure or of a derived type."""
    interface: str | None = None
    """The procedure whose interface this procedure or binding has."""
    passed: str | None = None
    """The dummy argument that PASS names."""
    ignored: str = ""
    """The letters of IGNORE_TKR."""
    specifics: list[str] | None = None
    """Those of a generic."""
    common: str | None = None
    declaration: Statement | None = None

    @property
    def residence(self) -> str | None:
        return self.scope.facts.get("residences", {}).get(self.name)

    @property
    def is_dummy(self) -> bool:
        return self.name in self.scope.dummies

    @property
    def is_type(self) -> bool:
        return self.body is not None and self.body.kind is Kind.TYPE

    @property
    def is_variable(self) -> bool:
        is_procedure = self.specifics is not None or self.body is not None
        return not is_procedure and self.attributes.isdisjoint(
            ("external", "intrinsic", "parameter")
        )

    @property
    def is_deferred(self) -> bool:
        """Whether this is an array of assumed or deferred shape."""
        last = self.shape[-1].value if self.shape else None
        return isinstance(last, tree.Triplet) and last.upper is None

    @property
    def has_descriptor(self) -> bool:
        return not self.attributes.isdisjoint(("allocatable", "pointer"))


@dataclass(eq=False)
class Scope:
    kind: Kind
    name: str = ""
    parent: Scope | None = None
    """The host. A submodule's is its parent."""
    header: Statement | None = None
    facts: Facts = field(default_factory=Facts)
    dummies: list[str] = field(default_factory=list)
    result: str | None = None
    binding_label: tree.Node | str | None = None
    is_interface: bool = False
    prefixes: frozenset[str] = frozenset()
    is_provided: bool = False
    """Whether this module comes with xcuf."""
    is_stored: bool = False
    """Whether this comes from a module file."""
    extends: str | None = None
    block_number: int = 0
    """That of a BLOCK, or of the last one so far in a procedure."""
    children: list[Scope] = field(default_factory=list)
    uses: list[tuple[tree.Use, Scope]] = field(default_factory=list)
    generics: dict[str, Symbol] = field(default_factory=dict)
    implicit: dict[str, tree.TypeSpec | None] = field(default_factory=dict)
    is_public: dict[str, bool] = field(default_factory=dict)
    """By name, and under the empty name by default."""
    read_body: Callable[[], None] | None = None
    """Most procedures of a module file are never called, so each is read when it is needed."""
    _symbols: dict[str, Symbol] = field(default_factory=dict)
    _used: dict[str, list[Symbol]] = field(default_factory=dict)

    @property
    def symbols(self) -> dict[str, Symbol]:
        if (read := self.read_body) is not None:
            self.read_body = None
            read()
        return self._symbols

    def declare(self, name: str) -> Symbol:
        return self.symbols.get(name) or self.symbols.setdefault(name, Symbol(name, self))

    def declare_generic(self, name: str) -> Symbol:
        return self.generics.setdefault(name, Symbol(name, self, specifics=[]))

    def use(self, use: tree.Use, module: Scope) -> None:
        """A module file has a statement for each name, and these become one."""
        self._used.clear()
        last, last_module = self.uses[-1] if self.uses else (use, None)
        if self.is_stored and last_module is module and last.only and use.only:
            last.names.update(use.names)
        else:
            self.uses.append((use, module))

    def enclosing(self) -> Iterator[Scope]:
        """From this scope outward."""
        scope = self
        while scope is not None:
            yield scope
            scope = scope.parent

    def walk(self) -> Iterator[Scope]:
        yield self
        for child in self.children:
            yield from child.walk()

    @property
    def is_procedure(self) -> bool:
        return self.kind in (Kind.SUBROUTINE, Kind.FUNCTION)

    @property
    def unit(self) -> Scope:
        """The nearest scope that may have USE statements of its own, other than a BLOCK."""
        inner = (Kind.TYPE, Kind.BLOCK, Kind.CONSTRUCT)
        return next(scope for scope in self.enclosing() if scope.kind not in inner)

    @property
    def module(self) -> Scope | None:
        return next((each for each in self.enclosing() if each.kind is Kind.MODULE), None)

    @property
    def side(self) -> str:
        return self.unit.facts.get("side", "host")

    def local(self, name: str) -> list[Symbol]:
        return [each for each in (self.generics.get(name), self.symbols.get(name)) if each]

    def through(self, use: tree.Use, module: Scope, name: str) -> list[Symbol]:
        """What one USE statement of this scope gives the name."""
        if name in use.names:
            return module.exported(remote := use.names[name]) or module.private_generic(remote)
        if use.only or not (found := module.exported(name)):
            return []
        renames = (each.names.items() for each, other in self.uses if other is module)
        is_renamed = any(remote == name != local for each in renames for local, remote in each)
        return [] if is_renamed else found

    def used(self, name: str) -> list[Symbol]:
        if (found := self._used.get(name)) is None:
            given = [symbol for each in self.uses for symbol in self.through(*each, name)]
            if len(given) > 1 and any(each.specifics is None for each in given):
                # As under nvfortran, `use m, a => a_d` hides the module's own `a`.
                renames = (each for each in self.uses if each[0].names.get(name, name) != name)
                given = [
                    symbol for each in renames for symbol in self.through(*each, name)
                ] or given
            found = self._used[name] = list(dict.fromkeys(given))
        return found

    def exported(self, name: str) -> list[Symbol]:
        return self.own(name) if self.is_public.get(name, self.is_public.get("", True)) else []

    def private_generic(self, name: str) -> list[Symbol]:
        """As under nvfortran, a USE statement gets one by naming it."""
        is_private = name in self.generics and not (name.endswith(")") or self.exported(name))
        return [self.generics[name]] if is_private else []

    def own(self, name: str) -> list[Symbol]:
        """Generics add up. Otherwise a name of the user's hides one of a provided module's."""
        found = self.local(name) + (self.used(name) if self.uses else [])
        users = [each for each in found if not each.scope.is_provided]
        return users if users and all(each.specifics is None for each in users) else found

    def seen_in(self, outer: Scope, name: str) -> list[Symbol]:
        """In device code, a predefined variable hides a host variable of the module around it."""
        own = outer.own(name) if outer.kind not in (Kind.TYPE, Kind.FILE) else []
        if name in PREDEFINED and self.side != "host" and outer.side == "host":
            hosts = [e for e in own if e.name == name and e.is_variable and not e.residence]
            return [each for each in own if each not in hosts]
        return own

    def lookup(self, name: str) -> list[Symbol]:
        """A name may stand for several generics, and for a procedure or a type beside them."""
        found: list[Symbol] = []
        for scope in self.enclosing():
            own = self.seen_in(scope, name)
            if found and not any(each.specifics is not None for each in own):
                continue
            found += own
            if any(each.specifics is None for each in own):
                break
        return found

    def find(self, name: str) -> Symbol | None:
        """The variable, procedure or type of that name."""
        return next((each for each in self.lookup(name) if each.specifics is None), None)

    def find_type(self, name: str) -> Scope | None:
        for scope in self.enclosing():
            for each in scope.own(name) if scope.kind is not Kind.TYPE else ():
                if each.is_type:
                    return each.body
        return None

    def lineage(self) -> Iterator[Scope]:
        """A derived type, and those that it extends."""
        scope, seen = self, set[Scope]()
        while scope is not None and scope not in seen:
            seen.add(scope)
            yield scope
            scope = (scope.extends and scope.find_type(scope.extends)) or None

    def member(self, name: str) -> Symbol | None:
        return next((each.symbols[name] for each in self.lineage() if name in each.symbols), None)

    def implicit_type(self, name: str) -> tree.TypeSpec | None:
        for scope in self.enclosing():
            if name[0] in scope.implicit:
                return scope.implicit[name[0]]
            if scope.is_interface:
                break
        return _DEFAULT_INTEGER if "i" <= name[0] <= "n" else _DEFAULT_REAL
