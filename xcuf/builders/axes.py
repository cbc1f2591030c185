"""Exchanges the axes of a kernel's launch. See `cpu-permute-axes`."""

from __future__ import annotations

from xdsl.dialects.builtin import IntegerAttr, i32
from xdsl.ir import Operation
from xdsl.rewriter import Rewriter

from xcuf.analysis.traversal import walk
from xcuf.builders import cpu_abi
from xcuf.dialects import nvvm

AXES = "xyz"
GEOMETRY = {f"{name}.{axis}" for name in ("tid", "ntid", "ctaid", "nctaid") for axis in AXES}
_ROW_AXIS_ATTR = "xcuf.row_axis"


def row_axis(kernel: Operation) -> int:
    """The axis of the launch that the kernel's code calls x."""
    axis = kernel.attributes.get(_ROW_AXIS_ATTR)
    return axis.value.data if isinstance(axis, IntegerAttr) else 0


def exchange_with_x(kernel: Operation, axis: int) -> None:
    """A second call undoes the first."""
    other = {"x": AXES[axis], AXES[axis]: "x"}
    for op in list(walk(kernel, nvvm.SpecialRegisterOp)):
        name, _, old = op.register.partition(".")
        if old in other:
            new = nvvm.read_register(f"{name}.{other[old]}")
            new.location = op.location
            Rewriter.replace_op(op, new)
    kernel.attributes.pop(cpu_abi.BLOCK_WIDTHS_ATTR, None)
    if kernel.attributes.pop(_ROW_AXIS_ATTR, None) is None:
        kernel.attributes[_ROW_AXIS_ATTR] = IntegerAttr(axis, i32)
