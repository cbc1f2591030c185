"""What a program links if nvcc compiled some of its objects.

The linker wraps their calls of libcudart, so that `runtime/libraries/cuda_c` sees them first.
"""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path

from xcuf.compiler.cache import cache_entry, cache_folder, cache_key
from xcuf.compiler.errors import BuildError, failure
from xcuf.compiler.libraries.cuda_c import fatbins, libcudart
from xcuf.compiler.libraries.cuda_c.cpu_form import CpuForm, File, read_file
from xcuf.compiler.libraries.cuda_c.objects import Object, read_objects
from xcuf.compiler.libraries.cuda_c.prototypes import Prototype, read_prototypes
from xcuf.compiler.libraries.tables import FOLDER
from xcuf.compiler.ptx.syntax import Unsupported
from xcuf.compiler.ptx.translation import C_FLAGS
from xcuf.compiler.runtime_cache import SOURCES, Runtime, runtime_libraries
from xcuf.compiler.toolchain import Toolchain, find_program

_LIBRARY = FOLDER / "cuda_c"
_WHOLE, _RELOCATABLE = ".nv_fatbin", "__nv_relfatbin"
_REGISTER_LINKED = re.compile(r"__cudaRegisterLinkedBinary\w+", re.A)
_WRAPPER = "__wrap_"
_CALLEE = "xcuf.callees."


def _files(objects: Iterable[Object], section: str) -> list[File]:
    return [
        read_file(each.name, fatbin)
        for each in objects
        if section in each.sections
        for fatbin in fatbins.split(each.sections[section])
    ]


def _defined(objects: Iterable[Object]) -> set[str]:
    return {name for each in objects for name in each.defined}


def _undefined(objects: Iterable[Object]) -> set[str]:
    return {name for each in objects for name in each.undefined}


def _compiled(toolchain: Toolchain, lines: Iterable[str], header: Path | None = None) -> Path:
    """The object is kept, since a large kernel takes seconds."""
    compiler = find_program(os.environ.get("XCUF_CC", "cc"), "to link objects of nvcc's")
    flags = ["-c", "-O1", *C_FLAGS, f"-I{_LIBRARY}", *([f"-I{header.parent}"] if header else [])]
    source = toolchain.scratch("cuda_c.c")
    source.write_text("\n".join(lines) + "\n", encoding="ascii")

    def build() -> Path:
        folder = toolchain.scratch("")
        toolchain.workspace.run([compiler, *flags, source], folder)
        return folder

    if not os.access(cache_folder(), os.W_OK):  # It may have been filled for others to use.
        return build() / "cuda_c.o"
    included = [*SOURCES.glob("*/*.h"), *_LIBRARY.glob("*.h"), *filter(None, [header])]
    key = cache_key([source, *included], compiler, *flags)
    return cache_entry(f"translations/{key}", build) / "cuda_c.o"


def _translated(
    toolchain: Toolchain,
    files: Sequence[File],
    in_c: Sequence[Prototype] = (),
    in_fortran: Sequence[Prototype] = (),
) -> Path:
    """If the CPU form cannot be made, the program still links, and runs on a GPU."""

    def lines(files: Sequence[File]) -> list[str]:
        form = CpuForm(files, in_fortran)
        for prototype in in_c:
            form.export(prototype)
        return list(form.lines())

    try:
        text = lines(files)
    except Unsupported as error:
        problem = f"its PTX has {error}, which xcuf cannot translate"
    else:
        try:
            return _compiled(toolchain, text)
        except BuildError as error:
            toolchain.workspace.log(str(error))
            problem = "the C compiler refused the translation of its PTX, as `xcuf -v` shows"
    return _compiled(toolchain, lines([file.without_code(problem) for file in files]))


