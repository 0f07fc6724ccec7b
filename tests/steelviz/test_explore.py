import asyncio
import json
import math
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import warp as wp

import steelviz as sv
from steelviz.notebook import prefetch as ahead
from steelviz.notebook.controls import setting_control, value_of
from steelviz.notebook.lab import Lab
from steelviz.notebook.lab_runs import LabRuns
from steelviz.notebook.presets import Preset
from steelviz.notebook.stops import stops_between
from steelviz_replay.opening import Opening
from steelviz_solver.runtime.running import Rerunner
from tests.support import HOSTILE, one_box, poses_of


def sunk(depth=0.02):
    return one_box(pos=(0, 0, 0.05 - depth))


def sent(lab):
    return json.loads(lab._player.content)


def part(lab, run, name="motion"):
    return next(json.loads(each.text) for each in lab._player.parts.values() if each.model_id == run[name])


def shown(lab):
    return part(lab, sent(lab)["current"])


def labels(lab):
    """With whether each is a ghost."""
    pins = [(f"pinned: {part(lab, pin)['label']}", False) for pin in sent(lab)["pins"]]
    ghost = sent(lab)["ghost"]
    return [(shown(lab)["label"], False), *pins, *([(part(lab, ghost)["label"], True)] if ghost else [])]


def drag(lab, key, *places):
    """As the browser tells of it."""
    lab._player._handle_custom_msg({"begins": "move"}, [])
    for place in places:
        lab.controls[key].set_state({"index": place})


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
    assert "Steel cannot run enable_sleeping=True" in lab._status.value
    lab.controls["velocity_iterations"].value = 0
    assert (lab._status.value, shown(lab)["settings"]["enable_sleeping"]) == ("", True)


def test_a_move_right_after_a_click_does_not_lose_the_click(monkeypatch):
    lab = sv.explore(sunk, baumgarte=[0.2, 0.4], seconds=0.05)
    with monkeypatch.context() as busy:
        busy.setattr(lab._worker, "_is_blocked", lambda: True)
        lab._buttons["Pin this run"].click()
        lab.controls["baumgarte"].value = 0.4
    assert lab.run.settings.baumgarte == 0.4
    assert ("pinned: baumgarte 0.2", False) in labels(lab)


