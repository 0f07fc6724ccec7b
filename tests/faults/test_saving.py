"""A save never costs the user a file."""

import json
import os
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

import steelviz as sv
from tests.support import ROOT, SAMPLES, one_box, python


@pytest.mark.slow
@pytest.mark.skipif(not hasattr(os, "fork"), reason="It needs POSIX's limit on a file's size.")
def test_a_full_disk_or_a_kill_leaves_the_old_file_whole(tmp_path):
    done = python("-m", "tests.faults.saving_script", tmp_path, cwd=ROOT)
    assert done.returncode == 0, done.stderr
    results = json.loads(done.stdout)
    assert len(results) == 13
    assert results == {name: ["refused", True, "killed", True] for name in results}


def test_a_file_that_several_write_at_once_is_always_one_of_theirs(tmp_path):
    def save_and_load(iterations):
        return sv.Settings.load(sv.Settings(iterations=iterations).save(tmp_path / "shared.toml")).iterations

    with ThreadPoolExecutor(4) as pool:
        assert set(pool.map(save_and_load, [4, 400] * 10)) <= {4, 400}
    assert [path.name for path in tmp_path.iterdir()] == ["shared.toml"]


@pytest.mark.parametrize(
    "arguments",
    [
        ["run", "scene.json", "--record", "./scene.json"],
        ["run", "scene.json", "--settings", "settings.json", "--record", "settings.json"],
        ["doctor", "scene.json", "--settings", "settings.json", "--record", "settings.json"],
        ["doctor", "replay.json", "--save-settings", "replay.json"],
        ["tune", "scene.json", "--save-settings", "scene.json"],
        ["translate", "settings.json", "--from", "steel", "--to", "jolt", "--scene", "scene.json", "-o", "scene.json"],
    ],
    ids=" ".join,
)
def test_a_command_does_not_write_over_its_input(cli, arguments, tmp_path):
    files = [one_box().save("scene.json"), sv.Settings(iterations=4).save("settings.json"), tmp_path / "replay.json"]
    shutil.copy(SAMPLES / "replay_format_1.json", files[-1])
    before = [path.read_bytes() for path in files]
    done = cli(*arguments)
    assert (done.status, "would overwrite" in done.err) == (2, True)
    assert [path.read_bytes() for path in files] == before


def test_a_name_may_start_with_a_tilde(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert sv.Scene.load(one_box().save("~draft.json")).names == ("ground", "box")


@pytest.mark.parametrize("name", ["a\0.toml", "x" * 5000 + ".toml", "file.toml/inside.toml"], ids=lambda name: name[:9])
def test_a_path_that_cannot_exist_gets_our_error(name, tmp_path):
    (tmp_path / "file.toml").touch()
    with pytest.raises(sv.SteelvizError, match="Cannot write"):
        sv.Settings().save(tmp_path / name)
    with pytest.raises(sv.SteelvizError, match="Cannot read"):
        sv.Settings.load(tmp_path / name)
