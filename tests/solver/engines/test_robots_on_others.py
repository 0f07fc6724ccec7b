"""What an MJCF file asks for acts on the other engines too, or the run says that it does not."""

import numpy as np
import pytest
from pytest import approx

import steelviz as sv
from steelviz_solver.scene.base import contents_of
from steelviz_solver.spec.measures import inertial_of
from tests.support import OTHER_ENGINES, ROBOTS, G, one_box

on_others = pytest.mark.parametrize("engine", OTHER_ENGINES)
on_free_bodies = pytest.mark.parametrize("engine", ["rapier", "jolt"])
UNDAMPED = {"rapier": {"can_sleep": False}, "jolt": {"mLinearDamping": 0, "mAngularDamping": 0}, "mujoco": {}}
LUMP = '<inertial pos="0 0 0" mass="2" diaginertia="0.1 0.1 0.1"/>'
FLOOR = '<geom name="floor" type="plane" size="0 0 1" %s/>'


def scene_of(world, rest="", gravity=0):
    option = f'<compiler angle="radian"/><option timestep="0.002" gravity="0 0 {-gravity}"/>'
    return sv.Scene.load(f"<mujoco>{option}<worldbody>{world}</worldbody>{rest}</mujoco>")


def run_of(scene, engine, seconds=0.5):
    return sv.simulate(scene, UNDAMPED[engine], seconds=seconds, engine=engine)


def said(run, *words):
    return any(all(word in note for word in words) for note in run.notes)


@on_others
@pytest.mark.parametrize(("kind", "inertia"), [("hinge", 0.1), ("slide", 2)])
def test_a_geared_motor_accelerates_its_joint_and_the_base_feels_it(engine, kind, inertia):
    link = f'<body name="link" euler="0.3 0 0"><joint name="j" type="{kind}" axis="0 1 1"/>{LUMP}</body>'
    scene = scene_of(
        f'<body name="base"><freejoint/>{LUMP}{link}</body>',
        '<actuator><motor name="m" joint="j" gear="0.5" ctrlrange="-0.4 0.4"/></actuator>',
    )
    scene.set_control("m", 1)
    run = run_of(scene, engine)
    assert run.joint_velocity("j")[-1] == approx(2 * 0.2 * 0.5 / inertia, rel=0.01)
    for reading in (run.velocity, run.spin):
        assert reading("base")[-1] == approx(-reading("link")[-1], abs=2e-3)
    assert run.joint_force("j")[-1] == approx(0.2, rel=0.02)


@on_others
def test_a_motor_on_one_axis_of_a_gimbal_moves_it_as_on_steel(engine):
    joints = "".join(
        f'<joint name="{name}" axis="{axis}"/>' for name, axis in zip("xyz", ("1 0 0", "0 1 0", "0 0 1"), strict=True)
    )
    scene = scene_of(
        f'<body name="ball">{joints}{LUMP}</body>',
        '<actuator><motor joint="x"/></actuator><keyframe><key qpos="0.2 0.7 0.1" ctrl="0.1"/></keyframe>',
    )
    steel, run = sv.simulate(scene, seconds=0.5), run_of(scene, engine)
    for axis in "xyz":
        assert run.joint_position(axis) == approx(steel.joint_position(axis), abs=3e-3)
    assert run.joint_position("z")[-1] < 0


@on_others
def test_armature_slows_a_hinge(engine):
    scene = scene_of(f'<body name="rotor"><joint name="j" armature="0.9"/>{LUMP}</body>')
    scene.set_target("j", 1, kind="effort")
    run = run_of(scene, engine)
    assert run.joint_velocity("j")[-1] == approx(0.5 / (0.1 + 0.9), rel=2e-3)
    assert said(run, "no armature", "'scene/j'") == (engine != "mujoco")


@on_others
def test_a_control_goes_through_its_filter_and_a_target_takes_over(engine):
    servo = '<actuator><position name="servo" joint="j" kp="4000" kv="40" timeconst="0.25"/></actuator>'
    simulation = scene_of(f'<body><joint name="j"/>{LUMP}</body>', servo).build(UNDAMPED[engine], engine=engine)
    simulation.set_control("servo", 1)
    simulation.step(steps=250)
    lag = 40 / 4000
    assert simulation.state.joint_position("j") == approx(1 - np.exp(-(0.5 - lag) / 0.25), abs=3e-3)
    simulation.set_targets({"j": 0.2})
    simulation.step(steps=100)
    assert simulation.state.joint_position("j") == approx(0.2, abs=2e-3)


