"""What MJCF files ask for, and what is wrong with them."""

from math import sqrt

import numpy as np
import pytest
import trimesh
from pytest import approx

import steelviz as sv
from tests.support import DT, SAVED_AS, SCENES

BALL = '<geom size=".1" mass="2"/>'
SLIDER = f'<body name="cart"><joint name="rail" type="slide" axis="1 0 0"/>{BALL}</body>'


def mjcf(world, rest=""):
    return f'<mujoco>\n<option gravity="0 0 0"/>\n<worldbody>\n{world}\n</worldbody>\n{rest}\n</mujoco>'


def robot(text, **options):
    scene = sv.Scene()
    scene.add_robot("r", text, **options)
    return scene


def test_the_files_step_and_gravity_hold_unless_overridden(tmp_path):
    path = tmp_path / "moon.xml"
    path.write_text(
        f'<mujoco><option timestep="0.002" gravity="0 0 -1.62"/><worldbody><body name="a-b"><freejoint/>{BALL}</body></worldbody></mujoco>'
    )
    run = sv.simulate(path, sv.Settings(iterations=64), seconds=0.1)
    assert (run.names, run.settings.dt, len(run.time)) == (("moon/a-b",), 0.002, 51)
    assert run.velocity("a-b")[-1, 2] == approx(-0.162, rel=1e-4)
    assert sv.simulate(path, seconds=0.1, dt=0.01).settings.dt == 0.01


def test_a_keyframe_is_read_in_mujocos_conventions():
    half = sqrt(0.5)
    text = mjcf(
        '<body name="free"><freejoint/><geom size=".1" pos="1 0 0"/></body>'
        f'<body name="mix" pos="0 3 0"><joint name="turn" ref="90"/><joint name="push" type="slide" axis="1 0 0"/>{BALL}</body>'
        f'<body name="wrist" pos="0 6 0"><joint name="socket" type="ball"/>{BALL}</body>',
        f'<keyframe><key name="rest"/><key name="go" qpos="1 2 3 {half} {half} 0 0  2 0.25  {half} 0 0 {half}" '
        'qvel="0.5 0 0 0 2 0  3 4  1 0 0"/></keyframe>',
    )
    run = sv.simulate(robot(text, keyframe="go"), seconds=DT)
    assert (run.position("free")[0], run.orientation("free")[0]) == (approx([1, 2, 3]), approx([half, 0, 0, half]))
    assert run.spin("free")[0] == approx([0, 0, 2], abs=1e-6)  # Its own y points up.
    assert run.velocity("free")[0] == approx([0.5, 2, 0], abs=1e-6)  # Its centre of mass is 1 m from its origin.
    assert (run.joint_position("turn")[0], run.joint_position("push")[0]) == approx((2 - np.pi / 2, 0.25))
    assert (run.joint_velocity("turn")[0], run.joint_velocity("push")[0]) == (3, 4)
    assert run.spin("wrist")[0] == approx([0, 1, 0], abs=1e-6)
    for first_or_none in ({}, {"keyframe": None}):
        assert not sv.simulate(robot(text, **first_or_none), seconds=DT).position("free").any()


@pytest.mark.parametrize(
    ("actuator", "control", "reading", "expected"),
    [
        ('<position joint="rail" kp="1e4" forcerange="-3 3"/>', 50, "joint_velocity", 3 / 2),
        ('<position joint="rail" kp="1e4" forcerange="-3 3" gear="2"/>', 50, "joint_velocity", 6 / 2),
        ('<position joint="rail" class="geared" kp="500" kv="40"/>', 0.4, "joint_position", 0.4 / 2),
        ('<position joint="rail" kp="500" kv="60" ctrlrange="0 0.1"/>', 0.4, "joint_position", 0.1),
        ('<general joint="rail" biastype="affine" gainprm="500" biasprm="0 -500 -60"/>', 0.3, "joint_position", 0.3),
        ('<velocity joint="rail" kv="60"/>', 0.7, "joint_velocity", 0.7),
        ('<motor joint="rail" gear="5"/>', 0.6, "joint_velocity", 3 / 2),
    ],
)
def test_an_actuator_acts_with_its_control_gear_and_ranges(actuator, control, reading, expected):
    rest = f'<default><default class="geared"><position gear="2"/></default></default><actuator>{actuator}</actuator><keyframe><key ctrl="{control}"/></keyframe>'
    run = sv.simulate(robot(mjcf(SLIDER, rest)), seconds=1, drive_mode="rows")
    assert getattr(run, reading)("rail")[-1] == approx(expected, rel=1e-3)
    assert run.notes == ()


