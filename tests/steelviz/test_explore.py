import json
import math

import pytest

import steelviz as sv
from steelviz.notebook.controls import setting_control
from steelviz.notebook.stops import stops_between
from tests.support import one_box


def sunk(depth=0.02):
    return one_box(pos=(0, 0, 0.05 - depth))


def shown(lab):
    return json.loads(lab.children[-1].replay)["variants"][0]


def test_moving_a_slider_runs_the_scene_again():
    lab = sv.explore(sunk, "max_depenetration_velocity", depth=(0.01, 0.04), seconds=0.05, iterations=100)
    cap, depth = lab.controls.values()
    assert (cap.label, cap.value, depth.value) == ("unbounded", math.inf, 0.02)
    depth.value = 0.04
    assert lab.run.velocity("box")[1, 2] == pytest.approx(0.2 * 0.04 * 240, rel=1e-3)
    cap.label = "0.2 m/s"
    assert lab.run.velocity("box")[1, 2] == pytest.approx(0.2, rel=1e-3)
    assert shown(lab)["label"] == "max_depenetration_velocity 0.2 m/s, depth 0.04"


def test_a_refused_combination_shows_its_reason_in_place():
    lab = sv.explore(sunk, "enable_sleeping", velocity_iterations=[0, 2], seconds=0.05)
    lab.controls["velocity_iterations"].value = 2
    lab.controls["enable_sleeping"].value = True
    assert "Steel cannot run enable_sleeping=True" in lab.children[-2].value
    lab.controls["velocity_iterations"].value = 0
    assert (lab.children[-2].value, shown(lab)["settings"]["enable_sleeping"]) == ("", True)


def test_controls_start_from_what_the_scene_sets():
    scene = one_box(settings={"baumgarte": 0.33})
    lab = sv.explore(scene, "baumgarte", "rigid_contact_max", "dt", seconds=0.05)
    assert [control.label for control in lab.controls.values()] == ["0.33", "auto", "1/240 s"]


@pytest.mark.parametrize("key", [key for key in sv.Settings.declarations() if key != "gravity"])
def test_every_setting_gets_a_control_with_only_valid_stops(key):
    default = sv.Settings.declaration(key).default
    control = setting_control(key, default, None)
    assert control.value == default
    if sv.Settings.declaration(key).within:
        needs = {"articulated_contact_response": "propagation"} if key.startswith("propagation") else {}
        stops = [stop for _, stop in control.options]
        assert [getattr(sv.Settings(**needs, **{key: stop}), key) for stop in stops] == stops
        assert len({label for label, _ in control.options}) == len(stops)


def test_stops_are_round():
    assert stops_between(0.1, 3, whole=False) == [0.1, 0.15, 0.2, 0.3, 0.5, 0.7, 1, 1.5, 2, 3]
    assert stops_between(0, 1, whole=False) == [step / 20 for step in range(21)]
    assert stops_between(-1, 4, whole=True) == [-1, 0, 1, 2, 3, 4]


@pytest.mark.parametrize(
    ("keys", "values", "message"),
    [
        ([], {}, "Name a setting"),
        (["baumgart"], {}, "Did you mean 'baumgarte'"),
        (["depth"], {}, "a range"),
        (["gravity"], {}, "is a vector"),
        ([], {"depth": (2, 1)}, "in that order"),
    ],
)
def test_bad_keys_are_refused(keys, values, message):
    with pytest.raises(sv.SteelvizError, match=message):
        sv.explore(sunk, *keys, **values)
