"""What a robot's file shows reaches its replay, and nothing else of the run."""

import json
import pickle

import newton
import numpy as np
import pytest
import trimesh
from PIL import Image
from pytest import approx

import steelviz as sv
from steelviz.player.light_colliders import lighten
from steelviz.showable import as_replay
from steelviz_replay import packing_looks
from steelviz_replay.newton_looks import drawing_of
from steelviz_replay.simplifying import simplified
from steelviz_replay.visual_assets import Triangles
from steelviz_solver.core.rotations import transform
from steelviz_solver.scene.base import contents_of
from steelviz_solver.search import cells
from steelviz_solver.spec.visuals import visuals_of

RED, BLUE = (220, 20, 20), (20, 20, 220)
# An upright tetrahedron, whose texture's v is its height.
OBJ = """mtllib part.mtl
v 0 0 0
v 0.1 0 0
v 0 0.1 0
v 0 0 0.2
vt 0.5 0.1
vt 0.5 0.9
usemtl paint
f 1/1 3/1 2/1
f 1/1 2/1 4/2
f 1/1 4/2 3/1
f 2/1 3/1 4/2
"""
DAE = """<COLLADA xmlns="http://www.collada.org/2005/11/COLLADASchema" version="1.4.1">
<asset><unit meter="0.01"/></asset>
<library_images><image id="image"><init_from>C:\\art\\Paint.PNG</init_from></image></library_images>
<library_effects>
  <effect id="plain"><profile_COMMON><technique sid="t"><phong>
    <diffuse><color>0 1 0 1</color></diffuse></phong></technique></profile_COMMON></effect>
  <effect id="painted"><profile_COMMON>
    <newparam sid="surface"><surface type="2D"><init_from>image</init_from></surface></newparam>
    <newparam sid="sampler"><sampler2D><source>surface</source></sampler2D></newparam>
    <technique sid="t"><phong><diffuse><texture texture="sampler" texcoord="uv"/></diffuse></phong></technique>
  </profile_COMMON></effect></library_effects>
<library_materials><material id="a"><instance_effect url="#plain"/></material>
  <material id="b"><instance_effect url="#painted"/></material></library_materials>
<library_geometries><geometry id="g"><mesh>
  <source id="p"><float_array id="ps" count="12">0 0 0 10 0 0 0 10 0 0 0 20</float_array><technique_common>
    <accessor source="#ps" count="4" stride="3"><param name="X" type="float"/><param name="Y" type="float"/>
    <param name="Z" type="float"/></accessor></technique_common></source>
  <source id="t"><float_array id="ts" count="4">0.5 0.1 0.5 0.9</float_array><technique_common>
    <accessor source="#ts" count="2" stride="2"><param name="S" type="float"/><param name="T" type="float"/>
    </accessor></technique_common></source>
  <vertices id="v"><input semantic="POSITION" source="#p"/></vertices>
  <triangles count="1" material="first"><input semantic="VERTEX" source="#v" offset="0"/><p>0 2 1</p></triangles>
  <triangles count="1" material="second"><input semantic="VERTEX" source="#v" offset="0"/>
    <input semantic="TEXCOORD" source="#t" offset="1" set="0"/><p>0 0 1 0 3 1</p></triangles>
</mesh></geometry></library_geometries>
<library_visual_scenes><visual_scene id="s"><node id="n"><instance_geometry url="#g"><bind_material><technique_common>
  <instance_material symbol="first" target="#a"/><instance_material symbol="second" target="#b"/>
</technique_common></bind_material></instance_geometry></node></visual_scene></library_visual_scenes>
<scene><instance_visual_scene url="#s"/></scene></COLLADA>"""
MJCF = """<mujoco><asset><texture name="paint" type="2d" file="paint.png"/><material name="paint" texture="paint"/>
  <material name="steel" rgba="0 0 1 0.5" roughness="0.2"/><mesh name="part" file="part.obj"/></asset>
  <worldbody><geom type="plane" size="1 1 1"/>
    <geom name="post" type="box" size="0.1 0.1 0.1" pos="1 0 0" rgba="0 1 0 1"/>
    <body name="link" pos="0 0 0.3"><freejoint/><inertial pos="0 0 0" mass="1" diaginertia="0.01 0.01 0.01"/>
      <geom name="ball" size="0.1" group="3"/>{}</body></worldbody></mujoco>"""
SKIN = """<geom type="mesh" mesh="part" material="paint" contype="0" conaffinity="0" group="2"/>
  <geom type="box" size="0.01 0.02 0.03" material="steel" contype="0" conaffinity="0"/>"""
