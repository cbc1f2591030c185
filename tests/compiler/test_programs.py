"""Each program prints what it should, in every form that its kernels take on the CPU."""

import pytest
from programs_catalog import PROGRAMS

pytestmark = [pytest.mark.flang, pytest.mark.cc]


@pytest.mark.parametrize("flags", ["-O3 --verify", "-g"], ids=["loops", "fibers"])
@pytest.mark.parametrize("program", PROGRAMS, ids=str)
def test_output(program, flags, tmp_path, monkeypatch):
    monkeypatch.setenv("XCUF_LIBDEVICE", "none")
    assert program.output(tmp_path, *flags.split()) == program.expected
