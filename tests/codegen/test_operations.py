"""The ops that `fir-to-llvm-ir` expands, few of which Fortran reaches, agree with Python."""

import cmath
import ctypes
import itertools
import math
import operator
import struct
from collections.abc import Callable
from typing import NamedTuple

import pytest
from lowered_code import OWN_PASSES, library_of

pytestmark = [pytest.mark.flang, pytest.mark.cc]

I, F, C, V = "i32", "f64", "complex<f64>", "vector<4xi32>"  # noqa: E741
FORMATS = {"i1": "?", I: "i", "i64": "q", F: "d", C: "dd", V: "4i"}
SAMPLES = {
    I: [-7, -2, -1, 1, 3, 8],
    "i64": [-5, 0, 1, 6],
    F: [0.125, 0.5, 0.875],
    C: [3 + 4j, -2 + 0.5j, -0.25 - 3j, 1e-9 + 2e-9j],
    V: [(1, 2, 3, 4), (5, 6, 7, 8)],
}


class Case(NamedTuple):
    code: str
    """It reads %a, %b and %c, and defines %r."""
    operands: tuple[str, ...]
    result: str
    model: Callable
    samples: list | None = None


def unsigned(number):
    return number % 2**32


def signed(number):
    return (number + 2**31) % 2**32 - 2**31


def unary(name, type, model, result=None, samples=None):
    return Case(f"%r = {name} %a : {type}", (type,), result or type, model, samples)


def binary(name, type, model, result=None, samples=None):
    return Case(f"%r = {name} %a, %b : {type}", (type, type), result or type, model, samples)


def second(name, type, model):
    suffix = ", i1" if type == "i1" else ""
    return Case(f"%first, %r = {name} %a, %b : i32{suffix}", (I, I), type, model)