def test_equalities_become_mimic_joints_and_closures():
    text = mjcf(
        SLIDER + f'<body name="twin" pos="0 1 0"><joint name="other" type="slide" axis="1 0 0"/>{BALL}</body>'
        f'<body name="tied" pos="0 2 0"><freejoint/>{BALL}</body>',
        '<equality><joint joint1="other" joint2="rail" polycoef="0 -2 0 0 0"/><connect body1="tied" anchor="0 0 0"/></equality>',
    )
    scene = robot(text)
    for body in ("cart", "tied"):
        scene.set_force(body, (10, 0, 0))
    run = sv.simulate(scene, seconds=0.5)
    assert run.joint_velocity("other")[-1] == approx(-2 * 10 / (2 + 4 * 2) * 0.5, rel=1e-3)
    assert run.position("tied")[-1] == approx([0, 2, 0], abs=1e-4)


@pytest.mark.parametrize(
    ("world", "rest", "note"),
    [
        (SLIDER.replace("<geom", '<geom solref="0.01 1"'), "", "geom solref (line 4)"),
        (SLIDER.replace("<geom", '<geom condim="6"'), "", "rolling and spin friction (of 'cart')"),
        (SLIDER.replace("<joint", '<joint frictionloss="1"'), "", "enable_joint_friction is off"),
        (SLIDER.replace("<joint", '<joint range="0 1"'), "", "enable_joint_limits is off"),
        (
            SLIDER.replace("<geom", '<site name="s"/><geom'),
            '<actuator><motor name="jet" site="s"/></actuator>',
            "actuators 'jet' (line 6)",
        ),
        (SLIDER.replace('"slide"', '"ball" range="0 1"'), "", "the limit of a ball joint (of 'rail') (line 4)"),
        (SLIDER.replace('"slide"', '"free" damping="1"'), "", "of a free joint (of 'rail') (line 4)"),
        (
            '<site name="a" pos="0 0 1"/>' + SLIDER.replace("<geom", '<site name="b"/><geom'),
            '<tendon><spatial name="cord" stiffness="1"><site site="a"/><site site="b"/></spatial></tendon>',
            "spatial tendon 'cord' (line 6)",
        ),
        (
            SLIDER,
            '<tendon><fixed name="t" range="0 1"><joint joint="rail" coef="1"/></fixed></tendon>',
            "limits of 1 tendon(s)",
        ),
        (SLIDER, '<option integrator="RK4" viscosity="1"/>', "option viscosity (line 6); there is no fluid"),
        (
            SLIDER + SLIDER.replace("cart", "twin").replace("rail", "other"),
            '<equality><joint name="cam" joint1="rail" joint2="other" polycoef="0 1 1 0 0"/></equality>',
            "the equality 'cam' (line 6). It is no straight line",
        ),
    ],
    ids=lambda value: value[:25] if "<" not in value else "",
)
def test_what_will_not_be_honoured_is_listed(world, rest, note):
    assert note in "\n".join(sv.simulate(robot(mjcf(world, rest)), seconds=DT).notes)


def test_includes_and_meshes_are_found_and_saved_inside_the_scene(tmp_path):
    folder = tmp_path / "mon robot é"
    (folder / "assets").mkdir(parents=True)
    trimesh.creation.box((0.1, 0.1, 0.1)).export(folder / "assets" / "cube.stl")
    (folder / "part.xml").write_text(
        '<mujoco><compiler meshdir="assets"/><asset><mesh file="cube.stl"/><texture name="t" file="gone.png"/></asset>'
        '<worldbody><body name="arm/die" pos="0 0 .1"><freejoint/><geom type="mesh" mesh="cube"/></body></worldbody></mujoco>'
    )
    (folder / "scene.xml").write_text(
        '<mujoco><include file="part.xml"/><worldbody><geom type="plane" size="1 1 1"/></worldbody></mujoco>'
    )
    saved = sv.Scene.load(folder / "scene.xml").save(tmp_path / "saved.json")
    (folder / "assets" / "cube.stl").unlink()
    run = sv.simulate(saved, seconds=0.3)
    assert (run.mass("arm/die"), run.position("die")[-1, 2]) == approx((1, 0.05), abs=2e-4)
    with pytest.raises(sv.SteelvizError, match=r"part.xml, line 1: the file 'cube.stl' is missing"):
        sv.Scene.load(folder / "scene.xml")


