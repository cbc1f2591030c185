"""The C that runs some fatbins on the CPU: one whole program's, or all the relocatable ones."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from xcuf.compiler.libraries.cuda_c import fatbins
from xcuf.compiler.libraries.cuda_c.prototypes import Prototype, called_from_c, called_from_fortran
from xcuf.compiler.ptx.parser import parse
from xcuf.compiler.ptx.syntax import Function, Module, Unsupported, Variable
from xcuf.compiler.ptx.translation import Translation, c_string

_SHARED_ALIGNMENT = 128


class File(NamedTuple):
    name: str
    checksum: int
    target: int = 0
    module: Module = []
    problem: str = "xcuf cannot read its definition in the PTX"
    """Why a kernel or a variable is missing, if one is."""

    def without_code(self, problem: str) -> File:
        return File(self.name, self.checksum, problem=problem)


def read_file(name: str, fatbin: bytes) -> File:
    file = File(name, fatbins.checksum(fatbin))
    try:
        target, text = fatbins.best_ptx(fatbin)
        return file._replace(target=target, module=parse(text))
    except fatbins.NoPtx as problem:
        return file.without_code(str(problem))
    except Unsupported as problem:
        return file.without_code(f"xcuf cannot read {problem}")


def _rounded_up(size: int, alignment: int) -> int:
    return -(-size // alignment) * alignment


def _array(type: str, items: Sequence[object]) -> str:
    return f"({type}[]){{{', '.join(map(str, items))}}}" if items else "NULL"


class CpuForm(Translation):
    def __init__(self, files: Sequence[File], in_fortran: Sequence[Prototype]) -> None:
        """`in_fortran` are the procedures that Fortran defines."""
        super().__init__()
        self.files = files
        self.in_fortran = {each.name: each for each in in_fortran}
        self.shared_bytes = 0
        self.link([file.module for file in files])

    def place(self, variable: Variable) -> str:
        """Every shared variable has its own bytes. A block touches only those of its kernel."""
        if variable.space != "shared":
            name, alignment = self.new_name(), max(variable.alignment, 16)
            self.declarations.append(f"static BUFFER({name}, {alignment}, {variable.size});")
            return name
        if not variable.size:
            return "DYNAMIC_SHARED"
        start = _rounded_up(self.shared_bytes, max(variable.alignment, 16))
        self.shared_bytes = start + variable.size
        return str(start)

    def missing(self, function: Function) -> str:
        if (prototype := self.in_fortran.get(function.name)) is None:
            return super().missing(function)
        prototype.check(function)
        return " ".join(called_from_c(prototype, self.new_name(), function))

    def export(self, prototype: Prototype) -> None:
        """Lets Fortran call a `__device__` function."""
        function = self.exported.get(prototype.name)
        if isinstance(function, Function):
            prototype.check(function)
            body = f"{self.addresses[function]}(parameters, result);"
        else:
            body = self.without_ptx(prototype.name)
        self.definitions += called_from_fortran(prototype, self.new_name(), body)

    def _address(self, item: Variable | Function) -> str | None:
        return self.addresses.get(item) or self.addresses.get(self.exported.get(item.name, item))

    def _kernel(self, kernel: Function) -> str:
        shared = (v for v in kernel.body or () if isinstance(v, Variable) and v.space == "shared")
        bound = kernel.directives.get("maxntid") or kernel.directives.get("reqntid") or [0]
        return (
            f"{{{c_string(kernel.name)}, .thread = {self._address(kernel)}, "
            f".static_shared_bytes = {sum(each.size for each in shared)}, "
            f".max_threads = {math.prod(bound)}}}"
        )

    def _record(self, file: File) -> str:
        """An `xcuf_translation`."""
        items = [each for each in file.module if self._address(each)]
        kernels = [each for each in items if isinstance(each, Function) and each.is_kernel]
        sizes = [
            f"{{0, 0, {len(k.parameters)}, {_array('int64_t', [p.size for p in k.parameters])}}}"
            for k in kernels
        ]
        variables = [
            f"{{{c_string(each.name)}, {self._address(each)}}}"
            for each in items
            if isinstance(each, Variable) and each.space != "shared"
        ]
        image = (
            f"XCUF_ABI_VERSION, {c_string(file.name)}, NULL, "
            f"{len(kernels)}, {_array('xcuf_kernel', [*map(self._kernel, kernels)])}, "
            f"{len(variables)}, {_array('xcuf_variable', variables)}, "
            f".kernel_sizes = {_array('xcuf_kernel_sizes', sizes)}"
        )
        return f"{{{{{image}}}, {file.checksum}ull, {file.target}, {c_string(file.problem)}}}"

    def lines(self) -> Iterator[str]:
        prints = any(item.name == "vprintf" for file in self.files for item in file.module)
        yield f"#define SHARED_BYTES {_rounded_up(self.shared_bytes, _SHARED_ALIGNMENT)}"
        yield '#include "machine.h"'
        yield from self.declarations
        yield from self.definitions
        yield f"static xcuf_translation files[] = {{{', '.join(map(self._record, self.files))}}};"
        yield "__attribute__((constructor(101))) static void add_files(void) {"
        yield from self.initialization
        yield f"xcuf_add_translations(files, {len(self.files)}, SHARED_BYTES, {int(prints)}); }}"
