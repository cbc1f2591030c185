"""Hypothesis strategies for the text of types and attributes."""

import itertools

from hypothesis import strategies as st

from xcuf.syntax.floats import FORMATS

_record_numbers = itertools.count()

SCALARS = [
    *("i8", "i16", "i32", "i64", "i128", "ui32", *FORMATS),
    *(f"complex<{real}>" for real in ("f16", "f32", "f64", "f80", "f128")),
    *(f"!fir.logical<{kind}>" for kind in (1, 2, 4, 8)),
    *("!fir.char<1>", "!fir.char<1,7>", "!fir.char<2,3>", "!fir.char<4,5>"),
]


def _record(members, is_packed):
    body = "{" + ",".join(f"m{n}:{type}" for n, type in enumerate(members)) + "}"
    return f"!fir.type<t{next(_record_numbers)}{f'<{body}>' if is_packed else body}>"


def _array(extents, element):
    return f"!fir.array<{''.join(f'{extent}x' for extent in extents)}{element}>"


def _descriptor(kind, wrapper, rank, element):
    entity = _array("?" * rank, element) if rank else element
    kind = kind if element.startswith("!fir.type") else "box"
    return f"!fir.{kind}<!fir.{wrapper}<{entity}>>"


def _members(elements):
    return st.one_of(
        elements,
        st.builds(_array, st.lists(st.integers(0, 5), min_size=1, max_size=3), elements),
        st.builds(
            _descriptor,
            st.sampled_from(["box", "class"]),
            st.sampled_from(["heap", "ptr"]),
            st.integers(0, 4),
            elements,
        ),
    )


_elements = st.recursive(
    st.sampled_from(SCALARS),
    lambda inner: st.builds(
        _record, st.lists(_members(inner), min_size=1, max_size=4), st.booleans()
    ),
    max_leaves=8,
)
sized_types = _members(_elements)
"""The types of Fortran variables whose size is known."""

types = st.one_of(
    sized_types,
    sized_types.map("!fir.ref<{}>".format),
    st.lists(sized_types, max_size=3).map(lambda parts: f"tuple<{', '.join(parts)}>"),
    st.builds("({}) -> {}".format, sized_types, sized_types),
    st.sampled_from(["index", "none", "!fir.boxchar<1>", "!fir.shape<2>", "vector<2x4xf32>"]),
    st.sampled_from(["!llvm.ptr<3>", "memref<4x?xf32, 3>", "!llvm.struct<(i32, array<2 x ptr>)>"]),
)


def _float_bits(name):
    format = FORMATS[name]
    bits = st.integers(0, (1 << format.width) - 1)
    if format.stores_leading_bit:
        # Only the encodings that an x87 produces: the leading bit is set unless it is subnormal.
        bits = bits.map(lambda b: b | 1 << 63 if b >> 64 & 0x7FFF else b & ~(1 << 63))
    decimals = st.floats(allow_nan=False, allow_infinity=False).map("{:.16e}".format)
    return st.one_of(
        bits.map("0x{:X}".format), decimals, st.integers(-999, 10**7).map("{}.5".format)
    )


floats = st.sampled_from(list(FORMATS)).flatmap(
    lambda name: _float_bits(name).map(lambda text: f"{text} : {name}")
)
_integers = st.sampled_from([8, 16, 32, 64, 128]).flatmap(
    lambda width: st.integers(-(1 << width - 1), (1 << width) - 1).map(lambda n: f"{n} : i{width}")
)
_strings = st.binary(max_size=6).map(lambda data: '"' + "".join(f"\\{b:02x}" for b in data) + '"')


@st.composite
def _dense(draw):
    name = draw(st.sampled_from(["i1", "i8", "i64", "i128", *FORMATS]))
    if name in FORMATS:
        scalars = _float_bits(name)
    else:
        scalars = st.sampled_from(["true", "false"] if name == "i1" else ["0", "-7", "100"])
    count = draw(st.sampled_from([1, 2, 3, 101, 104]))
    pool = draw(st.lists(scalars, min_size=1, max_size=3))
    return (
        f"dense<[{', '.join(pool[n % len(pool)] for n in range(count))}]> : tensor<{count}x{name}>"
    )


attributes = st.recursive(
    st.one_of(
        floats,
        _integers,
        _strings,
        _dense(),
        types,
        st.sampled_from(["unit", "true", '@a::@"b c"', "array<i32: 1, -2>", "distinct[3]<>"]),
        st.sampled_from(['loc("a.f90":1:2)', 'loc(fused<"x">["a":1:2, "n"("b":3:4)])']),
    ),
    lambda inner: st.one_of(
        st.lists(inner, max_size=3).map(lambda parts: f"[{', '.join(parts)}]"),
        st.builds('{{z = {}, "a key" = {}}}'.format, inner, inner),
    ),
    max_leaves=4,
)


def module_with(values):
    """A module whose attributes have these values."""
    entries = ", ".join(f"test.v{n:04} = {value}" for n, value in enumerate(values))
    return f"module attributes {{{entries}}} {{\n}}\n"
