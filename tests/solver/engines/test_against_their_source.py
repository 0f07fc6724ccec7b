"""Where Rapier, Jolt and libuipc behave otherwise than their settings' names suggest."""

import os
import signal
from math import radians, sin

import numpy as np
import pytest
from pytest import approx

import steelviz as sv
from steelviz_solver.engines.jolt import process
from tests.support import DT, G, one_box

on_free_bodies = pytest.mark.parametrize("engine", ["rapier", "jolt"])
UNDAMPED = {"linear_damping": 0, "angular_damping": 0, "enable_sleeping": False}
F32_MAX = 3.4028235e38


def said(run, words):
    return any(words in note for note in run.notes)


def wheel(**hinge):
    scene = sv.Scene()
    scene.add_sphere("wheel", 0.1, pos=(0, 0, 1), mass=1)
    scene.add_hinge("axle", None, "wheel", axis=(0, 1, 1), anchor=(0, 0, 1), **hinge)
    return scene


@on_free_bodies
@pytest.mark.parametrize("speed", [4, -30])
@pytest.mark.parametrize("limits", [(-3.14, 3.14), (-np.pi, np.pi), (-6.28, 6.28), (-0.5, 5.7), (-1, 1)])
def test_a_hinge_stops_at_its_limit_however_wide_its_range(engine, limits, speed):
    run = sv.simulate(wheel(limits=limits, velocity=speed), UNDAMPED, seconds=2, engine=engine)
    angle, end = run.joint_position("axle"), limits[speed > 0]
    assert (angle.max() if speed > 0 else angle.min()) == approx(end, abs=1.01 * abs(speed) * DT)
    assert limits[0] - 0.01 < angle[-1] < limits[1] + 0.01
    assert not said(run, "not honoured")


@on_free_bodies
def test_a_hinge_that_starts_past_half_a_turn_leaves_one_limit_and_stops_at_the_other(engine):
    scene = wheel(limits=(-5, 5), kd=0.1)
    scene.edit("axle", position=4.9)
    scene.set_target("axle", -6, kind="velocity")
    angle = sv.simulate(scene, UNDAMPED, seconds=2.5, engine=engine).joint_position("axle")
    assert angle[[240, -1]] == approx([4.9 - 6 * (1 - 0.004 / 0.1), -5], abs=0.03)


@on_free_bodies
def test_a_gimbals_limit_at_half_a_turn_is_said_to_be_lost(engine):
    scene = sv.Scene()
    scene.add_sphere("ball", 0.1)
    scene.add_ball_joint("pivot", None, "ball", anchor=(0, 0, 0), limits=(-3.14, 3.14))
    assert said(sv.simulate(scene, seconds=0.01, engine=engine), "the limits of 'pivot'")


def ball_on_a_slope(radius):
    scene = sv.Scene(sv.Settings(gravity=(G * sin(radians(15)), 0, -G * np.cos(radians(15)))))
    scene.add_ground()
    scene.add_sphere("ball", radius, pos=(0, 0, radius))
    return scene


@pytest.mark.parametrize("radius", [0.001, 0.01, 0.1])
def test_a_small_ball_rolls_on_jolt_as_a_large_one_does(radius):
    own = {"mMaxAngularVelocity": 1e4, "mUseBodyPairContactCache": False}  # A cached point lags behind a rolling ball.
    run = sv.simulate(ball_on_a_slope(radius), UNDAMPED, seconds=0.2, engine="jolt", **own)
    assert run.velocity("ball")[-1, 0] == approx(5 / 7 * G * sin(radians(15)) * 0.2, rel=0.01)
    assert not said(run, "spins about as fast")


@pytest.mark.parametrize(("engine", "most"), [("jolt", 15 * np.pi), ("rapier", np.pi / 4 / DT)])
def test_a_bound_on_spin_that_holds_a_body_back_is_named(engine, most):
    run = sv.simulate(ball_on_a_slope(0.001), UNDAMPED, seconds=0.3, engine=engine)
    assert run.spin("ball")[-1, 1] == approx(most, rel=0.05)
    assert said(run, "spins about as fast")


@pytest.mark.parametrize(
    ("gravity", "ours"),
    [((0, 0, -9.8), (0, 0, -9.8)), ((0, -9.8, 0), (0, 0, -9.8)), ((2, 0, -9), (2, 0, -9)), ((2, -9, 0), (2, 0, -9))],
)
def test_libuipcs_up_is_against_its_gravity(gravity, ours):
    assert sv.translate({"gravity": [[part] for part in gravity]}, "libuipc", "steel").settings.gravity == ours


def test_libuipcs_relative_distance_is_off_when_negative():
    translation = sv.translate({"contact": {"d_hat": 0.004, "d_hat_relative": -1}}, "libuipc", "steel", scene=one_box())
    assert (translation.settings.contact_gap, translation["contact/d_hat_relative"].status) == (0.002, "exact")


def test_rapiers_caps_are_off_at_the_largest_float():
    caps = {"normalized_max_corrective_velocity": F32_MAX, "normalized_max_linear_velocity": F32_MAX}
    steel = sv.translate(caps | {"length_unit": 100}, "rapier", "steel").settings
    assert (steel.max_depenetration_velocity, steel.max_linear_velocity) == (np.inf, np.inf)
    run = sv.simulate(one_box(ground=False, velocity=(1000, 0, 0)), caps, seconds=0.1, engine="rapier")
    assert run.velocity("box")[-1, 0] == approx(1000)


