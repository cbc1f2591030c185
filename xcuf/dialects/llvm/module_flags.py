"""Settings for a whole module, and other attributes that few modules carry."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any, ClassVar

from xdsl.dialects.builtin import ArrayAttr, IntegerAttr, StringAttr
from xdsl.ir import Attribute, Dialect, TypeAttribute
from xdsl.irdl import irdl_attr_definition, irdl_op_definition, prop_def
from xdsl.parser import AttrParser
from xdsl.printer import Printer
from xdsl.traits import SymbolTable
from xdsl.utils.exceptions import VerifyException

from xcuf.dialects.llvm.attributes import TargetFeaturesAttr
from xcuf.dialects.llvm.base import LlvmOp
from xcuf.dialects.llvm.constraints import array_of
from xcuf.syntax.struct_attr import (
    STRING,
    UNSIGNED,
    Field,
    StructAttr,
    attribute,
    keyword,
    list_of,
    optional,
    stripped,
)
from xcuf.syntax.symbols import SymbolTables


class _PositionalAttr(StructAttr):
    """Written `<value, ...>`, without the keys."""

    @classmethod
    def parse_parameter(cls, parser: AttrParser) -> tuple[Any, ...]:
        values: list[Any] = []
        with parser.in_angle_brackets():
            for field in cls.FIELDS.values():
                if values:
                    parser.parse_punctuation(",")
                values.append(field.codec.parse(parser))
        return tuple(values)

    def print_parameter(self, printer: Printer) -> None:
        with printer.in_angle_brackets():
            pairs = zip(self.FIELDS.values(), self.data, strict=True)
            printer.print_list(pairs, lambda pair: pair[0].codec.print(printer, pair[1]))


_BEHAVIORS = ("error", "warning", "require", "override", "append", "append_unique", "max", "min")


@irdl_attr_definition(init=False)
class ModuleFlagAttr(_PositionalAttr):
    """A setting such as the DWARF version, and how to merge it when modules are linked."""

    name = "llvm.mlir.module_flag"
    FIELDS = {
        "behavior": Field(keyword(_BEHAVIORS)),
        "key": Field(STRING),
        "value": Field(attribute(IntegerAttr, StringAttr)),
    }


@irdl_attr_definition(init=False)
class DependentLibrariesAttr(_PositionalAttr):
    """Libraries that the object file asks the linker for."""

    name = "llvm.dependent_libraries"
    FIELDS = {"libs": Field(list_of(STRING))}


@irdl_attr_definition(init=False)
class WorkgroupAttributionAttr(_PositionalAttr):
    """The size of the shared memory that a kernel's argument points to."""

    name = "llvm.mlir.workgroup_attribution"
    FIELDS = {
        "num_elements": Field(attribute(IntegerAttr)),
        "element_type": Field(attribute(TypeAttribute)),
    }


@irdl_attr_definition(init=False)
class AddressSpaceAttr(_PositionalAttr):
    """An address space, where another dialect expects a memory space."""

    name = "llvm.address_space"
    FIELDS = {"addressSpace": Field(UNSIGNED)}


@irdl_attr_definition(init=False)
class TargetAttr(StructAttr):
    """The machine that a module is compiled for."""

    name = "llvm.target"
    FIELDS = {
        "triple": Field(STRING),
        "chip": Field(STRING),
        "features": optional(stripped(lambda: TargetFeaturesAttr)),
    }


class _SettingsOp(LlvmOp):
    """A list that applies to the module around it."""

    KEY: ClassVar[str]

    def __init__(self, values: Iterable[Attribute]) -> None:
        self._init(**{self.KEY: ArrayAttr(values)})

    def verify_in_context(self, symbols: SymbolTables) -> None:
        if (parent := self.parent_op()) is not None and not parent.has_trait(SymbolTable):
            raise VerifyException("must appear at the module level")


@irdl_op_definition
class ModuleFlagsOp(_SettingsOp):
    """The module's flags."""

    name = "llvm.module_flags"
    KEY: ClassVar[str] = "flags"
    flags = prop_def(array_of("an array of module flags", ModuleFlagAttr.name))
    assembly_format = "$flags attr-dict"


@irdl_op_definition
class LinkerOptionsOp(_SettingsOp):
    """Options that the object file passes to the linker."""

    name = "llvm.linker_options"
    KEY: ClassVar[str] = "options"
    options = prop_def(array_of("string array attribute", StringAttr.name))
    assembly_format = "$options attr-dict"


DIALECT = Dialect(
    "llvm",
    [LinkerOptionsOp, ModuleFlagsOp],
    [
        AddressSpaceAttr,
        DependentLibrariesAttr,
        ModuleFlagAttr,
        TargetAttr,
        WorkgroupAttributionAttr,
    ],
)
