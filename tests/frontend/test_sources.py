"""Sources that need a flag, a second file or an odd name."""

from pathlib import Path

import pytest
from tool_runs import output_of, run

pytestmark = [pytest.mark.flang, pytest.mark.cc]

THREADS = """\
module grid
  integer, device :: columns(4, 200)
contains
  attributes(global) subroutine add(a, amount)
    integer :: a(*)
    integer, value :: amount
    a(threadIdx%x) = a(threadIdx%x) + amount
  end subroutine
end module
use grid
integer, device, allocatable :: own(:)
integer :: h(4, 200), total = 0
!$omp parallel do private(own) num_threads(4) reduction(+:total)
do j = 1, 200
  own = [j, j, j, j]
  columns(:, j) = own
  call add<<<1, 4>>>(columns(:, j), j)
  total = total + sum(own)
end do
h = columns
print '(l1, i6)', all(h(2, :) == [(2*j, j = 1, 200)]), total
end
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XCUF_DEVICE", "cpu")


def test_launches_and_transfers_inside_an_openmp_construct():
    Path("threads.cuf").write_text(THREADS)
    output_of("xcuf", "-mp", "threads.cuf")
    assert output_of("./a.out") == "T 80400\n"
    Path("threads.cuf").write_text(THREADS.replace(", allocatable :: own(:)", " :: own(4)"))
    assert "'own' is device, so it can be private only" in run("xcuf", "-mp", "threads.cuf").stderr


def test_an_included_file_sees_macros_and_an_empty_file_links():
    Path("kind.inc").write_text("#ifdef FAR\nreal, device :: x(2)\n#else\nreal :: x(3)\n#endif\n")
    Path("main.cuf").write_text("include 'kind.inc'\nprint '(i0, a)', size(x), '\\n'\nend\n")
    Path("empty.cuf").touch()
    output_of("xcuf", "-DFAR", "empty.cuf", "main.cuf")
    assert output_of("./a.out") == "2\\n\n"


def test_flangs_messages_show_the_users_file_line_and_column():
    name, line = 'say "hi".cuf', "  real, device :: d(2);  x = 1 + &"
    Path(name).write_text(f"{line}\n      'one'\nend\n")
    said = run("xcuf", "-c", name).stderr
    assert f"{name}:1:30: error: " in said
    assert f"\n  {line}\n" in said


def test_a_plain_file_cannot_reach_device_data():
    Path("data.cuf").write_text("module data\nreal, device :: far\nreal :: near\nend\n")
    Path("user.f90").write_text("use data\nnear = 1\nnear = far\nend\n")
    output_of("xcuf", "-c", "data.cuf")
    said = run("xcuf", "-c", "user.f90").stderr
    assert said.startswith("user.f90:3:8: error: 'far' is device data: compile the file with -cuda")


@pytest.mark.parametrize("flags", [["-O0"], ["-O2", "-mp", "-g"]])
def test_a_wrong_interface_between_plain_files(flags):
    Path("store.cuf").write_text("module store\nreal, managed :: kept(2)\nend\n")
    Path("old.f").write_text(
        "      function second(a)\n      real a(*)\n      second = a(2)\n      end\n"
    )
    Path("main.f90").write_text(
        "use store\ninterface\nfunction second(a)\nreal :: a(:)\nend\nend interface\n"
        "!$omp parallel num_threads(1)\nprint '(f3.1)', second([1.0, 2.0])\n"
        "!$omp end parallel\nend\n"
    )
    output_of("xcuf", *flags, "store.cuf", "old.f", "main.f90")
    assert output_of("./a.out") == "2.0\n"


def test_a_module_may_keep_its_launch_geometry_under_the_predefined_names():
    Path("geometry.cuf").write_text(
        "module m\nuse cudafor\ntype(dim3) :: gridDim, blockDim\ncontains\n"
        "attributes(global) subroutine k(n)\nn = 10*gridDim%x + blockDim%x\nend\nend\n"
        "use m\ninteger, managed :: n\ngridDim = dim3(2, 1, 1)\nblockDim = dim3(1, 1, 1)\n"
        "call k<<<blockDim, gridDim>>>(n)\ni = cudaDeviceSynchronize()\nprint '(i0)', n\nend\n"
    )
    output_of("xcuf", "geometry.cuf")
    assert output_of("./a.out") == "12\n"


ELEMENTS = """\
module m
contains
  attributes(device) subroutine add(a, n)
    integer :: a(*)
    integer, value :: n
    a(n) = a(n) + 100
  end subroutine
  attributes(global) subroutine fill(a)
    integer :: a(4)
    a(threadIdx%x) = threadIdx%x
  end subroutine
  attributes(global) subroutine relay(a)
    integer :: a(:, :)
    call add(a(2, 1), 2)
  end subroutine
  subroutine negate(a)
    integer :: a(3)
    a = -a
  end subroutine
  subroutine start(h, j)
    integer :: h(:, :)
    call negate(h(j, j))
  end subroutine
