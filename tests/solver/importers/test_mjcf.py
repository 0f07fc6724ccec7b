"""An MJCF file is the robot that MuJoCo says it is."""

import mujoco
import numpy as np
import pytest
import trimesh
from pytest import approx

import steelviz as sv
from steelviz_solver.engines.mujoco.log import captured_log
from tests.support import DT, ROBOTS, G

BALL = '<geom size=".1" mass="2"/>'
ROD = '<geom type="capsule" fromto="0 0 0 .2 .05 .1" size=".03"/>'
FLOOR = '<geom name="floor" type="plane" size="1 1 1"/>'


def mjcf(world, rest=""):
    return f'<mujoco>\n<option timestep="0.0005" integrator="implicitfast"/>\n<worldbody>\n{world}\n</worldbody>\n{rest}\n</mujoco>'


def sample(name, seconds=2, **settings):
    return sv.simulate(ROBOTS / name, seconds=seconds, **settings)


def assert_moves_as_in_mujoco(source, seconds=0.3, within=0.01, **settings):
    """Each body is within a share of the longest travel, at the start and at the end."""
    load = mujoco.MjModel.from_xml_string if isinstance(source, str) else mujoco.MjModel.from_xml_path
    with captured_log():  # Or MuJoCo writes its warnings into the working folder.
        model = load(str(source))
    data = mujoco.MjData(model)
    if model.nkey:
        mujoco.mj_resetDataKeyframe(model, data, 0)
    ends = []
    for steps in (0, round(seconds / model.opt.timestep)):
        if steps:
            mujoco.mj_step(model, data, steps)
        mujoco.mj_kinematics(model, data)
        ends.append(np.hstack([data.xpos[1:], data.xipos[1:]]))
    scene = sv.Scene()
    scene.add_robot("r", source, pos=(0, 0, 0))
    run = sv.simulate(scene, seconds=seconds, angular_damping=0, **settings)
    names = [f"r/{model.body(index).name}" for index in range(1, model.nbody)]
    ours = np.stack([run.position(name) for name in names], axis=1)
    travel = np.abs(ends[1] - ends[0])[:, :3].max()
    assert travel > 0.005
    assert [run.mass(name) for name in names] == approx(model.body_mass[1:], rel=1e-5)
    assert ours[0] == approx(ends[0][:, :3], abs=1e-5)
    assert ours[-1] == approx(ends[1][:, :3], abs=within * travel)
    return run


def arm(joints):
    """The tip shows how the body before it has turned."""
    tip = f'<body name="tip" pos=".2 .05 .1">{ROD}</body>'
    return f'<body name="arm" pos="0 0 1" euler="10 20 30">{joints}{ROD}{tip}</body>'


def test_gravity_compensation_holds_an_arm_level():
    run = sample("gravcomp_arm.xml")
    assert np.abs(run.joint_position("shoulder")).max() < 1e-4
    assert run.notes == ("gravcomp_arm: not honoured: option integrator; they are for MuJoCo's solver.",)


def test_gravity_compensation_follows_each_worlds_mass_and_gravity_and_adds_to_a_force():
    scene = sv.Scene(worlds=3)
    scene.add_robot("r", mjcf(f'<body name="b" gravcomp="1.25"><freejoint/>{BALL}</body>'))
    scene.randomize("b", "mass", 1, 5)
    scene.randomize(None, "gravity", 2, 9)
    scene.set_force("b", (3, 0, 0))
    run = sv.simulate(scene, seconds=0.2)
    gravity, masses = run.randomized[None, "gravity"], run.randomized["r/b", "mass"]
    assert run.velocity("b", "all")[-1, :, 2] == approx(0.25 * gravity * 0.2, rel=1e-3)
    assert run.velocity("b", "all")[-1, :, 0] == approx(3 / masses * 0.2, rel=1e-3)


def test_a_body_that_compensation_lifts_has_gained_no_energy():
    assert sv.simulate(mjcf(f'<body gravcomp="2" pos="0 0 1"><freejoint/>{BALL}</body>'), seconds=0.5).health.ok


