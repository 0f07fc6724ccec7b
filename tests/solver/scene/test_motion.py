"""Targets, paths, forces and pushes over time."""

import numpy as np
import pytest
import warp as wp
from pytest import approx

import steelviz as sv
from tests.support import G, one_box

WEIGHTLESS = {"gravity": (0, 0, 0), "angular_damping": 0}


def servo():
    scene = one_box(ground=False, settings=WEIGHTLESS)
    scene.add_slider("rail", None, "box", axis=(1, 0, 0), kp=1e5, kd=100)
    return scene


@pytest.mark.parametrize("dt", [1 / 240, 1 / 1000])
@pytest.mark.parametrize(
    "target", [{0.5: 0.1, 0: 0}, [(0, 0), (0.5, 0.1)], lambda t: min(0.2 * t, 0.1)], ids=["dict", "pairs", "function"]
)
def test_a_drive_follows_its_keyframes_at_any_step(target, dt):
    scene = servo()
    scene.set_target("rail", target)
    run = sv.simulate(scene, seconds=0.7, dt=dt)
    lag = dt + 100 / 1e5 + (1 / 1e5) ** 0.5  # A step, kd / kp, and the time that the mass takes to get going.
    assert run.joint_position("rail") == approx(np.minimum(0.2 * run.time, 0.1), abs=0.2 * lag)


def test_motion_stays_inside_the_captured_graph(monkeypatch):
    scene = servo()
    scene.add_box("tray", (1, 1, 1), pos=(0, 5, 0), kinematic=True)
    scene.set_target("rail", np.sin)
    scene.set_path("tray", lambda t: (t, 5, 0))
    scene.add_push("box", 1, every=0.1, duration=0.05)
    simulation = scene.build()
    monkeypatch.delattr(wp, "launch")
    simulation.step(steps=120)
    assert simulation.state.position("tray") == approx([0.5, 5, 0])


def test_efforts_forces_and_torques_give_their_impulses():
    scene = one_box(ground=False, settings=WEIGHTLESS)
    scene.add_sphere("ball", 0.1, mass=2, pos=(0, 1, 0))
    scene.add_slider("rail", None, "box", axis=(1, 0, 0))
    scene.set_target("rail", {0: 0, 1: 4}, kind="effort")
    scene.set_force("ball", lambda t: (0, 0, 6 * t), torque=(0.008, 0, 0))
    run = sv.simulate(scene, seconds=1)
    assert run.joint_velocity("rail") == approx(2 * run.time**2, abs=1e-4)
    assert run.velocity("ball")[:, 2] == approx(1.5 * run.time**2, abs=1e-4)
    assert run.spin("ball")[-1] == approx([1, 0, 0], abs=1e-4)


@pytest.mark.parametrize(("acceleration", "felt"), [(2, 2), (8, 0.4 * G)])
def test_a_load_on_a_kinematic_tray_slips_above_mu_g(acceleration, felt):
    scene = one_box(ground=False, size=(0.2, 0.2, 0.02), pos=(0, 0, 0.01), friction=0.4)
    scene.add_box("tray", (4, 1, 0.1), pos=(0, 0, -0.05), kinematic=True, friction=0.4)
    scene.set_path("tray", lambda t: (acceleration * t**2 / 2, 0, -0.05))
    run = sv.simulate(scene, seconds=0.5)
    assert run.position("tray")[:, 0] == approx(acceleration * run.time**2 / 2, abs=1e-5)
    assert run.velocity("box")[-1, 0] == approx(felt * 0.5, rel=0.02)


def test_a_kinematic_body_keeps_its_velocity_or_turns_through_its_keyframes():
    scene = one_box(ground=False, kinematic=True, velocity=(1, 0, 0), spin=(0, 0, 2))
    scene.add_box("door", (1, 1, 1), pos=(0, 5, 0), kinematic=True)
    scene.add_box("knob", (0.1, 0.1, 0.1), pos=(1, 5, 0))
    scene.add_fixed_joint("weld", "door", "knob")
    scene.set_path("door", rpy={0: (0, 0, 0), 0.5: (0, 0, 1.5)})
    run = sv.simulate(scene, seconds=0.5)
    assert run.position("box")[-1] == approx([0.5, 0, 0.05], abs=1e-6)
    assert run.orientation("box")[-1] == approx([0, 0, np.sin(0.5), np.cos(0.5)], abs=1e-6)
    assert run.spin("door")[:, 2] == approx(3, rel=1e-4)
    assert run.position("knob")[:, 0] == approx(np.cos(3 * run.time), abs=1e-5)


@pytest.mark.parametrize("dt", [1 / 240, 1 / 70])
def test_pushes_give_their_impulse_at_any_step(dt):
    scene = one_box(ground=False, settings=WEIGHTLESS, mass=2)
    assert scene.add_push("box", (0, 10, 0), every=0.3, duration=0.011) == "box"
    run = sv.simulate(scene, seconds=1, dt=dt)
    assert np.interp([0.28, 0.5, 1], run.time, run.velocity("box")[:, 1]) == approx([0, 0.055, 0.165], abs=1e-6)


def test_a_function_that_runs_out_is_noted():
    scene = servo()
    scene.set_target("rail", np.sin, seconds=0.1)
    assert sv.simulate(scene, seconds=0.1).notes == ()
    assert "was sampled up to 0.1 s" in sv.simulate(scene, seconds=0.2).notes[0]


@pytest.mark.parametrize(
    ("attempt", "message"),
    [
        (lambda s: s.set_path("box", (0, 0, 0)), "only a kinematic body follows a path"),
        (lambda s: s.set_force("box", {0: (1, 2)}), "The force on 'box': each force must be three finite numbers"),
        (lambda s: s.set_target("rail", {-1: 0}), "a keyframe's time must be"),
        (lambda s: s.set_target("rail", [(0, 1), (0, 2)]), "each at a time of its own"),
        (lambda s: s.set_target("rail", {}), "one keyframe or more"),
        (lambda s: s.set_target("rail", lambda t: np.nan), "each value must be a finite number"),
        (lambda s: s.set_target("rail", np.sin, seconds=1e9), "past the limit of 1,000,000"),
        (lambda s: s.set_target("rail", 1, kind="torque"), "'position', 'velocity' or 'effort'"),
        (lambda s: s.add_push("box", 1, every=0.1, duration=0.2), "longer than its period"),
        (lambda s: s.add_push("box", 1, every=1e-9, duration=1e-9), "every must be"),
    ],
)
def test_bad_motion_is_refused(attempt, message):
    with pytest.raises(sv.SteelvizError, match=message):
        attempt(servo())
