"""Loops and conditionals with regions."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Self

from xdsl.dialects.builtin import ArrayAttr, UnitAttr, i1
from xdsl.ir import Attribute, Block, BlockArgument, Region, SSAValue
from xdsl.irdl import (
    irdl_op_definition,
    lazy_traits_def,
    operand_def,
    opt_prop_def,
    region_def,
    traits_def,
    var_operand_def,
    var_result_def,
)
from xdsl.parser import Parser, UnresolvedOperand
from xdsl.printer import Printer
from xdsl.traits import (
    HasParent,
    IsTerminator,
    Pure,
    RecursivelySpeculatable,
    RecursiveMemoryEffect,
    ReturnLike,
    SingleBlockImplicitTerminator,
)

from xcuf.dialects.fir.common import (
    INDEX,
    LOOP_ANNOTATION,
    SEGMENTED,
    Value,
    flag,
    print_parts,
    require,
    type_of,
)
from xcuf.syntax import custom
from xcuf.syntax.constraints import I32_ARRAY
from xcuf.syntax.op import MlirOp

__all__ = ["DoLoopOp", "IfOp", "IterWhileOp", "LoopOp", "ResultOp"]


@irdl_op_definition
class ResultOp(MlirOp):
    """Ends a region of a loop or a conditional, with the values that it passes on."""

    name = "fir.result"

    values = var_operand_def()

    assembly_format = "($values^ `:` type($values))? attr-dict"
    traits = lazy_traits_def(
        lambda: (Pure(), ReturnLike(), IsTerminator(), HasParent(IfOp, DoLoopOp, IterWhileOp))
    )

    def __init__(self, *values: Value) -> None:
        super().__init__(operands=[values])

    def verify_(self) -> None:
        if (parent := self.parent_op()) is not None:
            has_arity = len(parent.results) == len(self.operands)
            require(has_arity, "parent of result must have same arity")
            matches = parent.result_types == self.operand_types
            require(matches, "types mismatch between result op and its parent")


class _RegionOp(MlirOp):
    res = var_result_def()

    traits = traits_def(
        SingleBlockImplicitTerminator(ResultOp), RecursivelySpeculatable(), RecursiveMemoryEffect()
    )


def _new_body(arguments: Sequence[Attribute], results: Sequence[Attribute]) -> Region:
    """A block for the caller to fill. It has its terminator if that takes no values."""
    return Region(Block([] if results else [ResultOp()], arg_types=arguments))


def _parse_body(parser: Parser, arguments: Sequence[Parser.Argument] = ()) -> Region:
    region = parser.parse_region(arguments or None)
    custom.ensure_terminator(region, ResultOp)
    return region


def _parse_assignment(parser: Parser) -> tuple[Parser.UnresolvedArgument, UnresolvedOperand]:
    argument = parser.parse_argument(expect_type=False)
    parser.parse_punctuation("=")
    return argument, parser.parse_unresolved_operand()


def _parse_range(parser: Parser) -> tuple[Parser.Argument, list[SSAValue]]:
    """`%i = %first to %last step %step`."""
    variable, first = _parse_assignment(parser)
    operands = [first]
    for keyword in ("to", "step"):
        parser.parse_keyword(keyword)
        operands.append(parser.parse_unresolved_operand())
    return variable.resolve(INDEX), [parser.resolve_operand(bound, INDEX) for bound in operands]


def _parse_carried(parser: Parser) -> tuple[list[Parser.Argument], list[SSAValue], list[Attribute]]:
    """`iter_args(%x = %y) -> (T)`, both optional. A type too many is that of the final value."""
    start, pairs = parser.pos, ()
    if parser.parse_optional_keyword("iter_args"):
        pairs = parser.parse_comma_separated_list(
            parser.Delimiter.PAREN, lambda: _parse_assignment(parser)
        )
    types = custom.parse_result_types(parser) if parser.parse_optional_punctuation("->") else []
    if len(types) < len(pairs):
        parser.raise_error("mismatch in number of loop-carried values and defined values", start)
    typed = list(zip(pairs, types[len(types) - len(pairs) :], strict=True))
    arguments = [argument.resolve(type) for (argument, _), type in typed]
    return arguments, [parser.resolve_operand(value, type) for (_, value), type in typed], types


class LoopOp(_RegionOp):
    """Counts from `lower_bound` to `upper_bound`, both included.

    With `final_value`, the first result is the counter's value after the loop.
    """

    final_value = opt_prop_def(UnitAttr, prop_name="finalValue")
    region = region_def("single_block")

    @property
    def body(self) -> Block:
        return self.region.block

    @property
    def induction_variable(self) -> BlockArgument:
        return self.body.args[0]

    def _verify_carried(self, initial: Sequence[SSAValue]) -> None:
        arguments = [argument.type for argument in self.body.args]
        message = "expected body first argument to be an index argument for the induction variable"
        require(arguments[:1] == [INDEX], message)
        results = [*self.result_types]
        if self.final_value is not None:
            require(results[:1] == [INDEX], "result #0 expected to be index")
            del results[0]
        message = "mismatch in number of loop-carried values and defined values"
        require(len(initial) == len(results), message)
        message = "mismatch in number of basic block args and defined values"
        require(len(arguments) == len(results) + 1, message)
        for index, type in enumerate(results):
            for role, actual in (
                ("operand", initial[index].type),
                ("region arg", arguments[index + 1]),
            ):
                message = f"types mismatch between {index}th iter {role} and defined value"
                require(actual == type, message)

    def _print_range(self, printer: Printer) -> None:
        first, last, step = self.operands[:3]
        print_parts(printer, self.induction_variable, " = ", first, " to ", last, " step ", step)

    def _print_carried(self, printer: Printer, initial: Sequence[SSAValue]) -> None:
        pairs = zip(self.body.args[-len(initial) :], initial, strict=False)
        printer.print_string(" iter_args")
        with printer.in_parens():
            printer.print_list(pairs, lambda pair: print_parts(printer, pair[0], " = ", pair[1]))


def _print_result_list(printer: Printer, types: Sequence[Attribute]) -> None:
    printer.print_string(" -> ")
    with printer.in_parens():
        custom.print_types(printer, types)


@irdl_op_definition
class DoLoopOp(LoopOp):
    """A DO loop. `init_args` are carried from one iteration to the next."""

    name = "fir.do_loop"

    lower_bound = operand_def(INDEX)
    upper_bound = operand_def(INDEX)
    step = operand_def(INDEX)
    reduce_operands = var_operand_def()
    init_args = var_operand_def()
    unordered = opt_prop_def(UnitAttr)
    reduce_attrs = opt_prop_def(ArrayAttr, prop_name="reduceAttrs")
    loop_annotation = opt_prop_def(LOOP_ANNOTATION, prop_name="loopAnnotation")

    irdl_options = SEGMENTED

    def __init__(
        self,
        lower_bound: Value,
        upper_bound: Value,
        step: Value,
        init_args: Sequence[Value] = (),
        region: Region | None = None,
        *,
        unordered: bool = False,
        final_value: bool = False,
    ) -> None:
        arguments = [INDEX, *map(type_of, init_args)]
        results = arguments if final_value else arguments[1:]
        super().__init__(
            operands=[lower_bound, upper_bound, step, (), init_args],
            result_types=[results],
            properties={"unordered": flag(unordered), "finalValue": flag(final_value)},
            regions=[_new_body(arguments, results) if region is None else region],
        )

    def verify_(self) -> None:
        is_ordered = self.unordered is None
        require(is_ordered or self.final_value is None, "unordered loop has no final value")
        self._verify_carried(self.init_args)
        require(
            len(self.reduce_operands) == len(self.reduce_attrs or ()),
            "mismatch in number of reduction variables and reduction attributes",
        )

    @classmethod
    def parse(cls, parser: Parser) -> Self:
        def parse_reduction() -> tuple[Attribute, SSAValue]:
            operation = parser.parse_attribute()
            parser.parse_punctuation("->")
            variable = parser.parse_unresolved_operand()
            parser.parse_punctuation(":")
            return operation, parser.resolve_operand(variable, parser.parse_type())

        variable, operands = _parse_range(parser)
        entries: dict[str, Attribute | None] = {}
        entries["unordered"] = flag(bool(parser.parse_optional_keyword("unordered")))
        reductions = ()
        if parser.parse_optional_keyword("reduce"):
            reductions = parser.parse_comma_separated_list(parser.Delimiter.PAREN, parse_reduction)
            entries["reduceAttrs"] = ArrayAttr(operation for operation, _ in reductions)
        arguments, initial, types = _parse_carried(parser)
        operands += [*(value for _, value in reductions), *initial]
        entries["finalValue"] = flag(len(types) > len(initial))
        entries[custom.OPERAND_SEGMENTS] = custom.segment_sizes(
            1, 1, 1, len(reductions), len(initial)
        )
        entries |= custom.parse_attr_dict(parser, keyword=True)
        region = _parse_body(parser, [variable, *arguments])
        return custom.create_op(cls, entries, operands, types, [region])

    def print(self, printer: Printer) -> None:
        def print_reduction(pair: tuple[Attribute, SSAValue]) -> None:
            print_parts(printer, pair[0], " -> ", pair[1], " : ", pair[1].type)

        printer.print_string(" ")
        self._print_range(printer)
        if self.unordered is not None:
            printer.print_string(" unordered")
        if variables := self.reduce_operands:
            printer.print_string(" reduce")
            with printer.in_parens():
                pairs = zip(self.reduce_attrs or (), variables, strict=False)
                printer.print_list(pairs, print_reduction)
        if initial := self.init_args:
            self._print_carried(printer, initial)
            _print_result_list(printer, self.result_types)
        elif self.results:
            print_parts(printer, " -> ", self.results[0].type)
        shown = ("unordered", "finalValue", "reduceAttrs", custom.OPERAND_SEGMENTS)
        custom.print_attr_dict(printer, self, shown, keyword=True)
        printer.print_string(" ")
        custom.print_region(printer, self.region, terminator=bool(variables or self.results))


@irdl_op_definition
class IterWhileOp(LoopOp):
    """A counted loop that also stops when its first carried value, an `i1`, becomes false."""

    name = "fir.iterate_while"

    lower_bound = operand_def(INDEX)
    upper_bound = operand_def(INDEX)
    step = operand_def(INDEX)
    iterate_in = operand_def(i1)
    init_args = var_operand_def()

    def __init__(
        self,
        lower_bound: Value,
        upper_bound: Value,
        step: Value,
        iterate_in: Value,
        init_args: Sequence[Value] = (),
        region: Region | None = None,
        *,
        final_value: bool = False,
    ) -> None:
        arguments = [INDEX, i1, *map(type_of, init_args)]
        results = arguments if final_value else arguments[1:]
        super().__init__(
            operands=[lower_bound, upper_bound, step, iterate_in, init_args],
            result_types=[results],
            properties={"finalValue": flag(final_value)},
            regions=[_new_body(arguments, results) if region is None else region],
        )

    def verify_(self) -> None:
        self._verify_carried([self.iterate_in, *self.init_args])

    @classmethod
    def parse(cls, parser: Parser) -> Self:
        with parser.in_parens():
            variable, operands = _parse_range(parser)
        parser.parse_keyword("and")
        with parser.in_parens():
            goes_on, condition = _parse_assignment(parser)
        arguments, initial, types = _parse_carried(parser)
        operands += [parser.resolve_operand(condition, i1), *initial]
        has_final_value = len(types) > len(initial)
        entries = {"finalValue": flag(has_final_value)}
        entries |= custom.parse_attr_dict(parser, keyword=True)
        region = _parse_body(parser, [variable, goes_on.resolve(i1), *arguments])
        results = types if has_final_value else [i1, *types]
        return custom.create_op(cls, entries, operands, results, [region])

    def print(self, printer: Printer) -> None:
        printer.print_string(" (")
        self._print_range(printer)
        print_parts(printer, ") and (", self.body.args[1], " = ", self.iterate_in, ")")
        if self.init_args:
            self._print_carried(printer, self.init_args)
        if types := self.result_types[1 if self.final_value is None else 0 :]:
            _print_result_list(printer, types)
        custom.print_attr_dict(printer, self, ("finalValue",), keyword=True)
        printer.print_string(" ")
        custom.print_region(printer, self.region)


@irdl_op_definition
class IfOp(_RegionOp):
    """Runs one of two regions. The second may be empty if there are no results."""

    name = "fir.if"

    condition = operand_def(i1)
    region_weights = opt_prop_def(I32_ARRAY)
    then_region = region_def("single_block")
    else_region = region_def()

    def __init__(
        self,
        condition: Value,
        result_types: Sequence[Attribute] = (),
        then_region: Region | None = None,
        else_region: Region | None = None,
    ) -> None:
        if then_region is None:
            then_region = _new_body((), result_types)
        if else_region is None:
            else_region = _new_body((), result_types) if result_types else Region()
        super().__init__(
            operands=[condition], result_types=[result_types], regions=[then_region, else_region]
        )

    def verify_(self) -> None:
        blocks = [*self.then_region.blocks, *self.else_region.blocks]
        require(not any(block.args for block in blocks), "regions should have no arguments")
        require(len(blocks) == 2 or not self.results, "must have an else block if defining values")
        if self.region_weights is not None:
            require(len(self.region_weights) in (0, 2), "expects a weight for each of 2 regions")

    @classmethod
    def parse(cls, parser: Parser) -> Self:
        condition = parser.resolve_operand(parser.parse_unresolved_operand(), i1)
        entries: dict[str, Attribute | None] = {}
        if parser.parse_optional_keyword("weights"):
            with parser.in_parens():
                entries["region_weights"] = I32_ARRAY.parse_optional(parser)
        types = custom.parse_result_types(parser) if parser.parse_optional_punctuation("->") else []
        then_region = _parse_body(parser)
        else_region = _parse_body(parser) if parser.parse_optional_keyword("else") else Region()
        entries |= custom.parse_attr_dict(parser)
        return custom.create_op(cls, entries, [condition], types, [then_region, else_region])

    def print(self, printer: Printer) -> None:
        print_parts(printer, " ", self.condition)
        if self.region_weights is not None:
            printer.print_string(" weights")
            with printer.in_parens():
                I32_ARRAY.print(printer, self.region_weights)
        if self.results:
            _print_result_list(printer, self.result_types)
        for prefix, region in zip((" ", " else "), self.regions, strict=True):
            if region.first_block is not None:
                printer.print_string(prefix)
                custom.print_region(printer, region, terminator=bool(self.results))
        custom.print_attr_dict(printer, self, ("region_weights",))
