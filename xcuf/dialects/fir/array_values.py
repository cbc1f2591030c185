"""Ops that treat a whole array as a value, from Flang's lowering before HLFIR."""

from __future__ import annotations

from collections.abc import Sequence

from xdsl.dialects.builtin import ComplexType, TupleType
from xdsl.ir import Attribute, SSAValue
from xdsl.irdl import (
    irdl_op_definition,
    operand_def,
    opt_operand_def,
    result_def,
    traits_def,
    var_operand_def,
)
from xdsl.traits import MemoryWriteEffect, NoMemoryEffect

from xcuf.dialects.fir import type_queries as queries
from xcuf.dialects.fir.common import (
    SEGMENTED,
    SIGNATURE,
    ReadsOperand,
    Value,
    require,
    type_of,
    verify_type_params,
)
from xcuf.dialects.fir.constraints import (
    AnyCoordinateType,
    AnyIntegerType,
    AnyRefOrBox,
    AnyShapeOrShiftType,
    IsReference,
    IsSequence,
    IsSlice,
)
from xcuf.dialects.fir.coordinates import ArrayViewOp, FieldIndexOp, verify_no_substring
from xcuf.dialects.fir.shapes import SliceOp
from xcuf.dialects.fir.types import CharacterType, RecordType, ReferenceType, SequenceType
from xcuf.syntax.op import MlirOp
from xcuf.syntax.symbols import SymbolTables

__all__ = [
    "ArrayAccessOp",
    "ArrayAmendOp",
    "ArrayFetchOp",
    "ArrayLoadOp",
    "ArrayMergeStoreOp",
    "ArrayModifyOp",
    "ArrayUpdateOp",
]

_INDICES = " `,` $indices (`typeparams` $typeparams^)?" + SIGNATURE


def _constant(value: SSAValue) -> int | None:
    source = value.owner
    if isinstance(source, FieldIndexOp) and isinstance(record := source.on_type, RecordType):
        return record.field_index(source.field_id.data)
    if getattr(source, "name", None) == "arith.constant":
        return source.properties["value"].value.data  # pyright: ignore[reportAttributeAccessIssue]
    return None


def _type_at(type: Attribute, path: Sequence[SSAValue]) -> Attribute | None:
    """The type at the end of a path of subscripts and components, if the path is valid."""
    while path:
        count = max(type.rank, 1) if isinstance(type, SequenceType) else 1
        steps, path = path[:count], path[count:]
        if isinstance(type, SequenceType | ComplexType):
            if len(steps) < count or not all(queries.is_integer(step.type) for step in steps):
                return None
            type = type.element_type
            continue
        if isinstance(type, RecordType):
            parts = [field.type for field in type.fields]
        else:
            parts = type.types.data if isinstance(type, TupleType) else ()
        if (index := _constant(steps[0])) is None or not 0 <= index < len(parts):
            return None
        type = parts[index]
    return type


def _value_type(type: Attribute) -> Attribute:
    """Strings, records and arrays are fetched by reference."""
    element = queries.unwrap_ref(type)
    is_by_reference = isinstance(element, CharacterType | RecordType | SequenceType)
    return element if isinstance(type, ReferenceType) and is_by_reference else type


@irdl_op_definition
class ArrayLoadOp(ArrayViewOp):
    """The value of a whole array, or of a section."""

    name = "fir.array_load"

    memref = operand_def(AnyRefOrBox)
    shape = opt_operand_def(AnyShapeOrShiftType)
    slice = opt_operand_def(IsSlice)
    typeparams = var_operand_def(AnyIntegerType)
    result = result_def(IsSequence)

    assembly_format = (
        "$memref (`(` $shape^ `)`)? (`[` $slice^ `]`)? (`typeparams` $typeparams^)?" + SIGNATURE
    )
    traits = traits_def(ReadsOperand())

    def __init__(
        self,
        memref: Value,
        shape: Value | None = None,
        slice: Value | None = None,
        typeparams: Sequence[Value] = (),
        type: Attribute | None = None,
    ) -> None:
        type = queries.entity_type(type_of(memref)) if type is None else type
        super().__init__(operands=[memref, shape, slice, typeparams], result_types=[type])

    def verify_(self) -> None:
        super().verify_()
        verify_type_params(self.memref.type, len(self.typeparams))


class _ElementOp(MlirOp):
    sequence = operand_def(IsSequence)
    indices = var_operand_def(AnyCoordinateType)
    typeparams = var_operand_def(AnyIntegerType)

    irdl_options = SEGMENTED
    assembly_format = "$sequence" + _INDICES
    traits = traits_def(NoMemoryEffect())

    def verify_(self) -> None:
        rank = queries.box_rank(self.sequence.type)
        require(len(self.indices) >= rank, "number of indices != dimension of array")
        verify_type_params(self.sequence.type, len(self.typeparams))


