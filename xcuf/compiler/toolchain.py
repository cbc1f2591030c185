"""Finds Flang, and runs its code generator and the linker."""

from __future__ import annotations

import os
import re
import shlex
import shutil
import sys
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from xcuf.compiler import fork_server
from xcuf.compiler.cache import cache_entry, cache_folder, cache_key
from xcuf.compiler.errors import BuildError, failure
from xcuf.compiler.options import Options
from xcuf.compiler.processors import own_processor
from xcuf.compiler.workspace import Command, Finished, Workspace

FLANG_VERSION = 22

LEAN_TYPE_INFO = ("-mmlir", "-skip-external-rtti-definition")
"""A file defines the descriptors of its own derived types only, which makes FIR far smaller."""

_HOW_TO_INSTALL = (
    f"Install it with `apt install flang-{FLANG_VERSION}` or with "
    f"`conda install -c conda-forge flang={FLANG_VERSION}`, or set XCUF_FLANG to its path."
)
_MOST_ELEMENTS_ON_STACK = 2**17
_VECTORISE = ("-vectorize-loops", "-vectorize-slp")


def find_flang() -> Path:
    if chosen := os.environ.get("XCUF_FLANG"):
        if found := shutil.which(chosen):
            return Path(found).absolute()
        raise failure(f"XCUF_FLANG is '{chosen}', which is not a program")
    if found := shutil.which(f"flang-{FLANG_VERSION}") or shutil.which("flang"):
        return Path(found).absolute()
    raise failure(f"Flang {FLANG_VERSION} was not found. {_HOW_TO_INSTALL}")


def find_program(name: str, purpose: str) -> Path:
    if found := shutil.which(name):
        return Path(found).absolute()
    raise failure(f"'{name}' was not found. It is needed {purpose}.")


def toolkits() -> Iterator[Path]:
    """Where CUDA may be installed."""
    if home := os.environ.get("CUDA_HOME"):
        yield Path(home)
    for folder in sys.path:  # NVIDIA's wheels have a toolkit's layout.
        yield from sorted(Path(folder).glob("nvidia/cu*"))
    if compiler := shutil.which("nvcc"):
        yield Path(compiler).resolve().parents[1]
    yield from map(Path, ("/usr/local/cuda", "/usr/lib/cuda"))


