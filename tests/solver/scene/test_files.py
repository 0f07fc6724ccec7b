"""Saving and loading scenes, and placing saved ones as objects."""

import json
from unicodedata import normalize

import numpy as np
import pytest
import trimesh
from pytest import approx

import steelviz as sv
from tests.support import DT, HOSTILE, SAMPLES, SAVED_AS, SCENES, G, one_box

SAVED = SAMPLES / "scene_format_1.json"


def everything():
    scene = sv.Scene({"dt": 1 / 200, "max_depenetration_velocity": 2}, worlds=2, seed=3)
    scene.add_material("slick", like="wood", friction=0.1)
    scene.add_ground()
    scene.add_box(
        "caisse é",
        (0.1, 0.2, 0.1),
        pos=[(0, 0, 0.3), (0, 0.1, 0.4)],
        rpy=(0.1, 0.2, 0.3),
        material="slick",
        color="red",
    )
    scene.add_sphere("ball", 0.05, pos=(0, 0, 0.6), max_linear_velocity="unbounded", linear_damping=0.3)
    scene.add_box("tray", (0.5, 0.5, 0.02), pos=(1, 0, 0.1), kinematic=True)
    cube = trimesh.creation.box((0.1, 0.1, 0.1))
    scene.add_mesh("die", vertices=cube.vertices, faces=cube.faces, pos=(1, 0, 0.2))
    for side, y in (("left", 2), ("right", 3)):
        scene.add_capsule(side, 0.02, 0.3, pos=(0, y, 1))
        scene.add_hinge(f"{side} hip", None, side, axis=(0, 1, 0), anchor=(0, y, 1.2), kp=5, kd=0.1)
    scene.add_mimic("gear", "right hip", "left hip", ratio=-1)
    scene.add_robot("hand", SCENES / "grasp.xml", pos=(0, -2, 0))
    scene.set_target("left hip", lambda t: np.sin(5 * t), seconds=0.5, rate=20)
    scene.set_path("tray", {0: (1, 0, 0.1), 1: (1.2, 0, 0.2)}, rpy={0: (0, 0, 0), 1: (0, 0, 1)})
    scene.set_force("ball", (0.1, 0, 0))
    scene.add_push("caisse é", 3, every=0.1, duration=0.02)
    scene.set_friction("die", "tray", 0.8)
    scene.randomize("ball", "mass", 0.2, 0.5)
    scene.set_inertia_floor(True)
    return scene


@pytest.mark.slow
def test_a_saved_scene_runs_bit_for_bit_like_the_original(tmp_path):
    scene = everything()
    path = scene.save(tmp_path / "scene.json")
    original, *copies = (sv.simulate(each, seconds=0.5) for each in (scene, path, sv.Scene.from_dict(scene.to_dict())))
    for copy in copies:
        assert copy.notes == original.notes
        for name in original.names:
            assert copy.position(name, "all").tobytes() == original.position(name, "all").tobytes()
    assert json.loads(path.read_text()) == scene.to_dict()


@pytest.mark.parametrize("encode", [str.encode, *SAVED_AS.values()], ids=["plain", *SAVED_AS])
def test_a_file_of_format_1_opens_whole_however_it_was_saved(encode, tmp_path):
    values = json.loads(SAVED.read_text())
    (tmp_path / "ma scène.JSON").write_bytes(encode(json.dumps(values, indent=3, ensure_ascii=False)))
    assert sv.Scene.load(tmp_path / "ma scène.JSON").to_dict() == values


def test_a_file_may_be_edited_in_capitals_with_other_accents_and_decimal_points():
    text = json.dumps(json.loads(SAVED.read_text(), parse_int=float), ensure_ascii=False).replace('"box"', '"Box"')
    edited = text.replace('"name": "caisse é"', '"name": "caisse e\u0301"')
    assert edited != text
    assert normalize("NFC", sv.Scene.from_dict(json.loads(edited)).summary()) == sv.Scene.load(SAVED).summary()


def test_names_and_summary():
    scene = sv.Scene.load(SAVED)
    assert scene.names[:3] == ("ground", "caisse é", "ball")
    assert scene.joint_names == ("left hip", "right hip", "hand/left", "hand/right")
    for line in [
        "caisse é: box, 1.2 kg, at (0, 0, 0.3)",
        "tray: box, kinematic",
        "gear: right hip = 0 + -1 × left hip",
        "ball: mass from 0.2 to 0.5",
    ]:
        assert line in scene.summary()


