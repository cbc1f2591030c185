"""The ops of MLIR's `scf` dialect that Flang emits. They are xDSL's, or derive from them."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import ClassVar, Self

from xdsl.dialects import scf as xdsl_scf
from xdsl.dialects.builtin import FunctionType, IndexType, UnitAttr, i1
from xdsl.ir import Attribute, Dialect, Operation, Region, SSAValue
from xdsl.irdl import (
    VarConstraint,
    operand_def,
    opt_prop_def,
    region_def,
    var_operand_def,
    var_result_def,
)
from xdsl.parser import Parser, UnresolvedOperand
from xdsl.printer import Printer
from xdsl.utils.exceptions import VerifyException

from xcuf.dialects.builtin_constraints import is_signless_or_index
from xcuf.dialects.mending import mended_op_definition
from xcuf.syntax import custom
from xcuf.syntax.constraints import Described
from xcuf.syntax.hooks import UNIT, next_token
from xcuf.syntax.op import MlirOp, adopt

ConditionOp = xdsl_scf.ConditionOp
IfOp = xdsl_scf.IfOp
ParallelOp = xdsl_scf.ParallelOp
ReduceOp = xdsl_scf.ReduceOp
ReduceReturnOp = xdsl_scf.ReduceReturnOp
YieldOp = xdsl_scf.YieldOp

_Assignment = tuple[Parser.UnresolvedArgument, UnresolvedOperand]


def _parse_assignments(parser: Parser) -> list[_Assignment]:
    """`(%argument = %initial, ...)`."""

    def parse_assignment() -> _Assignment:
        argument = parser.parse_argument(expect_type=False)
        parser.parse_punctuation("=")
        return argument, parser.parse_unresolved_operand()

    return parser.parse_comma_separated_list(parser.Delimiter.PAREN, parse_assignment)


def _resolve_assignments(
    parser: Parser, assignments: Sequence[_Assignment], types: Sequence[Attribute]
) -> tuple[list[Parser.Argument], Sequence[SSAValue]]:
    values = parser.resolve_operands([value for _, value in assignments], types, parser.pos)
    return [name.resolve(type) for (name, _), type in zip(assignments, types, strict=True)], values


def _print_assignments(
    printer: Printer, arguments: Sequence[SSAValue], values: Sequence[SSAValue]
) -> None:
    def print_assignment(pair: tuple[SSAValue, SSAValue]) -> None:
        printer.print_list(pair, printer.print_ssa_value, " = ")

    with printer.in_parens():
        printer.print_list(zip(arguments, values, strict=True), print_assignment)


def _parse_results(parser: Parser) -> list[Attribute]:
    return custom.parse_result_types(parser) if parser.parse_optional_punctuation("->") else []


def _print_results(printer: Printer, op: Operation) -> None:
    if op.results:
        printer.print_string(" -> ")
        with printer.in_parens():
            custom.print_types(printer, op.result_types)


def _parse_body(
    parser: Parser, terminator: type[Operation], arguments: Sequence[Parser.Argument] | None = None
) -> Region:
    body = parser.parse_region(arguments)
    custom.ensure_terminator(body, terminator)
    return body


def _verify_flow(what: str, given: Sequence[Attribute], expected: Sequence[Attribute]) -> None:
    if tuple(given) != tuple(expected):
        got, wanted = (", ".join(map(str, types)) for types in (given, expected))
        raise VerifyException(f"{what} must have types ({wanted}), but got ({got})")


def _terminator(region: Region, cls: type[Operation]) -> Operation:
    if not isinstance(last := region.block.last_op, cls):
        raise VerifyException(f"expects the region to terminate with '{cls.name}'")
    return last


@mended_op_definition
class ForOp(MlirOp, xdsl_scf.ForOp):
    """A counted loop that stops before its upper bound."""

    name = "scf.for"

    T: ClassVar = VarConstraint("T", Described("signless integer or index", is_signless_or_index))

    lb = operand_def(T)
    ub = operand_def(T)
    step = operand_def(T)
    iter_args = var_operand_def()
    unsigned_cmp = opt_prop_def(UnitAttr, prop_name="unsignedCmp")
    res = var_result_def()
    body = region_def("single_block")

    traits = xdsl_scf.ForOp.traits

    @classmethod
    def parse(cls, parser: Parser) -> Self:
        is_unsigned = parser.parse_optional_keyword("unsigned")
        counter = parser.parse_argument(expect_type=False)
        bounds: list[UnresolvedOperand] = []
        for separator in ("=", "to", "step"):
            parser.parse_characters(separator)
            bounds.append(parser.parse_unresolved_operand())
        carried = _parse_assignments(parser) if parser.parse_optional_keyword("iter_args") else []
        results = _parse_results(parser)
        type = parser.parse_type() if parser.parse_optional_punctuation(":") else IndexType()
        operands = parser.resolve_operands(bounds, [type] * 3, parser.pos)
        arguments, initial = _resolve_assignments(parser, carried, results)
        body = _parse_body(parser, YieldOp, [counter.resolve(type), *arguments])
        entries = {"unsignedCmp": UNIT if is_unsigned else None, **custom.parse_attr_dict(parser)}
        return custom.create_op(cls, entries, [*operands, *initial], results, [body])

    def print(self, printer: Printer) -> None:
        counter, *arguments = self.body.block.args
        start = " unsigned " if "unsignedCmp" in self.properties else " "
        words = (start, " = ", " to ", " step ")
        for word, value in zip(words, (counter, self.lb, self.ub, self.step), strict=True):
            printer.print_string(word)
            printer.print_ssa_value(value)
        if arguments:
            printer.print_string(" iter_args")
            _print_assignments(printer, arguments, self.iter_args)
        _print_results(printer, self)
        printer.print_string(" " if isinstance(counter.type, IndexType) else f"  : {counter.type} ")
        custom.print_region(printer, self.body, terminator=bool(arguments))
        custom.print_attr_dict(printer, self, ("unsignedCmp",))

    def verify_(self) -> None:
        carried = self.iter_args.types
        _verify_flow("results", self.result_types, carried)
        _verify_flow("body arguments", self.body.block.arg_types, (self.lb.type, *carried))
        _verify_flow("yielded values", _terminator(self.body, YieldOp).operand_types, carried)


@mended_op_definition
class WhileOp(MlirOp, xdsl_scf.WhileOp):
    """A loop whose first region decides whether the second one runs."""

    name = "scf.while"

    arguments = var_operand_def()
    res = var_result_def()
    before_region = region_def("single_block")
    after_region = region_def("single_block")

    traits = xdsl_scf.WhileOp.traits

    @classmethod
    def parse(cls, parser: Parser) -> Self:
        carried = _parse_assignments(parser) if next_token(parser) == "(" else []
        parser.parse_punctuation(":")
        start, type = parser.pos, parser.parse_type()
        if not isinstance(type, FunctionType):
            parser.raise_error("expected a function type", start)
        arguments, initial = _resolve_assignments(parser, carried, type.inputs.data)
        before = parser.parse_region(arguments)
        parser.parse_keyword("do")
        regions = [before, parser.parse_region()]
        attributes = custom.parse_attr_dict(parser, keyword=True)
        return custom.create_op(cls, attributes, initial, type.outputs.data, regions)

    def print(self, printer: Printer) -> None:
        if self.operands:
            printer.print_string(" ")
            _print_assignments(printer, self.before_region.block.args, self.operands)
        printer.print_string(" : ")
        printer.print_function_type(self.operand_types, self.result_types)
        printer.print_string(" ")
        custom.print_region(printer, self.before_region)
        printer.print_string(" do ")
        custom.print_region(printer, self.after_region, arguments=True)
        custom.print_attr_dict(printer, self, keyword=True)

    def verify_(self) -> None:
        before, after = self.before_region, self.after_region
        passed = _terminator(before, ConditionOp).operand_types[1:]
        _verify_flow("'before' arguments", before.block.arg_types, self.operand_types)
        _verify_flow("values passed by the condition", passed, self.result_types)
        _verify_flow("'after' arguments", after.block.arg_types, self.result_types)
        _verify_flow(
            "yielded values", _terminator(after, YieldOp).operand_types, self.operand_types
        )


def _parse_if(parser: Parser) -> IfOp:
    condition = parser.resolve_operand(parser.parse_unresolved_operand(), i1)
    results = _parse_results(parser)
    then = _parse_body(parser, YieldOp)
    otherwise = _parse_body(parser, YieldOp) if parser.parse_optional_keyword("else") else None
    return IfOp(condition, results, then, otherwise, custom.parse_attr_dict(parser))


def _print_if(op: IfOp, printer: Printer) -> None:
    printer.print_string(" ")
    printer.print_ssa_value(op.cond)
    _print_results(printer, op)
    for word, region in ((" ", op.true_region), (" else ", op.false_region)):
        if region.first_block is not None:
            printer.print_string(word)
            custom.print_region(printer, region, terminator=bool(op.results))
    custom.print_attr_dict(printer, op)


def _verify_if(op: IfOp) -> None:
    if op.results and op.false_region.first_block is None:
        raise VerifyException("must have an else block if defining values")
    for region in op.regions:
        if region.first_block is not region.last_block:
            raise VerifyException("expects each region to have at most one block")
        if region.first_block is not None:
            yielded = _terminator(region, YieldOp).operand_types
            _verify_flow("region arguments", region.block.arg_types, ())
            _verify_flow("yielded values", yielded, op.result_types)


def _parse_parallel(parser: Parser) -> ParallelOp:
    def parse_operands() -> list[UnresolvedOperand]:
        with parser.in_parens():
            return custom.parse_operands(parser)

    counters = parser.parse_comma_separated_list(
        parser.Delimiter.PAREN,
        lambda: parser.parse_argument(expect_type=False).resolve(IndexType()),
    )
    rank, operands = len(counters), list[SSAValue]()
    for separator in ("=", "to", "step"):
        parser.parse_characters(separator)
        operands += parser.resolve_operands(parse_operands(), [IndexType()] * rank, parser.pos)
    initial = parse_operands() if parser.parse_optional_keyword("init") else []
    results = _parse_results(parser)
    operands += parser.resolve_operands(initial, results, parser.pos)
    body = _parse_body(parser, ReduceOp, counters)
    entries: Mapping[str, Attribute] = {
        **custom.parse_attr_dict(parser),
        custom.OPERAND_SEGMENTS: custom.segment_sizes(rank, rank, rank, len(initial)),
    }
    return custom.create_op(ParallelOp, entries, operands, results, [body])


def _print_parallel(op: ParallelOp, printer: Printer) -> None:
    clauses = {
        " ": op.body.block.args,
        " = ": op.lowerBound,
        " to ": op.upperBound,
        " step ": op.step,
        " init ": op.initVals,
    }
    for word, values in clauses.items():
        if values:
            printer.print_string(word)
            with printer.in_parens():
                custom.print_operands(printer, values)
    if op.results:
        printer.print_string(" -> ")
        custom.print_result_types(printer, op.result_types)
    printer.print_string(" ")
    custom.print_region(printer, op.body)
    custom.print_attr_dict(printer, op, (custom.OPERAND_SEGMENTS,))


def _verify_parallel(op: ParallelOp) -> None:
    if not op.step:
        raise VerifyException(
            "needs at least one tuple element for lowerBound, upperBound and step"
        )


adopt(IfOp, parse=_parse_if, print=_print_if, verify=_verify_if)
adopt(ParallelOp, parse=_parse_parallel, print=_print_parallel, verify=_verify_parallel)
adopt(ConditionOp, "`(` $condition `)` attr-dict ($args^ `:` type($args))?")
adopt(ReduceOp, "(`(` $args^ `:` type($args) `)`)? $reductions attr-dict")
adopt(ReduceReturnOp, "$result attr-dict `:` type($result)")
adopt(YieldOp, "attr-dict ($arguments^ `:` type($arguments))?")

DIALECT = Dialect(
    "scf", [ConditionOp, ForOp, IfOp, ParallelOp, ReduceOp, ReduceReturnOp, WhileOp, YieldOp], []
)
