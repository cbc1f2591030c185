"""Generic names and operators whose specifics are device procedures.

Flang takes their dummies for device data, and then matches them with variables only, so that
`a + b + c` finds no procedure. The repair is made where they are defined, for other files' sake.
"""

from __future__ import annotations

import re

from xcuf.compiler.repairs.listing import PARENTHESES, Statement, split

_ON_DEVICE = r"attributes\s*\(\s*device\s*\)"
_HEADER = rf".*\b(?:function|subroutine)\s+(?P<name>\w+)\s*(?P<dummies>{PARENTHESES})"
_SPECIFICS = r"(?:module\s*)?procedure\s*(?:::)?(?P<names>.*)"
_DECLARATION = (
    r"(?:integer|real|double\s*precision|complex|logical|character|type)\s*"
    rf"(?:{PARENTHESES}|\*\s*\d+)?(?P<attributes>.*::|)(?P<entities>.*)"
)


def may_have_device_generic(source: str) -> bool:
    marks = (r"^\s*interface[ \t]+\w", rf"{_ON_DEVICE}[^:\n]*\b(?:function|subroutine)\b")
    return all(re.search(mark, source, re.I | re.M) for mark in marks)


def _names(text: str) -> list[str]:
    return [name.lower() for each in split(text) for name in re.findall(r"^\w+", each)]


def _ignore_residence(procedure: Statement, dummies: list[str]) -> None:
    for each in procedure.body:
        parts = each.match(_DECLARATION)
        if parts and not re.search("(?i)value|allocatable|pointer", parts["attributes"]):
            for name in _names(parts["entities"]):
                if name in dummies:
                    each.text += f'\n#line {each.line} "{each.file}"\n!dir$ ignore_tkr(d) {name}'


def accept_expressions(statements: list[Statement]) -> None:
    """The listing has to be read again afterwards, since each directive takes a line."""
    procedures = {
        (each.parent, parts["name"].lower()): (each, _names(parts["dummies"][1:-1]))
        for each in statements
        if each.kind == "procedure"
        and re.search(_ON_DEVICE, each.text, re.I)
        and (parts := each.match(_HEADER))
    }
    specifics: dict[tuple[Statement | None, str], None] = {}
    for interface in (each for each in statements if each.kind == "interface"):
        lists = filter(None, (each.match(_SPECIFICS) for each in interface.body))
        keys = [(interface.parent, name) for each in lists for name in _names(each["names"])]
        # Beside a host procedure, the place of the data is what tells the two apart.
        if all(key in procedures for key in keys):
            specifics.update(dict.fromkeys(keys))
    for key in specifics:
        _ignore_residence(*procedures[key])
