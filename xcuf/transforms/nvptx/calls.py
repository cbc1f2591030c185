"""Replaces calls by the name of their callee, and has the helpers that the rules share."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from xdsl.dialects.builtin import i1, i32
from xdsl.ir import Attribute, SSAValue
from xdsl.pattern_rewriter import PatternRewriter, RewritePattern, op_type_rewrite_pattern

from xcuf.analysis.device_code import referenced_symbol
from xcuf.analysis.origins import origin_of
from xcuf.builders.arithmetic import constant_integer
from xcuf.builders.fir import FirBuilder
from xcuf.builders.runtime_calls import EntryPoint
from xcuf.dialects import arith, fir, func, llvm
from xcuf.syntax.lexer import string_bytes
from xcuf.syntax.symbols import SymbolTables

LIBRARY = "xcuf_gpu_"
"""How the names of the routines in `runtime/device` begin."""
LIBDEVICE = "__nv_"
DRIVER_FUNCTIONS = ("vprintf", "malloc", "free", "__assertfail")
"""The driver supplies these to every module."""

TEXT = fir.ReferenceType(fir.CharacterType(1, 1))

Values = Sequence[SSAValue] | None
Rule = Callable[[FirBuilder, fir.CallOp], Values]
"""Gives the values for a call's results. None leaves the call, which is then reported."""


@dataclass
class LowerCall(RewritePattern):
    symbols: SymbolTables
    rules: Mapping[str, Rule]

    @op_type_rewrite_pattern
    def match_and_rewrite(self, op: fir.CallOp, rewriter: PatternRewriter, /) -> None:
        name = referenced_symbol(op) or ""
        if name not in self.rules:
            return
        builder = FirBuilder(rewriter, self.symbols, op)
        if isinstance(callee := builder.lookup(name), func.FuncOp) and not callee.is_declaration:
            return  # The program's own BIND(C) procedure of that name.
        if (values := self.rules[name](builder, op)) is not None:
            pairs = zip(values, op.result_types, strict=True)
            rewriter.replace(op, [], [builder.convert(value, type) for value, type in pairs])


def call(
    builder: FirBuilder, name: str, *arguments: SSAValue, result: Attribute | None = None
) -> fir.CallOp:
    """Calls a function that takes the arguments' own types, unless it is declared with others."""
    inputs = tuple(argument.type for argument in arguments)
    if isinstance(declared := builder.lookup(name), func.FuncOp):
        inputs = declared.function_type.inputs.data
    return builder.call_runtime(EntryPoint(name, inputs, result), *arguments)


def forward_to(name: str, count: int | None = None) -> Rule:
    """A rule that passes a call's first `count` arguments on. A flag becomes an INTEGER(4)."""

    def rule(builder: FirBuilder, op: fir.CallOp) -> Sequence[SSAValue]:
        arguments = [widen_flag(builder, argument) for argument in op.operands[:count]]
        result = next((i32 if type == i1 else type for type in op.result_types), None)
        return call(builder, name, *arguments, result=result).results

    return rule


def widen_flag(builder: FirBuilder, value: SSAValue) -> SSAValue:
    return builder.value(arith.ExtUIOp(value, i32)) if value.type == i1 else value


def intrinsic(
    builder: FirBuilder, name: str, *arguments: SSAValue, result: Attribute | None = None
) -> Sequence[SSAValue]:
    return builder.insert(llvm.CallIntrinsicOp(f"llvm.nvvm.{name}", arguments, result)).results


def constant_text(builder: FirBuilder, address: SSAValue, length: SSAValue) -> bytes | None:
    """The characters of a whole literal, named constant or FORMAT statement."""
    origin = origin_of(address)
    variable = origin.global_op(builder.symbols)
    if variable is None or variable.constant is None or not variable.region.blocks:
        return None
    literal = variable.region.block.first_op
    if not isinstance(literal, fir.StringLitOp) or literal.value is None:
        return None
    text = string_bytes(literal.value.data)
    return text if len(text) == constant_integer(length) else None
