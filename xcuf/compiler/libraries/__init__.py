"""MPI and NVIDIA's libraries: their modules, and what a program that uses them links.

Each is built into the cache when a program first needs it. This file decides what is needed, and
imports nothing more until then.
"""

from __future__ import annotations

import itertools
import mmap
import os
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from xcuf.compiler.errors import failure
from xcuf.compiler.toolchain import Toolchain

# By the name in `-cudalib`, which is also how the names of the routines start.
_LIBRARIES = {
    "cublas": "cublas",
    "cufft": "cufft",
    "curand": "curand",
    "cusolver": "cusolverdn",
    "cusparse": "cusparse",
}
_LIBRARY_OF_MODULE = {
    **{name: name for name in _LIBRARIES.values()},
    "cublas_v2": "cublas",
    "cusparse_v2": "cusparse",
}
_DEVICE_MODULES = ("curand_device", "nvshmem")
_MPI_SYMBOL = "xcuf_mpi_"
NVCC_SYMBOL = "__cudaRegister"
_TOOLKIT_ARCHIVE = re.compile(r"libcudadevrt\.a|lib(?:cu|nv|npp)\w*_static\w*\.a")
_MPI_MODULE = re.compile(r"mpi|mpi_f08|xcuf_mpi_\w+")
_MPI_BINDING = re.compile(r"(?:^-l|(?:^|/)lib)(?:mpi_mpifh|mpifort|mpichfort)[^/]*$")
_NVIDIA_NAME = re.compile(
    r"(?:cublas|cufft|curand|cusparse|cusolver|cutensor|cudnn|nccl|nvshmem|nvml|nvlamath|thrust"
    r"|nvtx|nvblas|cupti|openacc|accel_lib)\w*"
)
_FLANG_MODULE = re.compile(rb"(?:\xef\xbb\xbf)?!mod\$ ")
_FOREIGN_MODULES = {rb"\x1f\x8b|GFORTRAN": "gfortran", rb"V\d+ :0x": "nvfortran"}


def search_path(toolchain: Toolchain) -> list[Path]:
    """Where the user's modules and include files are."""
    options = toolchain.options
    named = (Path(flag[2:]) for flag in options.source_flags if flag.startswith("-I"))
    return [Path(), options.module_folder, *named]


def _mpi_installation(toolchain: Toolchain) -> Path | None:
    folders = (each.absolute() for each in search_path(toolchain) if (each / "mpif.h").is_file())
    return next(folders, None)


def module_folder(name: str, toolchain: Toolchain) -> Path | None:
    """The folder of a module that xcuf provides, which also holds the modules that it uses."""
    if _MPI_MODULE.fullmatch(name.lower()) and (installation := _mpi_installation(toolchain)):
        from xcuf.compiler.libraries import mpi

        return mpi.module_folder(toolchain, installation)
    if name.lower() in _DEVICE_MODULES:
        from xcuf.compiler.libraries import device_modules

        return device_modules.module_folder(toolchain, name.lower())
    if library := _LIBRARY_OF_MODULE.get(name.lower()):
        from xcuf.compiler.libraries import nvidia

        return nvidia.module_folder(toolchain, library)
    return None


def why_missing(name: str) -> str | None:
    """For a module that is nowhere to be found, if there is more to say than that."""
    if _MPI_MODULE.fullmatch(name.lower()):
        return (
            f"the module '{name}' needs MPI's mpif.h on the include path. Compile through MPI's "
            "wrapper: `OMPI_FC=xcuf mpif90` or `MPICH_FC=xcuf mpif90`. "
            "Debian's package is libopenmpi-dev."
        )
    if _NVIDIA_NAME.fullmatch(name.lower()):
        return f"xcuf does not provide the module '{name}'. If it is yours, compile its file first"
    return None


def header_folders(toolchain: Toolchain) -> list[Path]:
    """To be searched before the user's folders, so that `include 'mpif.h'` works."""
    installation = _mpi_installation(toolchain)
    if installation is None or not (installation / "mpif-sizeof.h").is_file():
        return []
    from xcuf.compiler.libraries import mpi

    return [mpi.header_folder(toolchain, installation)]


