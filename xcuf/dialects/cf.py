"""MLIR's `cf` dialect. Every op is xDSL's class, or derives from it."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, Self

from xdsl.dialects import cf as xdsl_cf
from xdsl.dialects.builtin import DenseIntOrFPElementsAttr, IntegerType, VectorType, i1
from xdsl.ir import Attribute, Block, Dialect, SSAValue
from xdsl.irdl import (
    AttrSizedOperandSegments,
    operand_def,
    opt_prop_def,
    prop_def,
    successor_def,
    var_operand_def,
    var_successor_def,
)
from xdsl.parser import Parser
from xdsl.printer import Printer
from xdsl.utils.exceptions import VerifyException

from xcuf.dialects.builtin_constraints import verify_successor
from xcuf.dialects.mending import mended_op_definition
from xcuf.syntax import custom
from xcuf.syntax.attributes import PackedElementsAttr, dense_integers, element_parts
from xcuf.syntax.constraints import I32_ARRAY, Described, one_of
from xcuf.syntax.op import MlirOp, adopt

AssertOp = xdsl_cf.AssertOp
BranchOp = xdsl_cf.BranchOp


def _successor_format(block: str, operands: str) -> str:
    return f"${block} (`(` ${operands}^ `:` type(${operands}) `)`)?"


def _verify_branch(op: BranchOp) -> None:
    verify_successor(0, op.successor, op.operands)


adopt(AssertOp, "$arg `,` $msg attr-dict")
adopt(BranchOp, f"{_successor_format('successor', 'arguments')} attr-dict", verify=_verify_branch)


@mended_op_definition
class ConditionalBranchOp(MlirOp, xdsl_cf.ConditionalBranchOp):
    """Branches to one of two blocks."""

    name = "cf.cond_br"

    cond = operand_def(i1)
    then_arguments = var_operand_def()
    else_arguments = var_operand_def()
    branch_weights = opt_prop_def(I32_ARRAY)
    then_block = successor_def()
    else_block = successor_def()

    irdl_options = (AttrSizedOperandSegments(as_property=True),)
    traits = xdsl_cf.ConditionalBranchOp.traits
    assembly_format = (
        "$cond (`weights` `(` $branch_weights^ `)`)? `,` "
        f"{_successor_format('then_block', 'then_arguments')} `,` "
        f"{_successor_format('else_block', 'else_arguments')} attr-dict"
    )

    def verify_(self) -> None:
        verify_successor(0, self.then_block, self.then_arguments)
        verify_successor(1, self.else_block, self.else_arguments)
        if self.branch_weights is None or not (weights := self.branch_weights.get_values()):
            return
        if len(weights) != 2:
            raise VerifyException(
                "expects number of branch weights to match number of successors: "
                f"{len(weights)} vs 2"
            )
        if not any(weights):
            raise VerifyException("branch weights cannot all be zero")


_CASE_VALUES: Described[Any] = Described(
    "dense elements attribute",
    lambda attr: isinstance(attr, DenseIntOrFPElementsAttr | PackedElementsAttr),
)


def _case_numbers(op: xdsl_cf.SwitchOp) -> list[int]:
    """The case values as MLIR prints them, which is without a sign."""
    if (values := op.case_values) is None:
        return []
    _, size, _ = element_parts(values.type)  # pyright: ignore[reportArgumentType]
    data, mask = values.data.data, (1 << values.type.element_type.bitwidth) - 1  # pyright: ignore
    numbers = [int.from_bytes(data[i : i + size], "little") for i in range(0, len(data), size)]
    return [number & mask for number in numbers] * (len(op.case_blocks) // len(numbers))


@mended_op_definition
class SwitchOp(MlirOp, xdsl_cf.SwitchOp):
    """Branches to the block whose case equals the flag, or else to the default block."""

    name = "cf.switch"

    flag = operand_def(one_of("integer", IntegerType))
    default_operands = var_operand_def()
    case_operands = var_operand_def()
    case_values = opt_prop_def(_CASE_VALUES)
    case_operand_segments = prop_def(I32_ARRAY)
    default_block = successor_def()
    case_blocks = var_successor_def()

    irdl_options = (AttrSizedOperandSegments(as_property=True),)
    traits = xdsl_cf.SwitchOp.traits

    @classmethod
    def parse(cls, parser: Parser) -> Self:
        unresolved = parser.parse_unresolved_operand()
        parser.parse_punctuation(":")
        start, type = parser.pos, parser.parse_type()
        if not isinstance(type, IntegerType):
            parser.raise_error(f"'flag' must be integer, but got '{type}'", start)
        flag = parser.resolve_operand(unresolved, type)
        parser.parse_punctuation(",")

        def parse_target() -> tuple[Block, Sequence[SSAValue]]:
            parser.parse_punctuation(":")
            return custom.parse_successor_with_operands(parser)

        numbers: list[int] = []
        with parser.in_square_brackets():
            parser.parse_keyword("default")
            targets = [parse_target()]
            while parser.parse_optional_punctuation(","):
                numbers.append(parser.parse_integer())
                targets.append(parse_target())

        default_size, *sizes = (len(operands) for _, operands in targets)
        entries: dict[str, Attribute] = {
            **custom.parse_attr_dict(parser),
            "case_operand_segments": custom.segment_sizes(*sizes),
            custom.OPERAND_SEGMENTS: custom.segment_sizes(1, default_size, sum(sizes)),
        }
        if numbers:
            entries["case_values"] = dense_integers(VectorType(type, [len(numbers)]), numbers)
        passed = [value for _, operands in targets for value in operands]
        blocks = [block for block, _ in targets]
        return custom.create_op(cls, entries, [flag, *passed], successors=blocks)

    def print(self, printer: Printer) -> None:
        printer.print_string(" ")
        custom.print_typed_operands(printer, [self.flag])
        printer.print_string(", [")
        labels = ["default", *_case_numbers(self)]
        passed = [self.default_operands, *self.case_operand]
        for index, block in enumerate(self.successors):
            printer.print_string(",\n" if index else "\n")
            printer.print_string(f"  {labels[index]}: ")
            custom.print_successor_with_operands(printer, block, passed[index])
        printer.print_string("\n]" if self.case_blocks else "]")
        elided = ("case_values", "case_operand_segments", custom.OPERAND_SEGMENTS)
        custom.print_attr_dict(printer, self, elided)

    def verify_(self) -> None:
        cases, sizes = len(self.case_blocks), self.case_operand_segments.get_values()
        if self.case_values is None:
            shape = (0,)
        elif (type := self.case_values.type.element_type) == self.flag.type:
            shape = self.case_values.type.get_shape()
        else:
            raise VerifyException(
                f"'flag' type ('{self.flag.type}') should match case value type ('{type}')"
            )
        if shape != (cases,):
            raise VerifyException(
                f"number of case values should match number of case destinations ({cases})"
            )
        if len(sizes) != cases or sum(sizes) != len(self.case_operands):
            raise VerifyException("'case_operand_segments' must split the operands among the cases")
        passed = [self.default_operands, *self.case_operand]
        for number, (block, operands) in enumerate(zip(self.successors, passed, strict=True)):
            verify_successor(number, block, operands)


DIALECT = Dialect("cf", [AssertOp, BranchOp, ConditionalBranchOp, SwitchOp], [])
