"""ALLOCATE, DEALLOCATE and what else changes a descriptor: see `runtime/device/descriptors.inc`."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

from xdsl.dialects.builtin import i32
from xdsl.ir import SSAValue

from xcuf.builders import arrays
from xcuf.builders.arithmetic import Arithmetic, when
from xcuf.builders.arrays import Array, is_absent
from xcuf.builders.fir import FirBuilder
from xcuf.dialects import fir, llvm
from xcuf.dialects.fir.type_queries import is_record_with_allocatable_member
from xcuf.transforms.nvptx.calls import (
    LIBRARY,
    TEXT,
    Rule,
    Values,
    call,
    forward_to,
    widen_flag,
)
from xcuf.transforms.nvptx.routines import assignment


def _owns_nothing(builder: FirBuilder, operand: SSAValue) -> bool:
    """Whether the data has a known type, with no parts to allocate or to free in turn."""
    array = Array.of(builder, operand)
    return array is not None and not is_record_with_allocatable_member(array.element_type)


def _with_status(
    builder: FirBuilder, name: str, objects: Sequence[SSAValue], control: Sequence[SSAValue]
) -> SSAValue | None:
    """`control` tells whether there is a STAT=, and has the ERRMSG=, the file and the line."""
    has_stat, message, file, line = control
    if not is_absent(message) or not _owns_nothing(builder, objects[0]):
        return None
    position = builder.convert(file, TEXT), line
    made = call(
        builder, LIBRARY + name, *objects, widen_flag(builder, has_stat), *position, result=i32
    )
    return made.results[0]


def _allocate(
    name: str, control: int, has_source: bool, builder: FirBuilder, op: fir.CallOp
) -> Values:
    status = _with_status(builder, name, op.operands[:1], op.operands[control : control + 4])
    if status is None:
        return None
    body = when(builder, Arithmetic(builder).compare("eq", status, 0))
    array = Array.of(body, op.operands[0])
    assert array is not None
    if has_source:
        if (source := Array.of(body, op.operands[1])) is None:
            return None
        arrays.copy_all(body, source, array)
    elif isinstance(array.element_type, fir.RecordType) and not assignment.initialize(body, array):
        return None
    return [status]


def _statement(name: str, objects: int, builder: FirBuilder, op: fir.CallOp) -> Values:
    status = _with_status(builder, name, op.operands[:objects], op.operands[-4:])
    return status and [status]


def _on_plain(position: int, rule: Rule) -> Rule:
    return lambda builder, op: (
        rule(builder, op) if _owns_nothing(builder, op.operands[position]) else None
    )


def _move_pointee(builder: FirBuilder, op: fir.CallOp) -> Values:
    """Before each use of a Cray pointee. A descriptor starts with its address."""
    descriptor, address = (builder.convert(each, llvm.PTR) for each in op.operands)
    builder.insert(llvm.StoreOp(address, descriptor))
    return []


def _new_stack(builder: FirBuilder, op: fir.CallOp) -> Values:
    file, line = op.operands
    return call(
        builder, f"{LIBRARY}new_stack", builder.convert(file, TEXT), line, result=TEXT
    ).results


def _save(with_data: bool, builder: FirBuilder, op: fir.CallOp) -> Values:
    if with_data and not _owns_nothing(builder, op.operands[1]):
        return None
    return call(builder, f"{LIBRARY}save", *op.operands, builder.integer(with_data, i32)).results


RULES: dict[str, Rule] = {
    **{
        f"_FortranA{kind}{name}": rule
        for kind in ("Allocatable", "Pointer")
        for name, rule in {
            "SetBounds": forward_to(f"{LIBRARY}set_bounds"),
            "ApplyMold": _on_plain(0, forward_to(f"{LIBRARY}apply_mold", 2)),
            "Deallocate": partial(_statement, "deallocate", 1),
            "AllocateSource": partial(_allocate, f"allocate_{kind.lower()}", 2, True),
        }.items()
    },
    **{
        f"_FortranA{name.format(kind)}": rule
        for kind in ("Value", "Descriptor")
        for name, rule in {
            "Create{}Stack": _new_stack,
            "Push{}": partial(_save, kind == "Value"),
            "{}At": forward_to(f"{LIBRARY}recall"),
            "Destroy{}Stack": forward_to(f"{LIBRARY}free_stack"),
        }.items()
    },
    "_FortranAAllocatableAllocate": partial(_allocate, "allocate_allocatable", 2, False),
    "_FortranAPointerAllocate": partial(_allocate, "allocate_pointer", 1, False),
    "_FortranAAllocatableInitCharacterForAllocate": forward_to(f"{LIBRARY}set_length", 3),
    "_FortranAMoveAlloc": partial(_statement, "move_alloc", 2),
    "_FortranAPointerAssociateScalar": _move_pointee,
    "_FortranAPointerIsAssociatedWith": forward_to(f"{LIBRARY}is_associated"),
    "_FortranAInitArrayConstructorVector": _on_plain(1, forward_to(f"{LIBRARY}begin_constructor")),
    "_FortranAPushArrayConstructorValue": forward_to(f"{LIBRARY}push_array"),
    "_FortranAPushArrayConstructorSimpleScalar": forward_to(f"{LIBRARY}push_scalar"),
}
