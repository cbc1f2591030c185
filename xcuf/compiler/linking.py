"""Links programs and shared libraries, and tells other linkers how to."""

from __future__ import annotations

import os
import re
import shlex
import sys
from pathlib import Path

from xcuf.compiler import libraries
from xcuf.compiler.errors import BuildError
from xcuf.compiler.options import CXX, Options
from xcuf.compiler.runtime_cache import runtime_libraries
from xcuf.compiler.toolchain import Toolchain
from xcuf.compiler.workspace import Command, publish, tool_failure

_HINTS = {
    r"_QM\w+EXdtX": (
        "a derived type's descriptor is missing. If Flang compiled its module without xcuf, "
        "compile the files that use it with --all-type-info."
    ),
    r"\S+\.device": (
        "a name that ends in .device is the device's copy of a procedure or a variable. "
        "Compile the file that defines it as CUDA Fortran, and link it."
    ),
    r"(cublas|cufft|curand|cusolver|cusparse)\w+": (
        "xcuf does not provide this routine of NVIDIA's libraries; docs/libraries.md lists those "
        "that it does."
    ),
}


def _nvidia_libraries(options: Options) -> list[str]:
    """Those of the user's that are installed, for what xcuf's runtime has left undefined."""
    others = [*os.environ.get("LIBRARY_PATH", "").split(":"), "/usr/lib/x86_64-linux-gnu"]
    folders = [*options.library_folders, *others]
    found = [
        f"-l{name}"
        for name in options.nvidia_libraries
        if any(Path(f, f"lib{name}{kind}").exists() for f in folders for kind in (".so", ".a"))
    ]
    return ["-Wl,--push-state,--as-needed", *found, "-Wl,--pop-state"] if found else []


def _command(toolchain: Toolchain, inputs: Command) -> list[str | Path]:
    options = toolchain.options
    command = [toolchain.flang, *inputs, *["-Wl,-Bdynamic"] * ("-Wl,-Bstatic" in inputs)]
    command += [*libraries.link_inputs(toolchain, inputs), *runtime_libraries(toolchain)]
    command += [*_nvidia_libraries(options), "-lpthread", "-ldl"]
    if options.links_cxx or any(source.suffix in CXX for source in options.sources):
        command.append("-lstdc++")
    if options.openmp:
        command += ["-fopenmp", f"-Wl,-rpath,{toolchain.library_folder}"]
    if options.unified:
        command.insert(1, "-Wl,-u,xcuf_unified_memory")
    if options.host_flushes_to_zero:
        command.append("-ffast-math")  # Adds a constructor that sets the processor's mode.
    return command


def link(toolchain: Toolchain, inputs: Command) -> None:
    options, draft = toolchain.options, toolchain.scratch("a.out")
    # CMake and Autoconf learn what a Fortran program needs from the linker's line under `-v`.
    command = [*_command(toolchain, inputs), *["-v"] * options.verbose, "-o", draft]
    done = toolchain.workspace.attempt(command)
    sys.stdout.write(done.stdout)
    if done.status:
        notes = (
            f"xcuf: note: {hint}"
            for symbol, hint in _HINTS.items()
            if re.search(f"undefined (reference to .|symbol: ){symbol}", done.stderr)
        )
        raise BuildError("\n".join([str(tool_failure(command, done)), *notes]))
    sys.stderr.write(done.stderr)
    if draft.exists():  # The linker may only have been asked for its version.
        publish(draft, Path(options.output or "a.out"))


def link_flags(toolchain: Toolchain) -> list[str]:
    """What a C or C++ compiler needs after the objects, to link as `link` does."""
    flang, *words = _command(toolchain, toolchain.options.inputs)
    flags = [str(word) for word in words if word != "-fopenmp"]
    own = [flang, "-###", *["-fopenmp"] * toolchain.options.openmp, os.devnull]
    line = shlex.split(toolchain.run(own).stderr.splitlines()[-1])
    prefix = f"-L{toolchain.library_folder}"
    flags += dict.fromkeys(word for word in line if word.startswith(prefix))
    return flags + [w for w in line if w.startswith("-l") and w not in ("-lc", "-lgcc", "-lgcc_s")]
