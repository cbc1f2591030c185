"""Kernel launches, kernel loops, streams, and the registration of device code."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from xdsl.dialects.builtin import (
    ArrayAttr,
    IndexType,
    IntegerAttr,
    ModuleOp,
    SymbolRefAttr,
    i32,
    i64,
)
from xdsl.ir import Attribute, Region, SSAValue
from xdsl.irdl import (
    AttrSizedOperandSegments,
    irdl_op_definition,
    operand_def,
    opt_operand_def,
    opt_prop_def,
    prop_def,
    region_def,
    result_def,
    traits_def,
    var_operand_def,
)
from xdsl.parser import Parser, UnresolvedOperand
from xdsl.printer import Printer
from xdsl.traits import NoMemoryEffect
from xdsl.utils.exceptions import VerifyException

from xcuf.dialects.cuf.memory import verify_stream
from xcuf.dialects.fir.constraints import IsReference
from xcuf.syntax.constraints import I64_ATTR, Described
from xcuf.syntax.custom import (
    parse_operands,
    parse_types,
    print_operands,
    print_region,
    print_typed_operands,
)
from xcuf.syntax.op import CustomDirective, MlirOp, Types
from xcuf.syntax.symbols import SymbolTables

DEVICE_MODULE = "cuda_device_mod"
"""The name of the `gpu.module` that holds a file's device code."""
CONSTRUCTOR = "__cudaFortranConstructor"
"""The name of the function that registers that module when the program starts."""

# The llvm and gpu dialects are known by name here, so that host code loads neither.
_POINTER = Described("LLVM pointer type", lambda type: type.name == "llvm.ptr")
_TOKEN = Described("async token type", lambda type: type.name == "gpu.async.token")
_STREAM = Described(
    "Reference to an entity type or LLVM pointer type",
    lambda type: type.name in ("fir.ref", "llvm.ptr"),
)


def _async_token() -> Attribute:
    from xcuf.dialects.gpu import ASYNC_TOKEN

    return ASYNC_TOKEN


def _generic_pointer() -> Attribute:
    from xcuf.dialects.llvm import PTR

    return PTR


@irdl_op_definition
class KernelLaunchOp(MlirOp):
    """A call in chevrons: `call kernel<<<grid, block, bytes, stream>>>(args)`."""

    name = "cuf.kernel_launch"

    grid_x = operand_def(i32)
    grid_y = operand_def(i32)
    grid_z = operand_def(i32)
    block_x = operand_def(i32)
    block_y = operand_def(i32)
    block_z = operand_def(i32)
    bytes = opt_operand_def(i32)
    stream = opt_operand_def(IsReference)
    args = var_operand_def()
    callee = prop_def(SymbolRefAttr)
    arg_attrs = opt_prop_def(ArrayAttr)
    res_attrs = opt_prop_def(ArrayAttr)

    irdl_options = (AttrSizedOperandSegments(as_property=True),)
    assembly_format = """
        $callee `<` `<` `<` $grid_x `,` $grid_y `,` $grid_z `,` $block_x `,` $block_y `,` $block_z
        (`,` $bytes^ (`,` $stream^ `:` type($stream))?)? `>` `>` `>`
        `` `(` $args `)` (`:` `(` type($args)^ `)`)? attr-dict
    """

    def __init__(
        self,
        callee: str,
        grid: Sequence[SSAValue],
        block: Sequence[SSAValue],
        args: Sequence[SSAValue] = (),
        *,
        bytes: SSAValue | None = None,
        stream: SSAValue | None = None,
    ) -> None:
        """As in Fortran, a `stream` can be written only after `bytes`."""
        if stream is not None and bytes is None:
            raise ValueError("a launch on a stream needs its bytes of shared memory too")
        super().__init__(
            operands=[*grid, *block, bytes, stream, args],
            properties={"callee": SymbolRefAttr(callee)},
        )

    @property
    def grid(self) -> tuple[SSAValue, ...]:
        return self.grid_x, self.grid_y, self.grid_z

    @property
    def block(self) -> tuple[SSAValue, ...]:
        return self.block_x, self.block_y, self.block_z

    def verify_(self) -> None:
        verify_stream(self.stream)