def test_dampratio_makes_a_servo_critically_damped():
    angle = sample("dampratio_servo.xml").joint_position("turn")
    assert (angle.max() < 0.61, angle[-1]) == (True, approx(0.6, abs=1e-4))


def test_a_tendons_servo_closes_coupled_fingers():
    run = sample("tendon_gripper.xml")
    assert [run.joint_position(finger)[-1] for finger in ("left", "right")] == approx([0.04, 0.04], abs=1e-4)


def test_priority_makes_a_skid_slippery_and_leaves_the_wheels_their_grip():
    assert sample("caster.xml").position("cart")[-1, 0] == approx(0.588, abs=0.005)


@pytest.mark.parametrize(
    ("file", "body", "height"),
    [("inactive_weld.xml", "box", 0.25), ("pair_only.xml", "foot", 0.02), ("site_connect.xml", "bar", 0.8)],
)
def test_a_body_ends_where_it_does_in_mujoco(file, body, height):
    run = sample(file)
    assert (run.position(body)[-1, 2], run.health.ok) == (approx(height, abs=3e-4), True)


def test_a_short_keyframe_leaves_the_rest_where_it_was_put():
    run = sample("short_key.xml", seconds=DT)
    assert (run.joint_position("pitch")[0], run.position("cube")[0]) == (approx(0.5), approx([1, 0, 0.05]))


JOINTS = {
    "square hinges": '<joint axis="0 1 0"/><joint axis="1 0 0"/>',
    "left-handed hinges": '<joint axis="0 0 1"/><joint axis="0 1 0"/><joint axis="1 0 0"/>',
    "slides then a hinge": '<joint type="slide" axis="1 0 0"/><joint type="slide"/><joint axis="0 1 0" pos=".1 0 0"/>',
    "a hinge then a slide": '<joint axis="0 1 0"/><joint type="slide" axis="1 0 0" stiffness="50"/>',
    "hinges apart": '<joint axis="0 1 0" pos="0 0 .1"/><joint axis="1 0 0" pos="0 .1 0" ref="20"/>',
    "skew hinges": '<joint axis="0 1 0"/><joint axis="1 1 0" springref="30" stiffness=".2"/>',
    "a slide then a ball": '<joint type="slide" axis="1 0 0"/><joint type="ball" pos="0 0 .1" damping=".01"/>',
}


@pytest.mark.parametrize("joints", JOINTS.values(), ids=JOINTS)
def test_several_joints_in_one_body(joints):
    model, random = mujoco.MjModel.from_xml_string(mjcf(arm(joints))), np.random.default_rng(0)
    start, speed = (" ".join(map(str, random.uniform(0.1, 0.6, size))) for size in (model.nq, model.nv))
    assert_moves_as_in_mujoco(mjcf(arm(joints), f'<keyframe><key qpos="{start}" qvel="{speed}"/></keyframe>'))


CHAIN = (
    f'<body name="upper" pos="0 0 1"><joint name="a" axis="0 1 0" ref="10" armature=".01"/>{ROD}'
    f'<body name="fore" pos=".2 .05 .1"><joint name="b" axis="0 1 0" armature=".01"/>{ROD}'
    f'<body name="hand" pos=".2 .05 .1"><joint name="c" axis="1 1 0" armature=".01"/>{ROD}'
    f'<body name="tip" pos=".2 .05 .1"/></body></body></body>'
)
TENDON = '<tendon><fixed name="t" {}><joint joint="a" coef="1"/><joint joint="b" coef="-.5"/></fixed></tendon>'


def actuated(actuators, controls, tendon=""):
    return f'{TENDON.format(tendon)}<actuator>{actuators}</actuator><keyframe><key ctrl="{controls}"/></keyframe>'


