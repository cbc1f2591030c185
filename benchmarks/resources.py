"""What the GPU form of a kernel takes, beside its twin in CUDA C. This needs no GPU."""

import re
import subprocess
import tempfile
from pathlib import Path
from typing import NamedTuple

TWINS = sorted((Path(__file__).parent / "programs").glob("*.cu"))

_GENERIC_ACCESS = re.compile(r"\b(?:ld|st|atom|red)\.(?!\S*(?:global|shared|local|const|param))")


class Resources(NamedTuple):
    registers: int
    local_bytes: int
    """The stack frame, which includes any spills."""
    generic_accesses: int


def _resources(compiler: list[str | Path], folder: Path) -> Resources:
    ptx = folder / "kernel.ptx"
    subprocess.run([*compiler, "-o", ptx], cwd=folder, check=True)
    assembler = ["ptxas", "-v", "-arch=sm_90", ptx, "-o", folder / "kernel.cubin"]
    report = subprocess.run(assembler, check=True, capture_output=True, text=True).stderr
    registers, frames = (re.findall(rf"(\d+) {what}", report) for what in ("regis", "bytes stack"))
    generic = _GENERIC_ACCESS.findall(ptx.read_text())
    return Resources(int(*registers), sum(map(int, frames)), len(generic))


def compare(twin: Path) -> tuple[Resources, Resources]:
    """xcuf's figures, and nvcc's."""
    with tempfile.TemporaryDirectory() as folder:
        return (
            _resources(["xcuf", "-gpu=cc90", "--emit=ptx", twin.with_suffix(".cuf")], Path(folder)),
            _resources(["nvcc", "-O3", "-arch=sm_90", "-ptx", twin], Path(folder)),
        )


def table() -> str:
    rows = ["| xcuf / nvcc | Registers | Local bytes | Generic accesses |", "|---|---|---|---|"]
    for twin in TWINS:
        cells = (f"{ours} / {theirs}" for ours, theirs in zip(*compare(twin), strict=True))
        rows.append(f"| `{twin.stem}` | {' | '.join(cells)} |")
    return "\n".join(rows)
