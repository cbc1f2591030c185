"""Terminators that choose among blocks."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import accumulate, pairwise
from typing import Any, ClassVar, NamedTuple, Self

from xdsl.dialects.builtin import ArrayAttr, IntegerAttr, NoneType, UnitAttr
from xdsl.ir import Attribute, Block, SSAValue
from xdsl.irdl import (
    attr_def,
    irdl_op_definition,
    operand_def,
    opt_attr_def,
    traits_def,
    var_operand_def,
    var_successor_def,
)
from xdsl.parser import Parser
from xdsl.printer import Printer
from xdsl.traits import IsTerminator

from xcuf.dialects.builtin_constraints import verify_successor
from xcuf.dialects.fir import type_queries as queries
from xcuf.dialects.fir.attributes import (
    ClosedIntervalAttr,
    ExactTypeAttr,
    LowerBoundAttr,
    PointIntervalAttr,
    SubclassAttr,
    UpperBoundAttr,
)
from xcuf.dialects.fir.common import SEGMENTED, Value, print_parts, require
from xcuf.dialects.fir.types import BoxType, CharacterType, LogicalType
from xcuf.syntax import custom
from xcuf.syntax.constraints import I32_ARRAY
from xcuf.syntax.op import MlirOp

__all__ = [
    "Case",
    "SelectCaseOp",
    "SelectOp",
    "SelectRankOp",
    "SelectTypeOp",
    "SwitchOp",
    "UnreachableOp",
]

# Despite their names, these attributes hold the number of operands of each case.
_COMPARE_COUNTS = "compare_operand_offsets"
_TARGET_COUNTS = "target_operand_offsets"
_BOUND_COUNTS = {ClosedIntervalAttr: 2, PointIntervalAttr: 1, LowerBoundAttr: 1, UpperBoundAttr: 1}


class Case(NamedTuple):
    """One way out of a select. The tag of the default is `unit`."""

    tag: Attribute
    target: Block
    arguments: Sequence[SSAValue] = ()
    bounds: Sequence[SSAValue] = ()
    """What `fir.select_case` compares the selector with."""


def _split(values: Sequence[SSAValue], counts: Sequence[int]) -> list[Sequence[SSAValue]]:
    return [values[start:end] for start, end in pairwise(accumulate(counts, initial=0))]


class SwitchOp(MlirOp):
    """Jumps to the first case that matches `selector`."""

    TAGS: ClassVar[tuple[type[Attribute], ...]]
    """What a case other than the default may be tagged with."""

    selector = operand_def()
    compare_args = var_operand_def()
    target_args = var_operand_def()
    targets = var_successor_def()
    case_tags = attr_def(ArrayAttr)
    compare_counts = opt_attr_def(I32_ARRAY, attr_name=_COMPARE_COUNTS)
    target_counts = attr_def(I32_ARRAY, attr_name=_TARGET_COUNTS)

    irdl_options = SEGMENTED
    traits = traits_def(IsTerminator())

    def __init__(self, selector: Value, cases: Sequence[Case]) -> None:
        bound_counts = custom.segment_sizes(*(len(case.bounds) for case in cases))
        super().__init__(
            operands=[
                selector,
                [bound for case in cases for bound in case.bounds],
                [argument for case in cases for argument in case.arguments],
            ],
            successors=[[case.target for case in cases]],
            attributes={
                "case_tags": ArrayAttr(case.tag for case in cases),
                _COMPARE_COUNTS: bound_counts if isinstance(self, SelectCaseOp) else None,
                _TARGET_COUNTS: custom.segment_sizes(*(len(case.arguments) for case in cases)),
            },
        )

    @property
    def cases(self) -> list[Case]:
        counts = self.compare_counts
        bounds = (
            _split(self.compare_args, counts.get_values()) if counts else [()] * len(self.targets)
        )
        arguments = _split(self.target_args, self.target_counts.get_values())
        return list(map(Case, self.case_tags, self.targets, arguments, bounds))

    def verify_(self) -> None:
        count = len(self.targets)
        require(count, "must have at least one successor")
        require(len(self.case_tags) == count, "number of cases and targets don't match")
        for role, counts, values in (
            ("compare", self.compare_counts, self.compare_args),
            ("successor", self.target_counts, self.target_args),
        ):
            sizes = (0,) * count if counts is None else counts.get_values()
            is_partition = len(sizes) == count and min(sizes) >= 0 and sum(sizes) == len(values)
            require(is_partition, f"incorrect number of {role} operand groups")
        for index, case in enumerate(self.cases):
            require(isinstance(case.tag, (*self.TAGS, UnitAttr)), "invalid case alternative")
            has_bounds = len(case.bounds) == _BOUND_COUNTS.get(type(case.tag), 0)
            require(has_bounds, "incorrect number of compare operands")
            verify_successor(index, case.target, case.arguments)

    @classmethod
    def parse(cls, parser: Parser) -> Self:
        def parse_case() -> Case:
            tag: Any = parser.parse_attribute()
            bounds = []
            for _ in range(_BOUND_COUNTS.get(type(tag), 0)):
                parser.parse_punctuation(",")
                bound = parser.parse_unresolved_operand()
                bounds.append(parser.resolve_operand(bound, selector.type))
            parser.parse_punctuation(",")
            return Case(tag, *custom.parse_successor_with_operands(parser), bounds)

        operand = parser.parse_unresolved_operand()
        parser.parse_punctuation(":")
        selector = parser.resolve_operand(operand, parser.parse_type())
        op = cls(selector, parser.parse_comma_separated_list(parser.Delimiter.SQUARE, parse_case))
        op.attributes |= custom.parse_attr_dict(parser)
        return op

    def print(self, printer: Printer) -> None:
        def print_case(case: Case) -> None:
            tag = str(case.tag.value.data) if isinstance(case.tag, IntegerAttr) else case.tag
            for part in (tag, *case.bounds):
                print_parts(printer, part, ", ")
            custom.print_successor_with_operands(printer, case.target, case.arguments)

        print_parts(printer, " ", self.selector, " : ", self.selector.type, " ")
        with printer.in_square_brackets():
            printer.print_list(self.cases, print_case)
        shown = ("case_tags", _COMPARE_COUNTS, _TARGET_COUNTS, custom.OPERAND_SEGMENTS)
        custom.print_attr_dict(printer, self, shown)


class _IntegralSwitchOp(SwitchOp):
    TAGS: ClassVar = (IntegerAttr,)

    def verify_(self) -> None:
        require(queries.is_integer(self.selector.type), "must be an integer")
        super().verify_()


@irdl_op_definition
class SelectOp(_IntegralSwitchOp):
    """Jumps by the value of an integer, as a computed GO TO does."""

    name = "fir.select"


@irdl_op_definition
class SelectRankOp(_IntegralSwitchOp):
    """SELECT RANK: jumps by a rank."""

    name = "fir.select_rank"


@irdl_op_definition
class SelectCaseOp(SwitchOp):
    """SELECT CASE: jumps by the value or the range that the selector is in."""

    name = "fir.select_case"

    TAGS: ClassVar = tuple(_BOUND_COUNTS)

    def verify_(self) -> None:
        type = self.selector.type
        is_discrete = queries.is_integer(type) or isinstance(type, LogicalType | CharacterType)
        require(is_discrete, "must be an integer, character, or logical")
        super().verify_()


@irdl_op_definition
class SelectTypeOp(SwitchOp):
    """SELECT TYPE: jumps by the dynamic type in a descriptor."""

    name = "fir.select_type"

    TAGS: ClassVar = (ExactTypeAttr, SubclassAttr)

    def verify_(self) -> None:
        box = self.selector.type
        require(queries.is_box(box), "must be a fir.class or fir.box type")
        is_polymorphic = not isinstance(box, BoxType) or isinstance(box.element_type, NoneType)
        require(is_polymorphic, "selector must be polymorphic")
        has_early_default = any(isinstance(tag, UnitAttr) for tag in self.case_tags.data[:-1])
        require(not has_early_default, "default must be the last attribute")
        super().verify_()


@irdl_op_definition
class UnreachableOp(MlirOp):
    """Ends a block whose end is never reached, such as after STOP."""

    name = "fir.unreachable"

    assembly_format = "attr-dict"
    traits = traits_def(IsTerminator())

    def __init__(self) -> None:
        super().__init__()
