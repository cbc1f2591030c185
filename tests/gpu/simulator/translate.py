"""Replaces a file of PTX with a shared library that runs it on the simulator."""

import math
import re
import subprocess
import sys
import tempfile
from pathlib import Path

import instructions

from xcuf.compiler.ptx.parser import parse
from xcuf.compiler.ptx.syntax import Variable
from xcuf.compiler.ptx.translation import C_FLAGS, Translation

RESERVED_SHARED_BYTES = 1024
RUNTIME = Path(__file__).parents[3] / "xcuf" / "runtime"


class Simulation(Translation):
    def __init__(self):
        super().__init__()
        self.predefined |= instructions.REGISTERS
        self.placing, self.placing_last, self.constant_bytes = [], [], 0

    def place(self, variable):
        name, space, size = self.new_name(), variable.space, variable.size
        self.declarations.append(f"static u64 {name};")
        self.constant_bytes += size * (space == "const")
        placing = self.placing if size else self.placing_last
        placing.append(f"{name} = new_variable(IN_{space}, {size});")
        return name

    def statement(self, opcode, operands):
        return instructions.statement(opcode, operands) or super().statement(opcode, operands)

    def export(self, item, address, resources):
        """The record that the driver looks up."""
        if isinstance(item, Variable):
            if item.linkage and item.space != "shared":
                yield f"u64 variable_{item.name}[2] = {{0, {item.size}}};"
                self.initialization.append(
                    f"variable_{item.name}[0] = to_generic(IN_{item.space}, {address});"
                )
        elif item.is_kernel:
            threads = math.prod(item.directives.get("maxntid", [1024]))
            cluster = ", ".join(map(str, item.directives.get("reqnctapercluster", [])))
            sizes = ", ".join(str(each.size) for each in item.parameters)
            yield (
                f"const kernel kernel_{item.name} = {{{address}, {resources[item.name]}, "
                f"{self.constant_bytes}, {threads}, {{{cluster}}}, {len(item.parameters)}, "
                f"{{{sizes}}}}};"
            )

    def text(self, resources):
        records = [
            line for each in self.addresses.items() for line in self.export(*each, resources)
        ]
        start = "__attribute__((constructor)) static void load(void) {"
        loading = [start, *self.placing, *self.placing_last, *self.initialization, "}"]
        code = [*self.declarations, *self.definitions]
        return "\n".join(['#include "machine.h"', *code, *records, *loading])


def resources_of(texts, most_registers):
    """Does what the driver does with the PTX. Gives each kernel's registers, and its bytes of local
    and of shared memory."""
    targets = (int(each) for text in texts for each in re.findall(r"\.target sm_(\d+)", text))
    architecture = f"-arch=sm_{max(90, *targets)}"
    with tempfile.TemporaryDirectory() as folder:
        objects = [f"{folder}/{number}.cubin" for number in range(len(texts))]
        for text, path in zip(texts, objects, strict=True):
            Path(f"{path}.ptx").write_text(text)
            flags = "-c", "-w", architecture, f"-maxrregcount={most_registers}"
            subprocess.run(["ptxas", *flags, f"{path}.ptx", "-o", path], check=True)
        link = ["nvlink", "-v", architecture, *objects, "-o", f"{folder}/linked.cubin"]
        done = subprocess.run(link, capture_output=True, text=True, check=False)
    if done.returncode:
        sys.exit(done.stderr)
    usage = r"for '(\S+)':.*?(\d+) registers.*?(\d+) stack, (\d+) bytes smem"
    return {
        name: f"{registers}, {local}, {max(int(shared) - RESERVED_SHARED_BYTES, 0)}"
        for name, registers, local, shared in re.findall(usage, done.stderr, re.S)
    }


def unpack(found):
    from xcuf.compiler.libraries.cuda_c.fatbins import best_ptx

    return best_ptx(bytes.fromhex(found[1])).text


def main(path, driver, most_registers):
    joined = re.sub(r"(?m)^\.fatbin (\w+)", unpack, Path(path).read_text())
    texts = re.split(r"(?m)^(?=\.version )", joined)[1:]
    resources, simulation = resources_of(texts, most_registers), Simulation()
    simulation.link([parse(text) for text in texts])
    includes = "-I", Path(__file__).parent, "-I", RUNTIME
    command = [
        "cc",
        "-shared",
        *C_FLAGS,
        *includes,
        "-xc",
        "-",
        "-o",
        path,
        "-lm",
        "-xnone",
        driver,
    ]
    subprocess.run(command, input=simulation.text(resources), text=True, check=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
