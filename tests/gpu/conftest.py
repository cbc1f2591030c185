import pytest
from gpu.simulated_gpu import build_simulator


@pytest.fixture(scope="session")
def simulator(tmp_path_factory):
    return build_simulator(tmp_path_factory.mktemp("simulator"))
