"""What a dialect can tell the parser and the printer about its types and attributes."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple, Self

from xdsl.dialects.builtin import UnitAttr
from xdsl.ir import Attribute, Data, OpaqueSyntaxAttribute, ParametrizedAttribute
from xdsl.parser import AttrParser
from xdsl.printer import Printer

UNIT = UnitAttr()


class Aliased:
    """Mixin for an attribute that is printed once, above the module, and then by name."""

    def alias(self) -> str | None:
        """The name before numbering, such as `tbaa_tag`."""
        raise NotImplementedError


class NamedType:
    """Mixin for a type whose identity is its name, so that its body may refer to itself.

    The body is no IRDL parameter, so such a type is parsed whole instead of as parameters.
    """

    @classmethod
    def parse_type(cls, parser: AttrParser) -> Self:
        """Parses what follows the mnemonic."""
        raise NotImplementedError

    @classmethod
    def parsed_so_far(cls, parser: AttrParser) -> dict[str, Self]:
        """This parser's types by name. All spellings of a name must give one object."""
        return vars(parser).setdefault(f"_types_of_{cls.__name__}", {})


@contextmanager
def printing_body(printer: Printer, name: str) -> Iterator[bool]:
    """Yields False inside the body of the type `name`, where just the name is to be printed."""
    open_names: set[str] = vars(printer).setdefault("open_types", set())
    if name in open_names:
        yield False
        return
    open_names.add(name)
    try:
        yield True
    finally:
        open_names.remove(name)


class AttributeSyntax(NamedTuple):
    """The text after the mnemonic, for an attribute that xDSL spells unlike MLIR."""

    parse: Callable[[AttrParser], Attribute]
    print: Callable[[Printer, Any], None]


ATTRIBUTE_SYNTAX: dict[type[Attribute], AttributeSyntax] = {}


def parse_stripped(parser: AttrParser, cls: type[Attribute]) -> Any:
    """Parses a dialect's attribute or type with or without its `#dialect.mnemonic`."""
    start = parser.pos
    if next_token(parser)[:1] in ("#", "!"):
        attr = parser.parse_attribute()
        if not isinstance(attr, cls):
            parser.raise_error(f"expected a '{cls.name}'", start)
        return attr
    if (syntax := ATTRIBUTE_SYNTAX.get(cls)) is not None:
        return syntax.parse(parser)
    if issubclass(cls, ParametrizedAttribute):
        return cls.new(cls.parse_parameters(parser))
    assert issubclass(cls, Data)
    return cls.new(cls.parse_parameter(parser))


def print_parameters(printer: Printer, attr: Attribute) -> None:
    """Prints what follows the mnemonic."""
    if (syntax := ATTRIBUTE_SYNTAX.get(type(attr))) is not None:
        syntax.print(printer, attr)
    elif isinstance(attr, Data):
        attr.print_parameter(printer)
    elif isinstance(attr, ParametrizedAttribute):
        attr.print_parameters(printer)


def print_stripped(printer: Printer, attr: Attribute) -> None:
    """Prints a dialect's attribute or type without its mnemonic, unless it has an alias."""
    has_alias = isinstance(attr, Aliased) and attr.alias() is not None
    if has_alias and not isinstance(attr, OpaqueSyntaxAttribute):
        printer.print_attribute(attr)
    else:
        print_parameters(printer, attr)


def parse_memoised(parser: AttrParser, parse: Callable[[], Attribute]) -> Attribute:
    """Runs `parse` on a nested `keyword<...>`, once per spelling and within the nesting limit."""
    memoised = getattr(parser, "_memoised", None)
    return parse() if memoised is None else memoised(parse)


def next_token(parser: AttrParser) -> str:
    """The text of the token that the parser is about to read."""
    return parser._current_token.text  # pyright: ignore[reportPrivateUsage]
