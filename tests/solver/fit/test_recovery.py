"""A fit finds the values that made a log, and says when a log cannot give them."""

import numpy as np
import pytest
from pytest import approx

import steelviz as sv
from tests.solver.fit.logs import (
    DT,
    START,
    TRUE,
    arm,
    balancing_log,
    mujoco_log,
    noisy,
    scene_of,
    steel_log,
    sweep,
    written,
)

pytestmark = pytest.mark.slow
FRICTIONS = {"shoulder.friction": 0.15, "elbow.friction": 0.04}
GAINS = {"shoulder.kp": 55, "shoulder.kd": 1.5, "elbow.kp": 5, "elbow.kd": 0.1}


@pytest.fixture
def fit(tmp_path):
    def run(columns, parameters, drive=None, *, rows=slice(None), known=(), **keywords):
        log = written(tmp_path / "log.csv", columns, rows)
        return sv.fit(scene_of(arm(known, drive=drive)), log, parameters, **keywords)

    return run


@pytest.mark.parametrize(
    ("make", "values_for", "drive"),
    [
        (steel_log, "auto", "position"),
        (mujoco_log, "auto", None),
        (mujoco_log, "auto", "motor"),
        (mujoco_log, "robot", "position"),
    ],
)
def test_known_values_are_recovered_from_clean_and_noisy_logs(fit, make, values_for, drive):
    log = make(TRUE, drive, seconds=1)
    clean, rough = (fit(each, ["damping", "armature"], drive, values_for=values_for) for each in (log, noisy(log)))
    assert (clean.problems, rough.problems) == ((), ())
    assert clean.values == approx(TRUE, rel=0.002)
    assert rough.values == approx(TRUE, rel=0.1)
    assert all(abs(each.value - TRUE[name]) < 4 * each.error for name, each in rough.estimates.items())
    assert rough.rms_error == approx({"shoulder": 0.005, "elbow": 0.005}, rel=0.15)
    assert not any("pattern" in note for note in rough.notes)


@pytest.mark.parametrize(("make", "drive", "seconds"), [(steel_log, "position", 0.6), (mujoco_log, None, 2)])
def test_friction_is_recovered_and_switched_on(fit, make, drive, seconds):
    fitted = fit(make(TRUE | FRICTIONS, drive, seconds=seconds), ["damping", "armature", "friction"], drive)
    assert fitted.values == approx(TRUE | FRICTIONS, rel=0.02)
    assert fitted.scene.settings.enable_joint_friction
    assert any("pattern" in note for note in fitted.notes) == (make is mujoco_log)


def test_gains_are_found_for_a_robot_without_drives_and_differ_from_mujocos_by_kp_dt(fit):
    fitted = fit(mujoco_log(GAINS, "position", seconds=1), ["kp", "kd"])
    assert fitted.values == approx(GAINS | {"shoulder.kd": 1.5 - 55 * DT, "elbow.kd": 0.1 - 5 * DT}, rel=0.002)
    own = {name: each.robot_value or each.value for name, each in fitted.estimates.items()}
    assert own == approx(GAINS, rel=0.002)
    assert (fitted.values_for, "robot's own" in str(fitted)) == ("steel", True)


def test_a_robot_with_less_damping_than_steel_adds_gets_its_own_values(fit):
    stiff = {"shoulder.kp": 300, "elbow.kp": 100}
    fitted = fit(mujoco_log(TRUE | stiff, "position", seconds=1), list(TRUE), "position", known=stiff)
    assert (fitted.values_for, fitted.values) == ("robot", approx(TRUE, rel=0.02))
    assert any("here up to 1.2." in note for note in fitted.notes)


def test_a_links_mass_is_recovered_and_the_fitted_scene_repeats_the_log(fit):
    log = mujoco_log(TRUE | {"fore.mass": 1.5})
    fitted = fit(log, ["damping", "fore.mass"], known={key: TRUE[key] for key in TRUE if "armature" in key})
    assert fitted.values["fore.mass"] == approx(1.5, rel=0.002)
    for name, position in zip(("shoulder", "elbow"), START, strict=True):
        fitted.scene.edit(name, position=position)
    assert sv.simulate(fitted.scene, seconds=2).joint_position("elbow")[:-1] == approx(log["elbow"], abs=1e-4)


def test_uneven_rows_with_gaps_from_the_middle_of_a_motion_give_the_same_values(fit):
    rows = np.sort(np.random.default_rng(0).choice(np.arange(130, 500), 150, replace=False))
    log = mujoco_log(TRUE)
    log["elbow"][::2] = np.nan
    assert fit(log, list(TRUE), rows=rows).values == approx(TRUE, rel=0.002)


def test_a_policys_targets_are_found_to_be_held_between_rows(fit):
    log = mujoco_log(TRUE, "position", seconds=1, command=lambda time: sweep(np.floor(time / 0.02 + 1e-6) * 0.02))
    log = {name.replace(".target", "_motor.ctrl"): column for name, column in log.items()}
    fitted = fit(log, list(TRUE), "position", rows=slice(0, None, 5), values_for="robot")
    assert fitted.values == approx(TRUE, rel=0.002)
    assert "held from each row until the next" in fitted.notes[0]


