"""The lessons' robots are sound, and are what the manual says they are."""

import numpy as np
import pytest
from pytest import approx

import steelviz as sv


def on_the_ground(name, **keywords):
    scene = sv.Scene()
    scene.add_ground()
    scene.add_robot(name, sv.example_robot(name), **keywords)
    return scene


def test_an_unknown_robot_is_refused_with_those_that_there_are():
    with pytest.raises(sv.SteelvizError, match=r"no example robot '\.\./arm'\. There are arm, quadruped, rover"):
        sv.example_robot("../arm")


def test_the_quadruped_stands_healthily_on_its_feet():
    run = sv.simulate(on_the_ground("quadruped"), seconds=1)
    assert run.health.ok
    assert run.contact_force("*_foot", against="ground")[-1, 2] == approx(12 * 9.81, rel=0.01)


def test_the_arm_holds_its_open_gripper_where_its_keyframe_says():
    run = sv.simulate(on_the_ground("arm"), seconds=0.6)
    assert run.health.ok
    assert run.position("grip")[0] == approx([2 * 0.32 * np.cos(0.9), 0, 0.04], abs=1e-5)
    assert run.position("grip")[-1] == approx(run.position("grip")[0], abs=0.005)


def test_a_wheel_that_rolls_through_whole_turns_is_not_creeping():
    scene = on_the_ground("rover")
    scene.edit("rover/*_axle", kd=5, effort_limit=3, target_velocity=2 * np.pi / 0.5)
    run = sv.simulate(scene, seconds=1.2)
    assert run.velocity("chassis")[-1, 0] == approx(0.08 * run.joint_velocity("left_axle")[-1], rel=0.001)
    assert "creep" not in run.health.symptoms


def test_the_rover_rests_on_its_wheels_and_its_skid():
    run = sv.simulate(on_the_ground("rover"), seconds=0.3)
    assert run.health.ok
    assert [run.contact_force(name)[-1, 2] for name in ("*_tyre", "skid")] == approx([4 * 9.81, 2 * 9.81], rel=0.01)