def test_ghost_pins_saving_code_and_reset(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    lab = sv.explore(sunk, baumgarte=[0.2, 0.4, 0.8], seconds=0.05)
    first = lab.run
    lab._buttons["Pin this run"].click()
    for value in (0.4, 0.8):
        lab.controls["baumgarte"].value = value
    on_show = [("baumgarte 0.8", False), ("pinned: baumgarte 0.2", False), ("baumgarte 0.4", True)]
    assert labels(lab) == on_show
    assert "baumgarte=0.8" in lab._code.code
    (tmp_path / "lab.json").write_text("mine")
    lab._buttons["Save replay"].click()
    assert (tmp_path / "lab.json").read_text() == "mine"
    assert [(each.label, each.ghost) for each in sv.load("lab-2.json").variants] == on_show
    lab._buttons["Reset"].click()
    assert labels(lab) == [("baumgarte 0.2", False)]
    assert lab.run is first  # It was not computed again.


def test_the_ghost_is_the_run_from_before_a_drag():
    lab = sv.explore(sunk, baumgarte=[0.1, 0.2, 0.4, 0.8], seconds=0.05)
    drag(lab, "baumgarte", 2, 3)
    assert labels(lab) == [("baumgarte 0.8", False), ("baumgarte 0.2", True)]
    drag(lab, "baumgarte", 2, 1, 2, 3)  # There and back again is no move.
    assert labels(lab) == [("baumgarte 0.8", False), ("baumgarte 0.2", True)]
    for value in (0.4, 0.1):  # From code, each is a move of its own.
        lab.controls["baumgarte"].value = value
    assert labels(lab) == [("baumgarte 0.1", False), ("baumgarte 0.4", True)]


def test_the_code_has_every_sliders_value_and_builds_the_scene_that_they_give():
    lab = sv.explore(sunk, "baumgarte", "dt", depth=[0.02, 0.03], seconds=0.05)
    lab.controls["depth"].value = 0.03
    assert lab._code.code == ""
    lab._code.is_open = True
    assert lab._code.code.startswith("# baumgarte=0.2, dt=1/240, depth=0.03\n")
    exec(lab._code.code, names := {})
    assert names["model"].body_q.numpy()[0, 2] == pytest.approx(0.05 - 0.03)


def test_after_a_failed_run_nothing_passes_for_its_result(tmp_path):
    lab = sv.explore(sunk, "enable_sleeping", velocity_iterations=[2], seconds=0.05)
    lab.controls["enable_sleeping"].value = True
    assert "The player shows an earlier run: enable_sleeping False" in lab._status.value
    assert (lab._code.code, "could not be run" in lab._code.refusal) == ("", True)
    assert [button.disabled for button in lab._buttons.values()] == [True, False, True]
    for use in (lambda: lab.run, lab.pin, lambda: lab.save(tmp_path / "lab.json")):
        with pytest.raises(sv.SteelvizError, match="Steel cannot run enable_sleeping=True"):
            use()
    lab.controls["enable_sleeping"].value = False
    assert ("velocity_iterations=2" in lab._code.code, lab._code.refusal) == (True, "")
    assert not any(button.disabled for button in lab._buttons.values())


def test_a_lab_holds_on_to_few_parts_and_closes_them():
    lab = sv.explore(sunk, max_depenetration_velocity=[count / 10 for count in range(1, 31)], seconds=0.01)
    first = sent(lab)["current"]
    drag(lab, "max_depenetration_velocity", *range(30))
    assert [sent(lab)["current"][name] == first[name] for name in ("motion", "shapes")] == [False, True]
    parts = list(lab._player.parts.values())
    assert len(parts) < 25
    lab.close()
    assert [each for each in parts if each.comm] == []


def test_a_lab_keeps_the_scene_as_it_was():
    scene = sunk()
    lab = sv.explore(scene, "contact_gap", seconds=0.05)
    scene.add_sphere("later", 0.1, pos=(1, 0, 1))
    lab.controls["contact_gap"].value = 0.01
    assert lab.run.names == ("box",)


def test_an_error_in_the_users_scene_shows_in_place_as_text():
    def scene(depth=0.01):
        if depth > 0.01:
            raise KeyError(HOSTILE)
        return sunk(depth)

    lab = sv.explore(scene, depth=[0.01, 0.02], seconds=0.05)
    lab.controls["depth"].value = 0.02
    assert "KeyError" in lab._status.value
    assert "<script" not in lab._status.value


async def until(condition):
    for _ in range(20_000):
        if condition():
            return
        await asyncio.sleep(0.003)
    raise AssertionError("it never happened")


def in_a_loop(test):
    """As in a kernel. It gets a thread, because Playwright may have left a loop running in this one."""
    with ThreadPoolExecutor(1) as pool:
        pool.submit(lambda: asyncio.run(test())).result()


def test_only_the_newest_value_is_run():
    built = []

    async def move():
        lab = sv.explore(lambda depth=0.01: built.append(depth) or sunk(depth), depth=(0.01, 0.04), seconds=0.05)
        for value in (0.02, 0.03, 0.04):
            lab.controls["depth"].value = value
        await until(lambda: shown(lab)["label"] == "depth 0.04")
        assert built[:2] == [0.01, 0.04]

    in_a_loop(move)


def test_a_resting_slider_has_all_its_stops_ready_and_the_browser_has_the_near_ones(monkeypatch):
    for limit in ("_LONGEST_BUILD", "_LONGEST_RUN", "_FAR_SECONDS"):
        monkeypatch.setattr(ahead, limit, math.inf)
    stops = {"baumgarte": [0.05, 0.1, 0.2, 0.3, 0.4, 0.5], "velocity_iterations": [0, 2]}

    async def rest_and_move():
        lab = sv.explore(sunk(), seconds=0.05, enable_sleeping=True, **stops)  # Steel refuses the second slider's move.
        await until(lambda: not lab._worker._is_scheduled)
        assert (labels(lab), lab._status.value) == ([("baumgarte 0.2, velocity_iterations 0", False)], "")
        near = {key: part(lab, run)["settings"]["baumgarte"] for key, run in sent(lab)["ahead"].items()}
        assert near == {"0,0": 0.05, "1,0": 0.1, "2,0": 0.2, "3,0": 0.3, "4,0": 0.4}
        monkeypatch.setattr(lab._rerunner, "start", lambda _: 1 / 0)
        for stop in (0.05, 0.1, 0.3, 0.4, 0.5):
            lab.controls["baumgarte"].value = stop
            afresh = sv.simulate(sunk(), seconds=0.05, enable_sleeping=True, baumgarte=stop)
            assert np.array_equal(poses_of(lab.run), poses_of(afresh))
            assert shown(lab)["label"] == f"baumgarte {stop}"
        lab.controls["velocity_iterations"].value = 2
        await until(lambda: "division by zero" in lab._status.value)

    in_a_loop(rest_and_move)


def test_a_click_straight_after_a_move_is_for_the_new_run():
    async def move_and_pin():
        lab = sv.explore(sunk, baumgarte=[0.2, 0.8], seconds=0.05)
        lab.controls["baumgarte"].value = 0.8
        lab._buttons["Pin this run"].click()
        await until(lambda: lab._runs.pins)
        assert lab._runs.pins[0].variant.label == "baumgarte 0.8"

    in_a_loop(move_and_pin)


def test_the_ghost_of_an_unfinished_run_is_from_before_the_drag_too():
    async def drag_on():
        lab = sv.explore(sunk, dt=[0.2, 0.1, 1e-4], seconds=100)
        await until(lambda: lab._runs.current)
        drag(lab, "dt", 1)
        await until(lambda: lab._runs.previous)
        lab.controls["dt"].set_state({"index": 2})
        await until(lambda: shown(lab)["label"] == "dt 1/10000 s")
        assert ("ready" in sent(lab)["progress"], labels(lab)[1]) == (True, ("dt 1/5 s", True))
        lab.close()

    in_a_loop(drag_on)


def test_a_controller_is_never_run_unasked():
    times = []

    async def rest():
        lab = sv.explore(sunk(), "baumgarte", seconds=0.05, controller=lambda sim: times.append(sim.time))
        await until(lambda: not lab._worker._is_scheduled)

    in_a_loop(rest)
    assert times.count(0) == 1


def test_a_long_run_plays_while_it_computes_and_the_next_change_cancels_it():
    async def move():
        lab = sv.explore(sunk, dt=[1e-4, 0.1], seconds=100)
        first = sent(lab)
        await until(lambda: sent(lab)["progress"]["ready"] > first["progress"]["ready"])
        assert (sent(lab)["current"]["run"], first["progress"]["seconds"]) == (first["current"]["run"], 100)
        assert 0 < lab._bar.value < 1
        assert lab._bar.layout.visibility == "visible"
        lab.controls["dt"].value = 0.1
        await until(lambda: "ready" not in sent(lab)["progress"])
        assert labels(lab) == [("dt 1/10 s", False)]
        assert lab._bar.layout.visibility == "hidden"

    in_a_loop(move)


def test_two_labs_and_a_users_capture_leave_each_other_alone(monkeypatch):
    monkeypatch.setattr("steelviz.notebook.lab._FIRST_SLICE", 0)
    monkeypatch.setattr("steelviz.notebook.lab._SLICE", 0)
    mine = wp.zeros(1)

    async def together():
        labs = [sv.explore(sunk, baumgarte=[value], seconds=0.1) for value in (0.1, 0.5)]
        with wp.ScopedCapture(device="cpu") as capture:
            await asyncio.sleep(0.2)
            mine.fill_(7)
        assert all("ready" in sent(lab)["progress"] for lab in labs)
        await until(lambda: not any("ready" in sent(lab)["progress"] for lab in labs))
        wp.capture_launch(capture.graph)
        for lab, value in zip(labs, (0.1, 0.5), strict=True):
            assert np.array_equal(poses_of(lab.run), poses_of(sv.simulate(sunk, baumgarte=value, seconds=0.1)))

    in_a_loop(together)
    assert mine.numpy()[0] == 7


def test_controls_start_from_what_the_scene_sets():
    scene = one_box(settings={"baumgarte": 0.33})
    lab = sv.explore(scene, "baumgarte", "rigid_contact_max", "dt", seconds=0.05)
    assert [control.label for control in lab.controls.values()] == ["0.33", "auto", "1/240 s"]


@pytest.mark.parametrize("key", [key for key in sv.Settings.declarations() if key not in ("gravity", "isaaclab")])
def test_every_setting_gets_a_control_with_only_valid_stops(key):
    default = sv.Settings.declaration(key).default
    control = setting_control(key, default, None)
    assert value_of(control) == default
    assert control.tooltip.startswith(sv.Settings.declaration(key).means)
    if sv.Settings.declaration(key).within:
        needs = {"articulated_contact_response": "propagation"} if key.startswith("propagation") else {}
        stops = []
        for index in range(len(control.options)):
            control.index = index
            stops.append(value_of(control))
        assert [getattr(sv.Settings(**needs, **{key: stop}), key) for stop in stops] == stops
        assert len({label for label, _ in control.options}) == len(stops)


@pytest.mark.parametrize(
    ("span", "rates"),
    [(None, [1920, 1000, 960, 500, 480, 240, 200, 120, 100, 60, 50, 30]), ((1 / 64, 1 / 60), [64, 63, 62, 61, 60])],
)
def test_the_step_stops_at_the_usual_rates_and_reads_as_fractions(span, rates):
    assert setting_control("dt", 1 / 240, span).options == tuple((f"1/{rate} s", 1 / rate) for rate in rates)


def with_presets(*presets, starts=None):
    rerunner, runs = Rerunner(sunk, 0.05, None, "steel", None), LabRuns([], 30, Opening())
    return Lab(rerunner, runs, ["max_depenetration_velocity"], {"baumgarte": [0.2, 0.8]}, None, presets, starts)


def test_a_preset_is_one_move_and_its_values_are_stops():
    both = Preset("Both?", {"baumgarte": 0.33, "max_depenetration_velocity": 0.123})
    stiff = Preset("Stiff?", {"baumgarte": 0.8})
    lab = with_presets(both, stiff)
    cap, baumgarte = lab.controls.values()
    assert ([stop for _, stop in baumgarte.options], cap.value) == ([0.2, 0.33, 0.8], math.inf)
    lab.choose(both)
    assert lab.run.velocity("box")[1, 2] == pytest.approx(0.123, rel=1e-2)
    lab.choose(stiff)
    assert labels(lab) == [("baumgarte 0.8", False), ("max_depenetration_velocity 0.123 m/s, baumgarte 0.33", True)]
    with pytest.raises(sv.SteelvizError, match=r"has no control\. Did you mean 'baumgarte'"):
        with_presets(Preset("Typo?", {"baumgart": 0.8}))


def test_a_lab_may_start_elsewhere_and_a_preset_may_spell_a_stop_another_way():
    free = Preset("Free?", {"max_depenetration_velocity": "unbounded", "baumgarte": 0.1 * 8 + 1e-16})
    lab = with_presets(free, starts={"max_depenetration_velocity": 0.123})
    cap, baumgarte = lab.controls.values()
    assert (cap.label, len(baumgarte.options)) == ("0.123 m/s", 2)
    lab.choose(free)
    assert (cap.value, baumgarte.value) == (math.inf, 0.8)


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
