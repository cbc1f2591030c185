"""Turns IR into machine code, through xcuf's passes or Flang's, for tests to run."""

import ctypes

from tool_runs import output_of

import xcuf

OWN_PASSES = "cfg-conversion,cg-rewrite,fir-to-llvm-ir"


def object_of(text, path, passes=None):
    """Without `passes`, Flang does all of the lowering. With them, it does none."""
    flags = []
    if passes is not None:
        module = xcuf.parse(text)
        xcuf.run_passes(module, passes)
        text, flags = xcuf.to_text(module), ["--code-gen-llvm", "--disable-fir-to-llvmir"]
    source, llvm, result = (path.with_suffix(suffix) for suffix in (".mlir", ".ll", ".o"))
    source.write_text(text)
    output_of("tco", *flags, source, "-o", llvm)
    output_of("flang", "-c", "-fPIC", llvm, "-o", result)
    return result


def library_of(text, path, passes=None):
    output_of("cc", "-shared", object_of(text, path, passes), "-lm", "-o", path.with_suffix(".so"))
    return ctypes.CDLL(str(path.with_suffix(".so")))