def test_a_name_stays_text(tmp_path):
    scene = sv.Scene()
    scene.add_sphere(HOSTILE, 1)
    assert sv.Scene.load(scene.save(tmp_path / "s.json")).names == (HOSTILE,)


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda d: d.update(format=2), "Upgrade steelviz"),
        (lambda d: d.pop("kind"), "is not a scene"),
        (lambda d: d.update(worlds=10**9), "'worlds' is 1000000000"),
        (lambda d: d["settings"].update(baumgart=1), "Did you mean 'baumgarte'"),
        (lambda d: d["bodies"][1].update(colour=1), r"'bodies\[1\].colour' is not a known key"),
        (
            lambda d: d["bodies"][1]["geoms"][0].update(size=[1, -1, 1]),
            r"'bodies\[1\].geoms\[0\]' must have a positive",
        ),
        (lambda d: d["bodies"][2].update(pose=[0] * 7), r"'bodies\[2\].pose' must end in a quaternion of length 1"),
        (lambda d: d["bodies"][2].update(name="ground"), "already has an object named 'ground'"),
        (lambda d: d["joints"][0].update(child="nobody"), "No body is named 'nobody'"),
        (lambda d: d["tracks"][0]["times"].pop(), r"'tracks\[0\]' must have 1 number"),
    ],
)
def test_a_bad_file_names_the_key(damage, message):
    values = json.loads(SAVED.read_text())
    damage(values)
    with pytest.raises(sv.SteelvizError, match=message):
        sv.Scene.from_dict(values)


def test_a_key_that_is_given_twice_is_refused(tmp_path):
    (tmp_path / "edited.json").write_text(SAVED.read_text().replace('"density"', '"friction": 2, "density"', 1))
    with pytest.raises(sv.SteelvizError, match="has the key 'friction' twice"):
        sv.Scene.load(tmp_path / "edited.json")


@pytest.mark.parametrize(("card", "height"), [("cup", 0.09), ("bin", 0.15), ("peg", 0.06)])
def test_a_built_in_object_stands_on_the_built_in_table(card, height):
    scene = sv.Scene()
    scene.add_object("table", "table", anchor="base")
    assert scene.add_object("based", card, anchor="base", pos=(-0.3, 0, 0.75)) == "based"
    scene.add_object("centred", card, pos=(0.3, 0, 0.75 + height / 2), mass=0.5)
    run = sv.simulate(scene, seconds=0.2)
    assert run.names == ("based", "centred")
    assert [run.position(name)[-1, 2] for name in run.names] == approx([0.75, 0.75 + height / 2], abs=2e-4)
    assert run.mass("centred") == approx(0.5)


def test_a_users_card_comes_before_ours_and_becomes_one_body(tmp_path):
    dumbbell, cube = sv.Scene(), trimesh.creation.box((0.1, 0.1, 0.1))
    dumbbell.add_ground()
    dumbbell.add_sphere("a", 0.05, mass=1, pos=(1, 0, 0))
    for name, y in (("b", 0.2), ("c", -0.2)):
        dumbbell.add_mesh(name, vertices=cube.vertices, faces=cube.faces, mass=1, pos=(1, y, 0))
    dumbbell.save(tmp_path / "peg.json")
    scene = sv.Scene({"gravity": (0, 0, 0)}, roots=tmp_path)
    scene.add_object("mine", "peg", anchor="origin", spin=(0, 0, 1))
    assert scene.names == ("mine",)
    run = sv.simulate(scene, seconds=DT)
    assert run.energy()[0] == approx((2 / 5 * 0.05**2 + 2 * (0.1**2 / 6 + 0.2**2)) / 2, rel=1e-4)
    with pytest.raises(sv.SteelvizError, match=r"no card 'pge'.*'peg', 'bin'"):
        scene.add_object("other", "pge")


def test_a_card_with_joints_keeps_them_when_it_is_turned_and_moved(tmp_path):
    card = one_box(pos=(0, 0, 0))
    card.add_slider("rail", "ground", "box", axis=(1, 0, 0))
    scene = sv.Scene()
    scene.add_object("lift", card.save(tmp_path / "lift.json"), pos=(1, 2, 3), rpy=(0, np.pi / 2, 0))
    run = sv.simulate(scene, seconds=0.25)
    assert run.joint_velocity("lift/rail")[-1] == approx(G * 0.25, rel=1e-4)
    assert run.position("box")[0] == approx([1, 2, 3], abs=1e-6)