@on_others
def test_gravity_compensation_acts_at_each_welded_link(engine):
    tip = f'<body name="tip" pos="0.5 0 0" gravcomp="0.75">{LUMP}</body>'
    scene = scene_of(f'<body gravcomp="1"><joint name="j" axis="0 1 0"/>{LUMP}{tip}</body>', gravity=G)
    run = run_of(scene, engine, seconds=0.1)
    assert run.joint_velocity("j")[-1] == approx(0.1 * 0.25 * 2 * G * 0.5 / (0.2 + 2 * 0.5**2), rel=0.01)
    assert run.health.ok


@on_others
def test_only_the_shapes_that_a_file_allows_collide(engine):
    ghost = '<geom type="box" size="0.1 0.1 0.1" contype="2" conaffinity="2"/>'
    scene = scene_of(
        FLOOR % "" + f'<body name="b" pos="0 0 0.1"><freejoint/>{ghost}<geom size="0.06"/></body>', gravity=G
    )
    slop = {"mPenetrationSlop": 0.001} if engine == "jolt" else {}
    assert sv.simulate(scene, slop, seconds=0.5, engine=engine).position("b")[-1, 2] == approx(0.06, abs=2e-3)


@on_others
@pytest.mark.parametrize(
    ("floor", "puck", "rest", "friction"),
    [
        ("", 'priority="1" friction="0.2"', "", 0.2),
        ('condim="1"', 'condim="1"', "", 0),
        ("", "", '<contact><pair geom1="floor" geom2="puck" friction="0.1 0.1"/></contact>', 0.1),
    ],
)
def test_priorities_and_pairs_decide_the_friction(engine, floor, puck, rest, friction):
    body = f'<body name="b" pos="0 0 0.01"><freejoint/><geom name="puck" type="box" size="0.1 0.1 0.01" {puck}/></body>'
    start = '<keyframe><key qvel="2 0 0 0 0 0"/></keyframe>'
    run = run_of(scene_of(FLOOR % floor + body, rest + start, G), engine)
    assert run.velocity("b")[-1, 0] == approx(2 - friction * G * 0.5, abs=0.04)


@on_others
def test_a_margin_holds_a_shape_off_or_is_noted(engine):
    scene = one_box(pos=(0, 0, 0.06))
    box = contents_of(scene).bodies["box"]
    contents_of(scene).bodies["box"] = box.but(geoms=(box.geoms[0].but(margin=0.01),))
    run = sv.simulate(scene, seconds=0.5, engine=engine)
    assert run.position("box")[-1, 2] == approx(0.05 if engine == "jolt" else 0.06, abs=4e-4)
    assert said(run, "not honoured", "margins of 'box'") == (engine == "jolt")


@pytest.mark.slow
@on_others
@pytest.mark.parametrize(
    ("name", "reading", "part", "right", "within"),
    [
        ("tendon_gripper", "joint_position", "left", 0.04, 1e-3),
        ("tendon_gripper", "joint_position", "right", 0.04, 1e-3),
        ("gravcomp_arm", "joint_position", "shoulder", 0, 2e-3),
        ("dampratio_servo", "joint_position", "turn", 0.6, 5e-3),
        ("site_connect", "position", "bar", 0.8, 5e-3),
    ],
)
def test_the_sample_files_end_where_they_should(engine, name, reading, part, right, within):
    run = sv.simulate(ROBOTS / f"{name}.xml", seconds=2, engine=engine)
    assert np.atleast_1d(getattr(run, reading)(part)[-1])[-1] == approx(right, abs=within)


@on_others
@pytest.mark.parametrize(
    ("add", "place"),
    [
        ("add_ball_joint", {"anchor": (0, 0.1, 0.1)}),
        ("add_hinge", {"anchor": (0, 0.1, 0.1), "axis": (0, 0, 1)}),
        ("add_fixed_joint", {}),
    ],
)
def test_a_loop_holds(engine, add, place):
    scene = one_box(ground=False, pos=(0, 0, 0))
    scene.add_ball_joint("first", None, "box", anchor=(0, -0.1, 0.1))
    getattr(scene, add)("second", None, "box", **place)
    run = sv.simulate(scene, seconds=0.3, engine=engine, gravity=(0, G, 0) if add == "add_ball_joint" else (G, 0, 0))
    assert run.position("box")[-1] == approx(0, abs=0.01)