@irdl_op_definition
class ArrayFetchOp(_ElementOp):
    """An element of an array value, by zero-based subscripts."""

    name = "fir.array_fetch"

    result = result_def()

    def __init__(
        self,
        sequence: Value,
        indices: Sequence[Value],
        type: Attribute,
        typeparams: Sequence[Value] = (),
    ) -> None:
        super().__init__(operands=[sequence, indices, typeparams], result_types=[type])

    def verify_in_context(self, symbols: SymbolTables) -> None:
        matches = _type_at(self.sequence.type, self.indices) == _value_type(self.result.type)
        require(matches, "return type and/or indices do not type check")
        is_loaded = isinstance(self.sequence.owner, ArrayLoadOp)
        require(is_loaded, "argument #0 must be result of fir.array_load")


@irdl_op_definition
class ArrayAccessOp(_ElementOp):
    """The address of an element of an array value, by zero-based subscripts."""

    name = "fir.array_access"

    result = result_def(IsReference)

    def __init__(
        self,
        sequence: Value,
        indices: Sequence[Value],
        type: Attribute,
        typeparams: Sequence[Value] = (),
    ) -> None:
        super().__init__(operands=[sequence, indices, typeparams], result_types=[type])

    def verify_in_context(self, symbols: SymbolTables) -> None:
        matches = _type_at(self.sequence.type, self.indices) == queries.unwrap_ref(self.result.type)
        require(matches, "return type and/or indices do not type check")


@irdl_op_definition
class ArrayUpdateOp(_ElementOp):
    """A copy of an array value with one element replaced."""

    name = "fir.array_update"

    sequence = operand_def(IsSequence)
    merge = operand_def()
    indices = var_operand_def(AnyCoordinateType)
    typeparams = var_operand_def(AnyIntegerType)
    result = result_def(IsSequence)

    assembly_format = "$sequence `,` $merge" + _INDICES

    def __init__(
        self,
        sequence: Value,
        merge: Value,
        indices: Sequence[Value],
        typeparams: Sequence[Value] = (),
    ) -> None:
        super().__init__(
            operands=[sequence, merge, indices, typeparams], result_types=[type_of(sequence)]
        )

    def verify_in_context(self, symbols: SymbolTables) -> None:
        is_value = not queries.is_ref_like(self.merge.type)
        require(is_value, "does not support reference type for merge")
        matches = _type_at(self.sequence.type, self.indices) == self.merge.type
        require(matches, "merged value and/or indices do not type check")


@irdl_op_definition
class ArrayModifyOp(_ElementOp):
    """The address of an element to assign to, and the array value that then results."""

    name = "fir.array_modify"

    address = result_def(IsReference)
    modified = result_def(IsSequence)

    def __init__(
        self, sequence: Value, indices: Sequence[Value], typeparams: Sequence[Value] = ()
    ) -> None:
        array = type_of(sequence)
        super().__init__(
            operands=[sequence, indices, typeparams],
            result_types=[ReferenceType(queries.unwrap_sequence(array)), array],
        )

    def verify_(self) -> None:
        rank = queries.box_rank(self.sequence.type)
        require(len(self.indices) >= rank, "number of indices must match array dimension")


@irdl_op_definition
class ArrayAmendOp(MlirOp):
    """The array value after a write through the result of `fir.array_access`."""

    name = "fir.array_amend"

    sequence = operand_def(IsSequence)
    memref = operand_def(IsReference)
    result = result_def(IsSequence)

    assembly_format = "$sequence `,` $memref" + SIGNATURE
    traits = traits_def(NoMemoryEffect())

    def __init__(self, sequence: Value, memref: Value) -> None:
        super().__init__(operands=[sequence, memref], result_types=[type_of(sequence)])


@irdl_op_definition
class ArrayMergeStoreOp(MlirOp):
    """Writes the changes from `original` to `sequence` back to memory."""

    name = "fir.array_merge_store"

    original = operand_def(IsSequence)
    sequence = operand_def(IsSequence)
    memref = operand_def(AnyRefOrBox)
    slice = opt_operand_def(IsSlice)
    typeparams = var_operand_def(AnyIntegerType)

    irdl_options = SEGMENTED
    assembly_format = (
        "$original `,` $sequence `to` $memref (`[` $slice^ `]`)? (`typeparams` $typeparams^)?"
        " attr-dict `:` type(operands)"
    )
    traits = traits_def(MemoryWriteEffect())

    def __init__(
        self,
        original: Value,
        sequence: Value,
        memref: Value,
        slice: Value | None = None,
        typeparams: Sequence[Value] = (),
    ) -> None:
        super().__init__(operands=[original, sequence, memref, slice, typeparams])

    def verify_in_context(self, symbols: SymbolTables) -> None:
        is_loaded = isinstance(self.original.owner, ArrayLoadOp)
        require(is_loaded, "operand #0 must be result of a fir.array_load op")
        verify_no_substring(self, self.slice)
        array = queries.unwrap_pass_by_ref(self.memref.type)
        values = {"origin": self.original.type, "sequence": self.sequence.type}
        if self.slice is None:
            for role, type in values.items():
                require(type == array, f"type of {role} does not match memref element type")
            verify_type_params(self.memref.type, len(self.typeparams))
        elif isinstance(slice := self.slice.owner, SliceOp) and slice.fields:
            require(isinstance(array, SequenceType), "referenced type is not an array")
            component = _type_at(queries.unwrap_sequence(array), slice.fields)
            for role, type in values.items():
                matches = queries.unwrap_sequence(type) == component
                require(matches, f"type of {role} does not match sliced memref type")
