"""The Python in the README and the manual runs, and the manual's tables are whole."""

import re

import matplotlib
import pytest

from steelviz.cli import app
from steelviz_replay.format import Replay, Variant
from steelviz_solver.scene.materials import BUILT_IN
from tests.support import ROOT, bundled

BLOCK = re.compile(r"(?s)```python\n(.*?)```")
PAGES = [
    page for page in [ROOT / "README.md", *sorted(ROOT.glob("site/*.md"))] if BLOCK.search(page.read_text("utf-8"))
]


@pytest.mark.slow
@pytest.mark.parametrize("path", PAGES, ids=lambda path: path.name)
def test_a_pages_code_runs_and_writes_the_files_it_names(path, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    code = "\n".join(BLOCK.findall(path.read_text("utf-8")))
    matplotlib.use("agg")
    exec(code.replace('"quadruped.urdf"', repr(str(bundled("quadruped.urdf")))), {})
    assert {file.name for file in tmp_path.iterdir()} == set(re.findall(r'(?:save\(|export\(\w+, )"(.*?)"', code))


def test_the_table_of_materials_is_the_built_in_one():
    rows = re.findall(
        r"^\| (\w+) \| ([\d.]+) \| ([\d.]+) \| ([\d.]+) \|$", (ROOT / "site" / "scenes.md").read_text("utf-8"), re.M
    )
    assert {name: tuple(map(float, values)) for name, *values in rows} == BUILT_IN


def test_every_command_and_every_key_of_the_format_is_described():
    commands, replays = ((ROOT / "site" / name).read_text("utf-8") for name in ("command-line.md", "replays.md"))
    assert [each.name for each in app.registered_commands if f"`steelviz {each.name}" not in commands] == []
    assert [key for key in [*Replay.model_fields, *Variant.model_fields] if f"`{key}`" not in replays] == []