FEATURES = {
    "settotalmass": '<compiler settotalmass="14"/>' + actuated('<motor joint="a"/>', 9),
    "bias": actuated('<general joint="a" gear="-2" gainprm="3" biastype="affine" biasprm="1 -5 -.2"/>', 0.7),
    "affine gain": actuated('<damper joint="a" kv="2" ctrlrange="0 1"/>', 0.7),
    "filter": actuated('<position joint="a" kp="30" kv="1" timeconst=".1"/>', -1),
    "filtered motor": actuated('<general joint="a" dyntype="filter" dynprm=".1" gainprm="9" forcerange="-5 1"/>', -1),
    "integrator": actuated('<intvelocity joint="a" kp="30" kv="1" actrange="-.4 1"/>', -2),
    "two on a joint": actuated('<position joint="a" kp="30"/><velocity joint="a" kv="2" gear="2"/>', "-.5 1"),
    "tendon motor": actuated('<motor tendon="t" gear="3"/>', -1),
    "tendon servo": actuated('<position tendon="t" kp="20" kv="1" forcerange="-4 4"/>', -0.8),
    "tendon spring": TENDON.format('stiffness="9" damping=".3" springlength="-.2 .1"'),
    "coupled in a chain": '<equality><joint joint1="c" joint2="b" polycoef="0 2 0 0 0"/>'
    '<joint joint1="b" joint2="a" polycoef="0 -1 0 0 0"/></equality>',
    "tendon coupling": TENDON.format("") + '<equality><tendon tendon1="t"/></equality>',
    "switched off": '<option><flag actuation="disable" spring="disable"/></option>'
    + actuated('<motor joint="a"/>', 9, 'stiffness="9"'),
}


@pytest.mark.filterwarnings("ignore:compiler attribute")
@pytest.mark.parametrize("rest", FEATURES.values(), ids=FEATURES)
def test_what_the_file_asks_for_acts(rest):
    run = assert_moves_as_in_mujoco(mjcf(CHAIN, rest), within=0.02)
    assert [note for note in run.notes if "option integrator" not in note and "are hard here" not in note] == []


def test_inheritrange_and_actuatorfrcrange():
    world = CHAIN.replace('name="a"', 'name="a" range="-90 40" actuatorfrcrange="-4 4"')
    rest = '<option><flag limit="disable"/></option>' + actuated('<position joint="a" kp="3" inheritrange=".5"/>', -9)
    assert_moves_as_in_mujoco(mjcf(world, rest))
    for actuators in ('<motor joint="a"/>', '<position joint="a" kp="90"/>', '<motor tendon="t"/>'):
        assert_moves_as_in_mujoco(mjcf(world, '<option><flag limit="disable"/></option>' + actuated(actuators, -9)))


def test_a_tendon_of_three_joints_is_locked_and_one_is_held_to_its_limits():
    three = '<tendon><fixed name="t" {}><joint joint="a" coef="1"/><joint joint="b" coef="1"/><joint joint="c" coef="1"/></fixed></tendon>'
    zero = np.radians(10)
    for rest, longest in [
        (three.format("") + '<equality><tendon tendon1="t"/></equality>', 0),
        (three.format('range="-9 .4"'), 0.4 - zero),
    ]:
        run = sv.simulate(mjcf(CHAIN, rest), seconds=0.4, enable_joint_limits=True)
        assert sum(run.joint_position(name) for name in "abc").max() == approx(longest, abs=2e-3)


def test_a_tendon_that_is_too_stiff_for_the_step_stays_stable_with_a_note():
    run = sv.simulate(
        mjcf(CHAIN, TENDON.format('stiffness="1e5" damping="50" springlength=".17453"')), seconds=0.5, dt=0.01
    )
    assert np.abs(run.joint_position("a") - run.joint_position("b") / 2).max() < 1e-3
    assert "The forces of 'scene/t' are applied from step to step" in "\n".join(run.notes)


