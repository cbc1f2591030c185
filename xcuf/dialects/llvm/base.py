"""What the llvm dialect's ops share."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any

from xdsl.dialects.builtin import DenseArrayBase, StringAttr, UnitAttr, i32, i64
from xdsl.ir import Attribute, Block, Operation, Region, SSAValue
from xdsl.irdl import opt_prop_def, prop_def

from xcuf.dialects.llvm.attributes import FastMathAttr, fastmath_attr, integer_attr
from xcuf.dialects.llvm.constraints import array_of
from xcuf.syntax.hooks import UNIT
from xcuf.syntax.op import MlirOp

Setting = Attribute | bool | int | str | None
"""A property's value. True is a unit attribute, an `int` an i64, and False or None leave it out."""


def to_attributes(settings: Mapping[str, Setting]) -> dict[str, Attribute]:
    attributes: dict[str, Attribute] = {}
    for name, value in settings.items():
        if value is None or value is False:
            continue
        if isinstance(value, int):
            value = UNIT if value is True else integer_attr(value)
        attributes[name] = StringAttr(value) if isinstance(value, str) else value
    return attributes


class LlvmOp(MlirOp):
    """An op of the llvm dialect."""

    def _init(
        self,
        operands: Sequence[SSAValue] = (),
        result_types: Sequence[Attribute] = (),
        successors: Sequence[Block] = (),
        regions: Sequence[Region] = (),
        /,
        **properties: Setting,
    ) -> None:
        """Lowering builds these ops in bulk, so this skips IRDL's sorting of arguments."""
        Operation.__init__(
            self,
            operands=operands,
            result_types=result_types,
            properties=to_attributes(properties),
            successors=successors,
            regions=regions,
        )


class AccessOp(LlvmOp):
    """An op that touches memory, and may say what it does not alias."""

    access_groups = opt_prop_def(array_of("access group array", "llvm.access_group"))
    alias_scopes = opt_prop_def(array_of("alias scope array", "llvm.alias_scope"))
    noalias_scopes = opt_prop_def(array_of("alias scope array", "llvm.alias_scope"))
    tbaa = opt_prop_def(array_of("TBAA tag array", "llvm.tbaa_tag"))


def flag_def(name: str | None = None) -> UnitAttr | None:
    return opt_prop_def(UnitAttr, prop_name=name)


def fastmath_def() -> FastMathAttr:
    return prop_def(FastMathAttr, default_value=fastmath_attr(), prop_name="fastmathFlags")


@lru_cache(maxsize=4096)
def i32_array(*values: int) -> DenseArrayBase[Any]:
    return DenseArrayBase.from_list(i32, values)


@lru_cache(maxsize=4096)
def i64_array(*values: int) -> DenseArrayBase[Any]:
    return DenseArrayBase.from_list(i64, values)


def split(values: Sequence[SSAValue], sizes: Sequence[int]) -> list[Sequence[SSAValue]]:
    """The groups of a variadic of variadics."""
    groups: list[Sequence[SSAValue]] = []
    start = 0
    for size in sizes:
        groups.append(values[start : start + size])
        start += size
    return groups
