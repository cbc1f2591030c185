"""Whatever Flang emits for the procedures of its CUDA modules is printed back unchanged."""

import re
import shutil
from pathlib import Path

import pytest
from tool_runs import fir_opt, output_of

import xcuf

pytestmark = pytest.mark.flang

INTERFACE = re.compile(
    r"^(?:\w+ )*attributes\([\w,]+\) (?:\w+ )*?(function|subroutine) (\w+)\(([\w,]*)\)(.*?)^end$",
    re.MULTILINE | re.DOTALL,
)
ENTITY = re.compile(r"^(\w+\(\w+\))[^:\n]*::(\w+)(\(.*\))?$", re.MULTILINE)


def callers(module):
    """A kernel for each procedure that the module file declares, which calls it once."""
    include = Path(shutil.which("fir-opt")).resolve().parents[1] / "include" / "flang"
    text = (include / f"{module}.mod").read_text(encoding="utf-8-sig")
    interfaces = INTERFACE.findall(text)
    assert len(interfaces) == len(re.findall(r"attributes\((?:host,)?device\) \w+ \w+", text))
    for number, (kind, name, dummies, rest) in enumerate(interfaces):
        shared = re.findall(r"attributes\(shared\) (\w+)", rest)
        result = re.search(r"result\((\w+)\)", rest)
        lines = [f"attributes(global) subroutine caller{number}()", f"use {module}"]
        for type, entity, shape in ENTITY.findall(rest):
            attribute = ", shared" if entity in shared else ""
            lines.append(f"{type}{attribute} :: v_{entity}{shape.replace('*', '4')}")
        call = f"{name}({','.join(f'v_{dummy}' for dummy in dummies.split(',') if dummy)})"
        target = result[1] if result else name
        lines += [f"call {call}" if kind == "subroutine" else f"v_{target} = {call}", "end"]
        yield "\n".join(lines)


@pytest.mark.parametrize("stage", ["hlfir", "fir"])
@pytest.mark.parametrize("module", ["cudadevice", "cooperative_groups"])
def test_calls_of_every_procedure(module, stage, tmp_path):
    (tmp_path / "calls.cuf").write_text("\n".join(callers(module)) + "\n")
    lean = ("-mmlir", "-skip-external-rtti-definition")
    text = output_of("flang", "-fc1", f"-emit-{stage}", *lean, "calls.cuf", "-o", "-", cwd=tmp_path)
    assert "nvvm." in text
    expected = fir_opt(text)
    assert xcuf.to_text(xcuf.parse(text)) == expected
    assert xcuf.to_text(xcuf.parse(fir_opt(text, "--mlir-print-op-generic"))) == expected
