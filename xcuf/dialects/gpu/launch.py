"""The host's side: launching kernels and waiting for them."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any, Self

from xdsl.dialects import builtin
from xdsl.dialects.builtin import IndexType, IntegerAttr, SymbolRefAttr, i32, i64
from xdsl.ir import Attribute, Block, Operation, Region, SSAValue
from xdsl.irdl import (
    AttrSizedOperandSegments,
    irdl_op_definition,
    operand_def,
    opt_operand_def,
    opt_prop_def,
    opt_result_def,
    prop_def,
    region_def,
    traits_def,
    var_operand_def,
)
from xdsl.parser import Parser, UnresolvedOperand
from xdsl.printer import Printer
from xdsl.traits import HasParent, IsTerminator, Pure, RecursiveMemoryEffect
from xdsl.utils.exceptions import VerifyException

from xcuf.dialects.gpu.attributes import ASYNC_TOKEN, CONTAINER_MODULE_ATTR, KERNEL_ATTR
from xcuf.dialects.gpu.structure import (
    WORKGROUP_COUNT,
    BinaryOp,
    FuncOp,
    ModuleOp,
    parse_attributions,
    print_attributions,
    verify_attributions,
    workgroup_count,
)
from xcuf.syntax.constraints import FLAT_SYMBOL_REF, Described
from xcuf.syntax.custom import (
    OPERAND_SEGMENTS,
    create_op,
    parse_attr_dict,
    print_attr_dict,
    print_operands,
    print_region,
    segment_sizes,
)
from xcuf.syntax.op import CustomDirective, MlirOp
from xcuf.syntax.symbols import SymbolTables

_INDEX = IndexType()
_SIZE = Described(
    "index or 32-bit signless integer or 64-bit signless integer",
    lambda type: type in (_INDEX, i32, i64),
)


class AsyncDependencies(CustomDirective):
    """`async` if the op gives a token, then `[%a, %b]` if it waits for any."""

    @staticmethod
    def parse(parser: Parser) -> tuple[Attribute | None, Sequence[UnresolvedOperand]]:
        token = ASYNC_TOKEN if parser.parse_optional_keyword("async") else None
        square, operand = parser.Delimiter.SQUARE, parser.parse_unresolved_operand
        return token, parser.parse_optional_comma_separated_list(square, operand) or []

    @staticmethod
    def print(printer: Printer, token: object, dependencies: Sequence[SSAValue]) -> None:
        if token is not None:
            printer.print_string("async " if dependencies else "async")
        if dependencies:
            with printer.in_square_brackets():
                print_operands(printer, dependencies)


class LaunchDimType(CustomDirective):
    """`: type` for all the sizes of a launch, left out for `index`."""

    @staticmethod
    def parse(parser: Parser, cluster: UnresolvedOperand | None) -> Sequence[Attribute | None]:
        type = parser.parse_type() if parser.parse_optional_punctuation(":") else _INDEX
        return [type] * 6 + [None if cluster is None else type] * 3

    @staticmethod
    def print(printer: Printer, cluster: SSAValue | None, type: Attribute, *others: Any) -> None:
        if type != _INDEX:
            printer.print_string(": ")
            printer.print_attribute(type)


class LaunchFuncOperands(CustomDirective):
    """`args(%a : A, %b : B)`, or nothing."""

    @staticmethod
    def parse(parser: Parser) -> tuple[list[UnresolvedOperand], list[Attribute]]:
        operands: list[UnresolvedOperand] = []
        types: list[Attribute] = []

        def parse_one() -> None:
            operands.append(parser.parse_unresolved_operand())
            parser.parse_punctuation(":")
            types.append(parser.parse_type())

        if parser.parse_optional_keyword("args"):
            parser.parse_comma_separated_list(parser.Delimiter.PAREN, parse_one)
        return operands, types

    @staticmethod
    def print(printer: Printer, operands: Sequence[SSAValue], types: Sequence[Attribute]) -> None:
        for index, operand in enumerate(operands):
            printer.print_string(", " if index else "args(")
            printer.print_ssa_value(operand)
            printer.print_string(" : ")
            printer.print_attribute(operand.type)
        if operands:
            printer.print_string(")")


def _whole_cluster(*sizes: SSAValue | None) -> tuple[SSAValue, ...]:
    present = tuple(size for size in sizes if size is not None)
    if len(present) not in (0, 3):
        raise VerifyException("cluster size must be all present")
    return present


@irdl_op_definition
class LaunchFuncOp(MlirOp):
    """Launches a kernel of a device module on a grid of blocks of threads."""

    name = "gpu.launch_func"

    async_dependencies = var_operand_def(ASYNC_TOKEN)
    grid_x = operand_def(_SIZE)
    grid_y = operand_def(_SIZE)
    grid_z = operand_def(_SIZE)
    block_x = operand_def(_SIZE)
    block_y = operand_def(_SIZE)
    block_z = operand_def(_SIZE)
    cluster_x = opt_operand_def(_SIZE)
    cluster_y = opt_operand_def(_SIZE)
    cluster_z = opt_operand_def(_SIZE)
    dynamic_shared_memory_size = opt_operand_def(i32)
    kernel_operands = var_operand_def()
    async_object = opt_operand_def()
    kernel = prop_def(SymbolRefAttr)
    async_token = opt_result_def(ASYNC_TOKEN)

    irdl_options = (AttrSizedOperandSegments(as_property=True),)
    assembly_format = """
        custom<AsyncDependencies>(type($async_token), $async_dependencies)
        (`<` $async_object^ `:` type($async_object) `>`)? $kernel
        (`clusters` `in` ` ` `(` $cluster_x^ `,` $cluster_y `,` $cluster_z `)`)?
        `blocks` `in` ` ` `(` $grid_x `,` $grid_y `,` $grid_z `)`
        `threads` `in` ` ` `(` $block_x `,` $block_y `,` $block_z `)`
        custom<LaunchDimType>(ref($cluster_x), type($grid_x), type($grid_y), type($grid_z),
            type($block_x), type($block_y), type($block_z),
            type($cluster_x), type($cluster_y), type($cluster_z))
        (`dynamic_shared_memory_size` $dynamic_shared_memory_size^)?
        custom<LaunchFuncOperands>($kernel_operands, type($kernel_operands)) attr-dict
    """
    custom_directives = (AsyncDependencies, LaunchDimType, LaunchFuncOperands)

    def __init__(
        self,
        kernel: SymbolRefAttr,
        grid: Sequence[SSAValue],
        block: Sequence[SSAValue],
        arguments: Sequence[SSAValue] = (),
        *,
        cluster: Sequence[SSAValue] = (),
        shared_memory_size: SSAValue | None = None,
        async_dependencies: Sequence[SSAValue] = (),
        attributes: Mapping[str, Attribute] | None = None,
    ) -> None:
        sizes = (*grid, *block, *(cluster or (None, None, None)))
        super().__init__(
            operands=[async_dependencies, *sizes, shared_memory_size, arguments, None],
            properties={"kernel": kernel},
            attributes=attributes,
            result_types=[None],
        )

    @property
    def grid(self) -> tuple[SSAValue, ...]:
        return self.grid_x, self.grid_y, self.grid_z

    @property
    def block(self) -> tuple[SSAValue, ...]:
        return self.block_x, self.block_y, self.block_z

    @property
    def cluster(self) -> tuple[SSAValue, ...]:
        """Empty for a launch without clusters."""
        return _whole_cluster(self.cluster_x, self.cluster_y, self.cluster_z)

    @property
    def kernel_name(self) -> str:
        """The kernel's name inside its module."""
        return (self.kernel.root_reference, *self.kernel.nested_references)[-1].data

    def verify_(self) -> None:
        if len({size.type for size in (*self.grid, *self.block)}) != 1:
            raise VerifyException("expects the grid and block dimensions to have the same type")
        if len({size.type for size in self.cluster}) > 1:
            raise VerifyException("expects types of the cluster dimensions must be the same")

    def verify_in_context(self, symbols: SymbolTables) -> None:
        module, depth = self.parent_op(), 1
        while module is not None and not isinstance(module, builtin.ModuleOp):
            module, depth = module.parent_op(), depth + 1
        if module is None:
            raise VerifyException("expected to belong to a module")
        if CONTAINER_MODULE_ATTR not in module.attributes:
            raise VerifyException(
                f"expected the closest surrounding module to have the '{CONTAINER_MODULE_ATTR}' "
                "attribute"
            )
        # MLIR resolves the kernel only for a launch that stands directly in a function.
        if depth == 2:
            self._verify_kernel(module, symbols)

    def _verify_kernel(self, module: Operation, symbols: SymbolTables) -> None:
        container_name = self.kernel.root_reference.data
        container = symbols.lookup(module, container_name)
        if container is None:
            raise VerifyException(f"kernel container '{container_name}' is undefined")
        if isinstance(container, BinaryOp):
            return
        if not isinstance(container, ModuleOp):
            raise VerifyException(f"kernel module '{container_name}' is undefined")
        kernel = symbols.lookup(module, self.kernel)
        if kernel is None:
            raise VerifyException(f"kernel function '{self.kernel}' is undefined")
        if "function_type" not in kernel.properties:
            raise VerifyException(f"referenced kernel '{self.kernel}' is not a function")
        if KERNEL_ATTR not in kernel.attributes:
            raise VerifyException(f"kernel function is missing the '{KERNEL_ATTR}' attribute")
        # The host and the device may be at different stages of lowering.
        if not isinstance(kernel, FuncOp):
            return
        given, expected = self.kernel_operands.types, kernel.function_type.inputs.data
        if len(given) != len(expected):
            raise VerifyException(f"got {len(given)} kernel operands but expected {len(expected)}")
        for index, type in enumerate(given):
            if type != expected[index]:
                raise VerifyException(f"type of function argument {index} does not match")


