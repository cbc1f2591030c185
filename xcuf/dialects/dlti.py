"""MLIR's `dlti` dialect: xDSL's attributes with MLIR's text, old and new."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

from xdsl.dialects import dlti as xdsl_dlti
from xdsl.dialects.builtin import ArrayAttr, IntAttr, StringAttr
from xdsl.ir import Attribute, Dialect, ParametrizedAttribute
from xdsl.irdl import irdl_attr_definition
from xdsl.parser import AttrParser
from xdsl.printer import Printer

from xcuf.syntax.hooks import ATTRIBUTE_SYNTAX, AttributeSyntax

DataLayoutEntryAttr = xdsl_dlti.DataLayoutEntryAttr
DataLayoutSpecAttr = xdsl_dlti.DataLayoutSpecAttr
MapAttr = xdsl_dlti.MapAttr
TargetDeviceSpecAttr = xdsl_dlti.TargetDeviceSpecAttr
TargetSystemSpecAttr = xdsl_dlti.TargetSystemSpecAttr


@irdl_attr_definition
class FunctionPointerAlignmentAttr(ParametrizedAttribute):
    """The alignment of function pointers, in bits."""

    name = "dlti.function_pointer_alignment"

    alignment: IntAttr
    function_dependent: IntAttr

    @classmethod
    def parse_parameters(cls, parser: AttrParser) -> Sequence[Attribute]:
        with parser.in_angle_brackets():
            alignment = parser.parse_integer(allow_boolean=False, allow_negative=False)
            parser.parse_punctuation(",")
            parser.parse_keyword("function_dependent")
            parser.parse_punctuation("=")
            return IntAttr(alignment), IntAttr(int(parser.parse_boolean()))

    def print_parameters(self, printer: Printer) -> None:
        dependent = "true" if self.function_dependent.data else "false"
        printer.print_string(f"<{self.alignment.data}, function_dependent = {dependent}>")


def _parse_entry(parser: AttrParser) -> DataLayoutEntryAttr:
    """`key = value`, or the `#dlti.dl_entry<key, value>` that older versions of MLIR print."""
    text = parser.parse_optional_str_literal()
    key = parser.parse_attribute() if text is None else StringAttr(text)
    if isinstance(key, DataLayoutEntryAttr):
        return key
    parser.parse_punctuation("=")
    return DataLayoutEntryAttr.new((key, parser.parse_attribute()))


def _parse_map(cls: type[xdsl_dlti.DLTIEntryMap], parser: AttrParser) -> Attribute:
    entries = parser.parse_comma_separated_list(
        parser.Delimiter.ANGLE, lambda: _parse_entry(parser)
    )
    return cls.new((ArrayAttr(entries),))


def _print_map(printer: Printer, attr: xdsl_dlti.DLTIEntryMap) -> None:
    attr.print_parameters(printer)


_MAPS = (DataLayoutSpecAttr, MapAttr, TargetDeviceSpecAttr, TargetSystemSpecAttr)
ATTRIBUTE_SYNTAX.update(
    {cls: AttributeSyntax(partial(_parse_map, cls), _print_map) for cls in _MAPS}
)

DIALECT = Dialect("dlti", [], [DataLayoutEntryAttr, FunctionPointerAlignmentAttr, *_MAPS])
