"""A program's runs are the same whether or not they are forks of one process."""

import os
import shutil

import pytest
from tool_runs import output_of

from xcuf.compiler import fork_server
from xcuf.compiler.workspace import Workspace

pytestmark = pytest.mark.cc

SHELL = shutil.which("sh")


@pytest.fixture(params=["served", "not preloaded"])
def workspace(request, tmp_path):
    library = tmp_path / "a library.so"
    library.touch()
    if request.param == "served":
        output_of("cc", fork_server.SOURCE, *fork_server.C_FLAGS, "-o", library)
    with Workspace() as workspace:
        workspace.serve(SHELL, library)
        parent = workspace.run([SHELL, "-c", "echo $PPID"]).stdout
        assert (int(parent) == os.getpid()) == (request.param == "not preloaded")
        yield workspace


def test_arguments_streams_and_folder(workspace, tmp_path):
    (tmp_path / "input").write_text("given\n")
    script = 'cat; pwd -P; printf "[%s]" "$@" "$LD_PRELOAD" >&2; exit 3'
    done = workspace.attempt([SHELL, "-c", script, "sh", "", "é \n"], tmp_path, tmp_path / "input")
    assert done == (3, f"given\n{tmp_path.resolve()}\n", "[][é \n][]")


def test_each_of_many_runs_gets_its_own_status(workspace):
    commands = [[SHELL, "-c", f"exit {n}" if n % 5 else "kill -9 $$"] for n in range(40)]
    statuses = [done.status for done in workspace.pool.map(workspace.attempt, commands)]
    assert statuses == [n if n % 5 else -9 for n in range(40)]
