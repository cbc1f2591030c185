"""Pieces for hand-written `parse` and `print` methods. They use only xDSL's public interface."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import cache, partial
from typing import Any, TypeVar

from xdsl.dialects.builtin import DenseArrayBase, FunctionType, i32
from xdsl.ir import Attribute, Block, Operation, Region, SSAValue
from xdsl.irdl import IRDLOperation
from xdsl.parser import Parser, UnresolvedOperand
from xdsl.printer import Printer
from xdsl.traits import IsTerminator

_OpT = TypeVar("_OpT", bound=IRDLOperation)

OPERAND_SEGMENTS = "operandSegmentSizes"


@cache
def segment_sizes(*sizes: int) -> DenseArrayBase[Any]:
    """The value of `operandSegmentSizes`."""
    attr = DenseArrayBase.from_list(i32, sizes)
    # xDSL would unpack the bytes again at every access to a named operand.
    object.__setattr__(attr, "get_values", partial(tuple, sizes))
    return attr


def create_op(
    cls: type[_OpT],
    entries: Mapping[str, Attribute | None],
    operands: Sequence[SSAValue] = (),
    result_types: Sequence[Attribute] = (),
    regions: Sequence[Region] = (),
    successors: Sequence[Block] = (),
) -> _OpT:
    """Builds an op. Each entry is a property if the op declares it, and else an attribute."""
    declared = cls.get_irdl_definition().properties
    properties: dict[str, Attribute] = {}
    attributes: dict[str, Attribute] = {}
    for name, value in entries.items():
        if value is not None:
            (properties if name in declared else attributes)[name] = value
    return cls.create(
        operands=operands,
        result_types=result_types,
        properties=properties,
        attributes=attributes,
        regions=regions,
        successors=successors,
    )


def parse_attr_dict(parser: Parser, keyword: bool = False) -> dict[str, Attribute]:
    """An optional `{...}`, or with `keyword` an optional `attributes {...}`."""
    if keyword and not parser.parse_optional_keyword("attributes"):
        return {}
    return parser.parse_optional_attr_dict()


def print_attr_dict(
    printer: Printer, op: Operation, elided: Collection[str] = (), keyword: bool = False
) -> None:
    """Prints ` {...}` with the properties and attributes not in `elided`, if any are left."""
    merged = op.attributes | op.properties
    if entries := {name: merged[name] for name in sorted(merged) if name not in elided}:
        printer.print_string(" attributes " if keyword else " ")
        printer.print_attr_dict(entries)


def parse_operands(parser: Parser) -> list[UnresolvedOperand]:
    """Zero or more operands, separated by commas."""
    optional, required = parser.parse_optional_unresolved_operand, parser.parse_unresolved_operand
    return parser.parse_optional_undelimited_comma_separated_list(optional, required) or []


def print_operands(printer: Printer, values: Iterable[SSAValue]) -> None:
    printer.print_list(values, printer.print_ssa_value)


def parse_types(parser: Parser) -> list[Attribute]:
    """Zero or more types, separated by commas."""
    optional, required = parser.parse_optional_type, parser.parse_type
    return [*(parser.parse_optional_undelimited_comma_separated_list(optional, required) or ())]


def print_types(printer: Printer, types: Iterable[Attribute]) -> None:
    printer.print_list(types, printer.print_attribute)


def parse_typed_operands(parser: Parser) -> Sequence[SSAValue]:
    """`%a, %b : A, B`, or nothing."""
    start = parser.pos
    if not (operands := parse_operands(parser)):
        return ()
    parser.parse_punctuation(":")
    return parser.resolve_operands(operands, parse_types(parser), start)


def print_typed_operands(printer: Printer, values: Sequence[SSAValue]) -> None:
    print_operands(printer, values)
    printer.print_string(" : ")
    print_types(printer, (value.type for value in values))


def parse_result_types(parser: Parser) -> list[Attribute]:
    """What follows an arrow: one type, or a list in parentheses."""
    types = parser.parse_optional_comma_separated_list(parser.Delimiter.PAREN, parser.parse_type)
    return [parser.parse_type()] if types is None else [*types]


def print_result_types(printer: Printer, types: Sequence[Attribute]) -> None:
    if len(types) == 1 and not isinstance(types[0], FunctionType):
        printer.print_attribute(types[0])
    else:
        with printer.in_parens():
            print_types(printer, types)


def parse_successor_with_operands(parser: Parser) -> tuple[Block, Sequence[SSAValue]]:
    """`^bb1` or `^bb1(%a, %b : A, B)`."""
    block, operands = parser.parse_successor(), ()
    if parser.parse_optional_punctuation("("):
        operands = parse_typed_operands(parser)
        parser.parse_punctuation(")")
    return block, operands


def print_successor_with_operands(
    printer: Printer, block: Block, operands: Sequence[SSAValue]
) -> None:
    printer.print_block_name(block)
    if operands:
        with printer.in_parens():
            print_typed_operands(printer, operands)


def print_region(
    printer: Printer, region: Region, arguments: bool = False, terminator: bool = True
) -> None:
    """Prints `{...}`, by default without the entry block's arguments."""
    printer.print_region(region, arguments, False, terminator)


def ensure_terminator(region: Region, terminator: type[Operation]) -> None:
    """Ends the region's last block with a bare `terminator` if the text left it out."""
    if (block := region.last_block) is None:
        region.add_block(block := Block())
    last = block.last_op
    if last is None or not last.has_trait(IsTerminator, value_if_unregistered=False):
        block.add_op(terminator.create())
