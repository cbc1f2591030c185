"""Device modules, their functions, and their compiled form."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import Self

from xdsl.dialects.builtin import (
    ArrayAttr,
    DenseArrayBase,
    FunctionType,
    IntegerAttr,
    MemRefType,
    NoneAttr,
    StringAttr,
    i64,
)
from xdsl.ir import Attribute, Block, BlockArgument, Operation, Region, SSAValue
from xdsl.irdl import (
    attr_def,
    irdl_op_definition,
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
    SymbolOpInterface,
    SymbolTable,
)
from xdsl.utils.exceptions import VerifyException

from xcuf.dialects.gpu.attributes import KERNEL_ATTR, ObjectAttr, SelectObjectAttr
from xcuf.syntax.constraints import SYMBOL_NAME, Described
from xcuf.syntax.custom import create_op, parse_attr_dict, print_attr_dict
from xcuf.syntax.functions import (
    SIGNATURE_NAMES,
    Entries,
    attrs_array,
    attrs_at,
    parse_body,
    parse_signature,
    print_body,
    print_signature,
    verify_signature,
)
from xcuf.syntax.hooks import UNIT
from xcuf.syntax.op import CustomDirective, MlirOp

WORKGROUP_COUNT = "workgroup_attributions"
"""How many of a body's trailing arguments are buffers in workgroup memory."""

_FIRST_OBJECT = SelectObjectAttr(NoneAttr())
_TARGETS = Described[ArrayAttr[Attribute]](
    "array of GPU target attributes with at least 1 elements",
    lambda attr: isinstance(attr, ArrayAttr) and bool(attr.data),
)
_OBJECTS = Described[ArrayAttr[ObjectAttr]](
    "an array of GPU object attributes with at least 1 elements",
    lambda attr: _TARGETS.accepts(attr) and all(isinstance(each, ObjectAttr) for each in attr),
)
_SIZE_HINT = Described[DenseArrayBase](
    "i32 dense array attribute with 3 elements",
    lambda attr: isinstance(attr, DenseArrayBase) and len(attr) == 3,
)


@irdl_op_definition
class ModuleOp(MlirOp):
    """Holds the code and the data that are compiled for a device."""

    name = "gpu.module"

    sym_name = prop_def(SYMBOL_NAME)
    targets = opt_prop_def(_TARGETS)
    offloading_handler = opt_prop_def(Attribute, prop_name="offloadingHandler")
    body = region_def("single_block")

    traits = traits_def(IsolatedFromAbove(), NoTerminator(), SymbolOpInterface(), SymbolTable())

    def __init__(
        self, name: str, ops: Iterable[Operation] = (), targets: Sequence[Attribute] = ()
    ) -> None:
        target_array = ArrayAttr(targets) if targets else None
        super().__init__(
            properties={"sym_name": StringAttr(name), "targets": target_array},
            regions=[Region(Block(ops))],
        )

    @classmethod
    def parse(cls, parser: Parser) -> Self:
        entries: dict[str, Attribute | None] = {"sym_name": parser.parse_symbol_name()}
        if parser.parse_optional_punctuation("<"):
            entries["offloadingHandler"] = parser.parse_attribute()
            parser.parse_punctuation(">")
        square = parser.Delimiter.SQUARE
        targets = parser.parse_optional_comma_separated_list(square, parser.parse_attribute)
        entries["targets"] = None if targets is None else ArrayAttr(targets)
        entries |= parse_attr_dict(parser, keyword=True)
        body = parser.parse_region()
        if body.first_block is None:
            body.add_block(Block())
        return create_op(cls, entries, regions=[body])

    def print(self, printer: Printer) -> None:
        printer.print_string(" ")
        printer.print_symbol_name(self.sym_name)
        if self.offloading_handler is not None:
            with printer.in_angle_brackets():
                printer.print_attribute(self.offloading_handler)
        if self.targets is not None:
            printer.print_string(" ")
            printer.print_attribute(self.targets)
        print_attr_dict(printer, self, ("sym_name", "offloadingHandler", "targets"), keyword=True)
        print_body(printer, self.body)


