"""Outputs are checked before the run, and a settings file keeps its comments."""

import json

import pytest

import steelviz as sv
from steelviz_replay.files import check_writable, write_atomically
from steelviz_solver.settings.files import read_tree
from steelviz_solver.settings.updating import updated_text
from tests.support import SCENES


@pytest.mark.parametrize(
    ("command", "message"),
    [
        *(
            (command, "Cannot write")
            for command in (
                "run gone.xml --record file/out.json",
                "doctor gone.xml --record folder.json",
                "doctor gone.xml --save-settings file/out.toml",
                "doctor gone.xml --save-scene file/out.json",
                "crosscheck gone.xml --record file/out.json",
                "crosscheck gone.xml --save-settings file/out.toml",
                "sweep gone.xml --grid iterations=4,8 -o table.csv -o file/out.png",
                "tune gone.xml -o file/out.csv",
                "tune gone.xml --save-settings file/out.toml",
                "fit gone.xml gone.csv damping -o file/out.json",
                "fit gone.xml gone.csv damping --plot file/out.png",
                "watch -o file/out.json file",
                "export gone.json file/out.mp4",
                "view gone.json -o file/out.html",
                "site gone -o file/site",
            )
        ),
        *((f"{name} gone.xml --save-settings out.txt", "end in .toml") for name in ("doctor", "crosscheck", "tune")),
        ("doctor gone.xml --record new/out.json --save-scene ./new/out.json", "Two outputs"),
    ],
)
def test_a_command_refuses_an_output_before_it_even_reads_its_input(cli, command, message, tmp_path):
    (tmp_path / "file").touch()
    (tmp_path / "folder.json").mkdir()
    done = cli(*command.split())
    assert (done.status, message in done.err) == (2, True), done.err
    assert sorted(path.name for path in tmp_path.iterdir()) == ["file", "folder.json"]


@pytest.mark.parametrize("name", ["a\0.json", "x" * 300 + ".json", "new/" + "x" * 300 + "/a.json"], ids=len)
def test_a_name_that_cannot_exist_is_refused_without_a_trace(name, tmp_path):
    with pytest.raises(sv.SteelvizError, match="Cannot write"):
        check_writable(tmp_path / name)
    assert not list(tmp_path.iterdir())


BY_HAND = """\
# For the gripper cell.
DT = 4e-3  # the controller's rate

# More were too slow.
iterations = 8   # see the log
cfm = 0.001  # from the datasheet
"""
UPDATED = """\
# For the gripper cell.
DT = 4e-3  # the controller's rate

# More were too slow.
iterations = 24   # see the log
baumgarte = 0.1

# No longer set:
# cfm = 0.001  # from the datasheet
"""


@pytest.mark.parametrize(("encoding", "newline"), [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n")])
def test_an_updated_file_keeps_its_comments_and_has_exactly_the_new_values(encoding, newline, tmp_path):
    (path := tmp_path / "mine.toml").write_text(BY_HAND.rstrip(), encoding, newline=newline)
    values = {"dt": 0.004, "iterations": 24, "baumgarte": 0.1}
    assert updated_text(path, values) == UPDATED.replace("\n", newline)
    assert sv.Settings.load(write_atomically(path, updated_text(path, values))) == sv.Settings(**values)


@pytest.mark.parametrize(
    "old",
    [
        "",
        "# Only a comment",
        "# mine\niterations = 0,5",
        "# mine\n[isaaclab]\na = 1 # one\nb = 2\n",
        "[other] # mine\nc = 1",
    ],
)
def test_any_file_is_updated_to_the_values_and_loses_no_comment(old, tmp_path):
    (path := tmp_path / "mine.toml").write_text(old)
    values = {"isaaclab": {"a": 3, "gains": [{"kp": 1.5}]}, "gravity": [0, 0, -9.8], "enable_sleeping": True}
    text = updated_text(path, values)
    assert read_tree(write_atomically(path, text)) == values
    assert all(line[line.index("#") :] in text for line in old.splitlines() if "#" in line)


def test_a_json_file_keeps_its_schema(tmp_path):
    (path := tmp_path / "mine.json").write_text('{"$schema": "steel.json", "cfm": 1}')
    assert json.loads(updated_text(path, {"dt": 0.01})) == {"$schema": "steel.json", "dt": 0.01}


@pytest.mark.slow
def test_the_doctor_updates_the_file_that_it_read(cli, tmp_path):
    (path := tmp_path / "mine.toml").write_text("# Ours.\niterations = 12  # enough\n")
    done = cli("doctor", SCENES / "wedged.xml", "--seconds", 0.5, "--json", "--settings", path, "--save-settings", path)
    assert path.read_text().startswith("# Ours.\niterations = 12  # enough\n")
    assert read_tree(path) == json.loads(done.out)["fix"]["settings"] != {"iterations": 12}