def is_flang_module(path: Path) -> bool:
    with path.open("rb") as file:
        return _FLANG_MODULE.match(file.read(16)) is not None


def foreign_module_message(path: Path) -> str:
    text = path.read_bytes()
    makers = (maker for start, maker in _FOREIGN_MODULES.items() if re.match(start, text))
    return (
        f"the module '{path.stem}' is needed, but {path} was written by "
        f"{next(makers, 'another compiler')}. Compile that module's source with xcuf or Flang."
    )


def _objects(inputs: Sequence[str | Path]) -> list[Path]:
    files = (each for each in inputs if isinstance(each, Path))
    return [each for each in files if each.suffix in (".o", ".a") and each.stat().st_size]


def _named_files(inputs: Sequence[str | Path], folders: Sequence[Path]) -> Iterator[Path]:
    """What `-l` finds in the folders of `-L`."""
    words = [each for each in inputs if isinstance(each, str)]
    kinds = (".a",) if "-Wl,-Bstatic" in words else (".so", ".a")
    for name in (word[2:] for word in words if word.startswith("-l")):
        names = [name[1:]] if name.startswith(":") else [f"lib{name}{kind}" for kind in kinds]
        paths = (folder / each for folder in folders for each in names)
        yield from itertools.islice(filter(os.path.isfile, paths), 1)


def _mentioned(names: Sequence[str], files: Iterable[Path]) -> set[str]:
    """Those in objects and archives, whose symbols are plain text. A false match is harmless."""
    found: set[str] = set()
    for path in files:
        with path.open("rb") as file, mmap.mmap(file.fileno(), 0, prot=mmap.PROT_READ) as data:
            found.update(name for name in names if data.find(name.encode()) >= 0)
    return found


def gpu_bitcode(called: Iterable[str], toolchain: Toolchain) -> list[Path]:
    """What to link into the GPU form of a file that calls these functions of other files."""
    if not any(name.startswith("_QMcurand_deviceP") for name in called):
        return []
    from xcuf.compiler.libraries import device_modules

    return [device_modules.bitcode(toolchain, "curand_device")]


def _named_libraries(toolchain: Toolchain) -> set[str]:
    """A Makefile may name a library that xcuf lacks, as long as the program does not call it."""
    names = set(toolchain.options.cuda_libraries)
    if unknown := sorted(name for name in names - {"all"} if not _NVIDIA_NAME.fullmatch(name)):
        raise failure(f"-cudalib: '{unknown[0]}' is not one of NVIDIA's libraries")
    return {name for name in _LIBRARIES if names & {name, "all"}}


def link_inputs(toolchain: Toolchain, inputs: Sequence[str | Path]) -> list[str | Path]:
    """What to link between `inputs`, which are files and linker flags, and xcuf's runtime."""
    added: list[str | Path] = []
    wanted = _mentioned([*_LIBRARIES, *_DEVICE_MODULES, _MPI_SYMBOL], _objects(inputs))
    wanted |= _named_libraries(toolchain)
    for name in sorted(wanted.intersection(_DEVICE_MODULES)):
        from xcuf.compiler.libraries import device_modules

        added += device_modules.link_inputs(toolchain, name)
    if names := [library for name, library in _LIBRARIES.items() if name in wanted]:
        from xcuf.compiler.libraries import nvidia

        added += nvidia.link_inputs(toolchain, names)
    if _MPI_SYMBOL in wanted or any(_MPI_BINDING.search(os.fspath(each)) for each in inputs):
        from xcuf.compiler.libraries import mpi

        added += mpi.link_inputs(toolchain, inputs)
    files = _objects([*inputs, *_named_files(inputs, toolchain.options.library_folders)])
    files = [path for path in files if not _TOOLKIT_ARCHIVE.fullmatch(path.name)]
    if _mentioned([NVCC_SYMBOL], files):
        from xcuf.compiler.libraries import cuda_c

        added += cuda_c.link_inputs(toolchain, files)
    return added
