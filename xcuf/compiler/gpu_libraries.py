"""The bitcode that is linked into a file's PTX: NVIDIA's libdevice, and xcuf's own routines."""

from __future__ import annotations

import os
from pathlib import Path

from xcuf import api
from xcuf.compiler.cache import cache_entry, cache_key
from xcuf.compiler.errors import failure
from xcuf.compiler.runtime_cache import SOURCES
from xcuf.compiler.toolchain import Toolchain, toolkits
from xcuf.syntax.lexer import string_bytes
from xcuf.transforms.generic.drop_unused_declarations import DropUnusedDeclarationsPass
from xcuf.transforms.nvptx import gpu_to_nvptx
from xcuf.transforms.nvptx.target import code_flags

HOW_TO_GET_LIBDEVICE = (
    "Install it with `pip install nvidia-nvvm`, or set CUDA_HOME to a CUDA toolkit."
)

_IN_TOOLKIT = "nvvm/libdevice/libdevice.10.bc"
_ROUTINES = SOURCES / "device" / "routines.F90"
_BITCODE = "routines.bc"


def find_libdevice() -> Path | None:
    if not (chosen := os.environ.get("XCUF_LIBDEVICE")):
        return next(filter(Path.is_file, (each / _IN_TOOLKIT for each in toolkits())), None)
    if chosen == "none":
        return None
    if not Path(chosen).is_file():
        raise failure(f"XCUF_LIBDEVICE is '{chosen}', which is not a file")
    return Path(chosen)


def routines(toolchain: Toolchain) -> Path:
    """`runtime/device`, which is compiled when a file first needs it."""
    lowering = Path(gpu_to_nvptx.__file__).parent.rglob("*.py")
    key = cache_key([*_ROUTINES.parent.iterdir(), *lowering, Path(__file__)], toolchain.flang)
    return cache_entry(f"device-{key}", lambda: _build_routines(toolchain)) / _BITCODE


def _build_routines(toolchain: Toolchain) -> Path:
    fir, bitcode = toolchain.scratch("routines.fir"), toolchain.scratch(_BITCODE)
    toolchain.workspace.run(
        toolchain.fc1("-cpp", "-emit-fir", "-O2", _ROUTINES, "-o", fir), fir.parent
    )
    ctx = api.new_context()
    module = api.parse_file(fir, ctx=ctx, verify=False, exact_floats=True)
    for each in (DropUnusedDeclarationsPass(), gpu_to_nvptx.GpuToNvptxPass()):
        api.run_passes(module, each, ctx=ctx, verify=False)
    fir.write_bytes(string_bytes(api.to_text(module, ctx=ctx, exact_floats=True)))
    toolchain.run(toolchain.fc1("-emit-llvm-bc", "-O2", *code_flags(module), fir, "-o", bitcode))
    return bitcode.parent