# For each level of a `gpu.launch`, in the order of its text: where its ids and its sizes start
# among the body's arguments, and where its sizes start among the op's size operands.
_LEVELS = {"clusters": (12, 15, 6), "blocks": (0, 6, 0), "threads": (3, 9, 3)}


def _parse_level(parser: Parser) -> tuple[list[Parser.Argument], list[SSAValue]]:
    """`(%x, %y, %z) in (%nx = %a, %ny = %b, %nz = %c)`: six arguments and three operands."""
    arguments: list[Parser.Argument] = []
    sizes: list[SSAValue] = []

    def parse_argument() -> None:
        arguments.append(parser.parse_argument(expect_type=False).resolve(_INDEX))

    def parse_size() -> None:
        parse_argument()
        parser.parse_punctuation("=")
        sizes.append(parser.resolve_operand(parser.parse_unresolved_operand(), _INDEX))

    start = parser.pos
    parser.parse_comma_separated_list(parser.Delimiter.PAREN, parse_argument)
    parser.parse_keyword("in")
    parser.parse_comma_separated_list(parser.Delimiter.PAREN, parse_size)
    if (len(arguments), len(sizes)) != (6, 3):
        parser.raise_error("expected three ids and three sizes", start)
    return arguments, sizes


@irdl_op_definition
class LaunchOp(MlirOp):
    """Runs its body on the device, once in each thread of a grid."""

    name = "gpu.launch"

    async_dependencies = var_operand_def(ASYNC_TOKEN)
    grid_x = operand_def(_INDEX)
    grid_y = operand_def(_INDEX)
    grid_z = operand_def(_INDEX)
    block_x = operand_def(_INDEX)
    block_y = operand_def(_INDEX)
    block_z = operand_def(_INDEX)
    cluster_x = opt_operand_def(_INDEX)
    cluster_y = opt_operand_def(_INDEX)
    cluster_z = opt_operand_def(_INDEX)
    dynamic_shared_memory_size = opt_operand_def(i32)
    module = opt_prop_def(FLAT_SYMBOL_REF)
    function = opt_prop_def(FLAT_SYMBOL_REF)
    async_token = opt_result_def(ASYNC_TOKEN)
    body = region_def()

    irdl_options = (AttrSizedOperandSegments(as_property=True),)
    traits = traits_def(RecursiveMemoryEffect())

    def __init__(
        self,
        grid: Sequence[SSAValue],
        block: Sequence[SSAValue],
        shared_memory_size: SSAValue | None = None,
    ) -> None:
        """The body starts with the block ids, the thread ids and the sizes of both."""
        super().__init__(
            operands=[(), *grid, *block, None, None, None, shared_memory_size],
            attributes={WORKGROUP_COUNT: IntegerAttr(0, i64)},
            result_types=[None],
            regions=[Region(Block(arg_types=[_INDEX] * 12))],
        )

    @property
    def sizes(self) -> tuple[SSAValue, ...]:
        """Those of the grid, of a block, and of a cluster if there are clusters."""
        cluster = _whole_cluster(self.cluster_x, self.cluster_y, self.cluster_z)
        grid = self.grid_x, self.grid_y, self.grid_z
        return *grid, self.block_x, self.block_y, self.block_z, *cluster

    @classmethod
    def parse(cls, parser: Parser) -> Self:
        token, waited = AsyncDependencies.parse(parser)
        dependencies = [parser.resolve_operand(operand, ASYNC_TOKEN) for operand in waited]
        has_clusters = parser.parse_optional_keyword("clusters") is not None
        cluster_args, cluster = _parse_level(parser) if has_clusters else ([], [])
        parser.parse_keyword("blocks")
        grid_args, grid = _parse_level(parser)
        parser.parse_keyword("threads")
        block_args, block = _parse_level(parser)
        shared: list[SSAValue] = []
        if parser.parse_optional_keyword("dynamic_shared_memory_size"):
            shared.append(parser.resolve_operand(parser.parse_unresolved_operand(), i32))
        entries: dict[str, Attribute] = {}
        for keyword in ("module", "function"):
            if parser.parse_optional_keyword(keyword):
                with parser.in_parens():
                    entries[keyword] = parser.parse_attribute()
        workgroup, _ = parse_attributions(parser, "workgroup")
        private, _ = parse_attributions(parser, "private")
        ids, sizes = grid_args[:3] + block_args[:3], grid_args[3:] + block_args[3:]
        body = parser.parse_region([*ids, *sizes, *cluster_args, *workgroup, *private])
        entries[WORKGROUP_COUNT] = IntegerAttr(len(workgroup), i64)
        entries |= parse_attr_dict(parser)
        counts = len(dependencies), *[1] * 6, *[int(has_clusters)] * 3, len(shared)
        entries[OPERAND_SEGMENTS] = segment_sizes(*counts)
        operands = [*dependencies, *grid, *block, *cluster, *shared]
        return create_op(cls, entries, operands, [] if token is None else [token], [body])

    def print(self, printer: Printer) -> None:
        if self.async_token is not None or self.async_dependencies:
            printer.print_string(" ")
            AsyncDependencies.print(printer, self.async_token, self.async_dependencies)
        arguments, sizes = self.body.blocks[0].args, self.sizes
        for keyword, (first_id, first_size, first_operand) in _LEVELS.items():
            if first_operand >= len(sizes):
                continue
            printer.print_string(f" {keyword}(")
            print_operands(printer, arguments[first_id : first_id + 3])
            for axis in range(3):
                printer.print_string(", " if axis else ") in (")
                printer.print_ssa_value(arguments[first_size + axis])
                printer.print_string(" = ")
                printer.print_ssa_value(sizes[first_operand + axis])
            printer.print_string(")")
        if self.dynamic_shared_memory_size is not None:
            printer.print_string(" dynamic_shared_memory_size ")
            printer.print_ssa_value(self.dynamic_shared_memory_size)
        for keyword in ("module", "function"):
            if keyword in self.properties:
                printer.print_string(f" {keyword}")
                with printer.in_parens():
                    printer.print_attribute(self.properties[keyword])
        print_attributions(printer, self, arguments[2 * len(sizes) :])
        printer.print_string(" ")
        print_region(printer, self.body)
        print_attr_dict(printer, self, (OPERAND_SEGMENTS, WORKGROUP_COUNT, "module", "function"))

    def verify_(self) -> None:
        entry, count = self.body.first_block, 2 * len(self.sizes)
        if entry is None or len(entry.args) < count + workgroup_count(self):
            raise VerifyException("unexpected number of region arguments")
        verify_attributions(entry.args[count:])
        for block in self.body.blocks:
            last = block.last_op
            if last is not None and not last.successors and not isinstance(last, TerminatorOp):
                raise VerifyException("expected 'gpu.terminator' or a terminator with successors")


@irdl_op_definition
class TerminatorOp(MlirOp):
    """Ends the body of a `gpu.launch`."""

    name = "gpu.terminator"

    assembly_format = "attr-dict"
    traits = traits_def(HasParent(LaunchOp), IsTerminator(), Pure())

    def __init__(self) -> None:
        super().__init__()


@irdl_op_definition
class WaitOp(MlirOp):
    """Waits for tokens. With `async` it does not block, and gives a token for all of them."""

    name = "gpu.wait"

    async_dependencies = var_operand_def(ASYNC_TOKEN)
    async_token = opt_result_def(ASYNC_TOKEN)

    assembly_format = """
        custom<AsyncDependencies>(type($async_token), $async_dependencies) attr-dict
    """
    custom_directives = (AsyncDependencies,)

    def __init__(self, dependencies: Sequence[SSAValue] = (), is_async: bool = False) -> None:
        super().__init__(operands=[dependencies], result_types=[ASYNC_TOKEN if is_async else None])