URDF = """<robot name="r"><material name="orange"><color rgba="1 0.5 0 1"/></material><link name="link">
  <inertial><mass value="1"/></inertial><collision><geometry><sphere radius="0.1"/></geometry></collision>
  <visual><geometry>{}</geometry><material name="orange"/></visual></link></robot>"""
USD = """#usda 1.0
(metersPerUnit = 0.01
upAxis = "Z")
def Xform "link" (prepend apiSchemas = ["PhysicsRigidBodyAPI"]) {
  def Sphere "ball" (prepend apiSchemas = ["PhysicsCollisionAPI"]) {
    double radius = 10
  }
  def Mesh "skin" (prepend apiSchemas = ["MaterialBindingAPI"]) {
    point3f[] points = [(0, 0, 0), (10, 0, 0), (0, 10, 0), (0, 0, 20)]
    int[] faceVertexCounts = [3, 3, 3, 3]
    int[] faceVertexIndices = [0, 2, 1, 0, 1, 3, 0, 3, 2, 1, 2, 3]
    texCoord2f[] primvars:st = [(0.5, 0.1), (0.5, 0.1), (0.5, 0.1), (0.5, 0.9)] (interpolation = "vertex")
    rel material:binding = </paint>
  }
}
def Material "paint" {
  token outputs:surface.connect = </paint/surface.outputs:surface>
  def Shader "surface" {
    uniform token info:id = "UsdPreviewSurface"
    color3f inputs:diffuseColor.connect = </paint/map.outputs:rgb>
    token outputs:surface
  }
  def Shader "map" {
    uniform token info:id = "UsdUVTexture"
    asset inputs:file = @paint.png@
    float3 outputs:rgb
  }
}
"""


@pytest.fixture
def folder(tmp_path):
    """Its texture is red above and blue below."""
    Image.fromarray(np.repeat(np.array([[RED] * 32, [BLUE] * 32], np.uint8), 16, axis=0)).save(tmp_path / "paint.png")
    files = {"part.obj": OBJ, "part.dae": DAE, "part.mtl": "newmtl paint\nKd 0 0 0\nmap_Kd paint.png\n", "r.usda": USD}
    files |= {"r.xml": MJCF.format(SKIN), "bare.xml": MJCF.format("")}
    files |= {f"{kind}.urdf": URDF.format(f'<mesh filename="part.{kind}"/>') for kind in ("obj", "dae", "glb", "stl")}
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    for kind in ("glb", "stl"):
        part = trimesh.load_mesh(tmp_path / "part.obj")
        part.visual.material = trimesh.visual.material.PBRMaterial(
            baseColorTexture=Image.open(tmp_path / "paint.png").copy()
        )
        part.export(tmp_path / f"part.{kind}")
    return tmp_path


def robot(path, worlds=1, **keywords):
    scene = sv.Scene(worlds=worlds)
    scene.add_robot("r", path, **keywords)
    return scene


def of_link(scene, notes=None):
    return visuals_of(contents_of(scene).bodies.values(), [] if notes is None else notes).get("r/link")


def points_of(visual):
    return transform(visual.x, visual.mesh.unpacked().vertices * visual.s)


def color_at(visual, vertex):
    pixels, (u, v) = visual.texture.pixels(), visual.mesh.unpacked().uv[vertex]
    return pixels[int((1 - v) * len(pixels)), int(u * pixels.shape[1])].tolist()


@pytest.mark.parametrize(
    "file", ["r.xml", "obj.urdf", "dae.urdf", "glb.urdf", pytest.param("r.usda", marks=pytest.mark.slow)]
)
def test_a_texture_lies_the_right_way_up_on_a_mesh_of_the_right_size(folder, file):
    (visual,) = (each for each in of_link(robot(folder / file)) if each.texture)
    heights = points_of(visual)[:, 2]
    assert (heights.min(), heights.max(), visual.c) == (approx(0, abs=1e-4), approx(0.2, abs=1e-4), "#ffffff")
    assert color_at(visual, heights.argmax()) == approx(RED, abs=8)
    assert color_at(visual, heights.argmin()) == approx(BLUE, abs=8)


def test_a_mesh_files_own_colours_come_before_the_urdfs(folder):
    assert [each.c for each in of_link(robot(folder / "dae.urdf"))] == ["#00ff00", "#ffffff"]
    assert [each.c for each in of_link(robot(folder / "stl.urdf"))] == ["#ff8000"]


