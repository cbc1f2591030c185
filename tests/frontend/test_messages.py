"""Mistakes are refused at their place, in the user's terms. These need no Flang."""

import pytest

from xcuf.frontend.expression_parser import MAX_NESTING
from xcuf.frontend.layout import SourceError
from xcuf.frontend.site import Settings
from xcuf.frontend.source import statements_of
from xcuf.frontend.standardise import standardise
from xcuf.frontend.symbols import Kind, Scope

AROUND = """\
module m
  real :: table(3); real, constant :: weights(3)
contains
  attributes(global) subroutine k(a, x)
    real :: a(*), x
    {kernel}
  end subroutine
  attributes(device) subroutine helper
  end subroutine
  subroutine takes_host(a)
    real :: a(3)
  end subroutine
end module
program p
  use m
  real :: h(3), x
  real, device :: d(3), e(3), x_d
  {host}
end program
"""


def find_module(statement, name, is_intrinsic):
    module = Scope(Kind.MODULE, name.name, is_provided=True)
    if name.name == "cudafor":
        module.declare("cudagetlasterror").attributes.add("external")
    return module


def message_of(tmp_path, text, **settings):
    (path := tmp_path / "mistake.cuf").write_text(text)
    with pytest.raises(SourceError) as raised:
        standardise(statements_of(f'#line "{path}" 1\n{text}'), find_module, Settings(**settings))
    return str(raised.value).removeprefix(f"{path}:")


@pytest.mark.parametrize(
    ("host", "start"),
    [
        (
            "print '(<i>i2)', (i, i = 1, 2)",
            "18:3: error: this statement changes 'i', which its format",
        ),
        ("call k<<<1, 1>>>(h, x_d)", "18:20: error: 'h' is on the host, but the argument 'a'"),
        ("call k<<<1, 1>>>(d, x)", "18:23: error: 'x' is a host scalar, so the argument 'x'"),
        ("call k<<<1, 1>>>(d, 2.0)", "18:23: error: '2.0' is a host scalar"),
        ("call k(d, x_d)", "18:8: error: 'k' is a kernel: launch it as"),
        ("call k<< <1, 1>>>(d, x_d)", "18:9: error: chevrons have no blanks inside them"),
        ("call k<<<1, 1> >>(d, x_d)", "18:16: error: chevrons have no blanks inside them"),
        ("call k<<<1>>>(d, x_d)", "18:9: error: a launch takes <<<grid, block"),
        ("call takes_host<<<1, 1>>>(h)", "18:8: error: 'takes_host' is not a kernel"),
        ("call takes_host(d)", "18:19: error: 'd' is device data, but the argument 'a'"),
        ("call elsewhere<<<1, 1>>>(d, h)", "18:31: error: 'h' is on the host, so the kernel"),
        ("call helper", "18:8: error: 'helper' is a device procedure"),
        ("h = d + 2*e", "18:13: error: 'd' and 'e' are both device arrays"),
        ("print *, h, d(1)", "18:15: error: 'd(1)' is device data"),
        ("implicit none\ni = cudaGetLastError()", "19:5: error: 'cudaGetLastError' belongs to the"),
        ("call k<<<h, 1>>>(d, x_d)", "18:12: error: an array cannot give a launch its grid"),
        ("real, shared :: s", "18:19: error: 's' is shared, so it must be a variable of device"),
        ("real, device, managed :: s", "18:3: error: a variable cannot be both device and managed"),
        ("!$cuf kernel do\nx = 1", "18:3: error: a counted DO loop or DO CONCURRENT must follow"),
        ("!$cuf kernel do(2)\ndo i = 1, 2\nend do", "18:3: error: this directive maps 2 loops"),
        ("!$cuf kernel do\ndo i = 1, 2\nexit\nend do", "20:1: error: exit cannot leave a loop"),
        ("x = threadIdx%x", "18:7: error: 'threadIdx' exists only in device code"),
        (
            "equivalence (h, d)",
            "18:3: error: 'd' is device data, so it cannot be in an EQUIVALENCE",
        ),
        ("namelist /all/ h, e", "18:3: error: 'e' is device data, so it cannot be in a NAMELIST"),
        ("call move_alloc(d, h)", "18:8: error: move_alloc moves no data"),
        ("!$cuf kernels", "18:9: error: write this directive as"),
        ("!$acc kernels", "18:3: error: OpenACC is not supported"),
        (
            f"x = {'(' * MAX_NESTING}1{')' * MAX_NESTING}",
            "18:107: error: this expression is nested",
        ),
        ("block\n" * MAX_NESTING, "117:1: error: scopes are nested more than"),
    ],
    ids=lambda each: each[:30],
)
def test_in_host_code(host, start, tmp_path):
    assert message_of(tmp_path, AROUND.format(host=host, kernel="")).startswith(start)


@pytest.mark.parametrize(
    ("kernel", "start"),
    [
        ("x = threadIdx.x", "6:9: error: 'threadIdx.x' is CUDA C's spelling: write 'threadIdx%x'"),
        ("x = a(1) + &\n table(2)", "7:2: error: device code uses the host variable 'table'"),
        ("blockIdx%x = 1", "6:5: error: 'blockIdx' is predefined, and cannot be assigned"),
        ("weights(1) = x", "6:5: error: 'weights' is constant data: only the host assigns it"),
        ("call k<<<1, 1>>>(a, x)", "6:11: error: launching a kernel from device code"),
    ],
    ids=lambda each: each[:30],
)
def test_in_device_code(kernel, start, tmp_path):
    assert message_of(tmp_path, AROUND.format(host="", kernel=kernel)).startswith(start)


def test_without_the_flag(tmp_path):
    assert message_of(tmp_path, "real, device :: d\nend\n", is_cuda=False) == (
        "1:5: error: this is CUDA Fortran: compile the file with -cuda\nreal, device :: d\n    ^"
    )


def test_an_expression_for_the_device_argument_of_a_dummy_procedure(tmp_path):
    text = (
        "subroutine s(f, a)\ninterface\nsubroutine f(b)\nreal, device :: b(2)\nend\nend interface\n"
        "real :: a(2)\ncall f(2 * a)\nend\n"
    )
    assert message_of(tmp_path, text).startswith("8:8: error: '2 * a' is on the host")
