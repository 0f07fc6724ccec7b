"""The doctor's findings and fixes, on the samples and on others of their kinds."""

import json

import numpy as np
import pytest
from pytest import approx

import steelviz as sv
from steelviz.showable import as_replay
from tests.solver.health.scenes import arm, humanoid, roller, shot, slope, stack
from tests.support import OLD_REPLAYS, SAMPLES, SCENES, bundled, one_box, python

pytestmark = pytest.mark.slow
HIDING = {"linear_damping", "angular_damping", "enable_sleeping", "max_linear_velocity", "max_angular_velocity"}


def cured(scene, seconds=2, **settings):
    """The symptoms, and a fresh run with only the fix's settings, as a file would carry them."""
    diagnosis = sv.doctor(scene, seconds=seconds, **settings)
    fix = json.loads(json.dumps(diagnosis.to_dict()))["fix"]
    run = sv.simulate(scene, seconds=seconds, **fix["settings"])
    assert fix["remaining"] == []
    assert run.health.symptoms == ["start_overlap"] * bool(fix["edits"])
    assert HIDING.isdisjoint(fix["changes"])
    return diagnosis.health.symptoms, run


def travel(run, body):
    return np.linalg.norm(run.position(body)[-1] - run.position(body)[0])


def test_wedged():
    symptoms, run = cured(SCENES / "wedged.xml")
    assert (symptoms, travel(run, "box")) == (["start_overlap", "ejection"], approx(0.015, abs=0.001))


def test_mass_ratio():
    symptoms, run = cured(SCENES / "mass_ratio.xml")
    assert (symptoms[0], run.position("heavy")[-1, 2]) == ("sinking", approx(0.3, abs=0.002))
    assert run.penetration().max() < 0.001


def test_grasp():
    symptoms, run = cured(SCENES / "grasp.xml")
    assert (symptoms[0], run.position("part")[-1, 2]) == ("sinking", approx(0.2, abs=0.002))


def test_thin_wall():
    symptoms, run = cured(SCENES / "thin_wall.xml", contact_gap=0.005)
    assert (symptoms, run.settings.contact_gap) == (["tunnelling"], 0.025)
    assert run.position("ball")[:, 0].max() < 0


def test_pile():
    symptoms, run = cured(SCENES / "pile_12.xml", free_body_constraint_max=512)
    assert (symptoms[0], run.settings.free_body_constraint_max) == ("dropped_rows", 1024)
    automatic = sv.doctor(SCENES / "pile_12.xml")
    assert automatic.status == "ok"
    assert "pass free_body_constraint_max=1024" in automatic.notes[0]


def test_sleep_roll():
    symptoms, run = cured(SCENES / "sleep_roll.xml", enable_sleeping=True)
    assert (symptoms, travel(run, "ball")) == (["frozen"], approx(0.059, abs=0.0005))
    assert run.settings.enable_sleeping


@pytest.mark.parametrize("name", ["ramp", "ok_rest", "ok_pendulum", "thin_wall"])
def test_the_healthy_samples(name):
    report = sv.doctor(SCENES / f"{name}.xml").to_dict()
    assert (report["status"], report["findings"], report["fix"]) == ("ok", [], None)
    assert ["0.2 on 1 is 0.6 here" in note for note in report["notes"]] == [True] * (name == "ramp")


@pytest.mark.parametrize(
    ("height", "expected"), [(1.5, []), (1.25, ["start_overlap", "ejection"]), (1.1, ["start_overlap", "ejection"])]
)
def test_the_humanoid_dropped_and_inside_the_floor(height, expected):
    symptoms, run = cured(humanoid(height))
    assert symptoms == [*expected, "joint_limit", "ignored"]
    assert run.position("torso")[:, 2].max() < max(height, 1.29) + 0.01  # It stands 1.29 m tall.
    assert np.degrees(run.joint_position("right_knee")).max() < 2 + 5


