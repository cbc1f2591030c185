"""Ops that define global variables and derived types, and those that refer to them."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any, Self

from xdsl.dialects.builtin import (
    ComplexType,
    DenseArrayBase,
    IntegerAttr,
    StringAttr,
    SymbolRefAttr,
    UnitAttr,
    i32,
    i64,
)
from xdsl.ir import Attribute, Block, Region
from xdsl.irdl import (
    irdl_op_definition,
    lazy_traits_def,
    operand_def,
    opt_prop_def,
    prop_def,
    region_def,
    result_def,
    traits_def,
)
from xdsl.parser import Parser
from xdsl.printer import Printer
from xdsl.traits import (
    HasParent,
    IsolatedFromAbove,
    IsTerminator,
    NoMemoryEffect,
    SingleBlockImplicitTerminator,
    SymbolOpInterface,
)

from xcuf.dialects.fir import type_queries as queries
from xcuf.dialects.fir.common import (
    CUDA_DATA_ATTR,
    Symbol,
    Value,
    flag,
    optional_string,
    print_parts,
    require,
    symbol_ref,
)
from xcuf.dialects.fir.constraints import AnyAddressableLike
from xcuf.dialects.fir.types import (
    CharacterType,
    IntegerType,
    LogicalType,
    RecordType,
    TypeDescType,
    UnsignedType,
)
from xcuf.syntax import custom
from xcuf.syntax.constraints import (
    FLAT_SYMBOL_REF,
    I64_ARRAY,
    I64_ATTR,
    SYMBOL_NAME,
    TYPE_ATTR,
    Spelled,
)
from xcuf.syntax.op import MlirOp, Types

__all__ = [
    "AddrOfOp",
    "DTComponentOp",
    "DTEntryOp",
    "FirEndOp",
    "GlobalLenOp",
    "GlobalOp",
    "HasValueOp",
    "TypeDescOp",
    "TypeInfoOp",
]

_LINKAGES = ("common", "internal", "linkonce", "linkonce_odr", "weak")
_SHOWN_BY_GLOBAL = ("sym_name", "symref", "type", "constant", "target", "linkName", "initVal")


@irdl_op_definition
class GlobalOp(MlirOp):
    """A global variable. Its value is `init_val` or what its region gives, or else external."""

    name = "fir.global"

    sym_name = prop_def(StringAttr)
    symref = prop_def(SymbolRefAttr)
    type = prop_def(TYPE_ATTR)
    init_val = opt_prop_def(Attribute, prop_name="initVal")
    constant = opt_prop_def(UnitAttr)
    target = opt_prop_def(UnitAttr)
    link_name = opt_prop_def(StringAttr, prop_name="linkName")
    data_attr = opt_prop_def(CUDA_DATA_ATTR)
    alignment = opt_prop_def(I64_ATTR)
    region = region_def()

    traits = traits_def(IsolatedFromAbove(), SymbolOpInterface())

    def __init__(
        self,
        name: str,
        type: Attribute,
        region: Region | None = None,
        *,
        init_val: Attribute | None = None,
        constant: bool = False,
        target: bool = False,
        linkage: str | None = None,
        data_attr: Attribute | None = None,
        alignment: int | None = None,
    ) -> None:
        super().__init__(
            properties={
                "sym_name": StringAttr(name),
                "symref": SymbolRefAttr(name),
                "type": type,
                "initVal": init_val,
                "constant": flag(constant),
                "target": flag(target),
                "linkName": optional_string(linkage),
                "data_attr": data_attr,
                "alignment": None if alignment is None else IntegerAttr(alignment, i64),
            },
            regions=[Region() if region is None else region],
        )

    @property
    def linkage(self) -> str | None:
        """None stands for external linkage."""
        return None if self.link_name is None else self.link_name.data

    @property
    def is_initialized(self) -> bool:
        return self.init_val is not None or self.region.first_block is not None

    def verify_(self) -> None:
        require(len(self.region.blocks) <= 1, "expects a region with at most one block")

    @classmethod
    def parse(cls, parser: Parser) -> Self:
        start, linkage = parser.pos, parser.parse_optional_identifier()
        if linkage is not None and linkage not in _LINKAGES:
            parser.raise_error(f"expected a linkage: one of {', '.join(_LINKAGES)}", start)
        name, value = parser.parse_symbol_name(), None
        if parser.parse_optional_punctuation("("):
            value = parser.parse_attribute()
            parser.parse_punctuation(")")
        entries = {"linkName": optional_string(linkage), "initVal": value}
        entries |= {"sym_name": name, "symref": SymbolRefAttr(name)}
        entries |= custom.parse_attr_dict(parser)
        for keyword in ("constant", "target"):
            if parser.parse_optional_keyword(keyword):
                entries[keyword] = flag(True)
        parser.parse_punctuation(":")
        entries["type"] = parser.parse_type()
        region = parser.parse_optional_region() if value is None else None
        return custom.create_op(cls, entries, regions=[Region() if region is None else region])

    def print(self, printer: Printer) -> None:
        printer.print_string(" " if self.linkage is None else f" {self.linkage} ")
        printer.print_symbol_name(self.sym_name.data)
        if self.init_val is not None:
            print_parts(printer, "(", self.init_val, ")")
        custom.print_attr_dict(printer, self, _SHOWN_BY_GLOBAL)
        keywords = (f" {word}" for word in ("constant", "target") if word in self.properties)
        print_parts(printer, *keywords, " : ", self.type)
        if self.region.first_block is not None:
            printer.print_string(" ")
            custom.print_region(printer, self.region)


@irdl_op_definition
class HasValueOp(MlirOp):
    """Ends the region of a `fir.global` with its initial value."""

    name = "fir.has_value"

    resval = operand_def()

    assembly_format = "$resval attr-dict `:` type($resval)"
    traits = traits_def(IsTerminator(), HasParent(GlobalOp))

    def __init__(self, value: Value) -> None:
        super().__init__(operands=[value])


class _Name(Spelled[StringAttr]):
    """A string that may also be written without quotes."""

    def parse_optional(self, parser: Any) -> Attribute | None:
        return optional_string(parser.parse_optional_identifier_or_str_literal())


_NAME = _Name("string attribute", lambda attr: isinstance(attr, StringAttr))


@irdl_op_definition
class GlobalLenOp(MlirOp):
    """Gives a length parameter of a global's derived type its value."""

    name = "fir.global_len"

    lenparam = prop_def(_NAME)
    intval = prop_def(IntegerAttr)

    assembly_format = "$lenparam `,` $intval attr-dict"

    def __init__(self, lenparam: str, value: int) -> None:
        super().__init__(
            properties={"lenparam": StringAttr(lenparam), "intval": IntegerAttr(value, i32)}
        )


