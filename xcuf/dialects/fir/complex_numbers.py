"""Arithmetic on COMPLEX values."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Self

from xdsl.dialects.builtin import i1
from xdsl.ir import Attribute, Operation
from xdsl.irdl import attr_def, irdl_op_definition, operand_def, result_def, traits_def
from xdsl.parser import Parser
from xdsl.printer import Printer
from xdsl.traits import NoMemoryEffect

from xcuf.dialects.fir.common import (
    FastMathOp,
    Value,
    no_fastmath,
    print_parts,
    require,
    resolve_all,
    type_of,
)
from xcuf.dialects.fir.constraints import AnyFirComplex, AnyLogicalLike
from xcuf.syntax import custom
from xcuf.syntax.constraints import IntegerEnum
from xcuf.syntax.op import MlirOp, Types

__all__ = ["AddcOp", "CmpcOp", "ComplexArithmeticOp", "DivcOp", "MulcOp", "NegcOp", "SubcOp"]

_ORDERED = ("false", "oeq", "ogt", "oge", "olt", "ole", "one", "ord")
_UNORDERED = ("ueq", "ugt", "uge", "ult", "ule", "une", "uno", "true")
_PREDICATE = IntegerEnum(_ORDERED + _UNORDERED, quoted=True)


def _verify_same_types(op: Operation) -> None:
    are_same = all(type == op.result_types[0] for type in op.operand_types)
    require(are_same, "requires the same type for all operands and results")


class _BinaryOp(FastMathOp):
    lhs = operand_def(AnyFirComplex)
    rhs = operand_def(AnyFirComplex)

    traits = traits_def(NoMemoryEffect())

    @classmethod
    def _parse_operands(cls, parser: Parser, predicate: Attribute | None = None) -> Self:
        operands = custom.parse_operands(parser)
        entries = {"predicate": predicate} | custom.parse_attr_dict(parser)
        parser.parse_punctuation(":")
        type = parser.parse_type()
        result_type = type if predicate is None else i1
        return custom.create_op(cls, entries, resolve_all(parser, operands, type), [result_type])

    def _print_operands(self, printer: Printer, *elided: str) -> None:
        print_parts(printer, " ", self.lhs, ", ", self.rhs)
        custom.print_attr_dict(printer, self, elided)
        print_parts(printer, " : ", self.lhs.type)


class ComplexArithmeticOp(_BinaryOp):
    """Combines two complex numbers of one type into a third."""

    result = result_def()

    def __init__(self, lhs: Value, rhs: Value, fastmath: Attribute | None = None) -> None:
        super().__init__(
            operands=[lhs, rhs], result_types=[type_of(lhs)], properties={"fastmath": fastmath}
        )

    def verify_(self) -> None:
        _verify_same_types(self)

    @classmethod
    def parse(cls, parser: Parser) -> Self:
        return cls._parse_operands(parser)

    def print(self, printer: Printer) -> None:
        self._print_operands(printer, "fastmath" if self.fastmath == no_fastmath() else "")


@irdl_op_definition
class AddcOp(ComplexArithmeticOp):
    """The sum of two complex numbers."""

    name = "fir.addc"


@irdl_op_definition
class SubcOp(ComplexArithmeticOp):
    """The difference of two complex numbers."""

    name = "fir.subc"


@irdl_op_definition
class MulcOp(ComplexArithmeticOp):
    """The product of two complex numbers."""

    name = "fir.mulc"


@irdl_op_definition
class DivcOp(ComplexArithmeticOp):
    """The quotient of two complex numbers."""

    name = "fir.divc"


@irdl_op_definition
class NegcOp(MlirOp):
    """The negation of a complex number."""

    name = "fir.negc"

    operand = operand_def(AnyFirComplex)
    result = result_def()

    assembly_format = "$operand attr-dict `:` type($result)"
    traits = traits_def(NoMemoryEffect())

    def __init__(self, operand: Value) -> None:
        super().__init__(operands=[operand], result_types=[type_of(operand)])

    @classmethod
    def infer_types(cls, types: Types, properties: Mapping[str, Attribute]) -> None:
        types["operand"] = types["result"]

    def verify_(self) -> None:
        _verify_same_types(self)


@irdl_op_definition
class CmpcOp(_BinaryOp):
    """Compares two complex numbers, by one of the predicates of `arith.cmpf`."""

    name = "fir.cmpc"

    result = result_def(AnyLogicalLike)
    predicate = attr_def(_PREDICATE)

    def __init__(
        self, predicate: str, lhs: Value, rhs: Value, fastmath: Attribute | None = None
    ) -> None:
        super().__init__(
            operands=[lhs, rhs],
            result_types=[i1],
            properties={"fastmath": fastmath},
            attributes={"predicate": _PREDICATE.attr(predicate)},
        )

    @property
    def predicate_name(self) -> str:
        return _PREDICATE.keyword(self.predicate)

    def verify_(self) -> None:
        require(self.lhs.type == self.rhs.type, "requires all operands to have the same type")

    @classmethod
    def parse(cls, parser: Parser) -> Self:
        message = "expected a comparison predicate"
        predicate = parser.expect(lambda: _PREDICATE.parse_optional(parser), message)
        parser.parse_punctuation(",")
        return cls._parse_operands(parser, predicate)

    def print(self, printer: Printer) -> None:
        printer.print_string(f' "{self.predicate_name}",')
        self._print_operands(printer, "predicate")
