"""Takes one source as far as a stage."""

from __future__ import annotations

import sys
import threading
from collections.abc import Callable
from pathlib import Path

from xcuf.compiler.forking import forked
from xcuf.compiler.options import Stage
from xcuf.compiler.reading import Reading, read
from xcuf.compiler.toolchain import Toolchain
from xcuf.compiler.workspace import CORES, publish, publish_modules
from xcuf.syntax.startup import prepare_process

_LOADING = threading.Lock()


def load_pipeline() -> Callable[[Path, Path, tuple[str, ...], Stage, Toolchain], Path]:
    with _LOADING:
        prepare_process()
        import xcuf.compiler.raising  # noqa: F401
        from xcuf.compiler.pipeline import translate

    return translate


def _read_while_loading(source: Path, stage: Stage, toolchain: Toolchain) -> Reading:
    """Importing xDSL takes as long as reading a small file, and both need Python's one core."""
    workspace = toolchain.workspace
    will_load = source.suffix.lower() == ".cuf" and stage is not Stage.PREPROCESSED
    if not will_load or CORES == 1 or "xdsl" in sys.modules:
        return read(source, stage, toolchain, lambda: workspace.pool.submit(load_pipeline))

    results = forked(workspace, lambda: [read(source, stage, toolchain, lambda: None)])
    job = workspace.pool.submit(next, results)
    load_pipeline()
    from xcuf.compiler.pass_manager import PassManager

    PassManager(toolchain, source).import_passes(until=job)
    return job.result()


def _finish(reading: Reading, source: Path, stage: Stage, toolchain: Toolchain) -> Path:
    translate, fir, on_device = load_pipeline(), reading.file, ()
    if annotations := reading.annotations:
        from xcuf.compiler.raising import raise_to_fir

        fir = raise_to_fir(reading.file, source, annotations, toolchain)
        on_device = tuple(name for name, each in annotations.components.items() if each == "device")
    return fir if stage is Stage.SYNTAX else translate(fir, source, on_device, stage, toolchain)


def compile_source(source: Path, stage: Stage, toolchain: Toolchain, output: str = "") -> Path:
    toolchain.load_flang()
    reading = _read_while_loading(source, stage, toolchain)
    result = reading.file if reading.is_final else _finish(reading, source, stage, toolchain)
    if output == "-":
        sys.stdout.buffer.write(result.read_bytes())
    elif output:
        publish(result, Path(output))
    publish_modules(reading.new_modules, toolchain.options.module_folder)
    return result
