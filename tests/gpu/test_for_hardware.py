"""What stands in for a run on hardware, and the folder that is made for one."""

import runpy
from pathlib import Path

import pytest
from gpu.build_folder import TWINS, build_folder
from programs_catalog import Program
from tool_runs import run

pytestmark = [pytest.mark.flang, pytest.mark.cc, pytest.mark.cuda]


@pytest.mark.parametrize("twin", TWINS, ids=lambda path: path.stem)
def test_no_more_local_memory_or_generic_accesses_than_with_nvcc(twin):
    compare = runpy.run_path(str(Path(twin).parents[1] / "resources.py"))["compare"]
    ours, theirs = compare(twin)
    assert ours.local_bytes <= theirs.local_bytes
    assert ours.generic_accesses <= theirs.generic_accesses


def test_the_folder_tells_right_from_wrong(simulator, tmp_path):
    build_folder(tmp_path, [Program("clusters"), Program("derived_types")], [])
    (tmp_path / "programs" / "clusters.expected").write_text("something else\n")
    done = run(tmp_path / "run", env=simulator)
    assert done.returncode == 1
    assert done.stdout.endswith("FAIL programs/clusters\nok   programs/derived_types\n")
