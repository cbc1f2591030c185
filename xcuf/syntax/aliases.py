"""Aliases such as `#loc3` and `#tbaa_tag`, and the numbers of `distinct` attributes.

Their names depend on everything in the module. MLIR prints twice to find them; here the text is
printed once with placeholders. String literals escape the control characters that mark those.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

_PLACEHOLDER = re.compile("\0(\\d+)\0")
_DEFERRED_PLACEHOLDER = re.compile("\1(\\d+)\1")
_DISTINCT = re.compile("\2(\\d+)\2")


class _Alias(NamedTuple):
    depth: int
    is_attribute: bool
    name: str
    text: str


def distinct_placeholder(identity: int) -> str:
    return f"\2{identity}\2"


def deferred(placeholder: str) -> str:
    """Marks a use as one that may come before the definition: an op's location."""
    return placeholder.replace("\0", "\1")


class AliasTable:
    def __init__(self) -> None:
        self._aliases: list[_Alias] = []
        # Equal attributes have equal text, which is far cheaper to hash than a graph of them.
        self._index: dict[str, int] = {}
        self._needed_first: list[str] = []

    def placeholder(self, name: str, text: str, depth: int, is_attribute: bool) -> str:
        """`depth` is the number of levels of attributes down to the innermost alias."""
        index = self._index.setdefault(text, len(self._aliases))
        if index == len(self._aliases):
            self._aliases.append(_Alias(depth, is_attribute, name, text))
        return f"\0{index}\0"

    def define_first(self, placeholder: str) -> None:
        """Defines an alias above the module although the text does not mention it."""
        self._needed_first.append(placeholder)

    def complete(self, body: str) -> str:
        """The whole file: the module's text with final names, between the definitions."""
        if self._aliases:
            body = self._with_definitions(body)
        if "\2" in body:
            numbers: dict[str, int] = {}
            body = _DISTINCT.sub(lambda m: str(numbers.setdefault(m[1], len(numbers))), body)
        return body

    def _reached_from(self, texts: Iterable[str]) -> set[int]:
        reached: set[int] = set()
        pending = list(texts)
        while pending:
            new = set(map(int, _PLACEHOLDER.findall(pending.pop()))) - reached
            reached |= new
            pending += (self._aliases[index].text for index in new)
        return reached

    def _with_definitions(self, body: str) -> str:
        aliases = self._aliases
        order = sorted(range(len(aliases)), key=lambda index: aliases[index][:3])
        counts = Counter[str]()
        names: dict[str, str] = {}
        for index in order:
            alias = aliases[index]
            sigil = "#" if alias.is_attribute else "!"
            names[str(index)] = f"{sigil}{alias.name}{counts[alias.name] or ''}"
            counts[alias.name] += 1
        first = self._reached_from([body, *self._needed_first])
        lines = [(index, f"{names[str(index)]} = {aliases[index].text}\n") for index in order]
        above = "".join(line for index, line in lines if index in first)
        below = "".join(line for index, line in lines if index not in first)
        text = _DEFERRED_PLACEHOLDER.sub(lambda m: names[m[1]], above + body + below)
        return _PLACEHOLDER.sub(lambda m: names[m[1]], text)