class Toolchain:
    """Flang and its neighbours, set up for the options of one build."""

    def __init__(self, options: Options, workspace: Workspace) -> None:
        if (os.uname().sysname, os.uname().machine) != ("Linux", "x86_64"):
            raise failure("the compiler runs on x86-64 Linux only")
        self.options = options
        self.workspace = workspace
        self.flang = find_flang()
        self.type_info_flags = () if options.all_type_info else LEAN_TYPE_INFO

    @cached_property
    def _driver_line(self) -> list[str]:
        """The command that Flang's driver would run, without its action, level and files.

        The driver cannot be given FIR, but it alone knows what `-march=native` or `-g` stand for.
        Asking it takes as long as compiling a small file, so its answers are kept.
        """
        options = self.options
        flags = [*options.code_flags, *["-g"] * options.debug, *["-fopenmp"] * options.openmp]
        if not os.access(cache_folder(), os.W_OK):  # It may have been filled for others to use.
            return self._ask_driver(flags)

        def ask() -> Path:
            (file := self.scratch("line")).write_bytes(
                b"\0".join(map(os.fsencode, self._ask_driver(flags)))
            )
            return file.parent

        key = cache_key(
            [Path(__file__)], self.flang, os.fspath(self.flang), own_processor(), *flags
        )
        return os.fsdecode((cache_entry(f"driver/{key}", ask) / "line").read_bytes()).split("\0")

    def _ask_driver(self, flags: Sequence[str]) -> list[str]:
        command = [self.flang, "-###", "-c", "-O0", *flags, "-x", "f95", os.devnull, "-o", "x.o"]
        done = self.workspace.attempt(command)
        version = re.search(r"flang(?:-new)? version (\d+)", done.stderr)
        if version is None or int(version[1]) != FLANG_VERSION:
            what = f"Flang {version[1]}" if version else "not Flang"
            raise failure(
                f"{self.flang} is {what}, and xcuf needs Flang {FLANG_VERSION}. {_HOW_TO_INSTALL}"
            )
        if errors := re.findall(r"error: (.*)", done.stderr):
            raise failure(errors[0])
        words = shlex.split(done.stderr.splitlines()[-1])
        words = words[: words.index("-o")]
        dropped = ("-fc1", "-emit-obj", "-O0", "-mframe-pointer=all")
        return [word for word in words if word not in dropped]

    def tool(self, name: str) -> Path:
        """A program that comes with Flang, such as `fir-opt`."""
        beside = Path(self._driver_line[0]).resolve().with_name(name)
        return (
            beside if beside.exists() else find_program(f"{name}-{FLANG_VERSION}", "beside Flang")
        )

    @property
    def library_folder(self) -> Path:
        """Where Flang's libraries are."""
        return Path(self._driver_line[0]).resolve().parents[1] / "lib"

    def cc(self, *words: str | Path) -> list[str | Path]:
        """A command that compiles the user's C or C++."""
        options = self.options
        compiler = find_program(os.environ.get("XCUF_CC", "cc"), "to compile C")
        flags = [f"-O{options.host_level}", *["-g"] * options.debug, *["-fopenmp"] * options.openmp]
        flags += ["-ffp-contract=off"] * (not options.fused_multiply_add)
        return [compiler, *flags, *options.code_flags, *options.c_flags, *words]

    def scratch(self, name: str) -> Path:
        return self.workspace.scratch(name)

    def run(self, command: Command) -> Finished:
        return self.workspace.run(command)

    def load_flang(self) -> None:
        """Says that it will be run several times. A build also works without a fork server."""

        def build() -> Path:
            library = self.scratch("server.so")
            self.run([compiler, fork_server.SOURCE, *fork_server.C_FLAGS, "-o", library])
            return library.parent

        if self.workspace.server is None:
            flang = self._driver_line[0]
            with suppress(BuildError):
                compiler = find_program(os.environ.get("XCUF_CC", "cc"), "")
                key = cache_key([fork_server.SOURCE], compiler, *fork_server.C_FLAGS)
                self.workspace.serve(flang, cache_entry(f"server-{key}", build) / "server.so")

    def fc1(self, *flags: str | Path) -> list[str | Path]:
        """A command that runs Flang's compiler proper, for any target."""
        return [self._driver_line[0], "-fc1", *self.type_info_flags, *flags]

    def cpu_flags(self, level: int) -> list[str]:
        """The flags of `fc1` for this machine's processor, as the driver gives them."""
        return [
            *self._driver_line[1:],
            f"-O{level}",
            f"-mframe-pointer={'none' if level else 'all'}",
            *(_VECTORISE if level > 1 else ()),
            *(["-fversion-loops-for-stride"] if level > 2 else ()),
        ]

    def host_flags(self) -> list[str]:
        """Programs count on nvfortran to keep large and automatic arrays off the stack."""
        on_heap = ("-mmlir", f"--fstack-array-size={_MOST_ELEMENTS_ON_STACK}")
        return [
            *self.cpu_flags(self.options.host_level),
            *on_heap,
            "-mmlir",
            "--fdynamic-heap-array",
        ]

    def generate(self, ir: Path, flags: Sequence[str], suffix: str) -> Path:
        """Turns a file of FIR or LLVM IR into an object (`.o`), LLVM IR (`.ll`) or assembly."""
        action = {".o": "-emit-obj", ".ll": "-emit-llvm"}.get(suffix, "-S")
        output = self.scratch(ir.stem + suffix)
        # Given no file name, Flang names the unit of debug information after the Fortran source.
        source = [ir] if ir.suffix == ".ll" else ["-x", "mlir", "-"]
        self.workspace.run(self.fc1(action, *flags, "-o", output, *source), stdin=ir)
        self.workspace.keep(output)
        return output

    def embed(self, file: Path, symbol: str) -> Path:
        """An object in which the hidden `symbol` is the file's bytes and a NUL."""
        text = file.with_name("embedded.s")
        text.write_text(
            f'.section .rodata\n.weak "{symbol}"\n.hidden "{symbol}"\n"{symbol}":\n'
            f'.incbin "embedded"\n.byte 0\n.section .note.GNU-stack,"",@progbits\n'
        )
        shutil.copy(file, file.with_name("embedded"))
        assembler = find_program("as", "to put GPU code into an object file")
        self.workspace.run([assembler, text.name, "-o", "embedded.o"], file.parent)
        return text.with_suffix(".o")

    def merge(self, parts: Sequence[Path]) -> Path:
        """One file that holds all of these objects, or all of these files of LLVM IR."""
        first, *others = parts
        if not others:
            return first
        output = self.scratch(f"merged{first.suffix}")
        if first.suffix == ".ll":
            linked = (
                word for part in others for word in ("-mlink-builtin-bitcode", self._bitcode(part))
            )
            self.run(self.fc1("-emit-llvm", *self.cpu_flags(0), *linked, first, "-o", output))
        else:
            self.run([find_program("ld", "to link"), "-r", *parts, "-o", output])
        return output

    def _bitcode(self, text: Path) -> Path:
        output = text.with_suffix(".bc")
        self.run(self.fc1("-emit-llvm-bc", *self.cpu_flags(0), text, "-o", output))
        return output
