"""What a file of PTX consists of. Directives are kept without their dots."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple


class Unsupported(Exception):
    """PTX that cannot be translated. The text names it, as in "the instruction tex.1d"."""


class Real(NamedTuple):
    """A floating-point literal."""

    width: int
    bits: int


class Compound(NamedTuple):
    """The operator is a bracket that holds the parts, one of `+ ! |`, `generic` or `mask`."""

    operator: str
    parts: list[Operand]


Operand = str | int | Real | Compound


class Instruction(NamedTuple):
    guard: Operand | None
    opcode: str
    operands: list[Operand]


class Label(NamedTuple):
    name: str
    targets: list[str] | None = None
    """For a table of other labels, which `brx` indexes."""


class Unreadable(NamedTuple):
    """A statement that the parser has skipped."""

    start: str


@dataclass(eq=False)
class Variable:
    """Also a register or a parameter."""

    name: str
    linkage: str | None
    space: str
    width: int
    """Of an element, in bits."""
    size: int
    """In bytes. It is 0 for the shared memory that a launch sizes."""
    alignment: int
    values: list[Operand]


Statement = Instruction | Label | Unreadable | Variable | list["Statement"]
"""A list is a scope."""


@dataclass(eq=False)
class Function:
    name: str
    linkage: str | None
    is_kernel: bool
    result: Variable | None
    parameters: list[Variable]
    directives: dict[str, list[int]]
    body: list[Statement] | None


Module = list[Variable | Function]
