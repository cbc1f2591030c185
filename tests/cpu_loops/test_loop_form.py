"""Kernels give the same results as loops and on fibers."""

import itertools
import os
from operator import eq, ge, gt, le, lt, ne

import pytest
from cpu_loops import random_axes, random_sections, random_shapes
from cpu_loops.random_kernels import LAUNCHES, program
from tool_runs import output_of, run

pytestmark = [pytest.mark.flang, pytest.mark.cc]

# XCUF_TEST_SEEDS asks for a longer search.
SEEDS = range(int(os.environ.get("XCUF_TEST_SEEDS", 16)))
_IN_ONE_PROGRAM = 8

RELATIONS = {"==": eq, "/=": ne, "<": lt, "<=": le, ">": gt, ">=": ge}
CHUNKS = """\
module chunks
contains
attributes(host, device) integer function work(x, i, n, p)
integer :: x(*), i, n, p
work = 0
do k = i, {last}, 64
work = mod(3 * work + x(k), 1009)
end do
work = work + 1009 * k
end function
attributes(global) subroutine each(x, out, n, p)
integer :: x(*), out(64, *)
integer, value :: n, p
out(threadIdx%x, blockIdx%x) = work(x, threadIdx%x + 256 * (blockIdx%x - 1), n, p)
end subroutine
end module
use chunks
integer :: x(800), out(64, 3), p, wrong
integer, device :: x_d(800), out_d(64, 3)
x = [(mod(i * i, 83), i = 1, 800)]
x_d = x
wrong = 0
do n = 0, 800, 37
do p = -70, 300, 61
call each<<<3, 64>>>(x_d, out_d, n, p)
out = out_d
wrong = wrong + count([((out(i, j) /= work(x, i + 256 * (j - 1), n, p), i = 1, 64), j = 1, 3)])
end do
end do
print '(i0)', wrong
end
"""
QUOTIENTS = """\
attributes(global) subroutine mark(a)
integer :: a(100, {0})
i = threadIdx%x
{1}
end
integer, device :: a_d(100, {0})
integer :: a(100, {0})
a_d = 0
call mark<<<1, 100>>>(a_d)
a = a_d
print '(100i1)', a
end
"""


@pytest.fixture(autouse=True)
def on_the_cpu(monkeypatch, tmp_path):
    monkeypatch.setenv("XCUF_LIBDEVICE", "none")
    monkeypatch.setenv("XCUF_DEVICE", "cpu")
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("first", SEEDS[::_IN_ONE_PROGRAM])
def test_random_kernels(first, tmp_path):
    (tmp_path / "random.cuf").write_text(program(range(first, first + _IN_ONE_PROGRAM)))
    done = run("xcuf", "-Minfo", "--verify", "-O2", "random.cuf", "-o", "loops")
    assert done.returncode == 0, done.stderr
    assert done.stderr.count("fibers") <= _IN_ONE_PROGRAM / 2
    output_of("xcuf", "--cpu-kernels=fibers", "-O0", "random.cuf", "-o", "fibers")
    lines = output_of("./fibers").splitlines()
    assert len(lines) == _IN_ONE_PROGRAM * len(LAUNCHES)
    assert output_of("./loops").splitlines() == lines


@pytest.mark.parametrize("first", SEEDS[::16])
def test_random_shapes(first, tmp_path, monkeypatch):
    """Also on one worker, and with the code for a processor without AVX2."""
    files = random_shapes.files(range(2 * first, 2 * first + 32))
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    done = run("xcuf", "-Minfo", "-O2", *files, "-o", "loops")
    assert (done.returncode, "fibers" in done.stderr) == (0, False), done.stderr
    output_of("xcuf", "--cpu-kernels=fibers", "-O0", *files, "-o", "fibers")
    lines = output_of("./fibers").splitlines()
    assert {line.split()[-2] for line in lines} == {"0"}, "a launch failed"
    for threads, level in (("3", "4"), ("1", "1")):
        monkeypatch.setenv("XCUF_THREADS", threads)
        monkeypatch.setenv("XCUF_CPU_LEVEL", level)
        assert output_of("./loops").splitlines() == lines


