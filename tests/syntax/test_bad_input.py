"""Whatever the input, the result is a module or a located error."""

import gc
import random
import sys
from pathlib import Path

import pytest

import xcuf
from xcuf.syntax.limits import MAX_NESTING

ROOT = Path(__file__).parents[2]
SAMPLES = sorted((ROOT / "filecheck_tests" / "dialects").glob("*/*ops*.mlir"))
FUNCTION = "func.func @f(%a: i32) -> i32 {\n  %0 = arith.addi %a, %a : i32\n  return %0 : i32\n}\n"


def error_of(text):
    with pytest.raises(xcuf.XcufError) as raised:
        xcuf.parse(text, "in.fir")
    return raised.value


def nested_ifs(depth):
    return "func.func @f(%c: i1) {\n" + "fir.if %c {\n" * depth + "}\n" * depth + "return\n}\n"


def test_an_error_shows_the_line_and_a_caret():
    assert str(error_of(FUNCTION.replace("%a, %a", "%a, %b"))).splitlines() == [
        "in.fir:2:23: error: use of undeclared SSA value name",
        "  %0 = arith.addi %a, %b : i32",
        "                      ^",
    ]


def test_a_long_line_is_cut_around_the_caret():
    error = error_of("module attributes {a.b = [" + "1, " * 5000 + "?" + ", 1" * 5000 + "]} {}")
    _, line, caret = str(error).splitlines()
    assert len(line) < 300
    assert line[caret.index("^")] == "?"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (FUNCTION[:-3], "3:18: error: unexpected end of file"),
        ('module attributes {a.b = "open', "1:26: error: string literal is not closed"),
        ("\x7fELF\x02\x01", "1:1: error: unexpected byte 0x7F: this is not MLIR text"),
        ("ML\udcefR\rMLIR22", "MLIR bytecode. Convert it to text with `fir-opt"),
        ("program p\n  print *, 1\nend\n", "this is Fortran source"),
        ("! A comment\nmodule m\ncontains\nend module\n", "this is Fortran source"),
        ("attributes(global) subroutine k()\nend\n", "this is Fortran source"),
        ("func.func @f() {\n  omp.barrier\n}", "2:3: error: OpenMP is not supported"),
        ("func.func @f() {\n  acc.wait\n}", "2:3: error: OpenACC is not supported"),
        ('"my.op"() : () -> ()', "--allow-unregistered-dialect accepts it"),
        ('"fir.nothing"() : () -> ()', "the 'fir' dialect has no op 'fir.nothing'"),
        ("func.func private @f(!fir.nothing)", "1:22: error: unknown type '!fir.nothing'"),
        ("module {} loc(#gone)", "location alias '#gone' was never defined"),
        ("module attributes {a.b = 300 : i8} {}", "integer constant out of range"),
    ],
)
def test_an_error_names_the_cause(text, cause):
    assert cause in str(error_of(text))


@pytest.mark.parametrize("text", ["", "\n", "// Nothing\n", "\ufeff"])
def test_an_empty_file_is_an_empty_module(text):
    assert xcuf.to_text(xcuf.parse(text)) == "module {\n}\n"


def test_the_way_a_file_is_saved_changes_nothing(tmp_path):
    path = tmp_path / "with space.fir"
    untidy = "\ufeff// Größe ≤ π\n" + FUNCTION.replace("  ", "\t")
    path.write_bytes(untidy.replace("\n", "\r\n").encode() + b"// Latin-1: \xe9")
    assert xcuf.to_text(xcuf.parse_file(path)) == xcuf.to_text(xcuf.parse(FUNCTION))


def test_openmp_passes_through_in_the_generic_form():
    text = (
        "module attributes {omp.version = #omp.version<version = 31>} {\n  func.func @f() {\n"
        '    "omp.parallel"() <{proc_bind_kind = #omp<procbindkind close>}> ({\n'
        '      "omp.terminator"() : () -> ()\n    }) : () -> ()\n    return\n  }\n}\n'
    )
    ctx = xcuf.new_context(allow_unregistered=True)
    assert xcuf.to_text(xcuf.parse(text, ctx=ctx), ctx=ctx) == text


def test_deep_nesting_works_up_to_the_limit():
    settings = sys.getrecursionlimit(), gc.isenabled()
    module = xcuf.parse(nested_ifs(MAX_NESTING - 10))
    xcuf.run_passes(module, "cuf-predefined-var-to-gpu")
    assert xcuf.to_text(module).count("fir.if") == MAX_NESTING - 10
    assert (sys.getrecursionlimit(), gc.isenabled()) == settings


@pytest.mark.parametrize(
    "text",
    [
        nested_ifs(100_000),
        "module attributes {a.b = " + "[" * 100_000,
        "module attributes {a.b = dense<" + "[" * 100_000,
        "func.func private @f(" + "tuple<" * 100_000,
        "func.func private @f(" + "(" * 100_000,
        "func.func private @f(" + "!fir.type<t{a:" * 100_000,
        "func.func private @f(!llvm.struct<(" + "struct<(" * 100_000,
        "module {} loc(" + "callsite(" * 100_000,
    ],
    ids=lambda text: text[:45],
)
def test_deeper_nesting_is_refused(text):
    assert "nesting is deeper than the limit" in error_of(text).message


def mutate(text, rng):
    lines = text.split("\n")
    place = rng.randrange(len(lines))
    words = lines[place].split(" ")
    word = rng.randrange(len(words))
    match rng.randrange(5):
        case 0:
            return text[: rng.randrange(len(text))]
        case 1:
            del words[word]
        case 2:
            words[word] = rng.choice(rng.choice(lines).split(" "))
        case 3:
            cut = rng.randrange(len(words[word]) + 1)
            words[word] = (
                words[word][:cut] + rng.choice('<>(){}[],:%#!@^"0-?\0') + words[word][cut:]
            )
        case _:
            words = rng.choice(lines).split(" ")
    return "\n".join([*lines[:place], " ".join(words), *lines[place + 1 :]])


@pytest.mark.parametrize("sample", SAMPLES, ids=lambda path: f"{path.parent.name}/{path.name}")
def test_a_mutated_file_gives_a_module_or_a_located_error(sample):
    rng = random.Random(sample.name)
    pieces = sample.read_text(encoding="utf-8").split("// -----")
    for _ in range(20):
        try:
            module = xcuf.parse(mutate(rng.choice(pieces), rng), "in.fir")
        except xcuf.XcufError as error:
            assert error.position is not None
        else:
            assert xcuf.to_text(module).endswith("\n")
