"""The ops of MLIR's `vector` dialect that Flang emits, and those that they fold to."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from typing import Any, ClassVar

from xdsl.dialects.builtin import DenseArrayBase, IndexType, VectorType, i64
from xdsl.ir import Attribute, Dialect, Operation, SSAValue
from xdsl.irdl import (
    VarConstraint,
    irdl_op_definition,
    operand_def,
    prop_def,
    result_def,
    traits_def,
    var_operand_def,
)
from xdsl.parser import Parser, UnresolvedOperand
from xdsl.printer import Printer
from xdsl.traits import Pure
from xdsl.utils.exceptions import VerifyException

from xcuf.dialects.builtin_constraints import element_or_self
from xcuf.syntax.attributes import scalar_width
from xcuf.syntax.constraints import I64_ARRAY, Described
from xcuf.syntax.op import CustomDirective, MlirOp, Types

_Operand = SSAValue | Operation
_VECTOR: Described[VectorType[Any]] = Described(
    "vector of any type values", lambda type: isinstance(type, VectorType)
)
_DYNAMIC = -(2**63)
"""In a static position, stands for the next operand."""
_POISON = -1
# Bounds the memory that a mistyped shape in `vector.from_elements` can ask for.
_MOST_ELEMENTS = 1 << 20


def _shape(type: Attribute) -> tuple[int, ...]:
    return type.get_shape() if isinstance(type, VectorType) else ()


def _verify_same_element(first: Attribute, second: Attribute) -> None:
    if element_or_self(first) != element_or_self(second):
        raise VerifyException(f"requires '{first}' and '{second}' to have the same element type")


class _VectorOp(MlirOp):
    traits = traits_def(Pure())


class DynamicIndexList(CustomDirective):
    """`[0, %i]`."""

    @staticmethod
    def parse(parser: Parser, *references: Any) -> Sequence[Any]:
        operands: list[UnresolvedOperand] = []

        def parse_index() -> int:
            if (operand := parser.parse_optional_unresolved_operand()) is None:
                return parser.parse_integer(allow_boolean=False)
            operands.append(operand)
            return _DYNAMIC

        position = parser.parse_comma_separated_list(parser.Delimiter.SQUARE, parse_index)
        return operands, DenseArrayBase.from_list(i64, position)

    @staticmethod
    def print(printer: Printer, *arguments: Any) -> None:
        operands, position = iter(arguments[0]), arguments[1].get_values()

        def print_index(index: int) -> None:
            if index == _DYNAMIC:
                printer.print_ssa_value(next(operands))
            else:
                printer.print_int(index)

        with printer.in_square_brackets():
            printer.print_list(position, print_index)


_POSITION = "custom<DynamicIndexList>($dynamic_position, $static_position)"


def _split_position(position: Sequence[int | _Operand]) -> tuple[list[_Operand], Attribute]:
    static = [index if isinstance(index, int) else _DYNAMIC for index in position]
    dynamic = [index for index in position if not isinstance(index, int)]
    return dynamic, DenseArrayBase.from_list(i64, static)


def _part_type(vector: Attribute, depth: int) -> Attribute:
    """What is left of a vector after `depth` indices."""
    element, rest = element_or_self(vector), _shape(vector)[depth:]
    return VectorType(element, rest) if rest else element


def _verify_position(op: ExtractOp | InsertOp, vector: Attribute, part: Attribute) -> None:
    position, shape = op.static_position.get_values(), _shape(vector)
    if position.count(_DYNAMIC) != len(op.dynamic_position):
        raise VerifyException("mismatch between dynamic and static positions")
    if len(position) > len(shape):
        raise VerifyException("expected position attribute of rank no greater than vector rank")
    for number, (index, extent) in enumerate(zip(position, shape, strict=False), 1):
        if index != _DYNAMIC and not _POISON <= index < extent:
            raise VerifyException(
                f"expected position attribute #{number} to be a non-negative integer smaller "
                "than the corresponding vector dimension or poison (-1)"
            )
    _verify_same_element(vector, part)
    if _shape(part) != shape[len(position) :]:
        raise VerifyException(
            f"expected '{_part_type(vector, len(position))}' at this position, but got '{part}'"
        )


@irdl_op_definition
class ExtractOp(_VectorOp):
    """An element or a row of a vector."""

    name = "vector.extract"

    source = operand_def(_VECTOR)
    dynamic_position = var_operand_def(IndexType())
    static_position = prop_def(I64_ARRAY)
    result = result_def()

    assembly_format = f"$source `` {_POSITION} attr-dict `:` type($result) `from` type($source)"
    custom_directives = (DynamicIndexList,)

    def __init__(self, source: _Operand, position: Sequence[int | _Operand]) -> None:
        dynamic, static = _split_position(position)
        super().__init__(
            operands=[source, dynamic],
            properties={"static_position": static},
            result_types=[_part_type(SSAValue.get(source).type, len(position))],
        )

    def verify_(self) -> None:
        _verify_position(self, self.source.type, self.result.type)


@irdl_op_definition
class InsertOp(_VectorOp):
    """A copy of a vector in which an element or a row is replaced."""

    name = "vector.insert"

    T: ClassVar = VarConstraint("T", _VECTOR)

    value = operand_def()
    dest = operand_def(T)
    dynamic_position = var_operand_def(IndexType())
    static_position = prop_def(I64_ARRAY)
    result = result_def(T)

    assembly_format = f"$value `,` $dest {_POSITION} attr-dict `:` type($value) `into` type($dest)"
    custom_directives = (DynamicIndexList,)

    def __init__(self, value: _Operand, dest: _Operand, position: Sequence[int | _Operand]) -> None:
        dynamic, static = _split_position(position)
        super().__init__(
            operands=[value, dest, dynamic],
            properties={"static_position": static},
            result_types=[SSAValue.get(dest).type],
        )

    def verify_(self) -> None:
        _verify_position(self, self.dest.type, self.value.type)


def _shuffled_type(source: Attribute, length: int) -> Attribute:
    return VectorType(element_or_self(source), [length, *_shape(source)[1:]])


@irdl_op_definition
class ShuffleOp(_VectorOp):
    """Picks elements by their index in two vectors laid end to end."""

    name = "vector.shuffle"

    v1 = operand_def(_VECTOR)
    v2 = operand_def(_VECTOR)
    mask = prop_def(I64_ARRAY)
    result = result_def(_VECTOR)

    assembly_format = "$v1 `,` $v2 $mask attr-dict `:` type($v1) `,` type($v2)"

    def __init__(self, v1: _Operand, v2: _Operand, mask: Sequence[int]) -> None:
        super().__init__(
            operands=[v1, v2],
            properties={"mask": DenseArrayBase.from_list(i64, mask)},
            result_types=[_shuffled_type(SSAValue.get(v1).type, len(mask))],
        )

    @classmethod
    def infer_types(cls, types: Types, properties: Mapping[str, Attribute]) -> None:
        mask: Any = properties["mask"]
        types["result"] = [_shuffled_type(types["v1"][0], len(mask))]

    def verify_(self) -> None:
        first, second, mask = _shape(self.v1.type), _shape(self.v2.type), self.mask.get_values()
        _verify_same_element(self.v1.type, self.v2.type)
        if len(first) != len(second) or first[1:] != second[1:]:
            raise VerifyException("dimension mismatch")
        if not mask or self.result.type != _shuffled_type(self.v1.type, len(mask)):
            raise VerifyException("mask length mismatch")
        count = first[0] + second[0] if first else 2
        for number, index in enumerate(mask, 1):
            if not _POISON <= index < count:
                raise VerifyException(f"mask index #{number} out of range")


class _ConversionOp(_VectorOp):
    assembly_format = "$source attr-dict `:` type($source) `to` type($result)"

    def __init__(self, source: _Operand, type: Attribute) -> None:
        super().__init__(operands=[source], result_types=[type])


@irdl_op_definition
class BroadcastOp(_ConversionOp):
    """Repeats a scalar or a smaller vector."""

    name = "vector.broadcast"

    source = operand_def()
    result = result_def(_VECTOR)

    def verify_(self) -> None:
        source, target = _shape(self.source.type), _shape(self.result.type)
        _verify_same_element(self.source.type, self.result.type)
        if len(source) > len(target):
            raise VerifyException("source rank higher than destination rank")
        for old, new in zip(reversed(source), reversed(target), strict=False):
            if old not in (1, new):
                raise VerifyException(f"dimension mismatch ({old} vs. {new})")


@irdl_op_definition
class BitCastOp(_ConversionOp):
    """Reads the bits of each row as elements of another type."""

    name = "vector.bitcast"

    source = operand_def(_VECTOR)
    result = result_def(_VECTOR)

    def verify_(self) -> None:
        def row_bits(type: Attribute) -> int:
            return math.prod(_shape(type)[-1:]) * (scalar_width(element_or_self(type)) or 0)

        source, target = _shape(self.source.type), _shape(self.result.type)
        if len(source) != len(target) or source[:-1] != target[:-1]:
            raise VerifyException("requires the same rank and the same leading dimensions")
        if row_bits(self.source.type) != row_bits(self.result.type):
            raise VerifyException("source/result bitwidth of the minor 1-D vectors must be equal")


@irdl_op_definition
class ShapeCastOp(_ConversionOp):
    """The same elements in another shape."""

    name = "vector.shape_cast"

    source = operand_def(_VECTOR)
    result = result_def(_VECTOR)

    def verify_(self) -> None:
        _verify_same_element(self.source.type, self.result.type)
        if math.prod(_shape(self.source.type)) != math.prod(_shape(self.result.type)):
            raise VerifyException("has different number of elements at source and result")


@irdl_op_definition
class FromElementsOp(_VectorOp):
    """A vector of the given scalars."""

    name = "vector.from_elements"

    elements = var_operand_def()
    result = result_def(_VECTOR)

    assembly_format = "$elements attr-dict `:` type($result)"

    def __init__(self, elements: Sequence[_Operand], type: Attribute) -> None:
        super().__init__(operands=[elements], result_types=[type])

    @classmethod
    def infer_types(cls, types: Types, properties: Mapping[str, Attribute]) -> None:
        vector = types["result"][0]
        if (count := math.prod(_shape(vector))) > _MOST_ELEMENTS:
            raise VerifyException(f"cannot list the {count} elements of '{vector}'")
        types["elements"] = [element_or_self(vector)] * count

    def verify_(self) -> None:
        element, count = element_or_self(self.result.type), math.prod(_shape(self.result.type))
        if len(self.elements) != count or any(type != element for type in self.operand_types):
            raise VerifyException(f"requires {count} operands of type '{element}'")


DIALECT = Dialect(
    "vector",
    [BitCastOp, BroadcastOp, ExtractOp, FromElementsOp, InsertOp, ShapeCastOp, ShuffleOp],
    [],
)
