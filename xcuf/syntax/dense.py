"""The text of scalar literals, `dense<...>` and `array<...>`."""

from __future__ import annotations

import math
from collections.abc import Sequence

from xdsl.dialects.builtin import IntegerType, Signedness
from xdsl.ir import Attribute

from xcuf.syntax.attributes import (
    AnyDenseAttr,
    ShapedType,
    dense_from_bytes,
    element_parts,
    scalar_width,
)
from xcuf.syntax.floats import FORMATS, float_text

# MLIR prints a longer list as one hexadecimal string.
_LONGEST_LIST = 100


def _is_unsigned(type: Attribute) -> bool:
    return isinstance(type, IntegerType) and type.signedness.data == Signedness.UNSIGNED


def literal_value(text: str, type: Attribute, exact_floats: bool = False) -> int:
    """The value of an integer literal, or the bits of a float literal, of a scalar type."""
    is_hexadecimal, is_decimal_float = "x" in text, "." in text
    if (format := FORMATS.get(type.name)) is not None:
        if is_decimal_float:
            # MLIR reads every decimal literal as a double first.
            if exact_floats and format.width > 64:
                return format.from_decimal(text)
            return format.from_float(float(text))
        if not is_hexadecimal:
            raise ValueError(f"expected a floating point literal, such as {text}.0")
        bits = int(text, 16)
        if bits < 0 or bits >> format.width:
            raise ValueError("hexadecimal float constant out of range for type")
        return bits
    if (width := scalar_width(type)) is None:
        raise ValueError(f"a number cannot have type {type}")
    if is_decimal_float:
        raise ValueError("floating point value not valid for specified type")
    if text in ("true", "false"):
        if width != 1:
            raise ValueError("expected i1 type for 'true' or 'false' values")
        return int(text == "true")
    value = int(text, 16 if is_hexadecimal else 10)
    if value < 0 and _is_unsigned(type):
        raise ValueError("negative integer literal not valid for unsigned integer type")
    if (value.bit_length() if value >= 0 else (~value).bit_length() + 1) > width:
        raise ValueError("integer constant out of range for attribute")
    return value


def pack_literals(texts: Sequence[str], type: Attribute, exact_floats: bool) -> bytes:
    width = scalar_width(type) or 0
    size, mask = (width + 7) // 8, (1 << width) - 1
    packed = {
        text: (literal_value(text, type, exact_floats) & mask).to_bytes(size, "little")
        for text in dict.fromkeys(texts)
    }
    return b"".join(map(packed.__getitem__, texts))


def float_literal(bits: int, type: Attribute, exact_floats: bool = False) -> str:
    """The text of a float. With `exact_floats`, text that MLIR reads back without loss."""
    format = FORMATS[type.name]
    text = float_text(bits, format)
    return f"0x{bits:X}" if exact_floats and literal_value(text, type) != bits else text


def scalar_texts(data: bytes, type: Attribute, exact_floats: bool = False) -> list[str]:
    width = scalar_width(type) or 8
    size = (width + 7) // 8
    values = [
        int.from_bytes(data[i : i + size], "little") & (1 << width) - 1
        for i in range(0, len(data), size)
    ]
    if type.name in FORMATS:
        return [float_literal(bits, type, exact_floats) for bits in values]
    if width == 1:
        return ["true" if value else "false" for value in values]
    if _is_unsigned(type):
        return list(map(str, values))
    return [str(value - (value >> width - 1 << width)) for value in values]


def dense_from_hex(text: str, type: ShapedType) -> AnyDenseAttr:
    if not text.startswith("0x"):
        raise ValueError("expected string containing hex digits starting with `0x`")
    data = bytes.fromhex(text[2:])
    scalar, size, parts = element_parts(type)
    count = math.prod(type.get_shape())
    if scalar_width(scalar) == 1 and parts == 1:
        # Booleans are packed eight to a byte.
        if data in (b"\x00", b"\xff"):
            return dense_from_bytes(type, bytes([data[0] & 1]))
        if len(data) == (count + 7) // 8:
            return dense_from_bytes(type, bytes(data[i >> 3] >> (i & 7) & 1 for i in range(count)))
    elif len(data) in (size * parts, size * parts * count):
        return dense_from_bytes(type, data)
    raise ValueError(f"elements hex data size is invalid for provided type: {type}")


def dense_text(attr: AnyDenseAttr, exact_floats: bool = False) -> str:
    """`dense<...>`, without the type."""
    type: ShapedType = attr.type  # pyright: ignore[reportAssignmentType]
    data, shape = attr.data.data, type.get_shape()
    scalar, size, parts = element_parts(type)
    count = math.prod(shape)
    if not count:
        return "dense<>"
    first = data[: size * parts]
    if len(data) == len(first) or data == first * count:
        data, shape = first, ()
    elif count > _LONGEST_LIST:
        if scalar_width(scalar) == 1 and parts == 1:
            octets = (data[i : i + 8] for i in range(0, count, 8))
            data = bytes(sum((b & 1) << n for n, b in enumerate(octet)) for octet in octets)
        return f'dense<"0x{data.hex().upper()}">'
    items = scalar_texts(data, scalar, exact_floats)
    if parts == 2:
        items = [f"({re},{im})" for re, im in zip(items[::2], items[1::2], strict=True)]
    for extent in reversed(shape):
        items = [f"[{', '.join(items[i : i + extent])}]" for i in range(0, len(items), extent)]
    return f"dense<{items[0]}>"
