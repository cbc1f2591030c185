"""Other spellings, with the same meaning, for code that nvfortran accepts and Flang 22 does not.

Each is tried only after Flang has given its message, on a copy whose lines keep their numbers.
"""

from __future__ import annotations

import re
from collections.abc import Callable

_KERNEL_LOOP = re.compile(
    rb"^[ \t]*[!c*]\$cuf\s+kernel\s+do\b[^<\n]*<<<(.*?)(?=>>>)", re.I | re.M | re.S
)
_WIDENING = b"+0_8"
# Among the attributes of a declaration, outside comments and strings.
_TEXTURE = re.compile(
    rb"""^([^!'"\n]*?(?:,|\battributes[ \t]*\()[ \t]*)texture(?=[ \t]*\)?[^!'"=\n]*::)""",
    re.I | re.M,
)


def _widen_stream(directive: re.Match[bytes]) -> bytes:
    arguments, count = directive[1], 1
    while count:
        arguments, count = re.subn(rb"\([^()]*\)", b"", arguments)
    is_narrow = arguments.count(b",") > 1 and not arguments.endswith(_WIDENING)
    return directive[0] + _WIDENING * is_narrow


_REPAIRS: dict[str, Callable[[bytes], bytes]] = {
    # Flang does not convert a kernel loop's stream, such as `0`, to the kind that it needs.
    "'cuf.kernel' op stream is expected to be": lambda text: _KERNEL_LOOP.sub(_widen_stream, text),
    # A texture pointer is a device pointer that kernels only read.
    "ATTRIBUTES(TEXTURE) is obsolete": lambda text: _TEXTURE.sub(rb"\1device ", text),
}


def repair(text: bytes, messages: str) -> bytes:
    """The source with the repairs that Flang's messages call for. A second call changes nothing."""
    for message, rewrite in _REPAIRS.items():
        if message in messages:
            text = rewrite(text)
    return text