def _check_calls(of_nvcc: Sequence[Object], others: Sequence[Object], known: set[str]) -> None:
    """These would link: for each `__device__` function, nvcc defines a host function that exits."""
    callees = {
        name.removeprefix(_CALLEE) for name in _undefined(others) if name.startswith(_CALLEE)
    }
    for each in of_nvcc:
        if _RELOCATABLE in each.sections:
            names, advice = callees - known, "Compile the Fortran again with this xcuf"
        else:
            names, advice = callees | known, "Give nvcc -rdc=true"
        if names := names & each.defined:
            raise failure(
                f"Fortran's device code calls '{min(names)}', which nvcc compiled into "
                f"{each.name}. {advice}"
            )


def _registrations(names: Iterable[str], left: set[str]) -> Iterator[tuple[str, str]]:
    for name in sorted(names):
        yield name, f"XCUF_RELOCATABLE({name}, {f'__real_{name}' if name in left else 'NULL'})"


def link_inputs(toolchain: Toolchain, paths: Sequence[Path]) -> list[str | Path]:
    """xcuf's runtime still gives the C functions that it has, so there is one last error."""
    unique = {path.resolve(): path for path in paths}.values()
    objects = [each for path in unique for each in read_objects(path)]
    of_nvcc = [each for each in objects if each.sections.keys() & {_WHOLE, _RELOCATABLE}]
    others = [each for each in objects if not each.sections.keys() & {_WHOLE, _RELOCATABLE}]
    nvcc_defines, others_define = _defined(of_nvcc), _defined(others)

    prototypes = {each.symbol: each for each in read_prototypes(others_define)}.values()
    in_fortran = [each for each in prototypes if each.symbol in others_define]
    in_c = [each for each in prototypes if each.name in nvcc_defines and each not in in_fortran]
    _check_calls(of_nvcc, others, {each.name for each in in_c})

    translate, pool = partial(_translated, toolchain), toolchain.workspace.pool
    jobs = [pool.submit(translate, [file]) for file in _files(of_nvcc, _WHOLE)]
    if relocatable := _files(of_nvcc, _RELOCATABLE):
        jobs.append(pool.submit(translate, relocatable, in_c, in_fortran))

    # What `nvcc -dlink` has linked stays libcudart's, unless it has to be linked with Fortran.
    imports = {
        item.name for file in relocatable for item in file.module if item.linkage == "extern"
    }
    is_mixed = in_c or imports & {each.name for each in in_fortran}
    registering = set(filter(_REGISTER_LINKED.fullmatch, _undefined(of_nvcc)))
    left = set() if is_mixed else registering & nvcc_defines

    cudart = libcudart.find(toolchain)
    archives = [Runtime(toolchain).archive("cuda_c", sorted(_LIBRARY.glob("*.c")))]
    archives += runtime_libraries(toolchain)
    provided = _defined(each for path in archives for each in read_objects(path))
    wrapped = {name.removeprefix(_WRAPPER) for name in provided if name.startswith(_WRAPPER)}
    lacking = _undefined(objects) & _defined(read_objects(cudart))
    lacking -= provided | wrapped | nvcc_defines | others_define
    header = libcudart.types_header(cudart)
    glue = dict(libcudart.guards(lacking, provided, header is not None))
    glue.update(_registrations(registering, left))

    wrapped |= {*glue, *(each.name for each in in_c if each.symbol == each.name)}
    # No host code may refer to a member of an archive whose device code is needed.
    needed = {*left, *(imports & (nvcc_defines | others_define)), *(each.name for each in in_c)}
    return [
        *(f"-Wl,--wrap={name}" for name in sorted(wrapped)),
        *(f"-Wl,-u,{name}" for name in ("xcuf_launch_cuda_c", "cudaGetLastError", *sorted(needed))),
        _compiled(toolchain, ['#include "cuda_c.h"', *glue.values()], header),
        *(job.result() for job in jobs),
        *archives,
        cudart,
        f"-Wl,-rpath,{cudart.parent}",
        "-lstdc++",
    ]
