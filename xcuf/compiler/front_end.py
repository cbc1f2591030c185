"""Runs Flang on a source file, and puts what it says into the user's terms."""

from __future__ import annotations

import codecs
import filecmp
import os
import re
import sys
from collections.abc import Sequence
from pathlib import Path

from xcuf.compiler.errors import BuildError, failure
from xcuf.compiler.options import FIXED_FORM
from xcuf.compiler.source_repairs import repair
from xcuf.compiler.toolchain import Toolchain
from xcuf.compiler.workspace import publish, tool_failure

# Below this level, array syntax becomes calls of a runtime that a GPU does not have.
_CUDA_LEVEL = 2

_NVIDIA_MODULES = re.compile(
    r"(?:cublas|cufft|curand|cusparse|cusolver|cutensor|cudnn|nccl|nvshmem|nvml|nvlamath|wmma"
    r"|thrust|openacc|accel_lib|libm|cudalibm)\w*"
)
_MISSING_MODULE = re.compile(
    r"^(.*?:\d+:\d+): error: Cannot \w+ module file for module '(\w+)'", re.M
)
_DIRECTIVE = re.compile(rb"^[ \t]*#[ \t]*(?:if|define|include)", re.M)
_CIRCULAR_SHIFT = re.compile(rb"\b(?:c|eo)shift\b", re.I)


class FrontEnd:
    """Module files are held back until `publish_modules`, so that a failed build writes none."""

    def __init__(self, source: Path, toolchain: Toolchain, runtime_modules: Path) -> None:
        self.source = source
        self.toolchain = toolchain
        self.options = toolchain.options
        self.is_cuda = self.options.is_cuda(source)
        self._text = source.read_bytes()
        self._runtime_modules = runtime_modules
        self._new_modules = toolchain.scratch("")

    def preprocess(self) -> Path:
        return self._run(["-E", "-cpp"], ".i")

    def to_fir(self) -> Path:
        level = self.options.host_level
        flags = ["-emit-fir", *self.toolchain.cpu_flags(max(level, _CUDA_LEVEL * self.is_cuda))]
        flags += ["-mmlir", "--mlir-print-debuginfo"]
        if self.options.openmp:
            flags += ["-mmlir", "--mlir-print-op-generic"]  # xcuf has no omp dialect.
        return self._run(flags, ".fir")

    def to_code(self, suffix: str) -> Path:
        """Plain Fortran, compiled by Flang alone to an object (`.o`) or to LLVM IR (`.ll`)."""
        action = "-emit-obj" if suffix == ".o" else "-emit-llvm"
        flags = [action, *self.toolchain.cpu_flags(self.options.host_level)]
        if _CIRCULAR_SHIFT.search(self._text):
            # Flang's inline shifts claim that a negative offset does not wrap.
            flags += ["-mmlir", "--use-hlfir-intrinsic-ops=false"]
        return self._run(flags, suffix)

    def publish_modules(self) -> None:
        """One that has not changed keeps its time, so `make` does not rebuild its users."""
        for module in self._new_modules.iterdir():
            target = self.options.module_folder / module.name
            if not (target.is_file() and filecmp.cmp(module, target, shallow=False)):
                target.parent.mkdir(parents=True, exist_ok=True)
                publish(module, target)

    def _source_flags(self) -> list[str]:
        options, suffix = self.options, self.source.suffix
        # Without macros, Flang would still obey the directives, and take the wrong branches.
        by_default = not suffix.islower() or _DIRECTIVE.search(self._text) is not None
        preprocess = by_default if options.preprocess is None else options.preprocess
        return [
            "-cpp" if preprocess else "-nocpp",
            "-ffixed-form" if suffix.lower() in FIXED_FORM else "-ffree-form",
            f"-I{options.module_folder}",
            *options.source_flags,
            f"-I{self._runtime_modules}",
            *("-module-dir", os.fspath(self._new_modules)),
            *("-x", "cuda" if self.is_cuda else "f95"),
        ]

    def _run(self, flags: Sequence[str], suffix: str) -> Path:
        output, workspace = (
            self.toolchain.scratch(self.source.stem + suffix),
            self.toolchain.workspace,
        )
        command = self.toolchain.fc1(*self._source_flags(), *flags, "-o", output)
        done = workspace.attempt([*command, self.source])
        text = self._text
        while done.status and (repaired := repair(text, done.stderr)) != text:
            text = repaired
            done = workspace.attempt([*command, f"-I{self.source.parent}", self._stand_in(text)])
        if unknown := re.search("'(.*)' is not a recognized processor", done.stderr):
            raise failure(f"'{unknown[1]}' is not a processor that Flang knows")
        if done.status:
            raise self._explain(tool_failure(command, done))
        sys.stderr.write(done.stderr)
        return output

    def _stand_in(self, text: bytes) -> Path:
        """A temporary file that Flang takes for the source, in messages and debug information."""
        copy = self.toolchain.scratch(self.source.name)
        name = bytes(self.source.absolute()).replace(b'"', b"'")  # The directive has no escapes.
        marker = b'#line 1 "%s"\n' % name
        copy.write_bytes(marker + text.removeprefix(codecs.BOM_UTF8))
        return copy

    def _explain(self, error: BuildError) -> BuildError:
        """One line, for failures whose cause Flang's own messages would bury."""
        for position, module in _MISSING_MODULE.findall(str(error)):
            if _NVIDIA_MODULES.fullmatch(module):
                return BuildError(f"{position}: error: xcuf does not provide the module '{module}'")
        if not self.is_cuda and (found := re.search(r"^(.*: error:) .*cuf\.", str(error), re.M)):
            return BuildError(f"{found[1]} this is CUDA Fortran: compile the file with -cuda")
        return error
