"""Builtin attributes that xDSL lacks, or cannot hold without loss."""

from __future__ import annotations

import itertools
import math
from collections.abc import Sequence
from typing import Any

from xdsl.dialects.builtin import (
    BytesAttr,
    ComplexType,
    DenseIntOrFPElementsAttr,
    FloatAttr,
    IndexType,
    IntAttr,
    IntegerType,
    StringAttr,
    TensorType,
    VectorType,
)
from xdsl.ir import Attribute, BuiltinAttribute, ParametrizedAttribute
from xdsl.irdl import irdl_attr_definition
from xdsl.printer import Printer

from xcuf.syntax.floats import FORMATS, float_text

# A longer splat is stored as one element, which xDSL's own dense attribute cannot do.
_LONGEST_EXPANDED_SPLAT = 1024


@irdl_attr_definition
class FloatBitsAttr(ParametrizedAttribute, BuiltinAttribute):
    """A float that a Python float would change: a NaN, an f80 or an f128."""

    name = "float_bits"

    bits: IntAttr
    type: Attribute

    def get_type(self) -> Attribute:
        return self.type

    def print_builtin(self, printer: Printer) -> None:
        printer.print_string(f"{float_text(self.bits.data, FORMATS[self.type.name])} : ")
        printer.print_attribute(self.type)


AnyFloatAttr = FloatAttr[Any] | FloatBitsAttr


def float_from_bits(bits: int, type: Attribute) -> AnyFloatAttr:
    format = FORMATS[type.name]
    if format.width > 64 or math.isnan(value := format.to_float(bits)):
        return FloatBitsAttr(IntAttr(bits), type)
    return FloatAttr(value, type)  # pyright: ignore[reportArgumentType, reportCallIssue]


def float_attr(value: float, type: Attribute) -> AnyFloatAttr:
    """The constant of any float type that is nearest to `value`."""
    return float_from_bits(FORMATS[type.name].from_float(value), type)


def float_bits(attr: AnyFloatAttr) -> int:
    if isinstance(attr, FloatBitsAttr):
        return attr.bits.data
    return FORMATS[attr.type.name].from_float(attr.value.data)


@irdl_attr_definition
class PackedElementsAttr(ParametrizedAttribute, BuiltinAttribute):
    """A `dense<...>` of elements wider than 64 bits, or a long splat.

    `data` holds the elements in little-endian order, or just one if they are all equal.
    """

    name = "packed_elements"

    type: Attribute
    data: BytesAttr

    def get_type(self) -> Attribute:
        return self.type

    def print_builtin(self, printer: Printer) -> None:
        # The dense module imports this one.
        from xcuf.syntax.dense import dense_text

        printer.print_string(f"{dense_text(self)} : ")
        printer.print_attribute(self.type)


AnyDenseAttr = DenseIntOrFPElementsAttr[Any] | PackedElementsAttr
ShapedType = TensorType[Any] | VectorType[Any]


def scalar_width(type: Attribute) -> int | None:
    """The bits in an integer, index or float type."""
    if isinstance(type, IntegerType):
        return type.bitwidth
    if isinstance(type, IndexType):
        return 64
    return FORMATS[type.name].width if type.name in FORMATS else None


def element_parts(type: ShapedType) -> tuple[Attribute, int, int]:
    """The scalar type of a dense attribute, its bytes, and the scalars in one element."""
    scalar, count = type.element_type, 1
    if isinstance(scalar, ComplexType):
        scalar, count = scalar.element_type, 2
    if not (width := scalar_width(scalar)):
        raise ValueError(f"dense elements of type {type.element_type} are not supported")
    return scalar, (width + 7) // 8, count


def dense_from_bytes(type: ShapedType, data: bytes) -> AnyDenseAttr:
    """A dense attribute from the bytes of all its elements, or of one for a splat."""
    _, size, parts = element_parts(type)
    count = math.prod(type.get_shape())
    first = data[: size * parts]
    is_splat = len(data) == len(first) or data == first * count
    if size not in (1, 2, 4, 8) or (is_splat and count > _LONGEST_EXPANDED_SPLAT):
        return PackedElementsAttr(type, BytesAttr(first if is_splat and count else data))
    return DenseIntOrFPElementsAttr(type, BytesAttr(first * count if is_splat else data))


def dense_integers(type: ShapedType, values: Sequence[int]) -> AnyDenseAttr:
    """A dense attribute of integers or of float bit patterns. One element makes a splat."""
    _, size, _ = element_parts(type)
    mask = (1 << 8 * size) - 1
    return dense_from_bytes(type, b"".join((v & mask).to_bytes(size, "little") for v in values))


_distinct_ids = itertools.count()


@irdl_attr_definition
class DistinctAttr(ParametrizedAttribute, BuiltinAttribute):
    """`distinct[n]<attr>`: equal to no other attribute. The printer chooses `n`."""

    name = "distinct"

    identity: IntAttr
    referenced: Attribute

    @staticmethod
    def fresh(referenced: Attribute) -> DistinctAttr:
        return DistinctAttr(IntAttr(next(_distinct_ids)), referenced)

    def print_builtin(self, printer: Printer) -> None:
        printer.print_string(f"distinct[{self.identity.data}]")
        with printer.in_angle_brackets():
            printer.print_attribute(self.referenced)


@irdl_attr_definition
class FileLineColRange(ParametrizedAttribute, BuiltinAttribute):
    """A location that spans from one position to another."""

    name = "file_line_col_range"

    filename: StringAttr
    line: IntAttr
    column: IntAttr
    end_line: IntAttr
    end_column: IntAttr

    def print_builtin(self, printer: Printer) -> None:
        end_line = "" if self.end_line == self.line else self.end_line.data
        with printer.in_location():
            printer.print_string_literal(self.filename.data)
            printer.print_string(f":{self.line.data}:{self.column.data}")
            printer.print_string(f" to {end_line}:{self.end_column.data}")
