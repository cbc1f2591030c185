"""Printing of types, attributes and locations."""

# pyright: reportPrivateUsage=false, reportIncompatibleMethodOverride=false

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from io import StringIO
from typing import Any

from xdsl.dialects import builtin
from xdsl.dialects.builtin import NoneAttr, UnitAttr
from xdsl.ir import Attribute, BuiltinAttribute, TypeAttribute
from xdsl.printer import Printer

from xcuf.syntax import attributes, dense
from xcuf.syntax.aliases import AliasTable, distinct_placeholder
from xcuf.syntax.attr_parser import LOCATIONS
from xcuf.syntax.floats import FORMATS
from xcuf.syntax.hooks import ATTRIBUTE_SYNTAX, Aliased, print_parameters
from xcuf.syntax.lexer import is_bare_identifier, quote

_LONGEST_INLINE_TUPLE = 16


def _alias_name(attr: Attribute) -> str | None:
    if isinstance(attr, Aliased):
        return attr.alias()
    if (name := _BUILTIN_ALIASES.get(type(attr))) is not None:
        return name
    if type(attr) is attributes.DistinctAttr:
        return None if isinstance(attr.referenced, UnitAttr) else "distinct"
    if type(attr) is builtin.TupleType and len(attr.types) > _LONGEST_INLINE_TUPLE:
        return "tuple"
    return None


