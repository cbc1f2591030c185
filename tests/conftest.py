"""Markers for tests that need tools beyond Python.

Such a test is skipped where its tool is missing. With XCUF_REQUIRE set to a list such as
`flang,cc`, it fails instead.
"""

import os
import shutil
import sysconfig
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")

_flang = shutil.which(os.environ.get("XCUF_FLANG", "flang-22"))
_folders = [
    sysconfig.get_path("scripts"),
    *([str(Path(_flang).resolve().parent)] if _flang else []),
    *map(str, Path(sysconfig.get_path("purelib")).glob("nvidia/cu*/bin")),
]
os.environ["PATH"] = os.pathsep.join([*_folders, os.environ["PATH"]])

_NEEDS = {
    "flang": ("Flang 22 with fir-opt", bool(_flang and shutil.which("fir-opt"))),
    "cc": ("a C compiler", bool(shutil.which("cc"))),
    "cuda": ("CUDA's tools: pip install '.[test-cuda]'", bool(shutil.which("ptxas"))),
}


def pytest_configure(config):
    for marker, (what, _) in _NEEDS.items():
        config.addinivalue_line("markers", f"{marker}: needs {what}")


def pytest_runtest_setup(item):
    for marker, (what, is_present) in _NEEDS.items():
        if item.get_closest_marker(marker) and not is_present:
            if marker in os.environ.get("XCUF_REQUIRE", "").split(","):
                pytest.fail(f"needs {what}, which XCUF_REQUIRE says is installed")
            pytest.skip(f"needs {what}")
