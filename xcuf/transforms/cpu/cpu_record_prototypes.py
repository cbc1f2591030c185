"""`cpu-record-prototypes`: tells the link how to pass values between Fortran and CUDA C.

PTX gives only the sizes of a function's parameters, but x86-64 has other registers for reals than
for integers. So a value is described by its size, after a letter for each 8 bytes: `f` if they hold
only reals, and otherwise `i`. One of more than 16 bytes is passed in memory, and has no letters.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

from xdsl.context import Context
from xdsl.dialects.builtin import ComplexType, ModuleOp
from xdsl.ir import Attribute
from xdsl.passes import ModulePass

from xcuf.analysis.data_layout import DataLayout
from xcuf.builders import cpu_abi
from xcuf.builders.kernel_pass import module_builder
from xcuf.builders.tables import add_table
from xcuf.dialects import cuf, fir, func
from xcuf.dialects.fir.type_queries import is_box, is_real

_WORD = 8
_EXTERNAL = "_QP"


def _integer_offsets(type: Attribute, layout: DataLayout, start: int = 0) -> Iterator[int]:
    if isinstance(type, fir.RecordType):
        members = [field.type for field in type.fields]
        for member, offset in zip(members, layout.field_offsets(members), strict=True):
            yield from _integer_offsets(member, layout, start + offset)
    elif isinstance(type, fir.SequenceType):
        for offset in range(0, layout.size(type), layout.size(type.element_type) or 1):
            yield from _integer_offsets(type.element_type, layout, start + offset)
    elif not (is_real(type) or isinstance(type, ComplexType)):
        yield from range(start, start + layout.size(type))


def _described(type: Attribute, layout: DataLayout) -> str:
    if is_box(type):
        return f"i{_WORD}"
    if (size := layout.size(type)) > 2 * _WORD:
        return str(size)
    integers = {offset // _WORD for offset in _integer_offsets(type, layout)}
    return "".join("fi"[word in integers] for word in range(-(-size // _WORD))) + str(size)


def _linked_name(function: func.FuncOp) -> str | None:
    """For a device procedure that C may define or call."""
    if cuf.proc_kind(function) not in (cuf.ProcKind.DEVICE, cuf.ProcKind.HOST_DEVICE):
        return None
    name = function.sym_name.data
    if "fir.bindc_name" in function.attributes:
        return name
    is_external = function.is_declaration and name.startswith(_EXTERNAL) and "." not in name
    types = [*function.function_type.inputs, *function.function_type.outputs]
    has_hidden_arguments = any(isinstance(t, fir.BoxCharType | fir.SequenceType) for t in types)
    return f"{name.removeprefix(_EXTERNAL)}_" if is_external and not has_hidden_arguments else None


@dataclass(frozen=True)
class CpuRecordPrototypesPass(ModulePass):
    """Export the calling convention of each device procedure that has a name in C."""

    name = "cpu-record-prototypes"

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        functions = (each for each in op.body.ops if isinstance(each, func.FuncOp))
        named = {name: each.function_type for each in functions if (name := _linked_name(each))}
        if not named:
            return
        builder, layout = module_builder(op), DataLayout.find(op) or DataLayout()
        for name, type in named.items():
            result = [_described(each, layout) for each in type.outputs] or ["0"]
            values = "_".join(result + [_described(each, layout) for each in type.inputs])
            add_table(builder, cpu_abi.PROTOTYPE.format(values, name), [0], linkage="weak")