def test_a_weld_by_sites_and_a_connect_close_loops():
    world = (
        f'<body name="a" pos="0 0 1"><joint axis="0 1 0"/>{ROD}<site name="s" pos=".2 0 0" euler="0 0 40"/></body>'
        f'<body name="b" pos=".2 0 1" euler="0 0 40"><freejoint/><site name="t"/><geom size=".02" pos="0 .2 0" mass="1"/></body>'
        f'<body name="c" pos="0 1 1"><freejoint/>{BALL}</body>'
    )
    stiff = 'solref=".002 1" solimp=".99 .99 .001"'
    rest = f'<equality><weld site1="s" site2="t" {stiff}/><connect body1="c" anchor=".2 0 0" {stiff}/></equality>'
    assert_moves_as_in_mujoco(mjcf(world, rest), within=0.02)


@pytest.mark.parametrize("kind", ["weld", "connect"])
def test_two_free_bodies_that_are_tied_move_as_one_mechanism(kind):
    world = (
        f'<body name="a" pos="0 0 1"><freejoint/>{ROD}<site name="s" pos=".2 0 0" euler="0 0 {40 * (kind == "weld")}"/></body>'
        '<body name="b" pos=".2 0 1" euler="0 0 40"><freejoint/><site name="t"/><geom size=".05" pos="0 .2 0" mass="1"/></body>'
    )
    stiff = 'solref=".002 1" solimp=".99 .99 .001"'
    rest = f'<equality><{kind} site1="s" site2="t" {stiff}/><connect body1="a" anchor="0 0 0" {stiff}/></equality>'
    assert_moves_as_in_mujoco(mjcf(world, rest), within=0.02)
    apart = rest + '<keyframe><key qpos="0 0 1.1 1 0 0 0"/></keyframe>'
    assert "Steel gets their motion wrong" in "".join(sv.simulate(mjcf(world, apart), seconds=DT).notes)


def test_replicate_and_attach_bring_their_bodies_actuators_and_meshes(tmp_path):
    (tmp_path / "finger").mkdir()
    trimesh.creation.box((0.2, 0.05, 0.05)).export(tmp_path / "finger" / "bone.stl")
    (tmp_path / "finger" / "finger.xml").write_text(
        '<mujoco model="finger"><asset><mesh file="bone.stl"/></asset><worldbody><body name="bone">'
        '<joint name="bend" axis="0 1 0"/><geom type="mesh" mesh="bone" pos=".1 0 0"/><body name="nail" pos=".2 0 0"/></body>'
        '</worldbody>\n<actuator><position joint="bend" kp="1"/>\n<adhesion name="glue" body="bone" ctrlrange="0 1"/></actuator></mujoco>'
    )
    (path := tmp_path / "hand.xml").write_text(
        mjcf(
            '<replicate count="3" offset="0 .3 0"><attach model="finger" body="bone" prefix="f_"/></replicate>',
            '<asset><model file="finger/finger.xml"/></asset>',
        )
    )
    run = assert_moves_as_in_mujoco(path)
    assert "'f_glue0', 'f_glue1', 'f_glue2' (finger.xml, line 3)" in "\n".join(run.notes)


def test_a_note_names_the_included_file_and_its_line(tmp_path):
    (tmp_path / "part.xml").write_text(
        '<mujoco>\n\n<worldbody><body><joint type="ball" stiffness="1"/>\n<geom size="1" solref="1 1"/></body></worldbody></mujoco>'
    )
    (tmp_path / "scene.xml").write_text('<mujoco><include file="part.xml"/>\n<option density="1"/></mujoco>')
    summary = sv.Scene.load(tmp_path / "scene.xml").summary()
    assert [
        each for each in ("solref (part.xml, line 4)", "(part.xml, line 3)", "density (line 2)") if each not in summary
    ] == []


def test_a_mocap_body_is_kinematic_and_drags_what_is_welded_to_it():
    world = f'<body name="mocap" mocap="true"/><body name="hand" pos="0 0 1"><freejoint/>{BALL}</body>'
    scene = sv.Scene()
    scene.add_robot("r", mjcf(world, '<equality><weld body1="hand" body2="mocap"/></equality>'), pos=(0, 0, 0))
    scene.set_path("mocap", {0: (0, 0, 0), 0.2: (0.3, 0, 0)})
    assert sv.simulate(scene, seconds=0.3).position("hand")[-1] == approx([0.3, 0, 1], abs=1e-3)


