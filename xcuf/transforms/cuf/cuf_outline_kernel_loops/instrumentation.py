"""Code around the accesses to a variable, for what only the running program can tell."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence

from xdsl.dialects.builtin import FunctionType, StringAttr, SymbolRefAttr, i1, i8, i64
from xdsl.ir import Operation, SSAValue, Use
from xdsl.rewriter import InsertPoint

from xcuf.builders.arithmetic import Arithmetic, when
from xcuf.builders.fir import FirBuilder
from xcuf.builders.runtime_calls import EntryPoint
from xcuf.dialects import arith, cuf, fir, func
from xcuf.dialects.fir.type_queries import is_complex, is_real
from xcuf.syntax.diagnostics import error_at, position_of_op
from xcuf.syntax.functions import attrs_array, attrs_at
from xcuf.syntax.lexer import string_bytes
from xcuf.transforms.cuf.cuf_outline_kernel_loops.accesses import AccessAnalysis, Accesses

_STOP = EntryPoint("_FortranAStopStatementText", (fir.ReferenceType(i8), i64, i1, i1))

Emit = Callable[[FirBuilder, Operation, Sequence[SSAValue]], None]
"""Builds the code for one access, from the values that were handed down to it."""


def _stop_if(builder: FirBuilder, condition: SSAValue, op: Operation, message: str) -> None:
    if position := position_of_op(op):
        message = f"{position.file}:{position.line}: {message}"
    failure = when(builder, condition)
    failure.call_runtime(_STOP, failure.c_string(message), len(string_bytes(message)), 1, 0)


def _differs(builder: FirBuilder, left: SSAValue, right: SSAValue) -> SSAValue:
    if is_complex(left.type):
        parts = ([builder.value(fir.ExtractValueOp(z, [n])) for z in (left, right)] for n in (0, 1))
        real, imaginary = (_differs(builder, *pair) for pair in parts)
        return builder.value(arith.OrIOp(real, imaginary))
    if is_real(left.type):
        return builder.value(arith.CmpfOp(left, right, "one"))
    return Arithmetic(builder).compare("ne", *(builder.convert(v, i64) for v in (left, right)))


class Instrumenter:
    """Where an access is in a procedure, the call gets a copy of it with more arguments."""

    def __init__(self, builder: FirBuilder, analysis: AccessAnalysis, kernel_name: str) -> None:
        self._builder = builder
        self._analysis = analysis
        self._kernel_name = kernel_name
        self._originals: dict[func.FuncOp, func.FuncOp] = {}
        self._entered: list[func.FuncOp] = []

    def after_writes(self, accesses: Accesses, address: SSAValue, value: SSAValue) -> None:
        """Stores `value` at `address` whenever the variable is written."""

        def emit(builder: FirBuilder, op: Operation, given: Sequence[SSAValue]) -> None:
            if isinstance(op, fir.DoConcurrentLoopOp):  # Nothing may follow it in its block.
                op = op.parent_op() or op
            builder.at(InsertPoint.after(op)).store(given[1], given[0])

        self._visit(accesses, lambda each: each.writes, emit, [address, value])

    def require_set(self, loop: cuf.KernelOp, accesses: Accesses, message: str) -> None:
        """Ends the program if an iteration reads the variable before it has set it."""
        start = self._builder.at(InsertPoint.at_start(loop.body.blocks[0]))
        is_unset = start.value(fir.AllocaOp(i1))
        start.store(start.integer(1, i1), is_unset)

        def emit(builder: FirBuilder, op: Operation, given: Sequence[SSAValue]) -> None:
            _stop_if(builder, builder.load(given[0]), op, message)

        self._visit(accesses, lambda each: each.reads, emit, [is_unset])
        self.after_writes(accesses, is_unset, start.integer(0, i1))
        for use in accesses.unknown:
            after = self._builder.at(InsertPoint.after(use.operation))
            after.store(after.integer(0, i1), is_unset)

    def require_unchanged(self, calls: Iterable[Use], message: str) -> None:
        """Ends the program if one of the calls changes the scalar that it is given."""
        for use in calls:
            call, address = use.operation, use.operation.operands[use.index]
            old = self._builder.at(InsertPoint.before(call)).load(address)
            after = self._builder.at(InsertPoint.after(call))
            _stop_if(after, _differs(after, old, after.load(address)), call, message)

    def _visit(
        self,
        accesses: Accesses,
        select: Callable[[Accesses], list[Use]],
        emit: Emit,
        values: Sequence[SSAValue],
    ) -> None:
        for use in select(accesses):
            op, callee = use.operation, self._analysis.callee(use.operation)
            is_unsure = op in accesses.unsure_writes or op in accesses.unsure_reads
            if callee is None or not is_unsure:
                emit(self._builder.at(InsertPoint.before(op)), op, values)
                continue
            copy = self._extend(op, callee, values)
            self._entered.append(self._originals[copy])
            inner = self._analysis.of(copy.args[use.index].uses)
            self._visit(inner, select, emit, copy.args[-len(values) :])
            self._entered.pop()

    def _extend(
        self, call: Operation, callee: func.FuncOp, values: Sequence[SSAValue]
    ) -> func.FuncOp:
        """Makes `call` pass `values` too, to a copy of `callee` that no other call has."""
        if self._originals.get(callee, callee) in self._entered:
            raise error_at(call, "a recursive procedure cannot set a scalar of a kernel loop")
        copy = callee
        if callee not in self._originals:
            copy = callee.clone()
            copy.sym_name = StringAttr(f"{self._kernel_name}_callee_{len(self._originals)}")
            copy.attributes[cuf.PROC_ATTR] = cuf.ProcAttr(cuf.ProcKind.DEVICE)
            self._originals[self._builder.add_symbol(copy)] = callee
        entry = copy.body.blocks[0]
        for value in values:
            entry.insert_arg(value.type, len(entry.args), copy.location)
        copy.function_type = FunctionType.from_lists(
            entry.arg_types, copy.function_type.outputs.data
        )
        copy.arg_attrs = attrs_array([attrs_at(copy.arg_attrs, each.index) for each in entry.args])
        call.operands = [*call.operands, *values]
        call.properties["callee"] = SymbolRefAttr(copy.sym_name)
        call.properties.pop("arg_attrs", None)
        return copy
