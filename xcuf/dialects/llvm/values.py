"""Constants, and the parts of aggregates and vectors."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from typing import Any, ClassVar

from xdsl.dialects.builtin import (
    ArrayAttr,
    DenseIntOrFPElementsAttr,
    FloatAttr,
    IntegerAttr,
    IntegerType,
    StringAttr,
    VectorType,
    i8,
)
from xdsl.ir import Attribute, SSAValue
from xdsl.irdl import (
    VarConstraint,
    irdl_op_definition,
    operand_def,
    prop_def,
    result_def,
    traits_def,
)
from xdsl.traits import ConstantLike, Pure
from xdsl.utils.exceptions import VerifyException

from xcuf.dialects.llvm.base import LlvmOp, i32_array, i64_array
from xcuf.dialects.llvm.constraints import (
    AGGREGATE,
    ANY,
    INTEGER,
    PRIMITIVE,
    VECTOR,
    is_float,
    scalar_of,
)
from xcuf.dialects.llvm.types import ArrayType, StructType, element_type_at
from xcuf.syntax.attributes import FloatBitsAttr, PackedElementsAttr, float_attr, scalar_width
from xcuf.syntax.constraints import I32_ARRAY, I64_ARRAY
from xcuf.syntax.lexer import string_bytes
from xcuf.syntax.op import Types


def string_type(string: str) -> ArrayType:
    """The array that holds a string's bytes. No NUL is added."""
    return ArrayType(len(string_bytes(string)), i8)


def _flatten(type: Any) -> tuple[Attribute, int]:
    """The scalar inside nested arrays and vectors, and how many of it there are."""
    count = 1
    while isinstance(type, ArrayType | VectorType):
        count *= type.size if isinstance(type, ArrayType) else math.prod(type.get_shape())
        type = type.element_type
    return type, count


def _verify_float(value_type: Attribute, type: Attribute) -> None:
    if is_float(type) and type != value_type:
        raise VerifyException("attribute and type have different float semantics")
    if not is_float(type) and type != IntegerType(scalar_width(value_type) or 0):
        raise VerifyException(f"expected integer type of width {scalar_width(value_type)}")


def _verify_parts(value: ArrayAttr[Any], type: Attribute) -> None:
    if isinstance(type, StructType):
        if len(value) != len(type.fields):
            raise VerifyException(f"expected array attribute of size {len(type.fields)}")
        for index, (part, field) in enumerate(zip(value, type.fields, strict=True)):
            if not isinstance(part, IntegerAttr | FloatAttr | FloatBitsAttr):
                raise VerifyException(
                    f"expected element of array attribute at index {index} to be a number"
                )
            if part.type != field:
                raise VerifyException(f"struct element at index {index} is of wrong type")
    elif not isinstance(type, ArrayType):
        raise VerifyException("expected array or struct type for array attribute")
    elif len(value) != type.size:
        raise VerifyException(
            f"array attribute size does not match array type size: {len(value)} vs. {type.size}"
        )


def _verify_constant(value: Attribute, type: Attribute) -> None:
    if isinstance(value, IntegerAttr):
        if not isinstance(type, IntegerType):
            raise VerifyException("expected integer type")
    elif isinstance(value, FloatAttr | FloatBitsAttr):
        _verify_float(value.type, type)
    elif isinstance(value, StringAttr):
        if type != (expected := string_type(value.data)):
            raise VerifyException(
                f"expected array type of {expected.size} i8 elements for the string constant"
            )
    elif isinstance(value, DenseIntOrFPElementsAttr | PackedElementsAttr):
        if not isinstance(type, ArrayType | VectorType):
            raise VerifyException("expected vector or array type")
        shaped: Any = value.type
        scalar, count = _flatten(type)
        if count != (given := math.prod(shaped.get_shape())):
            raise VerifyException(
                f"type and attribute have a different number of elements: {count} vs. {given}"
            )
        if is_float(shaped.element_type):
            _verify_float(shaped.element_type, scalar)
        elif isinstance(shaped.element_type, IntegerType) and not isinstance(scalar, IntegerType):
            raise VerifyException("expected integer element type for integer elements attribute")
    elif isinstance(value, ArrayAttr):
        _verify_parts(value, type)
    else:
        raise VerifyException("only supports integer, float, string or elements attributes")


@irdl_op_definition
class ConstantOp(LlvmOp):
    """A number, a string, or an aggregate of numbers."""

    name = "llvm.mlir.constant"
    value = prop_def(Attribute)
    res = result_def(ANY)
    assembly_format = "`(` $value `)` attr-dict `:` type($res)"
    traits = traits_def(Pure(), ConstantLike())

    def __init__(self, value: Attribute | int | float, type: Attribute) -> None:
        """A Python number becomes an attribute of `type`. An integer wraps to its width."""
        if isinstance(value, int) and isinstance(type, IntegerType):
            value = IntegerAttr(int(value), type, truncate_bits=True)
        elif isinstance(value, int | float):
            value = float_attr(value, type)
        self._init((), (type,), value=value)

    def verify_(self) -> None:
        _verify_constant(self.value, self.res.type)


class NullaryOp(LlvmOp):
    """A constant that its type alone determines."""

    res = result_def(ANY)
    assembly_format = "attr-dict `:` type($res)"
    traits = traits_def(Pure())

    def __init__(self, type: Attribute) -> None:
        self._init((), (type,))


@irdl_op_definition
class ZeroOp(NullaryOp):
    """The value whose bits are all zero, such as a null pointer."""

    name = "llvm.mlir.zero"


@irdl_op_definition
class UndefOp(NullaryOp):
    """An unspecified value."""

    name = "llvm.mlir.undef"


