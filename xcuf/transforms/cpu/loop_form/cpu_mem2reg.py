"""`cpu-mem2reg`: turns scalar variables whose address goes nowhere into SSA values."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass

from xdsl.ir import Block, Operation, SSAValue

from xcuf.analysis.regions import STRUCTURED, blocks_of, statements, terminator
from xcuf.analysis.scalars import scalar_uses
from xcuf.analysis.traversal import walk
from xcuf.builders.fir import FirBuilder
from xcuf.builders.kernel_pass import KernelPass
from xcuf.builders.regions import before, erase, erase_views, rebuild, replace
from xcuf.dialects import fir, func
from xcuf.dialects.fir.type_queries import unwrap_ref

_Values = dict[SSAValue, SSAValue]
"""The current value of each variable, by its address."""


def _is_structured_within(kernel: Operation, op: Operation) -> bool:
    parent = op.parent_op()
    while isinstance(parent, STRUCTURED):
        parent = parent.parent_op()
    return parent is kernel


class _Promotion:
    def __init__(self, variables: Iterable[SSAValue]) -> None:
        self.variables = set(variables)

    def rewrite(self, block: Block, values: _Values) -> None:
        for op in statements(block):
            if isinstance(op, fir.LoadOp) and op.memref in self.variables:
                replace(op, [values[op.memref]])
            elif isinstance(op, fir.StoreOp) and op.memref in self.variables:
                values[op.memref] = op.value
                erase(op)
            elif isinstance(op, STRUCTURED):
                self._thread_through(op, values)

    def _thread_through(self, op: Operation, values: _Values) -> None:
        """Gives `op` a further result for each variable that it assigns."""
        targets = (store.memref for store in walk(op, fir.StoreOp))
        assigned = list(dict.fromkeys(each for each in targets if each in self.variables))
        operands = list(op.operands)
        if isinstance(op, fir.LoopOp):
            operands += [values[variable] for variable in assigned]
        for block in blocks_of(op):
            inner = dict(values)
            if isinstance(op, fir.LoopOp):
                for variable in assigned:
                    inner[variable] = block.insert_arg(unwrap_ref(variable.type), len(block.args))
            self.rewrite(block, inner)
            end = terminator(block)
            end.operands = [*end.operands, *(inner[variable] for variable in assigned)]
        kept = range(len(op.results))
        values.update(zip(assigned, rebuild(op, operands, kept).results[len(kept) :], strict=True))


@dataclass(frozen=True)
class CpuMem2regPass(KernelPass):
    """Promote a kernel's scalar variables to values, through its tests and loops."""

    name = "cpu-mem2reg"

    def rewrite(self, builder: FirBuilder, kernel: func.FuncOp) -> None:
        values, entry = _Values(), kernel.body.block
        for op in [op for op in entry.ops if isinstance(op, fir.AllocaOp)]:
            uses = scalar_uses(op)
            if uses and all(_is_structured_within(kernel, each) for each in uses.accesses):
                for alias in uses.aliases:
                    replace(alias, [op.result])
                values[op.result] = before(builder, op).value(fir.ZeroOp(op.in_type))
        if variables := list(values):
            _Promotion(variables).rewrite(entry, values)
        for variable in variables:
            erase_views(variable)
