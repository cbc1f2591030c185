"""Reads the sections and the global symbols of ELF files, also of those in archives."""

from __future__ import annotations

import os
import struct
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from xcuf.compiler.errors import failure

_ELF = b"\x7fELF\x02\x01"
_ARCHIVE = b"!<arch>\n"
_MEMBER = struct.Struct("16s32x10s2x")
_HEADER = struct.Struct("<40xQ12xHH")
_SECTION = struct.Struct("<II16xQQI20x")
_SYMBOL = struct.Struct("<IBxH16x")
_SYMBOL_TABLES = (2, 11)
_ELSEWHERE = 0xFFFF


class Object(NamedTuple):
    name: str
    sections: dict[str, memoryview]
    defined: set[str]
    undefined: set[str]


def _read(name: str, data: bytes) -> Object:
    start, count, names = _HEADER.unpack_from(data)
    # With too many sections for the header, the first section has these two numbers.
    *_, large_count, large_names = _SECTION.unpack_from(data, start)
    table = data[start : start + (count or large_count) * _SECTION.size]
    headers = list(_SECTION.iter_unpack(table))

    def text(section: int, offset: int) -> str:
        first = headers[section][2] + offset
        return os.fsdecode(data[first : data.index(0, first)])

    found = Object(name, {}, set(), set())
    for title, kind, offset, size, link in headers:
        content = memoryview(data)[offset : offset + size]
        found.sections[text(large_names if names == _ELSEWHERE else names, title)] = content
        for symbol, info, home in _SYMBOL.iter_unpack(content) if kind in _SYMBOL_TABLES else ():
            if info >> 4:  # It is not local.
                (found.defined if home else found.undefined).add(text(link, symbol))
    return found


def _members(path: Path, data: bytes) -> Iterator[tuple[str, bytes]]:
    position, long_names = len(_ARCHIVE), b""
    while position < len(data):
        name, digits = (field.strip() for field in _MEMBER.unpack_from(data, position))
        start, size = position + _MEMBER.size, abs(int(digits))
        content, position = data[start : start + size], start + size + size % 2
        if name == b"//":
            long_names = content
        elif name[1:].isdigit() and name.startswith(b"/"):
            name = long_names[int(name[1:]) :].partition(b"\n")[0]
        yield f"{path.name}({os.fsdecode(name.rstrip(b'/'))})", content


def read_objects(path: Path) -> list[Object]:
    """Anything but ELF is left to the linker."""
    data = path.read_bytes()
    try:
        files = _members(path, data) if data.startswith(_ARCHIVE) else [(path.name, data)]
        return [_read(name, content) for name, content in files if content.startswith(_ELF)]
    except (struct.error, ValueError, IndexError, OverflowError):
        raise failure(f"{path}: the file is damaged") from None
