"""Ops on scalar strings."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from xdsl.dialects.builtin import IndexType, i1, i32
from xdsl.ir import Attribute, SSAValue
from xdsl.irdl import (
    irdl_op_definition,
    operand_def,
    opt_operand_def,
    prop_def,
    result_def,
    traits_def,
    var_operand_def,
)
from xdsl.traits import Pure

from xcuf.dialects import fir
from xcuf.dialects.arith.attributes import CMPI_PREDICATE
from xcuf.dialects.fir.common import SIGNATURE, Value, require, type_of
from xcuf.dialects.fir.constraints import AnyIntegerType, AnyLogicalLike
from xcuf.dialects.hlfir import types
from xcuf.dialects.hlfir.base import IntrinsicOp, clauses
from xcuf.dialects.hlfir.types import ExprType
from xcuf.syntax.constraints import IntegerEnum
from xcuf.syntax.op import MlirOp

__all__ = [
    "CharExtremumOp",
    "CharTrimOp",
    "CmpCharOp",
    "ConcatOp",
    "GetLengthOp",
    "IndexOp",
    "SetLengthOp",
]

EXTREMUM = IntegerEnum(("min", "max"), i32)


def _character(type: Attribute) -> fir.CharacterType:
    element = types.element_type(type)
    assert isinstance(element, fir.CharacterType)
    return element


def _string_type(like: Value, length: int | None) -> ExprType:
    return ExprType((), fir.CharacterType(_character(type_of(like)).kind, length))


def _combined_type(strings: Sequence[Value], combine: Callable[[list[int]], int]) -> ExprType:
    """The type of a string whose length follows from those of `strings`, if all are known."""
    lengths = [_character(type_of(string)).length for string in strings]
    known = [length for length in lengths if length is not None]
    return _string_type(strings[0], combine(known) if known == lengths else None)


def _have_one_kind(*values: SSAValue) -> bool:
    return len({_character(value.type).kind for value in values}) == 1


def _verify_strings(op: ConcatOp | CharExtremumOp) -> None:
    require(len(op.strings) >= 2, "must be provided at least two string operands")
    require(
        _have_one_kind(op.result, *op.strings), "strings must have the same KIND as the result type"
    )


@irdl_op_definition
class ConcatOp(IntrinsicOp):
    """Strings joined end to end."""

    name = "hlfir.concat"

    strings = var_operand_def(types.STRING)
    length = operand_def(AnyIntegerType)
    result = result_def(types.STRING_EXPR)

    assembly_format = f"$strings `len` $length{SIGNATURE}"

    def __init__(self, strings: Sequence[Value], length: Value) -> None:
        super().__init__(operands=[strings, length], result_types=[_combined_type(strings, sum)])

    def verify_(self) -> None:
        _verify_strings(self)


@irdl_op_definition
class CharExtremumOp(IntrinsicOp):
    """MIN or MAX of strings."""

    name = "hlfir.char_extremum"

    predicate = prop_def(EXTREMUM)
    strings = var_operand_def(types.STRING)
    result = result_def(types.STRING_EXPR)

    assembly_format = f"$predicate `,` $strings{SIGNATURE}"

    def __init__(self, predicate: str, strings: Sequence[Value]) -> None:
        super().__init__(
            operands=[strings],
            result_types=[_combined_type(strings, max)],
            properties={"predicate": EXTREMUM.attr(predicate)},
        )

    def verify_(self) -> None:
        _verify_strings(self)


@irdl_op_definition
class CmpCharOp(IntrinsicOp):
    """Compares two strings, as if the shorter were padded with blanks."""

    name = "hlfir.cmpchar"

    predicate = prop_def(CMPI_PREDICATE)
    lchr = operand_def(types.STRING)
    rchr = operand_def(types.STRING)
    result = result_def(i1)

    assembly_format = f"$predicate $lchr $rchr{SIGNATURE}"

    def __init__(self, predicate: str, lhs: Value, rhs: Value) -> None:
        properties = {"predicate": CMPI_PREDICATE.attr(predicate)}
        super().__init__(operands=[lhs, rhs], result_types=[i1], properties=properties)

    def verify_(self) -> None:
        require(_have_one_kind(self.lchr, self.rchr), "character arguments must have the same KIND")
        is_unsigned = CMPI_PREDICATE.keyword(self.predicate).startswith("u")
        require(not is_unsigned, "expected signed predicate")


@irdl_op_definition
class CharTrimOp(IntrinsicOp):
    """TRIM: a string without its trailing blanks."""

    name = "hlfir.char_trim"

    chr = operand_def(types.STRING)
    result = result_def(types.STRING_EXPR)

    assembly_format = f"$chr{SIGNATURE}"

    def __init__(self, string: Value) -> None:
        super().__init__(operands=[string], result_types=[_string_type(string, None)])


@irdl_op_definition
class IndexOp(IntrinsicOp):
    """INDEX: where `substr` starts in `string`, or zero."""

    name = "hlfir.index"

    substr = operand_def(types.STRING)
    string = operand_def(types.STRING)
    back = opt_operand_def(AnyLogicalLike)
    result = result_def(AnyIntegerType)

    assembly_format = f"$substr `in` $string {clauses('back')}{SIGNATURE}"

    def __init__(
        self, substr: Value, string: Value, result_type: Attribute, back: Value | None = None
    ) -> None:
        super().__init__(operands=[substr, string, back], result_types=[result_type])

    def verify_(self) -> None:
        require(
            _have_one_kind(self.substr, self.string), "character arguments must have the same KIND"
        )


@irdl_op_definition
class SetLengthOp(IntrinsicOp):
    """A string cut, or padded with blanks, to a length."""

    name = "hlfir.set_length"

    string = operand_def(types.STRING)
    length = operand_def(AnyIntegerType)
    result = result_def(types.STRING_EXPR)

    assembly_format = f"$string `len` $length{SIGNATURE}"

    def __init__(self, string: Value, length: Value, known_length: int | None = None) -> None:
        result_type = _string_type(string, known_length)
        super().__init__(operands=[string, length], result_types=[result_type])


@irdl_op_definition
class GetLengthOp(MlirOp):
    """The length of a character expression."""

    name = "hlfir.get_length"

    expr = operand_def(types.CHARACTER_EXPR)
    result = result_def(IndexType())

    traits = traits_def(Pure())
    assembly_format = f"$expr{SIGNATURE}"

    def __init__(self, expr: Value) -> None:
        super().__init__(operands=[expr], result_types=[IndexType()])
