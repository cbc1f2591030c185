"""The shared layer and the CPU back end, through the cases written in C."""

import re

import pytest
from runtime_builds import case_names

pytestmark = pytest.mark.cc


@pytest.mark.parametrize(
    "name", case_names("memory.c", "kernels.c", "waiting.c", "libdevice.c", "graphs.c")
)
def test_case(cases, name):
    result = cases.run(name)
    assert result.returncode == 0, result.stderr


FAILURES = {
    "allocation_fails_without_stat": (
        r"user.cuf:12: error: cannot allocate \d+ bytes of device memory: out of memory \(\d+ of"
    ),
    "transfer_from_a_shorter_array": "user.cuf:7: error: .* assigns 2 elements to an array of 3",
    "transfer_from_a_null_pointer": "user.cuf:8: error: .* not allocated",
    "image_from_a_later_release": "xcuf: error: .* format 3, and this runtime reads up to 2",
    "warp_function_against_barrier": r".*block \(\d,1,1\) of kernel crossed .*: deadlock",
    "grid_barrier_after_a_return": ".* kernel desert .*: deadlock: 1 of 3 blocks have returned",
    "grid_barrier_in_a_plain_launch": r".* needs a kernel with attributes\(grid_global\)",
}


@pytest.mark.parametrize("name", FAILURES)
def test_a_failure_is_one_message(cases, name):
    result = cases.run(name)
    assert result.returncode == 1
    assert re.fullmatch(FAILURES[name] + ".*\n", result.stderr)


@pytest.mark.parametrize("threads", ["1", "4"])
def test_only_one_thread_stops_the_program(cases, threads):
    result = cases.run("stop_in_many_blocks", XCUF_THREADS=threads)
    assert (result.returncode, result.stderr) == (5, "ERROR STOP 5\n")


def test_a_million_launches_take_no_more_memory_than_a_thousand(optimized):
    kilobytes = int(optimized.run("a_million_launches", XCUF_THREADS="2").stdout)
    assert kilobytes < 1000


@pytest.mark.parametrize(
    ("variable", "value"),
    [
        ("XCUF_DEVICE", "GPU0"),
        ("XCUF_THREADS", "0"),
        ("XCUF_THREADS", "2x"),
        ("XCUF_DEVICES", "65"),
    ],
)
def test_a_bad_setting_is_refused(optimized, variable, value):
    result = optimized.run("barriers_order_shared_memory", **{variable: value})
    assert result.returncode == 1
    assert f"{variable} is '{value}', but must be" in result.stderr
