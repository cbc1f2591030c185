"""Checks that a file prints back as itself, directly and by way of the generic form.

Lines that hold only a comment, and blank lines, do not count.
"""

import difflib
import sys
from pathlib import Path

import xcuf


def significant_lines(text):
    return [
        line for line in text.splitlines() if line.strip() and not line.lstrip().startswith("//")
    ]


def differences(path):
    for piece in Path(path).read_text(encoding="utf-8").split("// -----"):
        module = xcuf.parse(piece, path)
        from_generic = xcuf.parse(xcuf.to_text(module, generic=True), "generic form")
        for label, printed in (("custom", module), ("generic", from_generic)):
            want, got = significant_lines(piece), significant_lines(xcuf.to_text(printed))
            yield from difflib.unified_diff(want, got, path, label, lineterm="", n=0)


if __name__ == "__main__":
    sys.exit("\n".join(differences(sys.argv[1])) or None)
