"""Parses and prints whole ops by their assembly format."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from xdsl.ir import Attribute, Operation, Region
from xdsl.irdl import VarConstraint
from xdsl.parser import Parser
from xdsl.printer import Printer
from xdsl.traits import SameOperandsAndResultType
from xdsl.utils.exceptions import VerifyException

from xcuf.syntax.custom import OPERAND_SEGMENTS, create_op, segment_sizes
from xcuf.syntax.formats.elements import Arity, Parsed, View
from xcuf.syntax.formats.grammar import FormatReader, arity_of, element_constraint

if TYPE_CHECKING:
    from xcuf.syntax.op import OpSyntax

_RESULT_SEGMENTS = "resultSegmentSizes"


class _Fields:
    """The operands, results, regions or successors that an op declares."""

    def __init__(self, definitions: Sequence[tuple[str, Any]]) -> None:
        self.definitions = dict(definitions)
        self.arities = {name: arity_of(definition) for name, definition in definitions}
        self.fixed = sum(arity is Arity.ONE for arity in self.arities.values())

    def split(self, items: Sequence[Any], segments: Any = None) -> dict[str, Sequence[Any]]:
        if segments is not None:
            sizes = segments.get_values()
        else:
            share = (len(items) - self.fixed) // (len(self.arities) - self.fixed or 1)
            sizes = [1 if arity is Arity.ONE else share for arity in self.arities.values()]
        parts: dict[str, Sequence[Any]] = {}
        start = 0
        for name, size in zip(self.arities, sizes, strict=True):
            parts[name] = items[start : start + size]
            start += size
        return parts


class Format:
    def __init__(self, syntax: OpSyntax) -> None:
        self.syntax = syntax
        self.elements = FormatReader(syntax).read()
        definition = syntax.cls.get_irdl_definition()
        self.entries = definition.properties.keys() | definition.attributes.keys()
        self.operands = _Fields(definition.operands)
        self.results = _Fields(definition.results)
        self.regions = _Fields(definition.regions)
        self.successors = _Fields(definition.successors)
        values = self.operands.definitions | self.results.definitions
        constraints = {name: element_constraint(value) for name, value in values.items()}
        all_alike = syntax.cls.has_trait(SameOperandsAndResultType)
        self.type_variables = {
            name: "" if all_alike else constraint.name
            for name, constraint in constraints.items()
            if all_alike or isinstance(constraint, VarConstraint)
        }
        self.fixed_types: dict[str, Attribute] = {
            name: constraint.infer(None)
            for name, constraint in constraints.items()
            if not constraint.variables() and constraint.can_infer(set())
        }

    def print(self, op: Operation, printer: Printer) -> None:
        operands, results = tuple(op.operands), tuple(op.results)
        parts: dict[str, Sequence[Any]] = {
            "operands": operands,
            "results": results,
            **self.operands.split(operands, op.get_attr_or_prop(OPERAND_SEGMENTS)),
            **self.results.split(results, op.get_attr_or_prop(_RESULT_SEGMENTS)),
        }
        if self.regions.arities or self.successors.arities:
            successors = tuple(op.successors)
            parts |= {"regions": op.regions, "successors": successors}
            parts |= self.regions.split(op.regions) | self.successors.split(successors)
        view = View(op, parts)
        for element in self.elements:
            element.print(printer, view)

    def parse(self, parser: Parser) -> Any:
        start, parsed = parser.pos, Parsed()
        for element in self.elements:
            element.parse(parser, parsed)
        parts, types, entries = parsed.parts, parsed.types, parsed.entries
        for name, value in self.syntax.defaults.items():
            entries.setdefault(name, value)

        operands = parts.get("operands")
        if operands is None:
            groups = [parts.get(name, ()) for name in self.operands.arities]
            operands = [operand for group in groups for operand in group]
            if OPERAND_SEGMENTS in self.entries:
                entries[OPERAND_SEGMENTS] = segment_sizes(*map(len, groups))
        else:
            parts |= self.operands.split(operands, entries.get(OPERAND_SEGMENTS))
        if "operands" not in types or "results" not in types:
            self._complete_types(parser, parsed, start)
        if _RESULT_SEGMENTS in self.entries and "results" not in types:
            sizes = (len(types[name]) for name in self.results.arities)
            entries[_RESULT_SEGMENTS] = segment_sizes(*sizes)

        def gather(source: dict[str, Sequence[Any]], whole: str, fields: _Fields) -> Sequence[Any]:
            if whole in source:
                return source[whole]
            return [item for name in fields.arities for item in source.get(name, ())]

        for name, arity in self.regions.arities.items():
            if arity is Arity.ONE and not parts.get(name):
                parts[name] = [Region()]
        operand_types = gather(types, "operands", self.operands)
        if len(operand_types) != len(operands):
            message = f"{len(operands)} operands present, but expected {len(operand_types)}"
            parser.raise_error(message, start)
        return create_op(
            self.syntax.cls,
            entries,
            parser.resolve_operands(operands, operand_types, start),
            gather(types, "results", self.results),
            gather(parts, "regions", self.regions),
            gather(parts, "successors", self.successors),
        )

    def _complete_types(self, parser: Parser, parsed: Parsed, start: int) -> None:
        """Gives each operand and result the types that the text leaves out."""
        types = parsed.types
        if "operands" in types:
            types |= self.operands.split(types["operands"], parsed.entries.get(OPERAND_SEGMENTS))
        if "results" in types and _RESULT_SEGMENTS not in self.entries:
            types |= self.results.split(types["results"])
        counts = {name: len(parsed.parts.get(name, ())) for name in self.operands.arities}
        counts |= {name: int(arity is Arity.ONE) for name, arity in self.results.arities.items()}

        def fill() -> None:
            bound = {
                v: types[name][0] for name, v in self.type_variables.items() if types.get(name)
            }
            for name, count in counts.items():
                if name not in types:
                    type = bound.get(self.type_variables.get(name), self.fixed_types.get(name))  # pyright: ignore
                    if type is not None and count:
                        types[name] = [type] * count

        fill()
        if self.syntax.infer_types is not None:
            try:
                self.syntax.infer_types(types, parsed.entries)
            except VerifyException as error:
                parser.raise_error(str(error), start)
            fill()
        for name, count in counts.items():
            given = types.setdefault(name, ())
            if name in self.operands.arities and count > 1 and len(given) == 1:
                # A hook may give one type for all the values of a variadic operand.
                given = types[name] = [*given] * count if self.syntax.infer_types else given
            if len(given) != count and (name in self.operands.arities or count):
                parser.raise_error(f"expected {count} types for '{name}', got {len(given)}", start)
