"""Comdats: groups of symbols of which the linker keeps one copy."""

from __future__ import annotations

from collections.abc import Iterable

from xdsl.dialects.builtin import SymbolRefAttr
from xdsl.ir import Block, Operation, Region
from xdsl.irdl import irdl_op_definition, prop_def, region_def, traits_def
from xdsl.parser import Parser
from xdsl.printer import Printer
from xdsl.traits import NoTerminator, SymbolOpInterface, SymbolTable
from xdsl.utils.exceptions import VerifyException

from xcuf.dialects.llvm.base import LlvmOp
from xcuf.syntax.constraints import SYMBOL_NAME, IntegerEnum
from xcuf.syntax.diagnostics import error_at
from xcuf.syntax.symbols import SymbolTables

_SELECTION = IntegerEnum(("any", "exactmatch", "largest", "nodeduplicate", "samesize"))


@irdl_op_definition
class ComdatSelectorOp(LlvmOp):
    """One comdat, with the rule by which the linker picks a copy."""

    name = "llvm.comdat_selector"
    sym_name = prop_def(SYMBOL_NAME)
    comdat = prop_def(_SELECTION)
    assembly_format = "$sym_name $comdat attr-dict"
    traits = traits_def(SymbolOpInterface())

    def __init__(self, name: str, selection: str = "any") -> None:
        self._init(sym_name=name, comdat=_SELECTION.values[selection])


@irdl_op_definition
class ComdatOp(LlvmOp):
    """The table of a module's comdats."""

    name = "llvm.comdat"
    sym_name = prop_def(SYMBOL_NAME)
    body = region_def("single_block")
    assembly_format = "$sym_name $body attr-dict"
    traits = traits_def(NoTerminator(), SymbolTable(), SymbolOpInterface())

    def __init__(self, name: str, selectors: Iterable[ComdatSelectorOp] = ()) -> None:
        self._init((), (), (), (Region(Block(selectors)),), sym_name=name)

    def verify_(self) -> None:
        for op in self.body.ops:
            if not isinstance(op, ComdatSelectorOp):
                raise error_at(op, "only comdat selector symbols can appear in a comdat region")


def parse_comdat(parser: Parser) -> SymbolRefAttr | None:
    """An optional `comdat(@table::@selector)`."""
    if not parser.parse_optional_keyword("comdat"):
        return None
    with parser.in_parens():
        start, reference = parser.pos, parser.parse_attribute()
    if not isinstance(reference, SymbolRefAttr):
        parser.raise_error("expected a symbol reference", start)
    return reference


def print_comdat(printer: Printer, reference: SymbolRefAttr | None) -> None:
    if reference is not None:
        printer.print_string(" comdat")
        with printer.in_parens():
            printer.print_attribute(reference)


def verify_comdat(op: Operation, reference: SymbolRefAttr | None, symbols: SymbolTables) -> None:
    if reference is not None and not isinstance(symbols.lookup(op, reference), ComdatSelectorOp):
        raise VerifyException("expected comdat symbol")


OPS = (ComdatOp, ComdatSelectorOp)
