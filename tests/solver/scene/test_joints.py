"""Each joint against a closed form."""

from math import cos, exp, pi, sin, sqrt

import numpy as np
import pytest
from pytest import approx

import steelviz as sv
from tests.support import G

FINE = {"dt": 1 / 2000}
LENGTH, BOB = 0.5, 0.03
INERTIA = LENGTH**2 + 2 / 5 * BOB**2  # Of a bob of 1 kg, about its pivot.


def bob(angle=0.0, **body):
    """Hangs `angle` from straight below the origin."""
    scene = sv.Scene()
    scene.add_sphere("bob", BOB, mass=1, pos=(LENGTH * sin(angle), 0, -LENGTH * cos(angle)), **body)
    return scene


def pendulum(angle=0.0, **joint):
    scene = bob(angle)
    assert scene.add_hinge("pivot", None, "bob", axis=(0, 1, 0), anchor=(0, 0, 0), **joint) == "pivot"
    return scene


def carriage(mass=2, axis=(1, 0, 0), **joint):
    scene = sv.Scene()
    scene.add_box("cart", (0.1, 0.1, 0.1), mass=mass, rpy=(0.3, 0.2, 0.1))
    scene.add_slider("rail", None, "cart", axis=axis, **joint)
    return scene


def period(run, series):
    rising = np.flatnonzero((series[:-1] < series.mean()) & (series[1:] >= series.mean()))
    return np.diff(run.time[rising]).mean()


@pytest.mark.parametrize("armature", [0, 0.1])
def test_a_hinge_swings_with_a_pendulums_period(armature):
    run = sv.simulate(pendulum(0.05, armature=armature), seconds=4)
    assert period(run, run.joint_position("pivot")) == approx(
        2 * pi * sqrt((INERTIA + armature) / (G * LENGTH)), rel=0.005
    )
    assert run.position("bob")[:, 0] == approx(LENGTH * np.sin(0.05 - run.joint_position("pivot")), abs=1e-5)


def test_a_slider_runs_down_its_incline():
    run = sv.simulate(carriage(axis=(cos(0.5), 0, -sin(0.5)), velocity=0.3), seconds=0.5)
    assert run.joint_velocity("rail") == approx(0.3 + G * sin(0.5) * run.time, abs=1e-4)
    assert run.orientation("cart")[-1] == approx(run.orientation("cart")[0], abs=1e-6)


def test_a_ball_joint_makes_a_conical_pendulum():
    tilt = 0.6
    rate = sqrt(G / (LENGTH * cos(tilt)))
    scene = bob(tilt)
    scene.add_ball_joint("socket", None, "bob", anchor=(0, 0, 0), velocity=(0, 0, rate))
    run = sv.simulate(scene, FINE, seconds=0.6)
    circle = LENGTH * np.stack(
        [sin(tilt) * np.cos(rate * run.time), sin(tilt) * np.sin(rate * run.time), -cos(tilt) + 0 * run.time], axis=1
    )
    assert run.position("bob") == approx(circle, abs=0.002)
    assert run.joint_position("socket")[-1] == approx([0, 0, sin(rate * 0.3), cos(rate * 0.3)], abs=0.005)
    assert np.linalg.norm(run.joint_force("socket")[-1, :3]) == approx(G / cos(tilt), rel=0.01)


def test_a_ball_joint_with_drives_is_a_gimbal_that_reaches_its_targets_and_limits():
    scene = bob()
    scene.add_ball_joint("wrist", None, "bob", kp=5, kd=0.05, target=(0.3, -0.2, 1.0), limits=(-0.5, 0.5))
    scene.set_force("bob", torque=(0.5, 0, 0))
    run = sv.simulate(scene, seconds=1, enable_joint_limits=True)
    assert run.joint_position("wrist/x")[-1] == approx(0.3 + 0.5 / 5, abs=1e-3)
    assert run.joint_position("wrist")[-1] == approx([0.4, -0.2, 0.5], abs=1e-3)
    assert [run.joint_force(f"wrist/{axis}")[-1] for axis in "xyz"] == approx([-0.5, 0, -0.5 * sin(-0.2)], abs=2e-3)


