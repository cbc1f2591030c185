"""What the documentation shows is true of the code."""

import re
import runpy
import sys
from pathlib import Path

import pytest
from tool_runs import output_of

import xcuf
from xcuf.transforms import PASS_NAMES

ROOT = Path(__file__).parents[1]
DOCS = ROOT / "docs"


def test_the_dialect_reference_is_current():
    for path, text in runpy.run_path(str(DOCS / "generate.py"))["pages"]().items():
        assert path.read_text(encoding="utf-8") == text, "run `make docs`"


def test_every_pass_and_public_name_is_documented():
    assert {path.stem for path in (DOCS / "passes").iterdir()} == set(PASS_NAMES)
    api = (DOCS / "python-api.md").read_text()
    assert [name for name in xcuf.__all__ if f"| `{name}" not in api] == []


@pytest.mark.parametrize("page", [ROOT / "README.md", *DOCS.rglob("*.md")], ids=lambda p: p.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\(([\w./-]+\.\w+)(?:#[\w-]+)?\)", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_api_pages_snippets_run(monkeypatch, capsys):
    monkeypatch.chdir(ROOT)
    for snippet in re.findall(
        r"```python\n(.*?)```", (DOCS / "python-api.md").read_text(), re.DOTALL
    ):
        exec(snippet, {})
    printed = capsys.readouterr().out
    assert "gpu.launch_func" in printed
    assert "func.func @get(%arg0: !fir.ref<f32>) -> f32 {\n  %0 = fir.load %arg0" in printed


def test_a_users_pattern_runs_beside_the_passes():
    printed = output_of(sys.executable, "own_pattern.py", "scale.fir", cwd=ROOT / "examples")
    assert printed.startswith("// Launches: @_QMscalingPreverse_and_scale\n")
    assert len(re.findall(r"gpu.launch_func .*\n.*fir.call @cudaDeviceSynchronize", printed)) == 1
