import pytest
from runtime_builds import CC, RUNTIME, TESTS, Cases, run


@pytest.fixture(scope="session")
def optimized(tmp_path_factory):
    return Cases.build(tmp_path_factory.mktemp("optimized"), "-O2")


@pytest.fixture(scope="session")
def sanitized(tmp_path_factory):
    flags = ["-O0", "-g1", "-fsanitize=address,undefined", "-fno-sanitize-recover=all"]
    return Cases.build(tmp_path_factory.mktemp("sanitized"), *flags)


@pytest.fixture(params=["optimized", "sanitized"])
def cases(request):
    return request.getfixturevalue(request.param)


@pytest.fixture(scope="session")
def driver_folder(tmp_path_factory):
    """A folder that holds the driver's double under the driver's name."""
    folder = tmp_path_factory.mktemp("driver")
    sources = sorted(TESTS.glob("driver_double/*.c"))
    run(*CC, "-shared", "-I", RUNTIME, *sources, "-o", folder / "libcuda.so.1")
    return folder
