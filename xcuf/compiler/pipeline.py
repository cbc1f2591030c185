"""From the FIR of one source file to its object file, along the routes of `routes.py`."""

from __future__ import annotations

import hashlib
import sys
from collections.abc import Callable, Iterable
from concurrent.futures import Future
from dataclasses import replace
from functools import partial
from pathlib import Path

from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import Block

from xcuf.analysis.device_module import is_exported, is_in_llvm_dialect
from xcuf.analysis.parts import count_parts, image_of_part, members_of
from xcuf.analysis.traversal import walk
from xcuf.compiler.back_ends import BackEnd, Check, Cpu, Host
from xcuf.compiler.forking import forked_map
from xcuf.compiler.gpu_back_end import Gpu, libdevice_for
from xcuf.compiler.options import Stage, is_ir
from xcuf.compiler.pass_manager import PassManager, diagnosed
from xcuf.compiler.plain_code import plain_functions
from xcuf.compiler.report import fiber_report, kernel_loop_report, shared_memory_report
from xcuf.compiler.routes import ROUTES, Unit
from xcuf.compiler.runtime_cache import runtime_libraries
from xcuf.compiler.toolchain import Toolchain
from xcuf.compiler.workspace import CORES
from xcuf.dialects import cuf
from xcuf.syntax.deferred import Deferral
from xcuf.syntax.diagnostics import XcufError, read_source
from xcuf.syntax.symbols import SymbolTables, symbol_name
from xcuf.transforms.device.select_module import take_device_module

_IMAGE = "xcuf.image."


def translate(
    fir: Path, source: Path, device_components: tuple[str, ...], stage: Stage, toolchain: Toolchain
) -> Path:
    """Gives the temporary file that holds what `stage` asks for. `fir` may be `source` itself."""
    key = hashlib.sha256(fir.read_bytes()).hexdigest()[:16]
    unit = Unit(source, _IMAGE + key, f"xcuf.ptx.{key}", device_components)
    with diagnosed(source):
        return _Pipeline(toolchain, unit, stage).translate(fir)