def parse_attributions(parser: Parser, keyword: str) -> tuple[list[Parser.Argument], list[Entries]]:
    """An optional `keyword(%a : A {attrs}, ...)`."""
    arguments: list[Parser.Argument] = []
    attrs: list[Entries] = []

    def parse_one() -> None:
        arguments.append(parser.parse_argument())
        attrs.append(parser.parse_optional_attr_dict())

    if parser.parse_optional_keyword(keyword):
        parser.parse_comma_separated_list(parser.Delimiter.PAREN, parse_one)
    return arguments, attrs


def print_attributions(printer: Printer, op: Operation, buffers: Sequence[BlockArgument]) -> None:
    """Prints the workgroup buffers among `buffers`, and the rest as private ones."""
    count = workgroup_count(op)
    for keyword, group in (("workgroup", buffers[:count]), ("private", buffers[count:])):
        for index, buffer in enumerate(group):
            printer.print_string(", " if index else f" {keyword}(")
            printer.print_ssa_value(buffer)
            printer.print_string(" : ")
            printer.print_attribute(buffer.type)
            if attrs := attrs_at(op.properties.get(f"{keyword}_attrib_attrs"), index):
                printer.print_string(" ")
                printer.print_attr_dict(attrs)
        if group:
            printer.print_string(")")


def workgroup_count(op: Operation) -> int:
    count = op.attributes.get(WORKGROUP_COUNT)
    return count.value.data if isinstance(count, IntegerAttr) else 0


def verify_attributions(buffers: Sequence[BlockArgument]) -> None:
    if not all(isinstance(buffer.type, MemRefType) for buffer in buffers):
        raise VerifyException("expected memref type in attribution")


@irdl_op_definition
class FuncOp(MlirOp):
    """A function that runs on the device. A kernel is one that the host launches."""

    name = "gpu.func"

    sym_name = attr_def(StringAttr)
    function_type = prop_def(FunctionType)
    arg_attrs = opt_prop_def(ArrayAttr)
    res_attrs = opt_prop_def(ArrayAttr)
    workgroup_attrib_attrs = opt_prop_def(ArrayAttr)
    private_attrib_attrs = opt_prop_def(ArrayAttr)
    known_block_size = opt_prop_def(_SIZE_HINT)
    known_grid_size = opt_prop_def(_SIZE_HINT)
    known_cluster_size = opt_prop_def(_SIZE_HINT)
    body = region_def()

    traits = traits_def(HasParent(ModuleOp), IsolatedFromAbove(), SymbolOpInterface())

    def __init__(
        self,
        name: str,
        function_type: FunctionType,
        body: Region | None = None,
        *,
        kernel: bool = False,
        arg_attrs: Attribute | None = None,
        attributes: Mapping[str, Attribute] | None = None,
    ) -> None:
        """Without a `body`, the function gets an entry block that holds only its arguments."""
        super().__init__(
            properties={"function_type": function_type, "arg_attrs": arg_attrs},
            attributes={
                **(attributes or {}),
                "sym_name": StringAttr(name),
                WORKGROUP_COUNT: IntegerAttr(0, i64),
                KERNEL_ATTR: UNIT if kernel else None,
            },
            regions=[Region(Block(arg_types=function_type.inputs)) if body is None else body],
        )

    @property
    def is_kernel(self) -> bool:
        return KERNEL_ATTR in self.attributes

    @property
    def buffers(self) -> Sequence[BlockArgument]:
        """The workgroup and private buffers, which follow the arguments in the entry block."""
        entry = self.body.first_block
        return () if entry is None else entry.args[len(self.function_type.inputs) :]

    @classmethod
    def parse(cls, parser: Parser) -> Self:
        name, start = parser.parse_symbol_name(), parser.pos
        signature = parse_signature(parser)
        if signature.inputs and not signature.arguments:
            parser.raise_error("gpu.func requires named arguments", start)
        workgroup, workgroup_attrs = parse_attributions(parser, "workgroup")
        private, private_attrs = parse_attributions(parser, "private")
        signature.arguments += workgroup + private
        entries = {
            "sym_name": name,
            "function_type": signature.function_type,
            **signature.attr_entries,
            WORKGROUP_COUNT: IntegerAttr(len(workgroup), i64),
            "workgroup_attrib_attrs": attrs_array(workgroup_attrs),
            "private_attrib_attrs": attrs_array(private_attrs),
            KERNEL_ATTR: UNIT if parser.parse_optional_keyword("kernel") else None,
            **parse_attr_dict(parser, keyword=True),
        }
        return create_op(cls, entries, regions=[parse_body(parser, signature)])

    def print(self, printer: Printer) -> None:
        printer.print_string(" ")
        printer.print_symbol_name(self.sym_name)
        type = self.function_type
        print_signature(printer, self, type.inputs.data, type.outputs.data, body=self.body)
        print_attributions(printer, self, self.buffers)
        if self.is_kernel:
            printer.print_string(" kernel")
        shown = (WORKGROUP_COUNT, KERNEL_ATTR, "workgroup_attrib_attrs", "private_attrib_attrs")
        print_attr_dict(printer, self, (*SIGNATURE_NAMES, *shown), keyword=True)
        print_body(printer, self.body)

    def verify_(self) -> None:
        type = self.function_type
        if self.is_kernel and type.outputs.data:
            raise VerifyException("expected void return type for kernel function")
        if self.body.first_block is None:
            raise VerifyException("expected body with at least one block")
        buffer_count = max(len(self.buffers), workgroup_count(self))
        verify_signature(self, type.inputs.data, type.outputs.data, buffer_count)
        verify_attributions(self.buffers)


