"""DO CONCURRENT, and the recipes for its local and reduced variables."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple, Self

from xdsl.dialects.builtin import ArrayAttr, DenseArrayBase, StringAttr, SymbolRefAttr, i1
from xdsl.ir import Attribute, Block, BlockArgument, Region, SSAValue
from xdsl.irdl import (
    irdl_op_definition,
    lazy_traits_def,
    opt_prop_def,
    prop_def,
    region_def,
    traits_def,
    var_operand_def,
)
from xdsl.parser import Parser
from xdsl.printer import Printer
from xdsl.traits import (
    HasParent,
    IsolatedFromAbove,
    IsTerminator,
    NoTerminator,
    Pure,
    ReturnLike,
    SymbolOpInterface,
)

from xcuf.dialects.fir.attributes import Locality, LocalitySpecifierTypeAttr
from xcuf.dialects.fir.common import (
    INDEX,
    LOOP_ANNOTATION,
    SEGMENTED,
    Value,
    array_of,
    print_parts,
    require,
    resolve_all,
)
from xcuf.syntax import custom
from xcuf.syntax.constraints import SYMBOL_NAME, TYPE_ATTR, IntegerArray, Stripped
from xcuf.syntax.hooks import next_token
from xcuf.syntax.op import MlirOp

__all__ = [
    "DeclareReductionOp",
    "DoConcurrentLoopOp",
    "DoConcurrentOp",
    "LocalitySpecifierOp",
    "Specifier",
    "YieldOp",
]


@irdl_op_definition
class YieldOp(MlirOp):
    """Ends a region of a recipe, with the value that it makes."""

    name = "fir.yield"

    values = var_operand_def()

    assembly_format = "(`(` $values^ `:` type($values) `)`)? attr-dict"
    traits = lazy_traits_def(
        lambda: (
            Pure(),
            ReturnLike(),
            IsTerminator(),
            HasParent(LocalitySpecifierOp, DeclareReductionOp),
        )
    )

    def __init__(self, *values: Value) -> None:
        super().__init__(operands=[values])


def _argument_types(region: Region) -> list[Attribute]:
    return [] if region.first_block is None else [arg.type for arg in region.first_block.args]


def _yields(region: Region, *types: Attribute) -> bool:
    ends = (block.last_op for block in region.blocks)
    return all(end.operand_types == types for end in ends if isinstance(end, YieldOp))


def _or_empty(*regions: Region | None) -> list[Region]:
    return [Region() if region is None else region for region in regions]


class _BracedLocality(Stripped[LocalitySpecifierTypeAttr]):
    def parse_optional(self, parser: Any) -> Attribute | None:
        if next_token(parser) != "{":
            return super().parse_optional(parser)
        return LocalitySpecifierTypeAttr(LocalitySpecifierTypeAttr.parse_parameter(parser))


@irdl_op_definition
class LocalitySpecifierOp(MlirOp):
    """How each iteration sets up, fills and releases its own copy of a variable."""

    name = "fir.local"

    sym_name = prop_def(SYMBOL_NAME)
    type = prop_def(TYPE_ATTR)
    locality_specifier_type = prop_def(_BracedLocality(LocalitySpecifierTypeAttr))
    init_region = region_def()
    copy_region = region_def()
    dealloc_region = region_def()

    assembly_format = (
        "$locality_specifier_type $sym_name `:` $type (`init` $init_region^)?"
        " (`copy` $copy_region^)? (`dealloc` $dealloc_region^)? attr-dict"
    )
    traits = traits_def(IsolatedFromAbove(), SymbolOpInterface())

    def __init__(
        self,
        name: str,
        type: Attribute,
        *,
        init: Region | None = None,
        copy: Region | None = None,
        dealloc: Region | None = None,
    ) -> None:
        locality = Locality.LOCAL if copy is None else Locality.LOCAL_INIT
        super().__init__(
            properties={
                "sym_name": StringAttr(name),
                "type": type,
                "locality_specifier_type": LocalitySpecifierTypeAttr(locality),
            },
            regions=_or_empty(init, copy, dealloc),
        )

    def verify_(self) -> None:
        has_copy = self.copy_region.first_block is not None
        if self.locality_specifier_type.data is Locality.LOCAL:
            require(not has_copy, "`local` specifiers do not require a `copy` region.")
        else:
            require(has_copy, "`local_init` specifiers require at least a `copy` region.")
        used = [region for region in self.regions if region.first_block is not None]
        types = [type for region in used for type in _argument_types(region)]
        for name, region in zip(("init", "copy", "dealloc"), self.regions, strict=True):
            if region.first_block is None:
                continue
            count, yielded = (1, ()) if name == "dealloc" else (2, types[:1])
            require(
                _argument_types(region) == types[:1] * count and types,
                f"`{name}`: expected {count} region arguments of the variable's type",
            )
            exits = (end for b in region.blocks if (end := b.last_op) and not end.successors)
            are_yields = all(isinstance(end, YieldOp) for end in exits)
            require(are_yields, "expected exit block terminator to be an `fir.yield` op.")
            require(_yields(region, *yielded), f"`{name}`: invalid yielded value")


@irdl_op_definition
class DeclareReductionOp(MlirOp):
    """How a reduction's partial results start and are combined."""

    name = "fir.declare_reduction"

    sym_name = prop_def(SYMBOL_NAME)
    type = prop_def(TYPE_ATTR)
    byref_element_type = opt_prop_def(TYPE_ATTR)
    alloc_region = region_def()
    initializer_region = region_def()
    reduction_region = region_def()
    atomic_reduction_region = region_def()
    cleanup_region = region_def()
    data_ptr_ptr_region = region_def()

    assembly_format = (
        "$sym_name `:` $type attr-dict-with-keyword (`alloc` $alloc_region^)?"
        " `init` $initializer_region `combiner` $reduction_region"
        " (`atomic` $atomic_reduction_region^)? (`cleanup` $cleanup_region^)?"
        " (`data_ptr_ptr` $data_ptr_ptr_region^)?"
    )
    traits = traits_def(IsolatedFromAbove(), SymbolOpInterface())

    def __init__(
        self,
        name: str,
        type: Attribute,
        init: Region,
        combiner: Region,
        *,
        alloc: Region | None = None,
        cleanup: Region | None = None,
    ) -> None:
        super().__init__(
            properties={"sym_name": StringAttr(name), "type": type},
            regions=_or_empty(alloc, init, combiner, None, cleanup, None),
        )

    def verify_(self) -> None:
        type, allocates = self.type, self.alloc_region.first_block is not None
        for name, region, count in (
            ("initializer", self.initializer_region, 2 if allocates else 1),
            ("reduction", self.reduction_region, 2),
        ):
            require(region.first_block is not None, f"expects non-empty {name} region")
            amount = "one argument" if count == 1 else "two arguments"
            message = f"expects {name} region with {amount} of the reduction type"
            require(_argument_types(region) == [type] * count, message)
        for name, region in zip(("alloc", "initializer", "reduction"), self.regions, strict=False):
            message = f"expects {name} region to yield a value of the reduction type"
            require(_yields(region, type), message)
        if self.atomic_reduction_region.first_block is not None:
            types = _argument_types(self.atomic_reduction_region)
            message = "expects atomic reduction region with two arguments of the same type"
            require(len(types) == 2 and types[0] == types[1], message)
        if self.cleanup_region.first_block is not None:
            message = "expects cleanup region with one argument of the reduction type"
            require(_argument_types(self.cleanup_region) == [type], message)