def test_a_fixed_joint_carries_a_cantilevers_load():
    scene = bob(pi / 2)
    scene.add_box("wall", (0.1, 1, 1), pos=(0, 0, 0), rpy=(0.4, 0, 0), static=True)
    scene.add_fixed_joint("weld", "wall", "bob", anchor=(0, 0, 0))
    run = sv.simulate(scene, seconds=0.1)
    assert run.position("bob")[-1] == approx([LENGTH, 0, 0], abs=1e-6)
    assert run.joint_force("weld")[-1] == approx([0, 0, G, 0, -G * LENGTH, 0], abs=1e-3)


def test_bodies_welded_together_fly_as_one_whatever_the_order_they_were_added_in():
    scene = sv.Scene({"gravity": (0, 0, 0)})
    scene.add_sphere("rider", 0.1, mass=3, pos=(0.05, 0, 0))
    scene.add_sphere("base", 0.1, mass=1, velocity=(0, 1, 0))
    scene.add_fixed_joint("weld", "base", "rider")
    scene.set_force("base", (2, 0, 0))
    assert sv.simulate(scene, seconds=0.5).velocity("rider")[-1] == approx([0.25, 1, 0], abs=1e-4)


def test_limits_act_only_when_switched_on_and_the_run_says_so():
    scene = pendulum(pi / 2, limits=(-0.1, 0.4))
    off, on = sv.compare(scene, {"off": {}, "on": {"enable_joint_limits": True}}, seconds=0.8).values()
    assert off.joint_position("pivot").max() > 2
    assert off.notes == (
        "Steel ignores the limits of 1 joint(s), such as 'pivot', because enable_joint_limits is off.",
    )
    assert (on.joint_position("pivot")[-1], on.notes) == (approx(0.4, abs=1e-3), ())
    assert on.joint_force("pivot")[-1] == approx(-G * LENGTH * cos(0.4), rel=1e-3)


def test_a_speed_limit():
    run = sv.simulate(carriage(axis=(0, 0, -1), velocity_limit=0.7), seconds=0.3, enable_joint_velocity_limits=True)
    assert run.joint_velocity("rail")[-1] == approx(0.7, rel=1e-3)


def test_a_drive_gives_a_second_order_step_response():
    rate, damping = 10, 0.3
    run = sv.simulate(carriage(kp=2 * rate**2, kd=2 * 2 * damping * rate, target=0.1), FINE, seconds=0.6)
    assert run.joint_position("rail").max() == approx(0.1 * (1 + exp(-pi * damping / sqrt(1 - damping**2))), rel=0.005)


def test_a_velocity_drive_reaches_its_target():
    run = sv.simulate(carriage(kd=50, target_velocity=0.4), seconds=0.6)
    assert run.joint_velocity("rail")[-1] == approx(0.4, rel=1e-3)


def test_an_effort_limit_bounds_the_drive():
    run = sv.simulate(carriage(kp=1e4, target=10, effort_limit=3), seconds=0.5, drive_mode="rows")
    assert run.joint_force("rail")[1:] == approx(3, rel=1e-3)
    assert run.joint_velocity("rail")[-1] == approx(3 / 2 * 0.5, rel=1e-3)


def test_a_spring_swings_about_its_rest_position():
    run = sv.simulate(carriage(stiffness=200, rest=0.05), seconds=2)
    assert period(run, run.joint_position("rail")) == approx(2 * pi * sqrt(2 / 200), rel=0.005)
    assert run.joint_position("rail").max() == approx(0.1, rel=0.005)


def test_damping_slows_a_joint_exponentially():
    run = sv.simulate(carriage(damping=6, velocity=1), FINE, seconds=0.5)
    assert run.joint_velocity("rail")[-1] == approx(exp(-6 / 2 * 0.5), rel=0.005)


def test_a_mimic_joint_gears_two_sliders_on_the_world():
    scene = carriage(mass=1, axis=(0, 0, -1))
    scene.add_sphere("weight", 0.05, mass=1, pos=(1, 0, 0))
    scene.add_slider("hoist", None, "weight", axis=(0, 0, -1))
    scene.add_mimic("gear", "hoist", "rail", ratio=-2)
    run = sv.simulate(scene, seconds=0.3)
    assert run.joint_position("hoist") == approx(-2 * run.joint_position("rail"), abs=1e-5)
    assert run.joint_velocity("rail")[-1] == approx(G * (1 - 2) / (1 + 4) * 0.3, rel=1e-3)


