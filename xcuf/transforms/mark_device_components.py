"""`mark-device-components`: tells `cuf-convert` which components of derived types are device data.

Flang's FIR has the attribute on variables only, so the host's reads of such a component would go
straight to device memory.
"""

from __future__ import annotations

from dataclasses import dataclass

from xdsl.context import Context
from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import Operation
from xdsl.passes import ModulePass

from xcuf.dialects import cuf, fir
from xcuf.dialects.fir.type_queries import fortran_element_type, is_box_address
from xcuf.support.rewriting import walk


def _component(op: Operation) -> str | None:
    """`RECORD.component`, if `op` gives the descriptor of an allocatable or a pointer in one."""
    if not isinstance(op, fir.CoordinateOp) or not is_box_address(op.result.type):
        return None
    type, name = op.ref.type, None
    for index in op.indices:
        record = fortran_element_type(type)
        if isinstance(index, int) and isinstance(record, fir.RecordType):
            field = record.fields[index]
            type, name = field.type, f"{record.identifier.data}.{field.name}"
    return name


@dataclass(frozen=True)
class MarkDeviceComponentsPass(ModulePass):
    name = "mark-device-components"

    components: tuple[str, ...] = ()
    """Those of modules' types. Those of other types are known by their allocation."""

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        known: set[str | None] = set(self.components)
        for allocation in walk(op, cuf.AllocateOp):
            holder = allocation.operands[0].owner
            if cuf.data_kind(allocation) is cuf.DataKind.DEVICE and isinstance(holder, Operation):
                known.add(_component(holder))
        if known := known - {None}:
            for each in walk(op, fir.CoordinateOp):
                if _component(each) in known:
                    each.attributes[cuf.DATA_ATTR] = cuf.DataAttr(cuf.DataKind.DEVICE)
