"""Ops that name a part of a variable."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from xdsl.dialects.builtin import BoolAttr, DenseArrayBase, StringAttr, i1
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

from xcuf.dialects import fir
from xcuf.dialects.fir import type_queries as queries
from xcuf.dialects.fir.common import SEGMENTED, SIGNATURE, Value, optional_string, require
from xcuf.dialects.fir.constraints import AnyIntegerType, AnyShapeOrShiftType, AnyShapeType
from xcuf.dialects.hlfir import types
from xcuf.dialects.hlfir.base import clauses, shape_rank, verify_length_parameters
from xcuf.syntax.constraints import IntegerArray, IntegerOf
from xcuf.syntax.op import CustomDirective, MlirOp

__all__ = ["DesignateOp", "ParentComponentOp"]

Subscript = Value | tuple[Value, Value, Value]
"""An index, or a lower bound, an upper bound and a stride."""


def _flags(values: Sequence[bool]) -> DenseArrayBase[Any]:
    return DenseArrayBase.from_list(i1, [int(value) for value in values])


class DesignatorIndices(CustomDirective):
    """`(%i, %lower:%upper:%stride)`, or nothing."""

    @staticmethod
    def parse(parser: Parser, *references: Any) -> Sequence[Any]:
        indices: list[UnresolvedOperand] = []

        def parse_subscript() -> bool:
            indices.append(parser.parse_unresolved_operand())
            if not parser.parse_optional_punctuation(":"):
                return False
            indices.append(parser.parse_unresolved_operand())
            parser.parse_punctuation(":")
            indices.append(parser.parse_unresolved_operand())
            return True

        flags = parser.parse_optional_comma_separated_list(parser.Delimiter.PAREN, parse_subscript)
        return indices, _flags(flags or ())

    @staticmethod
    def print(printer: Printer, *arguments: Any) -> None:
        indices, flags = iter(arguments[0]), arguments[1].get_values()

        def print_subscript(is_triplet: int) -> None:
            values = [next(indices) for _ in range(3 if is_triplet else 1)]
            printer.print_list(values, printer.print_ssa_value, ":")

        if flags:
            with printer.in_parens():
                printer.print_list(flags, print_subscript)


class DesignatorComplexPart(CustomDirective):
    """`real`, `imag`, or nothing."""

    @staticmethod
    def parse(parser: Parser, *references: Any) -> Sequence[Any]:
        part = parser.parse_optional_keyword_in(("real", "imag"))
        return (None if part is None else BoolAttr.from_bool(part == "imag"),)

    @staticmethod
    def print(printer: Printer, *arguments: Any) -> None:
        if (part := arguments[0]) is not None:
            printer.print_string("imag" if part.value.data else "real")


def _is_shape_of_rank(shape: SSAValue | None, rank: int) -> bool:
    type = None if shape is None else shape.type
    return isinstance(type, fir.ShapeType | fir.ShapeShiftType) and type.rank == rank


@irdl_op_definition
class DesignateOp(MlirOp):
    """A component, an element, a section, a substring or a complex part of a variable."""

    name = "hlfir.designate"

    memref = operand_def(types.VARIABLE)
    component = opt_prop_def(StringAttr)
    component_shape = opt_operand_def(AnyShapeOrShiftType)
    indices = var_operand_def(AnyIntegerType)
    is_triplet = prop_def(IntegerArray(i1))
    substring = var_operand_def(AnyIntegerType)
    complex_part = opt_prop_def(IntegerOf(i1, "bool attribute"))
    shape = opt_operand_def(AnyShapeOrShiftType)
    typeparams = var_operand_def(AnyIntegerType)
    fortran_attrs = opt_prop_def(fir.FortranVariableFlagsAttr)
    result = result_def(types.VARIABLE)

    irdl_options = SEGMENTED
    traits = traits_def(NoMemoryEffect())
    assembly_format = (
        "$memref (`{` $component^ `}`)? (`<` $component_shape^ `>`)? "
        "custom<DesignatorIndices>($indices, $is_triplet) (`substr` $substring^)? "
        f"custom<DesignatorComplexPart>($complex_part) {clauses('shape', 'typeparams')}{SIGNATURE}"
    )
    custom_directives = (DesignatorIndices, DesignatorComplexPart)

    def __init__(
        self,
        memref: Value,
        result_type: Attribute,
        subscripts: Sequence[Subscript] = (),
        *,
        component: str | None = None,
        component_shape: Value | None = None,
        substring: Sequence[Value] = (),
        imaginary: bool | None = None,
        shape: Value | None = None,
        typeparams: Sequence[Value] = (),
    ) -> None:
        groups = [item if isinstance(item, tuple) else (item,) for item in subscripts]
        indices = [index for group in groups for index in group]
        super().__init__(
            operands=[memref, component_shape, indices, substring, shape, typeparams],
            result_types=[result_type],
            properties={
                "component": optional_string(component),
                "is_triplet": _flags([len(group) == 3 for group in groups]),
                "complex_part": None if imaginary is None else BoolAttr.from_bool(imaginary),
            },
        )

    def verify_(self) -> None:
        flags = self.is_triplet.get_values()
        subscripts, triplets = len(flags), sum(map(bool, flags))
        require(
            len(self.indices) == subscripts + 2 * triplets,
            "must have three indices for each triplet, and one for each other subscript",
        )
        rank = types.rank_of(self.memref.type)
        if self.component is None:
            part = types.element_type(self.memref.type)
            require(subscripts in (0, rank), "indices number must match memref rank")
            rank = triplets if subscripts else rank
        else:
            part = self._verify_component(self.component.data, subscripts, triplets)
            # In `array%component(i, j)` the rank comes from the array.
            rank = rank or (triplets if subscripts else types.rank_of(part))
        element = self._verify_element(types.element_type(part), rank)

        if queries.is_box_address(self.result.type):
            is_whole = not subscripts and not self.substring and self.complex_part is None
            require(
                queries.is_box(part) and is_whole,
                "result type must only be a box address type if it designates a component that "
                "is a fir.box or fir.class and if there are no indices, substrings, and complex "
                "part",
            )
            return
        require(
            (rank == 0) == (self.shape is None),
            "shape must be provided if and only if the result is an array that is not a box "
            "address",
        )
        require(
            rank == 0 or _is_shape_of_rank(self.shape, rank),
            "shape must be a fir.shape or fir.shapeshift with the rank of the result",
        )
        verify_length_parameters(element, len(self.typeparams))

    def _verify_component(self, name: str, subscripts: int, triplets: int) -> Attribute:
        """Returns the component's type."""
        record = types.element_type(self.memref.type)
        if not isinstance(record, fir.RecordType):
            raise VerifyException(
                "component must be provided only when the memref is a derived type"
            )
        if (field := record.field_type(name)) is None:
            raise VerifyException(
                f"component \"{name}\" is not a component of memref element type '{record}'"
            )
        if types.is_array(field) and types.is_array(self.memref.type):
            require(
                subscripts and not triplets,
                "indices must be provided and must not contain triplets when both memref and "
                "component are arrays",
            )
        if subscripts:
            rank = types.rank_of(field)
            require(
                types.is_array(field),
                "indices must not be provided if component appears and is not an array component",
            )
            require(
                self.component_shape is not None,
                "component_shape must be provided when indexing a component",
            )
            require(
                _is_shape_of_rank(self.component_shape, rank),
                "component_shape must be a fir.shape or fir.shapeshift with the rank of the "
                "component",
            )
            require(subscripts <= rank, "indices number must match array component rank")
        return field

    def _verify_element(self, element: Attribute, rank: int) -> Attribute:
        """Applies the substring or complex part to `element`, and compares with the result."""
        is_character = isinstance(element, fir.CharacterType)
        if self.substring:
            require(
                is_character,
                "memref or component must have character type if substring indices are provided",
            )
            require(len(self.substring) == 2, "substring must contain 2 indices when provided")
        if self.complex_part is not None:
            if not queries.is_complex(element):
                raise VerifyException(
                    "memref or component must have complex type if complex_part is provided"
                )
            element = element.element_type
        require(
            types.rank_of(self.result.type) == rank,
            f"result type rank is not consistent with operands, expected rank {rank}",
        )
        result = types.element_type(self.result.type)
        if result != element and not (is_character and isinstance(result, fir.CharacterType)):
            raise VerifyException(
                f"result element type is not consistent with operands, expected '{element}'"
            )
        return element


