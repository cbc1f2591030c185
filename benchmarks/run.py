"""Measures the figures of docs/performance.md, and prints them as its tables."""

import argparse
import os
import shutil
import sysconfig
from importlib import import_module
from pathlib import Path

SUITES = {"ir": "IR handling", "kernels": "Kernels on the CPU"}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=SUITES, help="run one suite")
    only = parser.parse_args().only

    if (flang := shutil.which(os.environ.get("XCUF_FLANG", "flang-22"))) is None:
        raise SystemExit("the benchmarks need Flang 22: apt install flang-22 libomp-22-dev")
    tools = [sysconfig.get_path("scripts"), str(Path(flang).resolve().parent)]
    os.environ["PATH"] = os.pathsep.join([*tools, os.environ["PATH"]])

    for suite in [only] if only else SUITES:
        figures = import_module(suite).measure()
        print(f"| {SUITES[suite]} | Ratio | Target |\n|---|---|---|")
        for name, ratio, target in figures:
            print(f"| {name} | {ratio:.2f} | {target:g} |")
        print(flush=True)


if __name__ == "__main__":
    main()
