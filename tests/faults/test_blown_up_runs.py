"""A run that goes non-finite. Rapier and Jolt cap their speeds, and so stay finite in these scenes."""

import json

import numpy as np
import pytest

import steelviz as sv
from steelviz_replay.reader import parse_replay
from tests.faults.replays import bare, packed
from tests.support import one_box, poses_of


def kicked():
    scene, kick = one_box(), {0: (0, 0, 0), 0.05: (0, 0, 0), 0.06: (1e12, 1e12, 1e12)}
    scene.add_sphere("speck", 1e-3, mass=1e-9, pos=(1, 0, 1))
    scene.set_force("speck", kick, torque=kick)
    return scene


def spun():
    scene = one_box()
    scene.add_box("top", (0.1, 0.2, 0.4), pos=(1, 0, 5), spin=(3e3, 2e3, 1e3))
    return scene


def refuse(word):
    raise AssertionError(f"{word} is not JSON")


@pytest.mark.slow
@pytest.mark.parametrize(("engine", "scene"), [("steel", kicked), ("mujoco", spun)])
def test_its_replay_is_strict_json_with_every_step_up_to_the_fault(engine, scene, tmp_path):
    run = sv.simulate(scene(), seconds=0.2, engine=engine)
    path = run.save(tmp_path / "run.json")
    json.loads(path.read_text(), parse_constant=refuse)
    (variant,) = sv.load(path).variants
    (fault,) = (event for event in variant.events if event.symptom == "non_finite")
    sound = np.count_nonzero(run.time < fault.time)
    assert sound > 3
    expected = poses_of(run)[:sound, :, :3]
    assert variant.states.body_table(2)[:sound, :, :3] == pytest.approx(expected, abs=1e-5, rel=1e-3)
    assert "non_finite" in sv.doctor(path).health.symptoms


@pytest.mark.parametrize("value", [np.nan, np.inf, 3e38])
def test_a_recorded_loop_that_blew_up_is_diagnosed_and_drawn(value, tmp_path):
    replay = bare()
    poses = parse_replay(json.dumps(replay), "bare").variants[0].poses
    poses[2:, :2] = value
    poses[2:, 1] *= -1
    replay["variants"][0] |= {"poses": packed(poses), "parameters": {"stiffness": value * 1e300}}
    opened = parse_replay(json.dumps(replay), "blown up")
    assert "non_finite" in sv.doctor(opened).health.symptoms
    assert sv.export(opened, tmp_path / "still.png", width=64, time=0.1).stat().st_size
    assert json.loads(opened.to_json())["variants"][0]["parameters"] == {"stiffness": None}