class KernelValues(CustomDirective):
    """The sizes of a grid or a block: `*`, `%a` or `(%a, %b)`."""

    @staticmethod
    def parse(parser: Parser) -> tuple[Sequence[UnresolvedOperand]]:
        if parser.parse_optional_punctuation("*"):
            return ([],)
        operand = parser.parse_unresolved_operand
        values = parser.parse_optional_comma_separated_list(parser.Delimiter.PAREN, operand)
        return (values or [operand()],)

    @staticmethod
    def print(printer: Printer, values: Sequence[SSAValue]) -> None:
        if len(values) > 1:
            with printer.in_parens():
                print_operands(printer, values)
        elif values:
            printer.print_ssa_value(values[0])
        else:
            printer.print_string("*")


class LoopControl(CustomDirective):
    """`(%i : index) = (%lower : index) to (%upper : index) step (%step : index) {...}`."""

    @staticmethod
    def parse(parser: Parser) -> Sequence[Any]:
        indices = parser.parse_comma_separated_list(parser.Delimiter.PAREN, parser.parse_argument)
        parsed: list[Any] = []
        for word in ("=", "to", "step"):
            parser.parse_characters(word)
            with parser.in_parens():
                start, operands = parser.pos, parse_operands(parser)
                if len(operands) != len(indices):
                    parser.raise_error(f"expected {len(indices)} operands", start)
                parser.parse_punctuation(":")
                parsed += operands, parse_types(parser)
        return parser.parse_region(indices), *parsed

    @staticmethod
    def print(printer: Printer, body: Region, *bounds_and_types: Any) -> None:
        indices = body.blocks[0].args
        if indices:
            with printer.in_parens():
                printer.print_list(indices, lambda index: print_typed_operands(printer, [index]))
            words = " = ", " to ", "  step "
            for word, values in zip(words, bounds_and_types[::2], strict=True):
                printer.print_string(word)
                with printer.in_parens():
                    print_typed_operands(printer, values)
            printer.print_string(" ")
        print_region(printer, body)


@irdl_op_definition
class KernelOp(MlirOp):
    """A loop nest under `!$cuf kernel do`. No sizes, or a size of 0, stand for `*`."""

    name = "cuf.kernel"

    grid = var_operand_def(i32)
    block = var_operand_def(i32)
    stream = opt_operand_def(IsReference)
    lowerbound = var_operand_def(IndexType())
    upperbound = var_operand_def(IndexType())
    step = var_operand_def(IndexType())
    reduce_operands = var_operand_def()
    n = opt_prop_def(I64_ATTR)
    reduce_attrs = opt_prop_def(ArrayAttr, prop_name="reduceAttrs")
    body = region_def()

    irdl_options = (AttrSizedOperandSegments(as_property=True),)
    assembly_format = """
        `<` `<` `<` custom<KernelValues>($grid) `,` custom<KernelValues>($block)
        (`,` `stream` `=` $stream^ `:` type($stream))? `>` `>` `>`
        (`reduce` `(` $reduce_operands^ `:` type($reduce_operands) `:` $reduceAttrs `)`)?
        custom<LoopControl>($body, $lowerbound, type($lowerbound),
            $upperbound, type($upperbound), $step, type($step))
        attr-dict
    """
    custom_directives = (KernelValues, LoopControl)

    def __init__(
        self,
        lowerbound: Sequence[SSAValue],
        upperbound: Sequence[SSAValue],
        step: Sequence[SSAValue],
        body: Region,
        *,
        grid: Sequence[SSAValue] = (),
        block: Sequence[SSAValue] = (),
        stream: SSAValue | None = None,
        reductions: Mapping[SSAValue, Attribute] | None = None,
    ) -> None:
        """`reductions` gives a `#fir.reduce_attr` for the address of each reduced variable."""
        reductions = reductions or {}
        super().__init__(
            operands=[grid, block, stream, lowerbound, upperbound, step, [*reductions]],
            properties={
                "n": IntegerAttr(len(lowerbound), i64),
                "reduceAttrs": ArrayAttr(reductions.values()) if reductions else None,
            },
            regions=[body],
        )

    def verify_(self) -> None:
        if not len(self.lowerbound) == len(self.upperbound) == len(self.step):
            raise VerifyException("expect same number of values in lowerbound, upperbound and step")
        reductions = () if self.reduce_attrs is None else self.reduce_attrs.data
        if len(self.reduce_operands) != len(reductions):
            raise VerifyException(
                "expect same number of values in reduce operands and reduce attributes"
            )
        if any(attr.name != "fir.reduce_attr" for attr in reductions):
            raise VerifyException("expect reduce attributes to be ReduceAttr")
        if self.body.first_block is None:
            raise VerifyException("expect a body")
        verify_stream(self.stream)


