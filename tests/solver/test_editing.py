"""`edit`, `exclude`, and the keys that scale any scene."""

import numpy as np
import pytest
from pytest import approx

import steelviz as sv
from benchmarks.plain_newton import OVERLAPPING_STACK, boxes_builder
from tests.support import DT, ENGINES, ROBOTS, G, bundled, one_box, poses_of

ARM = """<mujoco><worldbody><body name="upper" pos="0 0 1"><joint name="shoulder" axis="0 1 0"/>
<geom name="bone" type="capsule" fromto="0 0 0 .4 0 0" size=".02" mass="2"/><geom name="pad" size=".01" mass="0"/>
<body name="fore" pos=".4 0 0"><joint name="fore" axis="0 1 0"/><geom type="box" size=".1 .01 .01" pos=".1 0 0" mass="1"/>
<body name="tip" pos=".2 0 0"/></body></body></worldbody></mujoco>"""
SHOULDER_LOAD = (2 * 0.2 + 1 * 0.5) * G


def arm(*names):
    scene = sv.Scene()
    for place, name in enumerate(names or ["arm"]):
        scene.add_robot(name, ARM, pos=(0, place, 0))
    return scene


def saved(scene, key, name):
    return next(each for each in scene.to_dict()[key] if each["name"] == name)


def test_gains_by_pattern_hold_the_start_pose_with_the_sag_of_a_spring():
    scene = arm()
    scene.edit("arm/*", kp=2000, kd=60)
    scene.edit("shoulder", kp=500)
    assert sv.simulate(scene, seconds=1.5).joint_position("shoulder")[-1] == approx(SHOULDER_LOAD / 500, rel=2e-3)


def test_a_new_start_position_moves_what_hangs_on_the_joint_and_is_held():
    scene = arm()
    scene.edit("shoulder", position=np.pi / 2, kp=100, kd=5)
    assert saved(scene, "bodies", "arm/tip")["pose"][:3] == approx([0, 0, 0.4])
    assert sv.simulate(scene, seconds=0.3).position("tip") == approx(np.tile([0, 0, 0.4], (73, 1)), abs=1e-5)


def test_a_robots_mass_is_its_total_and_a_globs_is_each_links():
    scene = arm("a", "b")
    scene.edit("a", mass=6)
    scene.edit("b/*", mass=6)
    run = sv.simulate(scene, seconds=DT)
    assert [run.mass(name) for name in run.names] == approx([4, 2, 0, 6, 6, 0])


def test_inertia_and_centre_of_mass_set_a_links_swing():
    scene = arm()
    scene.edit("arm/fore", mass=1e-6)
    scene.edit("upper", center_of_mass=(0.1, 0, 0), inertia=(0.05, 0.08, 0.08))
    speed = sv.simulate(scene, seconds=DT).joint_velocity("shoulder")[-1]
    assert speed == approx(2 * G * 0.1 / (0.08 + 2 * 0.1**2) * DT, rel=1e-3)


def test_a_shape_is_edited_by_its_own_name_or_through_its_body():
    scene = arm()
    scene.edit("upper", restitution=0.5, color="red")
    scene.edit("pad", friction=2, radius=0.03, contact_gap=0.002)
    scene.edit("arm/fore", shape_friction=0.3, joint_friction=4, size=(0.4, 0.1, 0.1))
    bone, pad = saved(scene, "bodies", "arm/upper")["geoms"]
    assert (bone["restitution"], pad["restitution"], "friction" in bone) == (0.5, 0.5, False)
    assert (pad["friction"], pad["size"][0], pad["contact_gap"]) == (2, 0.03, 0.002)
    assert (
        saved(scene, "bodies", "arm/fore")["geoms"][0].items() >= {"friction": 0.3, "size": [0.2, 0.05, 0.05]}.items()
    )
    assert saved(scene, "joints", "arm/fore")["axes"][0]["friction"] == 4
    assert sv.Scene.from_dict(scene.to_dict()).to_dict() == scene.to_dict()