@pytest.mark.parametrize(
    ("box", "floor", "rest", "friction"),
    [
        ('friction=".2" priority="1"', "", "", 0.2),
        ('friction=".9"', 'friction=".1" priority="2"', "", 0.1),
        ('condim="1" priority="1"', "", "", 0),
        ('condim="1"', 'condim="1"', "", 0),
        ('condim="1" friction=".3"', 'friction=".3"', "", 0.3),
        ("", "", '<pair geom1="box" geom2="floor" friction=".25 .25"/>', 0.25),
        ("", "", '<pair geom1="box" geom2="floor" condim="1"/>', 0),
        ('condim="1"', 'condim="1"', '<pair geom1="box" geom2="floor" condim="3" friction=".25 .25"/>', 0.25),
    ],
)
def test_priority_condim_and_pairs_govern_their_own_friction_and_no_other(box, floor, rest, friction):
    slab = '<body name="{0}" pos="0 {1} .01"><freejoint/><geom name="{0}" type="box" size=".1 .1 .01" {2}/></body>'
    world = (
        FLOOR.replace("/>", f" {floor}/>")
        + slab.format("box", 0, box)
        + slab.format("other", 1, 'priority="3" friction=".5"')
    )
    key = '<keyframe><key qvel="3 0 0 0 0 0 3 0 0 0 0 0"/></keyframe>'
    run = sv.simulate(mjcf(world, f"<contact>{rest}</contact>{key}"), seconds=0.2)
    slowing = [(3 - run.velocity(name)[-1, 0]) / 0.2 / G for name in ("box", "other")]
    assert slowing == approx([friction, 0.5], abs=0.003)


def test_shapes_collide_exactly_where_mujocos_do():
    random = np.random.default_rng(3)

    def body(depth):
        joint = "<joint/>" if random.random() < 0.6 else ""
        geoms = "".join(
            f'<geom size="1" pos="{random.normal(0, 0.1)} 0 0" contype="{random.integers(3)}" conaffinity="{random.integers(3)}"/>'
            for _ in range(2)
        )
        return f'<body name="b{random.integers(1e9)}">{joint}{geoms}{"".join(body(depth - 1) for _ in range(2 * bool(depth)))}</body>'

    for _ in range(4):
        model = mujoco.MjModel.from_xml_string(text := mjcf(body(2) + body(1)))
        text = text.replace(
            "</mujoco>",
            f'<contact><exclude body1="{model.body(2).name}" body2="{model.body(9).name}"/></contact></mujoco>',
        )
        model = mujoco.MjModel.from_xml_string(text)
        mujoco.mj_forward(model, data := mujoco.MjData(model))
        theirs = {frozenset(model.body(model.geom_bodyid[geom]).name for geom in pair) for pair in data.contact.geom}
        scene = sv.Scene()
        scene.add_robot("r", text, pos=(0, 0, 0))
        ours = scene.to_builder().finalize()
        labels = [ours.body_label[body].removeprefix("r/") for body in ours.shape_body.numpy()]
        pairs = [pair for pair in ours.shape_contact_pairs.numpy() if labels[pair[0]] != labels[pair[1]]]
        assert {frozenset(labels[shape] for shape in pair) for pair in pairs} == theirs
        assert len(pairs) == data.ncon


