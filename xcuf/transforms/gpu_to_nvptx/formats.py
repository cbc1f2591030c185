"""Turns a constant FORMAT into the table of edits that `runtime/device/output.f90` follows.

Reading it here means that an edit which the GPU lacks is reported by the build.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

# In the order of the enumeration in output.f90.
_KINDS = ("end", "text", "x", "/", ":", "a", "l", "i", "f", "e", "d", "es", "g")
_DATA_KINDS = _KINDS[_KINDS.index("a") :]
_UNSPECIFIED = -1
_MOST_EDITS = 4096

_TOKEN = re.compile(
    r"""[\s,]*(?:(?P<quoted>(?:'[^']*')+|(?:"[^"]*")+)|(?P<count>\d+|\*)?\s*(?:(?P<mark>[()/:x])
    |(?P<kind>es|[alifedg])\s*(?P<width>\d+)?(?:\.(?P<digits>\d+)(?:e(?P<exponent>\d+))?)?))""",
    re.IGNORECASE | re.VERBOSE,
)


class Edit(NamedTuple):
    kind: str
    count: int = 1
    width: int = _UNSPECIFIED
    """For `text`, the character. For `end`, the number of the edit that further items go back to."""
    digits: int = _UNSPECIFIED
    exponent: int = _UNSPECIFIED

    def encoded(self) -> tuple[int, ...]:
        return _KINDS.index(self.kind), *self[1:]


def _tokens(text: str) -> Iterator[re.Match[str]]:
    position = 0
    while token := _TOKEN.match(text, position):
        yield token
        position = token.end()
    raise ValueError(f"the format cannot be used on the GPU from '{text[position:].strip(', ')}'")


def _edits_of(token: re.Match[str], count: int) -> list[Edit]:
    if quoted := token["quoted"]:
        text = quoted[1:-1].replace(quoted[0] * 2, quoted[0])
        return [Edit("text", width=ord(character)) for character in text]
    if mark := token["mark"]:
        return [Edit(mark.lower(), count)]
    numbers = (int(token[name] or _UNSPECIFIED) for name in ("width", "digits", "exponent"))
    edit = Edit(token["kind"].lower(), count, *numbers)
    is_whole = edit.kind in ("a", "l", "i") or (edit.digits >= 0 and edit.width > 0)
    if not is_whole and (edit.kind, edit.width, edit.digits < 0) not in (("f", 0, False), ("g", 0, True)):
        raise ValueError(f"the edit descriptor '{token[0].strip(', ')}' cannot be used on the GPU")
    return [edit]


def read_format(text: str) -> list[Edit]:
    """Groups are written out. The last edit is `end`, whose count is 1 if it starts a new record."""
    edits: list[Edit] = []
    open_groups: list[tuple[int, int]] = []
    reversion, is_unlimited = 0, False
    for token in _tokens(text):
        is_unlimited |= token["count"] == "*"
        count = int(token["count"]) if (token["count"] or "").isdigit() else 1
        if token["mark"] == "(":
            reversion = len(edits) if len(open_groups) == 1 else reversion
            open_groups.append((len(edits), count))
        elif token["mark"] == ")" and open_groups:
            start, count = open_groups.pop()
            if len(edits) + (len(edits) - start) * (count - 1) > _MOST_EDITS:
                raise ValueError("the format is too long for the GPU")
            edits += edits[start:] * (count - 1)
            if not open_groups:
                break
        else:
            edits += _edits_of(token, count)
    if not any(edit.kind in _DATA_KINDS for edit in edits[reversion:]):
        reversion = _UNSPECIFIED
    return [*edits, Edit("end", int(not is_unlimited), reversion)]
