"""Driving an MJCF file's actuators by name."""

import numpy as np
import pytest
from pytest import approx

import steelviz as sv
from tests.support import ROBOTS

CARTS = """<mujoco><option gravity="0 0 0" timestep="0.002"/><worldbody>
<body name="a"><joint name="a" type="slide" axis="1 0 0"/><geom size=".1" mass="2"/></body>
<body name="b" pos="0 1 0"><joint name="b" type="slide" axis="1 0 0"/><geom size=".1" mass="2"/></body></worldbody>
<tendon><fixed name="t"><joint joint="a" coef="1"/><joint joint="b" coef="-2"/></fixed></tendon>
<actuator>{}</actuator></mujoco>"""
SERVO = '<position name="u" joint="a" gear="2" kp="500" kv="35" ctrlrange="-1 1"/>'


def carts(actuator, worlds=1):
    scene = sv.Scene(worlds=worlds)
    scene.add_robot("r", CARTS.format(actuator))
    return scene


@pytest.mark.parametrize(
    ("actuator", "control", "reading", "expected"),
    [
        (SERVO, 0.4, "joint_position", 0.2),
        (SERVO, 7, "joint_position", 0.5),
        ('<velocity name="u" joint="a" kv="90"/>', 0.3, "joint_velocity", 0.3),
        ('<motor name="u" joint="a" gear="3" forcerange="-1 1"/>', 5, "joint_velocity", 3 / 2),
        ('<motor name="u" tendon="t" gear="3"/>', 1, "joint_velocity", 3 / 2),
        ('<general name="u" joint="a" dyntype="filterexact" dynprm=".5"/>', 2, "joint_velocity", 0.5 + np.exp(-2) / 2),
    ],
)
def test_a_control_acts_alike_from_the_scene_and_from_the_simulation(actuator, control, reading, expected):
    sim, scene = carts(actuator).build(), carts(actuator)
    sim.set_control("u", control)
    sim.step(steps=500)
    scene.set_control("r/u", control)
    ends = [getattr(run, reading)("a")[-1] for run in (sim.run, sv.simulate(scene, seconds=1))]
    assert ends[0] == ends[1] == approx(expected, rel=2e-3)


def test_a_control_takes_keyframes_and_functions():
    for control in ({0: 0, 1: 4}, lambda time: 4 * time):
        scene = carts('<motor name="u" joint="a"/>')
        scene.set_control("u", control)
        assert sv.simulate(scene, seconds=1).joint_velocity("a")[-1] == approx(1, rel=3e-3)


def test_each_world_has_its_own_control_until_a_reset():
    sim = carts('<motor name="u" tendon="t"/>', worlds=3).build()
    sim.set_control("u", [1, 2, 3])
    sim.set_control("u", 8, world=1)
    sim.step(steps=500)
    assert sim.run.joint_velocity("b", "all")[-1] == approx([-1, -8, -3], rel=1e-4)
    sim.reset()
    sim.step(steps=10)
    assert not sim.run.joint_velocity("b", "all").any()


def test_of_a_control_and_a_target_the_later_holds():
    scene = carts(SERVO)
    scene.set_target("a", 0.1)
    scene.set_control("u", 0.4)
    sim, ends = scene.build(), []
    for command in (lambda: None, lambda: sim.set_targets({"a": -0.3}), lambda: sim.set_control("u", 0.8)):
        command()
        sim.step(steps=400)
        ends.append(sim.run.joint_position("a")[-1])
    scene.set_target("a", 0.1)
    ends.append(sv.simulate(scene, seconds=0.8).joint_position("a")[-1])
    assert ends == approx([0.2, -0.3, 0.4, 0.1], abs=1e-4)


def test_a_gripper_opens_and_closes_in_its_files_units():
    scene = sv.Scene.load(ROBOTS / "tendon_gripper.xml")
    scene.set_control("actuator_0", {0: 255, 1: 255, 1.01: 0})
    run = sv.simulate(scene, seconds=2)
    assert run.joint_position("left")[[500, -1]] == approx([0.04, 0], abs=1e-4)
    assert run.health.ok


def test_a_start_position_is_held_by_a_filtered_servo():
    scene = sv.Scene()
    scene.add_robot("r", CARTS.format(SERVO.replace("/>", ' timeconst=".05"/>')), joint_positions={"a": 0.3})
    assert sv.simulate(scene, seconds=0.3).joint_position("a") == approx(0.3, abs=1e-5)


def test_a_wrong_name_or_value_is_refused():
    scene = carts(SERVO)
    for target in (scene, scene.build()):
        with pytest.raises(sv.SteelvizError, match=r"No actuator is named 'a'.* The choices are 'r/u'"):
            target.set_control("a", 1)
        with pytest.raises(sv.SteelvizError, match="The control of 'r/u'"):
            target.set_control("u", float("nan"))