@irdl_op_definition
class AddrOfOp(MlirOp):
    """The address of a global variable or of a function."""

    name = "fir.address_of"

    symbol = prop_def(SymbolRefAttr)
    result = result_def(AnyAddressableLike)

    assembly_format = "`(` $symbol `)` attr-dict `:` type($result)"
    traits = traits_def(NoMemoryEffect())

    def __init__(self, symbol: Symbol, type: Attribute) -> None:
        super().__init__(properties={"symbol": symbol_ref(symbol)}, result_types=[type])


@irdl_op_definition
class TypeDescOp(MlirOp):
    """The run-time description of a type."""

    name = "fir.type_desc"

    in_type = prop_def(TYPE_ATTR)
    result = result_def()

    assembly_format = "$in_type attr-dict"
    traits = traits_def(NoMemoryEffect())

    def __init__(self, in_type: Attribute) -> None:
        super().__init__(properties={"in_type": in_type}, result_types=[TypeDescType(in_type)])

    @classmethod
    def infer_types(cls, types: Types, properties: Mapping[str, Attribute]) -> None:
        types["result"] = [TypeDescType(properties["in_type"])]

    def verify_(self) -> None:
        surface = (
            CharacterType | IntegerType | UnsignedType | LogicalType | ComplexType | RecordType
        )
        require(
            isinstance(self.in_type, surface) or queries.is_real(self.in_type),
            "attribute 'in_type' failed to satisfy constraint: Fortran surface type",
        )
        require(isinstance(self.result.type, TypeDescType), "must be !fir.tdesc type")
        require(self.result.type == TypeDescType(self.in_type), "wrapped type mismatched")


