"""Types and attributes of every kind read and print without loss, and as MLIR prints them."""

import struct
import tracemalloc

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from ir_strategies import attributes, floats, module_with
from tool_runs import fir_opt

import xcuf
from xcuf.syntax.attributes import float_bits
from xcuf.syntax.floats import FORMATS


def printed(attribute, **options):
    text = xcuf.to_text(xcuf.parse(module_with([attribute]), **options), **options)
    return text.partition("test.v0000 = ")[2].rpartition("} {")[0]


@given(attributes)
@settings(max_examples=150)
def test_printing_is_a_fixed_point(attribute):
    module = xcuf.parse(module_with([attribute]), exact_floats=True)
    once = xcuf.to_text(module, exact_floats=True)
    assert xcuf.to_text(xcuf.parse(once), exact_floats=True) == once


@pytest.mark.flang
@given(st.lists(attributes, min_size=20, max_size=20), st.lists(floats, min_size=40, max_size=40))
@settings(max_examples=8)
def test_text_equals_fir_opts(some_attributes, some_floats):
    text = module_with(some_attributes + some_floats)
    assert xcuf.to_text(xcuf.parse(text)) == fir_opt(text)


@given(floats)
def test_exact_floats_keep_every_bit(attribute):
    def bits(text):
        module = xcuf.parse(module_with([text]), exact_floats=True)
        return float_bits(module.attributes["test.v0000"])

    text = printed(attribute, exact_floats=True)
    assert bits(text) == bits(attribute)
    # What MLIR's rounding reader makes of that text is the same value.
    assert printed(text) == printed(f"0x{bits(attribute):X} : {attribute.rpartition(' ')[2]}")


@given(st.floats(allow_nan=False, width=32))
def test_conversion_agrees_with_the_hardware(value):
    for name, code in (("f32", "f"), ("f64", "d")):
        bits = int.from_bytes(struct.pack(f"<{code}", value), "little")
        assert FORMATS[name].from_float(value) == bits
        assert FORMATS[name].to_float(bits) == value


@pytest.mark.parametrize(
    ("given_text", "expected"),
    [
        ("0x7FA00001 : f32", "0x7FA00001 : f32"),
        ("0xFFF0000000000123 : f64", "0xFFF0000000000123 : f64"),
        ("-0.0 : f16", "-0.000000e+00 : f16"),
        ("0.1 : f32", "1.000000e-01 : f32"),
        ("3.14159265 : f32", "3.14159274 : f32"),
        ("16777217.0 : f64", "0x4170000010000000 : f64"),
        ("0.1 : f80", "0.100000000000000005551 : f80"),
        ("255 : i8", "-1 : i8"),
        (r'"\n\t\"\\\c3\a9\ff"', r'"\0A\09\22\\\C3\A9\FF"'),
    ],
)
def test_spelling(given_text, expected):
    assert printed(given_text) == expected


def test_a_wide_decimal_is_exact_only_on_request():
    assert printed("0.1 : f80", exact_floats=True) == "0x3FFBCCCCCCCCCCCCCCCD : f80"


def test_a_huge_splat_costs_no_memory():
    splat = "dense<7> : tensor<100000x100000x1000xi64>"
    printed("dense<7> : tensor<2xi64>")
    tracemalloc.start()
    try:
        assert printed(splat) == splat
        assert tracemalloc.get_traced_memory()[1] < 1 << 20
    finally:
        tracemalloc.stop()
