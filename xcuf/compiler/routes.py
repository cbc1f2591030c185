"""The compiler's route from FIR to each form of a file's code, pass by pass.

    raising - prepare - lower - split -+- host
                                       +- device -+- cpu
                                                  +- gpu
                                                  +- check

Flang's code generator takes each form from there. With `--codegen=xcuf`, `flatten` and `llvm` do.
`--pass=before-NAME:...` and `--pass=after-NAME:...` take the name of a route or of a pass.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from xcuf.compiler.options import Options
from xcuf.compiler.processors import has_all_vector_functions, has_slow_gathers, widest_level


@dataclass(frozen=True)
class Unit:
    """One source file, and the symbols by which the forms of its code find each other."""

    source: Path
    image: str
    """The runtime's table of the device code."""
    ptx: str
    """The text of the GPU form."""
    device_components: tuple[str, ...] = ()
    part: int = 0
    """Of the CPU form, which a large file has in several."""


class Step:
    """A pass by its name, with its options. It runs if `when` is true."""

    def __init__(self, name: str, /, when: bool = True, **options: Any) -> None:
        self.name = name
        self.when = when
        self.options = options


def raising() -> list[Step]:
    """From the HLFIR of standardised source to cuf ops. Flang then lowers the rest to FIR."""
    return [
        Step("drop-unused-declarations"),
        Step("raise-attributes"),
        Step("raise-kernel-loops"),
        Step("raise-launches"),
        Step("raise-storage"),
        Step("raise-allocations"),
        Step("raise-reductions"),
        Step("raise-transfers"),
        Step("pass-device-pointers"),
        Step("verify-device-calls"),
        Step("adapt-external-calls"),
    ]


def prepare(options: Options, unit: Unit) -> list[Step]:
    """Tidies the front end's FIR. The result still has its cuf ops: `--emit=cuf`."""
    is_cuda = options.is_cuda(unit.source)
    return [
        Step("drop-unused-declarations"),
        Step("allow-unsigned-wrap"),
        Step("mark-device-components", when=is_cuda, components=unit.device_components),
    ]


def lower(options: Options, unit: Unit) -> list[Step]:
    """To calls of the runtime, and a `gpu.module` with the device code: `--emit=fir`."""
    return [
        Step("guess-block-widths"),
        Step("check-kernel-loops", when=options.check),
        Step(
            "cuf-outline-kernel-loops",
            declare_variables=options.debug and not options.device_level,
            host_memory="unified"
            if options.unified
            else "managed"
            if options.managed
            else "separate",
        ),
        Step("cuf-predefined-var-to-gpu"),
        Step("cuf-transform-device-func", keep_attributes=True),
        Step("cuf-function-rewrite"),
        Step("cuf-device-global"),
        Step("cuf-compute-shared-memory", layout="per-variable"),
        Step("cuf-allocation-convert"),
        Step("cuf-sink-module-variables"),
        Step("cuf-convert"),
        Step("cuf-launch-attach-attr"),
        Step("cuf-add-constructor"),
        Step("cuf-register-specializations"),
        Step("cuf-gpu-convert-to-llvm"),
    ]


def split(options: Options, unit: Unit) -> list[Step]:
    """To two modules that do not refer to each other, the device's inside the host's."""
    return [
        Step("lower-registration", image=unit.image),
        Step("split-device-module"),
        Step("partition-kernels", when=not options.check, image=unit.image),
    ]


def host(options: Options, unit: Unit) -> list[Step]:
    """The host's form."""
    return [
        Step("select-module", side="host"),
        # For the host's form of `attributes(host, device)` procedures.
        Step("raise-device-ops"),
        Step("lower-cache-hints"),
        Step("check-host-accesses", when=options.check),
        Step("check-host-calls", when=options.check),
        Step("cpu-lower-intrinsics", on_device=False),
        Step("strip-cuda"),
    ]


def device(options: Options, unit: Unit) -> list[Step]:
    """What every form of the device code starts with."""
    return [
        Step("select-module", side="device"),
        Step("raise-device-ops"),
        Step("forward-temporaries", when=options.device_level > 0 and not options.check),
    ]


def cpu(options: Options, unit: Unit) -> list[Step]:
    """Device code for the processor that the host code runs on. It also holds the image."""
    # Without optimisation, a debugger should find one thread in the code as it was written.
    has_loops = options.device_level > 0 and not options.fibers
    return [
        Step("select-part", part=unit.part),
        Step("measure-kernels"),
        Step("lower-cache-hints"),
        Step("cpu-warp-in-step", scalars=not has_loops),
        Step("cpu-summarize-procedures"),
        Step("cpu-loop-form", when=has_loops),
        Step("infer-warp-masks"),
        Step("cpu-thread-form"),
        Step("cpu-debug-variables", when=options.debug and not options.device_level),
        Step("cpu-shared-memory"),
        Step("cpu-order-print"),
        Step("cpu-lower-intrinsics"),
        Step("build-image", symbol=unit.image, source=str(unit.source), ptx=unit.ptx),
        Step("cpu-link-names", keep=unit.image),
        Step("cpu-record-prototypes"),
        Step("cpu-vector-math", when=options.vector_math and has_all_vector_functions()),
        Step("cpu-multiversion", when=options.has_cpu_versions, level=widest_level()),
        Step("cpu-avoid-gathers", when=has_loops and has_slow_gathers(options.processor)),
        Step("strip-cuda", contract=options.fused_multiply_add),
    ]


def gpu(options: Options, unit: Unit) -> list[Step]:
    """Device code for NVIDIA's GPUs."""
    return [
        Step("nvptx-specialize-kernels"),
        # Code for one GPU also runs on all newer ones.
        Step(
            "gpu-to-nvptx",
            capability=min(options.gpu_targets, default=None),
            max_registers=options.max_registers,
            fast_math=options.fast_math,
            flush_to_zero=options.flush_to_zero or options.fast_math,
        ),
        Step("strip-cuda", contract=options.fused_multiply_add, keep_address_spaces=True),
    ]


def check(options: Options, unit: Unit) -> list[Step]:
    """With `--check`, the only form of the device code. Each thread stays a fiber."""
    return [
        Step("measure-kernels"),
        Step("lower-cache-hints"),
        Step("check-synchronization"),
        Step("cpu-warp-in-step"),
        Step("cpu-thread-form"),
        Step("cpu-debug-variables", when=options.debug and not options.device_level),
        # After the passes that follow addresses to their variables, since a check hides that.
        Step("check-device-accesses"),
        Step("cpu-shared-memory"),
        Step("cpu-order-print"),
        Step("cpu-lower-intrinsics"),
        Step("build-image", symbol=unit.image, source=str(unit.source)),
        Step("cpu-link-names", keep=unit.image),
        Step("cpu-record-prototypes"),
        Step("strip-cuda", contract=options.fused_multiply_add),
    ]


def flatten(debug: bool) -> list[Step]:
    """`--codegen=xcuf`: to branches, and to fircg's ops."""
    return [
        Step("cfg-conversion"),
        Step("cg-rewrite", preserve_declare=debug),
    ]


def llvm(is_optimised: bool) -> list[Step]:
    """`--codegen=xcuf`: to the llvm dialect."""
    return [
        Step(
            "fir-to-llvm-ir",
            apply_tbaa=is_optimised,
            managed_descriptors=False,  # The compiler's launches pass descriptors by value.
            type_descriptors_renamed_for_assembly=True,
        ),
    ]


ROUTES: dict[str, Callable[..., list[Step]]] = {
    route.__name__: route
    for route in (raising, prepare, lower, split, host, device, cpu, gpu, check, flatten, llvm)
}