def test_an_upright_arm_that_topples_under_its_logged_efforts_is_guided(fit):
    fitted = fit(noisy(balancing_log(TRUE), 0.001), list(TRUE), "motor")
    assert (fitted.problems, fitted.values) == ((), approx(TRUE, rel=0.1))
    assert any("a weak spring pulled" in note for note in fitted.notes)
    assert "does not follow the log" in fit(balancing_log(TRUE), ["elbow.damping"], "motor").problems[0]


def test_logged_efforts_take_the_place_of_a_drive(fit):
    fitted = fit(mujoco_log(TRUE, "motor", seconds=0.4), list(TRUE), "position")
    assert fitted.values == approx(TRUE, rel=0.002)
    assert any("in place of their drives" in note for note in fitted.notes)


def test_damping_and_kd_cannot_be_told_apart_but_their_sum_is_found(fit):
    fitted = fit(noisy(steel_log(TRUE, "position", seconds=1)), [*TRUE, "shoulder.kd"], "position")
    assert fitted.confounded == (("shoulder.damping", "shoulder.kd"),)
    assert [name for name, each in fitted.estimates.items() if not each.determined] == list(fitted.confounded[0])
    assert fitted.values["shoulder.damping"] + fitted.values["shoulder.kd"] == approx(0.3 + 0.6, rel=0.01)
    assert (fitted.ok, "cannot tell shoulder.damping and shoulder.kd apart" in str(fitted)) == (False, True)
    assert fitted.to_dict()["estimates"]["shoulder.kd"]["error"] is None


def test_a_free_swing_cannot_give_the_scale_of_all_masses(fit):
    fitted = fit(mujoco_log(TRUE), ["damping", "armature", "mass"])
    assert [set(group) for group in fitted.confounded] == [{*TRUE, "upper.mass", "fore.mass"}]
    assert not any(each.determined for each in fitted.estimates.values())


def test_a_scene_that_cannot_follow_the_log_is_not_ok(fit):
    fitted = fit(mujoco_log(TRUE, seconds=1), ["elbow.damping"])
    assert "does not follow the log" in fitted.problems[0]


def test_too_much_noise_and_a_bound_that_holds_a_value_are_problems(fit):
    assert (
        "does not determine 'elbow.damping'"
        in fit(noisy(mujoco_log(TRUE), 0.2), ["elbow.damping"], known=TRUE).problems[0]
    )
    bounded = fit(mujoco_log(TRUE, seconds=1), {"elbow.damping": (0, 0.075)}, known=TRUE)
    assert bounded.values == approx({"elbow.damping": 0.075})
    assert "ended at its bound" in bounded.problems[-1]


def test_a_joint_that_the_log_does_not_feel_is_not_determined(tmp_path):
    scene = scene_of(arm(TRUE))
    scene.add_robot("other", arm(TRUE), pos=(0, 2, 0))
    log = {name if name == "time" else f"arm/{name}": each for name, each in mujoco_log(TRUE, seconds=1).items()}
    fitted = sv.fit(scene, written(tmp_path / "log.csv", log), ["*/elbow.damping"])
    found = {name: (each.determined, each.value) for name, each in fitted.estimates.items()}
    assert found == {"arm/elbow.damping": (True, approx(0.08, rel=0.002)), "other/elbow.damping": (False, approx(0.08))}


def test_a_slider_on_a_spring_has_the_damping_and_mass_of_the_closed_form(tmp_path):
    scene = scene_of(
        '<mujoco><option timestep="0.001"/><worldbody><body name="cart"><geom size="0.05" mass="1"/>'
        '<joint name="rail" type="slide" axis="1 0 0" stiffness="200"/></body></worldbody></mujoco>'
    )
    time, mass, damping = np.arange(0, 1.5, 0.01), 2.0, 3.0
    decay = damping / (2 * mass)
    position = 40 * np.exp(-decay * time) * np.cos(np.sqrt(200 / mass - decay**2) * time)
    fitted = sv.fit(scene, written(tmp_path / "log.csv", {"time": time, "rail (mm)": position}), ["damping", "mass"])
    assert fitted.values == approx({"rail.damping": damping, "cart.mass": mass}, rel=0.005)
    assert fitted.estimates["rail.damping"].unit == "N·s/m"


def test_contacts_take_part_if_they_change_the_motion(tmp_path):
    def hitting_a_wall(values):
        scene = scene_of(arm(values), joint_positions={"shoulder": 0.6})
        scene.add_box("wall", size=(0.1, 1, 1), pos=(0.15, 0, 0.5), static=True)
        return scene

    run = sv.simulate(hitting_a_wall(TRUE), seconds=0.7)
    assert np.abs(run.contact_force("fore")).max() > 1
    log = written(tmp_path / "log.csv", {"time": run.time} | {n: run.joint_position(n) for n in ("shoulder", "elbow")})
    fitted = sv.fit(hitting_a_wall(TRUE | {"shoulder.damping": 0.1}), log, "shoulder.damping")
    assert fitted.values == approx({"shoulder.damping": 0.3}, rel=0.02)
    assert any("Shapes touch" in note for note in fitted.notes)
