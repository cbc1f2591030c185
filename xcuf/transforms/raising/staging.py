"""Temporary copies of a variable in another memory."""

from __future__ import annotations

from typing import NamedTuple

from xdsl.ir import SSAValue

from xcuf.builders.fir import INDEX, FirBuilder
from xcuf.dialects import arith, cuf, fir, hlfir
from xcuf.dialects.cuf import DataKind, TransferKind
from xcuf.dialects.fir.type_queries import (
    has_dynamic_length,
    has_dynamic_size,
    is_assumed_rank,
    is_box,
    is_box_address,
    is_polymorphic,
    unwrap_sequence,
)
from xcuf.dialects.hlfir.types import data_type, is_variable
from xcuf.transforms.raising.residence import ON_DEVICE, residence


def _with_own_bounds(builder: FirBuilder, variable: SSAValue) -> SSAValue:
    """The lower bounds of a whole component are in its designator, and not in its descriptor."""
    op = variable.owner
    shape = op.shape.owner if isinstance(op, hlfir.DesignateOp) and op.shape else None
    if not (isinstance(shape, fir.ShapeShiftOp) and is_box(variable.type)):
        return variable
    shift = builder.value(fir.ShiftOp(shape.origins))
    return builder.value(fir.ReboxOp(variable, variable.type, shift))


def transfer(builder: FirBuilder, source: SSAValue, to: SSAValue) -> None:
    """Managed memory counts as the device's, so that the copy waits for its kernels."""
    is_near = [residence(each) in (None, DataKind.PINNED) for each in (source, to)]
    kind = (
        TransferKind.HOST_DEVICE
        if is_near[0]
        else TransferKind.DEVICE_HOST
        if is_near[1]
        else TransferKind.DEVICE_DEVICE
    )
    if is_box_address(to.type):
        source = _with_own_bounds(builder, source)
    builder.insert(cuf.DataTransferOp(source, to, kind))


def can_stage(variable: SSAValue) -> bool:
    """Whether the value says all of its own type and size."""
    type = variable.type
    if (
        not is_variable(type)
        or is_box_address(type)
        or is_polymorphic(type)
        or is_assumed_rank(type)
    ):
        return False
    declare = variable.owner
    shape = declare.shape.owner if isinstance(declare, hlfir.DeclareOp) and declare.shape else None
    if isinstance(shape, fir.ShapeOp | fir.ShapeShiftOp) and isinstance(
        shape.operands[-1].owner, fir.AssumedSizeExtentOp
    ):
        return False
    return (
        is_box(type) or isinstance(type, fir.BoxCharType) or not has_dynamic_size(data_type(type))
    )


def is_stageable_device_data(variable: SSAValue) -> bool:
    return can_stage(variable) and residence(variable) in ON_DEVICE


class Temporary(NamedTuple):
    variable: hlfir.DeclareOp
    kind: DataKind | None

    def free(self, builder: FirBuilder) -> None:
        memory = self.variable.memref
        builder.insert(cuf.FreeOp(memory, self.kind) if self.kind else fir.FreeMemOp(memory))


def temporary_like(
    builder: FirBuilder, variable: SSAValue, kind: DataKind | None, with_bounds: bool = False
) -> Temporary:
    """An undefined variable of the same type and shape. With no `kind`, it is the host's."""
    type, shape, dynamic = data_type(variable.type), None, list[SSAValue]()
    if isinstance(type, fir.SequenceType):
        if is_box(variable.type):
            box = _with_own_bounds(builder, variable) if with_bounds else variable
            dims = [
                builder.insert(fir.BoxDimsOp(box, builder.integer(n)))
                for n in range(len(type.shape))
            ]
            extents: list[SSAValue] = [each.extent for each in dims]
            lower = [each.lower_bound for each in dims] if with_bounds else None
        else:
            extents, lower = [builder.integer(each or 0) for each in type.shape], None
        shape = builder.value(fir.ShapeShiftOp(lower, extents) if lower else fir.ShapeOp(extents))
        dynamic = [each for each, known in zip(extents, type.shape, strict=True) if known is None]
    element, lengths, stated = unwrap_sequence(type), list[SSAValue](), list[SSAValue]()
    if isinstance(element, fir.CharacterType):
        if not has_dynamic_length(element):
            stated = [builder.integer(element.length or 0)]
        elif is_box(variable.type):
            size = builder.value(fir.BoxEleSizeOp(variable, INDEX))
            lengths = [builder.value(arith.DivSIOp(size, builder.integer(element.kind)))]
        else:
            lengths = [builder.insert(fir.UnboxCharOp(variable)).length]
    if kind is None:
        memory = builder.value(fir.AllocMemOp(type, lengths, dynamic))
    else:
        memory = builder.value(cuf.AllocOp(type, kind, shape=dynamic, typeparams=lengths))
    attribute = cuf.DataAttr(kind) if kind else None
    declare = hlfir.DeclareOp(memory, ".tmp.staged", shape, lengths or stated, data_attr=attribute)
    return Temporary(builder.insert(declare), kind)
