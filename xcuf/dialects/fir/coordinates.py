"""Ops that compute the address of an element or a component."""

from __future__ import annotations

from collections.abc import Sequence
from typing import ClassVar, Self

from xdsl.dialects.builtin import ComplexType, DenseArrayBase, StringAttr, TupleType, i32
from xdsl.ir import Attribute, SSAValue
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
from xdsl.parser import Parser, UnresolvedOperand
from xdsl.printer import Printer
from xdsl.traits import NoMemoryEffect
from xdsl.utils.exceptions import VerifyException

from xcuf.dialects.fir import type_queries as queries
from xcuf.dialects.fir.common import (
    SEGMENTED,
    SIGNATURE,
    Value,
    parse_function_type,
    print_parts,
    require,
    type_of,
    verify_type_params,
)
from xcuf.dialects.fir.constraints import (
    AnyCoordinateType,
    AnyFirType,
    AnyIntegerType,
    AnyRefOrBox,
    AnyShapeOrShiftType,
    IsReference,
    IsSlice,
    RefOrLLVMPtr,
)
from xcuf.dialects.fir.shapes import SliceOp
from xcuf.dialects.fir.types import (
    CharacterType,
    FieldType,
    LenType,
    RankedType,
    RecordType,
    ReferenceType,
    SequenceType,
    ShiftType,
    SliceType,
)
from xcuf.syntax import custom
from xcuf.syntax.constraints import I32_ARRAY, TYPE_ATTR
from xcuf.syntax.op import MlirOp
from xcuf.syntax.symbols import SymbolTables

__all__ = ["ArrayCoorOp", "CoordinateOp", "FieldIndexOp", "LenParamIndexOp"]


class _MemberIndexOp(MlirOp):
    RESULT_TYPE: ClassVar[Attribute]

    typeparams = var_operand_def(AnyIntegerType)
    result = result_def(AnyFirType)
    field_id = prop_def(StringAttr)
    on_type = prop_def(TYPE_ATTR)

    traits = traits_def(NoMemoryEffect())

    def __init__(self, name: str, on_type: RecordType, typeparams: Sequence[Value] = ()) -> None:
        super().__init__(
            operands=[typeparams],
            result_types=[self.RESULT_TYPE],
            properties={"field_id": StringAttr(name), "on_type": on_type},
        )

    @classmethod
    def parse(cls, parser: Parser) -> Self:
        name = parser.parse_identifier()
        parser.parse_punctuation(",")
        start, record, typeparams = parser.pos, parser.parse_type(), ()
        if not isinstance(record, RecordType):
            parser.raise_error("expected a derived type", start)
        if parser.parse_optional_punctuation("("):
            operands = custom.parse_operands(parser)
            # Flang reads `(%n : i32)` but prints `(%n) : i32`.
            is_closed = parser.parse_optional_punctuation(")")
            parser.parse_punctuation(":")
            typeparams = parser.resolve_operands(operands, custom.parse_types(parser), start)
            if not is_closed:
                parser.parse_punctuation(")")
        return cls(name, record, typeparams)

    def print(self, printer: Printer) -> None:
        print_parts(printer, f" {self.field_id.data}, ", self.on_type)
        if self.operands:
            with printer.in_parens():
                custom.print_operands(printer, self.operands)
            printer.print_string(" : ")
            custom.print_types(printer, self.operand_types)


@irdl_op_definition
class FieldIndexOp(_MemberIndexOp):
    """The position of a component in a derived type."""

    name = "fir.field_index"

    RESULT_TYPE: ClassVar = FieldType()


@irdl_op_definition
class LenParamIndexOp(_MemberIndexOp):
    """The position of a length parameter in a derived type."""

    name = "fir.len_param_index"

    RESULT_TYPE: ClassVar = LenType()


_OPERAND = -(1 << 31)
"""In `field_indices`, stands for the next operand."""


