"""The elements of an assembly format. Each can parse its piece of text and print it."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from enum import Enum
from typing import Any

from xdsl.ir import Attribute, Block, Operation, Region
from xdsl.parser import Parser
from xdsl.printer import Printer

from xcuf.syntax import custom
from xcuf.syntax.constraints import Spelled
from xcuf.syntax.hooks import UNIT, next_token, parse_stripped, print_stripped


class Arity(Enum):
    ONE = 1
    OPTIONAL = 2
    MANY = 3


class Parsed:
    """What has been read of an op, by the name of its IRDL field."""

    def __init__(self) -> None:
        self.parts: dict[str, Sequence[Any]] = {}
        """Unresolved operands, regions and successors."""
        self.types: dict[str, Sequence[Attribute]] = {}
        self.entries: dict[str, Attribute] = {}
        """Properties and attributes."""


class View:
    """An op's operands, results, regions and successors, by the name of their IRDL field."""

    def __init__(self, op: Operation, parts: Mapping[str, Sequence[Any]]) -> None:
        self.op = op
        self.parts = parts


class Element:
    space = ""
    """Printed before the element. It follows from the elements around it."""

    def parse(self, parser: Parser, parsed: Parsed) -> None:
        raise NotImplementedError

    def parse_optional(self, parser: Parser, parsed: Parsed) -> bool:
        """Parses the element, if it is there, at the head of an optional group."""
        raise NotImplementedError

    def print(self, printer: Printer, view: View) -> None:
        raise NotImplementedError

    def is_present(self, view: View) -> bool:
        return False


class Literal(Element):
    def __init__(self, text: str) -> None:
        self.text = text

    def parse(self, parser: Parser, parsed: Parsed) -> None:
        if self.text.strip():
            parser.parse_characters(self.text)

    def parse_optional(self, parser: Parser, parsed: Parsed) -> bool:
        return parser.parse_optional_characters(self.text) is not None

    def print(self, printer: Printer, view: View) -> None:
        printer.print_string(self.space + self.text)


class Variable(Element):
    """A list of like items. Subclasses say what an item is and where the list is kept."""

    noun = ""

    def __init__(self, name: str, arity: Arity) -> None:
        self.name = name
        self.arity = arity

    def parse_item(self, parser: Parser) -> Any:
        """One item, or None if none starts here."""
        raise NotImplementedError

    def print_item(self, printer: Printer, item: Any) -> None:
        raise NotImplementedError

    def items(self, view: View) -> Sequence[Any]:
        return view.parts[self.name]

    def store(self, parsed: Parsed, items: Sequence[Any]) -> None:
        parsed.parts[self.name] = items

    def stored(self, parsed: Parsed) -> Sequence[Any]:
        return parsed.parts.get(self.name, ())

    def parse_optional(self, parser: Parser, parsed: Parsed) -> bool:
        items = [] if (first := self.parse_item(parser)) is None else [first]
        while items and self.arity is Arity.MANY and parser.parse_optional_characters(","):
            if (item := self.parse_item(parser)) is None:
                parser.raise_error(f"expected {self.noun}")
            items.append(item)
        self.store(parsed, items)
        return bool(items)

    def parse(self, parser: Parser, parsed: Parsed) -> None:
        if not self.parse_optional(parser, parsed) and self.arity is Arity.ONE:
            parser.raise_error(f"expected {self.noun}")

    def print(self, printer: Printer, view: View) -> None:
        separator = self.space
        items = self.items(view)
        if not items:
            printer.print_string(separator)
        for item in items:
            printer.print_string(separator)
            self.print_item(printer, item)
            separator = ", "

    def is_present(self, view: View) -> bool:
        return bool(self.items(view))

    def to_argument(self, items: Sequence[Any]) -> Any:
        """The form in which a custom directive sees the items."""
        return items if self.arity is Arity.MANY else items[0] if items else None

    def from_argument(self, argument: Any) -> Sequence[Any]:
        if argument is None:
            return ()
        return argument if self.arity is Arity.MANY else (argument,)


