"""Ops that allocate, read, write and copy memory."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any, ClassVar, Self

from xdsl.dialects.builtin import FunctionType, IntegerAttr, StringAttr, UnitAttr, i32
from xdsl.ir import Attribute
from xdsl.irdl import (
    irdl_op_definition,
    operand_def,
    opt_operand_def,
    opt_prop_def,
    prop_def,
    result_def,
    traits_def,
    var_operand_def,
)
from xdsl.parser import Parser
from xdsl.printer import Printer
from xdsl.traits import MemoryAllocEffect, MemoryFreeEffect, MemoryReadEffect, MemoryWriteEffect
from xdsl.utils.exceptions import VerifyException

from xcuf.dialects.fir import type_queries as queries
from xcuf.dialects.fir.common import (
    ACCESS_GROUPS,
    INDEX,
    SEGMENTED,
    AllocatesResult,
    ReadsOperand,
    Value,
    array_of,
    flag,
    optional_string,
    print_parts,
    require,
    type_of,
)
from xcuf.dialects.fir.constraints import (
    AnyFirType,
    AnyIntegerType,
    AnyReferenceLike,
    AnyShapeType,
    ArrayOrBoxOrRecord,
    IsHeap,
    IsReference,
)
from xcuf.dialects.fir.types import (
    BoxType,
    CharacterType,
    HeapType,
    PointerType,
    RankedType,
    RecordType,
    ReferenceType,
    SequenceType,
)
from xcuf.syntax import custom
from xcuf.syntax.constraints import I32_ATTR, TYPE_ATTR, Described
from xcuf.syntax.op import MlirOp, Types

__all__ = [
    "AllocMemOp",
    "AllocaOp",
    "AllocationOp",
    "CharConvertOp",
    "CopyOp",
    "FreeMemOp",
    "LoadOp",
    "PrefetchOp",
    "SaveResultOp",
    "StoreOp",
]

_TBAA_TAGS = array_of("LLVM dialect TBAA tag metadata array", "llvm.tbaa_tag")


def _has_known_extents(type: Attribute, given: int, seen: set[str]) -> bool:
    if isinstance(type, SequenceType):
        return not type.has_unknown_rank and type.shape.count(None) <= given
    if not isinstance(type, RecordType) or type.type_name in seen:
        return True
    seen.add(type.type_name)
    return all(_has_known_extents(field.type, 0, seen) for field in type.fields)


class AllocationOp(MlirOp):
    """Allocates an `in_type`. The operands give the lengths and extents that it leaves open."""

    ADDRESS_TYPE: ClassVar[type[ReferenceType | HeapType]]
    FORBIDDEN_TYPES: ClassVar[tuple[type[Attribute], ...]]

    typeparams = var_operand_def(AnyIntegerType)
    shape = var_operand_def(AnyIntegerType)
    in_type = prop_def(TYPE_ATTR)
    uniq_name = opt_prop_def(StringAttr)
    bindc_name = opt_prop_def(StringAttr)

    irdl_options = SEGMENTED
    traits = traits_def(AllocatesResult())

    def __init__(
        self,
        in_type: Attribute,
        typeparams: Sequence[Value] = (),
        shape: Sequence[Value] = (),
        *,
        uniq_name: str | None = None,
        bindc_name: str | None = None,
    ) -> None:
        super().__init__(
            operands=[typeparams, shape],
            result_types=[self.ADDRESS_TYPE(in_type)],
            properties={
                "in_type": in_type,
                "uniq_name": optional_string(uniq_name),
                "bindc_name": optional_string(bindc_name),
            },
        )

    def verify_(self) -> None:
        has_size = _has_known_extents(self.in_type, len(self.shape), set())
        require(has_size, "invalid type for allocation")
        element, count = queries.unwrap_sequence(self.in_type), len(self.typeparams)
        if isinstance(element, RecordType):
            allowed = (0, len(element.len_params))
        else:
            allowed = (int(queries.has_dynamic_length(element)),)
        require(count in allowed, "LEN params do not correspond to type")

    @classmethod
    def parse(cls, parser: Parser) -> Self:
        start, in_type = parser.pos, parser.parse_type()
        typeparams, shape = (), []
        if parser.parse_optional_punctuation("("):
            typeparams = custom.parse_typed_operands(parser)
            parser.parse_punctuation(")")
        while parser.parse_optional_punctuation(","):
            shape.append(parser.resolve_operand(parser.parse_unresolved_operand(), INDEX))
        entries = custom.parse_attr_dict(parser) | {
            "in_type": in_type,
            custom.OPERAND_SEGMENTS: custom.segment_sizes(len(typeparams), len(shape)),
        }
        if isinstance(in_type, cls.FORBIDDEN_TYPES):
            parser.raise_error(f"invalid allocate type: '{in_type}'", start)
        return custom.create_op(cls, entries, [*typeparams, *shape], [cls.ADDRESS_TYPE(in_type)])

    def print(self, printer: Printer) -> None:
        print_parts(printer, " ", self.in_type)
        if self.typeparams:
            with printer.in_parens():
                custom.print_typed_operands(printer, self.typeparams)
        for extent in self.shape:
            print_parts(printer, ", ", extent)
        custom.print_attr_dict(printer, self, ("in_type", custom.OPERAND_SEGMENTS))


@irdl_op_definition
class AllocaOp(AllocationOp):
    """Allocates a variable on the stack, until the function returns."""

    name = "fir.alloca"

    ADDRESS_TYPE: ClassVar = ReferenceType
    FORBIDDEN_TYPES: ClassVar = (ReferenceType,)

    result = result_def(IsReference)
    pinned = opt_prop_def(UnitAttr)


@irdl_op_definition
class AllocMemOp(AllocationOp):
    """Allocates a variable on the heap, until `fir.freemem` releases it."""

    name = "fir.allocmem"

    ADDRESS_TYPE: ClassVar = HeapType
    FORBIDDEN_TYPES: ClassVar = (ReferenceType, HeapType, PointerType, FunctionType)

    result = result_def(IsHeap)


@irdl_op_definition
class FreeMemOp(MlirOp):
    """Releases memory that came from `fir.allocmem`."""

    name = "fir.freemem"

    heapref = operand_def(IsHeap)

    assembly_format = "$heapref attr-dict `:` type($heapref)"
    traits = traits_def(MemoryFreeEffect())

    def __init__(self, heapref: Value) -> None:
        super().__init__(operands=[heapref])


class _AccessOp(MlirOp):
    tbaa = opt_prop_def(_TBAA_TAGS)
    nontemporal = opt_prop_def(UnitAttr)
    access_groups = opt_prop_def(ACCESS_GROUPS, prop_name="accessGroups")


@irdl_op_definition
class LoadOp(_AccessOp):
    """Reads the value at an address."""

    name = "fir.load"

    memref = operand_def(AnyReferenceLike)
    result = result_def(AnyFirType)

    assembly_format = "$memref attr-dict `:` type($memref)"
    traits = traits_def(ReadsOperand())

    def __init__(self, memref: Value) -> None:
        super().__init__(operands=[memref], result_types=[queries.unwrap_ref(type_of(memref))])

    @classmethod
    def infer_types(cls, types: Types, properties: Mapping[str, Attribute]) -> None:
        types["result"] = [queries.unwrap_ref(types["memref"][0])]


@irdl_op_definition
class StoreOp(_AccessOp):
    """Writes a value to an address."""

    name = "fir.store"

    value = operand_def()
    memref = operand_def(AnyReferenceLike)

    assembly_format = "$value `to` $memref attr-dict `:` type($memref)"
    traits = traits_def(MemoryWriteEffect())

    def __init__(self, value: Value, memref: Value) -> None:
        super().__init__(operands=[value, memref])

    @classmethod
    def infer_types(cls, types: Types, properties: Mapping[str, Attribute]) -> None:
        types["value"] = [queries.unwrap_ref(types["memref"][0])]

    def verify_(self) -> None:
        matches = self.value.type == queries.unwrap_ref(self.memref.type)
        require(matches, "store value type must match memory reference type")


@irdl_op_definition
class PrefetchOp(MlirOp):
    """Hints that memory will soon be used. The locality goes from 0 (none) to 3 (high)."""

    name = "fir.prefetch"

    memref = operand_def(AnyReferenceLike)
    rw = opt_prop_def(UnitAttr)
    locality_hint = prop_def(I32_ATTR, prop_name="localityHint")
    cache_type = opt_prop_def(UnitAttr, prop_name="cacheType")

    traits = traits_def(MemoryAllocEffect())

    def __init__(
        self, memref: Value, locality: int = 3, *, is_write: bool = False, is_data: bool = True
    ) -> None:
        super().__init__(
            operands=[memref],
            properties={
                "rw": flag(is_write),
                "localityHint": IntegerAttr(locality, i32),
                "cacheType": flag(is_data),
            },
        )

    def verify_(self) -> None:
        require(0 <= self.locality_hint.value.data <= 3, "localityHint must be from 0 to 3")

    @classmethod
    def parse(cls, parser: Parser) -> Self:
        def parse_choice(set_word: str, unset_word: str) -> Any:
            if not (is_set := parser.parse_optional_keyword(set_word) is not None):
                parser.parse_keyword(unset_word, f" or '{set_word}'")
            parser.parse_punctuation(",")
            return flag(is_set)

        memref = parser.parse_unresolved_operand()
        parser.parse_punctuation("{")
        entries = {"rw": parse_choice("write", "read")}
        entries["cacheType"] = parse_choice("data", "instruction")
        parser.parse_keyword("localityHint")
        parser.parse_punctuation("=")
        entries["localityHint"] = parser.parse_attribute()
        parser.parse_punctuation("}")
        parser.parse_punctuation(":")
        return custom.create_op(cls, entries, [parser.resolve_operand(memref, parser.parse_type())])

    def print(self, printer: Printer) -> None:
        access = "read" if self.rw is None else "write"
        cache = "instruction" if self.cache_type is None else "data"
        print_parts(printer, " ", self.memref, f" {{{access}, {cache}, localityHint = ")
        print_parts(printer, self.locality_hint, "} : ", self.memref.type)


def _is_constant_size_aggregate_address(type: Attribute) -> bool:
    element = queries.dyn_cast_ptr_element(type)
    is_aggregate = isinstance(element, CharacterType | RecordType | SequenceType)
    return is_aggregate and not queries.has_dynamic_size(element)


_COPYABLE = Described(
    "a reference type to a constant size fir.array, fir.char, or fir.type",
    _is_constant_size_aggregate_address,
)


@irdl_op_definition
class CopyOp(MlirOp):
    """Copies an array, a string or a record of constant size."""

    name = "fir.copy"

    source = operand_def(_COPYABLE)
    destination = operand_def(_COPYABLE)
    no_overlap = opt_prop_def(UnitAttr)

    assembly_format = (
        "$source `to` $destination (`no_overlap` $no_overlap^)? attr-dict `:` type(operands)"
    )
    traits = traits_def(MemoryReadEffect(), MemoryWriteEffect())

    def __init__(self, source: Value, destination: Value, no_overlap: bool = False) -> None:
        super().__init__(
            operands=[source, destination], properties={"no_overlap": flag(no_overlap)}
        )

    def verify_(self) -> None:
        source, destination = map(queries.unwrap_ref, self.operand_types)
        require(source == destination, "source and destination must have the same value type")


@irdl_op_definition
class SaveResultOp(MlirOp):
    """Names the memory that receives a function's array, record or descriptor result."""

    name = "fir.save_result"

    value = operand_def(ArrayOrBoxOrRecord)
    memref = operand_def(AnyReferenceLike)
    shape = opt_operand_def(AnyShapeType)
    typeparams = var_operand_def(AnyIntegerType)

    irdl_options = SEGMENTED
    assembly_format = (
        "$value `to` $memref (`(` $shape^ `)`)? (`typeparams` $typeparams^)?"
        " attr-dict `:` type(operands)"
    )
    traits = traits_def(MemoryWriteEffect())

    def __init__(
        self,
        value: Value,
        memref: Value,
        shape: Value | None = None,
        typeparams: Sequence[Value] = (),
    ) -> None:
        super().__init__(operands=[value, memref, shape, typeparams])

    def verify_(self) -> None:
        type, count = self.value.type, len(self.typeparams)
        matches = type == queries.unwrap_ref(self.memref.type)
        require(matches, "value type must match memory reference type")
        is_unknown = queries.is_unknown_size_box(type)
        require(not is_unknown, "cannot save !fir.box of unknown rank or type")
        if isinstance(type, BoxType):
            message = "must not have shape or length operands if the value is a fir.box"
            return require(self.shape is None and not count, message)
        shape = None if self.shape is None else self.shape.type
        rank = shape.rank if isinstance(shape, RankedType) else 0
        if isinstance(type, SequenceType):
            require(
                rank == type.rank,
                "shape operand must be provided and have the value rank when the value is a "
                "fir.array",
            )
        else:
            require(not rank, "shape operand should only be provided if the value is a fir.array")
        match queries.unwrap_sequence(type):
            case RecordType(len_params=len_params):
                require(
                    count == len(len_params),
                    "length parameters number must match with the value type length parameters",
                )
            case CharacterType():
                message = "no more than one length parameter must be provided for character value"
                require(count <= 1, message)
            case _:
                require(not count, "length parameters must not be provided for this value type")


@irdl_op_definition
class CharConvertOp(MlirOp):
    """Copies `count` characters to a buffer of another kind, widening or narrowing each."""

    name = "fir.char_convert"

    source = operand_def(AnyReferenceLike)
    count = operand_def(AnyIntegerType)
    destination = operand_def(AnyReferenceLike)

    assembly_format = "$source `for` $count `to` $destination attr-dict `:` type(operands)"
    traits = traits_def(MemoryReadEffect(), MemoryWriteEffect())

    def __init__(self, source: Value, count: Value, destination: Value) -> None:
        super().__init__(operands=[source, count, destination])

    def verify_(self) -> None:
        source, _, destination = (
            queries.unwrap_sequence(queries.unwrap_ref(type)) for type in self.operand_types
        )
        if not isinstance(source, CharacterType) or not isinstance(destination, CharacterType):
            raise VerifyException("not a reference to a character")
        require(source.kind != destination.kind, "buffers must have different KIND values")
