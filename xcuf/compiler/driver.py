"""Takes each input as far as the options say, and links."""

from __future__ import annotations

import re
import sys
import threading
from collections.abc import Callable
from pathlib import Path

from xcuf.compiler.errors import failure
from xcuf.compiler.front_end import FrontEnd
from xcuf.compiler.options import Options, Stage, is_fortran
from xcuf.compiler.runtime_cache import Runtime
from xcuf.compiler.toolchain import Toolchain
from xcuf.compiler.workspace import Workspace, publish
from xcuf.syntax.startup import prepare_process

_LOADING = threading.Lock()

# `nuw` marks the arithmetic that the pipeline has to repair.
_NEEDS_PIPELINE = re.compile(rb"cuf\.|nvvm\.|__builtin_threadidx|nuw>")


def build(options: Options) -> None:
    with Workspace(options.verbose) as workspace:
        if any(source.suffix.lower() == ".cuf" for source in options.sources):
            workspace.pool.submit(_load_pipeline)  # While Flang parses.
        toolchain = Toolchain(options, workspace)
        runtime = Runtime(toolchain)
        if options.stage is not Stage.PROGRAM:
            for source in options.sources:
                _compile(source, toolchain, runtime, _output_of(source, options))
            return
        inputs = [
            _compile(each, toolchain, runtime)
            if isinstance(each, Path) and is_fortran(each)
            else each
            for each in options.inputs
        ]
        publish(toolchain.link(inputs, runtime.libraries()), Path(options.output or "a.out"))


def _load_pipeline() -> Callable[[Path, Path, tuple[str, ...], Stage, Toolchain], Path]:
    with _LOADING:
        prepare_process()
        from xcuf.compiler.pipeline import translate

    return translate


def _output_of(source: Path, options: Options) -> str:
    is_text = options.stage is Stage.PREPROCESSED
    return options.output or ("-" if is_text else f"{source.stem}.{options.stage}")


def _compile(source: Path, toolchain: Toolchain, runtime: Runtime, output: str = "") -> Path:
    front_end = FrontEnd(source, toolchain, runtime.modules())
    result = _translate(front_end, toolchain)
    if output == "-":
        sys.stdout.buffer.write(result.read_bytes())
    elif output:
        publish(result, Path(output))
    front_end.publish_modules()
    return result


def _translate(front_end: FrontEnd, toolchain: Toolchain) -> Path:
    options = toolchain.options
    stage = Stage.OBJECT if options.stage is Stage.PROGRAM else options.stage
    if stage is Stage.PREPROCESSED:
        return front_end.preprocess()
    if stage is Stage.PTX and not front_end.is_cuda:
        raise failure(f"{front_end.source} is not CUDA Fortran, so it has no PTX")
    flang_suffices = stage in (Stage.OBJECT, Stage.LLVM) and not options.own_codegen
    if flang_suffices and not front_end.is_cuda:
        return front_end.to_code(f".{stage}")
    fir = front_end.to_fir()
    text = fir.read_bytes()
    components = front_end.device_components(text)
    if flang_suffices and not components and not _NEEDS_PIPELINE.search(text):
        return toolchain.generate(fir, toolchain.cpu_flags(options.host_level), f".{stage}")
    return _load_pipeline()(fir, front_end.source, components, stage, toolchain)
