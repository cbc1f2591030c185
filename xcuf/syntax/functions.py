"""The signature syntax that `func.func`, `gpu.func` and `llvm.func` share."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from xdsl.dialects.builtin import ArrayAttr, DictionaryAttr, FunctionType
from xdsl.ir import Attribute, BlockArgument, Operation, Region
from xdsl.parser import Parser
from xdsl.printer import Printer
from xdsl.utils.exceptions import VerifyException

from xcuf.syntax.custom import print_region

SIGNATURE_NAMES = ("sym_name", "function_type", "arg_attrs", "res_attrs")
"""The properties that the signature shows, to be left out of the attribute dictionary."""

Entries = Mapping[str, Attribute]


def attrs_array(dictionaries: Sequence[Entries]) -> ArrayAttr[DictionaryAttr] | None:
    """The value of `arg_attrs` or `res_attrs`, which MLIR leaves out if all are empty."""
    return ArrayAttr(map(DictionaryAttr, dictionaries)) if any(dictionaries) else None


def attrs_at(array: Attribute | None, index: int) -> Entries:
    """One dictionary of `arg_attrs` or `res_attrs`."""
    dictionaries: Any = () if array is None else array.data  # pyright: ignore
    return dictionaries[index].data if index < len(dictionaries) else {}


@dataclass
class Signature:
    inputs: list[Attribute] = field(default_factory=list)
    outputs: list[Attribute] = field(default_factory=list)
    input_attrs: list[Entries] = field(default_factory=list)
    output_attrs: list[Entries] = field(default_factory=list)
    arguments: list[Parser.Argument] = field(default_factory=list)
    """Empty if the inputs have no names."""
    is_variadic: bool = False

    @property
    def function_type(self) -> FunctionType:
        return FunctionType.from_lists(self.inputs, self.outputs)

    @property
    def attr_entries(self) -> dict[str, Attribute | None]:
        return {
            "arg_attrs": attrs_array(self.input_attrs),
            "res_attrs": attrs_array(self.output_attrs),
        }


def parse_signature(parser: Parser, allow_variadic: bool = False) -> Signature:
    """`(%a: A {attrs}, ...) -> (R {attrs})`. The names and the results are optional."""
    signature = Signature()

    def parse_input() -> None:
        if signature.is_variadic:
            parser.raise_error("variadic arguments must be in the end of the argument list")
        if allow_variadic and parser.parse_optional_punctuation("..."):
            signature.is_variadic = True
            return
        start, argument = parser.pos, parser.parse_optional_argument()
        if signature.inputs and (argument is None) == bool(signature.arguments):
            parser.raise_error("expected all arguments to be named, or none", start)
        signature.inputs.append(argument.type if argument else parser.parse_type())
        signature.input_attrs.append(parser.parse_optional_attr_dict())
        location = parser.parse_optional_location()
        if argument:
            argument.location = location
            signature.arguments.append(argument)

    def parse_output() -> None:
        signature.outputs.append(parser.parse_type())
        signature.output_attrs.append(parser.parse_optional_attr_dict())

    parser.parse_comma_separated_list(parser.Delimiter.PAREN, parse_input)
    if (
        parser.parse_optional_punctuation("->")
        and parser.parse_optional_comma_separated_list(parser.Delimiter.PAREN, parse_output) is None
    ):
        signature.outputs.append(parser.parse_type())
    return signature


def parse_body(parser: Parser, signature: Signature) -> Region:
    """A function's region, which is empty for a declaration."""
    start = parser.pos
    body = parser.parse_optional_region(signature.arguments or None)
    if body is not None and body.first_block is None:
        parser.raise_error("expected non-empty function body", start)
    return Region() if body is None else body


def _print_with_attrs(printer: Printer, type: Attribute, attrs: Entries) -> None:
    printer.print_attribute(type)
    if attrs:
        printer.print_string(" ")
        printer.print_attr_dict(attrs)


def print_argument(printer: Printer, argument: BlockArgument, attrs: Entries | None = None) -> None:
    """`%name: type {attrs} loc(...)`."""
    printer.print_ssa_value(argument)
    printer.print_string(": ")
    _print_with_attrs(printer, argument.type, attrs or {})
    if printer.print_debuginfo:
        printer.print_string(" ")
        getattr(printer, "print_inline_location", printer.print_attribute)(argument.location)


def print_signature(
    printer: Printer,
    op: Operation,
    inputs: Sequence[Attribute],
    outputs: Sequence[Attribute],
    is_variadic: bool = False,
    body: Region | None = None,
) -> None:
    """Prints the signature with the op's `arg_attrs` and `res_attrs`, and names from `body`."""
    input_attrs, output_attrs = op.get_attr_or_prop("arg_attrs"), op.get_attr_or_prop("res_attrs")
    entry = None if body is None else body.first_block

    def print_input(index: int) -> None:
        if entry is None:
            _print_with_attrs(printer, inputs[index], attrs_at(input_attrs, index))
        else:
            print_argument(printer, entry.args[index], attrs_at(input_attrs, index))

    def print_output(index: int) -> None:
        _print_with_attrs(printer, outputs[index], attrs_at(output_attrs, index))

    with printer.in_parens():
        printer.print_list(range(len(inputs)), print_input)
        if is_variadic:
            printer.print_string(", ..." if inputs else "...")
    if not outputs:
        return
    printer.print_string(" -> ")
    if len(outputs) > 1 or isinstance(outputs[0], FunctionType) or attrs_at(output_attrs, 0):
        with printer.in_parens():
            printer.print_list(range(len(outputs)), print_output)
    else:
        print_output(0)


def print_body(printer: Printer, body: Region) -> None:
    if body.first_block is not None:
        printer.print_string(" ")
        print_region(printer, body)


def verify_signature(
    op: Operation, inputs: Sequence[Attribute], outputs: Sequence[Attribute], extra_args: int = 0
) -> None:
    """Checks the attribute arrays and the entry block, which may have `extra_args` more."""
    for name, kind, types in (("arg_attrs", "argument", inputs), ("res_attrs", "result", outputs)):
        array = op.get_attr_or_prop(name)
        if isinstance(array, ArrayAttr) and len(array) != len(types):
            raise VerifyException(
                f"expects {kind} attribute array to have the same number of elements as the "
                f"number of function {kind}s, got {len(array)}, but expected {len(types)}"
            )
    if (entry := op.regions[0].first_block) is None:
        return
    if len(entry.args) != len(inputs) + extra_args:
        raise VerifyException(
            f"entry block must have {len(inputs) + extra_args} arguments "
            "to match function signature"
        )
    for index, (argument, expected) in enumerate(zip(entry.args, inputs, strict=False)):
        if argument.type != expected:
            raise VerifyException(
                f"type of entry block argument #{index}('{argument.type}') must match the type "
                f"of the corresponding argument in function signature('{expected}')"
            )
