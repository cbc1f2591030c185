"""Which addresses may point into the same memory."""

from __future__ import annotations

from collections.abc import Hashable

from xdsl.ir import BlockArgument, Operation, SSAValue

from xcuf.analysis.device_code import referenced_symbol
from xcuf.analysis.effects import Effect, can_run_early, own_effect
from xcuf.analysis.origins import derives_address, origin_of
from xcuf.analysis.regions import STRUCTURED
from xcuf.analysis.traversal import walk
from xcuf.dialects import cuf, fir
from xcuf.dialects.fir.attributes import VariableFlag
from xcuf.dialects.fir.type_queries import (
    is_pointer,
    is_ref_like,
    is_trivial,
    is_volatile,
    unwrap_ref,
    unwrap_sequence,
)

_KEEPS_ITS_ARGUMENT = "_FortranAInitArrayConstructorVector"
"""A procedure of the user's may keep only the address of a TARGET."""


def is_target(op: Operation) -> bool:
    return isinstance(op, fir.DeclareOp) and op.has_flag(VariableFlag.TARGET)


def variable_of(address: SSAValue) -> Hashable | None:
    """Stands for the memory that `address` points into, or is None if that may be any.

    By Fortran's rules on arguments, different variables do not overlap if either is written.
    """
    origin = origin_of(address)
    owner = origin.base.owner
    if isinstance(owner, fir.AllocaOp):
        return origin.base
    if any(map(is_target, origin.path)):
        return None
    if isinstance(origin.base, BlockArgument):
        return None if isinstance(owner.parent_op(), STRUCTURED) else origin.base
    if isinstance(owner, fir.AddrOfOp):
        return referenced_symbol(owner)
    if origin.descriptor is not None and not is_pointer(origin.base.type):
        holder = variable_of(origin.descriptor)
        # A local descriptor may be a copy of any other.
        is_local = isinstance(origin_of(origin.descriptor).base.owner, fir.AllocaOp)
        return None if holder is None or is_local else ("data of", holder)
    return None


class Writes:
    """What a run of ops may have written."""

    def __init__(self) -> None:
        self._variables: set[Hashable | None] = set()
        self._is_unknown = False

    def add(self, op: Operation) -> None:
        for inner in walk(op):
            if isinstance(inner, fir.StoreOp):
                self._variables.add(variable_of(inner.memref))
            elif isinstance(inner, cuf.AtomicOp):
                self._variables.add(variable_of(inner.address))
            elif own_effect(inner) is Effect.ANY:
                self._is_unknown = True

    def must_precede(self, op: Operation) -> bool:
        """For an `op` that writes nothing. A call may also stop the program before it traps."""
        if self._is_unknown:
            return not can_run_early(op)
        if not self._variables:
            return False
        reads = (inner for inner in walk(op) if own_effect(inner) is Effect.READ)
        read = {variable_of(inner.operands[0]) for inner in reads}
        return bool(read) and (None in read | self._variables or bool(read & self._variables))


def escapes(address: SSAValue) -> bool:
    """Whether `address` may be used by ops that it does not lead to."""
    for use in address.uses:
        op = use.operation
        if derives_address(op):
            if is_target(op) or any(is_trivial(r.type) or escapes(r) for r in op.results[:1]):
                return True
        elif isinstance(op, fir.StoreOp):
            if op.value is address:
                return True
        elif isinstance(op, fir.CallOp):
            if referenced_symbol(op) == _KEEPS_ITS_ARGUMENT:
                return True
        elif not isinstance(op, fir.LoadOp | fir.CopyOp | fir.SaveResultOp):
            return True
    return False


def is_same(first: SSAValue, second: SSAValue, depth: int = 12) -> bool:
    """Whether the same pure ops compute both values from the same operands."""
    if first is second:
        return True
    one, other = first.owner, second.owner
    if not depth or not isinstance(one, Operation) or not isinstance(other, type(one)):
        return False
    if one.regions or own_effect(one) is not Effect.NONE or isinstance(one, fir.AllocaOp):
        return False
    if one.properties != other.properties or first.type != second.type:
        return False
    if one.results.index(first) != other.results.index(second):  # pyright: ignore
        return False
    pairs = zip(one.operands, other.operands, strict=False)
    return len(one.operands) == len(other.operands) and all(
        is_same(a, b, depth - 1) for a, b in pairs
    )


def element_users(array: SSAValue) -> list[fir.ArrayCoorOp] | None:
    """The ops that subscript a local array, or None if it is not only used element by element."""
    found: list[fir.ArrayCoorOp] = []
    for use in array.uses:
        op = use.operation
        if isinstance(op, fir.DeclareOp | fir.ConvertOp):
            if not _is_renamed(array, op.result) or (further := element_users(op.result)) is None:
                return None
            found += further
        elif isinstance(op, fir.ArrayCoorOp) and _is_element(op):
            found.append(op)
        else:
            return None
    return found


def _is_renamed(array: SSAValue, view: SSAValue) -> bool:
    """The view may have another shape, as the dummy of an inlined procedure does."""
    before, after = (unwrap_sequence(unwrap_ref(each.type)) for each in (array, view))
    return is_ref_like(view.type) and not is_volatile(view.type) and before == after


def _is_element(op: fir.ArrayCoorOp) -> bool:
    if op.slice or not op.shape or not isinstance(op.shape.owner, fir.ShapeOp | fir.ShapeShiftOp):
        return False
    users = (use.operation for use in op.result.uses)
    return is_trivial(unwrap_ref(op.result.type)) and all(
        isinstance(each, fir.LoadOp | fir.StoreOp) and each.memref is op.result for each in users
    )