def test_a_mirrored_mesh_still_faces_outwards(folder):
    (folder / "r.urdf").write_text(URDF.format('<mesh filename="part.stl" scale="1 -2 1"/>'))
    (visual,) = of_link(robot(folder / "r.urdf"))
    solid = trimesh.Trimesh(points_of(visual), visual.mesh.unpacked().faces)
    assert np.prod(visual.s) > 0
    assert solid.bounds == approx(np.array([[0, -0.2, 0], [0.1, 0, 0.2]]), abs=1e-4)
    assert solid.volume == approx(0.1 * 0.2 * 0.2 / 6, rel=1e-3)


def test_plain_colliders_have_no_visuals_and_so_take_their_variants_colour():
    assert of_link(robot('<mujoco><worldbody><body name="link"><geom size="0.1"/></body></worldbody></mujoco>')) is None


def test_a_visual_that_cannot_be_read_leaves_the_colliders_and_a_note(folder):
    (folder / "part.stl").write_bytes(b"solid")
    notes = []
    assert of_link(robot(folder / "stl.urdf"), notes) is None
    assert "part.stl has no triangles" in notes[0]
    (folder / "part.stl").unlink()
    assert "'link' are drawn in place of visuals" in robot(folder / "stl.urdf").summary()
    (folder / "paint.png").write_bytes(b"not a picture")
    assert not of_link(robot(folder / "obj.urdf"), notes)[0].texture
    assert "paint.png is not a picture" in notes[1]


@pytest.mark.slow
def test_visuals_change_no_motion_and_are_stored_once_for_all_worlds_and_variants(folder):
    runs = [sv.simulate(robot(folder / name, worlds=3), seconds=0.1) for name in ("r.xml", "bare.xml")]
    assert np.array_equal(*(run.position("r/link", world="all") for run in runs))
    replay = as_replay(
        sv.compare(robot(folder / "r.xml", worlds=3), {"few": {"iterations": 4}, "usual": {}}, seconds=0.1)
    )
    data = json.loads(replay.to_json())
    assert (len(data["variants"]), len(data["meshes"]), len(data["textures"])) == (2, 1, 1)
    mesh, box, post = replay.variants[0].visuals
    assert mesh.copies() == box.copies() == [(0, 0), (1, 1), (2, 2)]
    assert (box.t, box.s, box.c, box.opacity, box.roughness) == (7, [0.01, 0.02, 0.03], "#0000ff", 0.5, 0.2)
    assert (post.copies(), post.x[:3], post.c) == ([(-1, 0), (-1, 1), (-1, 2)], [1, 0, 0], "#00ff00")
    # A reader that knows no visuals still has the colliders.
    assert [(each["t"], each["hidden"]) for each in data["variants"][0]["shapes"]] == [(3, True), (7, True)] * 3


@pytest.mark.slow
def test_a_scene_function_does_not_simplify_its_robot_again(folder, monkeypatch):
    of_link(robot(folder / "r.xml"))
    monkeypatch.setattr(packing_looks, "simplified", None)
    assert of_link(robot(folder / "r.xml", pos=(0, 0, 2)))[0].mesh


def test_a_scenes_file_and_a_pickle_keep_the_visuals(folder):
    scene = robot(folder / "r.xml")
    scene.add_robot("twin", folder / "r.xml", pos=(0, 1, 0))
    before, pickled = of_link(scene), pickle.dumps(scene)
    assert of_link(pickle.loads(pickled)) == before
    text = scene.save(folder / "scene.json").read_text()
    for name in ("part.obj", "paint.png"):
        (folder / name).unlink()
    again = sv.Scene.load(folder / "scene.json")
    assert (of_link(again), again.to_json(), len(json.loads(text)["meshes"])) == (before, text, 1)
    with pytest.raises(sv.SteelvizError, match=r"'visuals\[0\].m' names a mesh that 'meshes' lacks"):
        sv.Scene.from_dict(json.loads(text) | {"meshes": {}})


def test_a_colour_or_a_size_that_the_user_gives_is_what_is_drawn(folder):
    assert [(each.c, each.tx) for each in of_link(robot(folder / "dae.urdf", color="#123456"))] == [
        ("#123456", None)
    ] * 2
    scene = robot(folder / "r.xml")
    scene.edit("r/link", color="#123456")
    scene.edit("r/post", size=(1, 2, 3))
    assert {each.c for each in of_link(scene)} == {"#123456"}
    assert visuals_of(contents_of(scene).bodies.values(), [])["r/post"][0].s == [0.5, 1, 1.5]


