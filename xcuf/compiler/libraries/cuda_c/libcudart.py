"""NVIDIA's libcudart, and what stands between it and the calls in nvcc's objects."""

from __future__ import annotations

import re
from collections.abc import Iterator
from pathlib import Path

from xcuf.compiler.errors import failure
from xcuf.compiler.toolchain import Toolchain, toolkits

_PUBLIC = re.compile(r"(cuda[A-Z]\w*?)(?:_v2)?(?:_ptsz|_ptds)?", re.A)
_PROPERTIES = "cudaGetDeviceProperties"
_HINTS = ("cudaMemAdvise", "cudaMemPrefetchAsync", "cudaStreamAttachMemAsync")


def find(toolchain: Toolchain) -> Path:
    folders = toolchain.options.library_folders
    folders += (home / part for home in toolkits() for part in ("lib64", "lib"))
    folders.append(Path("/usr/lib/x86_64-linux-gnu"))
    for folder in folders:
        if found := sorted(folder.glob("libcudart.so*")):
            return found[0].absolute()
    raise failure(
        "an object of nvcc's needs NVIDIA's libcudart. Give -L its folder, or set CUDA_HOME"
    )


def types_header(cudart: Path) -> Path | None:
    paths = (home / "include" / "driver_types.h" for home in cudart.parents[:3])
    return next(filter(Path.is_file, paths), None)


def guards(lacking: set[str], provided: set[str], has_header: bool) -> Iterator[tuple[str, str]]:
    """Each function of libcudart that xcuf lacks, with the C that guards it."""
    for found in filter(None, map(_PUBLIC.fullmatch, sorted(lacking))):
        name, plain = found[0], found[1]
        if plain in provided:  # On the CPU, a thread's own default stream is like any other.
            yield name, f"xcuf_any_call {plain}; XCUF_GUARD({name}, {plain})"
        elif plain == _PROPERTIES and has_header:
            yield name, f'#include "properties.h"\nXCUF_GUARD({name}, xcuf_get_properties)'
        else:
            yield name, f"XCUF_GUARD({name}, {'xcuf_ignore_hint' if plain in _HINTS else 'NULL'})"