@irdl_op_definition
class StreamCastOp(MlirOp):
    """Turns the address of a stream into the token that `gpu.launch_func` waits on."""

    name = "cuf.stream_cast"

    stream = operand_def(_STREAM)
    result = result_def(_TOKEN)

    assembly_format = "$stream attr-dict `:` type($stream)"
    traits = traits_def(NoMemoryEffect())

    def __init__(self, stream: SSAValue) -> None:
        super().__init__(operands=[stream], result_types=[_async_token()])

    @classmethod
    def infer_types(cls, types: Types, properties: Mapping[str, Attribute]) -> None:
        types["result"] = [_async_token()]

    def verify_(self) -> None:
        verify_stream(self.stream)


@irdl_op_definition
class RegisterModuleOp(MlirOp):
    """Hands a device module to the runtime, and gives its handle."""

    name = "cuf.register_module"

    module = prop_def(SymbolRefAttr, prop_name="name")
    result = result_def(_POINTER)

    assembly_format = "$module attr-dict `->` type($result)"

    def __init__(self, module: str = DEVICE_MODULE) -> None:
        super().__init__(
            properties={"name": SymbolRefAttr(module)}, result_types=[_generic_pointer()]
        )


@irdl_op_definition
class RegisterKernelOp(MlirOp):
    """Tells the runtime that a host function stands for a kernel of a registered module."""

    name = "cuf.register_kernel"

    module_ptr = operand_def(_POINTER)
    kernel = prop_def(SymbolRefAttr, prop_name="name")

    assembly_format = "$kernel `(` $module_ptr `:` type($module_ptr) `)` attr-dict"

    def __init__(self, module_ptr: SSAValue, kernel: str, module: str = DEVICE_MODULE) -> None:
        super().__init__(
            operands=[module_ptr], properties={"name": SymbolRefAttr(module, [kernel])}
        )

    @property
    def module_name(self) -> str:
        return self.kernel.root_reference.data

    @property
    def kernel_name(self) -> str:
        return (self.kernel.root_reference, *self.kernel.nested_references)[-1].data

    def verify_in_context(self, symbols: SymbolTables) -> None:
        if self.kernel_name == self.module_name:
            raise VerifyException("expect a module and a kernel name")
        host = self.parent_op()
        while host is not None and not isinstance(host, ModuleOp):
            host = host.parent_op()
        if host is None:
            raise VerifyException("expect to be in a module")
        module = symbols.lookup(host, self.module_name)
        if module is not None and module.name == "gpu.binary":
            return
        if module is None or module.name != "gpu.module":
            raise VerifyException("gpu module not found")
        kernel = symbols.lookup(module, self.kernel_name)
        if kernel is None or kernel.name not in ("gpu.func", "llvm.func"):
            raise VerifyException("device function not found")
        if "gpu.kernel" not in kernel.attributes:
            mark = "kernel" if kernel.name == "gpu.func" else "gpu.kernel"
            raise VerifyException(f"only {mark} {kernel.name} can be registered")
