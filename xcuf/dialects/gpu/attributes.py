"""The types and attributes of the gpu dialect."""

from __future__ import annotations

from collections.abc import Sequence
from enum import StrEnum

from xdsl.dialects.builtin import ArrayAttr, DictionaryAttr, NoneAttr, StringAttr
from xdsl.ir import Attribute, ParametrizedAttribute, SpacedOpaqueSyntaxAttribute, TypeAttribute
from xdsl.irdl import irdl_attr_definition
from xdsl.parser import AttrParser
from xdsl.printer import Printer

from xcuf.syntax.enums import KeywordAttr
from xcuf.syntax.hooks import parse_stripped, print_stripped

CONTAINER_MODULE_ATTR = "gpu.container_module"
"""Marks a module that holds device modules and launches their kernels."""
KERNEL_ATTR = "gpu.kernel"
"""Marks a function that the host may launch."""

_ABSENT = NoneAttr()


class Dimension(StrEnum):
    X = "x"
    Y = "y"
    Z = "z"


class AddressSpace(StrEnum):
    GLOBAL = "global"
    WORKGROUP = "workgroup"
    PRIVATE = "private"


@irdl_attr_definition
class AsyncTokenType(ParametrizedAttribute, TypeAttribute):
    """A point in a stream of work, which later work can wait for."""

    name = "gpu.async.token"


ASYNC_TOKEN = AsyncTokenType()


@irdl_attr_definition
class DimensionAttr(KeywordAttr[Dimension], SpacedOpaqueSyntaxAttribute):
    """One axis of a grid, a cluster or a block."""

    name = "gpu.dim"


@irdl_attr_definition
class AddressSpaceAttr(KeywordAttr[AddressSpace]):
    """The memory that a pointer addresses."""

    name = "gpu.address_space"


def _parse_field(parser: AttrParser, key: str, cls: type[Attribute] | None = None) -> Attribute:
    """An optional `key = value` and the comma after it. A value of `cls` has no mnemonic."""
    if not parser.parse_optional_keyword(key):
        return _ABSENT
    parser.parse_punctuation("=")
    value = parser.parse_attribute() if cls is None else parse_stripped(parser, cls)
    parser.parse_optional_punctuation(",")
    return value


@irdl_attr_definition
class KernelMetadataAttr(ParametrizedAttribute):
    """The name, the signature and the resources of a compiled kernel."""

    name = "gpu.kernel_metadata"

    kernel: StringAttr
    function_type: Attribute
    arg_attrs: Attribute
    metadata: DictionaryAttr | NoneAttr

    @classmethod
    def parse_parameters(cls, parser: AttrParser) -> Sequence[Attribute]:
        with parser.in_angle_brackets():
            kernel = parser.parse_attribute()
            parser.parse_punctuation(",")
            function_type = parser.parse_type()
            parser.parse_optional_punctuation(",")
            arg_attrs = _parse_field(parser, "arg_attrs")
            return kernel, function_type, arg_attrs, _parse_field(parser, "metadata")

    def print_parameters(self, printer: Printer) -> None:
        with printer.in_angle_brackets():
            printer.print_list((self.kernel, self.function_type), printer.print_attribute)
            for key, value in (("arg_attrs", self.arg_attrs), ("metadata", self.metadata)):
                if value != _ABSENT:
                    printer.print_string(f", {key} = ")
                    printer.print_attribute(value)


@irdl_attr_definition
class KernelTableAttr(ParametrizedAttribute):
    """The kernels in an object."""

    name = "gpu.kernel_table"

    kernels: ArrayAttr[KernelMetadataAttr]

    @classmethod
    def parse_parameters(cls, parser: AttrParser) -> Sequence[Attribute]:
        with parser.in_angle_brackets():
            square = parser.Delimiter.SQUARE
            kernels = parser.parse_optional_comma_separated_list(square, parser.parse_attribute)
            return (ArrayAttr(kernels or ()),)

    def print_parameters(self, printer: Printer) -> None:
        with printer.in_angle_brackets():
            if self.kernels.data:
                printer.print_attribute(self.kernels)


@irdl_attr_definition
class ObjectAttr(ParametrizedAttribute):
    """Compiled device code for one target."""

    name = "gpu.object"

    target: Attribute
    format: StringAttr
    contents: StringAttr
    properties: DictionaryAttr | NoneAttr
    kernels: KernelTableAttr | NoneAttr

    @classmethod
    def parse_parameters(cls, parser: AttrParser) -> Sequence[Attribute]:
        with parser.in_angle_brackets():
            target = parser.parse_attribute()
            parser.parse_punctuation(",")
            properties = _parse_field(parser, "properties")
            kernels = _parse_field(parser, "kernels", KernelTableAttr)
            format = parser.parse_optional_keyword_in({"offload", "assembly", "bin", "fatbin"})
            if format:
                parser.parse_punctuation("=")
            contents = parser.parse_attribute()
        return target, StringAttr(format or "fatbin"), contents, properties, kernels

    def print_parameters(self, printer: Printer) -> None:
        with printer.in_angle_brackets():
            printer.print_attribute(self.target)
            for key, value in (("properties", self.properties), ("kernels", self.kernels)):
                if value != _ABSENT:
                    printer.print_string(f", {key} = ")
                    if isinstance(value, KernelTableAttr):
                        print_stripped(printer, value)
                    else:
                        printer.print_attribute(value)
            format = self.format.data
            printer.print_string(", " if format == "fatbin" else f", {format} = ")
            printer.print_attribute(self.contents)


@irdl_attr_definition
class SelectObjectAttr(ParametrizedAttribute):
    """Which object of a binary is embedded: an index, a target, or by default the first."""

    name = "gpu.select_object"

    target: Attribute

    @classmethod
    def parse_parameters(cls, parser: AttrParser) -> Sequence[Attribute]:
        if not parser.parse_optional_punctuation("<"):
            return (_ABSENT,)
        target = parser.parse_attribute()
        parser.parse_punctuation(">")
        return (target,)

    def print_parameters(self, printer: Printer) -> None:
        if self.target != _ABSENT:
            with printer.in_angle_brackets():
                printer.print_attribute(self.target)
