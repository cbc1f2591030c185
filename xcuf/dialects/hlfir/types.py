"""HLFIR's expression type, and the questions about types that `HLFIRDialect.h` answers."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any

from xdsl.dialects.builtin import DYNAMIC_INDEX, ArrayAttr, IntAttr, IntegerType, TupleType
from xdsl.ir import Attribute, ParametrizedAttribute, TypeAttribute
from xdsl.irdl import irdl_attr_definition
from xdsl.parser import AttrParser
from xdsl.printer import Printer

from xcuf.dialects.fir import type_queries as queries
from xcuf.dialects.fir import types as fir
from xcuf.syntax.constraints import Described, one_of

Shape = tuple[int | None, ...]


@irdl_attr_definition(init=False)
class ExprType(ParametrizedAttribute, TypeAttribute):
    """The value of an array, character or derived-type expression, which has no address yet."""

    name = "hlfir.expr"

    extents: ArrayAttr
    element_type: Attribute
    polymorphic: IntAttr

    def __init__(
        self, shape: Iterable[int | None], element_type: Attribute, is_polymorphic: bool = False
    ) -> None:
        extents = ArrayAttr([IntAttr(DYNAMIC_INDEX if n is None else n) for n in shape])
        super().__init__(extents, element_type, IntAttr(int(is_polymorphic)))

    @property
    def shape(self) -> Shape:
        """Empty for a scalar. An extent that is only known at run time is None."""
        extents: Any = self.extents.data
        return tuple(None if n.data == DYNAMIC_INDEX else n.data for n in extents)

    @property
    def rank(self) -> int:
        return len(self.extents.data)

    @property
    def is_polymorphic(self) -> bool:
        return bool(self.polymorphic.data)

    @classmethod
    def parse_parameters(cls, parser: AttrParser) -> Sequence[Attribute]:
        with parser.in_angle_brackets():
            shape, element_type = parser.parse_ranked_shape()
            is_polymorphic = parser.parse_optional_punctuation("?") is not None
        return ArrayAttr(map(IntAttr, shape)), element_type, IntAttr(int(is_polymorphic))

    def print_parameters(self, printer: Printer) -> None:
        printer.print_string("<" + "".join("?x" if n is None else f"{n}x" for n in self.shape))
        printer.print_attribute(self.element_type)
        printer.print_string("?>" if self.is_polymorphic else ">")


def data_type(type: Attribute) -> Attribute:
    """The FIR scalar or array that a variable or an expression holds."""
    type = queries.unwrap_pass_by_ref(queries.unwrap_ref(type))
    if isinstance(type, ExprType):
        return fir.SequenceType(type.shape, type.element_type) if type.rank else type.element_type
    return type.element_type if isinstance(type, fir.BoxCharType) else type


def element_type(type: Attribute) -> Attribute:
    return queries.unwrap_sequence(data_type(type))


def shape_of(type: Attribute) -> Shape:
    """Empty for a scalar, and also for an assumed rank."""
    data = data_type(type)
    return data.shape if isinstance(data, fir.SequenceType) else ()


def rank_of(type: Attribute) -> int:
    return len(shape_of(type))


def extents_agree(first: Attribute, second: Attribute) -> bool:
    """Whether the extents that both types know are equal."""
    pairs = zip(shape_of(first), shape_of(second), strict=False)
    return all(a == b or a is None or b is None for a, b in pairs)


def is_array(type: Attribute) -> bool:
    return isinstance(data_type(type), fir.SequenceType)


def is_polymorphic(type: Attribute) -> bool:
    return type.is_polymorphic if isinstance(type, ExprType) else queries.is_polymorphic(type)


def is_numerical(type: Attribute) -> bool:
    return queries.is_integer(type) or queries.is_real(type) or queries.is_complex(type)


def is_logical(type: Attribute) -> bool:
    return isinstance(type, fir.LogicalType)


def is_i1(type: Attribute) -> bool:
    return isinstance(type, IntegerType) and type.bitwidth == 1


def is_variable(type: Attribute) -> bool:
    """Whether the type alone says where an entity is and how large it is."""
    if isinstance(type, fir.ReferenceType | fir.PointerType | fir.HeapType):
        return not queries.has_dynamic_size(type.element_type)
    return isinstance(type, fir.BaseBoxType | fir.BoxCharType | fir.VectorType)


def is_value(type: Attribute) -> bool:
    if isinstance(type, TupleType) and queries.is_character_procedure_tuple(type):
        type = type.types.data[0]
    return isinstance(type, ExprType | fir.BoxProcType) or queries.is_trivial(type)


def is_entity(type: Attribute) -> bool:
    return is_value(type) or is_variable(type)


def expr_type(variable: Attribute) -> ExprType:
    """The type of a variable's value."""
    return ExprType(shape_of(variable), element_type(variable), is_polymorphic(variable))


def _object(summary: str, accepts: Any) -> Described[Attribute]:
    """A constraint on entities that are no POINTER or ALLOCATABLE."""
    return Described(summary, lambda type: not queries.is_box_address(type) and accepts(type))


def _array_of(summary: str, *kinds: Any) -> Described[Attribute]:
    return _object(summary, lambda t: is_array(t) and any(kind(element_type(t)) for kind in kinds))


def _entity(summary: str, constraint: Described[Attribute]) -> Described[Attribute]:
    return Described(summary, lambda type: constraint.accepts(type) and is_entity(type))


def _is_character_expr(type: Attribute) -> bool:
    return isinstance(type, ExprType) and isinstance(type.element_type, fir.CharacterType)


EXPR = one_of("an array, character, or derived type Fortran expression", ExprType)
VARIABLE = Described("any HLFIR variable type", is_variable)
VALUE = Described("any Fortran value type", is_value)
ENTITY = Described("any Fortran value or variable type", is_entity)
POLYMORPHIC = Described("any polymorphic object", is_polymorphic)

STRING = _object("any character scalar type", lambda t: isinstance(data_type(t), fir.CharacterType))
STRING_EXPR = Described(
    "any character scalar expression type", lambda t: _is_character_expr(t) and not t.rank
)
CHARACTER_EXPR = Described("any character scalar or array expression type", _is_character_expr)

ARRAY = _object("any array-like object", is_array)
LOGICAL_ARRAY = _array_of("any array-like object containing logicals", is_logical)
NUMERICAL_ARRAY = _array_of("any array-like object containing a numerical type", is_numerical)
NUMERICAL_OR_LOGICAL_ARRAY = _array_of(
    "any array-like object containing a numerical or logical type", is_numerical, is_logical
)
ARRAY_ENTITY = _entity("any array-like entity", ARRAY)
NUMERICAL_ARRAY_ENTITY = _entity(
    "any array-like entity containing a numerical type", NUMERICAL_ARRAY
)
MASK = _object(
    "A scalar i1 or logical or an array-like object containing logicals",
    lambda t: is_logical(element_type(t)) or is_i1(data_type(t)),
)
INTEGERS = _object(
    "A scalar or array object containing integers",
    lambda t: isinstance(element_type(t), IntegerType),
)