SLIDER = f'<body name="cart"><joint name="rail" type="slide" axis="0 0 1"/>{BALL}</body>'
REFUSED = {
    "material": (SLIDER.replace("<geom", '<geom material="gone"'), ""),
    "visual mesh": (
        SLIDER.replace("<geom", '<geom type="mesh" mesh="m" contype="0" conaffinity="0"/><geom'),
        '<asset><mesh name="m" file="gone.stl"/></asset>',
    ),
    "texture": (SLIDER, '<asset><texture name="t" file="gone.png"/></asset>'),
    "attribute": (SLIDER.replace("<geom", '<geom colour="red"'), ""),
    "element": (SLIDER.replace("<geom", "<lamp/><geom"), ""),
    "keyword": (SLIDER, '<option solver="Magic"/>'),
    "repeated name": (SLIDER + '<body name="cart" pos="9 0 0"/>', ""),
    "no mass": (SLIDER + "<body><joint/></body>", ""),
    "impossible inertia": (SLIDER.replace("<geom", '<inertial pos="0 0 0" mass="2" diaginertia="1 1 5"/><geom'), ""),
    "negative inertia": (
        SLIDER.replace("<geom", '<inertial pos="0 0 0" mass="2" fullinertia="1 1 1 2 0 0"/><geom'),
        "",
    ),
    "inertial without pos": (SLIDER.replace("<geom", '<inertial mass="2" diaginertia="1 1 1"/><geom'), ""),
    "backward range": (SLIDER.replace("<joint", '<joint limited="true" range="1 0"'), ""),
    "range alone": (SLIDER.replace("<joint", '<joint range="-9 9"'), '<compiler autolimits="false"/>'),
    "two orientations": (SLIDER.replace("<geom", '<geom quat="1 0 0 0" euler="0 0 0"'), ""),
    "repeated default": (SLIDER, '<default><joint damping="0"/><joint armature="0"/></default>'),
    "named main class": (
        SLIDER.replace("<geom", '<geom class="robot"'),
        '<default class="robot"><geom friction="1"/></default>',
    ),
    "exclude": (SLIDER, '<contact><exclude body1="cart" body2="gone"/></contact>'),
    "plugin": (SLIDER, '<extension><plugin plugin="no.such"/></extension>'),
    "attached file": (
        SLIDER + '<attach model="m" body="b" prefix="p"/>',
        '<asset><model name="m" file="gone.xml"/></asset>',
    ),
    "later keyframe": (SLIDER, '<keyframe><key/><key qpos="1 2 3"/></keyframe>'),
    "flat mesh": (
        SLIDER + '<geom type="mesh" mesh="m" pos="9 0 0"/>',
        '<asset><mesh name="m" vertex="0 0 0 1 0 0 0 1 0" face="0 1 2"/></asset>',
    ),
}


@pytest.mark.parametrize(("world", "rest"), REFUSED.values(), ids=REFUSED)
def test_a_file_that_mujoco_refuses_runs_with_a_note(world, rest):
    with pytest.raises(ValueError, match="Error"):
        mujoco.MjModel.from_xml_string(mjcf(world, rest))
    run = sv.simulate(mjcf(world, rest), seconds=0.01)
    assert (run.mass("cart"), run.joint_velocity("rail")[-1]) == approx((2, -G * 0.01), rel=1e-4)
    assert "MuJoCo refuses this file" in "\n".join(run.notes)


@pytest.mark.parametrize(("name", "kind"), [("cube.stl", "stl_ascii"), ("cube.ply", "ply")])
def test_a_mesh_that_mujoco_cannot_read_is_read_for_it(name, kind, tmp_path):
    trimesh.creation.box((0.1, 0.1, 0.1)).export(tmp_path / name, kind)
    world = FLOOR + '<body name="die" pos="0 0 .05"><freejoint/><geom type="mesh" mesh="cube"/></body>'
    (path := tmp_path / "a.xml").write_text(mjcf(world, f'<asset><mesh file="{name}"/></asset>'))
    run = sv.simulate(path, seconds=0.05)
    assert (run.mass("die"), run.position("die")[-1, 2]) == approx((1, 0.05), abs=2e-4)
    (tmp_path / name).write_text("no mesh")
    with pytest.raises(sv.SteelvizError, match=r"line 6: .*cube.* is no mesh .* Export it again"):
        sv.Scene.load(path)