@irdl_op_definition
class PoisonOp(NullaryOp):
    """A value that spoils whatever is computed from it."""

    name = "llvm.mlir.poison"


def _indices(position: int | Sequence[int]) -> Sequence[int]:
    return (position,) if isinstance(position, int) else position


def _part_type(types: Types, properties: Mapping[str, Any]) -> list[Attribute]:
    return [element_type_at(types["container"][0], properties["position"].get_values())]


@irdl_op_definition
class ExtractValueOp(LlvmOp):
    """Reads a part of a struct or array value."""

    name = "llvm.extractvalue"
    container = operand_def(AGGREGATE)
    position = prop_def(I64_ARRAY)
    res = result_def(ANY)
    assembly_format = "$container `` $position attr-dict `:` type($container) ` `"
    traits = traits_def(Pure())

    def __init__(self, container: SSAValue, position: int | Sequence[int]) -> None:
        position = _indices(position)
        type = element_type_at(container.type, position)
        self._init((container,), (type,), position=i64_array(*position))

    @classmethod
    def infer_types(cls, types: Types, properties: Mapping[str, Attribute]) -> None:
        types["res"] = _part_type(types, properties)

    def verify_(self) -> None:
        part = element_type_at(self.container.type, self.position.get_values())
        if self.res.type != part:
            raise VerifyException(
                f"Type mismatch: extracting from '{self.container.type}' should produce "
                f"'{part}' but this op returns '{self.res.type}'"
            )


@irdl_op_definition
class InsertValueOp(LlvmOp):
    """A copy of a struct or array value with one part replaced."""

    name = "llvm.insertvalue"
    T: ClassVar = VarConstraint("T", AGGREGATE)
    container = operand_def(T)
    value = operand_def(PRIMITIVE)
    position = prop_def(I64_ARRAY)
    res = result_def(T)
    assembly_format = "$value `,` $container `` $position attr-dict `:` type($container) ` `"
    traits = traits_def(Pure())

    def __init__(self, container: SSAValue, value: SSAValue, position: int | Sequence[int]) -> None:
        self._init((container, value), (container.type,), position=i64_array(*_indices(position)))

    @classmethod
    def infer_types(cls, types: Types, properties: Mapping[str, Attribute]) -> None:
        types["value"] = _part_type(types, properties)

    def verify_(self) -> None:
        if self.value.type != element_type_at(self.container.type, self.position.get_values()):
            raise VerifyException(
                f"Type mismatch: cannot insert '{self.value.type}' into '{self.container.type}'"
            )


@irdl_op_definition
class ExtractElementOp(LlvmOp):
    """Reads one element of a vector."""

    name = "llvm.extractelement"
    vector = operand_def(VECTOR)
    position = operand_def(INTEGER)
    res = result_def(ANY)
    assembly_format = "$vector `[` $position `:` type($position) `]` attr-dict `:` type($vector)"
    traits = traits_def(Pure())

    def __init__(self, vector: SSAValue, position: SSAValue) -> None:
        self._init((vector, position), (scalar_of(vector.type),))

    @classmethod
    def infer_types(cls, types: Types, properties: Mapping[str, Attribute]) -> None:
        types["res"] = [scalar_of(types["vector"][0])]

    def verify_(self) -> None:
        if self.res.type != scalar_of(self.vector.type):
            raise VerifyException("failed to verify that result type matches vector element type")


@irdl_op_definition
class InsertElementOp(LlvmOp):
    """A copy of a vector with one element replaced."""

    name = "llvm.insertelement"
    T: ClassVar = VarConstraint("T", VECTOR)
    vector = operand_def(T)
    value = operand_def(PRIMITIVE)
    position = operand_def(INTEGER)
    res = result_def(T)
    assembly_format = (
        "$value `,` $vector `[` $position `:` type($position) `]` attr-dict `:` type($vector)"
    )
    traits = traits_def(Pure())

    def __init__(self, vector: SSAValue, value: SSAValue, position: SSAValue) -> None:
        self._init((vector, value, position), (vector.type,))

    @classmethod
    def infer_types(cls, types: Types, properties: Mapping[str, Attribute]) -> None:
        types["value"] = [scalar_of(types["vector"][0])]

    def verify_(self) -> None:
        if self.value.type != scalar_of(self.vector.type):
            raise VerifyException("failed to verify that argument type matches vector element type")


def _shuffled_type(vector: Any, length: int) -> Attribute:
    if not VECTOR.accepts(vector):
        raise VerifyException("expected an LLVM compatible vector type")
    return VectorType(vector.element_type, [length], vector.scalable_dims)


@irdl_op_definition
class ShuffleVectorOp(LlvmOp):
    """Picks the elements that `mask` names from two vectors laid end to end."""

    name = "llvm.shufflevector"
    T: ClassVar = VarConstraint("T", VECTOR)
    v1 = operand_def(T)
    v2 = operand_def(T)
    mask = prop_def(I32_ARRAY)
    res = result_def(VECTOR)
    assembly_format = "$v1 `,` $v2 $mask attr-dict `:` type($v1) ` `"
    traits = traits_def(Pure())

    def __init__(self, v1: SSAValue, v2: SSAValue, mask: Sequence[int]) -> None:
        self._init((v1, v2), (_shuffled_type(v1.type, len(mask)),), mask=i32_array(*mask))

    @classmethod
    def infer_types(cls, types: Types, properties: Mapping[str, Any]) -> None:
        types["res"] = [_shuffled_type(types["v1"][0], len(properties["mask"]))]


OPS = (
    ConstantOp,
    ExtractElementOp,
    ExtractValueOp,
    InsertElementOp,
    InsertValueOp,
    PoisonOp,
    ShuffleVectorOp,
    UndefOp,
    ZeroOp,
)