def test_simplifying_keeps_a_surface_closed_and_its_texture_in_place():
    ball = trimesh.creation.uv_sphere(radius=1, count=(80, 80))
    # Two patches of texture, with a seam at x = 0.
    corners, is_left = ball.triangles / 1000, ball.triangles_center[:, :1, None] < 0
    uv = corners[..., 1:] * 200 + np.where(is_left, 0.25, 0.75)
    given = Triangles(corners.reshape(-1, 3), np.arange(3 * len(corners)).reshape(-1, 3), uv.reshape(-1, 2))
    vertices, faces, uv = simplified(given, 2000)
    assert len(given.faces) > 20_000 > 2000 >= len(faces) > 1500
    assert trimesh.Trimesh(vertices * 1000, faces).is_watertight
    assert np.linalg.norm(vertices, axis=1) == approx(0.001, rel=0.01)
    expected = vertices[faces][..., 1:] * 200 + np.where(vertices[faces].mean(axis=1)[:, :1, None] < 0, 0.25, 0.75)
    assert np.abs(uv[faces] - expected).max() < 0.004


@pytest.mark.slow
def test_a_recorded_model_has_each_visual_once_over_its_colliders(folder):
    part, world = trimesh.load_mesh(folder / "part.stl"), newton.ModelBuilder()
    skin = newton.Mesh(part.vertices, part.faces.ravel(), color=(1, 0, 0))
    seen = newton.ModelBuilder.ShapeConfig(density=0, has_shape_collision=False)
    links = [world.add_body() for _ in range(3)]
    world.add_shape_sphere(links[0], radius=0.1, cfg=newton.ModelBuilder.ShapeConfig(is_visible=False))
    for link in links[:2]:
        world.add_shape_mesh(link, mesh=skin, cfg=seen)
    world.add_shape_box(links[2])
    builder = newton.ModelBuilder()
    builder.replicate(world, 4)
    model = builder.finalize(device="cpu")
    shapes, (first, second), notes = drawing_of(model)
    assert (first.c, first.m, notes) == ("#ff0000", second.m, [])
    assert second.copies() == [(1 + 3 * world, world) for world in range(4)]
    assert [(each.t, each.hidden, each.collides) for each in shapes[:3]] == [
        (3, True, True),
        (8, True, False),
        (7, False, True),
    ]
    (again, _) = visuals_of(contents_of(sv.Scene.from_model(model, world=2)).bodies.values(), []).values()
    assert again[0].m == first.m


def test_a_page_has_few_triangles_of_the_colliders_behind_visuals():
    ball = trimesh.creation.icosphere(6, 0.01)
    whole = {"v": ball.vertices.ravel().tolist(), "i": ball.faces.ravel().tolist()}
    lighten(shapes := [whole | {"hidden": True}, dict(whole)])
    assert len(shapes[0]["i"]) <= 3 * 20_000 < len(shapes[1]["i"]) == 3 * 81_920
    assert np.linalg.norm(np.reshape(shapes[0]["v"], (-1, 3)), axis=1) == approx(0.01, rel=0.002)


def test_a_worker_is_sent_no_looks(folder):
    scene = pickle.loads(cells.packed(robot(folder / "r.xml")))
    assert [look.mesh for look in contents_of(scene).bodies["r/link"].looks] == [None, None]


def test_each_side_of_a_box_has_its_own_part_of_a_cube_texture(folder):
    reds = np.arange(0, 240, 40, dtype=np.uint8).reshape(2, 3)
    Image.fromarray(np.kron(reds, np.ones((32, 32), np.uint8))).save(folder / "paint.png")
    text = MJCF.format('<geom type="box" size="1 1 1" material="paint"/>')
    (folder / "r.xml").write_text(text.replace('type="2d"', 'gridsize="2 3" gridlayout="RLUDFB"'))
    (visual,) = of_link(robot(folder / "r.xml"))
    (vertices, faces, uv), pixels = visual.mesh.unpacked(), visual.texture.pixels()
    for middle, (u, v) in zip(vertices[faces].mean(axis=1), uv[faces].mean(axis=1), strict=True):
        axis = np.abs(middle).argmax()
        assert int(pixels[int((1 - v) * 64), int(u * 96), 0]) == approx(40 * (2 * axis + (middle[axis] < 0)), abs=4)


@pytest.mark.slow
def test_a_recorded_models_terrain_is_drawn_as_it_collides():
    hills, builder = trimesh.creation.icosphere(4), newton.ModelBuilder()
    builder.add_shape_mesh(-1, mesh=newton.Mesh(hills.vertices, hills.faces.ravel()), color=(0.1, 0.9, 0.1))
    builder.add_shape_box(builder.add_body(), color=(0.9, 0.1, 0.1))
    (terrain, box), (visual,), _ = drawing_of(builder.finalize(device="cpu"))
    assert (terrain.hidden, len(terrain.i), box.hidden, visual.b) == (False, hills.faces.size, True, 0)