@pytest.mark.parametrize("first", SEEDS[::16])
def test_random_axes(first, tmp_path):
    (tmp_path / "axes.cuf").write_text(random_axes.program(range(first, first + 16)))
    output_of("xcuf", "--verify", "-O2", "axes.cuf", "-o", "loops")
    output_of("xcuf", "--cpu-kernels=fibers", "-O0", "axes.cuf", "-o", "fibers")
    assert output_of("./loops").splitlines() == output_of("./fibers").splitlines()


@pytest.mark.parametrize("level", ["-O2", "-O3"])
@pytest.mark.parametrize("first", SEEDS[::16])
def test_random_array_syntax(first, level, tmp_path):
    """Flang copies arguments in two ways, by the level."""
    (tmp_path / "sections.f90").write_text(random_sections.program(range(first, first + 16)))
    output_of("flang", "sections.f90", "-o", "host")
    done = run("xcuf", "-cuda", "-Minfo", "--verify", level, "sections.f90", "-o", "loops")
    assert (done.returncode, "fibers" in done.stderr) == (0, False), done.stderr
    assert output_of("./loops").splitlines() == output_of("./host").splitlines()


def test_tests_of_quotients_on_both_sides_of_zero(tmp_path):
    cases = list(itertools.product(RELATIONS, (-1, 0, 1, 2)))
    tests = (
        f"if ((i - 50) / 16 + 1 {relation} {number}) a(i, {column}) = 1"
        for column, (relation, number) in enumerate(cases, 1)
    )
    (tmp_path / "quotients.cuf").write_text(QUOTIENTS.format(len(cases), "\n".join(tests)))
    output_of("xcuf", "--verify", "-O2", "quotients.cuf")
    assert output_of("./a.out").split() == [
        "".join(f"{RELATIONS[relation](int((i - 50) / 16) + 1, number):d}" for i in range(1, 101))
        for relation, number in cases
    ]


@pytest.mark.parametrize("last", ["min(n, i + 3 * 64)", "min(i + p, n)", "min(n, 2 * i + p)"])
def test_a_loop_up_to_a_minimum(last, tmp_path):
    (tmp_path / "chunks.cuf").write_text(CHUNKS.format(last=last))
    output_of("xcuf", "--verify", "-O2", "chunks.cuf")
    assert output_of("./a.out") == "0\n"


def test_each_thread_has_its_own_array_constructor(tmp_path):
    (tmp_path / "lists.cuf").write_text("""\
        attributes(global) subroutine lists(a)
          type list
            integer, allocatable :: items(:)
          end type
          type(list), allocatable :: both(:)
          integer :: a(4)
          both = [list([1, 2]), list([3, threadIdx%x])]
          a(threadIdx%x) = sum(both(1)%items * both(2)%items)
        end
        integer, device :: a_d(4)
        integer :: a(4)
        call lists<<<1, 4>>>(a_d)
        a = a_d
        print '(*(1x, i0))', a
        end
    """)
    output_of("xcuf", "-O2", "lists.cuf")
    assert output_of("./a.out") == " 5 7 9 11\n"


@pytest.mark.parametrize(
    ("statement", "reason"),
    [
        ("do while (flag == 0); end do", "reads VOLATILE memory may wait for a thread"),
        ("do while (atomicCAS(a(1), 0, 1) /= 0); end do", "may wait for a thread"),
        ("if (threadIdx%x > 1) call syncthreads(); a(1) = 1", "not all reach a barrier together"),
    ],
)
def test_the_reason_for_fibers(statement, reason, tmp_path):
    (tmp_path / "waits.cuf").write_text(f"""\
        module waiting
        contains
          attributes(global) subroutine waits(a, flag)
            integer :: a(*)
            integer, volatile :: flag
            {statement}
          end subroutine
        end module
    """)
    report = run("xcuf", "-Minfo", "-c", "waits.cuf").stderr
    assert "kernel waits: runs on fibers on the CPU, because " in report
    assert f"{reason} (line 6)" in report
