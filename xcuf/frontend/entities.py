"""The type, rank and residence of an expression, as far as declarations tell them.

Flang has the last word on types. What is not known here is None, and matches anything.
"""

from __future__ import annotations

import itertools
from dataclasses import dataclass, field
from typing import NamedTuple

from xcuf.frontend import intrinsics, tree
from xcuf.frontend.constants import integer_value, literal_kind
from xcuf.frontend.expression_parser import LOGICAL_OPERATORS, RELATIONS
from xcuf.frontend.symbols import DEVICE_PROCEDURES, Kind, Scope, Symbol

ON_DEVICE = ("device", "constant", "shared")
"""The residences that the host cannot address."""
_NUMERIC = ("integer", "real", "complex")
_SYNONYMS = {
    "double precision": ("real", 8),
    "double complex": ("complex", 8),
    "byte": ("integer", 1),
}


class Type(NamedTuple):
    category: str | None = None
    """An intrinsic type, `type` or `class`."""
    kind: int | None = None
    derived: Scope | None = None

    def accepts(self, actual: Type, ignored: str) -> bool:
        """Whether an actual argument may have the type that this dummy argument wants."""
        if self.category is None or actual.category is None or "t" in ignored or "a" in ignored:
            return True
        if self.category not in ("type", "class"):
            is_same_kind = None in (self.kind, actual.kind) or self.kind == actual.kind
            return self.category == actual.category and (is_same_kind or "k" in ignored)
        if self.derived is None or actual.derived is None:
            return self.derived is None or actual.category in ("type", "class")
        if self.category == "class":
            return self.derived in actual.derived.lineage()
        return self.derived.name == actual.derived.name


class Entity(NamedTuple):
    type: Type = Type()
    rank: int | None = None
    residence: str | None = None
    symbol: Symbol | None = None
    """Of a designator: that of its last name."""
    variable: Symbol | None = None
    """Of a designator: that of its first name."""


