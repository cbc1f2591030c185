"""`--verify-diagnostics`: compares the error that occurred with `expected-error` comments."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from xcuf.syntax.diagnostics import Position, XcufError

_COMMENT = re.compile(
    r"expected-error(-re)? *(?:@([+-]\d+|above|below|unknown))? *\{\{(.*)\}\}\s*$"
)
_ANY_COMMENT = re.compile(r"expected-(?:error|note|remark|warning)\b.*\{\{")


class _Expectation(NamedTuple):
    comment: Position
    line: int | None
    text: str
    pattern: str


def _expectations(text: str, name: str) -> Iterator[_Expectation]:
    lines = text.split("\n")
    for index, line in enumerate(lines):
        if (match := _COMMENT.search(line)) is None:
            continue
        is_regex, place, wanted = match.groups()
        target: int | None = index + 1
        if place in ("above", "below"):
            step = 1 if place == "below" else -1
            while 0 < target <= len(lines) and _ANY_COMMENT.search(lines[target - 1]):
                target += step
        elif place:
            target = None if place == "unknown" else target + int(place)
        parts = re.split(r"\{\{(.*?)\}\}", wanted) if is_regex else [wanted]
        pattern = "".join(part if n % 2 else re.escape(part) for n, part in enumerate(parts))
        yield _Expectation(Position(name, index + 1, match.start() + 1), target, wanted, pattern)


def mismatches(text: str, name: str, error: XcufError | None) -> list[XcufError]:
    """An error for each comment that was not met, and for an error that no comment expects."""
    problems: list[XcufError] = []
    for expected in _expectations(text, name):
        line = error.position.line if error and error.position else None
        if error and line == expected.line and re.search(expected.pattern, error.message):
            error = None
        else:
            message = f'expected error "{expected.text}" was not produced'
            problems.append(XcufError(message, expected.comment))
    if error is not None:
        unexpected = f"unexpected error: {error.message}"
        problems.insert(0, XcufError(unexpected, error.position, error.source_line))
    return problems
