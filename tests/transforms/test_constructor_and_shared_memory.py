"""Where Flang's own passes are right, these give the same text."""

import re

import pytest
from tool_runs import fir_opt, output_of

import xcuf

pytestmark = pytest.mark.flang

SOURCE = """
module m
  integer(2), device :: table(5, 3)
  real(8), constant :: scale
  complex, device, allocatable :: field(:, :)
contains
  attributes(device) subroutine stage(x)
    real, value :: x
    real, shared :: staged(7)
    staged(threadIdx%x) = x
  end
  attributes(global) subroutine tiles()
    integer(1), shared :: marks(3)
    real(8), shared :: tile(4, 4)
    marks(threadIdx%x) = 1
    tile(threadIdx%x, 1) = scale
    call stage(1.0)
  end
  attributes(global) subroutine rows(n)
    integer, value :: n
    real(8), shared :: first(n)
    real, shared :: second(n, n)
    first(threadIdx%x) = 1
    second(threadIdx%x, 1) = 2
  end
end
"""


@pytest.fixture(scope="module")
def front_end(tmp_path_factory):
    folder = tmp_path_factory.mktemp("front_end")
    (folder / "m.cuf").write_text(SOURCE)
    lean = ("-mmlir", "-skip-external-rtti-definition")
    return output_of("flang", "-fc1", "-emit-fir", *lean, "m.cuf", "-o", "-", cwd=folder)


@pytest.fixture(scope="module")
def with_device_module(front_end):
    return fir_opt(front_end, "--cuf-transform-device-func", "--cuf-device-global")


def after(pipeline, text):
    module = xcuf.parse(text)
    xcuf.run_passes(module, pipeline)
    return xcuf.to_text(module)


def test_constructor_without_a_device_module(front_end):
    assert after("cuf-add-constructor", front_end) == fir_opt(front_end, "--cuf-add-constructor")


def test_constructor_with_kernels_and_variables(with_device_module):
    flangs = fir_opt(with_device_module, "--cuf-add-constructor")
    name_length = (
        r"(address_of\(@_QQclX\w+\).*\n).*arith.constant \d+ : index\n(?=.*arith.constant)"
    )
    expected = fir_opt(re.sub(name_length, r"\1", flangs))
    assert after("cuf-add-constructor", with_device_module) == expected


def test_shared_memory_per_variable(with_device_module):
    flangs = fir_opt(with_device_module, "--cuf-compute-shared-memory")
    ours = after("cuf-compute-shared-memory{layout=per-variable}", with_device_module)
    assert ours == flangs.replace("fir.global external", "fir.global")