@pytest.mark.parametrize(
    ("scene", "settings", "symptom", "is_right"),
    [
        (
            lambda: stack(0.02, sunk=0.4),
            {"dt": 1 / 500},
            "ejection",
            lambda run: run.position("box1")[:, 2].max() < 0.0305,
        ),
        (lambda: stack(2.0, sunk=0.2), {"dt": 1 / 60}, "ejection", lambda run: run.position("box1")[:, 2].max() < 3.05),
        (lambda: stack(0.04, ratio=30), {}, "sinking", lambda run: run.penetration()[-1] < 0.0004),
        (lambda: stack(1.5, ratio=300), {"dt": 1 / 120}, "sinking", lambda run: run.penetration()[-1] < 0.015),
        (lambda: stack(0.1, count=3), {"relaxation": 1.99}, "jitter", lambda run: run.settings.relaxation == 1),
        (lambda: shot(0.3, 200, "convex", 3), {}, "tunnelling", lambda run: run.position("ball")[:, 0].max() < 0),
        (lambda: roller(0.1, 0.012), {"enable_sleeping": True}, "frozen", lambda run: travel(run, "ball") > 0.023),
        (
            lambda: stack(0.3),
            {"enable_sleeping": True, "sleep_linear_threshold": 1e-9},
            "never_sleeps",
            lambda run: not run.awake("box0")[-1],
        ),
        (
            lambda: arm(0.1, swing=0, stiffness=30, rest=0.01),
            {},
            "non_finite",
            lambda run: np.ptp(run.joint_position("joint0")) < 0.05,
        ),
        (
            lambda: slope(0.1, 10, 0.9, load=5),
            {"friction_anchor_beta": 0, "iterations": 3},
            "creep",
            lambda run: travel(run, "block") < 0.002,
        ),
    ],
)
def test_others_of_each_kind(scene, settings, symptom, is_right):
    symptoms, run = cured(scene(), **settings)
    assert symptom in symptoms
    assert is_right(run)


def test_what_lies_on_a_sunken_body_is_raised_with_it():
    report = sv.doctor(stack(0.1, sunk=0.5, count=2), seconds=1.5)
    assert report.advice == ("Raise 'box0' by 5 cm.", "Raise 'box1' by 5 cm.")
    assert {edit.target: edit.new for edit in report.fix.edits} == {"box0": (0, 0, 0.05), "box1": (0, 0, 0.15)}
    assert "leaves the robot as it is" in repr(report)


def test_nothing_is_offered_where_nothing_helps():
    scene = arm(0.3, swing=0, limits=(-0.1, 0.1))
    scene.add_box("ram", (0.1, 0.1, 0.1), pos=(-0.1, 0, -0.25), kinematic=True)
    scene.set_path("ram", pos={0: (-0.1, 0, -0.25), 0.1: (0, 0, -0.25)})
    stuck = sv.doctor(scene, seconds=0.25, enable_joint_limits=True)
    assert (stuck.findings != (), stuck.fix) == (True, None)
    assert "No setting or edit that was tried helps" in repr(stuck)


def test_it_takes_a_controller():
    def press(sim):
        sim.apply_wrench("box1", (0, 0, -1500))

    diagnosis = sv.doctor(stack(), seconds=0.5, controller=press)
    assert (diagnosis.health.symptoms[0], diagnosis.fix.remaining) == ("sinking", [])
    before, after = as_replay(diagnosis).variants
    assert (before.label, after.label[:7], len(after.events)) == ("before", "after: ", 0)


def bare(run):
    replay = as_replay(run)
    replay.variants = [
        each.model_copy(update={"states": None, "events": [], "settings": None}) for each in replay.variants
    ]
    return replay


