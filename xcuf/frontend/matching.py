"""Matches a call's arguments with a procedure's, by the Programming Guide's distances."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from xcuf.frontend import tree
from xcuf.frontend.entities import Entities, Entity, interface_of
from xcuf.frontend.symbols import KERNELS, Scope, Symbol

_DISTANCES: dict[str | None, dict[str | None, float]] = {
    None: {None: 0, "pinned": 0.5, "managed": 3, "unified": 3, "constant": 4},
    "pinned": {None: 1, "pinned": 0},
    "device": {"device": 0, "constant": 0, "shared": 0, "managed": 2, "unified": 2},
    "constant": {"device": 1, "constant": 0},
    "managed": {"managed": 0, "unified": 1},
    "unified": {"managed": 1, "unified": 0},
}
"""By the residence of the dummy, then of the actual argument. Any other pair does not match."""
_TOLERATED = 5
"""For a pair that matches only because the dummy is a copy, or because a directive says so."""


class Pair(NamedTuple):
    dummy: Symbol
    actual: tree.Node


class Match(NamedTuple):
    """A procedure that a call may mean."""

    procedure: Scope
    pairs: list[Pair]
    generic: Symbol | None = None
    """The generic, perhaps a hidden one, through which Flang would reach it."""
    passes_right: bool = False
    """Whether the object of a type-bound operation is its right operand."""


def pair_up(
    procedure: Scope, arguments: Sequence[tree.Argument], passed: tuple[Symbol, tree.Node] | None
) -> list[Pair] | None:
    """`passed` is a binding and its object. None if the keywords or the count do not fit."""
    names, given = list(procedure.dummies), dict[str, tree.Node]()
    if passed and "nopass" not in passed[0].attributes and names:
        name = passed[0].passed if passed[0].passed in names else names[0]
        names.remove(name)
        given[name] = passed[1]
    for index, each in enumerate(arguments):
        name = each.keyword or (names[index] if index < len(names) else None)
        if name not in names:
            return None
        given[name] = each.value
    missing = (procedure.declare(name) for name in names if name not in given)
    if any("optional" not in each.attributes for each in missing):
        return None
    return [Pair(procedure.declare(name), value) for name, value in given.items()]


def specifics_of(generic: Symbol, of_type: Scope | None) -> Iterator[tuple[Symbol, Symbol]]:
    """Each with the generic that now holds it."""
    scope = generic.scope
    for name in (generic.name, *scope.facts.get("generics", {}).get(generic.name, ())):
        holder = scope.generics[name]
        for each in holder.specifics or ():
            if specific := of_type.member(each) if of_type else scope.find(each):
                yield holder, specific


@dataclass
class Matcher:
    """For the calls of one statement."""

    WRONG_SIDE = 1000
    """The distance of a procedure that cannot be called in this way, whatever it is given."""

    entities: Entities
    scope: Scope
    is_device_code: bool
    implicit: Scope | None = None
    """The module whose names device code sees without a USE."""

    def candidates(self, callee: tree.Node, arguments: Sequence[tree.Argument]) -> list[Match]:
        """The procedures that fit by type, kind and rank, or the one that is named."""
        of_type = None
        if isinstance(callee, tree.Component):
            of_type = self.entities.of(callee.base, self.scope).type.derived
            lineage = of_type.lineage() if of_type else ()
            found = [each for scope in lineage for each in scope.local(callee.name)]
        else:
            name = callee.name if isinstance(callee, tree.Name) else ""
            found = self.scope.lookup(name)
            if self.implicit and all(each.specifics is not None for each in found[:1]):
                found = list(dict.fromkeys([*found, *self.implicit.exported(name)]))
        generics = [each for each in found if each.specifics is not None]
        specifics = [pair for each in generics for pair in specifics_of(each, of_type)]
        matches: list[Match] = []
        for generic, symbol in specifics if generics else [(None, each) for each in found[:1]]:
            passed = (symbol, callee.base) if isinstance(callee, tree.Component) else None
            body = interface_of(symbol)
            pairs = pair_up(body, arguments, passed) if body else None
            if body and pairs is not None and (not generic or all(map(self._fits, pairs))):
                matches.append(Match(body, pairs, generic))
        return matches

    def operators(
        self, name: str, operands: Sequence[tree.Node]
    ) -> list[tuple[Symbol, Scope | None]]:
        """The generics of an operator or of assignment, each with the type that it is bound to."""
        types = filter(None, (self.entities.of(e, self.scope).type.derived for e in operands))
        bound = [(each, t) for t in types for scope in t.lineage() for each in scope.local(name)]
        return [*((each, None) for each in self.scope.lookup(name)), *bound]

    def operations(self, name: str, operands: Sequence[tree.Node]) -> list[Match]:
        """Their specifics that fit these operands."""
        arguments = [tree.Argument(None, each) for each in operands]
        matches: list[Match] = []
        for holder, symbol in (e for g in self.operators(name, operands) for e in specifics_of(*g)):
            pairs = pair_up(body, arguments, None) if (body := interface_of(symbol)) else None
            if body and pairs is not None and all(map(self._fits, pairs)):
                matches.append(Match(body, pairs, holder, body.dummies[1:] == [symbol.passed]))
        return matches

    def _fits(self, pair: Pair) -> bool:
        dummy, actual = self.entities.of_symbol(pair.dummy), self.actual(pair)
        ignored = pair.dummy.ignored
        is_any_rank = None in (dummy.rank, actual.rank) or "r" in ignored or "a" in ignored
        is_elemental = "elemental" in (pair.dummy.scope.prefixes)
        fits_rank = is_any_rank or dummy.rank == actual.rank or is_elemental
        return fits_rank and dummy.type.accepts(actual.type, ignored)

    def actual(self, pair: Pair) -> Entity:
        return self.entities.of(pair.actual, self.scope)

    def argument_distance(self, pair: Pair) -> float:
        dummy, given = pair.dummy, self.actual(pair).residence
        wanted = dummy.residence or (
            dummy.scope.side != "host" and self.entities.residence_of(dummy)
        )
        if not dummy.is_variable:
            return 0
        distances = _DISTANCES.get(wanted or None, {})
        if given in distances:
            return distances[given]
        is_ignored = "d" in dummy.ignored or "a" in dummy.ignored
        is_ignored |= "m" in dummy.ignored and "managed" in (wanted, given)
        return _TOLERATED if is_ignored or "value" in dummy.attributes else math.inf

    def distance(self, match: Match, is_launch: bool) -> float:
        side = match.procedure.side
        if self.is_device_code and not is_launch:
            unlike = (
                p.dummy.residence not in (None, self.actual(p).residence) for p in match.pairs
            )
            return sum(unlike) if side in ("device", "host_device") else math.inf
        is_wrong_side = side == "device" or (side in KERNELS) != is_launch
        return sum(map(self.argument_distance, match.pairs), self.WRONG_SIDE * is_wrong_side)
