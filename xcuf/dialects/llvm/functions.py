"""Functions and returns."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any, Self

from xdsl.dialects.builtin import (
    ArrayAttr,
    IntegerAttr,
    IntegerType,
    StringAttr,
    SymbolRefAttr,
    i1,
    i32,
)
from xdsl.ir import Attribute, Region, SSAValue
from xdsl.irdl import (
    irdl_op_definition,
    opt_operand_def,
    opt_prop_def,
    prop_def,
    region_def,
    traits_def,
)
from xdsl.parser import Parser
from xdsl.printer import Printer
from xdsl.traits import IsolatedFromAbove, IsTerminator, Pure, SymbolOpInterface
from xdsl.utils.exceptions import VerifyException

from xcuf.dialects.llvm.attributes import (
    UNNAMED_ADDR,
    VISIBILITY,
    CConvAttr,
    FramePointerKindAttr,
    LinkageAttr,
    MemoryEffectsAttr,
    TargetFeaturesAttr,
    UWTableKindAttr,
    VScaleRangeAttr,
    integer_attr,
)
from xcuf.dialects.llvm.base import LlvmOp, Setting, flag_def
from xcuf.dialects.llvm.comdats import parse_comdat, print_comdat, verify_comdat
from xcuf.dialects.llvm.constraints import ANY, DICTIONARIES, is_compatible
from xcuf.dialects.llvm.types import FunctionType, PointerType
from xcuf.syntax import functions
from xcuf.syntax.constraints import (
    FLAT_SYMBOL_REF,
    I32_ARRAY,
    I32_ATTR,
    I64_ATTR,
    IntegerEnum,
    IntegerOf,
)
from xcuf.syntax.custom import create_op, parse_attr_dict, print_attr_dict
from xcuf.syntax.symbols import SymbolTables

_BOOL = IntegerOf(i1, "bool attribute")
_ON_INTEGERS = {"llvm.signext", "llvm.zeroext", "llvm.allocalign"}
_ON_POINTERS = {
    *("llvm.noalias", "llvm.nocapture", "llvm.nofree", "llvm.nonnull", "llvm.nest", "llvm.align"),
    *("llvm.readonly", "llvm.readnone", "llvm.writeonly", "llvm.dereferenceable"),
    *("llvm.sret", "llvm.byval", "llvm.byref", "llvm.inalloca", "llvm.preallocated"),
}


def parse_keyword_or_default(parser: Parser, enum: IntegerEnum) -> Attribute:
    """For enums whose first case is written as nothing."""
    keywords = [keyword for keyword in enum.values if keyword]
    return integer_attr(enum.values[parser.parse_optional_keyword_in(keywords) or ""])


def print_keyword(printer: Printer, enum: IntegerEnum, attr: IntegerAttr[Any] | None) -> None:
    if attr is not None and (keyword := enum.keyword(attr)):
        printer.print_string(f" {keyword}")


class GlobalValueOp(LlvmOp):
    """A symbol that the linker sees."""

    sym_name = prop_def(StringAttr)
    linkage = prop_def(LinkageAttr, default_value=LinkageAttr.of("external"))
    visibility_ = prop_def(VISIBILITY, default_value=integer_attr(0))
    unnamed_addr = opt_prop_def(UNNAMED_ADDR)
    dso_local = flag_def()
    comdat = opt_prop_def(SymbolRefAttr)
    section = opt_prop_def(StringAttr)
    alignment = opt_prop_def(I64_ATTR)
    traits = traits_def(IsolatedFromAbove(), SymbolOpInterface())

    def verify_in_context(self, symbols: SymbolTables) -> None:
        verify_comdat(self, self.comdat, symbols)


@irdl_op_definition
class FuncOp(GlobalValueOp):
    """A function, or a declaration if its body is empty."""

    name = "llvm.func"
    function_type = prop_def(FunctionType)
    cconv = prop_def(CConvAttr, default_value=CConvAttr.of("ccc"), prop_name="CConv")
    sym_visibility = opt_prop_def(StringAttr)
    arg_attrs = opt_prop_def(DICTIONARIES)
    res_attrs = opt_prop_def(DICTIONARIES)
    personality = opt_prop_def(FLAT_SYMBOL_REF)
    garbage_collector = opt_prop_def(StringAttr, prop_name="garbageCollector")
    passthrough = opt_prop_def(ArrayAttr)
    function_entry_count = opt_prop_def(I64_ATTR)
    memory_effects = opt_prop_def(MemoryEffectsAttr)
    vscale_range = opt_prop_def(VScaleRangeAttr)
    frame_pointer = opt_prop_def(FramePointerKindAttr)
    uwtable_kind = opt_prop_def(UWTableKindAttr)
    target_features = opt_prop_def(TargetFeaturesAttr)
    target_cpu = opt_prop_def(StringAttr)
    tune_cpu = opt_prop_def(StringAttr)
    reciprocal_estimates = opt_prop_def(StringAttr)
    prefer_vector_width = opt_prop_def(StringAttr)
    denormal_fp_math = opt_prop_def(StringAttr)
    denormal_fp_math_f32 = opt_prop_def(StringAttr)
    fp_contract = opt_prop_def(StringAttr)
    instrument_function_entry = opt_prop_def(StringAttr)
    instrument_function_exit = opt_prop_def(StringAttr)
    no_infs_fp_math = opt_prop_def(_BOOL)
    no_nans_fp_math = opt_prop_def(_BOOL)
    no_signed_zeros_fp_math = opt_prop_def(_BOOL)
    work_group_size_hint = opt_prop_def(I32_ARRAY)
    reqd_work_group_size = opt_prop_def(I32_ARRAY)
    intel_reqd_sub_group_size = opt_prop_def(I32_ATTR)
    convergent = flag_def()
    no_inline = flag_def()
    always_inline = flag_def()
    inline_hint = flag_def()
    no_unwind = flag_def()
    will_return = flag_def()
    optimize_none = flag_def()
    arm_streaming = flag_def()
    arm_locally_streaming = flag_def()
    arm_streaming_compatible = flag_def()
    arm_new_za = flag_def()
    arm_in_za = flag_def()
    arm_out_za = flag_def()
    arm_inout_za = flag_def()
    arm_preserves_za = flag_def()
    body = region_def()

    def __init__(
        self,
        name: str,
        function_type: FunctionType,
        body: Region | None = None,
        linkage: str = "external",
        cconv: str = "ccc",
        arg_attrs: Sequence[Mapping[str, Attribute]] = (),
        res_attrs: Sequence[Mapping[str, Attribute]] = (),
        **properties: Setting,
    ) -> None:
        self._init(
            (),
            (),
            (),
            (Region() if body is None else body,),
            sym_name=name,
            function_type=function_type,
            linkage=LinkageAttr.of(linkage),
            CConv=CConvAttr.of(cconv),
            arg_attrs=functions.attrs_array(arg_attrs),
            res_attrs=functions.attrs_array(res_attrs),
            **properties,
        )

    @property
    def is_declaration(self) -> bool:
        return self.body.first_block is None

    def verify_(self) -> None:
        linkage = self.linkage.data
        if linkage == "common":
            raise VerifyException("functions cannot have 'common' linkage")
        functions.verify_signature(self, self.function_type.inputs, self.function_type.outputs)
        self._verify_parameter_attrs()
        if self.is_declaration:
            if linkage not in ("external", "extern_weak"):
                raise VerifyException(
                    "external functions must have 'external' or 'extern_weak' linkage"
                )
        elif self.no_inline and self.always_inline:
            raise VerifyException("no_inline and always_inline attributes are incompatible")
        elif self.optimize_none and not self.no_inline:
            raise VerifyException("with optimize_none must also be no_inline")

    def _verify_parameter_attrs(self) -> None:
        type = self.function_type
        for array, types in ((self.arg_attrs, type.inputs), (self.res_attrs, type.outputs)):
            for attrs, parameter in zip(array or (), types, strict=False):
                for key in attrs.data:
                    if key in _ON_POINTERS and not isinstance(parameter, PointerType):
                        raise VerifyException(
                            f'"{key}" attribute attached to non-pointer LLVM type'
                        )
                    if key in _ON_INTEGERS and not isinstance(parameter, IntegerType):
                        raise VerifyException(
                            f'"{key}" attribute attached to non-integer LLVM type'
                        )

    @classmethod
    def parse(cls, parser: Parser) -> Self:
        entries: dict[str, Attribute | None] = {
            "linkage": LinkageAttr.parse_keyword(parser),
            "visibility_": parse_keyword_or_default(parser, VISIBILITY),
            "unnamed_addr": parse_keyword_or_default(parser, UNNAMED_ADDR),
            "CConv": CConvAttr.parse_keyword(parser),
            "sym_name": parser.parse_symbol_name(),
        }
        start, signature = parser.pos, functions.parse_signature(parser, allow_variadic=True)
        if len(signature.outputs) > 1:
            parser.raise_error(
                "failed to construct function type: expected zero or one function result", start
            )
        if not all(map(is_compatible, signature.inputs + signature.outputs)):
            parser.raise_error("failed to construct function type: expected LLVM types", start)
        output = signature.outputs[0] if signature.outputs else None
        entries["function_type"] = FunctionType(signature.inputs, output, signature.is_variadic)
        if parser.parse_optional_keyword("vscale_range"):
            with parser.in_parens():
                low = IntegerAttr(parser.parse_integer(), i32)
                parser.parse_punctuation(",")
                high = IntegerAttr(parser.parse_integer(), i32)
            entries["vscale_range"] = VScaleRangeAttr(minRange=low, maxRange=high)
        entries["comdat"] = parse_comdat(parser)
        entries |= signature.attr_entries | parse_attr_dict(parser, keyword=True)
        return create_op(cls, entries, regions=[functions.parse_body(parser, signature)])

    def print(self, printer: Printer) -> None:
        self.linkage.print_keyword(printer)
        print_keyword(printer, VISIBILITY, self.visibility_)
        print_keyword(printer, UNNAMED_ADDR, self.unnamed_addr)
        self.cconv.print_keyword(printer)
        printer.print_string(" ")
        printer.print_symbol_name(self.sym_name)
        type = self.function_type
        functions.print_signature(
            printer, self, type.inputs, type.outputs, type.is_variadic, self.body
        )
        if self.vscale_range is not None:
            low, high = (bound.value.data for bound in self.vscale_range.data)
            printer.print_string(f" vscale_range({low}, {high})")
        print_comdat(printer, self.comdat)
        print_attr_dict(printer, self, _SHOWN, keyword=True)
        functions.print_body(printer, self.body)


_SHOWN = (
    *functions.SIGNATURE_NAMES,
    *("linkage", "visibility_", "unnamed_addr", "CConv", "vscale_range", "comdat"),
)


@irdl_op_definition
class ReturnOp(LlvmOp):
    """Leaves a function, or gives a global its initial value."""

    name = "llvm.return"
    arg = opt_operand_def(ANY)
    assembly_format = "attr-dict ($arg^ `:` type($arg))?"
    traits = traits_def(IsTerminator(), Pure())

    def __init__(self, arg: SSAValue | None = None) -> None:
        self._init(() if arg is None else (arg,))

    def verify_in_context(self, symbols: SymbolTables) -> None:
        function = self.parent_op()
        while function is not None and not isinstance(function, FuncOp):
            function = function.parent_op()
        if function is None:
            return
        expected = function.function_type.outputs
        if len(self.operands) != len(expected):
            raise VerifyException("expected 1 operand" if expected else "expected no operands")
        if tuple(self.operand_types) != expected:
            raise VerifyException("mismatching result types")


OPS = (FuncOp, ReturnOp)