class AttributePrinter(Printer):
    """Collects text in a list, and remembers the text of each attribute."""

    def __init__(self, exact_floats: bool = False, aliases: bool = True, **flags: bool) -> None:
        super().__init__(StringIO(), **flags)  # pyright: ignore[reportArgumentType]
        self.exact_floats = exact_floats
        self.aliases = AliasTable()
        self.open_types: set[str] = set()
        self._uses_aliases = aliases
        self._pieces: list[str] = []
        self._write = self._pieces.append  # pyright: ignore[reportAttributeAccessIssue]
        self._texts: dict[int, tuple[str, int, Attribute]] = {}
        self._alias_depth = 0

    def print_string(self, text: str, *, indent: int | None = None) -> None:
        if "\n" in text:
            text = text.replace("\n", "\n" + "  " * (self._indent if indent is None else indent))
        self._pieces.append(text)

    def _print_new_line(self, indent: int | None = None, print_message: bool = True) -> None:
        self.print_string("\n", indent=indent)

    def capture(self, print: Callable[..., Any], *arguments: Any) -> str:
        """What `print` would have printed."""
        pieces = self._pieces
        start = len(pieces)
        print(*arguments)
        text = "".join(pieces[start:])
        del pieces[start:]
        return text

    def print_attribute(self, attribute: Attribute) -> None:
        self._pieces.append(self.text_of(attribute))

    def print_stripped(self, attr: Attribute) -> None:
        """Goes through `text_of`, so that `attr` counts as a level in the depth of aliases."""
        text = self.text_of(attr)
        self._write(text.removeprefix(f"#{attr.name}") or text)

    def text_of(self, attr: Attribute) -> str:
        # Inside a recursive type, the text depends on which types are open.
        known = None if self.open_types else self._texts.get(id(attr))
        if known is None:
            outer_depth, self._alias_depth = self._alias_depth, 0
            text = self.capture(
                _PRINTERS.get(type(attr), AttributePrinter._print_other), self, attr
            )
            depth = self._alias_depth + 1 if self._alias_depth else 0
            if self._uses_aliases and (name := _alias_name(attr)):
                depth = depth or 1
                name += "_" * name[-1].isdigit()
                is_attribute = not isinstance(attr, TypeAttribute)
                text = self.aliases.placeholder(name, text, depth, is_attribute)
            known, self._alias_depth = (text, depth, attr), outer_depth
            if not self.open_types:
                self._texts[id(attr)] = known
        if known[1] > self._alias_depth:
            self._alias_depth = known[1]
        return known[0]

    def _print_other(self, attr: Attribute) -> None:
        if isinstance(attr, BuiltinAttribute):
            attr.print_builtin(self)
        elif type(attr) in ATTRIBUTE_SYNTAX:
            self._write(f"{'!' if isinstance(attr, TypeAttribute) else '#'}{attr.name}")
            print_parameters(self, attr)
        else:
            super().print_attribute(attr)

    def print_list(
        self, elems: Iterable[Any], print_fn: Callable[[Any], Any], delimiter: str = ", "
    ) -> None:
        separator = ""
        for element in elems:
            self._write(separator)
            print_fn(element)
            separator = delimiter

    def print_string_literal(self, string: str) -> None:
        self._write(quote(string))

    def print_identifier_or_string_literal(self, string: str | builtin.StringAttr) -> None:
        text = string if isinstance(string, str) else string.data
        self._write(text if is_bare_identifier(text) else quote(text))

    def print_attr_dict(self, attr_dict: Mapping[str, Attribute]) -> None:
        entries: list[str] = []
        for name in sorted(attr_dict):
            key, value = name if is_bare_identifier(name) else quote(name), attr_dict[name]
            entries.append(key if type(value) is UnitAttr else f"{key} = {self.text_of(value)}")
        self._write(f"{{{', '.join(entries)}}}")

    def print_float(self, value: float, type: Any) -> None:
        if (format := FORMATS.get(type.name)) is None:
            super().print_float(value, type)
        else:
            self._write(dense.float_literal(format.from_float(value), type))

    def _print_float_bits(self, attr: attributes.FloatBitsAttr) -> None:
        literal = dense.float_literal(attr.bits.data, attr.type, self.exact_floats)
        self._write(f"{literal} : {self.text_of(attr.type)}")

    def _print_array(self, attr: builtin.ArrayAttr[Attribute]) -> None:
        texts: list[str] = []
        for element in attr.data:
            text = self.text_of(element)
            # In an array, MLIR leaves out the type that a number has by default.
            if type(element) is builtin.IntegerAttr:
                text = text.removesuffix(" : i64")
            elif type(element) is builtin.FloatAttr and not text.startswith("0x"):
                text = text.removesuffix(" : f64")
            texts.append(text)
        self._write(f"[{', '.join(texts)}]")

    def _print_memref(self, type: builtin.MemRefType | builtin.UnrankedMemRefType) -> None:
        text = self.capture(type.print_builtin, self)
        # As in an array, a memory space that is a number goes without its default type.
        self._write(text.removesuffix(" : i64>") + ">" if text.endswith(" : i64>") else text)

    def _print_dense(self, attr: attributes.AnyDenseAttr) -> None:
        self._write(f"{dense.dense_text(attr, self.exact_floats)} : {self.text_of(attr.type)}")

    def _print_dense_array(self, attr: builtin.DenseArrayBase[Any]) -> None:
        texts = dense.scalar_texts(attr.data.data, attr.elt_type)
        elements = f": {', '.join(texts)}" if texts else ""
        self._write(f"array<{self.text_of(attr.elt_type)}{elements}>")

    def _print_distinct(self, attr: attributes.DistinctAttr) -> None:
        referenced = "" if isinstance(attr.referenced, UnitAttr) else self.text_of(attr.referenced)
        self._write(f"distinct[{distinct_placeholder(attr.identity.data)}]<{referenced}>")

    def location_text(self, location: Attribute) -> str:
        """What goes inside `loc(...)`: the location's alias if it has one."""
        return self.text_of(location) if self._uses_aliases else self._location_body(location)

    def _location_body(self, location: Any) -> str:
        match location:
            case builtin.FileLineColLoc():
                file = quote(location.filename.data)
                return f"{file}:{location.line.data}:{location.column.data}"
            case builtin.NameLoc(desc=name, location=child):
                has_child = not isinstance(child, NoneAttr | builtin.UnknownLoc)
                return quote(name.data) + (f"({self.location_text(child)})" if has_child else "")
            case builtin.CallSiteLoc(callee=callee, caller=caller):
                return f"callsite({self.location_text(callee)} at {self.location_text(caller)})"
            case builtin.FusedLoc(metadata=metadata):
                head = "" if isinstance(metadata, NoneAttr) else f"<{self.text_of(metadata)}>"
                parts = map(self.location_text, location.locations.data)  # pyright: ignore
                return f"fused{head}[{', '.join(parts)}]"
            case _:
                return self.capture(location.print_builtin, self).removeprefix("loc(")[:-1]

    def _print_location(self, location: Attribute) -> None:
        self._write(f"loc({self._location_body(location)})")

    def print_inline_location(self, location: Attribute) -> None:
        """A block argument's location. MLIR spells it out, and defines its alias all the same."""
        self.aliases.define_first(self.text_of(location))
        self._print_location(location)


_BUILTIN_ALIASES: dict[type[Attribute], str] = {
    builtin.AffineMapAttr: "map",
    builtin.AffineSetAttr: "set",
    **dict.fromkeys(LOCATIONS, "loc"),
}
_PRINTERS: dict[type[Attribute], Callable[[Any, Any], None]] = {
    builtin.ArrayAttr: AttributePrinter._print_array,
    builtin.MemRefType: AttributePrinter._print_memref,
    builtin.UnrankedMemRefType: AttributePrinter._print_memref,
    builtin.DenseArrayBase: AttributePrinter._print_dense_array,
    builtin.DenseIntOrFPElementsAttr: AttributePrinter._print_dense,
    attributes.PackedElementsAttr: AttributePrinter._print_dense,
    attributes.DistinctAttr: AttributePrinter._print_distinct,
    attributes.FloatBitsAttr: AttributePrinter._print_float_bits,
    **dict.fromkeys(LOCATIONS, AttributePrinter._print_location),
}