class _Pipeline:
    def __init__(self, toolchain: Toolchain, unit: Unit, stage: Stage) -> None:
        self.toolchain = toolchain
        self.options = toolchain.options
        self.unit = unit
        self.stage = stage
        self.manager = PassManager(toolchain, unit.source)
        self.deferral = Deferral("", ())

    def read(self, fir: Path) -> ModuleOp:
        """Host code that holds nothing of CUDA is not parsed, unless someone is to see it."""
        options, text = self.options, read_source(fir)
        is_final = self.stage not in (Stage.CUF, Stage.FIR)
        if is_final and not (self.manager.is_watched or options.check or is_ir(self.unit.source)):
            self.deferral = Deferral(text, plain_functions(text, self.unit.device_components))
            text = self.deferral.text
        return self.manager.read(fir, text)

    def translate(self, fir: Path) -> Path:
        manager, source = self.manager, self.unit.source
        module, state = self.read(manager.keep(fir, "input")), "input"
        if symbol_name(module) == cuf.DEVICE_MODULE:
            raise XcufError("this is device code alone; build from the IR of the route 'split'")
        if not is_ir(source):
            state = self.run(module, "prepare", state)
        if self.stage is Stage.CUF:
            return manager.write(manager.text(module), state)

        # IR that `--emit=fir` wrote has its constructor already.
        is_llvm = is_ir(source) and is_in_llvm_dialect(module)
        is_lowered = is_llvm or cuf.CONSTRUCTOR in SymbolTables().table(module)
        if self.options.is_cuda(source) and not is_lowered:
            self.report(shared_memory_report(module))
            state = self.run(module, "lower", state)
            self.report(kernel_loop_report(module))
        if self.stage is Stage.FIR:
            return manager.write(manager.text(module, self.options.debug), state)

        # IR that has been split names its image already.
        if images := [name for name in SymbolTables().table(module) if name.startswith(_IMAGE)]:
            self.unit = replace(self.unit, image=min(images))
            manager.keep(fir, "split")
        else:
            self.run(module, "split", state)
        device = take_device_module(module)
        return (self.compile_llvm if is_llvm else self.compile_forms)(module, device)

    def compile_llvm(self, host: ModuleOp, device: ModuleOp) -> Path:
        """For input in the llvm dialect. Of that, only the host code can be compiled."""
        from xcuf.compiler.codegen import llvm_text

        if self.stage is Stage.PTX or (
            self.stage is Stage.OBJECT and any(map(is_exported, walk(device)))
        ):
            raise XcufError("device code can be compiled from FIR, but not from the llvm dialect")
        text = llvm_text(self.manager.write(self.manager.text(host), "host"), host, self.toolchain)
        return Host(self.toolchain, self.unit).generate(text, self.stage)

    def compile_forms(self, host: ModuleOp, device: ModuleOp) -> Path:
        """Each form is lowered while Flang compiles those before it, so the slowest goes first."""
        toolchain, stage = self.toolchain, self.stage
        if device.body.block.is_empty and stage is not Stage.PTX:
            return self.start_host(host).result()
        self.run(device := ModuleOp([device]), "device", "split")
        if stage is Stage.PTX:
            return self.start_gpu(device)()[0]
        on_cpu, on_host = self.start_cpu(device), self.start_host(host)
        toolchain.workspace.wait_for_core()
        has_gpu_form = stage is Stage.OBJECT and not self.options.check
        finish_gpu = self.start_gpu(device) if has_gpu_form else list[Path]
        if self.options.stage is Stage.PROGRAM:
            runtime_libraries(toolchain)  # Now, while there is nothing else to do.
        jobs = [on_host, *on_cpu]
        return toolchain.merge([*(job.result() for job in jobs), *finish_gpu()])

    def start_cpu(self, device: ModuleOp) -> Iterable[Future[Path]]:
        """Leaves `device` as it is. The parts are lowered in other processes."""
        back_end = (Check if self.options.check else Cpu)(self.toolchain, self.unit)
        parts, options = range(count_parts(device)), self.options
        # What is printed or kept has to come in order, from this process.
        is_here = self.manager.is_watched or options.verbose or options.info or CORES == 1

        def lower(part: int) -> tuple[Path, str]:
            module = device
            if is_here or len(parts) > 1:
                module = device.clone_without_regions()
                module.body.add_block(Block(op.clone() for op in members_of(device, part)))
            unit = replace(self.unit, image=image_of_part(self.unit.image, part), part=part)
            state = f"{back_end.name}-{part}" if part else back_end.name
            steps = ROUTES[back_end.name](options, unit)
            with diagnosed(unit.source):  # Other errors may hold IR, which cannot be sent.
                self.manager.run(module, back_end.name, steps, "device", state)
                self.report(fiber_report(module))
                return self.manager.write(self.manager.text(module), state), state

        if is_here:
            return [self.generate(back_end, *lower(part)) for part in parts]
        lowered = forked_map(self.toolchain.workspace, lower, parts)
        if len(parts) > 1 or options.own_codegen:
            return (self.generate(back_end, *each) for each in lowered)
        # This is the longest way. A job that waits for it keeps the others from taking its core.
        pool = self.toolchain.workspace.pool
        return [pool.submit(lambda: back_end.generate(next(lowered)[0], self.stage))]

    def run(self, module: ModuleOp, route: str, state: str) -> str:
        self.manager.run(module, route, ROUTES[route](self.options, self.unit), state)
        return route

    def report(self, lines: Iterable[str]) -> None:
        if self.options.info:
            sys.stderr.writelines(lines)

    def start_host(self, module: ModuleOp) -> Future[Path]:
        self.run(module, "host", "split")
        ir = self.manager.write(self.deferral.restore(self.manager.text(module)), "host")
        return self.generate(Host(self.toolchain, self.unit), ir, "host")

    def generate(self, back_end: BackEnd, ir: Path, state: str) -> Future[Path]:
        if self.options.own_codegen:
            from xcuf.compiler.codegen import lower_to_llvm

            ir = lower_to_llvm(ir, state, back_end.flags(), self.manager)
            self.toolchain.workspace.keep(ir)
        return self.toolchain.workspace.pool.submit(back_end.generate, ir, self.stage)

    def start_gpu(self, module: ModuleOp) -> Callable[[], list[Path]]:
        """The result waits for the GPU form, if the file gets one."""
        if (libdevice := libdevice_for(self.options)) is None:
            return list
        gpu = Gpu(self.toolchain, self.unit, libdevice)
        try:
            self.run(module, gpu.name, "device")
        except XcufError as error:
            return partial(gpu.give_up, error)
        gpu.prepare(module)
        ir = self.manager.write(self.manager.text(module), gpu.name)
        return partial(gpu.finish, self.generate(gpu, ir, gpu.name))
