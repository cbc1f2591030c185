"""Calls of functions, of intrinsics and of inline assembly."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Any, Self

from xdsl.dialects.builtin import ArrayAttr, StringAttr, SymbolRefAttr
from xdsl.ir import Attribute, Operation, SSAValue
from xdsl.irdl import (
    AttrSizedOperandSegments,
    irdl_op_definition,
    opt_prop_def,
    opt_result_def,
    prop_def,
    traits_def,
    var_operand_def,
)
from xdsl.parser import Parser, UnresolvedOperand
from xdsl.printer import Printer
from xdsl.traits import EffectInstance, MemoryEffect, MemoryEffectKind
from xdsl.utils.exceptions import VerifyException

from xcuf.dialects.llvm.attributes import (
    CConvAttr,
    MemoryEffectsAttr,
    TailCallKindAttr,
    fastmath_attr,
)
from xcuf.dialects.llvm.base import (
    AccessOp,
    LlvmOp,
    Setting,
    fastmath_def,
    flag_def,
    i32_array,
    split,
)
from xcuf.dialects.llvm.constraints import ANY, DICTIONARIES, array_of, is_pointer
from xcuf.dialects.llvm.functions import FuncOp
from xcuf.dialects.llvm.types import FunctionType, VoidType
from xcuf.syntax import custom
from xcuf.syntax.constraints import FLAT_SYMBOL_REF, I32_ARRAY, IntegerEnum
from xcuf.syntax.functions import parse_signature, print_signature
from xcuf.syntax.symbols import SymbolTables

Entries = dict[str, Attribute | None]


@lru_cache(maxsize=4096)
def symbol_ref(name: str) -> SymbolRefAttr:
    return SymbolRefAttr(name)


class BundledOp(LlvmOp):
    """An op whose last operands form bundles: tagged groups that are no arguments."""

    op_bundle_sizes = prop_def(I32_ARRAY, default_value=i32_array())
    op_bundle_tags = opt_prop_def(array_of("an array of strings", StringAttr.name))

    @property
    def bundles(self) -> list[tuple[str, Sequence[SSAValue]]]:
        sizes = self.op_bundle_sizes.get_values()
        groups = split(self.operands[len(self.operands) - sum(sizes) :], sizes)
        return [(tag.data, g) for tag, g in zip(self.op_bundle_tags or (), groups, strict=True)]

    def _verify_bundles(self, operands: Sequence[SSAValue]) -> None:
        sizes, tags = self.op_bundle_sizes.get_values(), len(self.op_bundle_tags or ())
        if sum(sizes) != len(operands):
            raise VerifyException("expects 'op_bundle_sizes' to match the bundle operands")
        if tags != len(sizes):
            raise VerifyException(
                f"expected {len(sizes)} operand bundle tags, but actually got {tags}"
            )

    @staticmethod
    def _parse_bundles(parser: Parser, entries: Entries) -> list[SSAValue]:
        def parse_bundle() -> tuple[str, Sequence[SSAValue]]:
            tag = parser.parse_str_literal()
            with parser.in_parens():
                return tag, custom.parse_typed_operands(parser)

        bundles = parser.parse_optional_comma_separated_list(parser.Delimiter.SQUARE, parse_bundle)
        if not bundles:
            return []
        entries["op_bundle_tags"] = ArrayAttr(StringAttr(tag) for tag, _ in bundles)
        entries["op_bundle_sizes"] = i32_array(*(len(group) for _, group in bundles))
        return [operand for _, group in bundles for operand in group]

    def _print_bundles(self, printer: Printer) -> None:
        def print_bundle(bundle: tuple[str, Sequence[SSAValue]]) -> None:
            printer.print_string_literal(bundle[0])
            with printer.in_parens():
                if bundle[1]:
                    custom.print_typed_operands(printer, bundle[1])

        if self.op_bundle_tags:
            printer.print_string(" ")
            with printer.in_square_brackets():
                printer.print_list(self.bundles, print_bundle)


_SHOWN = (
    *("callee", "intrin", "CConv", "TailCallKind", "var_callee_type", "arg_attrs", "res_attrs"),
    *("op_bundle_sizes", "op_bundle_tags", custom.OPERAND_SEGMENTS),
)


class CallLikeOp(BundledOp):
    """The syntax from the arguments on, which calls of functions and of intrinsics share."""

    callee_operands = var_operand_def(ANY)
    bundle_operands = var_operand_def(ANY)
    result = opt_result_def(ANY)
    fastmath = fastmath_def()
    arg_attrs = opt_prop_def(DICTIONARIES)
    res_attrs = opt_prop_def(DICTIONARIES)
    irdl_options = (AttrSizedOperandSegments(as_property=True),)

    def verify_(self) -> None:
        self._verify_bundles(self.bundle_operands)

    @classmethod
    def _parse_call(
        cls, parser: Parser, entries: Entries, pointer: UnresolvedOperand | None = None
    ) -> Self:
        with parser.in_parens():
            arguments = custom.parse_operands(parser)
        if "CConv" in entries and parser.parse_optional_keyword("vararg"):
            with parser.in_parens():
                entries["var_callee_type"] = parser.parse_type()
        bundled = cls._parse_bundles(parser, entries)
        entries |= custom.parse_attr_dict(parser)
        parser.parse_punctuation(":")
        operands: list[SSAValue] = []
        if pointer is not None:
            operands.append(parser.resolve_operand(pointer, parser.parse_type()))
            parser.parse_punctuation(",")
        start, signature = parser.pos, parse_signature(parser)
        if len(signature.outputs) > 1:
            parser.raise_error("expected function with 0 or 1 result", start)
        if signature.outputs and isinstance(signature.outputs[0], VoidType):
            parser.raise_error("expected a non-void result type", start)
        operands += parser.resolve_operands(arguments, signature.inputs, start)
        entries[custom.OPERAND_SEGMENTS] = i32_array(len(operands), len(bundled))
        entries = signature.attr_entries | entries
        return custom.create_op(cls, entries, operands + bundled, signature.outputs)

    def _print_call(self, printer: Printer, is_indirect: bool = False) -> None:
        arguments = self.callee_operands[is_indirect:]
        with printer.in_parens():
            custom.print_operands(printer, arguments)
        if (variadic_type := self.properties.get("var_callee_type")) is not None:
            printer.print_string(" vararg")
            with printer.in_parens():
                printer.print_attribute(variadic_type)
        self._print_bundles(printer)
        shown = _SHOWN if self.fastmath.data else (*_SHOWN, "fastmathFlags")
        custom.print_attr_dict(printer, self, shown)
        printer.print_string(" : ")
        if is_indirect:
            printer.print_attribute(self.operands[0].type)
            printer.print_string(", ")
        print_signature(printer, self, [value.type for value in arguments], self.result_types)
        if not self.results:
            printer.print_string(" -> ()")


@irdl_op_definition
class CallOp(CallLikeOp, AccessOp):
    """Calls a function by name, or through the pointer that is its first operand."""

    name = "llvm.call"
    callee = opt_prop_def(FLAT_SYMBOL_REF)
    var_callee_type = opt_prop_def(FunctionType)
    cconv = prop_def(CConvAttr, default_value=CConvAttr.of("ccc"), prop_name="CConv")
    tail_call_kind = prop_def(
        TailCallKindAttr, default_value=TailCallKindAttr.of("none"), prop_name="TailCallKind"
    )
    memory_effects = opt_prop_def(MemoryEffectsAttr)
    convergent = flag_def()
    no_unwind = flag_def()
    will_return = flag_def()
    no_inline = flag_def()
    always_inline = flag_def()
    inline_hint = flag_def()

    def __init__(
        self,
        callee: str | SymbolRefAttr | SSAValue,
        function_type: FunctionType,
        args: Sequence[SSAValue] = (),
        fastmath: Iterable[str] = (),
        **properties: Setting,
    ) -> None:
        if isinstance(callee, str):
            properties["callee"] = symbol_ref(callee)
        elif isinstance(callee, SymbolRefAttr):
            properties["callee"] = callee
        else:
            args = (callee, *args)
        self._init(
            args,
            function_type.outputs,
            var_callee_type=function_type if function_type.is_variadic else None,
            fastmathFlags=fastmath_attr(fastmath),
            operandSegmentSizes=i32_array(len(args), 0),
            **properties,
        )

    @property
    def args(self) -> Sequence[SSAValue]:
        """The arguments, without the pointer of an indirect call."""
        return self.callee_operands[self.callee is None :]

    def verify_(self) -> None:
        super().verify_()
        if self.callee is None:
            if not self.callee_operands:
                raise VerifyException(
                    "must have either a `callee` attribute or at least an operand"
                )
            if not is_pointer(type := self.operands[0].type):
                raise VerifyException(f"indirect call expects a pointer as callee: '{type}'")
        if self.var_callee_type is not None:
            if not self.var_callee_type.is_variadic:
                raise VerifyException("expected var_callee_type to be a variadic function type")
            self._verify_against(self.var_callee_type)

    def verify_in_context(self, symbols: SymbolTables) -> None:
        if self.callee is None:
            return
        name = self.callee.root_reference.data
        if (function := symbols.lookup(self, name)) is None:
            raise VerifyException(f"'{name}' does not reference a symbol in the current scope")
        if not isinstance(function, FuncOp):
            raise VerifyException(f"'{name}' does not reference a valid LLVM function or IFunc")
        if function.function_type.is_variadic and self.var_callee_type is None:
            raise VerifyException("missing var_callee_type attribute for vararg call")
        self._verify_against(function.function_type)

    def _verify_against(self, type: FunctionType) -> None:
        args, inputs = self.args, type.inputs
        if len(args) < len(inputs) or (len(args) > len(inputs) and not type.is_variadic):
            raise VerifyException(
                f"incorrect number of operands ({len(args)}) for callee (expecting: {len(inputs)})"
            )
        for index, (argument, input) in enumerate(zip(args, inputs, strict=False)):
            if argument.type is not input and argument.type != input:
                raise VerifyException(
                    f"operand type mismatch for operand {index}: '{argument.type}' != '{input}'"
                )
        if not self.results:
            if type.outputs:
                raise VerifyException("expected function call to produce a value")
        elif not type.outputs:
            raise VerifyException("calling function with void result must not produce values")
        elif (result := self.results[0].type) != type.output:
            raise VerifyException(f"result type mismatch: '{result}' != '{type.output}'")

    @classmethod
    def parse(cls, parser: Parser) -> Self:
        entries: Entries = {
            "CConv": CConvAttr.parse_keyword(parser),
            "TailCallKind": TailCallKindAttr.parse_keyword(parser),
        }
        if (pointer := parser.parse_optional_unresolved_operand()) is None:
            entries["callee"] = symbol_ref(parser.parse_symbol_name().data)
        return cls._parse_call(parser, entries, pointer)

    def print(self, printer: Printer) -> None:
        self.cconv.print_keyword(printer)
        self.tail_call_kind.print_keyword(printer)
        printer.print_string(" ")
        if self.callee is None:
            printer.print_ssa_value(self.operands[0])
        else:
            printer.print_symbol_name(self.callee.root_reference)
        self._print_call(printer, self.callee is None)


def _optional(type: Attribute | None) -> Sequence[Attribute]:
    return () if type is None or isinstance(type, VoidType) else (type,)


@irdl_op_definition
class CallIntrinsicOp(CallLikeOp):
    """Calls any of LLVM's intrinsics by its name."""

    name = "llvm.call_intrinsic"
    intrin = prop_def(StringAttr)

    def __init__(
        self,
        intrin: str,
        args: Sequence[SSAValue] = (),
        result_type: Attribute | None = None,
        fastmath: Iterable[str] = (),
    ) -> None:
        self._init(
            args,
            _optional(result_type),
            intrin=intrin,
            fastmathFlags=fastmath_attr(fastmath),
            operandSegmentSizes=i32_array(len(args), 0),
        )

    @property
    def args(self) -> Sequence[SSAValue]:
        return self.callee_operands

    def verify_(self) -> None:
        if not self.intrin.data.startswith("llvm."):
            raise VerifyException("intrinsic name must start with 'llvm.'")
        super().verify_()

    @classmethod
    def parse(cls, parser: Parser) -> Self:
        return cls._parse_call(parser, {"intrin": StringAttr(parser.parse_str_literal())})

    def print(self, printer: Printer) -> None:
        printer.print_string(" ")
        printer.print_attribute(self.intrin)
        self._print_call(printer)


