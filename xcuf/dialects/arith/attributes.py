"""The flags and predicates of `arith`, and pieces of text that `math` and `complex` share."""

from __future__ import annotations

from xdsl.dialects import arith as xdsl_arith
from xdsl.dialects.arith import CMPF_COMPARISON_OPERATIONS, CMPI_COMPARISON_OPERATIONS
from xdsl.dialects.builtin import i32
from xdsl.dialects.utils import FastMathFlag as FastMathFlag
from xdsl.ir import Attribute
from xdsl.parser import AttrParser
from xdsl.printer import Printer

from xcuf.syntax.constraints import IntegerEnum
from xcuf.syntax.hooks import ATTRIBUTE_SYNTAX, AttributeSyntax

FastMathFlagsAttr = xdsl_arith.FastMathFlagsAttr
IntegerOverflowAttr = xdsl_arith.IntegerOverflowAttr
IntegerOverflowFlag = xdsl_arith.IntegerOverflowFlag

NO_FASTMATH = FastMathFlagsAttr("none")
NO_OVERFLOW_FLAGS = IntegerOverflowAttr("none")
CMPI_PREDICATE = IntegerEnum(CMPI_COMPARISON_OPERATIONS)
CMPF_PREDICATE = IntegerEnum(CMPF_COMPARISON_OPERATIONS)
ROUNDING_MODE = IntegerEnum(
    ("to_nearest_even", "downward", "upward", "toward_zero", "to_nearest_away"), i32
)

FASTMATH_CLAUSE = "(`fastmath` `` $fastmath^)?"
OVERFLOW_CLAUSE = "(`overflow` `` $overflowFlags^)?"


def unary_format(clause: str = "") -> str:
    """The text of an op whose operand and result have one type."""
    return f"$operand {clause} attr-dict `:` type($result)"


def binary_format(clause: str = "") -> str:
    """The text of an op whose two operands and result have one type."""
    return f"$lhs `,` $rhs {clause} attr-dict `:` type($result)"


def _parse_overflow(parser: AttrParser) -> Attribute:
    return IntegerOverflowAttr(IntegerOverflowAttr.parse_parameter(parser))


def _print_overflow(printer: Printer, attr: IntegerOverflowAttr) -> None:
    flags = ", ".join(flag.value for flag in IntegerOverflowFlag if flag in attr.data)
    printer.print_string(f"<{flags or 'none'}>")


ATTRIBUTE_SYNTAX[IntegerOverflowAttr] = AttributeSyntax(_parse_overflow, _print_overflow)
