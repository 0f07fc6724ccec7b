"""Programs that were written against a release keep working, and files that it saved still open."""

import json

import pytest

import steelviz as sv
from tests.promises import breaks, current, snapshot
from tests.support import SAMPLES


def test_nothing_that_was_offered_has_gone_or_changed():
    assert breaks(snapshot(), current()) == []


def test_all_that_is_offered_is_in_the_snapshot():
    assert current() == snapshot(), "If you mean to support it for good, run `python -m tests.promises`."


@pytest.mark.parametrize(
    ("now", "is_broken"),
    [
        (["a", "b=1", "c=2", "*", "d=3", "e=4"], False),
        (["b=1", "a", "*", "d=3"], True),
        (["a", "b=2", "*", "d=3"], True),
        (["a", "b=1", "*"], True),
        (["a", "b=1", "*", "d=3", "e"], True),
    ],
)
def test_what_counts_as_a_break(now, is_broken):
    assert bool(breaks({"f": ["a", "b=1", "*", "d=3"]}, {"f": now})) == is_broken


def test_a_replay_of_format_1_opens_whole():
    path = SAMPLES / "replay_format_1.json"
    replay = sv.load(path)
    assert json.loads(path.read_text())["variants"][0].items() <= json.loads(replay.to_json())["variants"][0].items()
    assert replay.variants[0].states.body_table(1)[0, 0, [2, 16]] == pytest.approx([0.03, 0.02], rel=1e-3)
    assert sv.doctor(replay).health.symptoms == ["start_overlap", "ejection"]


def test_a_settings_file_opens_whole():
    assert sv.Settings.load(SAMPLES / "settings_format_1.toml").explicit() == {
        "dt": 1 / 960, "gravity": (0, 0, -1.62), "iterations": 24, "max_depenetration_velocity": float("inf"),
        "enable_joint_limits": True, "drive_mode": "rows", "free_body_constraint_max": None,
    }  # fmt: skip