class Values(Variable):
    noun = "an SSA operand"

    def parse_item(self, parser: Parser) -> Any:
        return parser.parse_optional_unresolved_operand()

    def print_item(self, printer: Printer, item: Any) -> None:
        printer.print_ssa_value(item)


class TypesOf(Variable):
    noun = "a type"
    stripped_class: type[Attribute] | None = None

    def parse_item(self, parser: Parser) -> Any:
        if self.stripped_class and next_token(parser) == "<":
            return parse_stripped(parser, self.stripped_class)
        return parser.parse_optional_type()

    def print_item(self, printer: Printer, item: Any) -> None:
        if self.stripped_class and "<" in str(item):
            print_stripped(printer, item)
        else:
            printer.print_attribute(item)

    def items(self, view: View) -> Sequence[Any]:
        return [value.type for value in view.parts[self.name]]

    def store(self, parsed: Parsed, items: Sequence[Any]) -> None:
        parsed.types[self.name] = items

    def stored(self, parsed: Parsed) -> Sequence[Any]:
        return parsed.types.get(self.name, ())


class Successors(Variable):
    noun = "a block name"

    def parse_item(self, parser: Parser) -> Any:
        return parser.parse_optional_successor()

    def print_item(self, printer: Printer, item: Any) -> None:
        printer.print_block_name(item)


class Regions(Variable):
    noun = "'{' to begin a region"
    implicit_terminator: type[Operation] | None = None
    needs_block = False

    def parse_item(self, parser: Parser) -> Any:
        if (region := parser.parse_optional_region()) is not None:
            if self.implicit_terminator:
                custom.ensure_terminator(region, self.implicit_terminator)
            elif self.needs_block and region.first_block is None:
                region.add_block(Block())
        return region

    def print_item(self, printer: Printer, item: Region) -> None:
        last = item.first_block and item.first_block.last_op
        is_implied = self.implicit_terminator and last and not (last.operands or last.attributes)
        custom.print_region(printer, item, arguments=True, terminator=not is_implied)

    def is_present(self, view: View) -> bool:
        return any(region.first_block is not None for region in self.items(view))


class Property(Variable):
    noun = "an attribute value"

    def __init__(
        self, name: str, arity: Arity, spelling: Spelled[Any] | None, default: Attribute | None
    ) -> None:
        super().__init__(name, arity)
        self.spelling = spelling
        self.default = default
        if spelling is not None:
            self.noun = spelling.summary

    def parse_item(self, parser: Parser) -> Any:
        if self.spelling is None:
            return parser.parse_optional_attribute()
        return self.spelling.parse_optional(parser)

    def print_item(self, printer: Printer, item: Any) -> None:
        if self.spelling is None:
            printer.print_attribute(item)
        else:
            self.spelling.print(printer, item)

    def items(self, view: View) -> Sequence[Any]:
        value = view.op.get_attr_or_prop(self.name)
        value = self.default if value is None else value
        return () if value is None else (value,)

    def store(self, parsed: Parsed, items: Sequence[Any]) -> None:
        if items:
            parsed.entries[self.name] = items[0]

    def stored(self, parsed: Parsed) -> Sequence[Any]:
        return (parsed.entries[self.name],) if self.name in parsed.entries else ()

    def is_present(self, view: View) -> bool:
        return any(item != self.default for item in self.items(view))


class Flag(Property):
    """A unit property, which has no text: the group that it anchors says that it is set."""

    def parse_item(self, parser: Parser) -> Any:
        return UNIT

    def print(self, printer: Printer, view: View) -> None:
        pass


class FunctionalType(Element):
    def __init__(self, inputs: TypesOf, outputs: TypesOf) -> None:
        self.inputs = inputs
        self.outputs = outputs

    def parse(self, parser: Parser, parsed: Parsed) -> None:
        inputs = parser.parse_comma_separated_list(parser.Delimiter.PAREN, parser.parse_type)
        self.inputs.store(parsed, inputs)
        parser.parse_characters("->")
        self.outputs.store(parsed, custom.parse_result_types(parser))

    def print(self, printer: Printer, view: View) -> None:
        printer.print_string(self.space + "(")
        custom.print_types(printer, self.inputs.items(view))
        printer.print_string(") -> ")
        custom.print_result_types(printer, self.outputs.items(view))

    def is_present(self, view: View) -> bool:
        return self.inputs.is_present(view) or self.outputs.is_present(view)


