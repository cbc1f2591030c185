"""What memory accesses may say about aliasing: TBAA, alias scopes and access groups."""

from __future__ import annotations

from typing import Any

from xdsl.dialects.builtin import StringAttr
from xdsl.ir import Data, Dialect
from xdsl.irdl import irdl_attr_definition
from xdsl.parser import AttrParser
from xdsl.printer import Printer

from xcuf.syntax.attributes import DistinctAttr
from xcuf.syntax.hooks import next_token
from xcuf.syntax.struct_attr import (
    BOOLEAN,
    INTEGER,
    STRING,
    AliasedStructAttr,
    Field,
    attribute,
    list_of,
    optional,
    stripped,
)


class TBAANode(AliasedStructAttr):
    """A node in the tree of types whose accesses may alias."""


@irdl_attr_definition(init=False)
class TBAARootAttr(TBAANode):
    """The root of a TBAA tree."""

    name = "llvm.tbaa_root"
    FIELDS = {"id": optional(STRING)}

    @classmethod
    def parse_parameter(cls, parser: AttrParser) -> tuple[Any, ...]:
        return super().parse_parameter(parser) if next_token(parser) == "<" else (None,)

    def print_parameter(self, printer: Printer) -> None:
        if self["id"] is not None:
            super().print_parameter(printer)


@irdl_attr_definition
class TBAAMemberAttr(Data[tuple[TBAANode, int]]):
    """A TBAA node, and its offset in the type that contains it."""

    name = "llvm.tbaa_member"

    @classmethod
    def parse_parameter(cls, parser: AttrParser) -> tuple[TBAANode, int]:
        with parser.in_angle_brackets():
            node = attribute(TBAANode).parse(parser)
            parser.parse_punctuation(",")
            return node, parser.parse_integer()

    def print_parameter(self, printer: Printer) -> None:
        with printer.in_angle_brackets():
            printer.print_attribute(self.data[0])
            printer.print_string(f", {self.data[1]}")


@irdl_attr_definition(init=False)
class TBAATypeDescriptorAttr(TBAANode):
    """A type in a TBAA tree."""

    name = "llvm.tbaa_type_desc"
    FIELDS = {
        "id": Field(STRING),
        "members": Field(list_of(stripped(lambda: TBAAMemberAttr), AttrParser.Delimiter.BRACES)),
    }


_TYPE = Field(stripped(lambda: TBAATypeDescriptorAttr))
_IDENTITY = Field(attribute(DistinctAttr, StringAttr))


@irdl_attr_definition(init=False)
class TBAATagAttr(AliasedStructAttr):
    """The type of an access, and where it lies in the type around it."""

    name = "llvm.tbaa_tag"
    FIELDS = {
        "base_type": _TYPE,
        "access_type": _TYPE,
        "offset": Field(INTEGER),
        "constant": Field(BOOLEAN, False),
    }


@irdl_attr_definition(init=False)
class AliasScopeDomainAttr(AliasedStructAttr):
    """A family of alias scopes."""

    name = "llvm.alias_scope_domain"
    FIELDS = {"id": _IDENTITY, "description": optional(STRING)}


@irdl_attr_definition(init=False)
class AliasScopeAttr(AliasedStructAttr):
    """A set of accesses that others can declare not to alias."""

    name = "llvm.alias_scope"
    FIELDS = {
        "id": _IDENTITY,
        "domain": Field(stripped(lambda: AliasScopeDomainAttr)),
        "description": optional(STRING),
    }


@irdl_attr_definition(init=False)
class AccessGroupAttr(AliasedStructAttr):
    """A set of accesses that a loop can declare free of dependences."""

    name = "llvm.access_group"
    FIELDS = {"id": Field(attribute(DistinctAttr))}


DIALECT = Dialect(
    "llvm",
    [],
    [
        AccessGroupAttr,
        AliasScopeAttr,
        AliasScopeDomainAttr,
        TBAAMemberAttr,
        TBAARootAttr,
        TBAATagAttr,
        TBAATypeDescriptorAttr,
    ],
)
