"""Builds the runtime and its Fortran modules once, into the user's cache folder."""

from __future__ import annotations

import fcntl
import hashlib
import os
import shutil
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from xcuf.compiler.errors import failure
from xcuf.compiler.options import is_fortran
from xcuf.compiler.toolchain import Toolchain, find_program
from xcuf.compiler.workspace import Command

SOURCES = Path(__file__).parents[1] / "runtime"

_MODULE_FOLDERS = ("modules",)
_C_FOLDERS = ("include", "shared", "cpu", "gpu")
_C_FLAGS = ("-c", "-O2", "-g1", "-fPIC", "-std=gnu11")
_ARCHIVE = "libxcuf.a"
_PURPOSE = "to build xcuf's runtime"


def cache_folder() -> Path:
    if chosen := os.environ.get("XCUF_CACHE"):
        return Path(chosen).absolute()
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "xcuf").absolute()


def _files(folders: Sequence[str]) -> list[Path]:
    return sorted(path for name in folders for path in (SOURCES / name).iterdir() if path.is_file())


def cache_key(sources: Iterable[Path], compiler: Path) -> str:
    """Changes with the sources, with the way in which they are built, and with their compiler."""
    status = compiler.stat()
    digest = hashlib.sha256(os.fsencode(f"{compiler.resolve()} {status.st_size} {status.st_mtime}"))
    for path in (Path(__file__), *sorted(sources)):
        digest.update(path.name.encode() + hashlib.sha256(path.read_bytes()).digest())
    return digest.hexdigest()[:20]


class Runtime:
    """Compiling needs only the modules, so they and the C library are separate entries."""

    def __init__(self, toolchain: Toolchain) -> None:
        self.toolchain = toolchain
        self.workspace = toolchain.workspace

    def modules(self) -> Path:
        """The folder that holds `cudafor.mod` and the like."""
        key = cache_key(_files(_MODULE_FOLDERS), self.toolchain.flang)
        return self.entry(f"modules-{key}", lambda: self._build(self._module_commands()))

    def libraries(self) -> list[Path]:
        compiler = find_program(os.environ.get("XCUF_CC", "cc"), _PURPOSE)

        def commands() -> list[Command]:
            sources = (path for path in _files(_C_FOLDERS) if path.suffix == ".c")
            return [[compiler, *_C_FLAGS, path] for path in sources]

        key = cache_key(_files(_C_FOLDERS), compiler)
        library = self.entry(f"library-{key}", lambda: self._build(commands()))
        return [self.modules() / _ARCHIVE, library / _ARCHIVE]

    def _module_commands(self) -> list[Command]:
        """Unoptimised, so that the descriptors of Flang's own types stay in the objects."""
        flags = ("-fc1", "-emit-obj", "-O0", "-mrelocation-model", "pic", "-pic-level", "2")
        return [
            [self.toolchain.flang, *flags, path, "-o", f"{path.stem}.o"]
            for path in filter(is_fortran, _files(_MODULE_FOLDERS))
        ]

    def entry(self, name: str, build: Callable[[], Path]) -> Path:
        """An entry appears whole, by a rename. One build makes it, and any others wait."""
        entry = cache_folder() / name
        if entry.is_dir():
            return entry
        try:
            entry.parent.mkdir(parents=True, exist_ok=True)
            with (entry.parent / "lock").open("w") as lock:
                fcntl.flock(lock, fcntl.LOCK_EX)
                if not entry.is_dir():
                    self._install(build(), entry)
        except OSError as error:
            raise failure(
                f"cannot build the runtime in {entry.parent}: {error.strerror}. "
                "Set XCUF_CACHE to a folder that can be written."
            ) from None
        return entry

    def _build(self, commands: list[Command]) -> Path:
        folder = self.workspace.scratch("")
        jobs = [self.workspace.pool.submit(self.workspace.run, each, folder) for each in commands]
        for job in jobs:
            job.result()
        objects = sorted(folder.glob("*.o"))
        self.workspace.run([find_program("ar", _PURPOSE), "rcs", _ARCHIVE, *objects], folder)
        for path in objects:
            path.unlink()
        return folder

    @staticmethod
    def _install(built: Path, entry: Path) -> None:
        draft = entry.with_name("draft")
        try:
            shutil.rmtree(draft, ignore_errors=True)  # Left by a build that was killed.
            shutil.copytree(built, draft)
            draft.rename(entry)
        finally:
            shutil.rmtree(draft, ignore_errors=True)
