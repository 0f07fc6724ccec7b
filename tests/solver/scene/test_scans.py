"""Scanned objects, in the layouts of YCB and of Google Scanned Objects."""

import pytest
import trimesh
from pytest import approx

import steelviz as sv
from tests.support import SAVED_AS

# Like a real scan, it is neither centred on its origin nor standing on it.
OBJ = trimesh.creation.box((0.06, 0.1, 0.2)).apply_translation((0.02, -0.01, 0.07)).export(file_type="obj")
MJCF = """<mujoco model="model"><asset><mesh name="model" file="model.obj"/><mesh file="model_collision_0.obj"/></asset>
<worldbody><body name="model"><geom type="mesh" mesh="model" contype="0" conaffinity="0" mass="0"/>
<geom type="mesh" mesh="model_collision_0" mass=".3"/></body></worldbody></mujoco>"""
URDF = """<robot name="x"><link name="base"><inertial><origin xyz=".02 -.01 .07"/><mass value=".3"/>
<inertia ixx="1e-3" iyy="1e-3" izz="1e-3" ixy="0" ixz="0" iyz="0"/></inertial>
<collision><geometry><mesh filename="collision.obj"/></geometry></collision></link></robot>"""
LAYOUTS = {
    "003_cracker_box": {"google_16k/textured.obj": OBJ, "tsdf/textured.obj": "no", "google_16k/kinbody.xml": "<K/>"},
    "004_sugar_box": {"textured.obj": "no", "textured_simple.obj": OBJ, "004_sugar_box.xml": "<KinBody/>"},
    "Crème_Box": {"meshes/Model.OBJ": OBJ, "meshes/._model.obj": "no", "model.sdf": "<sdf/>"},
    "Jenga_Game": {"model.xml": MJCF, "model.obj": OBJ, "model_collision_0.obj": OBJ},
    "YcbChipsCan": {"object.urdf": URDF, "collision.obj": OBJ, "visual.obj": "no"},
}


def write(root, layouts):
    for folder, files in layouts.items():
        (root / folder).mkdir()
        for name, text in files.items():
            (root / folder / name).parent.mkdir(exist_ok=True)
            (root / folder / name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return sv.Scene(roots=root)


def test_each_layout_stands_on_its_base_as_one_free_body(tmp_path):
    scene = write(tmp_path, LAYOUTS)
    scene.add_ground(z=1)
    names = ["cracker_box", "004_sugar_box", "cre\u0300me_box", "Jenga_Game", "YcbChipsCan"]
    for place, name in enumerate(names):
        scene.add_object(str(place), name, pos=(place, 0, 1))
    run = sv.simulate(scene, seconds=0.2)
    assert [run.mass(name) for name in run.names] == approx([1.2, 1.2, 1.2, 0.3, 0.3], rel=1e-4)
    for place, name in enumerate(run.names):
        assert run.position(name)[-1] == approx([place, 0, 1], abs=1e-4)
        assert run.touching(name, against="ground")[-1]
    assert sum("weighs 1.2 kg" in note for note in run.notes) == 3
    assert run.health.ok, run.health


def test_an_anchor_a_mass_and_a_path_can_be_given(tmp_path):
    scene = write(tmp_path, LAYOUTS)
    scene.add_ground()
    scene.add_object("box", tmp_path / "003_cracker_box", anchor="center", pos=(0, 0, 0.1), mass=0.411)
    run = sv.simulate(scene, seconds=0.1)
    assert run.position("box")[-1] == approx([0, 0, 0.1], abs=1e-4)
    assert run.mass("box") == approx(0.411)
    assert run.notes == ()


def test_a_card_is_still_centred_and_wins_over_a_folder_of_its_name(tmp_path):
    scene, plain = write(tmp_path, {"cup": {"model.obj": OBJ}}), sv.Scene()
    scene.add_object("cup", "cup")
    plain.add_object("cup", "cup", anchor="center")
    assert scene.to_dict() == plain.to_dict()


@pytest.mark.parametrize("saved_as", SAVED_AS)
def test_a_description_is_found_however_it_was_saved(tmp_path, saved_as):
    scene = write(tmp_path, {"can": LAYOUTS["Jenga_Game"] | {"can.xml": SAVED_AS[saved_as](MJCF)}})
    (tmp_path / "can" / "model.xml").unlink()
    scene.add_object("can", "can")
    assert "0.3 kg" in scene.summary()


@pytest.mark.parametrize(
    ("card", "keywords", "words"),
    [
        ("Jenga_Gam", {}, "Did you mean 'Jenga_Game'"),
        ("cups", {}, "could be '065-a_cups', '065-b_cups'"),
        ("065-a_cups", {}, "has no MJCF, URDF or OBJ"),
        ("parts", {}, "any could be the object"),
        ("huge", {}, "not in metres"),
        ("Jenga_Game", {"collision": "round"}, "collision must be"),
        ("bin", {"collision": "convex"}, "is for scanned objects"),
    ],
)
def test_bad_input_is_explained(tmp_path, card, keywords, words):
    odd = {"065-a_cups": {}, "065-b_cups": {}, "parts": {"a.obj": OBJ, "b.obj": OBJ}}
    odd["huge"] = {"model.obj": trimesh.creation.box((60, 100, 200)).export(file_type="obj")}
    with pytest.raises(sv.SteelvizError, match=words):
        write(tmp_path, LAYOUTS | odd).add_object("thing", card, **keywords)
