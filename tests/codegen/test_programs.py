"""Programs behave the same whether Flang or xcuf generates their code."""

from pathlib import Path

import pytest
from programs_catalog import PROGRAMS, Program
from tool_runs import output_of, run

pytestmark = [pytest.mark.flang, pytest.mark.cc]

FOLDER = Path(__file__).parent / "programs"
OWN = ("xcuf", "--codegen=xcuf", "--verify")


def behaviour(source, folder, *compiler):
    output_of(*compiler, source, "-o", "program", cwd=folder)
    done = run(folder / "program", cwd=folder)
    return done.returncode, done.stdout.splitlines()


@pytest.mark.parametrize("source", sorted(FOLDER.glob("*.f90")), ids=lambda path: path.stem)
def test_plain_fortran(source, tmp_path):
    status, lines = expected = behaviour(source, tmp_path, "flang")
    assert status >= 0
    assert lines
    assert behaviour(source, tmp_path, *OWN) == expected
    assert behaviour(source, tmp_path, *OWN, "-O2") == expected


@pytest.mark.parametrize(
    ("name", "flag"),
    [
        ("kernel_arguments", "--cpu-kernels=fibers"),
        ("thread_cooperation", "--cpu-kernels=loops"),
        ("device_intrinsics", "-O2"),
        ("separate_files", "-g"),
    ],
)
def test_cuda_fortran(name, flag, tmp_path):
    assert (program := Program(name)) in PROGRAMS
    assert program.output(tmp_path, *OWN[1:], flag) == program.expected


def test_debug_information_names_lines_and_variables(tmp_path):
    (tmp_path / "count.f90").write_text(
        "module m\n  integer :: total\ncontains\n  subroutine add(items)\n"
        "    integer :: items(:)\n    total = items(2)\n  end\nend\n"
    )
    llvm = output_of(*OWN, "-g", "--emit=llvm", "count.f90", "-o", "-", cwd=tmp_path)
    assert 'DIFile(filename: "count.f90"' in llvm
    assert 'DIGlobalVariable(name: "total"' in llvm
    assert 'DILocalVariable(name: "items", arg: 1' in llvm
    assert "DILocation(line: 6," in llvm


def test_openmp_is_refused(tmp_path):
    (tmp_path / "team.f90").write_text("!$omp parallel\nprint *, 1\n!$omp end parallel\nend\n")
    done = run(*OWN, "-fopenmp", "-c", "team.f90", cwd=tmp_path)
    assert (done.returncode, "does not support OpenMP" in done.stderr) == (1, True)
    assert not (tmp_path / "team.o").exists()