@pytest.mark.parametrize(
    ("name", "settings", "expected", "key"),
    [
        ("wedged", {}, "ejection", "max_depenetration_velocity"),
        ("mass_ratio", {}, "sinking", "iterations"),
        ("thin_wall", {"contact_gap": 0.005}, "tunnelling", "contact_gap"),
        ("sleep_roll", {"enable_sleeping": True}, "frozen", "sleep_linear_threshold"),
    ],
)
def test_a_bare_replay_shows_its_symptom_and_gets_untried_suggestions(name, settings, expected, key):
    report = sv.doctor(bare(sv.simulate(SCENES / f"{name}.xml", **settings))).to_dict()
    suggestion = next(each for each in report["suggestions"] if each["symptom"] == expected)
    assert (list(suggestion["settings"]), suggestion["tried"], report["fix"]) == ([key], False, None)


@pytest.mark.parametrize(
    "path",
    [
        *(SCENES / f"{name}.xml" for name in ("ok_rest", "ok_pendulum", "ramp", "thin_wall", "pile_12")),
        bundled("nv_ant.xml"),
        bundled("nv_humanoid.xml"),
    ],
    ids=lambda path: path.stem,
)
def test_a_bare_replay_of_a_healthy_run_gets_no_finding(path):
    limits = {"enable_joint_limits": True} if "nv_" in path.stem else {}
    assert sv.doctor(bare(sv.simulate(path, **limits))).findings == ()


def test_steels_own_files_and_ours(tmp_path):
    assert [sv.doctor(path).health.symptoms for path in OLD_REPLAYS] == [["start_overlap", "ejection"], [], [], []]
    assert sv.doctor(SAMPLES / "overlap.json").advice[-1] == "Raise 'body 2' by 8 cm."
    run = sv.simulate(SCENES / "grasp.xml")
    assert sv.doctor(run.save(tmp_path / "run.json")).findings == run.health.findings
    with pytest.raises(sv.SteelvizError, match="cannot be run again"):
        sv.doctor(tmp_path / "run.json", iterations=4)


def test_the_command(cli, tmp_path):
    done = cli("doctor", SCENES / "wedged.xml", "--json", "--save-settings", "fix.toml", "--record", "both.json")
    report = json.loads(done.out)
    assert (done.status, report["status"], report["fix"]["remaining"]) == (1, "degraded", [])
    keys = ["symptom", "body", "time", "value", "unit", "message", "lesson", "world", "joint", "cause"]
    assert list(report["findings"][0]) == keys
    assert sv.Settings.load(tmp_path / "fix.toml").to_dict() == report["fix"]["settings"]
    assert len(sv.load(tmp_path / "both.json").variants) == 2
    assert cli("doctor", one_box().save(tmp_path / "box.json"), "--seconds", 0.2).status == 0
    assert cli("doctor", "box.json", "--record", "box.json").status == 2
    assert cli("run", SCENES / "wedged.xml", "--set", "strict=on").status == 1


def test_what_a_kernel_prints_stays_out_of_the_json(tmp_path):
    done = python("-m", "steelviz", "doctor", "35", "--json", cwd=tmp_path)
    assert json.loads(done.stdout)["fix"]["changes"] == {"enable_bilateral_preelimination": True}
    assert "BODY_PARENT_F" in done.stderr


@pytest.mark.parametrize("are_on", [False, True])
def test_a_start_past_the_limits_is_for_the_scene_to_mend(are_on):
    scene = sv.Scene({"enable_joint_limits": are_on})
    scene.add_box("arm", (0.2, 0.02, 0.02), pos=(0.1, 0, 1))
    scene.add_hinge("elbow", None, "arm", axis=(0, 1, 0), anchor=(0, 0, 1), limits=(-2, -1))
    report = sv.doctor(scene, seconds=0.3)
    assert report.advice[0].startswith("Start 'elbow' within its limits, -2 to -1,")
    assert report.fix.changes == ({} if are_on else {"enable_joint_limits": True})
    assert (report.fix.run.joint_position("elbow")[0], report.fix.remaining) == (approx(-1.01), [])
    assert "No setting" not in repr(report)