def test_a_parallelogram_closes_its_loop_and_keeps_its_coupler_level():
    scene = sv.Scene()
    for name, x in (("crank", 0), ("rocker", 0.4)):
        scene.add_box(name, (0.02, 0.02, 0.2), pos=(x, 0, -0.1))
    scene.add_box("coupler", (0.4, 0.02, 0.02), pos=(0.2, 0, -0.2))
    about_y = {"axis": (0, 1, 0)}
    scene.add_hinge("motor", None, "crank", anchor=(0, 0, 0), kp=200, kd=2, **about_y)
    scene.add_hinge("idler", None, "rocker", anchor=(0.4, 0, 0), **about_y)
    scene.add_hinge("left", "crank", "coupler", anchor=(0, 0, -0.2), **about_y)
    scene.add_hinge("right", "rocker", "coupler", anchor=(0.4, 0, -0.2), **about_y)
    scene.set_target("motor", {0: 0, 0.5: 0.8})
    run = sv.simulate(scene, seconds=0.7, iterations=100)
    angle = run.joint_position("motor")
    assert angle[-1] == approx(0.8, abs=0.01)
    assert run.joint_position("idler") == approx(angle, abs=2e-3)
    assert run.position("coupler")[:, 2] == approx(-0.2 * np.cos(angle), abs=5e-4)
    assert "right: hinge, rocker to coupler, closes a loop" in scene.summary()


def test_a_body_on_the_world_still_meets_the_ground_but_not_its_static_parent():
    scene = sv.Scene()
    scene.add_ground()
    scene.add_cylinder("post", 0.01, 2, static=True)
    scene.add_box("collar", (0.1, 0.1, 0.1), pos=(0, 0, 0.2))
    scene.add_slider("slide", "post", "collar", axis=(0, 0, 1))
    run = sv.simulate(scene, seconds=0.5)
    assert run.position("collar")[-1, 2] == approx(0.05, abs=1e-4)
    assert run.penetration().max() < 1e-3


@pytest.mark.parametrize(
    ("attempt", "message"),
    [
        (lambda s: s.add_hinge("pivot", None, "free", axis=(1, 0, 0)), "already has an object named 'pivot'"),
        (lambda s: s.add_fixed_joint("j", "bobb", "free"), "Joint 'j': No body is named 'bobb'. Did you mean 'bob'"),
        (lambda s: s.add_fixed_joint("j", "free", "free"), "joined to itself"),
        (lambda s: s.add_fixed_joint("j", "free", "ground"), "its child 'ground' is static"),
        (lambda s: s.add_fixed_joint("j", None, "thrown"), "has a start velocity"),
        (lambda s: s.add_hinge("j", None, "free", axis=(0, 0, 0)), "Hinge 'j': axis is all zeros"),
        (lambda s: s.add_hinge("j", None, "free", axis=(1, 0, 0), limits=(1, 0)), "limits must be .lower, upper"),
        (lambda s: s.add_hinge("j", None, "free", axis=(1, 0, 0), target=1), "target has no effect without kp"),
        (lambda s: s.add_hinge("j", None, "free", axis=(1, 0, 0), limit=(0, 1)), "Did you mean 'limits'"),
        (lambda s: s.add_slider("j", "free", "bob", axis=(1, 0, 0)), "closes a loop, which only a plain hinge"),
        (lambda s: s.add_mimic("m", "pivot", "pivot"), "a joint follows one leader"),
        (lambda s: s.set_target("pivot", 1.0), "has no kp, so a position target would have no effect"),
        (lambda s: s.set_target("pivto", 1.0), "Did you mean 'pivot'"),
    ],
)
def test_a_bad_joint_is_refused(attempt, message):
    scene = pendulum()
    scene.add_ground()
    scene.add_sphere("free", 0.1)
    scene.add_sphere("thrown", 0.1, velocity=(1, 0, 0))
    with pytest.raises(sv.SteelvizError, match=message):
        attempt(scene)
    assert scene.joint_names == ("pivot",)
