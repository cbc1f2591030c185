"""Builds the end-to-end programs into a folder that runs on a machine with only a GPU driver."""

import shutil
import sys
import tempfile
from pathlib import Path

from programs_catalog import PROGRAMS
from tool_runs import output_of

HERE = Path(__file__).parent
TWINS = sorted((HERE.parents[1] / "benchmarks" / "programs").glob("*.cu"))


def build_folder(folder, programs, twins):
    for part in ("programs", "benchmarks"):
        (folder / part).mkdir(parents=True, exist_ok=True)
    shutil.copy(HERE / "run_folder.sh", folder / "run")
    with tempfile.TemporaryDirectory() as scratch:
        for program in programs:
            shutil.copy(program.build(Path(scratch), "-O2", "-gpu=ccall"), folder / "programs")
            (folder / "programs" / f"{program}.expected").write_text(program.expected)
        for twin in twins:
            ours = folder / "benchmarks" / twin.stem
            output_of(
                "xcuf", "-O3", "-gpu=ccall", twin.with_suffix(".cuf"), "-o", ours, cwd=scratch
            )
            output_of("nvcc", "-O3", "-arch=compute_75", twin, "-o", ours.with_suffix(".twin"))


if __name__ == "__main__":
    # The benchmarks mean nothing without their twins.
    build_folder(Path(sys.argv[1]).absolute(), PROGRAMS, TWINS if shutil.which("nvcc") else [])