def _field_indices(base: Attribute, steps: Sequence[object]) -> Attribute | None:
    """Finds the components that are named among `steps`. Raises ValueError if one is missing."""
    if not any(isinstance(step, str | int) for step in steps):
        return None
    indices, record = [], queries.fortran_element_type(base)
    for step in steps:
        if not isinstance(step, str | int):
            indices.append(_OPERAND)
            continue
        if not isinstance(record, RecordType):
            raise ValueError("base must be a derived type when field name appears")
        index = record.field_index(step) if isinstance(step, str) else step
        if index is None:
            raise ValueError(f"field '{step}' is not a component or subcomponent of the base type")
        indices.append(index)
        record = queries.fortran_element_type(record.fields[index].type)
    return DenseArrayBase.from_list(i32, indices)


@irdl_op_definition
class CoordinateOp(MlirOp):
    """The address at the end of a path of components and zero-based subscripts."""

    name = "fir.coordinate_of"

    ref = operand_def(AnyRefOrBox)
    coor = var_operand_def(AnyCoordinateType)
    result = result_def(RefOrLLVMPtr)
    base_type = prop_def(TYPE_ATTR, prop_name="baseType")
    field_indices = opt_prop_def(I32_ARRAY)

    traits = traits_def(NoMemoryEffect())

    def __init__(self, ref: Value, path: Sequence[Value | str | int], type: Attribute) -> None:
        """A component in `path` is given by its name or its position."""
        base = type_of(ref)
        super().__init__(
            operands=[ref, [step for step in path if not isinstance(step, str | int)]],
            result_types=[type],
            properties={"baseType": base, "field_indices": _field_indices(base, path)},
        )

    @property
    def indices(self) -> list[SSAValue | int]:
        """The whole path: the operands, and the positions of the components among them."""
        if self.field_indices is None:
            return [*self.coor]
        operands = iter(self.coor)
        return [next(operands) if i == _OPERAND else i for i in self.field_indices.get_values()]

    def verify_(self) -> None:
        if self.field_indices is not None:
            count = self.field_indices.get_values().count(_OPERAND)
            require(count == len(self.coor), "field_indices must have a place for each operand")
        if (element := queries.dyn_cast_ptr_element(self.ref.type)) is None:
            return
        if isinstance(element, SequenceType):
            require(not element.has_unknown_rank, "cannot find coordinate in unknown shape")
            has_strides = queries.constant_rows(element) >= element.rank - 1
            require(has_strides, "cannot find coordinate with unknown extents")
        is_string = isinstance(element, CharacterType) and element.length != 1
        has_parts = queries.is_aggregate(element) or queries.is_complex(element) or is_string
        require(has_parts, "cannot apply to this element type")

    def verify_in_context(self, symbols: SymbolTables) -> None:
        type, subscripts_left = queries.unwrap_pass_by_ref(self.ref.type), 0
        operands = self.coor
        for position, operand in enumerate(operands, 1):
            if isinstance(type, SequenceType) and not subscripts_left:
                subscripts_left = type.rank
                require(subscripts_left, "cannot apply to array of unknown rank")
            if isinstance(source := operand.owner, LenParamIndexOp):
                require(position == len(operands), "len_param_index must be last argument")
                require(position == 1, "too many operands for len_param_index case")
            elif isinstance(source, FieldIndexOp):
                if not isinstance(type, RecordType):
                    raise VerifyException("field_index not applied to !fir.type")
                type = type.field_type(source.field_id.data)
            elif isinstance(type, SequenceType):
                subscripts_left -= 1
                type = type if subscripts_left else type.element_type
            elif isinstance(type, TupleType | RecordType):
                return
            elif isinstance(type, ComplexType):
                type = type.element_type
            elif isinstance(type, CharacterType):
                require(type.length != 1, "cannot apply to character singleton")
                type = CharacterType(type.kind)
                require(queries.unwrap_ref(self.result.type) == type, "character type mismatch")
            else:
                raise VerifyException("invalid parameters (too many)")

    @classmethod
    def parse(cls, parser: Parser) -> Self:
        start = parser.pos
        steps: list[UnresolvedOperand | str] = [parser.parse_unresolved_operand()]
        while parser.parse_optional_punctuation(","):
            steps.append(parser.parse_optional_identifier() or parser.parse_unresolved_operand())
        attributes, type = custom.parse_attr_dict(parser), parse_function_type(parser)
        unresolved = [step for step in steps if not isinstance(step, str)]
        operands = parser.resolve_operands(unresolved, type.inputs.data, start)
        base = operands[0].type
        try:
            entries = {"baseType": base, "field_indices": _field_indices(base, steps[1:])}
        except ValueError as error:
            parser.raise_error(str(error), start)
        return custom.create_op(cls, entries | attributes, operands, type.outputs.data)

    def print(self, printer: Printer) -> None:
        print_parts(printer, " ", self.ref)
        record = queries.fortran_element_type(self.ref.type)
        for index in self.indices:
            if not isinstance(index, int):
                print_parts(printer, ", ", index)
            elif isinstance(record, RecordType) and 0 <= index < len(record.fields):
                name, type = record.fields[index]
                printer.print_string(f", {name}")
                record = queries.fortran_element_type(type)
            else:
                printer.print_string(f", {index} : i32")
        custom.print_attr_dict(printer, self, ("baseType", "field_indices"))
        printer.print_string(" : ")
        printer.print_function_type(self.operand_types, self.result_types)