@irdl_op_definition
class DoConcurrentOp(MlirOp):
    """The scope of a DO CONCURRENT: its index variables, and then its loop."""

    name = "fir.do_concurrent"

    region = region_def("single_block")

    assembly_format = "$region attr-dict"

    def __init__(self, region: Region) -> None:
        super().__init__(regions=[region])

    @property
    def loop(self) -> DoConcurrentLoopOp:
        loop = self.region.block.last_op
        assert isinstance(loop, DoConcurrentLoopOp)
        return loop

    def verify_(self) -> None:
        ends_with_loop = isinstance(self.region.block.last_op, DoConcurrentLoopOp)
        require(ends_with_loop, "must be terminated by 'fir.do_concurrent.loop'")


class Specifier(NamedTuple):
    """A variable in a LOCAL or REDUCE clause, with the symbol of its recipe."""

    recipe: Attribute
    variable: SSAValue
    operation: Attribute | None = None
    """The `#fir.reduce_attr` of a reduction."""
    by_reference: bool = False


def _parse_clause(
    parser: Parser, keyword: str, arguments: list[Parser.Argument]
) -> list[Specifier]:
    """`local(@recipe %x -> %inner : T)`, or `reduce(...)`. Appends to the region's `arguments`."""

    def parse_entry() -> tuple[Any, ...]:
        by_reference = is_reduction and bool(parser.parse_optional_keyword("byref"))
        recipe = parser.parse_attribute()
        operation = parser.parse_attribute() if is_reduction else None
        variable = parser.parse_unresolved_operand()
        parser.parse_punctuation("->")
        return parser.parse_argument(expect_type=False), recipe, variable, operation, by_reference

    if not parser.parse_optional_keyword(keyword):
        return []
    start, is_reduction = parser.pos, keyword == "reduce"
    with parser.in_parens():
        entries = parser.parse_comma_separated_list(parser.Delimiter.NONE, parse_entry)
        parser.parse_punctuation(":")
        types = custom.parse_types(parser)
    if len(types) != len(entries):
        parser.raise_error(f"mismatch in number of {keyword} arg and types", start)
    specifiers = []
    for (argument, recipe, variable, *rest), type in zip(entries, types, strict=True):
        arguments.append(argument.resolve(type))
        specifiers.append(Specifier(recipe, parser.resolve_operand(variable, type), *rest))
    return specifiers


