"""Flang's module files, which are Fortran text under a checksum."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

_SUM = re.compile(rb"(?<=sum:)\w{16}")
_NEEDED_SUM = re.compile(rb"(?m)(?<=^!need\$ )\w{16}")
_TYPE = re.compile(rb"(?ms)^type(?:,[^\n]*?)?::(\w+).*?^end type$")
_COMPONENT_AND_ATTRIBUTE = re.compile(rb"::(.*)\nattributes\((\w+)\) \w+")
_DEVICE_COMPONENT = re.compile(rb",device::(\w+)")
_MODULE_OF_TYPE = re.compile(rb"!fir\.type<_QM([a-z0-9_]+)T")


def _checksum(body: bytes) -> bytes:
    """64-bit FNV-1a."""
    state = 0xCBF29CE484222325
    for byte in body:
        state = (state ^ byte) * 0x100000001B3 % 2**64
    return b"%016x" % state


def _with_attributes_in_place(definition: re.Match[bytes]) -> bytes:
    return _COMPONENT_AND_ATTRIBUTE.sub(rb",\2::\1", definition[0])


def make_readable(modules: Iterable[Path]) -> None:
    """For the module files of one compilation, which may quote each other's checksums.

    Flang gives a component its CUDA attribute in a statement, and crashes when it reads that back.
    """
    pending = {path: path.read_bytes().partition(b"\n") for path in modules}
    sums: dict[bytes, bytes] = {}
    while pending:
        unsettled = {_SUM.findall(header)[0] for header, _, _ in pending.values()}
        for path, (header, _, old) in list(pending.items()):
            if not unsettled.isdisjoint(_NEEDED_SUM.findall(old)):
                continue
            del pending[path]
            body = _TYPE.sub(_with_attributes_in_place, old)
            body = _NEEDED_SUM.sub(lambda found: sums.get(found[0], found[0]), body)
            if body != old:
                new = sums[_SUM.findall(header)[0]] = _checksum(body)
                path.write_bytes(_SUM.sub(new, header) + b"\n" + body)


def device_components(fir: bytes, folders: list[Path]) -> Iterator[str]:
    """Those of the modules' types in `fir`, as `RECORD.component`. FIR's types do not tell."""
    for module in sorted(set(map(bytes.decode, _MODULE_OF_TYPE.findall(fir)))):
        found = filter(Path.is_file, (folder / f"{module}.mod" for folder in folders))
        if (path := next(found, None)) is not None:
            for definition in _TYPE.finditer(path.read_bytes()):
                for component in _DEVICE_COMPONENT.findall(definition[0]):
                    yield f"_QM{module}T{definition[1].decode()}.{component.decode()}"
