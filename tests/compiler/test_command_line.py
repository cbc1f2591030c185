"""Flags are understood, ignored where they change nothing, or refused by name."""

from collections import Counter
from pathlib import Path

import pytest

from xcuf.compiler.command_line import parse_command_line
from xcuf.compiler.errors import BuildError
from xcuf.compiler.flags import FLAGS, GPU_CHOICES
from xcuf.compiler.options import Stage


@pytest.fixture(autouse=True)
def sources(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("a.cuf", "b.f90", "c.o", "notes.txt", "k.cu"):
        Path(name).touch()


def parse(line, command="xcuf"):
    return parse_command_line(line.split(), command)


def examples(rows_of):
    """Every form of the chosen rows, with a value where it takes one."""
    for table, prefix in ((FLAGS, ""), (GPU_CHOICES, "-cuda=")):
        for flag in rows_of(table):
            for form in flag.forms():
                start, has_value, name = form.partition("<")
                value = {"point:passes>": "x:y", "list>": "cc70"}.get(name, "7")
                yield prefix + start + value * bool(has_value)


def test_no_spelling_has_two_meanings():
    for table in (FLAGS, GPU_CHOICES):
        starts = Counter(form.partition("<")[:2] for row in table.rows() for form in row.forms())
        assert [start for start, count in starts.items() if count > 1] == []


def test_every_honoured_flag_changes_the_options():
    """On its own, or after the flags that it takes back."""
    earlier = (
        "-g -cuda -r8 -i8 -Mnobackslash -Mdclchk -Msave -Mallocatable=95 -mp -acc -Mnofma "
        "-ffast-math -Mflushz -gpu=managed,fastmath,flushz"
    )
    honoured = list(examples(lambda table: [f for rows in table.honoured.values() for f in rows]))
    for example in honoured:
        base = "-cuda a.cuf" if example.startswith("-cuda=") else "a.cuf"
        name = example.partition("=")[0]
        choices = (other for other in honoured if other.startswith(f"{name}=") and "--" in name)
        lines = (base, f"{base} {earlier}", *(f"{base} {other}" for other in choices))
        assert any(parse(f"{line} {example}") != parse(line) for line in lines), example


def test_flags_without_effect_have_none():
    for example in examples(lambda table: table.without_effect):
        assert parse(f"-cuda a.cuf {example}") == parse("-cuda a.cuf"), example


def test_a_debugging_flag_that_is_lacking_gets_one_warning():
    for example in examples(lambda table: table.debugging):
        assert len(parse(f"a.cuf b.f90 {example} {example}").warnings) == 1, example
    (warning,) = parse("-Mbounds -Mchkptr -Mchkstk a.cuf").warnings
    assert warning.startswith("-Mbounds -Mchkptr -Mchkstk: ignored")
    assert parse("-Mbounds c.o").warnings == parse("-w -Mbounds a.cuf").warnings == []


def test_refused_flags_are_named_with_a_reason():
    for example in examples(lambda table: table.refused):
        with pytest.raises(
            BuildError, match=f"{example.removeprefix('-cuda=')}' is not supported: "
        ):
            parse(f"a.cuf {example}")


def test_a_line_of_an_nvfortran_makefile():
    options = parse("-fast -Mcuda=cc80,lineinfo -gpu=cc90 -Minfo=all -module mods -DN=4 -c b.f90")
    assert (options.level, options.stage, options.gpu_targets) == (3, Stage.OBJECT, [80, 90])
    assert (options.module_folder, options.source_flags) == (Path("mods"), ["-DN=4"])
    assert options.is_cuda(Path("b.f90"))


def test_libraries_keep_their_place_among_the_files():
    inputs = parse("a.cuf -L lib -lm c.o -lcudafor").inputs
    assert inputs == [Path("a.cuf"), "-Llib", "-lm", Path("c.o")]


@pytest.mark.parametrize(
    ("flags", "levels"), [("", (0, 2)), ("-g", (0, 0)), ("-g -O1", (1, 1)), ("-gopt", (0, 2))]
)
def test_kernels_are_optimised_by_default(flags, levels):
    options = parse(f"{flags} a.cuf")
    assert (options.host_level, options.device_level) == levels


def test_response_files():
    Path("outer").write_text("-c '-DTEXT=a b'\r\n@inner\r\n")
    Path("inner").write_text("\ufeffa.cuf")
    assert parse("@outer") == parse_command_line(["-c", "-DTEXT=a b", "a.cuf"])
    Path("inner").write_text("@outer")
    with pytest.raises(BuildError, match="includes itself"):
        parse("@outer")


def test_unknown_flags_may_be_allowed():
    (warning,) = parse("-Mnew a.cuf -noswitcherror").warnings
    assert "'-Mnew'" in warning


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("-Mnew a.cuf", "'-Mnew' is not supported"),
        ("-gpu=cc80,new a.cuf", "'-gpu=new' is not supported"),
        ("-gpu=maxregcount:many a.cuf", "does not have the form maxregcount:<n>"),
        ("a.cuf -o", "'-o' needs a value"),
        ("a.cuf -o a.cuf", "would overwrite the input"),
        ("-M a.cuf -MF a.cuf", "would overwrite the input"),
        ("-c a.cuf b.f90 -o x.o", "-o names one file"),
        ("missing.cuf", "no such file"),
        ("notes.txt", "not a Fortran source"),
        ("k.cu", "does not compile CUDA C"),
        ("-O2", "no input files"),
    ],
)
def test_refusals(line, message):
    with pytest.raises(BuildError, match=message):
        parse(line)


def test_a_library_of_the_toolkit_may_be_absent():
    assert parse("b.f90 -lcupti -lnvidia-ml").nvidia_libraries == ["cupti", "nvidia-ml"]
