"""What a rule sees of the file that is being standardised, and what it may do to it."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property

from xcuf.frontend import intrinsics, tree
from xcuf.frontend.entities import Entities, Entity
from xcuf.frontend.expression_parser import PRECEDENCE
from xcuf.frontend.layout import SourceError
from xcuf.frontend.matching import Matcher
from xcuf.frontend.scopes import Line, ScopeBuilder
from xcuf.frontend.source import Span, Statement, masked
from xcuf.frontend.symbols import Kind, Scope

MARKERS = "xcuf_markers"
"""The module of the procedures that stand for CUDA's syntax until it is raised."""
BUILTINS = "__fortran_builtins"
"""Flang's own module, which has `dim3` and the predefined variables."""


@dataclass(frozen=True)
class Settings:
    is_cuda: bool = True
    managed: bool = False
    """Whether allocatable arrays are managed, and kernels may be given any array."""
    pinned: bool = False
    default_integer: int = 4
    default_real: int = 4
    unix_logicals: bool = False


@dataclass
class Source:
    builder: ScopeBuilder
    settings: Settings
    before: dict[Statement, list[Statement]] = field(default_factory=dict)
    after: dict[Statement, list[Statement]] = field(default_factory=dict)
    moved: set[Statement] = field(default_factory=set)
    """These stand after another statement, and no longer in their own place."""
    imports: dict[Scope, dict[str, None]] = field(default_factory=dict)
    imported_modules: set[str] = field(default_factory=set)
    """The provided modules among those."""
    has_markers: bool = False
    """Whether a launch, a kernel loop or a call awaits raising."""
    launched_interfaces: list[Scope] = field(default_factory=list)
    """Those of the launches that go through a procedure pointer, a dummy or a binding."""
    constructs_foreign_types: bool = False
    """Whether device code has a structure constructor of another file's type."""
    loop_endings: dict[Line, str] = field(default_factory=dict)
    """What ends a DO construct that is no longer ended by its label or its END DO."""
    new_blocks: set[Line] = field(default_factory=set)
    """The lines at which a rule has begun a BLOCK."""
    declared: set[tuple[Scope, str]] = field(default_factory=set)
    """The words of each variable's type declaration."""
    warnings: list[SourceError] = field(default_factory=list)
    hidden_names: dict[str, str] = field(default_factory=dict)
    """For each hidden generic, the user's name."""

    @property
    def lines(self) -> list[Line]:
        return self.builder.lines

    @cached_property
    def entities(self) -> Entities:
        settings = self.settings
        flagged = "managed" if settings.managed else "pinned" if settings.pinned else None
        allocatables = flagged if settings.is_cuda else None
        return Entities(settings.default_integer, settings.default_real, allocatables)

    @cached_property
    def _lines(self) -> dict[Statement, Line]:
        return {line.statement: line for line in self.lines}

    @cached_property
    def unread_scopes(self) -> set[Scope]:
        """Those with a statement that only Flang can read."""
        return {line.scope for line in self.lines if line.node is None}

    def line_of(self, statement: Statement) -> Line | None:
        return self._lines.get(statement)

    def provided(self, name: str) -> Scope:
        return self.builder.module(self.lines[0].statement, tree.Name(name), True)

    def add_after(self, statement: Statement, text: str) -> None:
        self.after.setdefault(statement, []).append(_beside(statement, text))

    def import_name(self, scope: Scope, module: str, name: str, local: str | None = None) -> str:
        rename = name if local in (None, name) else f"{local} => {name}"
        self.imports.setdefault(scope, {})[f"use {module}, only: {rename}"] = None
        return local or name

    def statements(self) -> Iterator[Statement]:
        """The standardised file."""
        for scope, uses in self.imports.items():
            assert scope.header is not None
            is_first = scope.kind is Kind.PROGRAM and not scope.name
            added = (self.before if is_first else self.after).setdefault(scope.header, [])
            added[:0] = (_beside(scope.header, each) for each in uses)
        self.imports.clear()
        for statement in (line.statement for line in self.lines):
            yield from self.before.get(statement, ())
            if statement not in self.moved:
                yield statement
            yield from self.after.get(statement, ())


def _beside(statement: Statement, text: str) -> Statement:
    return Statement(text, masked(text), statement.file, statement.line, "", statement.fixed_form)


class Site:
    """One statement of the file."""

    def __init__(self, source: Source, line: Line) -> None:
        self.source = source
        self.line = line
        self.statement = line.statement
        self.scope = line.scope

    @property
    def matcher(self) -> Matcher:
        is_device_code = self.line.is_device_code
        implicit = self.source.provided("cudadevice") if is_device_code else None
        return Matcher(self.source.entities, self.scope, is_device_code, implicit)

    def entity(self, node: tree.Node) -> Entity:
        return self.source.entities.of(node, self.scope)

    def category(self, node: tree.Node) -> str | None:
        return self.entity(node).type.category

    def spelling(self, span: Span) -> str:
        return self.statement.spelling(span)

    def error(self, span: Span, message: str) -> SourceError:
        return SourceError(self.statement, span.start, message)

    def warn(self, span: Span, message: str) -> None:
        self.source.warnings.append(SourceError(self.statement, span.start, message, "warning"))

    def require_cuda(self, span: Span) -> None:
        if not self.source.settings.is_cuda:
            raise self.error(span, "this is CUDA Fortran: compile the file with -cuda")

    def erase(self, span: Span, text: str = "") -> None:
        self.statement.replace(span.start, span.end, text)

    def marker(self, name: str) -> str:
        self.source.imported_modules.add(MARKERS)
        self.source.has_markers |= name not in ("zero", "nothing", "digits")
        return self.source.import_name(self.scope.unit, MARKERS, f"xcuf_{name}")

    def intrinsic(self, name: str) -> str:
        """A name for an intrinsic procedure that no name of the user's can hide."""
        self.source.imported_modules.add(MARKERS)
        return self.source.import_name(self.scope.unit, MARKERS, name, f"xcuf_{name}")

    def surround(self, action: tree.Node, before: str = "", after: str = "") -> None:
        """Puts statements around an action statement, wherever that stands."""
        opening, closing = before and f"{before}; ", after and f"; {after}"
        if action is not self.line.node:
            opening, closing = f"then; {opening}", f"{closing}; end if"
        self.statement.wrap(action, opening, closing)
        for loop in self.line.ends_loops:
            self.source.loop_endings.setdefault(loop, "end do")

    def references(self, node: tree.Node, into_calls: bool = True) -> Iterator[tree.Node]:
        """The whole designators whose value `node` reads or sets."""
        is_designator = isinstance(node, tree.Name | tree.Component | tree.Apply)
        if is_designator and self.entity(node).variable is not None:
            yield node
            while into_calls and isinstance(node, tree.Apply | tree.Component):
                for each in node.children()[1:]:
                    yield from self.references(each)
                node = node.base
        elif isinstance(node, tree.Apply):
            is_inquiry = isinstance(node.base, tree.Name) and node.base.name in intrinsics.INQUIRIES
            for each in node.arguments if into_calls and not is_inquiry else ():
                yield from self.references(each)
        elif not is_designator and (into_calls or not self._is_defined_operation(node)):
            for each in node.children():
                yield from self.references(each, into_calls)

    def _is_defined_operation(self, node: tree.Node) -> bool:
        return isinstance(node, tree.Operation) and (
            node.operators[0].name not in PRECEDENCE
            or any(self.category(each) in ("type", "class") for each in node.operands)
        )


def first_name(designator: tree.Node) -> tree.Node:
    while isinstance(designator, tree.Apply | tree.Component):
        designator = designator.base
    return designator
