"""What a run of Flang's front end shows to be wrong: in its messages, or in its FIR."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

CRASH = "crash"
COPIES_VARIABLE = "copies the whole variable"
TRANSFERS_VALUE = "transfers a value that is not in memory"
DECLARES_IN_MAIN = "declares in the main program"

IR_DUMP = "// -----// IR Dump"
"""Starts the module that Flang prints if it is invalid. Only its first error gets a message."""


class Finding(NamedTuple):
    line: int
    """0 if it is not known."""
    message: str


_MESSAGE = re.compile(r'^(?:.*?:|error: loc\(".*?":)(\d+):\d+\)?: (?:error: )?(.*)', re.M)
_LOCATION = re.compile(r'^(#loc\d*) = loc\(".*":(\d+):\d+\)$', re.M)
_AT = r".* loc\((?P<location>#loc\d*)\)$"
_NAME = r'uniq_name = "\w*E(?P<name>[^"A-Z]*)"'
# Each starts with a literal, which makes the search of a large file fast.
_IN_IR = {
    COPIES_VARIABLE: rf'uniq_name = "\.tmp"}}{_AT}(?:\n.*){{0,12}}?data_attr.*{_NAME}'
    r"(?=.*(?:\n.*){0,12}?cuf\.data_transfer)",
    TRANSFERS_VALUE: r"cuf\.cuda_transfer<device_\w+>}> : \((?!!fir\.(?:ref|box|heap|ptr)<)" + _AT,
    DECLARES_IN_MAIN: rf'cuf\.alloc"?[ (].*uniq_name = "_QFE(?P<name>[^"]*)"{_AT}',
}


def _in_ir(text: str) -> Iterator[Finding]:
    lines = dict(_LOCATION.findall(text))
    for message, pattern in _IN_IR.items():
        for found in re.finditer(pattern, text, re.M):
            groups = found.groupdict()
            line = int(lines.get(groups.get("location"), 0))
            yield Finding(line, f"{message} '{groups['name']}'" if "name" in groups else message)


def findings_of(messages: str, fir: str | None, crashed: bool) -> list[Finding]:
    """`fir` is None if the run failed."""
    said, _, dump = messages.partition(IR_DUMP)
    findings = [Finding(0, CRASH)] * crashed
    if fir is None:
        findings += [Finding(int(line), text) for line, text in _MESSAGE.findall(said)]
    return list(dict.fromkeys([*findings, *_in_ir(dump if fir is None else fir)]))