@pytest.mark.parametrize("encode", SAVED_AS.values(), ids=SAVED_AS)
def test_a_file_as_people_save_it(encode, tmp_path):
    text = '\n<?xml version="1.0" encoding="utf-8"?>\n<!-- Größe -->\n' + (SCENES / "grasp.xml").read_text()
    (tmp_path / "grasp.XML").write_bytes(encode(text))
    assert sv.Scene.load(tmp_path / "grasp.XML").to_dict() == sv.Scene.load(SCENES / "grasp.xml").to_dict()


LAUGHS = (
    '<!DOCTYPE m [\n<!ENTITY a "ha">'
    + "".join(f'<!ENTITY {chr(98 + n)} "' + f"&{chr(97 + n)};" * 10 + '">' for n in range(12))
    + ']><mujoco model="&m;"/>'
)


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.xml", mjcf("<body>"), "a.xml, line 5, column 3: mismatched tag"),
        ("a.xml", "", "a.xml, line 1, column 1: no element found"),
        ("a.xml", mjcf('<geom size="0,1"/>'), "line 4: size='0,1' must be 1 to 3 number"),
        ("a.xml", mjcf(SLIDER, '<keyframe><key qpos="1 2"/></keyframe>'), "line 6: qpos='1 2' must be 1 number"),
        ("a.xml", mjcf(SLIDER, '<option timestep="0"/>'), "line 6: Setting 'dt' must be"),
        ("a.xml", mjcf('<geom size="1" class="gone"/>'), "line 4: class='gone' is none of 'main'"),
        ("a.xml", mjcf('<body><joint type="wobble"/></body>'), "line 4: type='wobble' is none of 'free', 'ball'"),
        ("a.xml", '<mujoco>\n<include file="a.xml"/></mujoco>', "line 2: a.xml includes itself"),
        ("a.xml", '<mujoco><include file="b.xml"/></mujoco>', "line 1: the file 'b.xml' is missing"),
        ("a.xml", LAUGHS, "line 2: XML entities are not read"),
        ("a.xml", mjcf("<body>" * 5000), "nested past the limit of 200"),
        ("a.xml", mjcf("<body/>" * 10_001), "limit of 10,000 bodies"),
        ("a.xml", mjcf(f'<replicate count="999999999"><body>{BALL}</body></replicate>'), "line 4: .*limit of 10,000"),
        ("a.xml", mjcf('<replicate count="999">' * 2 + "<site/>" + "</replicate>" * 2), "limit of 300,000 elements"),
        ("a.xml", mjcf('<composite type="cable" count="99999 1 1"/>'), "limit of 10,000 bodies"),
        ("a.xml", '<mujoco><asset><model name="m" file="a.xml"/></asset></mujoco>', "limits of 1,000 includes"),
        ("a.xml", mjcf('<geom size="nan"/>'), "line 4: size='nan' must be"),
        (
            "a.xml",
            mjcf(f"<body><body><freejoint/>{BALL}</body></body>"),
            "line 4: MuJoCo refuses this file: free joint",
        ),
        ("a.xml", mjcf('<body pos="0 1"/>'), "line 4: pos='0 1' must be 3 number"),
        ("a.xml", mjcf('<geom type="box" size="1 1"/>'), "line 4: size='1 1' must be 3 number"),
        ("a.xml", mjcf('<geom size="1" friction="-1"/>'), "has a shape that cannot be run: 'friction' is -1"),
        ("a.xml", "<sdf/>", "neither <mujoco> nor <robot>"),
        ("a.sdf", "", "not a kind of scene"),
    ],
    ids=lambda value: value[:25].replace("\n", ""),
)
def test_a_bad_file_is_refused_with_its_line(name, text, message, tmp_path):
    (tmp_path / name).write_text(text, encoding="utf-8")
    with pytest.raises(sv.SteelvizError, match=message):
        sv.Scene.load(tmp_path / name)


def test_includes_that_multiply_are_refused(tmp_path):
    for level in range(30):
        include = f'<include file="{level + 1}.xml"/>'
        (tmp_path / f"{level}.xml").write_text(f"<mujoco>{include}{include}</mujoco>")
    (tmp_path / "30.xml").write_text("<mujoco/>")
    with pytest.raises(sv.SteelvizError, match="limits of 1,000 includes"):
        sv.Scene.load(tmp_path / "0.xml")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"keyframe": "hom"}, "Robot 'r': .* no keyframe 'hom'. It has 'start'"),
        ({"joint_positions": {"lft": 1}}, "Did you mean 'left'"),
    ],
)
def test_an_unknown_name_gets_the_choices(options, message):
    with pytest.raises(sv.SteelvizError, match=message):
        robot(SCENES / "grasp.xml", **options)
