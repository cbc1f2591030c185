"""Ops that call procedures."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Self

from xdsl.dialects.builtin import IntegerAttr, StringAttr, SymbolRefAttr, i32
from xdsl.ir import Attribute, SSAValue
from xdsl.irdl import (
    irdl_op_definition,
    operand_def,
    opt_prop_def,
    prop_def,
    var_operand_def,
    var_result_def,
)
from xdsl.parser import Parser
from xdsl.printer import Printer

from xcuf.dialects.fir import type_queries as queries
from xcuf.dialects.fir.attributes import FortranInlineAttr, FortranProcedureFlagsAttr
from xcuf.dialects.fir.common import (
    ACCESS_GROUPS,
    DICTIONARIES,
    FastMathOp,
    Symbol,
    Value,
    no_fastmath,
    print_parts,
    require,
    symbol_ref,
)
from xcuf.dialects.fir.constraints import IsClass
from xcuf.syntax import custom, functions
from xcuf.syntax.constraints import I32_ATTR
from xcuf.syntax.hooks import parse_stripped, print_stripped
from xcuf.syntax.op import MlirOp

__all__ = ["CallOp", "DispatchOp"]

_SHOWN_BY_CALL = ("callee", "fastmath", "procedure_attrs", "arg_attrs", "res_attrs")


@irdl_op_definition
class CallOp(FastMathOp):
    """Calls `callee`, or without one the procedure that is the first operand."""

    name = "fir.call"

    args = var_operand_def()
    res = var_result_def()
    callee = opt_prop_def(SymbolRefAttr)
    arg_attrs = opt_prop_def(DICTIONARIES)
    res_attrs = opt_prop_def(DICTIONARIES)
    procedure_attrs = opt_prop_def(FortranProcedureFlagsAttr)
    inline_attr = opt_prop_def(FortranInlineAttr)
    access_groups = opt_prop_def(ACCESS_GROUPS, prop_name="accessGroups")

    def __init__(
        self,
        callee: Symbol | Value,
        arguments: Sequence[Value] = (),
        result_types: Sequence[Attribute] = (),
        *,
        fastmath: Attribute | None = None,
    ) -> None:
        if isinstance(callee, Symbol):
            symbol = symbol_ref(callee)
        else:
            symbol, arguments = None, [callee, *arguments]
        super().__init__(
            operands=[arguments],
            result_types=[result_types],
            properties={"callee": symbol, "fastmath": fastmath},
        )

    @property
    def arguments(self) -> Sequence[SSAValue]:
        """The operands without the procedure of an indirect call."""
        return self.operands[0 if "callee" in self.properties else 1 :]

    def verify_(self) -> None:
        require(self.callee is not None or self.args, "requires a callee or a procedure operand")

    @classmethod
    def parse(cls, parser: Parser) -> Self:
        entries: dict[str, Attribute | None] = {}
        if (procedure := parser.parse_optional_unresolved_operand()) is None:
            entries["callee"] = parser.parse_attribute()
        with parser.in_parens():
            arguments = custom.parse_operands(parser)
        if parser.parse_optional_keyword("proc_attrs"):
            entries["procedure_attrs"] = parse_stripped(parser, FortranProcedureFlagsAttr)
        if parser.parse_optional_keyword("fastmath"):
            entries["fastmath"] = parse_stripped(parser, type(no_fastmath()))
        attributes = custom.parse_attr_dict(parser)
        parser.parse_punctuation(":")
        start, signature = parser.pos, functions.parse_signature(parser)
        operands = [*parser.resolve_operands(arguments, signature.inputs, start)]
        if procedure is not None:
            operands.insert(0, parser.resolve_operand(procedure, signature.function_type))
        entries |= signature.attr_entries | attributes
        return custom.create_op(cls, entries, operands, signature.outputs)

    def print(self, printer: Printer) -> None:
        callee, arguments = self.callee, self.arguments
        print_parts(printer, " ", self.operands[0] if callee is None else callee)
        with printer.in_parens():
            custom.print_operands(printer, arguments)
        if self.procedure_attrs is not None:
            printer.print_string(" proc_attrs")
            print_stripped(printer, self.procedure_attrs)
        if self.fastmath is not None and self.fastmath != no_fastmath():
            printer.print_string(" fastmath")
            print_stripped(printer, self.fastmath)
        custom.print_attr_dict(printer, self, _SHOWN_BY_CALL)
        printer.print_string(" : ")
        inputs = [argument.type for argument in arguments]
        functions.print_signature(printer, self, inputs, self.result_types)
        if not self.results:
            printer.print_string(" -> ()")


@irdl_op_definition
class DispatchOp(MlirOp):
    """Calls the procedure that the dynamic type of `object` binds to the name `method`."""

    name = "fir.dispatch"

    object = operand_def(IsClass)
    args = var_operand_def()
    res = var_result_def()
    method = prop_def(StringAttr)
    pass_arg_pos = opt_prop_def(I32_ATTR)
    arg_attrs = opt_prop_def(DICTIONARIES)
    res_attrs = opt_prop_def(DICTIONARIES)
    procedure_attrs = opt_prop_def(FortranProcedureFlagsAttr)

    assembly_format = (
        "$method `(` $object `:` type($object) `)` (`(` $args^ `:` type($args) `)`)?"
        " (`->` type($res)^)? (`proc_attrs` $procedure_attrs^)? attr-dict"
    )

    def __init__(
        self,
        method: str,
        object: Value,
        arguments: Sequence[Value] = (),
        result_types: Sequence[Attribute] = (),
        pass_arg_pos: int | None = None,
    ) -> None:
        position = None if pass_arg_pos is None else IntegerAttr(pass_arg_pos, i32)
        super().__init__(
            operands=[object, arguments],
            result_types=[result_types],
            properties={"method": StringAttr(method), "pass_arg_pos": position},
        )

    def verify_(self) -> None:
        if self.pass_arg_pos is None:
            return
        position = self.pass_arg_pos.value.data
        message = "pass_arg_pos must be smaller than the number of operands"
        require(0 <= position < len(self.args), message)
        is_polymorphic = queries.is_polymorphic(self.args[position].type)
        require(is_polymorphic, "pass_arg_pos must be a polymorphic operand")