end module
use m
integer, device, pointer :: p(:, :)
integer :: h(2, 3), total = 0
allocate(p(2, 3))
p = 0
call fill<<<1, 4>>>(p(2, 1))
call relay<<<1, 1>>>(p)
h = p
call start(h, 2)
!$omp parallel do num_threads(2) &
!$omp reduction(-:total)
do i = 1, 3
  total = total - i
end do
print '(*(i0, :, 1x))', h, total
end
"""


@pytest.mark.parametrize("flag", ["-O0", "-O2", "--check"])
def test_elements_that_start_a_sequence_and_a_minus_reduction(flag):
    Path("elements.cuf").write_text(ELEMENTS)
    output_of("xcuf", "-mp", flag, "elements.cuf")
    assert output_of("./a.out") == "0 1 102 -3 -4 0 -6\n"


def test_an_included_file_is_looked_for_in_cpath_last(monkeypatch):
    for folder, name, value in (("near", "a", 1), ("far", "a", 2), ("far", "b", 3)):
        Path(folder).mkdir(exist_ok=True)
        Path(folder, f"{name}.inc").write_text(f"parameter (n{name} = {value})\n")
    Path("main.f90").write_text("include 'a.inc'\ninclude 'b.inc'\nprint '(2i2)', na, nb\nend\n")
    monkeypatch.setenv("CPATH", "far")
    output_of("xcuf", "-Inear", "main.f90")
    assert output_of("./a.out") == " 1 3\n"


def test_unix_logicals_are_those_of_c():
    Path("main.f90").write_text("logical l\nl = 2\ni = l\nif (4) print '(l1, i2)', l, i\nend\n")
    output_of("xcuf", "-Munixlogical", "main.f90")
    assert output_of("./a.out") == "T 1\n"


def test_a_transfer_from_an_array_that_is_not_allocated():
    Path("main.cuf").write_text(
        "real, allocatable :: a(:)\nreal, allocatable, device :: d(:)\nd = a\na = d\n"
        "allocate(d(2))\nd = a\nd = a\nprint '(l1)', allocated(a)\nend\n"
    )
    output_of("xcuf", "main.cuf")
    done = run("./a.out")
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (0, "F\n", 1)
    assert "main.cuf:6: warning: nothing is copied" in done.stderr


def test_a_kernel_allocates_a_device_array_of_its_module():
    Path("main.cuf").write_text(
        "module m\ninteger, device, allocatable :: a(:)\ncontains\n"
        "attributes(global) subroutine k(n)\nallocate(a(n))\na = 2\nn = sum(a)\nend\nend\n"
        "use m\ninteger, device :: n\nn = 3\ncall k<<<1, 1>>>(n)\ni = n\nprint '(i0)', i\nend\n"
    )
    output_of("xcuf", "main.cuf")
    assert output_of("./a.out") == "6\n"