@irdl_op_definition
class FirEndOp(MlirOp):
    """Ends a region of `fir.type_info`. The custom form leaves it out."""

    name = "fir.end"

    traits = traits_def(IsTerminator(), NoMemoryEffect())

    def __init__(self) -> None:
        super().__init__()


@irdl_op_definition
class DTEntryOp(MlirOp):
    """Binds a procedure to a name in a derived type."""

    name = "fir.dt_entry"

    method = prop_def(_NAME)
    proc = prop_def(SymbolRefAttr)
    deferred = opt_prop_def(UnitAttr)

    assembly_format = "$method `,` $proc (`deferred` $deferred^)? attr-dict"
    traits = lazy_traits_def(lambda: (HasParent(TypeInfoOp),))

    def __init__(self, method: str, proc: Symbol, deferred: bool = False) -> None:
        super().__init__(
            properties={
                "method": StringAttr(method),
                "proc": symbol_ref(proc),
                "deferred": flag(deferred),
            }
        )


@irdl_op_definition
class DTComponentOp(MlirOp):
    """Gives a component's lower bounds, and the global that holds its default value."""

    name = "fir.dt_component"

    component_name = prop_def(StringAttr, prop_name="name")
    lower_bounds = opt_prop_def(I64_ARRAY)
    init_val = opt_prop_def(FLAT_SYMBOL_REF)

    assembly_format = "$component_name (`lbs` $lower_bounds^)? (`init` $init_val^)? attr-dict"
    traits = lazy_traits_def(lambda: (HasParent(TypeInfoOp),))

    def __init__(
        self, name: str, lower_bounds: Sequence[int] = (), init_val: Symbol | None = None
    ) -> None:
        super().__init__(
            properties={
                "name": StringAttr(name),
                "lower_bounds": DenseArrayBase.from_list(i64, lower_bounds)
                if lower_bounds
                else None,
                "init_val": None if init_val is None else symbol_ref(init_val),
            }
        )


@irdl_op_definition
class TypeInfoOp(MlirOp):
    """What a derived type has beyond its components: a parent, bindings and initialisation."""

    name = "fir.type_info"

    sym_name = prop_def(SYMBOL_NAME)
    type = prop_def(TYPE_ATTR)
    parent_type = opt_prop_def(TYPE_ATTR)
    abstract = opt_prop_def(UnitAttr)
    no_init = opt_prop_def(UnitAttr)
    no_destroy = opt_prop_def(UnitAttr)
    no_final = opt_prop_def(UnitAttr)
    dispatch_table = region_def()
    component_info = region_def()

    assembly_format = (
        "$sym_name (`abstract` $abstract^)? (`noinit` $no_init^)? (`nodestroy` $no_destroy^)?"
        " (`nofinal` $no_final^)? (`extends` $parent_type^)? attr-dict `:` $type"
        " (`dispatch_table` $dispatch_table^)? (`component_info` $component_info^)?"
    )
    traits = traits_def(
        IsolatedFromAbove(), SymbolOpInterface(), SingleBlockImplicitTerminator(FirEndOp)
    )

    def __init__(
        self,
        type: RecordType,
        parent_type: RecordType | None = None,
        bindings: Sequence[DTEntryOp] = (),
        components: Sequence[DTComponentOp] = (),
    ) -> None:
        super().__init__(
            properties={"sym_name": type.identifier, "type": type, "parent_type": parent_type},
            regions=[
                Region(Block([*ops, FirEndOp()])) if ops else Region()
                for ops in (bindings, components)
            ],
        )

    @property
    def bindings(self) -> list[DTEntryOp]:
        """The type-bound procedures, in the order of the run-time table."""
        return [op for op in self.dispatch_table.walk() if isinstance(op, DTEntryOp)]

    def verify_(self) -> None:
        are_entries = all(isinstance(op, DTEntryOp | FirEndOp) for op in self.dispatch_table.walk())
        require(are_entries, "dispatch table must contain dt_entry")
        require(isinstance(self.type, RecordType), "type must be a fir.type")
        require(isinstance(self.parent_type, RecordType | None), "parent_type must be a fir.type")
