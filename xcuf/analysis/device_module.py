"""The device code of one file as a module of its own, which is what the back ends lower.

It is ordinary FIR with `nvvm` ops. Each procedure is a `func.func` with the attributes that the
front end gave it, so a kernel has its `cuf.proc_attr` and tells how its parameters are passed.
Variables keep their `data_attr`, and shared ones are globals. What other files define is declared.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator

from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import Operation

from xcuf.analysis.device_code import (
    DEVICE_KINDS,
    KERNEL_KINDS,
    REFERENCES,
    has_device_copy,
    referenced_symbol,
)
from xcuf.analysis.traversal import walk
from xcuf.dialects import cuf, fir, func, gpu, llvm
from xcuf.syntax.deferred import DeferredOp
from xcuf.syntax.symbols import symbol_name

LINKAGE_ATTR = "llvm.linkage"

_NAMED = re.compile(r"_QM\w+EC\w+$")


def is_kernel(op: Operation) -> bool:
    """Whether `op` is a kernel that has a body."""
    is_defined = isinstance(op, func.FuncOp) and not op.is_declaration
    return is_defined and cuf.proc_kind(op) in KERNEL_KINDS


def is_exported(op: Operation) -> bool:
    """Whether other files, or the runtime, may need what `op` defines for the device."""
    if isinstance(op, func.FuncOp):
        return not op.is_declaration and cuf.proc_kind(op) in DEVICE_KINDS
    if isinstance(op, fir.GlobalOp):
        return op.is_initialized and has_device_copy(op)
    return isinstance(op, gpu.FuncOp)


def is_in_llvm_dialect(module: ModuleOp) -> bool:
    """Whether `fir-to-llvm-ir` has run. The constructor and its callees are in llvm before that."""
    if any(op.name.startswith(("fir.", "func.")) for op in walk(module)):
        return False
    functions = (op for op in walk(module, (llvm.FuncOp, gpu.FuncOp)) if op.body.blocks)
    code = (op for op in functions if symbol_name(op) != cuf.CONSTRUCTOR)
    return any(op.name.startswith("llvm.") for function in code for op in walk(function)) or any(
        walk(module, llvm.GlobalOp)
    )


def is_type_descriptor(op: Operation) -> bool:
    """Flang's code generator finds one by its name, without a reference."""
    return "E.dt." in (symbol_name(op) or "")


def kernels_of(module: ModuleOp) -> list[func.FuncOp]:
    return [op for op in module.body.ops if isinstance(op, func.FuncOp) and is_kernel(op)]


def variables_of(module: ModuleOp) -> list[fir.GlobalOp]:
    """The variables that this file defines, and registers with the runtime."""
    variables = (op for op in module.body.ops if isinstance(op, fir.GlobalOp))
    return [op for op in variables if op.is_initialized and has_device_copy(op)]


def imported_constants(module: ModuleOp) -> dict[str, fir.GlobalOp]:
    """Named constants of other files, by the names of the copies that the runtime fills on a GPU.

    Flang only declares them, and the file that defines one may have no device code at all.
    """
    declared = (op for op in module.body.ops if isinstance(op, fir.GlobalOp))
    constants = (op for op in declared if not op.is_initialized and op.constant is not None)
    return {f"{op.sym_name.data}Xcopy": op for op in constants if _NAMED.match(op.sym_name.data)}


def make_internal(function: func.FuncOp) -> None:
    function.attributes[LINKAGE_ATTR] = llvm.LinkageAttr.of("internal")


def is_internal(function: func.FuncOp) -> bool:
    return function.attributes.get(LINKAGE_ATTR) == llvm.LinkageAttr.of("internal")


def references(code: Operation) -> Iterator[str]:
    """The symbols that the FIR in `code` calls, takes the address of, or makes copies by."""
    for op in walk(code, (*REFERENCES, DeferredOp, fir.DoConcurrentLoopOp)):
        if isinstance(op, DeferredOp):
            yield from op.symbol_names
        elif isinstance(op, fir.DoConcurrentLoopOp):
            recipes = *(op.local_syms or ()), *(op.reduce_syms or ())
            yield from (each.root_reference.data for each in recipes)
        elif name := referenced_symbol(op):
            yield name


def reachable(roots: Iterable[Operation], symbols: dict[str, Operation]) -> list[Operation]:
    """The roots, and the symbols that they refer to, directly or through one another."""
    reached = list(roots)
    seen = set(map(symbol_name, reached))
    for code in reached:
        for name in references(code):
            if name not in seen and name in symbols:
                seen.add(name)
                reached.append(symbols[name])
    return reached


def callers_of(module: ModuleOp, test: Callable[[Operation], bool]) -> set[str]:
    """The functions that hold an op that passes `test`, or that call such a function."""
    callers: dict[str, list[str]] = defaultdict(list)
    pending: list[str] = []
    for function in module.body.ops:
        if isinstance(function, func.FuncOp):
            for callee in references(function):
                callers[callee].append(function.sym_name.data)
            if any(map(test, walk(function))):
                pending.append(function.sym_name.data)
    found = set(pending)
    while pending:
        added = set(callers[pending.pop()]) - found
        found |= added
        pending += added
    return found
