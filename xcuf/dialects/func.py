"""MLIR's `func` dialect. The ops that xDSL also has derive from xDSL's classes."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Self

from xdsl.dialects import func as xdsl_func
from xdsl.dialects.builtin import (
    ArrayAttr,
    DictionaryAttr,
    FunctionType,
    StringAttr,
    SymbolRefAttr,
    UnitAttr,
)
from xdsl.ir import Attribute, Dialect, Operation, Region, SSAValue
from xdsl.irdl import (
    irdl_op_definition,
    operand_def,
    opt_prop_def,
    prop_def,
    region_def,
    result_def,
    traits_def,
    var_operand_def,
    var_result_def,
)
from xdsl.parser import Parser
from xdsl.printer import Printer
from xdsl.traits import HasParent, IsTerminator, Pure, ReturnLike
from xdsl.utils.exceptions import VerifyException

from xcuf.dialects.mending import mended_op_definition
from xcuf.syntax import custom, functions
from xcuf.syntax.constraints import FLAT_SYMBOL_REF, SYMBOL_NAME, Described
from xcuf.syntax.op import DefaultDialect, MlirOp, Types
from xcuf.syntax.symbols import SymbolTables

_VISIBILITIES = ("public", "private", "nested")
_DICTIONARIES: Described[ArrayAttr[DictionaryAttr]] = Described(
    "an array of dictionary attributes",
    lambda attr: isinstance(attr, ArrayAttr) and all(isinstance(e, DictionaryAttr) for e in attr),
)


@mended_op_definition
class FuncOp(MlirOp, xdsl_func.FuncOp):
    """A function, or with an empty body the declaration of one."""

    name = "func.func"

    body = region_def()
    sym_name = prop_def(SYMBOL_NAME)
    function_type = prop_def(FunctionType)
    sym_visibility = opt_prop_def(StringAttr)
    arg_attrs = opt_prop_def(_DICTIONARIES)
    res_attrs = opt_prop_def(_DICTIONARIES)
    no_inline = opt_prop_def(UnitAttr)

    traits = traits_def(*xdsl_func.FuncOp.traits, DefaultDialect("func"))

    @staticmethod
    def external(
        name: str, input_types: Sequence[Attribute], return_types: Sequence[Attribute]
    ) -> FuncOp:
        """A private declaration."""
        return FuncOp(name, (input_types, return_types), Region(), "private")

    @staticmethod
    def from_region(
        name: str,
        input_types: Sequence[Attribute],
        return_types: Sequence[Attribute],
        region: Region | type[Region.DEFAULT] = Region.DEFAULT,
        visibility: StringAttr | str | None = None,
    ) -> FuncOp:
        return FuncOp(name, (input_types, return_types), region, visibility)

    @classmethod
    def parse(cls, parser: Parser) -> Self:
        visibility = parser.parse_optional_keyword_in(_VISIBILITIES)
        name = parser.parse_symbol_name()
        signature = functions.parse_signature(parser)
        start, attributes = parser.pos, custom.parse_attr_dict(parser, keyword=True)
        entries: dict[str, Attribute | None] = {
            "sym_name": name,
            "function_type": signature.function_type,
            "sym_visibility": StringAttr(visibility) if visibility else None,
        }
        for inferred in entries.keys() & attributes.keys():
            parser.raise_error(
                f"'{inferred}' is an inferred attribute and should not be specified in the "
                "explicit attribute dictionary",
                start,
            )
        entries |= signature.attr_entries | attributes
        return custom.create_op(cls, entries, regions=[functions.parse_body(parser, signature)])

    def print(self, printer: Printer) -> None:
        visibility, type = self.sym_visibility, self.function_type
        printer.print_string(f" {visibility.data} " if visibility is not None else " ")
        printer.print_symbol_name(self.sym_name)
        functions.print_signature(
            printer, self, type.inputs.data, type.outputs.data, body=self.body
        )
        elided = (*functions.SIGNATURE_NAMES, "sym_visibility")
        custom.print_attr_dict(printer, self, elided, keyword=True)
        functions.print_body(printer, self.body)

    def verify_(self) -> None:
        visibility = "public" if self.sym_visibility is None else self.sym_visibility.data
        if visibility not in _VISIBILITIES:
            raise VerifyException(
                'visibility expected to be one of ["public", "private", "nested"], '
                f'but got "{visibility}"'
            )
        if visibility == "public" and self.body.first_block is None:
            raise VerifyException("symbol declaration cannot have public visibility")
        type = self.function_type
        functions.verify_signature(self, type.inputs.data, type.outputs.data)


def _verify_call(kind: str, expected: Sequence[Attribute], values: Sequence[SSAValue]) -> None:
    """Checks a call's operands or results, as `kind` says, against its callee's type."""
    if len(expected) != len(values):
        raise VerifyException(f"incorrect number of {kind}s for callee")
    for index, (type, value) in enumerate(zip(expected, values, strict=True)):
        if value.type != type:
            raise VerifyException(
                f"{kind} type mismatch: expected {kind} type '{type}', "
                f"but provided '{value.type}' for {kind} number {index}"
            )


@mended_op_definition
class CallOp(MlirOp, xdsl_func.CallOp):
    """Calls a function of the nearest symbol table."""

    name = "func.call"

    callee = prop_def(FLAT_SYMBOL_REF)
    arguments = var_operand_def()
    arg_attrs = opt_prop_def(_DICTIONARIES)
    res_attrs = opt_prop_def(_DICTIONARIES)
    no_inline = opt_prop_def(UnitAttr)
    res = var_result_def()

    assembly_format = "$callee `(` $arguments `)` attr-dict `:` functional-type($arguments, $res)"

    def verify_in_context(self, symbols: SymbolTables) -> None:
        if not isinstance(callee := symbols.lookup(self, self.callee), xdsl_func.FuncOp):
            raise VerifyException(
                f"'{self.callee.root_reference.data}' does not reference a valid function"
            )
        _verify_call("operand", callee.function_type.inputs.data, self.operands)
        _verify_call("result", callee.function_type.outputs.data, self.results)


@irdl_op_definition
class CallIndirectOp(MlirOp):
    """Calls a function value."""

    name = "func.call_indirect"

    callee = operand_def(FunctionType)
    arguments = var_operand_def()
    arg_attrs = opt_prop_def(_DICTIONARIES)
    res_attrs = opt_prop_def(_DICTIONARIES)
    res = var_result_def()

    assembly_format = "$callee `(` $arguments `)` attr-dict `:` type($callee)"

    def __init__(
        self, callee: SSAValue | Operation, arguments: Sequence[SSAValue | Operation]
    ) -> None:
        type = SSAValue.get(callee, type=FunctionType).type
        super().__init__(operands=[callee, arguments], result_types=[type.outputs.data])

    @classmethod
    def infer_types(cls, types: Types, properties: Mapping[str, Attribute]) -> None:
        if not isinstance(type := types["callee"][0], FunctionType):
            raise VerifyException(f"'callee' must be function type, but got '{type}'")
        types["arguments"], types["res"] = type.inputs.data, type.outputs.data

    def verify_(self) -> None:
        type = self.callee.type
        assert isinstance(type, FunctionType)
        _verify_call("operand", type.inputs.data, self.arguments)
        _verify_call("result", type.outputs.data, self.results)


@irdl_op_definition
class ConstantOp(MlirOp):
    """A function as a value."""

    name = "func.constant"

    value = prop_def(FLAT_SYMBOL_REF)
    result = result_def()

    traits = traits_def(Pure())
    assembly_format = "attr-dict $value `:` type($result)"

    def __init__(self, function: str | StringAttr | SymbolRefAttr, type: FunctionType) -> None:
        super().__init__(properties={"value": SymbolRefAttr.get(function)}, result_types=[type])

    def result_names(self) -> Sequence[str]:
        return ("f",)

    def verify_in_context(self, symbols: SymbolTables) -> None:
        if not isinstance(function := symbols.lookup(self, self.value), xdsl_func.FuncOp):
            raise VerifyException(
                f"reference to undefined function '{self.value.root_reference.data}'"
            )
        if function.function_type != self.result.type:
            raise VerifyException("reference to function with mismatched type")


@mended_op_definition
class ReturnOp(MlirOp, xdsl_func.ReturnOp):
    """Leaves a function with its results."""

    name = "func.return"

    arguments = var_operand_def()

    traits = traits_def(HasParent(xdsl_func.FuncOp), IsTerminator(), ReturnLike())
    assembly_format = "attr-dict ($arguments^ `:` type($arguments))?"

    def verify_(self) -> None:
        if not isinstance(function := self.parent_op(), xdsl_func.FuncOp):
            raise VerifyException("expects parent op 'func.func'")
        name, expected = function.sym_name.data, function.function_type.outputs.data
        if len(self.operands) != len(expected):
            raise VerifyException(
                f"has {len(self.operands)} operands, "
                f"but enclosing function (@{name}) returns {len(expected)}"
            )
        for index, (value, type) in enumerate(zip(self.operands, expected, strict=True)):
            if value.type != type:
                raise VerifyException(
                    f"type of return operand {index} ('{value.type}') doesn't match function "
                    f"result type ('{type}') in function @{name}"
                )


DIALECT = Dialect("func", [FuncOp, CallOp, CallIndirectOp, ConstantOp, ReturnOp], [])
