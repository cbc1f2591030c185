"""Assignment, copying of arguments and default initialization, where Flang calls its runtime."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

from xdsl.ir import SSAValue

from xcuf.analysis.device_code import type_description
from xcuf.builders import argument_copies, arrays, runtime_calls
from xcuf.builders.array_assignment import assign
from xcuf.builders.arrays import Array
from xcuf.builders.fir import FirBuilder
from xcuf.dialects import fir
from xcuf.dialects.fir.type_queries import has_dynamic_length, unwrap_ref, unwrap_sequence
from xcuf.transforms.nvptx.calls import Rule


def _null_descriptor(builder: FirBuilder, type: fir.BoxType) -> SSAValue:
    data, zero = unwrap_ref(type.element_type), builder.integer(0)
    rank = len(data.shape) if isinstance(data, fir.SequenceType) else 0
    shape = builder.value(fir.ShapeOp([zero] * rank)) if rank else None
    lengths = [zero] * has_dynamic_length(unwrap_sequence(data))
    null = builder.value(fir.ZeroOp(type.element_type))
    return builder.value(fir.EmboxOp(null, type, shape, typeparams=lengths))


def _set_defaults(builder: FirBuilder, address: SSAValue, type: fir.RecordType) -> bool:
    """Copies from the globals that hold the components' defaults. False if they are not here."""
    description = type_description(type) or ""
    found = builder.lookup(description)
    if not isinstance(found, fir.GlobalOp) or not found.is_initialized:
        return False
    for field in type.fields:
        name = f"{description.replace('E.dt.', 'E.di.')}.{field.name.rpartition('.')[2]}"
        component = builder.value(
            fir.CoordinateOp(address, [field.name], fir.ReferenceType(field.type))
        )
        if isinstance(default := builder.lookup(name), fir.GlobalOp):
            value = builder.convert(builder.address_of(default), component.type)
            builder.store(builder.load(value), component)
        elif isinstance(field.type, fir.ClassType):
            return False
        elif isinstance(field.type, fir.BoxType):
            builder.store(_null_descriptor(builder, field.type), component)
        elif isinstance(inner := unwrap_sequence(field.type), fir.RecordType):
            shape = field.type.shape if isinstance(field.type, fir.SequenceType) else ()
            extents = [builder.integer(extent or 0) for extent in shape]
            bounds = builder.value(fir.ShapeOp(extents)) if extents else None
            box = builder.value(fir.EmboxOp(component, fir.BoxType(field.type), bounds))
            if not initialize(builder, Array(box, inner, extents)):
                return False
    return True


def initialize(builder: FirBuilder, array: Array) -> bool:
    type = array.element_type
    if not isinstance(type, fir.RecordType):
        return False
    body, indices = arrays.loop_nest(builder, array.extents)
    return _set_defaults(body, array.address(body, indices), type)


def _initialize(builder: FirBuilder, op: fir.CallOp) -> Sequence[SSAValue] | None:
    array = Array.of(builder, op.operands[0])
    return [] if array is not None and initialize(builder, array) else None


RULES: dict[str, Rule] = {
    runtime_calls.ASSIGN.name: partial(assign, True),
    "_FortranAAssignTemporary": partial(assign, False),
    **argument_copies.RULES,
    runtime_calls.INITIALIZE.name: _initialize,
}
