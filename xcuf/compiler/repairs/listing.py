"""Preprocessed Fortran as a list of statements, with just enough syntax to edit them."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache

from xcuf.compiler.errors import BuildError

FILLER = "~"
PARENTHESES = rf"\({FILLER}*\)"
"""A pair of parentheses in an outline."""
STRING = r"""'[^']*'|"[^"]*\""""
DESIGNATOR = rf"[\w$]+(?:\s*(?:{PARENTHESES}|%\s*[\w$]+))*"

_LINE_MARKER = re.compile(r'#line (?:"(.*)" )?(\d+)(?: "(.*)")?')
_CONTINUATION = re.compile(r"&\n(?: +|![\w$@]+ *)&")
_CONDITIONAL_SENTINEL = re.compile(r"^!(?:@cuf|\$) ", re.I)
_LABEL = re.compile(r"(\d*)\s*(.*)", re.S)

_NAMED = r"(?:\w+\s*:\s*)?"
_OPENERS = {
    "do": rf"{_NAMED}do(?:\s*(?P<label>\d+))?(?:\s*$|\s*,|\s+\w)",
    "masked": rf"{_NAMED}(?:where|forall)\s*{PARENTHESES}$",
    "interface": rf"(?:abstract\s+)?interface\s*(?:\w+\s*(?:{PARENTHESES})?)?$",
    "type": rf"type\s*(?:,[^=]*::|::|\s(?!is\b))\s*\w+\s*(?:{PARENTHESES})?$",
    "program": r"program\s+\w+$",
    "unit": rf"(?:module\s+|submodule\s*{PARENTHESES}\s*)\w+$|block\s*data\b[^=]*$",
    "procedure": rf"(?!end)[\w\s()*{FILLER}]*?\b(?:subroutine|function)\s+[\w$]+[^=]*$",
    "body": r"module\s+procedure\s+\w+$",
}
_CLOSER = (
    r"end\s*(?:$|(?:do|where|forall|interface|type|program|(?:sub)?module|block\s*data"
    r"|subroutine|function|procedure)\b[^=]*$)"
)
_SCOPES = ("program", "unit", "procedure", "body")


@cache
def outline(text: str) -> str:
    """The text with `FILLER` for all that is inside quotes, parentheses or brackets."""
    characters = list(re.sub(STRING, lambda found: f"'{FILLER * (len(found[0]) - 2)}'", text))
    depth = 0
    for index, character in enumerate(characters):
        depth -= character in ")]"
        if depth > 0:
            characters[index] = FILLER
        depth += character in "(["
    return "".join(characters)


def split(text: str, separator: str = ",") -> list[str]:
    """The parts between the separators that are not inside anything."""
    parts = re.finditer(f"[^{separator}]+", outline(text))
    return [part for found in parts if (part := text[found.start() : found.end()].strip())]


@dataclass(eq=False)
class Statement:
    file: str
    line: int
    label: str
    text: str
    before: list[str] = field(default_factory=list)
    """New statements. A jump to the label runs them too."""
    after: list[str] = field(default_factory=list)
    parent: Statement | None = None
    """The first statement of the innermost construct of a known kind around this one."""
    kind: str = ""
    """The key in `_OPENERS` of what this statement opens."""
    body: list[Statement] = field(default_factory=list)
    """What has this statement as its parent. The last one ends the construct."""
    previous: Statement | None = None

    def match(self, pattern: str) -> dict[str, str] | None:
        """If the outline starts with the pattern, the text of each named group."""
        if found := re.match(pattern, outline(self.text), re.I):
            return {name: self.text[slice(*found.span(name))] for name in found.groupdict()}
        return None

    def is_a(self, pattern: str) -> bool:
        return self.match(pattern) is not None

    def ancestors(self) -> Iterator[Statement]:
        statement = self
        while statement := statement.parent:
            yield statement

    def walk(self) -> Iterator[Statement]:
        yield self
        for statement in self.body:
            yield from statement.walk()

    @property
    def scope(self) -> Statement | None:
        """The first statement of the procedure, module or main program around this one."""
        return next((each for each in self.ancestors() if each.kind in _SCOPES), None)

    def error(self, message: str) -> BuildError:
        return BuildError(f"{self.file}:{self.line}:1: error: {message}")

    def __str__(self) -> str:
        return f"{self.label} {'; '.join([*self.before, self.text, *self.after])}"


def _statements(preprocessed: str) -> Iterator[Statement]:
    file, number = "", 1
    for line in re.findall(r"(?:.*&\n)*.*\n", preprocessed):
        if marker := _LINE_MARKER.match(line):
            file, number = marker[1] or marker[3] or file, int(marker[2])
            continue
        text = _CONDITIONAL_SENTINEL.sub("", _CONTINUATION.sub("", line))
        for part in split(text, ";"):
            yield Statement(file, number, *_LABEL.findall(part)[0])
        number += line.count("\n")


def _kind(statement: Statement) -> str:
    kind = next((kind for kind, pattern in _OPENERS.items() if statement.is_a(pattern)), "")
    lists_a_specific = kind == "body" and statement.parent and statement.parent.kind == "interface"
    return "" if lists_a_specific else kind


def _nest(statements: list[Statement]) -> None:
    parent = previous = None
    for statement in statements:
        statement.parent, statement.previous, previous = parent, previous, statement
        if parent:
            parent.body.append(statement)
        while parent and statement.label and _terminal_label(parent) == int(statement.label):
            parent = parent.parent
        if parent is not statement.parent:
            continue
        if statement.is_a(_CLOSER):
            parent = parent and parent.parent
        elif kind := _kind(statement):
            statement.kind, parent = kind, statement


def _terminal_label(loop: Statement) -> int:
    """0 unless this is a DO loop that ends at a label."""
    return int((loop.match(_OPENERS["do"]) or {}).get("label") or 0)


def read(preprocessed: str) -> list[Statement]:
    """`preprocessed` is what `flang -E` or `located` wrote. A main program gets a first line."""
    statements = list(_statements(preprocessed))
    _nest(statements)
    bare = (each for each in statements if not (each.parent or each.kind in _SCOPES))
    if first := next((each for each in bare if not each.text.startswith("!")), None):
        header = Statement(first.file, first.line, "", "program xcuf_main")
        statements.insert(statements.index(first), header)
        for statement in statements:
            statement.body, statement.kind = [], ""
        _nest(statements)
    return statements


def numbered(statements: list[Statement]) -> str:
    """Source in which line N is statement N."""
    return "".join(f"{statement}\n" for statement in statements)


def located(statements: list[Statement]) -> str:
    """Source in which each statement has the user's file and line."""
    return "".join(f'#line {each.line} "{each.file}"\n{each}\n' for each in statements)
