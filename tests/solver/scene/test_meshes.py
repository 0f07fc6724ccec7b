import numpy as np
import pytest
import trimesh
from pytest import approx

import steelviz as sv
from steelviz_solver.core.cache import cache_folder
from tests.support import SAVED_AS

CUBE = trimesh.creation.box((1, 1, 1))
CUP_RADIUS, CUP_HEIGHT, WALL = 0.05, 0.08, 0.01
PROFILE = [
    (0, 0),
    (CUP_RADIUS, 0),
    (CUP_RADIUS, CUP_HEIGHT),
    (CUP_RADIUS - WALL, CUP_HEIGHT),
    (CUP_RADIUS - WALL, WALL),
    (0, WALL),
]
CUP = trimesh.creation.revolve(PROFILE, sections=6)


def scene_with(*source, **keywords):
    scene = sv.Scene()
    scene.add_mesh("thing", *source, **keywords)
    return scene


@pytest.mark.slow
@pytest.mark.parametrize("collision", ["convex", "mesh"])
def test_a_scaled_mesh_has_a_boxs_mass_inertia_and_resting_height(collision):
    scene = scene_with(
        vertices=CUBE.vertices,
        faces=CUBE.faces,
        scale=(0.1, 0.2, 0.06),
        pos=(0, 0, 0.1),
        spin=(0, 0, 1),
        collision=collision,
    )
    scene.add_ground()
    run = sv.simulate(scene, seconds=0.5)
    assert run.mass("thing") == approx(1.2)
    assert run.energy()[0] == approx(1.2 * 9.81 * 0.1 + 1.2 * (0.1**2 + 0.2**2) / 24)
    assert run.position("thing")[-1, 2] == approx(0.03, abs=2e-4)


@pytest.mark.slow
@pytest.mark.parametrize(("collision", "floor"), [("convex", CUP_HEIGHT), ("decompose", WALL), ("mesh", WALL)])
def test_a_ball_rests_on_a_cups_hull_but_inside_its_parts(collision, floor):
    scene = scene_with(vertices=CUP.vertices, faces=CUP.faces, collision=collision, static=True)
    scene.add_sphere("ball", 0.015, pos=(0, 0, 0.12))
    assert sv.simulate(scene, seconds=0.6).position("ball")[-1, 2] == approx(floor + 0.015, abs=0.003)


@pytest.mark.slow
def test_a_decomposition_is_cached_and_a_damaged_cache_heals(monkeypatch):
    def decomposed():
        return scene_with(vertices=CUBE.vertices, faces=CUBE.faces, collision="decompose").to_dict()

    first = decomposed()
    (cached,) = cache_folder().rglob("*.gz")
    whole = cached.read_bytes()
    for damaged in (b"", whole[:40], whole[:60] + bytes([whole[60] ^ 1]) + whole[61:]):
        cached.write_bytes(damaged)
        assert decomposed() == first
    monkeypatch.delattr("coacd.run_coacd")
    assert decomposed() == first


@pytest.mark.gpu
def test_a_ball_rests_inside_a_cups_distance_field():
    scene = scene_with(vertices=CUP.vertices, faces=CUP.faces, collision="sdf", static=True)
    scene.add_sphere("ball", 0.015, pos=(0, 0, 0.12))
    assert sv.simulate(scene, seconds=0.6, device="cuda").position("ball")[-1, 2] == approx(WALL + 0.015, abs=0.003)


def test_a_distance_field_is_refused_on_the_cpu():
    with pytest.raises(sv.SteelvizError, match="Mesh 'thing': collision=\"sdf\" needs a CUDA GPU"):
        sv.simulate(scene_with(vertices=CUBE.vertices, faces=CUBE.faces, collision="sdf"), device="cpu")


def mass_of(scene):
    return scene.to_dict()["bodies"][0]["inertial"]["mass"]


@pytest.mark.parametrize("encode", [str.encode, *SAVED_AS.values()], ids=["plain", *SAVED_AS])
@pytest.mark.parametrize(("name", "kind"), [("tasse à thé.OBJ", "obj"), ("cup.stl", "stl_ascii")])
def test_text_files_as_people_save_them(name, kind, encode, tmp_path):
    (tmp_path / name).write_bytes(encode(CUP.export(file_type=kind)))
    assert mass_of(scene_with(tmp_path / name)) == approx(1000 * CUP.volume, rel=1e-5)


def test_a_binary_stl_and_an_inside_out_mesh_weigh_the_same(tmp_path):
    CUP.export(tmp_path / "cup.stl")
    assert mass_of(scene_with(tmp_path / "cup.stl", scale=2)) == approx(8000 * CUP.volume, rel=1e-5)
    assert mass_of(scene_with(vertices=CUP.vertices, faces=CUP.faces[:, ::-1])) == approx(1000 * CUP.volume)


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"faces": CUBE.faces[1:], "collision": "decompose"}, "Mesh 'thing' is not closed"),
        ({"faces": CUBE.faces + 1}, "faces must refer to vertices 0 to 7"),
        ({"faces": [[0, 1, 2, 3]] * 3}, "faces must be triangles"),
        ({"faces": np.vstack([CUBE.faces[:1, ::-1], CUBE.faces[1:]])}, "Recalculate its normals"),
        ({"vertices": CUBE.vertices * np.nan}, "vertices must be finite"),
        ({"vertices": CUBE.vertices * (1, 1, 0)}, "is flat"),
        ({"scale": -1}, "scale must be"),
        ({"collision": "hull"}, "one of 'convex', 'decompose', 'mesh', 'sdf'"),
        ({"path": "cube.obj"}, "either a file's path, or vertices and faces"),
    ],
)
def test_a_bad_mesh_is_refused(keywords, message):
    with pytest.raises(sv.SteelvizError, match=message):
        scene_with(**{"vertices": CUBE.vertices, "faces": CUBE.faces} | keywords)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("gone.obj", None, "Mesh 'thing': Cannot read .*gone.obj"),
        ("empty.obj", b"v 0 0 0\n", "has no triangles"),
        ("cut.stl", CUBE.export(file_type="stl")[:200], "cut.stl (has no triangles|is not a valid)"),
        ("mesh.fbx", b"", "must be a mesh file of one of the kinds .obj, .stl, .dae"),
    ],
    ids=["missing", "empty", "cut", "kind"],
)
def test_a_bad_file_is_named(name, content, message, tmp_path):
    if content is not None:
        (tmp_path / name).write_bytes(content)
    with pytest.raises(sv.SteelvizError, match=message):
        scene_with(tmp_path / name)
