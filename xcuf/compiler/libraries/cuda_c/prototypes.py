"""Calls between Fortran's CPU form, which has x86-64's convention, and translated PTX."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from xcuf.compiler.errors import failure
from xcuf.compiler.ptx.syntax import Function
from xcuf.compiler.ptx.translation import c_string

# As cpu-record-prototypes writes them.
_SYMBOL = re.compile(r"xcuf\.prototype\.((?:[fi]{0,2}\d+_?)+)\.(([\w$]+)(?:\.device)?)", re.A)
_VALUE = re.compile(r"([fi]*)(\d+)")
_MEMBERS = {"f": "f64", "i": "u64"}
_PROMOTED_BYTES = 4


class Prototype(NamedTuple):
    name: str
    symbol: str
    """Of the CPU form. It is not the name if the procedure has a host form too."""
    values: list[tuple[str, int]]
    """The kinds of register and the size of the result, and then of each parameter."""

    def check(self, function: Function) -> None:
        def sizes(result: int, *parameters: int) -> list[int]:
            return [size and max(size, _PROMOTED_BYTES) for size in (result, *parameters)]

        in_fortran = sizes(*(size for _, size in self.values))
        in_c = sizes(
            *(each.size if each else 0 for each in (function.result, *function.parameters))
        )
        if in_fortran != in_c:
            raise failure(
                f"'{self.name}' has arguments of {in_fortran[1:]} bytes and a result of "
                f"{in_fortran[0]} in Fortran, but {in_c[1:]} and {in_c[0]} in CUDA C. "
                "Does its interface lack a VALUE?"
            )

    def types(self, prefix: str) -> Iterator[str]:
        """Declares records that are passed as the values are."""
        for number, (kinds, size) in enumerate(self.values):
            members = [f"{_MEMBERS[kind]} word{index};" for index, kind in enumerate(kinds)]
            inside = " ".join(members) or f"char bytes[{size or 1}];"
            yield f"typedef struct {{ {inside} }} {prefix}_{number};"

    def heading(self, prefix: str, name: str) -> str:
        parameters = ", ".join(f"{prefix}_{n} a{n}" for n in range(1, len(self.values)))
        return f"{prefix}_0 {prefix}_{name}({parameters or 'void'})"

    def declaration(self, prefix: str, name: str, symbol: str) -> str:
        return f"{self.heading(prefix, name)} __asm__({c_string(symbol)});"

    @property
    def arguments(self) -> list[str]:
        return [f"a{number}" for number in range(1, len(self.values))]


def read_prototypes(symbols: Iterable[str]) -> Iterator[Prototype]:
    for found in filter(None, map(_SYMBOL.fullmatch, sorted(symbols))):
        values = [(kinds, int(size)) for kinds, size in _VALUE.findall(found[1])]
        yield Prototype(found[3], found[2], values)


def called_from_fortran(prototype: Prototype, prefix: str, body: str) -> Iterator[str]:
    """A definition, whose `body` has the `parameters` and the `result` of a translated function.

    nvcc defines the plain name too, for the host. So the linker wraps it, and host code goes on.
    """
    is_wrapped = prototype.symbol == prototype.name
    yield from prototype.types(prefix)
    yield prototype.declaration(prefix, "host", f"__real_{prototype.name}")
    yield prototype.declaration(prefix, "device", "__wrap_" * is_wrapped + prototype.symbol)
    yield f"{prototype.heading(prefix, 'device')} {{"
    if is_wrapped:
        arguments = ", ".join(prototype.arguments)
        yield f"if (!xcuf_ptx_is_in_kernel()) return {prefix}_host({arguments});"
    yield f"_Alignas(16) {prefix}_0 a0; void *result = &a0;"
    yield f"void *parameters[] = {{{''.join(f'&{each}, ' for each in prototype.arguments)}0}};"
    yield f"{body} return a0; }}"


def called_from_c(prototype: Prototype, prefix: str, function: Function) -> Iterator[str]:
    """The body of a translated function."""
    yield from prototype.types(prefix)
    yield prototype.declaration(prefix, "fortran", prototype.symbol)
    for number, each in enumerate(function.parameters, 1):
        yield f"{prefix}_{number} a{number};"
        yield f"memcpy(&a{number}, parameters[{number - 1}], {each.size});"
    yield f"{prefix}_0 a0 = {prefix}_fortran({', '.join(prototype.arguments)});"
    if function.result:
        yield f"memcpy(result, &a0, {function.result.size});"