class Dictionary(Element):
    """`attr-dict`, `attr-dict-with-keyword` or `prop-dict`."""

    def __init__(self, directive: str, elided: set[str], defaults: Mapping[str, Attribute]) -> None:
        self.has_keyword = directive == "attr-dict-with-keyword"
        self.holds_properties = directive == "prop-dict"
        self.skips_properties = False
        self.elided = elided
        self.defaults = defaults

    def parse(self, parser: Parser, parsed: Parsed) -> None:
        if self.holds_properties:
            parsed.entries |= parser.parse_optional_properties_dict()
        else:
            parsed.entries |= custom.parse_attr_dict(parser, self.has_keyword)

    def print(self, printer: Printer, view: View) -> None:
        op = view.op
        elided = self.elided.union(
            name for name, value in self.defaults.items() if op.properties.get(name) == value
        )
        if not self.holds_properties:
            elided.update(op.properties if self.skips_properties else ())
            custom.print_attr_dict(printer, op, elided, self.has_keyword)
        elif shown := {name: value for name, value in op.properties.items() if name not in elided}:
            printer.print_string(" <")
            printer.print_attr_dict(shown)
            printer.print_string(">")


class Custom(Element):
    def __init__(self, directive: Any, arguments: Sequence[tuple[Variable, bool]]) -> None:
        self.directive = directive
        self.arguments = [variable for variable, _ in arguments]
        self.inputs = [variable for variable, is_reference in arguments if is_reference]
        self.outputs = [variable for variable, is_reference in arguments if not is_reference]

    def parse_optional(self, parser: Parser, parsed: Parsed) -> bool:
        inputs = (variable.to_argument(variable.stored(parsed)) for variable in self.inputs)
        if (values := self.directive.parse(parser, *inputs)) is None:
            return False
        for variable, value in zip(self.outputs, values, strict=True):
            variable.store(parsed, variable.from_argument(value))
        return True

    def parse(self, parser: Parser, parsed: Parsed) -> None:
        self.parse_optional(parser, parsed)

    def print(self, printer: Printer, view: View) -> None:
        printer.print_string(self.space)
        self.directive.print(printer, *(v.to_argument(v.items(view)) for v in self.arguments))

    def is_present(self, view: View) -> bool:
        return any(variable.is_present(view) for variable in self.outputs)


class OptionalGroup(Element):
    def __init__(self, then: list[Element], anchor: Element, otherwise: list[Element]) -> None:
        self.then = then
        self.anchor = anchor
        self.otherwise = otherwise
        self.guarded_by_else = anchor not in then

    def parse(self, parser: Parser, parsed: Parsed) -> None:
        head, *rest = (e for e in self.then if not isinstance(e, Literal) or e.text.strip())
        for element in rest if head.parse_optional(parser, parsed) else self.otherwise:
            element.parse(parser, parsed)

    def print(self, printer: Printer, view: View) -> None:
        is_taken = self.anchor.is_present(view) != self.guarded_by_else
        for element in self.then if is_taken else self.otherwise:
            element.print(printer, view)

    def is_present(self, view: View) -> bool:
        return self.anchor.is_present(view)


class Clauses(Element):
    """`oilist`: optional clauses that start with a keyword and come in any order."""

    def __init__(self, clauses: list[list[Element]]) -> None:
        self.clauses = clauses

    def parse(self, parser: Parser, parsed: Parsed) -> None:
        unseen = list(self.clauses)
        while clause := next((c for c in unseen if c[0].parse_optional(parser, parsed)), None):
            unseen.remove(clause)
            for element in clause[1:]:
                element.parse(parser, parsed)

    def print(self, printer: Printer, view: View) -> None:
        for clause in self.clauses:
            if any(element.is_present(view) for element in clause):
                for element in clause:
                    element.print(printer, view)
