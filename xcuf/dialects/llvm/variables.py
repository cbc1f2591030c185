"""Global variables, their addresses, and the lists of constructors and destructors."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any, Self

from xdsl.dialects.builtin import (
    ArrayAttr,
    DenseIntOrFPElementsAttr,
    FloatAttr,
    IntegerAttr,
    StringAttr,
    SymbolRefAttr,
    i32,
)
from xdsl.ir import Attribute, Region
from xdsl.irdl import irdl_op_definition, opt_prop_def, prop_def, region_def, result_def, traits_def
from xdsl.parser import Parser
from xdsl.printer import Printer
from xdsl.traits import Pure, SymbolTable, is_side_effect_free
from xdsl.utils.exceptions import VerifyException

from xcuf.dialects.llvm.attributes import (
    UNNAMED_ADDR,
    VISIBILITY,
    LinkageAttr,
    ZeroAttr,
    integer_attr,
)
from xcuf.dialects.llvm.base import LlvmOp, Setting, flag_def
from xcuf.dialects.llvm.calls import symbol_ref
from xcuf.dialects.llvm.comdats import parse_comdat, print_comdat
from xcuf.dialects.llvm.constraints import POINTER, array_of, is_compatible
from xcuf.dialects.llvm.functions import (
    FuncOp,
    GlobalValueOp,
    ReturnOp,
    parse_keyword_or_default,
    print_keyword,
)
from xcuf.dialects.llvm.types import PTR, ArrayType, MetadataType, PointerType, TokenType, VoidType
from xcuf.dialects.llvm.values import string_type
from xcuf.syntax.attributes import PackedElementsAttr
from xcuf.syntax.constraints import FLAT_SYMBOL_REF, I32_ATTR, TYPE_ATTR
from xcuf.syntax.custom import create_op, parse_attr_dict, print_attr_dict
from xcuf.syntax.diagnostics import op_error
from xcuf.syntax.functions import print_body
from xcuf.syntax.hooks import UNIT
from xcuf.syntax.symbols import SymbolTables

_SHOWN = (
    *("sym_name", "global_type", "constant", "value", "linkage", "unnamed_addr"),
    *("thread_local_", "visibility_", "comdat"),
)


def _is_zero(value: Attribute) -> bool:
    if isinstance(value, IntegerAttr | FloatAttr):
        return not value.value.data
    if isinstance(value, DenseIntOrFPElementsAttr | PackedElementsAttr):
        return not any(value.data.data)
    if isinstance(value, ArrayAttr):
        return all(map(_is_zero, value))
    return isinstance(value, ZeroAttr)


@irdl_op_definition
class GlobalOp(GlobalValueOp):
    """A global variable. It starts as `value`, or as what its region returns."""

    name = "llvm.mlir.global"
    global_type = prop_def(TYPE_ATTR)
    value = opt_prop_def(Attribute)
    addr_space = prop_def(I32_ATTR, default_value=integer_attr(0, 32))
    constant = flag_def()
    thread_local_ = flag_def()
    externally_initialized = flag_def()
    dbg_exprs = opt_prop_def(
        array_of("an array of variable expressions", "llvm.di_global_variable_expression")
    )
    target_specific_attrs = opt_prop_def(ArrayAttr)
    initializer = region_def()

    def __init__(
        self,
        name: str,
        type: Attribute,
        value: Attribute | str | None = None,
        initializer: Region | None = None,
        linkage: str = "external",
        constant: bool = False,
        addr_space: int = 0,
        alignment: int | None = None,
        **properties: Setting,
    ) -> None:
        self._init(
            (),
            (),
            (),
            (Region() if initializer is None else initializer,),
            sym_name=name,
            global_type=type,
            value=value,
            linkage=LinkageAttr.of(linkage),
            constant=constant,
            addr_space=integer_attr(addr_space, 32),
            alignment=alignment,
            **properties,
        )

    def verify_(self) -> None:
        type, value, linkage = self.global_type, self.value, self.linkage.data
        if not is_compatible(type) or isinstance(type, VoidType | TokenType | MetadataType):
            raise VerifyException("expects type to be a valid element type for an LLVM global")
        if (parent := self.parent_op()) is not None and not parent.has_trait(SymbolTable):
            raise VerifyException("must appear at the module level")
        if isinstance(value, StringAttr) and type != string_type(value.data):
            raise VerifyException(
                "requires an i8 array type of the length equal to that of the string attribute"
            )
        if linkage == "common" and value is not None and not _is_zero(value):
            raise VerifyException("expected zero value for 'common' linkage")
        if linkage == "appending" and not isinstance(type, ArrayType):
            raise VerifyException("expected array type for 'appending' linkage")
        if self.alignment is not None and self.alignment.value.data.bit_count() != 1:
            raise VerifyException("alignment attribute is not a power of 2")
        if self.initializer.first_block is not None:
            self._verify_initializer()

    def _verify_initializer(self) -> None:
        if len(self.initializer.blocks) > 1:
            raise VerifyException("expects region #0 to have 0 or 1 blocks")
        last = self.initializer.block.last_op
        if not isinstance(last, ReturnOp):
            raise VerifyException("expects regions to end with 'llvm.return'")
        if last.arg is None:
            raise VerifyException("initializer region cannot return void")
        if last.arg.type != self.global_type:
            raise VerifyException(
                f"initializer region type '{last.arg.type}' does not match global type "
                f"'{self.global_type}'"
            )
        if self.value is not None:
            raise VerifyException("cannot have both initializer value and region")
        # Initializers are long and repeat a few kinds of op, so each kind is asked once.
        for op in {type(op): op for op in self.initializer.ops}.values():
            if not is_side_effect_free(op):
                raise op_error(op, "ops with side effects not allowed in global initializers")

    @classmethod
    def parse(cls, parser: Parser) -> Self:
        entries: dict[str, Attribute | None] = {
            "linkage": LinkageAttr.parse_keyword(parser),
            "visibility_": parse_keyword_or_default(parser, VISIBILITY),
            "thread_local_": UNIT if parser.parse_optional_keyword("thread_local") else None,
            "unnamed_addr": parse_keyword_or_default(parser, UNNAMED_ADDR),
            "constant": UNIT if parser.parse_optional_keyword("constant") else None,
            "sym_name": parser.parse_symbol_name(),
        }
        with parser.in_parens():
            value = entries["value"] = parser.parse_optional_attribute()
        entries["comdat"] = parse_comdat(parser)
        entries |= parse_attr_dict(parser)
        initializer = None
        if parser.parse_optional_punctuation(":"):
            entries["global_type"] = parser.parse_type()
            initializer = parser.parse_optional_region()
        elif isinstance(value, StringAttr):
            entries["global_type"] = string_type(value.data)
        else:
            parser.raise_error("type can only be omitted for string globals")
        return create_op(cls, entries, regions=[Region() if initializer is None else initializer])

    def print(self, printer: Printer) -> None:
        printer.print_string(f" {self.linkage.data}")
        print_keyword(printer, VISIBILITY, self.visibility_)
        if self.thread_local_:
            printer.print_string(" thread_local")
        print_keyword(printer, UNNAMED_ADDR, self.unnamed_addr)
        printer.print_string(" constant " if self.constant else " ")
        printer.print_symbol_name(self.sym_name)
        with printer.in_parens():
            if self.value is not None:
                printer.print_attribute(self.value)
        print_comdat(printer, self.comdat)
        print_attr_dict(printer, self, _SHOWN)
        if not isinstance(self.value, StringAttr):
            printer.print_string(" : ")
            printer.print_attribute(self.global_type)
            print_body(printer, self.initializer)


@irdl_op_definition
class AddressOfOp(LlvmOp):
    """The address of a global or a function."""

    name = "llvm.mlir.addressof"
    global_name = prop_def(FLAT_SYMBOL_REF)
    res = result_def(POINTER)
    assembly_format = "$global_name attr-dict `:` type($res)"
    traits = traits_def(Pure())

    def __init__(self, name: str | SymbolRefAttr, type: PointerType = PTR) -> None:
        self._init((), (type,), global_name=symbol_ref(name) if isinstance(name, str) else name)

    def verify_in_context(self, symbols: SymbolTables) -> None:
        symbol = symbols.lookup(self, self.global_name)
        if not isinstance(symbol, GlobalOp | FuncOp):
            raise VerifyException(
                "must reference a global defined by 'llvm.mlir.global', 'llvm.mlir.alias' or "
                "'llvm.func' or 'llvm.mlir.ifunc'"
            )
        if isinstance(symbol, GlobalOp) and symbol.addr_space.value.data != self.res.type.data:
            raise VerifyException(
                "pointer address space must match address space of the referenced global or alias"
            )


_SYMBOLS = array_of("flat symbol ref array attribute", SymbolRefAttr.name)


class StructorsOp(LlvmOp):
    """Functions that run around the program, in the order of their priorities."""

    priorities = prop_def(array_of("32-bit integer array attribute", IntegerAttr.name))
    data = prop_def(array_of("an array of symbols or #llvm.zero", SymbolRefAttr.name, "llvm.zero"))

    def __init__(self, functions: Iterable[tuple[str, int]] = ()) -> None:
        """Takes the name and the priority of each function."""
        empty = ArrayAttr(())
        self._init(priorities=empty, data=empty, **{self._list_name: empty})
        for name, priority in functions:
            self.append(name, priority)

    @property
    def _list_name(self) -> str:
        return self.name.removeprefix("llvm.mlir.global_")

    @property
    def functions(self) -> Sequence[SymbolRefAttr]:
        array: Any = self.properties[self._list_name]
        return array.data

    def append(self, name: str, priority: int) -> None:
        self.properties[self._list_name] = ArrayAttr((*self.functions, symbol_ref(name)))
        self.priorities = ArrayAttr((*self.priorities, IntegerAttr(priority, i32)))
        self.data = ArrayAttr((*self.data, ZeroAttr()))

    def verify_(self) -> None:
        if not len(self.functions) == len(self.priorities) == len(self.data):
            raise VerifyException(
                f"{self._list_name}, priorities, and data must have the same number of elements"
            )

    def verify_in_context(self, symbols: SymbolTables) -> None:
        for reference in self.functions:
            name, function = reference.root_reference.data, symbols.lookup(self, reference)
            if not isinstance(function, FuncOp):
                raise VerifyException(f"'{name}' does not reference a valid LLVM function")
            if function.is_declaration:
                raise VerifyException(f"'{name}' does not have a definition")


_STRUCTOR_DETAILS = "`,` `priorities` `=` $priorities `,` `data` `=` $data attr-dict"


@irdl_op_definition
class GlobalCtorsOp(StructorsOp):
    """Functions that run before the main program."""

    name = "llvm.mlir.global_ctors"
    ctors = prop_def(_SYMBOLS)
    assembly_format = f"`ctors` `=` $ctors {_STRUCTOR_DETAILS}"


@irdl_op_definition
class GlobalDtorsOp(StructorsOp):
    """Functions that run after the main program."""

    name = "llvm.mlir.global_dtors"
    dtors = prop_def(_SYMBOLS)
    assembly_format = f"`dtors` `=` $dtors {_STRUCTOR_DETAILS}"


OPS = (AddressOfOp, GlobalCtorsOp, GlobalDtorsOp, GlobalOp)