def test_friction_is_a_joints_where_only_joints_are_meant():
    scene = arm()
    scene.edit("shoulder", friction=3)
    scene.edit("arm/f*", friction=5, damping=1)
    scene.edit("arm/*", friction=0.5)
    assert [saved(scene, "joints", name)["axes"][0]["friction"] for name in ("arm/shoulder", "arm/fore")] == [3, 5]
    assert saved(scene, "bodies", "arm/fore")["geoms"][0]["friction"] == 0.5


def test_a_free_body_is_placed_and_thrown_and_a_limit_taken_away():
    scene = sv.Scene()
    scene.add_robot("dog", bundled("quadruped.urdf"))
    scene.edit("base", pos=(1, 2, 3), velocity=(4, 0, 0), linear_damping=0)
    scene.edit("*_KFE", limits=None, velocity=1)
    run = sv.simulate(scene, seconds=DT)
    assert (run.position("base")[0], run.velocity("base")[0]) == (approx([1, 2, 3]), approx([4, 0, 0]))
    assert saved(scene, "bodies", "dog/LF_SHANK")["pose"][:3] == approx(run.position("LF_SHANK")[0], abs=1e-5)
    assert ("limits" in saved(scene, "joints", "dog/LF_KFE")["axes"][0], run.joint_velocity("RH_KFE")[0]) == (False, 1)


@pytest.mark.parametrize(
    ("pattern", "fields", "message"),
    [
        ("a/sholder", {"kp": 1}, "matches 'a/sholder'. Did you mean 'a/shoulder'"),
        ("shoulder", {"kp": 1}, r"'a/shoulder', 'b/shoulder' are all called 'shoulder'. Say which, or '\*/shoulder'"),
        ("a/shoulder", {"stifness": 1}, "no field 'stifness'. Did you mean 'stiffness'"),
        ("a/shoulder", {}, "needs a field"),
        ("a/shoulder", {"kp": 5, "mass": 1}, "mass is a field of a body, and no body matches"),
        ("a/*", {"kp": 5, "mass": -1}, "mass must be a positive number"),
        ("a/shoulder", {"target": 1}, "no joint that matches has a kp"),
        ("a/shoulder", {"limits": (1, 0)}, "limits must be"),
        ("a/tip", {"mass": 1}, "only for dynamic bodies that have a mass"),
        ("a/upper", {"pos": (0, 0, 0)}, "one body that no joint carries"),
        ("a/upper", {"inertia": (1, 1, 5)}, "no body has the inertia"),
        ("a/upper", {"inertia": [1, [1, 2]]}, "inertia must be three positive moments"),
        ("a/upper", {"size": (1, 1, 1)}, "no box matches"),
        ("a/upper", {"friction": None}, "friction must be"),
        ("a/fore", {"friction": 1}, "both a joint and a body. Say joint_friction= or shape_friction="),
        (None, {"kp": 1}, "the pattern must be text"),
    ],
)
def test_an_edit_that_is_refused_says_why_and_changes_nothing(pattern, fields, message):
    scene = arm("a", "b")
    with pytest.raises(sv.SteelvizError, match=message):
        scene.edit(pattern, **fields)
    assert scene.to_dict() == arm("a", "b").to_dict()


@pytest.mark.parametrize("engine", ["steel", "rapier", "mujoco"])
def test_an_excluded_pair_passes_through_and_no_other(engine):
    scene = one_box()
    scene.add_box("ghost", (0.1, 0.1, 0.1), pos=(0, 0, 0.16))
    scene.exclude("gh*", "box")
    assert sv.simulate(scene, seconds=0.8, engine=engine).position("ghost")[-1, 2] == approx(0.05, abs=2e-3)
    with pytest.raises(sv.SteelvizError, match="would have no effect"):
        scene.exclude("box", "box")


