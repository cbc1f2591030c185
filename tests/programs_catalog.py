"""The end-to-end programs of `tests/programs`, and how to build and run one.

A program is `NAME.cuf`, or a folder `NAME` whose files are compiled in sorted order. It has to
print `NAME.expected`.
"""

import os
from dataclasses import dataclass
from pathlib import Path

from tool_runs import output_of

FOLDER = Path(__file__).parent / "programs"


@dataclass(frozen=True)
class Program:
    name: str

    def __str__(self):
        return self.name

    @property
    def sources(self):
        folder = FOLDER / self.name
        return sorted(folder.iterdir()) if folder.is_dir() else [FOLDER / f"{self.name}.cuf"]

    @property
    def expected(self):
        return (FOLDER / f"{self.name}.expected").read_text()

    def build(self, folder, *flags):
        output_of("xcuf", *flags, *self.sources, "-o", self.name, cwd=folder)
        return folder / self.name

    def output(self, folder, *flags, device="cpu"):
        """What the program prints when it is built in `folder` with these flags."""
        return output_of(self.build(folder, *flags), env=os.environ | {"XCUF_DEVICE": device})


PROGRAMS = [Program(path.stem) for path in sorted(FOLDER.glob("*.expected"))]