@dataclass
class Entities:
    default_integer: int = 4
    default_real: int = 4
    allocatables: str | None = None
    """The residence that a flag gives to allocatable arrays."""
    _known: dict[tree.Node, Entity] = field(default_factory=dict)

    def type_of(self, spec: tree.TypeSpec | None, scope: Scope) -> Type:
        if spec is None:
            return Type()
        if spec.category in ("type", "class"):
            return Type(spec.category, None, spec.derived and scope.find_type(spec.derived.name))
        if spec.category in _SYNONYMS:
            return Type(*_SYNONYMS[spec.category])
        if spec.kind is None:
            return self.default(spec.category)
        kind = spec.kind if isinstance(spec.kind, int) else integer_value(spec.kind, scope)
        return Type(spec.category, kind)

    def default(self, category: str) -> Type:
        kinds = {"real": self.default_real, "complex": self.default_real, "character": 1}
        return Type(category, kinds.get(category, self.default_integer))

    def residence_of(self, symbol: Symbol) -> str | None:
        """With what the language and the flags imply."""
        scope = symbol.scope
        if not symbol.is_variable or "value" in symbol.attributes:
            return None
        if symbol.residence or symbol.name == scope.result:
            return symbol.residence
        if scope.kind is not Kind.TYPE and scope.side != "host":
            return "device" if scope.side in DEVICE_PROCEDURES else None
        is_text = symbol.type is not None and symbol.type.category == "character"
        is_array = "allocatable" in symbol.attributes and symbol.shape is not None
        return self.allocatables if is_array and not is_text and not scope.is_stored else None

    def of_symbol(self, symbol: Symbol) -> Entity:
        scope = symbol.scope
        if scope.kind is Kind.CONSTRUCT and symbol.value and scope.parent:
            entity = self.of(symbol.value, scope.parent)
            if symbol.type:
                entity = entity._replace(type=self.type_of(symbol.type, scope))
            return entity._replace(rank=None) if scope.name == "select rank" else entity
        if not symbol.is_variable and "parameter" not in symbol.attributes:
            return Entity(symbol=symbol)
        shape = symbol.shape or ()
        is_any_rank = any(isinstance(d.value, tree.Literal) and d.value.text == ".." for d in shape)
        type = self.type_of(symbol.type or scope.implicit_type(symbol.name), scope)
        rank = None if is_any_rank else len(shape)
        return Entity(type, rank, self.residence_of(symbol), symbol, symbol)

    def of(self, node: tree.Node, scope: Scope) -> Entity:
        if (entity := self._known.get(node)) is None:
            entity = self._known[node] = self._infer(node, scope)
        return entity

    def note_result(self, call: tree.Node, function: Scope) -> None:
        """Once a generic reference is known to mean `function`."""
        self._known[call] = self._result(function)

    def _result(self, function: Scope) -> Entity:
        if function.result is None:
            return Entity()
        result = self.of_symbol(function.declare(function.result))
        rank = None if "elemental" in function.prefixes else result.rank
        return Entity(result.type, rank, result.residence)

    def _infer(self, node: tree.Node, scope: Scope) -> Entity:
        match node:
            case tree.Name(name):
                if found := scope.lookup(name):
                    return self.of_symbol(found[0])
                return Entity(self.type_of(scope.implicit_type(name), scope), 0)
            case tree.Literal(category) if category != "*" and node.text[0] not in "bozxBOZX":
                has_kind = "_" in node.text and category != "character"
                kind = literal_kind(node, scope)
                return Entity(
                    Type(category, kind) if kind or has_kind else self.default(category), 0
                )
            case tree.Component():
                return self._component(node, scope)
            case tree.Apply():
                return self._apply(node, scope)
            case tree.Parentheses([inner]):
                return Entity(*self.of(inner, scope)[:2])
            case tree.Parentheses():
                return Entity(Type("complex"), 0)
            case tree.Constructor(spec, items):
                type = self.of(items[0], scope).type if items else Type()
                return Entity(self.type_of(spec, scope) if spec else type, 1)
            case tree.ImpliedDo([first, *_]):
                return Entity(self.of(first, scope).type, 1)
            case tree.Operation():
                return self._operation(node, scope)
        return Entity()

    def _component(self, node: tree.Component, scope: Scope) -> Entity:
        base = self.of(node.base, scope)
        if base.type.category == "complex" and node.name in ("re", "im"):
            return base._replace(type=Type("real", base.type.kind))
        lineage = [*base.type.derived.lineage()] if base.type.derived else []
        for each, parent in itertools.pairwise(lineage):
            if each.extends == node.name:
                return base._replace(type=Type("type", None, parent))
        if not lineage or (symbol := lineage[0].member(node.name)) is None:
            return Entity()
        part = self.of_symbol(symbol)
        rank = None if base.rank is None else base.rank or part.rank
        is_apart = symbol.has_descriptor and base.residence not in ON_DEVICE
        residence = part.residence or (None if is_apart else base.residence)
        return Entity(part.type, rank, residence, symbol, base.variable)

    def _apply(self, node: tree.Apply, scope: Scope) -> Entity:
        base = self.of(node.base, scope)
        symbol, values = base.symbol, [each.value for each in node.arguments]
        is_substring = any(isinstance(each, tree.Triplet) for each in values)
        is_array = base.rank != 0 if symbol is None or symbol.shape is None else True
        if isinstance(node.base, tree.Apply | tree.Literal) or (is_substring and not is_array):
            return base
        if is_array and base.type.category is not None:
            ranks = [1 if isinstance(v, tree.Triplet) else self.of(v, scope).rank for v in values]
            outer = (
                self.of(node.base.base, scope).rank if isinstance(node.base, tree.Component) else 0
            )
            rank = None if None in ranks else outer or sum(each or 0 for each in ranks)
            return base._replace(rank=rank)
        if symbol and symbol.is_type:
            return Entity(Type("type", None, symbol.body), 0)
        if symbol and (body := interface_of(symbol)):
            return self._result(body)
        if not isinstance(node.base, tree.Name) or (symbol and symbol.specifics is not None):
            return Entity()
        if is_intrinsic(node.base.name, scope):
            category = intrinsics.RESULTS[node.base.name]
            if category == "argument" and values:
                category = self.of(values[0], scope).type.category
                category = None if category == "complex" else category
            return Entity(Type(category or None))
        return Entity(self.type_of(symbol.type, symbol.scope), 0) if symbol else Entity()

    def _operation(self, node: tree.Operation, scope: Scope) -> Entity:
        operands = [self.of(each, scope) for each in node.operands]
        categories = [each.type.category for each in operands]
        if any(each in (None, "type", "class") for each in categories):
            return Entity()
        ranks = [each.rank for each in operands]
        rank = next(filter(None, ranks), None if None in ranks else 0)
        operator = node.operators[0].name
        if operator in LOGICAL_OPERATORS and operator != ".eqv." and {*categories} == {"integer"}:
            return Entity(Type("integer"), rank)
        if operator in RELATIONS or operator in LOGICAL_OPERATORS:
            return Entity(Type("logical"), rank)
        if operator == "//":
            return Entity(Type("character"), rank)
        if operator[0] == "." or not all(each in _NUMERIC for each in categories):
            return Entity()
        category = next(each for each in reversed(_NUMERIC) if each in categories)
        kinds = [
            each.type.kind
            for each in operands
            if category == "integer" or each.type.category != "integer"
        ]
        return Entity(Type(category, None if None in kinds else max(k or 0 for k in kinds)), rank)


def interface_of(symbol: Symbol) -> Scope | None:
    """The scope of the dummy arguments of a procedure, a procedure pointer or a binding."""
    found, seen = symbol, set[Symbol]()
    while found is not None and found.interface and found not in seen:
        seen.add(found)
        found = found.scope.find(found.interface)
    return found.body if found and found.body and found.body.is_procedure else None


def is_intrinsic(name: str, scope: Scope) -> bool:
    symbol = scope.find(name) if name in intrinsics.RESULTS else None
    if symbol is None:
        return name in intrinsics.RESULTS
    is_typed_only = symbol.is_variable and symbol.shape is None and not symbol.is_dummy
    return "intrinsic" in symbol.attributes or (
        is_typed_only and symbol.scope.kind is not Kind.CONSTRUCT
    )
