"""Descriptors are what `ISO_Fortran_binding.h` says, and bit for bit what Flang builds."""

import ctypes
import random
import shutil
from pathlib import Path

import pytest
from lowered_code import OWN_PASSES, library_of, object_of
from tool_runs import output_of

pytestmark = [pytest.mark.flang, pytest.mark.cc]

RECORD = "!fir.type<_QM__fortran_type_infoTt{a:i8,b:!fir.array<2x3xf64>,c:!fir.char<1,6>}>"

# The FIR type, the header's name for its code, and its size. Flang's runtime takes the codes of
# the `least` integers for the wider logicals.
TYPES = [
    *((f"i{bits}", f"int{bits}_t", bits // 8) for bits in (8, 16, 32, 64, 128)),
    *((f"ui{bits}", f"uint{bits}_t", bits // 8) for bits in (8, 16, 32, 64, 128)),
    *(
        row
        for type, name, size in (
            ("f16", "half_float", 2),
            ("bf16", "bfloat", 2),
            ("f32", "float", 4),
            ("f64", "double", 8),
            ("f80", "extended_double", 16),
            ("f128", "float128", 16),
        )
        for row in ((type, name, size), (f"complex<{type}>", f"{name}_Complex", 2 * size))
    ),
    ("!fir.logical<1>", "Bool", 1),
    *((f"!fir.logical<{kind}>", f"int_least{8 * kind}_t", kind) for kind in (2, 4, 8)),
    ("!fir.char<1,3>", "char", 3),
    ("!fir.char<2,3>", "char16_t", 6),
    ("!fir.char<4,3>", "char32_t", 12),
    (RECORD, "struct", 64),
]
ATTRIBUTES = {"{}": "other", "!fir.ptr<{}>": "pointer", "!fir.heap<{}>": "allocatable"}

READER = """
#include <assert.h>
#include <flang/ISO_Fortran_binding.h>
#include <stdio.h>

static void check(void (*describe)(CFI_cdesc_t *, void *), int type, size_t size, int attribute) {
  CFI_CDESC_T(3) storage;
  CFI_cdesc_t *box = (CFI_cdesc_t *)&storage;
  describe(box, &size);
  assert(box->base_addr == &size && box->elem_len == size && box->version == CFI_VERSION);
  assert(box->rank == 2 && box->type == type && box->attribute == attribute);
  assert(box->extra == (3 << 1 | (type == CFI_type_struct))); /* the allocator and the addendum */
  assert(box->dim[0].lower_bound == 7 && box->dim[0].extent == 5 && box->dim[0].sm == size);
  assert(box->dim[1].lower_bound == 5 && box->dim[1].extent == 7 && box->dim[1].sm == 5 * size);
  puts("agrees");
}
"""


def test_fields_and_type_codes_are_the_headers(tmp_path):
    functions, checks = "", ""
    for number, (type, code, size) in enumerate(TYPES):
        wrapper, attribute = list(ATTRIBUTES.items())[number % 3]
        array = f"!fir.array<?x?x{type}>"
        box = f"!fir.box<{wrapper.format(array)}>"
        functions += f"""func.func @f{number}(%out: !fir.ref<{box}>, %data: !fir.ref<{array}>) {{
          %5 = arith.constant 5 : index
          %7 = arith.constant 7 : index
          %shape = fir.shape_shift %7, %5, %5, %7
              : (index, index, index, index) -> !fir.shapeshift<2>
          %box = fir.embox %data(%shape) {{allocator_idx = 3 : i32}}
              : (!fir.ref<{array}>, !fir.shapeshift<2>) -> {box}
          fir.store %box to %out : !fir.ref<{box}>
          return
        }}\n"""
        checks += f"void f{number}(CFI_cdesc_t *, void *);\n"
        checks += f"check(f{number}, CFI_type_{code}, {size}, CFI_attribute_{attribute});\n"
    (tmp_path / "reader.c").write_text(f"{READER}int main(void) {{\n{checks}}}\n")
    include = Path(shutil.which("flang")).resolve().parents[1] / "include"
    code = object_of(functions, tmp_path / "boxes", OWN_PASSES)
    output_of("cc", "-I", include, "reader.c", code, "-o", "reader", cwd=tmp_path)
    assert output_of(tmp_path / "reader").split() == ["agrees"] * len(TYPES)


class Chain:
    """A function that makes a random descriptor, reboxes it, and stores each of them."""

    def __init__(self, seed):
        self.random, self.lines, self.count = random.Random(seed), [], 0
        self.rank = self.random.randint(1, 3)
        self.element = self.random.choice(["f32", "!fir.char<1,?>", "!fir.char<4,6>", RECORD])
        self.embox()
        while self.count < 4:
            self.rebox()

    def define(self, text):
        self.lines.append(f"%v{len(self.lines)} = {text}")
        return f"%v{len(self.lines) - 1}"

    def number(self, *choices):
        """Half of them are hidden from the pass, which folds the others."""
        value = self.define(f"arith.constant {self.random.choice(choices)} : index")
        hidden = self.random.random() < 0.5
        return self.define(f"arith.addi {value}, %zero : index") if hidden else value

    def listed(self, op, values, type):
        types = ", ".join(["index"] * len(values))
        return self.define(f"{op} {', '.join(values)} : ({types}) -> {type}"), type

    def shape(self):
        pairs = [(self.number(-3, 0, 1, 4), self.number(0, 1, 5, 6)) for _ in range(self.rank)]
        return self.listed("fir.shape_shift", sum(pairs, ()), f"!fir.shapeshift<{self.rank}>")

    def slice(self):
        type, triples, undefined = (
            f"!fir.slice<{self.rank}>",
            [],
            self.define("fir.undefined index"),
        )
        for _ in range(self.rank):
            is_scalar = self.rank > 1 and self.random.random() < 0.3
            rest = self.number(-2, 1, 5), self.number(-2, -1, 1, 3)
            triples += self.number(-1, 1, 4), *((undefined,) * 2 if is_scalar else rest)
            self.rank -= is_scalar
        text, types = ", ".join(triples), ["index"] * len(triples)
        if self.element == RECORD and self.random.random() < 0.6:
            name = self.random.choice("bc")
            path = [self.define(f"fir.field_index {name}, {RECORD}")]
            path += [self.number(0, 1) for _ in range(2 * (name == "b"))]
            text, types = f"{text} path {', '.join(path)}", [*types, "!fir.field"]
            types += ["index"] * (len(path) - 1)
            self.element = "f64" if name == "b" else "!fir.char<1,6>"
        if "char" in self.element[:9] and self.random.random() < 0.6:
            text += f" substr {self.number(0, 2)}, {self.number(0, 3)}"
            types += ["index"] * 2
            self.element = f"{self.element[:12]}?>"
        return self.define(f"fir.slice {text} : ({', '.join(types)}) -> {type}"), type

    @property
    def array(self):
        return f"!fir.array<{'?x' * self.rank}{self.element}>"

    def finish(self, op, source, shape, slice, length=None):
        text = f"{op} {source[0]}" + "".join(
            form.format(part[0])
            for form, part in (("({})", shape), ("[{}]", slice), (" typeparams {}", length))
            if part
        )
        types = ", ".join(part[1] for part in (source, shape, slice, length) if part)
        type = f"!fir.box<{self.array}>"
        self.box = self.define(f"{text} : ({types}) -> {type}"), type
        slot = self.define(f"fir.convert %out{self.count} : (i64) -> !fir.ref<{type}>")
        self.lines.append(f"fir.store {self.box[0]} to {slot} : !fir.ref<{type}>")
        self.count += 1

    def embox(self):
        type = f"!fir.ref<{self.array}>"
        memory = self.define(f"fir.convert %base : (i64) -> {type}"), type
        length = (self.number(5, 7), "index") if "?" in self.element else None
        shape = self.shape()
        self.finish("fir.embox", memory, shape, self.random.random() < 0.6 and self.slice(), length)

    def rebox(self):
        origins = [self.number(-3, 1, 2) for _ in range(self.rank)]
        shift = self.listed("fir.shift", origins, f"!fir.shift<{self.rank}>")
        if self.rank == 1 and self.random.random() < 0.4:
            self.rank = self.random.randint(1, 3)
            self.finish("fir.rebox", self.box, self.shape(), None)
        else:
            slice = self.random.random() < 0.6 and self.slice()
            self.finish("fir.rebox", self.box, self.random.random() < 0.6 and shift, slice)

    def function(self, name):
        outputs = "".join(f", %out{number}: i64" for number in range(self.count))
        body = "\n".join(self.lines)
        return f"func.func @{name}(%base: i64, %zero: index{outputs}) {{\n{body}\nreturn\n}}\n"


def test_sections_are_described_as_flang_describes_them(tmp_path):
    functions = {f"f{seed}": Chain(seed).function(f"f{seed}") for seed in range(80)}
    text = "".join(functions.values())
    libraries = library_of(text, tmp_path / "own", OWN_PASSES), library_of(text, tmp_path / "flang")

    def descriptors(function):
        boxes = [(ctypes.c_int64 * 16)() for _ in range(4)]
        function(ctypes.c_int64(1 << 20), ctypes.c_int64(0), *boxes)
        return [list(box) for box in boxes]

    for name, source in functions.items():
        own, flang = (descriptors(library[name]) for library in libraries)
        assert own == flang, source
        assert all(box[0] for box in own)