SPECIAL = [0.0, 5e-324, -1.5, math.inf, -math.inf, math.nan]
REAL_FUNCTIONS = """
    acos asin asinh atan atanh cbrt ceil cos cosh erf erfc exp exp2 expm1 floor log log10 log1p log2
    sin sinh sqrt tan tanh trunc
"""
CASES = [
    binary("arith.floordivsi", I, operator.floordiv),
    binary("arith.ceildivsi", I, lambda a, b: -(-a // b)),
    binary("arith.ceildivui", I, lambda a, b: signed(-(-unsigned(a) // unsigned(b)))),
    binary("arith.remui", I, lambda a, b: signed(unsigned(a) % unsigned(b))),
    binary("arith.maxui", I, lambda a, b: max(a, b, key=unsigned)),
    binary("arith.cmpi ult,", I, lambda a, b: unsigned(a) < unsigned(b), "i1"),
    binary("arith.cmpf ult,", F, lambda a, b: not a >= b, "i1", SPECIAL),
    binary("arith.cmpf one,", F, lambda a, b: a < b or a > b, "i1", SPECIAL),
    second("arith.addui_extended", "i1", lambda a, b: unsigned(a) + unsigned(b) >= 2**32),
    second("arith.mulsi_extended", I, lambda a, b: a * b >> 32),
    second("arith.mului_extended", I, lambda a, b: signed(unsigned(a) * unsigned(b) >> 32)),
    *(unary(f"math.{name}", F, getattr(math, name)) for name in REAL_FUNCTIONS.split()),
    unary("math.rsqrt", F, lambda a: a**-0.5),
    unary("math.ctlz", I, lambda a: 32 - unsigned(a).bit_length(), samples=[0, 5, -1]),
    unary("math.isnan", F, math.isnan, "i1", SPECIAL),
    unary("math.isinf", F, math.isinf, "i1", SPECIAL),
    unary("math.isfinite", F, math.isfinite, "i1", SPECIAL),
    unary("math.isnormal", F, lambda a: a == -1.5, "i1", SPECIAL),
    binary("math.ipowi", I, lambda a, b: int(a**b)),
    Case("%r = math.fpowi %a, %b : f64, i32", (F, I), F, operator.pow),
    Case("%r = math.fpowi %a, %b : f64, i64", (F, "i64"), F, operator.pow),
    Case("%r = math.clampf %a to [%b, %c] : f64", (F, F, F), F, lambda a, b, c: max(min(a, c), b)),
    *(
        binary(name, C, model)
        for model, names in {
            operator.add: ("fir.addc", "complex.add"),
            operator.sub: ("fir.subc", "complex.sub"),
            operator.mul: ("fir.mulc", "complex.mul"),
            operator.truediv: ("fir.divc", "complex.div"),
            operator.pow: ("complex.pow",),
        }.items()
        for name in names
    ),
    binary("complex.div", C, operator.truediv, samples=[1e200 + 3e200j, -4e200 + 1e199j]),
    binary("complex.neq", C, operator.ne, "i1", [1 + 2j, 1 + 3j, 2 + 2j]),
    binary('fir.cmpc "oeq",', C, operator.eq, "i1", [1 + 2j, 1 + 3j, 2 + 2j]),
    *(
        unary(f"complex.{name}", C, getattr(cmath, name))
        for name in ("cos", "exp", "log", "sin", "sqrt", "tan", "tanh")
    ),
    unary("complex.sqrt", C, cmath.sqrt, samples=[0j, -4 + 0j, complex(-4, -0.0), 1e308 + 1e308j]),
    unary("complex.abs", C, abs, F, [0j, 3e200 - 4e200j, complex(math.inf, math.inf)]),
    unary("complex.angle", C, cmath.phase, F),
    unary("complex.sign", C, lambda z: z / abs(z)),
    unary("complex.rsqrt", C, lambda z: z**-0.5),
    unary("complex.expm1", C, lambda z: 2 * cmath.exp(z / 2) * cmath.sinh(z / 2)),
    unary("complex.log1p", C, lambda z: 2 * cmath.atanh(z / (2 + z))),
    Case(f"%r = complex.powi %a, %b : {C}, i32", (C, I), C, operator.pow),
    Case(f"%r = vector.broadcast %a : i32 to {V}", (I,), V, lambda a: (a,) * 4),
    Case(f"%r = vector.from_elements %a, %b, %b, %a : {V}", (I, I), V, lambda a, b: (a, b, b, a)),
    Case(f"%r = vector.extract %a[2] : i32 from {V}", (V,), I, lambda a: a[2]),
    Case(f"%r = vector.insert %a, %b[3] : i32 into {V}", (I, V), V, lambda a, b: (*b[:3], a)),
    Case(
        f"%half = vector.shuffle %a, %b [7, 0] : {V}, {V}\n"
        f"%r = vector.shuffle %half, %a [0, 1, 5, 2] : vector<2xi32>, {V}",
        (V, V),
        V,
        lambda a, b: (b[3], a[0], a[3], a[0]),
    ),
]


def function(number, case):
    names = dict(zip("abc", case.operands, strict=False))
    parameters = "".join(f", %{name}_at: !fir.ref<{type}>" for name, type in names.items())
    loads = "".join(
        f"%{name} = fir.load %{name}_at : !fir.ref<{type}>\n" for name, type in names.items()
    )
    return f"""func.func @case{number}(%r_at: !fir.ref<{case.result}>{parameters}) {{
        {loads}{case.code}
        fir.store %r to %r_at : !fir.ref<{case.result}>
        return
    }}\n"""


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    text = "".join(itertools.starmap(function, enumerate(CASES)))
    return library_of(text, tmp_path_factory.mktemp("operations") / "cases", OWN_PASSES)


def in_memory(type, value):
    parts = (value.real, value.imag) if type == C else value if type == V else (value,)
    return ctypes.create_string_buffer(struct.pack(FORMATS[type], *parts), 32)


def test_results(library):
    wrong = []
    for number, case in enumerate(CASES):
        for values in itertools.product(*(case.samples or SAMPLES[each] for each in case.operands)):
            result = ctypes.create_string_buffer(32)
            library[f"case{number}"](result, *map(in_memory, case.operands, values))
            parts = struct.unpack_from(FORMATS[case.result], result)
            got = complex(*parts) if case.result == C else parts if case.result == V else parts[0]
            expected = case.model(*values)
            if case.result in (F, C):
                expected = pytest.approx(expected, rel=1e-13, abs=0)
            if got != expected:
                wrong.append(f"{case.code} of {values} gives {got}, not {expected}")
    assert wrong == []