@irdl_op_definition
class ParentComponentOp(MlirOp):
    """The part of a variable that its type inherits from a parent type."""

    name = "hlfir.parent_comp"

    memref = operand_def(types.VARIABLE)
    shape = opt_operand_def(AnyShapeType)
    typeparams = var_operand_def(AnyIntegerType)
    result = result_def(types.VARIABLE)

    irdl_options = SEGMENTED
    assembly_format = f"$memref {clauses('shape', 'typeparams')}{SIGNATURE}"

    def __init__(
        self,
        memref: Value,
        result_type: Attribute,
        shape: Value | None = None,
        typeparams: Sequence[Value] = (),
    ) -> None:
        super().__init__(operands=[memref, shape, typeparams], result_types=[result_type])

    def verify_(self) -> None:
        source, result = self.memref.type, self.result.type
        rank, parent = types.rank_of(source), types.element_type(result)
        require(
            rank == shape_rank(self.shape),
            "must be provided a shape if and only if the base is an array",
        )
        require(rank == types.rank_of(result), "result type rank must match input type rank")
        require(
            types.extents_agree(source, result),
            "result type extents are inconsistent with memref type",
        )
        require(
            all(isinstance(type, fir.RecordType) for type in (types.element_type(source), parent)),
            "result type and input type must be derived types",
        )
        require(not isinstance(result, fir.ClassType), "result type must not be polymorphic")
        require(
            isinstance(result, fir.BoxType) or not (rank or queries.has_length_parameters(parent)),
            "result type must be a fir.box if the result is an array or has length parameters",
        )