def _print_clause(
    printer: Printer, keyword: str, specifiers: Sequence[Specifier], arguments: Sequence[SSAValue]
) -> None:
    def print_entry(entry: tuple[Specifier, SSAValue]) -> None:
        (recipe, variable, operation, by_reference), argument = entry
        print_parts(printer, "byref " if by_reference else "", recipe, " ")
        if operation is not None:
            print_parts(printer, operation, " ")
        print_parts(printer, variable, " -> ", argument)

    if specifiers:
        printer.print_string(f" {keyword}")
        with printer.in_parens():
            printer.print_list(zip(specifiers, arguments, strict=False), print_entry)
            printer.print_string(" : ")
            custom.print_types(printer, (specifier.variable.type for specifier in specifiers))


_SYMBOLS = array_of("symbol ref array attribute", SymbolRefAttr.name)
_CLAUSE_PROPERTIES = ("local_syms", "reduce_syms", "reduce_attrs", "reduce_byref")


@irdl_op_definition
class DoConcurrentLoopOp(MlirOp):
    """The iterations of a DO CONCURRENT, in any order. The upper bounds are included.

    The block's arguments are the indices, then the local variables, then the reduced ones.
    """

    name = "fir.do_concurrent.loop"

    lower_bound = var_operand_def(INDEX)
    upper_bound = var_operand_def(INDEX)
    step = var_operand_def(INDEX)
    local_vars = var_operand_def()
    reduce_vars = var_operand_def()
    loop_annotation = opt_prop_def(LOOP_ANNOTATION, prop_name="loopAnnotation")
    local_syms = opt_prop_def(_SYMBOLS)
    reduce_byref = opt_prop_def(IntegerArray(i1))
    reduce_syms = opt_prop_def(_SYMBOLS)
    reduce_attrs = opt_prop_def(ArrayAttr)
    region = region_def("single_block")

    irdl_options = SEGMENTED
    traits = traits_def(IsTerminator(), NoTerminator(), HasParent(DoConcurrentOp))

    def __init__(
        self,
        lower_bounds: Sequence[Value],
        upper_bounds: Sequence[Value],
        steps: Sequence[Value],
        region: Region | None = None,
        locals: Sequence[Specifier] = (),
        reductions: Sequence[Specifier] = (),
    ) -> None:
        local_vars, reduce_vars = [s.variable for s in locals], [s.variable for s in reductions]
        if region is None:
            types = [INDEX] * len(steps) + [value.type for value in local_vars + reduce_vars]
            region = Region(Block(arg_types=types))
        properties: dict[str, Attribute] = {}
        if locals:
            properties["local_syms"] = ArrayAttr(s.recipe for s in locals)
        if reductions:
            properties["reduce_syms"] = ArrayAttr(s.recipe for s in reductions)
            properties["reduce_attrs"] = ArrayAttr(s.operation for s in reductions if s.operation)
            by_reference = [int(s.by_reference) for s in reductions]
            properties["reduce_byref"] = DenseArrayBase.from_list(i1, by_reference)
        super().__init__(
            operands=[lower_bounds, upper_bounds, steps, local_vars, reduce_vars],
            properties=properties,
            regions=[region],
        )

    @property
    def body(self) -> Block:
        return self.region.block

    @property
    def induction_variables(self) -> Sequence[BlockArgument]:
        return self.body.args[: len(self.step)]

    @property
    def locals(self) -> list[Specifier]:
        return list(map(Specifier, self.local_syms or (), self.local_vars))

    @property
    def reductions(self) -> list[Specifier]:
        variables, flags = self.reduce_vars, self.reduce_byref
        by_reference = map(bool, flags.get_values() if flags else [0] * len(variables))
        recipes, operations = self.reduce_syms or (), self.reduce_attrs or ()
        return list(map(Specifier, recipes, variables, operations, by_reference))

    def verify_(self) -> None:
        rank = len(self.step)
        require(rank, "needs at least one tuple element for lowerBound, upperBound and step")
        require(
            len(self.lower_bound) == len(self.upper_bound) == rank,
            "different number of tuple elements for lowerBound, upperBound or step",
        )
        indices = len(self.body.args) - len(self.local_vars) - len(self.reduce_vars)
        require(
            indices == rank,
            f"expects the same number of induction variables: {indices} as bound and step "
            f"values: {rank}",
        )
        require(
            all(index.type == INDEX for index in self.induction_variables),
            "expects arguments for the induction variable to be of index type",
        )
        require(
            len(self.locals) == len(self.local_vars), "expects a symbol for each local variable"
        )
        require(
            len(self.reductions) == len(self.reduce_vars),
            "mismatch in number of reduction variables and reduction attributes",
        )

    @classmethod
    def parse(cls, parser: Parser) -> Self:
        def parse_bounds(keyword: str) -> list[SSAValue]:
            parser.parse_characters(keyword)
            with parser.in_parens():
                return resolve_all(parser, custom.parse_operands(parser), INDEX)

        arguments = [
            *parser.parse_comma_separated_list(
                parser.Delimiter.PAREN,
                lambda: parser.parse_argument(expect_type=False).resolve(INDEX),
            )
        ]
        lower, upper, steps = map(parse_bounds, ("=", "to", "step"))
        locals = _parse_clause(parser, "local", arguments)
        reductions = _parse_clause(parser, "reduce", arguments)
        op = cls(lower, upper, steps, parser.parse_region(arguments), locals, reductions)
        for name, value in custom.parse_attr_dict(parser).items():
            (op.properties if name == "loopAnnotation" else op.attributes)[name] = value
        return op

    def print(self, printer: Printer) -> None:
        for prefix, values in (
            (" ", self.induction_variables),
            (" = ", self.lower_bound),
            (" to ", self.upper_bound),
            (" step ", self.step),
        ):
            printer.print_string(prefix)
            with printer.in_parens():
                custom.print_operands(printer, values)
        variables = self.body.args[len(self.step) :]
        _print_clause(printer, "local", self.locals, variables)
        _print_clause(printer, "reduce", self.reductions, variables[len(self.local_vars) :])
        printer.print_string(" ")
        custom.print_region(printer, self.region)
        custom.print_attr_dict(printer, self, (*_CLAUSE_PROPERTIES, custom.OPERAND_SEGMENTS))
