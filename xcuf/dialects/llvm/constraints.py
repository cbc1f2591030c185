"""Predicates on types, under the summaries that MLIR's errors give them."""

from __future__ import annotations

from typing import Any

from xdsl.dialects.builtin import ArrayAttr, DictionaryAttr, VectorType, i1
from xdsl.ir import Attribute

from xcuf.dialects.builtin_constraints import SIGNLESS_INTEGER, is_signless_integer
from xcuf.dialects.llvm.types import (
    ArrayType,
    FunctionType,
    LlvmType,
    MetadataType,
    PointerType,
    StructType,
    TokenType,
    VoidType,
)
from xcuf.syntax.constraints import Described

_FLOAT_NAMES = frozenset(("bf16", "f16", "f32", "f64", "f80", "f128"))


def is_float(type: Attribute) -> bool:
    return type.name in _FLOAT_NAMES


def is_pointer(type: Attribute) -> bool:
    return isinstance(type, PointerType)


def is_vector(type: Attribute) -> bool:
    return isinstance(type, VectorType) and type.get_num_dims() == 1


def is_compatible(type: Attribute) -> bool:
    """Whether LLVM has such a type. As in MLIR, the types inside it are not looked at."""
    return (
        isinstance(type, LlvmType) or is_signless_integer(type) or is_float(type) or is_vector(type)
    )


def scalar_of(type: Any) -> Any:
    """The element type of a vector, or else the type itself."""
    return type.element_type if is_vector(type) else type


def with_scalar(type: Any, scalar: Attribute) -> Attribute:
    """`scalar`, or a vector of it with as many elements as `type` has."""
    return VectorType(scalar, type.shape, type.scalable_dims) if is_vector(type) else scalar


def _is_loadable(type: Attribute) -> bool:
    if isinstance(type, StructType):
        return not type.is_opaque
    unsized = VoidType | FunctionType | TokenType | MetadataType
    return is_compatible(type) and not isinstance(type, unsized)


def _scalar_or_vector(scalar: Described[Any]) -> Described[Attribute]:
    return Described(
        f"{scalar.summary} or LLVM dialect-compatible vector of {scalar.summary}",
        lambda type: scalar.accepts(scalar_of(type)),
    )


def array_of(summary: str, *names: str) -> Described[ArrayAttr[Any]]:
    """An array of attributes that are known by name, as their classes may not be loaded."""
    return Described(
        summary, lambda attr: isinstance(attr, ArrayAttr) and all(a.name in names for a in attr)
    )


ANY = Described("LLVM dialect-compatible type", is_compatible)
BOOL = Described("1-bit signless integer", lambda type: type == i1)
INTEGER = SIGNLESS_INTEGER
FLOAT = Described("floating point LLVM type", is_float)
POINTER = Described[PointerType]("LLVM pointer type", is_pointer)
VECTOR = Described("LLVM dialect-compatible vector type", is_vector)
LOADABLE = Described("LLVM type with size", _is_loadable)
AGGREGATE = Described("LLVM aggregate type", lambda type: isinstance(type, StructType | ArrayType))
NON_AGGREGATE = Described(
    "LLVM-compatible non-aggregate type",
    lambda type: is_compatible(type) and not AGGREGATE.accepts(type),
)
PRIMITIVE = Described(
    "primitive LLVM type",
    lambda type: is_compatible(type) and not isinstance(type, VoidType | FunctionType),
)
BOOLS = _scalar_or_vector(BOOL)
INTEGERS = _scalar_or_vector(INTEGER)
FLOATS = _scalar_or_vector(FLOAT)
POINTERS = _scalar_or_vector(POINTER)
DICTIONARIES = array_of("Array of dictionary attributes", DictionaryAttr.name)
