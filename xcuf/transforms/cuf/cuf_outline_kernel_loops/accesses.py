"""Which ops read and write a variable, and which reads can come before all writes."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from xdsl.dialects.builtin import StringAttr, UnrealizedConversionCastOp
from xdsl.ir import Operation, Region, SSAValue, Use
from xdsl.traits import MemoryEffectKind, get_effects

from xcuf.analysis.device_code import referenced_symbol
from xcuf.analysis.origins import derives_address, is_declare
from xcuf.dialects import arith, cuf, fir, func
from xcuf.dialects.fir.type_queries import is_box, is_ref_like, is_trivial, unwrap_ref
from xcuf.syntax.functions import attrs_at
from xcuf.syntax.symbols import SymbolTables
from xcuf.transforms.cuf.cuf_outline_kernel_loops.flow import Choices, FlowGraph, Node

INTENT_ATTR = "xcuf.intent"
"""On an argument of a procedure without a body: `in`, `out` or `inout`."""

_INQUIRIES = (fir.IsPresentOp, fir.BoxDimsOp, fir.BoxEleSizeOp)
_STORES = (fir.StoreOp, fir.CopyOp, fir.SaveResultOp, cuf.DataTransferOp)
_LIBRARY = ("_Fortran", "llvm.")
_SETS_FIRST_ARGUMENT = ("_FortranAAssign", "_FortranAInitialize", "llvm.mem", "llvm.intr.mem")


@dataclass
class Accesses:
    """The uses of one variable. A call can be among both the reads and the writes."""

    reads: list[Use] = field(default_factory=list)
    writes: list[Use] = field(default_factory=list)
    unsure_writes: set[Operation] = field(default_factory=set)
    """Calls that write a scalar on some paths only."""
    unsure_reads: set[Operation] = field(default_factory=set)
    """Calls that may have set the variable themselves by the time that they read it."""
    unknown: list[Use] = field(default_factory=list)
    """Calls of subroutines in other files, which may read it, write it, or do both."""
    is_inout: bool = False
    """Whether one of those declares that it does both."""
    is_whole: bool = True
    """Whether each write replaces all of the variable."""
    is_direct: bool = True
    """Whether all uses are loads and stores of the whole variable."""
    escapes: bool = False
    """Whether its address is kept in memory."""

    @property
    def may_write(self) -> bool:
        return bool(self.writes or self.unknown)


@dataclass
class Exposure:
    """What one run of a region does with the value that a variable had before it."""

    reads: list[Use] = field(default_factory=list)
    """The reads that may see that value."""
    certain: Use | None = None
    """One that can see no other."""
    unknown: list[Use] = field(default_factory=list)
    """The calls of unknown effect that may be given it."""
    survives: bool = False
    """Whether the variable may still have it at the end."""


def masks(uses_of_each: Iterable[Iterable[Use]]) -> defaultdict[Node, int]:
    """For each op, a bit for each of the variables that it uses."""
    found = defaultdict[Node, int](int)
    for number, uses in enumerate(uses_of_each):
        for use in uses:
            found[use.operation] |= 1 << number
    return found


def sure_writes(accesses: Accesses) -> list[Use]:
    return [use for use in accesses.writes if use.operation not in accesses.unsure_writes]


class UpwardExposure:
    """Follows two facts for each variable: it may be unset, and it may be set.

    A path ends at a load of an unset variable, so "set" holds only where some write does not
    itself depend on the old value. A call of unknown effect counts as setting its arguments.
    """

    def __init__(self, region: Region, variables: Sequence[Accesses]) -> None:
        self._variables = variables
        self._reads = masks(each.reads for each in variables)
        self._writes = masks(each.writes + each.unknown for each in variables)
        self._sets = masks(sure_writes(each) + each.unknown for each in variables)
        self._graph = FlowGraph(region, {*self._reads, *self._writes})

    def _transfer(self, node: Node, facts: int) -> int:
        if isinstance(node, fir.LoadOp):
            return facts & ~self._reads[node]
        if written := self._writes.get(node):
            return facts & ~self._sets[node] | (facts & written) << len(self._variables)
        return facts

    def before(self, limit: Use, uses: Iterable[Use]) -> list[Use]:
        """Those that come earlier in the text."""
        end = self._graph.position(limit.operation)
        return [use for use in uses if self._graph.position(use.operation) < end]

    def solve(self, choices: Choices) -> list[Exposure]:
        count = len(self._variables)
        before = self._graph.forward((1 << count) - 1, self._transfer, choices)

        def holds(bit: int, use: Use) -> bool:
            return bool(before[use.operation] >> bit & 1)

        found: list[Exposure] = []
        for number, accesses in enumerate(self._variables):
            reads = [use for use in accesses.reads if holds(number, use)]
            reads.sort(key=lambda use: self._graph.position(use.operation))
            sure = (use for use in reads if use.operation not in accesses.unsure_reads)
            certain = next((use for use in sure if not holds(count + number, use)), None)
            unknown = [use for use in accesses.unknown if holds(number, use)]
            found.append(Exposure(reads, certain, unknown, bool(before[None] >> number & 1)))
        return found


def is_alias(op: Operation) -> bool:
    """Whether the result of `op` is the same variable as its first operand."""
    return is_declare(op) or (
        isinstance(op, fir.ConvertOp | fir.VolatileCastOp)
        and unwrap_ref(op.operands[0].type) == unwrap_ref(op.results[0].type)
    )


def _may_write(op: Operation) -> bool:
    effects = get_effects(op)
    return effects is None or any(each.kind is MemoryEffectKind.WRITE for each in effects)


class AccessAnalysis:
    """Looks into the procedures of this file, through a summary of each dummy argument."""

    def __init__(self, symbols: SymbolTables) -> None:
        self._symbols = symbols
        self._dummies: dict[SSAValue, tuple[Accesses, Exposure]] = {}

    def callee(self, call: Operation) -> func.FuncOp | None:
        """The procedure that `call` runs, if it has a body here."""
        declared = self._declaration(call)
        if declared is None or declared.is_declaration:
            return None
        return declared if len(declared.args) == len(call.operands) else None

    def _declaration(self, call: Operation) -> func.FuncOp | None:
        name = referenced_symbol(call) if isinstance(call, fir.CallOp | func.CallOp) else None
        found = self._symbols.lookup(call, name) if name else None
        return found if isinstance(found, func.FuncOp) else None

    def of(self, uses: Iterable[Use]) -> Accesses:
        self._collect(uses, accesses := Accesses(), is_whole=True)
        return accesses

    def _collect(self, uses: Iterable[Use], accesses: Accesses, is_whole: bool) -> None:
        for use in uses:
            op, writes = use.operation, len(accesses.writes)
            if isinstance(op, _INQUIRIES) or (is_declare(op) and use.index):
                continue
            if isinstance(op, arith.SelectOp | UnrealizedConversionCastOp) or (
                derives_address(op) and use.index == 0
            ):
                self._collect(op.results[0].uses, accesses, is_whole and is_alias(op))
                continue
            is_plain = isinstance(op, fir.LoadOp) or (isinstance(op, fir.StoreOp) and use.index > 0)
            accesses.is_direct &= is_whole and is_plain
            if isinstance(op, fir.StoreOp) and use.index == 0:
                self._collect_stored(op, accesses)
            elif isinstance(op, _STORES):
                (accesses.writes if use.index == 1 else accesses.reads).append(use)
            elif isinstance(op, fir.CallOp | func.CallOp | fir.DispatchOp):
                self._collect_call(use, accesses)
            elif isinstance(op, fir.DoConcurrentLoopOp) and op.operands[use.index] in op.local_vars:
                accesses.reads += [use] * self._is_copied_in(op, op.operands[use.index])
            elif op.name.startswith(_SETS_FIRST_ARGUMENT):
                (accesses.reads if use.index else accesses.writes).append(use)
            else:
                accesses.reads.append(use)
                accesses.writes += [use] * (not is_plain and _may_write(op))
            accesses.is_whole &= is_whole or len(accesses.writes) == writes

    def _is_copied_in(self, loop: fir.DoConcurrentLoopOp, variable: SSAValue) -> bool:
        """LOCAL_INIT reads the variable, and LOCAL does not."""
        name = [*(loop.local_syms or ())][loop.local_vars.index(variable)]
        recipe = self._symbols.lookup(loop, name)
        return isinstance(recipe, fir.LocalitySpecifierOp) and bool(recipe.copy_region.blocks)

    def _collect_stored(self, store: fir.StoreOp, accesses: Accesses) -> None:
        """Flang's runtime is given the address of a temporary that holds a descriptor."""
        holder = store.memref.owner
        if is_box(store.value.type) and isinstance(holder, fir.AllocaOp) and not holder.uniq_name:
            others = (use for use in store.memref.uses if use.operation is not store)
            self._collect(others, accesses, is_whole=False)
        else:
            accesses.reads.append(Use(store, 0))
            accesses.escapes = True

    def _collect_call(self, use: Use, accesses: Accesses) -> None:
        call = use.operation
        if callee := self.callee(call):
            inner, exposure = self._summary(callee, use.index)
            accesses.reads += [use] * bool(exposure.reads)
            accesses.writes += [use] * bool(inner.writes)
            accesses.unknown += [use] * bool(exposure.unknown)
            accesses.is_inout |= inner.is_inout
            accesses.is_whole &= inner.is_whole
            if exposure.reads and not exposure.certain:
                accesses.unsure_reads.add(call)
            if exposure.survives and is_trivial(unwrap_ref(call.operands[use.index].type)):
                accesses.unsure_writes.add(call)
            return
        name, declared = referenced_symbol(call) or "", self._declaration(call)
        intent = attrs_at(declared and declared.arg_attrs, use.index).get(INTENT_ATTR)
        match intent.data if isinstance(intent, StringAttr) else None:
            case "out":
                accesses.writes.append(use)
            case "inout":
                accesses.unknown.append(use)
                accesses.is_inout = True
            case None if name.startswith(_SETS_FIRST_ARGUMENT) and use.index == 0:
                accesses.writes.append(use)
            case None if not call.results and not name.startswith(_LIBRARY):
                accesses.unknown.append(use)
            case _:
                accesses.reads.append(use)

    def _summary(self, callee: func.FuncOp, position: int) -> tuple[Accesses, Exposure]:
        if callee.args[position] not in self._dummies:
            # What a recursive call finds.
            self._dummies |= {each: (Accesses(), Exposure(survives=True)) for each in callee.args}
            dummies = [each for each in callee.args if _is_variable(each)]
            found = [self.of(each.uses) for each in dummies]
            summaries = zip(found, UpwardExposure(callee.body, found).solve({}), strict=True)
            self._dummies |= zip(dummies, summaries, strict=True)
        return self._dummies[callee.args[position]]


def _is_variable(dummy: SSAValue) -> bool:
    return is_ref_like(dummy.type) or isinstance(dummy.type, fir.BaseBoxType | fir.BoxCharType)
