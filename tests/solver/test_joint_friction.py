"""Dry friction in joints, by the stand-in that runs on the CPU."""

import numpy as np
import pytest
from pytest import approx

import steelviz as sv
from tests.support import DT, ROBOTS, poses_of

MASS, FRICTION = 2.0, 3.0


def cart(*, speed=0.0, force=0.0, spring=0.0, start=0.0):
    scene = sv.Scene({"enable_joint_friction": True})
    scene.add_robot(
        "r",
        f'<mujoco><worldbody><body><joint name="rail" type="slide" axis="1 0 0" frictionloss="{FRICTION}" stiffness="{spring}"/>'
        f'<geom size=".1" mass="{MASS}"/></body></worldbody><keyframe><key qpos="{start}" qvel="{speed}"/></keyframe></mujoco>',
    )
    scene.set_target("rail", force, kind="effort")
    return scene


def test_a_hinge_holds_a_weight_that_is_under_its_friction():
    held, free = (sv.simulate(ROBOTS / "stiff_hinge.urdf", seconds=2, enable_joint_friction=on) for on in (True, False))
    assert np.abs(held.joint_position("pitch")).max() < 1e-3
    assert free.joint_position("pitch").max() > 1
    assert ["stand-in" in "".join(run.notes) for run in (held, free)] == [True, False]


@pytest.mark.parametrize("force", [0.99 * FRICTION, -0.5 * FRICTION, 1.05 * FRICTION, -3 * FRICTION, 100 * FRICTION])
def test_a_cart_gains_speed_by_what_its_force_has_beyond_the_friction(force):
    beyond = np.sign(force) * max(0, abs(force) - FRICTION)
    run = sv.simulate(cart(force=force), seconds=1)
    assert run.joint_velocity("rail")[-1] == approx(beyond / MASS, rel=1e-3, abs=1e-4)  # What counts as rest.
    assert run.joint_position("rail")[-1] == approx(beyond / MASS / 2, rel=0.03, abs=1e-4)


@pytest.mark.parametrize("speed", [1.5, -0.6])
def test_a_cart_stops_after_its_braking_distance_and_stays(speed):
    run = sv.simulate(cart(speed=speed), seconds=1.5)
    distance = np.sign(speed) * MASS * speed**2 / (2 * FRICTION)
    assert run.joint_position("rail")[-1] == approx(distance - speed * DT / 2, rel=2e-3)
    assert np.abs(run.joint_velocity("rail")[-60:]).max() < 1e-6


def test_a_spring_loses_the_same_length_in_each_swing_until_it_sticks():
    spring, start = 50.0, 0.5
    position = sv.simulate(cart(spring=spring, start=start), seconds=3.5, dt=0.001).joint_position("rail")
    loss = 2 * FRICTION / spring
    assert position.min() == approx(loss - start, abs=0.003)
    assert position[-1] == approx(start - 4 * loss, abs=0.003)


def test_a_rerun_is_the_same_and_leaves_the_joints_own_damping():
    scene = cart(speed=1.0)
    fresh = sv.simulate(scene, seconds=0.9)
    again = sv.compare(
        scene, {"a": {"linear_damping": 1}, "b": {}, "off": {"enable_joint_friction": False}}, seconds=0.9
    )
    assert np.array_equal(poses_of(again["b"]), poses_of(fresh))
    assert again["off"].joint_velocity("rail")[-1] == 1


def test_sleeping_is_refused_with_the_reason():
    with pytest.raises(sv.SteelvizError, match="stand-in that wakes every body"):
        sv.simulate(cart(), seconds=DT, enable_sleeping=True)