@pytest.mark.parametrize(
    "lost", ['<motor joint="gone"/>', '<muscle joint="rail" lengthrange="0 1"/>', '<motor joint="rail" gear="0"/>']
)
def test_an_actuator_that_cannot_be_run_costs_the_others_nothing(lost):
    rest = (
        f'<actuator>{lost}<motor joint="rail" forcerange="-30 30"/></actuator><keyframe><key ctrl="0 50"/></keyframe>'
    )
    run = sv.simulate(mjcf(SLIDER, rest), seconds=0.1)
    assert run.joint_velocity("rail")[-1] == approx((30 / 2 - G) * 0.1, rel=1e-4)
    assert any("line 6" in note for note in run.notes)


def test_a_saved_scene_keeps_all_of_this(tmp_path):
    rest = '<contact><pair geom1="floor" geom2="g" friction=".2 .2"/></contact>' + actuated(
        '<position name="p" tendon="t" kp="20" timeconst=".1"/>', 1, 'stiffness="1" range="-1 1"'
    )
    world = FLOOR + CHAIN.replace("<geom", '<geom name="g" priority="1" condim="1"', 1).replace(
        "<body", '<body gravcomp=".5"'
    )
    scene = sv.Scene.load(mjcf(world, rest))
    scene.set_control("p", {0: 0, 0.1: -1})
    runs = [sv.simulate(each, seconds=0.1) for each in (scene, scene.save(tmp_path / "saved.json"))]
    assert np.array_equal(runs[0].position("tip"), runs[1].position("tip"))
    assert sv.Scene.load(tmp_path / "saved.json").to_dict() == scene.to_dict()


def _notes_and_run(text, **values):
    scene = sv.Scene()
    scene.add_robot("robot", text)
    run = sv.simulate(scene, **values)
    return " ".join(run.notes), run


def test_a_tiny_link_keeps_its_own_inertia_as_nearly_as_newton_allows():
    text = """<mujoco><worldbody><body><joint name="j" axis="0 1 0"/>
        <inertial pos="0.005 0 0" mass="1e-3" diaginertia="1e-12 1e-12 1e-12"/></body></worldbody></mujoco>"""
    notes, run = _notes_and_run(text, seconds=1e-3, dt=1e-4)
    assert run.joint_velocity("j")[-1] == approx(9.81 / 0.005 * 1e-3, rel=0.01)
    assert "was raised to 2e-10" in notes


@pytest.mark.parametrize(
    ("integrator", "kv", "chatters"), [("Euler", 30, True), ("Euler", 5, False), ("implicitfast", 30, False)]
)
def test_a_note_says_where_it_is_mujoco_that_is_unstable(integrator, kv, chatters):
    text = f"""<mujoco><option integrator="{integrator}"/><worldbody><body><joint name="j"/>
        <inertial pos="0 0 0" mass="1" diaginertia="0.01 0.01 0.01"/></body></worldbody>
        <actuator><velocity joint="j" kv="{kv}"/></actuator><keyframe><key ctrl="1"/></keyframe></mujoco>"""
    model = mujoco.MjModel.from_xml_string(text)
    data = mujoco.MjData(model)
    data.ctrl = 1
    mujoco.mj_step(model, data, 8)
    notes, run = _notes_and_run(text, seconds=0.1)
    assert (abs(data.qvel[0] - 1) > 1, "chatter there" in notes) == (chatters, chatters)
    assert run.joint_velocity("j")[-1] == approx(1, rel=1e-3)


def test_a_damper_that_a_contact_pushes_against_gains_no_energy():
    text = """<mujoco><worldbody><body name="base" pos="0 0 0.499"><joint name="lift" type="slide" damping="1e9"/>
        <geom type="box" size="0.5 0.5 0.5" mass="50"/>
        <body pos="0 0 1"><joint name="j"/><geom size="0.1"/></body></body></worldbody>
        <actuator><position joint="j" kp="1"/></actuator></mujoco>"""
    scene = sv.Scene()
    scene.add_ground()
    scene.add_robot("robot", text, pos=(0, 0, 0))
    run = sv.simulate(scene, seconds=0.5)
    assert run.joint_position("lift")[-1] == approx(0.001, rel=0.05)
    assert run.health.findings == ()