_TWO_SLIDES = "".join(f'<body><joint name="{name}" type="slide" damping="10"/>{LUMP}</body>' for name in "ab")
_SUM = '<tendon><fixed name="t" %s><joint joint="a" coef="1"/><joint joint="b" coef="3"/></fixed></tendon>'
_COUPLINGS = {
    "tendons 'scene/t'": (_SUM % 'stiffness="10" springlength="0.1"', (0.01, 0.03)),
    "actuators 'scene/pull'": (
        _SUM % ""
        + '<actuator><position name="pull" tendon="t" kp="10"/></actuator><keyframe><key ctrl="0.1"/></keyframe>',
        (0.01, 0.03),
    ),
    "mimic joints 'scene/b_mimic'": (
        '<equality><joint joint1="b" joint2="a" polycoef="0.1 2"/></equality>',
        (-0.04, 0.02),
    ),
}


@on_others
@pytest.mark.parametrize("what", _COUPLINGS)
def test_couplings_act_on_mujoco_and_are_noted_on_the_others(engine, what):
    rest, ends = _COUPLINGS[what]
    run = run_of(scene_of(_TWO_SLIDES, rest), engine, seconds=3)
    assert [run.joint_position(name)[-1] for name in "ab"] == approx(ends if engine == "mujoco" else (0, 0), abs=1e-3)
    assert said(run, "not honoured on", what) == (engine != "mujoco")


@on_free_bodies
def test_what_else_a_joint_loses_is_named(engine):
    joint = '<joint name="j" frictionloss="1" damping="1"/>'
    slider = f'<body><joint name="s" type="slide" armature="1"/>{LUMP}</body>'
    servo = '<actuator><position joint="j" kp="10" forcerange="-1 1"/></actuator>'
    run = run_of(scene_of(f"<body>{joint}{LUMP}</body>{slider}", servo), engine, seconds=0.01)
    for words in ("dry friction of 'scene/j'", "sliders 'scene/s'", "effort limit of 'scene/j'"):
        assert said(run, words)


@pytest.mark.parametrize(
    "axes",
    [
        [("slide", "1 0 0"), ("slide", "0 0 1"), ("hinge", "0 1 0")],
        [("hinge", "0 0 1"), ("hinge", "1 0 0")],
        [("hinge", "1 0 0"), ("hinge", "0 0 1"), ("hinge", "0 1 0")],
        [("hinge", "1 0 0"), ("slide", "0 1 0")],
    ],
)
def test_several_joints_in_a_body_move_on_mujoco_as_on_steel(axes):
    joints = "".join(f'<joint name="j{at}" type="{kind}" axis="{axis}"/>' for at, (kind, axis) in enumerate(axes))
    start = " ".join(["0.3", "-0.5", "0.4"][: len(axes)])
    body = f'<body name="b" euler="0.2 0.3 0">{joints}<geom type="box" size="0.1 0.2 0.3" pos="0.2 0.1 0"/></body>'
    scene = scene_of(body, f'<keyframe><key qpos="{start}" qvel="{start}"/></keyframe>', G)
    steel, run = sv.simulate(scene, seconds=0.2), run_of(scene, "mujoco", seconds=0.2)
    for name in (f"j{at}" for at in range(len(axes))):
        assert run.joint_position(name) == approx(steel.joint_position(name), abs=2e-3)
        assert run.joint_velocity(name) == approx(steel.joint_velocity(name), abs=1e-2)
    assert run.velocity("b") == approx(steel.velocity("b"), abs=1e-2)


@on_others
def test_an_impossible_inertia_is_raised_and_said(engine):
    scene = one_box(ground=False)
    box = contents_of(scene).bodies["box"]
    lump = inertial_of(1, (0, 0, 0), np.diag([0, 1, 3]))
    contents_of(scene).bodies["box"] = box.but(geoms=(), inertial=lump)
    run = sv.simulate(scene, seconds=0.1, engine=engine)
    assert said(run, "inertia of 'box' was impossible")
    assert run.velocity("box")[-1, 2] == approx(-0.1 * G, rel=0.01)
