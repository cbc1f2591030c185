"""Branches."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any, Self

from xdsl.dialects.builtin import DenseIntOrFPElementsAttr, VectorType, i1
from xdsl.ir import Attribute, Block, SSAValue
from xdsl.irdl import (
    AttrSizedOperandSegments,
    irdl_op_definition,
    operand_def,
    opt_prop_def,
    prop_def,
    successor_def,
    traits_def,
    var_operand_def,
    var_successor_def,
)
from xdsl.parser import Parser
from xdsl.printer import Printer
from xdsl.traits import IsTerminator, Pure
from xdsl.utils.exceptions import VerifyException

from xcuf.dialects.builtin_constraints import verify_successor
from xcuf.dialects.llvm.base import LlvmOp, i32_array, split
from xcuf.dialects.llvm.constraints import ANY, INTEGER
from xcuf.syntax.attributes import PackedElementsAttr, dense_integers
from xcuf.syntax.constraints import I32_ARRAY, Described, one_of
from xcuf.syntax.custom import (
    OPERAND_SEGMENTS,
    parse_attr_dict,
    parse_successor_with_operands,
    print_attr_dict,
    print_successor_with_operands,
    print_typed_operands,
)
from xcuf.syntax.dense import scalar_texts

_LOOP_ANNOTATION = Described("a loop annotation", lambda attr: attr.name == "llvm.loop_annotation")


def _destination(block: str, operands: str) -> str:
    return f"${block} (`(` ${operands}^ `:` type(${operands}) `)`)?"


class BranchOp(LlvmOp):
    """A terminator that passes values to one of its successors."""

    traits = traits_def(IsTerminator(), Pure())

    def successor_operands(self) -> Sequence[Sequence[SSAValue]]:
        """The values that each successor gets."""
        raise NotImplementedError

    def verify_(self) -> None:
        pairs = zip(self.successors, self.successor_operands(), strict=True)
        for number, (block, values) in enumerate(pairs):
            verify_successor(number, block, values)
        weights: Any = self.properties.get("branch_weights")
        if weights is not None and len(weights) not in (0, len(self.successors)):
            raise VerifyException(
                "expects number of branch weights to match number of successors: "
                f"{len(weights)} vs {len(self.successors)}"
            )


@irdl_op_definition
class BrOp(BranchOp):
    """Jumps to a block."""

    name = "llvm.br"
    dest_operands = var_operand_def(ANY)
    loop_annotation = opt_prop_def(_LOOP_ANNOTATION)
    dest = successor_def()
    assembly_format = f"{_destination('dest', 'dest_operands')} attr-dict"

    def __init__(self, dest: Block, operands: Sequence[SSAValue] = ()) -> None:
        self._init(operands, (), (dest,))

    def successor_operands(self) -> Sequence[Sequence[SSAValue]]:
        return (self.dest_operands,)


@irdl_op_definition
class CondBrOp(BranchOp):
    """Jumps to one of two blocks."""

    name = "llvm.cond_br"
    condition = operand_def(i1)
    true_operands = var_operand_def(ANY)
    false_operands = var_operand_def(ANY)
    branch_weights = opt_prop_def(I32_ARRAY)
    loop_annotation = opt_prop_def(_LOOP_ANNOTATION)
    true_dest = successor_def()
    false_dest = successor_def()
    irdl_options = (AttrSizedOperandSegments(as_property=True),)
    assembly_format = (
        "$condition (`weights` `(` $branch_weights^ `)`)? "
        f"`,` {_destination('true_dest', 'true_operands')} "
        f"`,` {_destination('false_dest', 'false_operands')} attr-dict"
    )

    def __init__(
        self,
        condition: SSAValue,
        true_dest: Block,
        true_operands: Sequence[SSAValue],
        false_dest: Block,
        false_operands: Sequence[SSAValue],
    ) -> None:
        self._init(
            (condition, *true_operands, *false_operands),
            (),
            (true_dest, false_dest),
            operandSegmentSizes=i32_array(1, len(true_operands), len(false_operands)),
        )

    def successor_operands(self) -> Sequence[Sequence[SSAValue]]:
        return self.true_operands, self.false_operands


Case = tuple[int, Block, Sequence[SSAValue]]
"""A value, where it leads, and the arguments passed there."""


@irdl_op_definition
class SwitchOp(BranchOp):
    """Jumps to the block of the case that equals an integer, or else to the default."""

    name = "llvm.switch"
    value = operand_def(INTEGER)
    default_operands = var_operand_def()
    case_operands = var_operand_def()
    case_values = opt_prop_def(
        one_of("integer elements attribute", DenseIntOrFPElementsAttr, PackedElementsAttr)
    )
    case_operand_segments = prop_def(I32_ARRAY)
    branch_weights = opt_prop_def(I32_ARRAY)
    default_dest = successor_def()
    case_dests = var_successor_def()
    irdl_options = (AttrSizedOperandSegments(as_property=True),)

    def __init__(
        self,
        value: SSAValue,
        default_dest: Block,
        default_operands: Sequence[SSAValue] = (),
        cases: Iterable[Case] = (),
    ) -> None:
        cases = list(cases)
        numbers = [number for number, _, _ in cases]
        operands = [operand for _, _, group in cases for operand in group]
        type = VectorType(value.type, [len(cases)])
        self._init(
            (value, *default_operands, *operands),
            (),
            (default_dest, *(block for _, block, _ in cases)),
            case_values=dense_integers(type, numbers) if cases else None,
            case_operand_segments=i32_array(*(len(group) for _, _, group in cases)),
            operandSegmentSizes=i32_array(1, len(default_operands), len(operands)),
        )

    @property
    def cases(self) -> list[Case]:
        values: Any = self.case_values
        texts = [] if values is None else scalar_texts(values.data.data, self.value.type)
        numbers = [{"true": -1, "false": 0}.get(text, text) for text in texts]
        if len(numbers) == 1:
            numbers *= len(self.case_dests)
        groups = self.successor_operands()[1:]
        return list(zip(map(int, numbers), self.case_dests, groups, strict=True))

    def successor_operands(self) -> Sequence[Sequence[SSAValue]]:
        sizes = self.case_operand_segments.get_values()
        return [self.default_operands, *split(self.case_operands, sizes)]

    def verify_(self) -> None:
        values: Any = self.case_values
        count = 0 if values is None else values.type.element_count()
        sizes = self.case_operand_segments.get_values()
        if count != len(self.case_dests):
            raise VerifyException(
                "expects number of case values to match number of case destinations"
            )
        if len(sizes) != count or sum(sizes) != len(self.case_operands):
            raise VerifyException("expects 'case_operand_segments' to match the case operands")
        if values is not None and values.type.element_type != self.value.type:
            raise VerifyException("expects case value type to match condition value type")
        super().verify_()

    @classmethod
    def parse(cls, parser: Parser) -> Self:
        def parse_case() -> Case:
            start, number = parser.pos, parser.parse_integer()
            if not -(1 << 63) <= number < 1 << 64:
                parser.raise_error("integer value too large", start)
            parser.parse_punctuation(":")
            return number, *parse_successor_with_operands(parser)

        operand = parser.parse_unresolved_operand()
        parser.parse_punctuation(":")
        start, type = parser.pos, parser.parse_type()
        if not INTEGER.accepts(type):
            parser.raise_error("expected a signless integer type", start)
        parser.parse_punctuation(",")
        default = parse_successor_with_operands(parser)
        cases = parser.parse_comma_separated_list(parser.Delimiter.SQUARE, parse_case)
        op = cls(parser.resolve_operand(operand, type), *default, cases)
        entries: dict[str, Attribute] = parse_attr_dict(parser)
        if "branch_weights" in entries:
            op.properties["branch_weights"] = entries.pop("branch_weights")
        op.attributes.update(entries)
        return op

    def print(self, printer: Printer) -> None:
        def print_case(case: Case) -> None:
            printer.print_string(f"\n  {case[0]}: ")
            print_successor_with_operands(printer, case[1], case[2])

        printer.print_string(" ")
        print_typed_operands(printer, [self.value])
        printer.print_string(", ")
        print_successor_with_operands(printer, self.default_dest, self.default_operands)
        printer.print_string(" [")
        printer.print_list(self.cases, print_case, ",")
        printer.print_string("\n]")
        print_attr_dict(printer, self, ("case_values", "case_operand_segments", OPERAND_SEGMENTS))


@irdl_op_definition
class UnreachableOp(LlvmOp):
    """Marks a point that execution never reaches."""

    name = "llvm.unreachable"
    assembly_format = "attr-dict"
    traits = traits_def(IsTerminator())

    def __init__(self) -> None:
        self._init()


OPS = (BrOp, CondBrOp, SwitchOp, UnreachableOp)
