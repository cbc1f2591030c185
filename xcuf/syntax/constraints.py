"""IRDL constraints that carry MLIR's wording, and those that also give a property its text."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import Any, Generic, Self

from typing_extensions import TypeVar
from xdsl.dialects.builtin import (
    DenseArrayBase,
    IndexType,
    IntegerAttr,
    IntegerType,
    StringAttr,
    SymbolRefAttr,
    i32,
    i64,
)
from xdsl.ir import Attribute, TypeAttribute
from xdsl.irdl import AttrConstraint, VerificationContext
from xdsl.parser import AttrParser
from xdsl.printer import Printer
from xdsl.utils.exceptions import VerifyException

from xcuf.syntax.dense import literal_value
from xcuf.syntax.hooks import next_token, parse_stripped, print_stripped

_AttrT = TypeVar("_AttrT", bound=Attribute, default=Attribute, covariant=True)


class Described(AttrConstraint[_AttrT], Generic[_AttrT]):
    """A predicate with the summary that ODS gives it.

    A failure reads `operand #0 must be SUMMARY, but got 'TYPE'`.
    """

    def __init__(self, summary: str, accepts: Callable[[Any], bool]) -> None:
        self.summary = summary
        self.accepts = accepts

    __eq__ = object.__eq__  # pyright: ignore[reportAssignmentType]
    __hash__ = object.__hash__

    def verify(self, attr: Attribute, constraint_context: VerificationContext) -> None:
        if not self.accepts(attr):
            raise VerifyException(f"must be {self.summary}, but got '{attr}'")

    def mapping_type_vars(self, type_var_mapping: Mapping[Any, Any]) -> Self:
        return self


def one_of(summary: str, *classes: type[Attribute]) -> Described[Attribute]:
    return Described(summary, lambda attr: isinstance(attr, classes))


class Spelled(Described[_AttrT], Generic[_AttrT]):
    """A constraint that also says how `$property` is written in an assembly format."""

    def parse_optional(self, parser: AttrParser) -> Attribute | None:
        return parser.parse_optional_attribute()

    def print(self, printer: Printer, attr: Any) -> None:
        printer.print_attribute(attr)


class IntegerOf(Spelled[IntegerAttr[Any]]):
    """An integer of a fixed type, written without it. ODS calls these `I64Attr` and so on."""

    def __init__(self, type: IntegerType | IndexType, summary: str | None = None) -> None:
        width = "index" if isinstance(type, IndexType) else f"{type.bitwidth}-bit integer"
        super().__init__(summary or f"{width} attribute", self._accepts)
        self.type = type

    def _accepts(self, attr: Attribute) -> bool:
        return isinstance(attr, IntegerAttr) and attr.type == self.type

    def parse_optional(self, parser: AttrParser) -> Attribute | None:
        if (value := parser.parse_optional_integer()) is None:
            return None
        return IntegerAttr(literal_value(str(int(value)), self.type), self.type)

    def print(self, printer: Printer, attr: IntegerAttr[Any]) -> None:
        printer.print_int(attr.value.data, attr.type)


class IntegerEnum(IntegerOf):
    """An integer that is written as a keyword, such as a comparison's predicate."""

    def __init__(
        self,
        keywords: Sequence[str] | Mapping[int, str],
        type: IntegerType = i64,
        quoted: bool = False,
    ) -> None:
        self.keywords = dict(keywords if isinstance(keywords, Mapping) else enumerate(keywords))
        self.values = {keyword: value for value, keyword in self.keywords.items()}
        self.quoted = quoted
        super().__init__(type, f"one of {', '.join(self.values)}")

    def _accepts(self, attr: Any) -> bool:
        return super()._accepts(attr) and attr.value.data in self.keywords

    def attr(self, keyword: str) -> IntegerAttr[Any]:
        return IntegerAttr(self.values[keyword], self.type)

    def keyword(self, attr: IntegerAttr[Any]) -> str:
        return self.keywords[attr.value.data]

    def parse_optional(self, parser: AttrParser) -> Attribute | None:
        if next_token(parser).strip('"') not in self.values:
            return None
        return self.attr(parser.parse_identifier_or_str_literal())

    def print(self, printer: Printer, attr: IntegerAttr[Any]) -> None:
        keyword = self.keyword(attr)
        printer.print_string(f'"{keyword}"' if self.quoted else keyword)


class IntegerArray(Spelled[DenseArrayBase[IntegerType]]):
    """An `array<i64: 1, 2>` that is written `[1, 2]`."""

    def __init__(self, type: IntegerType) -> None:
        super().__init__(
            f"i{type.bitwidth} dense array attribute",
            lambda attr: isinstance(attr, DenseArrayBase) and attr.elt_type == type,
        )
        self.type = type

    def parse_optional(self, parser: AttrParser) -> Attribute | None:
        if next_token(parser) != "[":
            return parser.parse_optional_attribute() if next_token(parser) == "array" else None
        values = parser.parse_comma_separated_list(parser.Delimiter.SQUARE, parser.parse_integer)
        return DenseArrayBase.from_list(self.type, values)

    def print(self, printer: Printer, attr: DenseArrayBase[IntegerType]) -> None:
        with printer.in_square_brackets():
            printer.print_list(attr.get_values(), lambda v: printer.print_int(v, self.type))


class Stripped(Spelled[_AttrT], Generic[_AttrT]):
    """A dialect's attribute without its `#dialect.mnemonic`, the default for such properties."""

    def __init__(self, cls: type[_AttrT]) -> None:
        super().__init__(f"a '{cls.name}'", lambda attr: isinstance(attr, cls))
        self.cls = cls

    def parse_optional(self, parser: AttrParser) -> Attribute | None:
        token = next_token(parser)
        is_keyword = token in tuple(getattr(self.cls, "enum", ()))
        if is_keyword or token == "<" or token.startswith("#"):
            return parse_stripped(parser, self.cls)
        return None

    def print(self, printer: Printer, attr: Attribute) -> None:
        print_stripped(printer, attr)


class _SymbolName(Spelled[StringAttr]):
    def parse_optional(self, parser: AttrParser) -> Attribute | None:
        return parser.parse_optional_symbol_name()

    def print(self, printer: Printer, attr: StringAttr) -> None:
        printer.print_symbol_name(attr)


class _TypeValue(Spelled[Attribute]):
    def parse_optional(self, parser: AttrParser) -> Attribute | None:
        return parser.parse_optional_type()


I32_ATTR = IntegerOf(i32, "32-bit signless integer attribute")
I64_ATTR = IntegerOf(i64, "64-bit signless integer attribute")
INDEX_ATTR = IntegerOf(IndexType())
I32_ARRAY = IntegerArray(i32)
I64_ARRAY = IntegerArray(i64)
SYMBOL_NAME = _SymbolName("string attribute", lambda attr: isinstance(attr, StringAttr))
"""A string that is written `@name`."""
TYPE_ATTR = _TypeValue("any type attribute", lambda attr: isinstance(attr, TypeAttribute))
FLAT_SYMBOL_REF = Spelled[SymbolRefAttr](
    "flat symbol reference attribute",
    lambda attr: isinstance(attr, SymbolRefAttr) and not attr.nested_references.data,
)
