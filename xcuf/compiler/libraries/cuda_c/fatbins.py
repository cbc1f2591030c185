"""Takes the PTX out of nvcc's fatbins, each of which holds one file's code for several GPUs."""

from __future__ import annotations

import ctypes
import struct
from collections.abc import Iterator
from typing import NamedTuple

_MAGIC = 0xBA55ED50.to_bytes(4, "little")
_HEADER = struct.Struct("<8xQ")
_ENTRY = struct.Struct("<H2xIQI8xI8xQ8xQ")
_PTX = 1
_CPU_TARGET = 90
"""The compute capability that the CPU back end claims."""
_MOST_BYTES = 2**31 - 1


class NoPtx(Exception):
    """Its text says why, as the end of a message."""


class Ptx(NamedTuple):
    target: int
    text: str


class _Entry(NamedTuple):
    kind: int
    header_bytes: int
    padded_bytes: int
    packed_bytes: int
    target: int
    flags: int
    unpacked_bytes: int


class _Packing(NamedTuple):
    library: str
    function: str
    order: tuple[int, ...]
    """Of its arguments: the output, its size, the input, and its size."""


_PACKINGS = {
    0x8000: _Packing("libzstd.so.1", "ZSTD_decompress", (0, 1, 2, 3)),
    0x2000: _Packing("liblz4.so.1", "LZ4_decompress_safe", (2, 0, 3, 1)),
}


def split(section: memoryview) -> Iterator[bytes]:
    """There are several if `ld -r` has joined objects."""
    data, end = bytes(section), 0
    while 0 <= (start := data.find(_MAGIC, end)) <= len(data) - _HEADER.size:
        end = start + _HEADER.size + _HEADER.unpack_from(data, start)[0]
        yield data[start:end]
        end = min(end, len(data))


def checksum(fatbin: bytes) -> int:
    """By this the runtime finds the translation of a fatbin that is being registered."""
    return int.from_bytes(fatbin, "little") % (2**64 - 59)


def _entries(fatbin: bytes) -> Iterator[tuple[_Entry, bytes]]:
    position = _HEADER.size
    while position + _ENTRY.size <= len(fatbin):
        entry = _Entry(*_ENTRY.unpack_from(fatbin, position))
        start = position + max(entry.header_bytes, _ENTRY.size)
        position = start + entry.padded_bytes
        yield entry, fatbin[start:position]


def _unpack(packing: _Packing, packed: bytes, size: int) -> bytes:
    try:
        function = ctypes.CDLL(packing.library)[packing.function]
    except OSError:
        raise NoPtx(
            f"its PTX is compressed, and {packing.library} was missing at the link. "
            "Install that, or give nvcc --no-compress"
        ) from None
    if size <= _MOST_BYTES:
        output = ctypes.create_string_buffer(size)
        arguments = output, ctypes.c_size_t(size), packed, ctypes.c_size_t(len(packed))
        if function(*(arguments[index] for index in packing.order)) == size:
            return output.raw
    raise NoPtx("its PTX is damaged")


def best_ptx(fatbin: bytes) -> Ptx:
    """That for the newest GPU that the CPU back end can stand for, or else for the oldest."""
    choices = [each for each in _entries(fatbin) if each[0].kind == _PTX]
    if not choices:
        raise NoPtx("the object has no PTX. Give nvcc -arch=sm_XX, or also code=compute_XX")
    entry, data = min(
        choices, key=lambda each: (each[0].target > _CPU_TARGET, abs(each[0].target - _CPU_TARGET))
    )
    for flag, packing in _PACKINGS.items():
        if entry.flags & flag:
            data = _unpack(packing, data[: entry.packed_bytes], entry.unpacked_bytes)
    if b".version" not in data:
        raise NoPtx("its PTX is in a format that xcuf does not know. Give nvcc --no-compress")
    return Ptx(entry.target, data.rstrip(b"\0").decode("latin-1"))
