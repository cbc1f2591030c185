"""`cpu-inline`: copies device procedures into the kernels that call them.

One that waits for other threads has to be inlined for the kernel to get a loop form. Any other is
inlined only if it is small, so that the loop around the call can be vectorised.
"""

from __future__ import annotations

from dataclasses import dataclass

from xdsl.context import Context
from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import Operation
from xdsl.passes import ModulePass

from xcuf.analysis.aliasing import is_target
from xcuf.analysis.regions import has_automatic_data, is_structured, statements, yielded
from xcuf.analysis.traversal import walk
from xcuf.analysis.waiting import Procedures
from xcuf.builders.fir import FirBuilder
from xcuf.builders.kernel_pass import structured_kernels
from xcuf.builders.regions import before, erase, hoist_allocas, move_before, replace
from xcuf.dialects import fir, func, llvm
from xcuf.dialects.fir.type_queries import has_dynamic_size

# A larger procedure gains little from being inlined, and costs build time at each call.
_LARGEST_OPTIONAL = 600
_LARGEST_FUNCTION = 100_000


def _size(op: Operation) -> int:
    return sum(1 for _ in walk(op))


def _can_inline(call: Operation, callee: func.FuncOp) -> bool:
    signature = callee.function_type
    if (call.operand_types, call.result_types) != (signature.inputs.data, signature.outputs.data):
        return False
    if any(map(has_dynamic_size, call.result_types)):  # A store would not know how much to copy.
        return False
    has_target = any(is_target(op) and op.dummy_scope for op in walk(callee, fir.DeclareOp))
    return is_structured(callee) and not has_target


def _is_in_uncounted_loop(op: Operation | None) -> bool:
    return op is not None and (
        isinstance(op, fir.IterWhileOp) or _is_in_uncounted_loop(op.parent_op())
    )


def _inline(builder: FirBuilder, call: Operation, callee: func.FuncOp) -> None:
    body, builder = callee.clone().body.block, before(builder, call)
    for argument, value in zip(body.args, call.operands, strict=True):
        argument.replace_all_uses_with(value)
    stack = builder.value(llvm.StackSaveOp()) if has_automatic_data(callee) else None
    for op in statements(body):
        # Flang would take the callee's dummies for different variables in the whole kernel.
        if isinstance(op, fir.DeclareOp) and op.dummy_scope is not None:
            replace(op, [op.memref])
        else:
            move_before(op, call)
    if stack is not None:
        builder.insert(llvm.StackRestoreOp(stack))
    for user in [use.operation for result in call.results for use in result.uses]:
        if isinstance(user, fir.SaveResultOp):
            before(builder, user).store(*user.operands[:2])
            erase(user)
    replace(call, list(yielded(body)))
    body.drop_all_references()


class _Inliner:
    """Goes up the call graph from its leaves. The procedures themselves stay as they are."""

    def __init__(self, module: ModuleOp) -> None:
        self.procedures = Procedures(module)
        self._flat: dict[Operation, func.FuncOp | None] = {}

    def inline_calls(self, builder: FirBuilder, function: func.FuncOp) -> None:
        size = 0
        for call in list(walk(function, (fir.CallOp, func.CallOp))):
            if (callee := self.procedures.callee(call)) is None or not _can_inline(call, callee):
                continue
            limit = _LARGEST_FUNCTION - size
            if callee.sym_name.data not in self.procedures.waiting:
                limit = min(limit, _LARGEST_OPTIONAL)
                if has_automatic_data(callee) and _is_in_uncounted_loop(call):
                    continue
            flat = self._flatten(builder, callee) if _size(callee) <= limit else None
            if flat is not None and (added := _size(flat)) <= limit:
                _inline(builder, call, flat)
                size += added
        hoist_allocas(function.body.block)

    def _flatten(self, builder: FirBuilder, function: func.FuncOp) -> func.FuncOp | None:
        """A copy with its own calls inlined. None while that is under way, which ends recursion."""
        if function not in self._flat:
            self._flat[function] = None
            self.inline_calls(builder, copy := function.clone())
            self._flat[function] = copy
        return self._flat[function]


@dataclass(frozen=True)
class CpuInlinePass(ModulePass):
    """Inline into kernels the device procedures that are small or wait for other threads."""

    name = "cpu-inline"

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        inliner = _Inliner(op)
        for builder, kernel in structured_kernels(op):
            inliner.inline_calls(builder, kernel)
