"""Floating-point values as bit patterns: exact conversion, and MLIR's spelling."""

from __future__ import annotations

import math
from dataclasses import dataclass


def _scaled(numerator: int, denominator: int, power_of_two: int) -> tuple[int, int]:
    if power_of_two >= 0:
        return numerator << power_of_two, denominator
    return numerator, denominator << -power_of_two


@dataclass(frozen=True)
class FloatFormat:
    """A binary format in the style of IEEE 754."""

    exponent_bits: int
    precision: int
    """Significant bits, the leading one included."""
    stores_leading_bit: bool = False

    @property
    def fraction_bits(self) -> int:
        return self.precision - (not self.stores_leading_bit)

    @property
    def width(self) -> int:
        return 1 + self.exponent_bits + self.fraction_bits

    @property
    def lowest_exponent(self) -> int:
        """The power of two of the smallest subnormal."""
        return 3 - (1 << self.exponent_bits - 1) - self.precision

    def _pack(self, negative: bool, biased_exponent: int, significand: int) -> int:
        fraction = significand & (1 << self.fraction_bits) - 1
        return negative << self.width - 1 | biased_exponent << self.fraction_bits | fraction

    def infinity(self, negative: bool = False) -> int:
        return self._pack(negative, (1 << self.exponent_bits) - 1, 1 << self.precision - 1)

    def from_ratio(self, negative: bool, numerator: int, denominator: int) -> int:
        """The bits nearest to a ratio of non-negative integers, ties to even."""
        if not numerator:
            return self._pack(negative, 0, 0)
        magnitude = numerator.bit_length() - denominator.bit_length()
        top, bottom = _scaled(numerator, denominator, -magnitude)
        magnitude -= top < bottom
        exponent = max(magnitude - self.precision + 1, self.lowest_exponent)
        top, bottom = _scaled(numerator, denominator, -exponent)
        significand, remainder = divmod(top, bottom)
        significand += 2 * remainder + (significand & 1) > bottom
        if significand >> self.precision:
            significand, exponent = significand >> 1, exponent + 1
        is_normal = significand >> self.precision - 1
        biased = exponent - self.lowest_exponent + 1 if is_normal else 0
        if biased >= (1 << self.exponent_bits) - 1:
            return self.infinity(negative)
        return self._pack(negative, biased, significand)

    def from_float(self, value: float) -> int:
        negative = math.copysign(1.0, value) < 0
        if math.isfinite(value):
            return self.from_ratio(negative, *abs(value).as_integer_ratio())
        return self.infinity(negative) | math.isnan(value) << self.precision - 2

    def from_decimal(self, text: str) -> int:
        """The bits nearest to a decimal literal, with no detour through a double."""
        mantissa, _, power = text.lstrip("-").lower().partition("e")
        whole, _, fraction = mantissa.partition(".")
        digits = int(whole + fraction)
        # Far outside every format's range, a larger exponent changes nothing but the time taken.
        reach = 5000 + len(mantissa)
        exponent = max(-reach, min(int(power or 0) - len(fraction), reach))
        scale = 10 ** abs(exponent)
        ratio = (digits * scale, 1) if exponent >= 0 else (digits, scale)
        return self.from_ratio(text.startswith("-"), *ratio)

    def decode(self, bits: int) -> tuple[bool, int, int] | None:
        """(negative, significand, power of two), or None for an infinity or a NaN."""
        biased = bits >> self.fraction_bits & (1 << self.exponent_bits) - 1
        if biased == (1 << self.exponent_bits) - 1:
            return None
        significand = bits & (1 << self.fraction_bits) - 1
        if biased and not self.stores_leading_bit:
            significand |= 1 << self.fraction_bits
        return bool(bits >> self.width - 1), significand, max(biased - 1, 0) + self.lowest_exponent

    def to_float(self, bits: int) -> float:
        """The nearest double."""
        sign = -1.0 if bits >> self.width - 1 else 1.0
        if (parts := self.decode(bits)) is None:
            return math.copysign(math.inf if bits == self.infinity(sign < 0) else math.nan, sign)
        top, bottom = _scaled(parts[1], 1, parts[2])
        try:
            return math.copysign(top / bottom, sign)
        except OverflowError:
            return sign * math.inf


FORMATS = {
    "bf16": FloatFormat(8, 8),
    "f16": FloatFormat(5, 11),
    "f32": FloatFormat(8, 24),
    "f64": FloatFormat(11, 53),
    "f80": FloatFormat(15, 64, stores_leading_bit=True),
    "f128": FloatFormat(15, 113),
}
"""The formats of Fortran's real kinds, by the name of their type."""


def _decimal_digits(significand: int, exponent: int, count: int) -> tuple[str, int]:
    """At most `count` digits and their power of ten.

    LLVM first truncates to slightly more than `count` digits and then rounds half up, which is
    not always the nearest result. Matching its text means doing the same.
    """
    trailing_zeros = (significand & -significand).bit_length() - 1
    significand, exponent = significand >> trailing_zeros, exponent + trailing_zeros
    if exponent >= 0:
        significand, exponent = significand << exponent, 0
    else:
        significand *= 5**-exponent
    spare_bits = significand.bit_length() - (count * 196 + 58) // 59
    dropped = max(spare_bits, 0) * 59 // 196
    digits, exponent = str(significand // 10**dropped), exponent + dropped
    if len(digits) > count:
        exponent += len(digits) - count
        digits = str(int(digits[:count]) + (digits[count] >= "5"))
    stripped = digits.rstrip("0")
    return stripped, exponent + len(digits) - len(stripped)


def _full_precision_text(significand: int, exponent: int, format: FloatFormat) -> str | None:
    """The longer spelling, or None where it would have no decimal point."""
    count = 2 + format.precision * 59 // 196
    digits, exponent = _decimal_digits(significand, exponent, count)
    whole = len(digits) + exponent
    if exponent > 3 or whole > count or whole < -2:
        return f"{digits[0]}.{digits[1:] or '0'}E{whole - 1:+d}"
    if exponent >= 0:
        return None
    return f"{digits[:whole]}.{digits[whole:]}" if whole > 0 else f"0.{'0' * -whole}{digits}"


def float_text(bits: int, format: FloatFormat) -> str:
    """MLIR's spelling: six digits if they are enough, else all of them, else hexadecimal."""
    if (parts := format.decode(bits)) is not None:
        negative, significand, exponent = parts
        sign = "-" * negative
        digits, power = _decimal_digits(significand, exponent, 6) if significand else ("0", 0)
        short = f"{sign}{digits[0]}.{digits[1:]:0<6}e{power + len(digits) - 1:+03d}"
        if format.from_decimal(short) == bits:
            return short
        # f80 has encodings that no decimal text gives back.
        is_canonical = format.from_ratio(negative, *_scaled(significand, 1, exponent)) == bits
        if is_canonical and (text := _full_precision_text(significand, exponent, format)):
            return sign + text
    return f"0x{bits:X}"