@pytest.mark.parametrize("engine", ENGINES)
def test_the_scales_give_the_sag_of_a_spring_on_every_engine(engine):
    scene = sv.Scene()
    scene.add_sphere("bob", 0.1, mass=2)
    scene.add_slider("rail", None, "bob", axis=(0, 0, 1), kp=500, kd=50)
    run = sv.simulate(scene, seconds=1, engine=engine, kp_scale=4, kd_scale=4, mass_scale=3)
    assert (run.mass("bob"), run.joint_position("rail")[-1]) == approx((6, -6 * G / 2000), rel=0.01)
    assert (run.settings.kp_scale, saved(scene, "joints", "rail")["axes"][0]["kp"]) == (4, 500)


def test_kd_scale_armature_and_friction_scale():
    scene = one_box(velocity=(3, 0, 0), friction=0.4)
    scene.add_sphere("bob", 0.1, mass=2, pos=(0, 5, 5))
    scene.add_slider("rail", None, "bob", axis=(0, 0, 1), kd=50)
    run = sv.simulate(scene, seconds=0.5, kd_scale=4, friction_scale=0.5, armature=6)
    assert run.velocity("box")[-1, 0] == approx(3 - 0.2 * G * 0.5, rel=2e-3)
    assert run.joint_velocity("rail")[[1, -1]] == approx([-2 * G * DT / (8 + 200 * DT), -2 * G / 200], rel=1e-3)


def test_a_scaled_servo_on_a_tendon_keeps_its_target():
    text = (ROBOTS / "tendon_gripper.xml").read_text().replace('<joint joint1="left" joint2="right"/>', "")
    soft, stiff = (sv.simulate(text, seconds=1, kp_scale=scale).joint_position("left") for scale in (1, 2))
    assert (stiff[1] / soft[1], stiff[-1]) == approx((2, 0.04), rel=2e-3)


def test_the_scales_act_on_random_fields_and_on_a_builder_and_its_code():
    scene = sv.Scene(worlds=2)
    scene.add_sphere("ball", 0.1)
    scene.randomize("ball", "mass", 1, 2)
    assert sv.simulate(scene, seconds=DT, mass_scale=10).mass("ball", 1) == approx(
        10 * sv.simulate(scene, seconds=DT).mass("ball", 1)
    )
    run = sv.simulate(boxes_builder(OVERLAPPING_STACK), seconds=0.1, mass_scale=2, friction_scale=0.5)
    exec(run.to_newton(), names := {"builder": boxes_builder(OVERLAPPING_STACK)})
    assert 1 / names["model"].body_inv_mass.numpy() == approx([run.mass(name) for name in run.names])
    assert run.mass(run.names[0]) == approx(2 * 0.16 * 0.16 * 0.1 * 1000)
    assert names["model"].shape_material_mu.numpy() == approx(0.5)


def test_a_scale_with_nothing_to_act_on_gets_a_note():
    assert sv.simulate(one_box(), seconds=DT, kp_scale=2).notes == (
        "Setting 'kp_scale' has no effect, because the scene has no drives with a kp.",
    )


def test_a_scene_functions_own_parameter_of_such_a_name_stays_its_own():
    def heavy(mass_scale=1.0):
        return one_box(mass=mass_scale)

    assert sv.simulate(heavy, seconds=DT, mass_scale=3).mass("box") == approx(3)


def test_the_scales_are_swept_as_any_key_is():
    scene = arm()
    scene.edit("arm", kp=100, kd=5)
    runs = sv.compare(scene, {"soft": {}, "stiff": {"kp_scale": 3}}, seconds=0.2)
    sweep = sv.sweep(scene, {"kp_scale": [1, 3]}, seconds=0.2, metrics={"tip": lambda run: run.position("tip")[-1, 2]})
    assert [row["tip"] for row in sweep.table()] == approx([poses_of(run)[-1, 2, 2] for run in runs.values()])