@irdl_op_definition
class ReturnOp(MlirOp):
    """Leaves a `gpu.func`."""

    name = "gpu.return"

    arguments = var_operand_def()

    assembly_format = "attr-dict ($arguments^ `:` type($arguments))?"
    traits = traits_def(HasParent(FuncOp), IsTerminator(), Pure())

    def __init__(self, *values: SSAValue | Operation) -> None:
        super().__init__(operands=[values])

    def verify_(self) -> None:
        function = self.parent_op()
        if not isinstance(function, FuncOp):
            return
        outputs = function.function_type.outputs.data
        if len(outputs) != len(self.arguments):
            raise VerifyException(f"expected {len(outputs)} result operands")
        for index, (value, type) in enumerate(zip(self.arguments, outputs, strict=True)):
            if value.type != type:
                raise VerifyException(f"unexpected type `'{value.type}'' for operand #{index}")


class OffloadingHandler(CustomDirective):
    """`<handler>`, left out if it selects the first object."""

    @staticmethod
    def parse(parser: Parser) -> Sequence[Attribute]:
        if not parser.parse_optional_punctuation("<"):
            return (_FIRST_OBJECT,)
        handler = parser.parse_attribute()
        parser.parse_punctuation(">")
        return (handler,)

    @staticmethod
    def print(printer: Printer, handler: Attribute | None) -> None:
        if handler is not None and handler != _FIRST_OBJECT:
            with printer.in_angle_brackets():
                printer.print_attribute(handler)


@irdl_op_definition
class BinaryOp(MlirOp):
    """A device module after compilation, with one object for each target."""

    name = "gpu.binary"

    sym_name = prop_def(SYMBOL_NAME)
    offloading_handler = opt_prop_def(Attribute, prop_name="offloadingHandler")
    objects = prop_def(_OBJECTS)

    assembly_format = "$sym_name custom<OffloadingHandler>($offloadingHandler) attr-dict $objects"
    custom_directives = (OffloadingHandler,)
    traits = traits_def(SymbolOpInterface())

    def __init__(self, name: str, objects: Iterable[ObjectAttr]) -> None:
        super().__init__(
            properties={
                "sym_name": StringAttr(name),
                "offloadingHandler": _FIRST_OBJECT,
                "objects": ArrayAttr(objects),
            }
        )