class ArrayViewOp(MlirOp):
    """An op on the array in `memref`, with the bounds in `shape` and the section in `slice`."""

    memref = operand_def(AnyRefOrBox)
    shape = opt_operand_def(AnyShapeOrShiftType)
    slice = opt_operand_def(IsSlice)

    irdl_options = SEGMENTED

    def verify_(self) -> None:
        array = queries.unwrap_pass_by_ref(self.memref.type)
        if not isinstance(array, SequenceType):
            raise VerifyException("must be a reference to an array")
        if self.shape is not None and isinstance(shape := self.shape.type, RankedType):
            has_extents = not isinstance(shape, ShiftType) or queries.is_box(self.memref.type)
            require(has_extents, "shift can only be provided with fir.box memref")
            require(array.rank in (0, shape.rank), "rank of dimension mismatched")
        if self.slice is not None:
            require(
                self.slice.type == SliceType(array.rank), "rank of dimension in slice mismatched"
            )

    def verify_in_context(self, symbols: SymbolTables) -> None:
        verify_no_substring(self, self.slice)


def verify_no_substring(op: MlirOp, slice: SSAValue | None) -> None:
    if slice is not None and isinstance(slice.owner, SliceOp) and slice.owner.substr:
        raise VerifyException(f"{op.name.removeprefix('fir.')} cannot take a slice with substring")


@irdl_op_definition
class ArrayCoorOp(ArrayViewOp):
    """The address of an array's element, by Fortran's subscripts."""

    name = "fir.array_coor"

    # xDSL orders the operands of a subclass before inherited ones, so all are listed here.
    memref = operand_def(AnyRefOrBox)
    shape = opt_operand_def(AnyShapeOrShiftType)
    slice = opt_operand_def(IsSlice)
    indices = var_operand_def(AnyCoordinateType)
    typeparams = var_operand_def(AnyIntegerType)
    result = result_def(IsReference)

    assembly_format = (
        "$memref (`(` $shape^ `)`)? (`[` $slice^ `]`)? $indices (`typeparams` $typeparams^)?"
        + SIGNATURE
    )
    traits = traits_def(NoMemoryEffect())

    def __init__(
        self,
        memref: Value,
        indices: Sequence[Value],
        shape: Value | None = None,
        slice: Value | None = None,
        typeparams: Sequence[Value] = (),
        type: Attribute | None = None,
    ) -> None:
        if type is None:
            array = type_of(memref)
            type = ReferenceType(queries.fortran_element_type(array), queries.is_volatile(array))
        super().__init__(operands=[memref, shape, slice, indices, typeparams], result_types=[type])

    def verify_(self) -> None:
        super().verify_()
        if self.shape is not None and isinstance(shape := self.shape.type, RankedType):
            require(shape.rank == len(self.indices), "number of indices do not match dim rank")
        verify_type_params(self.memref.type, len(self.typeparams))