@pytest.mark.parametrize("key", ["linear_threshold", "normalized_linear_threshold", "angular_threshold"])
def test_a_negative_threshold_keeps_rapiers_bodies_awake(key):
    asleep, awake = (sv.simulate(one_box(), given, seconds=1, engine="rapier") for given in ({}, {key: -1}))
    assert (asleep.awake("box")[-1], awake.awake("box")[-1], awake.notes) == (False, True, ())
    cold = {"warmstart_coefficient": 0, "num_internal_stabilization_iterations": 0}
    assert sv.translate(cold, "rapier", "steel").settings.enable_sleeping
    translation = sv.translate(cold | {"activation": {key: -1}}, "rapier", "steel")
    assert (translation.settings.enable_sleeping, translation[f"activation/{key}"].status) == (False, "exact")


@pytest.mark.parametrize("collides", [True, False])
def test_rapiers_angular_threshold_is_only_for_bodies_without_colliders(collides):
    scene = sv.Scene(sv.Settings(gravity=(0, 0, 0)))
    shape = '<geom size="0.01"/>' if collides else '<inertial pos="0 0 0" mass="1" diaginertia="1 1 1"/>'
    ball = f'<mujoco><worldbody><body name="ball"><freejoint/>{shape}</body></worldbody></mujoco>'
    scene.add_robot("robot", ball, spin=(0, 0, 0.3))
    run = sv.simulate(scene, seconds=1, engine="rapier", angular_threshold=0.1)
    assert (run.awake("ball")[-1], said(run, "'angular_threshold' has no effect")) == (not collides, collides)


def test_rapier_without_stabilization_has_friction_whatever_the_switch_says():
    off, on = (
        sv.simulate(
            one_box(velocity=(1, 0, 0)),
            {"num_internal_stabilization_iterations": 0, "friction_in_bias_pass": is_on},
            seconds=0.5,
            engine="rapier",
        )
        for is_on in (False, True)
    )
    assert np.array_equal(off.position("box"), on.position("box"))
    assert off.velocity("box")[-1, 0] == approx(0, abs=0.01)
    assert said(on, "'friction_in_bias_pass' has no effect")


def test_the_fields_of_rapiers_game_plugin_are_known():
    given = {
        "timestep_mode": {"Interpolated": {"dt": 0.02, "substeps": 5, "time_scale": 1.0}},
        "broad_phase_optimization_strategy": "SubtreeOptimizer",
    }
    translation = sv.translate(given, "rapier", "steel")
    assert translation.settings.dt == approx(0.02 / 5 / 4)
    assert [entry.reason is None for entry in translation.entries] == [True, True, False, False]
    assert "as dt" in sv.translate({"Variable": {"max_dt": 0.01}}, "rapier", "steel")["Variable/max_dt"].reason


def test_a_substep_of_the_plugin_is_a_whole_step_of_rapier():
    scene = one_box(pos=(0, 0, 0.2))
    scene.add_box("pusher", (0.1, 0.1, 0.1), pos=(-0.2, 0, 0.06), kinematic=True, velocity=(0.5, 0, 0))
    split, short = (
        sv.simulate(scene, given, seconds=0.5, engine="rapier")
        for given in ({"dt": 0.02, "substeps": 4}, {"dt": 0.005})
    )
    assert split.position("box") == approx(short.position("box")[::4], abs=1e-3)
    assert split.position("box")[-1, 0] > 0.1


@pytest.mark.parametrize("baumgarte", [0.05, 0.2, 1.0])
def test_baumgarte_is_the_share_that_jolt_removes_in_a_step_and_comes_back(baumgarte):
    there = sv.translate({"baumgarte": baumgarte}, "steel", "jolt")
    assert sv.translate(there, "jolt", "steel").settings.baumgarte == approx(baumgarte)
    scene = sv.Scene()
    scene.add_ground()
    scene.add_sphere("ball", 0.1, pos=(0, 0, 0.05))
    assert sv.simulate(scene, there, seconds=DT).position("ball")[-1, 2] == approx(0.05 * (1 + baumgarte), rel=1e-3)


@pytest.mark.skipif(os.name != "posix", reason="It sends a signal.")
def test_a_killed_process_is_not_blamed_on_nodes_version():
    simulation = one_box().build(engine="jolt")
    simulation._session._backend._process._node.send_signal(signal.SIGKILL)
    with pytest.raises(sv.SteelvizError, match="killed by signal 9") as caught:
        simulation.step()
    assert "Node" not in str(caught.value)


@pytest.mark.skipif(os.name != "posix", reason="The stand-in for Node is a shell script.")
@pytest.mark.parametrize(("version", "message"), [("v18.1.0", "20 or later.*v18.1.0"), ("v22.0.0", "status 3.*oops")])
def test_nodes_version_is_blamed_only_when_it_is_too_old(version, message, tmp_path, monkeypatch):
    node = tmp_path / "node"
    node.write_text(f'#!/bin/sh\n[ "$1" = --version ] && echo {version} && exit\necho oops >&2\nexit 3\n')
    node.chmod(0o755)
    monkeypatch.setattr(process.jolt_package, "node", lambda: str(node))
    with pytest.raises(sv.SteelvizError, match=message):
        process.JoltProcess().ask("build")