class _AsmEffect(MemoryEffect):
    @classmethod
    def get_effects(cls, op: Operation) -> set[EffectInstance]:
        kinds: Any = (MemoryEffectKind.READ, MemoryEffectKind.WRITE)
        return set(map(EffectInstance, kinds)) if "has_side_effects" in op.properties else set()


@irdl_op_definition
class InlineAsmOp(LlvmOp):
    """Assembly text, with constraints that bind it to the operands and the result."""

    name = "llvm.inline_asm"
    args = var_operand_def(ANY)
    asm_string = prop_def(StringAttr)
    constraints = prop_def(StringAttr)
    has_side_effects = flag_def()
    is_align_stack = flag_def()
    tail_call_kind = prop_def(TailCallKindAttr, default_value=TailCallKindAttr.of("none"))
    asm_dialect = opt_prop_def(IntegerEnum(("att", "intel")))
    operand_attrs = opt_prop_def(ArrayAttr)
    res = opt_result_def(ANY)
    assembly_format = (
        "(`has_side_effects` $has_side_effects^)? (`is_align_stack` $is_align_stack^)? "
        "(`tail_call_kind` `=` $tail_call_kind^)? (`asm_dialect` `=` $asm_dialect^)? "
        "(`operand_attrs` `=` $operand_attrs^)? attr-dict $asm_string `,` $constraints "
        "$args `:` functional-type($args, results)"
    )
    traits = traits_def(_AsmEffect())

    def __init__(
        self,
        asm_string: str,
        constraints: str,
        args: Sequence[SSAValue] = (),
        result_type: Attribute | None = None,
        has_side_effects: bool = False,
    ) -> None:
        self._init(
            args,
            _optional(result_type),
            asm_string=asm_string,
            constraints=constraints,
            has_side_effects=has_side_effects,
        )

    def verify_(self) -> None:
        if self.tail_call_kind.data == "musttail":
            raise VerifyException("tail call kind 'musttail' is not supported by this operation")


OPS = (CallIntrinsicOp, CallOp, InlineAsmOp)
