"""Reads the calls that stand for CUDA's syntax. runtime/modules/markers.f90 declares them."""

from __future__ import annotations

from xdsl.dialects.builtin import i32, i64
from xdsl.ir import Attribute, Operation, SSAValue
from xdsl.rewriter import InsertPoint

from xcuf.analysis.device_code import referenced_symbol
from xcuf.builders.arithmetic import unconverted
from xcuf.builders.fir import FirBuilder
from xcuf.dialects import fir, hlfir
from xcuf.dialects.fir.type_queries import is_integer, unwrap_ref
from xcuf.syntax.diagnostics import error_at
from xcuf.transforms.raising.residence import viewed

PREFIX = "_QPxcuf_"


def marker_name(op: Operation | None) -> str | None:
    name = referenced_symbol(op) if isinstance(op, fir.CallOp) else None
    return name.removeprefix(PREFIX) if name and name.startswith(PREFIX) else None


def _typed(builder: FirBuilder, argument: SSAValue) -> SSAValue | None:
    address = unconverted(argument)
    if isinstance(address.owner, fir.IfOp) and (present := viewed(address)):
        return builder.convert(address, fir.ReferenceType(unwrap_ref(unconverted(present).type)))
    return None if isinstance(address.owner, fir.AbsentOp) else address


def arguments(builder: FirBuilder, marker: Operation) -> list[SSAValue | None]:
    """Their addresses, with the types that the user gave them. None for one that is left out."""
    return [_typed(builder, each) for each in marker.operands]


def may_be_absent(address: SSAValue) -> bool:
    """Whether this is of an optional argument, a pointer or an allocatable."""
    return isinstance(unconverted(address).owner, fir.IfOp)


def value_at(builder: FirBuilder, address: SSAValue) -> SSAValue:
    """An expression is taken from before its temporary, so that a constant stays one."""
    owner = address.owner
    if isinstance(owner, hlfir.AssociateOp) and is_integer(owner.source.type):
        return owner.source
    return builder.load(address)


def integer_at(builder: FirBuilder, address: SSAValue, type: Attribute, what: str) -> SSAValue:
    if not is_integer(unwrap_ref(address.type)):
        raise error_at(builder.origin, f"{what} must be an integer")
    return builder.convert(value_at(builder, address), type)


def sizes_at(builder: FirBuilder, address: SSAValue, what: str) -> list[SSAValue]:
    """One for an integer, and three for a `dim3`."""
    type = unwrap_ref(address.type)
    if isinstance(type, fir.RecordType) and type.type_name.endswith("dim3"):
        parts = (fir.CoordinateOp(address, [axis], fir.ReferenceType(i32)) for axis in "xyz")
        return [builder.load(builder.value(each)) for each in parts]
    return [integer_at(builder, address, i32, f"{what}, unless it is a dim3,")]


def stream_at(builder: FirBuilder, address: SSAValue | None) -> SSAValue | None:
    """The ops take a stream by its address. An absent one is the default stream."""
    if address is None:
        return None
    stream = builder.temporary(i64)
    if may_be_absent(address):
        builder.store(builder.integer(0, i64), stream)
        choice = builder.insert(fir.IfOp(builder.value(fir.IsPresentOp(address)), []))
        builder = builder.at(InsertPoint.at_start(choice.regions[0].block))
    builder.store(integer_at(builder, address, i64, "a stream"), stream)
    return stream
