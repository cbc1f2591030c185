"""What a command line asks for."""

from __future__ import annotations

from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING

from xcuf.compiler.processors import has_avx2

if TYPE_CHECKING:
    from xdsl.passes import ModulePass

FREE_FORM = (".cuf", ".f90", ".f95", ".f03", ".f08", ".f18")
FIXED_FORM = (".f", ".for", ".ftn", ".f77", ".fpp")
CXX = (".cc", ".cpp", ".cxx", ".C")
C_FAMILY = (".c", ".s", ".S", *CXX)
IR = (".mlir", ".fir")


class Stage(StrEnum):
    """What the build stops at. The value is the extension of the file that it writes."""

    RULES = "d"
    """The dependencies, for `make`."""
    PREPROCESSED = "i"
    SYNTAX = ""
    """Nothing is written but module files."""
    CUF = "mlir"
    """FIR with its cuf ops, as the pipeline receives it."""
    FIR = "fir"
    LLVM = "ll"
    PTX = "ptx"
    OBJECT = "o"
    PROGRAM = "out"


@dataclass
class MakeRules:
    while_compiling: bool = False
    file: str | None = None
    targets: list[str] = field(default_factory=list)
    phony: bool = False


@dataclass
class Options:
    inputs: list[Path | str] = field(default_factory=list)
    """Files, and as strings the linker's flags, whose order among the files matters."""
    output: str | None = None
    stage: Stage = Stage.PROGRAM
    level: int | None = None
    debug: bool = False
    keeps_levels: bool = False
    """Whether `debug` leaves kernels optimised."""
    make_rules: MakeRules = field(default_factory=MakeRules)
    cuda: bool = False
    """Whether files other than `.cuf` are CUDA Fortran too."""
    preprocess: bool | None = None
    module_folder: Path = Path()
    source_flags: list[str] = field(default_factory=list)
    """Flang's flags for reading source: search paths, macros, source form."""
    code_flags: list[str] = field(default_factory=list)
    """Flang's flags that bear on the code of host and CPU kernels alike."""
    c_flags: list[str] = field(default_factory=list)
    """The search paths and macros that C files get."""
    nvidia_libraries: list[str] = field(default_factory=list)
    """Those named by `-l` for which xcuf stands in."""
    links_cxx: bool = False
    host_flushes_to_zero: bool = False
    openmp: bool = False
    openacc: bool = False
    """Whether OpenACC directives count, which makes each of them an error."""
    managed: bool = False
    """Whether host allocatables are in managed memory."""
    unified: bool = False
    """Whether kernels may use any memory of the host."""
    pinned: bool = False
    """Whether host allocatables are in page-locked memory."""
    unix_logicals: bool = False
    """Whether a logical that is used as a number is 1, and any integer but 0 is true."""
    cuda_libraries: list[str] = field(default_factory=list)
    """The names given to `-cudalib`. Without any, it stands for `all`."""
    check: bool = False
    fast_math: bool = False
    """Whether GPU code may use the hardware's approximate functions."""
    flush_to_zero: bool = False
    """Whether GPU code takes subnormal numbers of single precision for zero."""
    max_registers: int | None = None
    fused_multiply_add: bool = True
    """Whether kernels may contract `a*b + c`."""
    wants_gpu: bool = False
    """Whether `-gpu=` was given, which makes it an error to have no GPU code."""
    gpu_choices: list[str] = field(default_factory=list)
    """The words of `-gpu=` and `-cuda=` that the command line has yet to apply."""
    gpu_targets: list[int] = field(default_factory=list)
    """Compute capabilities, such as 80."""
    fibers: bool = False
    """Whether all kernels run on fibers on the CPU, also those that could be loops."""
    scalar_math: bool = False
    own_codegen: bool = False
    all_type_info: bool = False
    verify: bool = False
    passes: list[tuple[str, str | ModulePass]] = field(default_factory=list)
    """The user's own pipelines, each after the name of the point at which it runs."""
    skipped_passes: list[str] = field(default_factory=list)
    gpu_bitcode: Path | None = None
    """Where a module of xcuf's leaves its GPU form, for the files that use it to inline."""
    keep_folder: Path | None = None
    """Where the intermediate files are kept."""
    info: bool = False
    verbose: bool = False
    allows_unknown_flags: bool = False
    as_nvfortran: bool = False
    """Whether to tell sources and build systems that this is nvfortran."""
    question: str | None = None
    """What to print in place of building."""
    warnings: list[str] = field(default_factory=list)
    """About the flags."""

    @property
    def library_folders(self) -> list[Path]:
        """Those of `-L`."""
        return [Path(word[2:]) for word in map(str, self.inputs) if word.startswith("-L")]

    @property
    def sources(self) -> list[Path]:
        return [path for path in self.inputs if isinstance(path, Path) and is_source(path)]

    @property
    def host_level(self) -> int:
        return self.level or 0

    @property
    def device_level(self) -> int:
        """As with NVIDIA's compilers, kernels are optimised unless the user says otherwise."""
        if self.level is None:
            return 0 if self.debug and not self.keeps_levels else 2
        return self.level

    @property
    def processor(self) -> str | None:
        """The one that `-march` names."""
        flags = (flag for flag in reversed(self.code_flags) if flag.startswith("-march="))
        return next((flag.partition("=")[2] for flag in flags), None)

    @property
    def has_cpu_versions(self) -> bool:
        """Whether kernels are compiled for several processors."""
        is_off = self.fibers or self.check or "cpu-multiversion" in self.skipped_passes
        return self.device_level > 1 and self.processor is None and not is_off

    @property
    def vector_math(self) -> bool:
        """LLVM calls glibc's functions for AVX2 from any code, so the kernels' must be for AVX2."""
        if self.scalar_math or self.device_level < 2:
            return False
        return self.has_cpu_versions or has_avx2(self.processor or "")

    def is_cuda(self, source: Path) -> bool:
        return self.cuda or source.suffix.lower() in (".cuf", *IR)


def is_fortran(path: Path) -> bool:
    return path.suffix.lower() in FREE_FORM + FIXED_FORM


def is_ir(path: Path) -> bool:
    return path.suffix in IR


def is_source(path: Path) -> bool:
    return is_fortran(path) or is_ir(path) or path.suffix in C_FAMILY
