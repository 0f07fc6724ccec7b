"""What the meshes of an imported file collide as."""

import numpy as np
import pytest
import trimesh
from pytest import approx

import steelviz as sv
from steelviz_solver.importers.hulls import apply_collision
from steelviz_solver.spec.contents import Contents
from steelviz_solver.spec.data import Body, ContactPair, Geom, Mesh
from tests.support import ENGINES, SAMPLES

# A square frame, 0.1 m high: it fills 1 − 0.8² of its hull.
RING = trimesh.creation.annulus(r_min=0.08, r_max=0.1, height=0.1, sections=4)
USD_MESH = f"""
    point3f[] points = {[tuple(point) for point in RING.vertices.tolist()]}
    int[] faceVertexCounts = {[3] * len(RING.faces)}
    int[] faceVertexIndices = {RING.faces.ravel().tolist()}
"""
FILES = {
    "ring.xml": """<mujoco><asset><mesh name="ring" file="ring.stl"/></asset><worldbody><body name="ring"><freejoint/>
        <inertial pos="0 0 0" mass="1" diaginertia=".01 .01 .01"/><geom type="mesh" mesh="ring"/>
        </body></worldbody></mujoco>""",
    "ring.urdf": """<robot name="r"><link name="ring">
        <inertial><mass value="1"/><inertia ixx=".01" iyy=".01" izz=".01"/></inertial>
        <collision><geometry><mesh filename="ring.stl"/></geometry></collision></link></robot>""",
    "ring.usda": f"""#usda 1.0\n(\nupAxis = "Z"\nmetersPerUnit = 1\n)
        def Mesh "ring" (prepend apiSchemas = ["PhysicsRigidBodyAPI", "PhysicsCollisionAPI", "PhysicsMassAPI"]) {{
        float physics:mass = 1 {USD_MESH} }}""",
    "scenery.usda": f"""#usda 1.0\n(\nupAxis = "Z"\nmetersPerUnit = 1\n)
        def Mesh "ring" (prepend apiSchemas = ["PhysicsCollisionAPI"]) {{ {USD_MESH} }}""",
}
MOVING = ["ring.xml", "ring.urdf", "ring.usda"]


@pytest.fixture
def ring_under_a_ball(tmp_path):
    def build(file, **options):
        RING.export(tmp_path / "ring.stl")
        (tmp_path / file).write_text(FILES[file])
        scene = sv.Scene()
        scene.add_ground()
        scene.add_robot("r", tmp_path / file, pos=(0, 0, 0.05), **options)
        scene.add_sphere("ball", radius=0.03, pos=(0, 0, 0.14))
        return scene

    return build


def ball_height(scene, **options):
    return sv.simulate(scene, seconds=0.5, **options).position("ball")[-1, 2]


def kinds_of(scene):
    return {geom["kind"] for body in scene.to_dict()["bodies"] for geom in body["geoms"]} - {"plane", "sphere"}


@pytest.mark.parametrize("file", MOVING)
def test_a_moving_mesh_is_its_hull_and_a_note_names_it(file, ring_under_a_ball):
    scene = ring_under_a_ball(file)
    run = sv.simulate(scene, seconds=0.5)
    assert (run.position("ball")[-1, 2], run.mass("ring")) == approx((0.13, 1), abs=1e-3)
    assert "'ring' fills 36% of its own" in scene.summary()


@pytest.mark.parametrize("engine", ENGINES[1:])
def test_a_mesh_robot_runs_on_the_other_engines(engine, ring_under_a_ball):
    assert ball_height(ring_under_a_ball("ring.urdf"), engine=engine) == approx(0.13, abs=5e-3)


@pytest.mark.parametrize("file", MOVING)
def test_triangles_keep_the_hole_also_in_a_saved_scene(file, ring_under_a_ball, tmp_path):
    scene = sv.Scene.load(ring_under_a_ball(file, collision="mesh").save(tmp_path / "saved.json"))
    assert (kinds_of(scene), "hull" in scene.summary()) == ({"mesh"}, False)
    assert ball_height(scene) == approx(0.03, abs=1e-3)


@pytest.mark.slow
def test_a_decomposed_mesh_keeps_its_hole_and_its_mass(ring_under_a_ball):
    scene = ring_under_a_ball("ring.urdf", collision="decompose")
    run = sv.simulate(scene, seconds=0.5)
    assert (run.position("ball")[-1, 2], run.mass("ring")) == approx((0.03, 1), abs=1e-3)
    assert (kinds_of(scene), "hull" in scene.summary()) == ({"convex_mesh"}, False)


def test_static_meshes_are_hulls_in_mjcf_as_in_mujoco():
    run = sv.simulate(SAMPLES / "robots" / "hull_mesh.xml", seconds=1)
    assert run.position("ball")[-1, 2] == approx(0.45, abs=1e-3)


def test_static_meshes_in_usd_are_triangles_unless_asked(ring_under_a_ball):
    assert kinds_of(ring_under_a_ball("scenery.usda")) == {"mesh"}
    assert kinds_of(ring_under_a_ball("scenery.usda", collision="convex")) == {"convex_mesh"}


def test_a_density_fills_the_mesh_and_not_its_hull(ring_under_a_ball):
    run = sv.simulate(ring_under_a_ball("ring.urdf", density=500), seconds=0.01)
    assert run.mass("ring") == approx(500 * RING.volume, rel=1e-4)


def mesh_geom(surface, **fields):
    mesh = Mesh(vertices=np.asarray(surface.vertices), faces=np.asarray(surface.faces))
    return Geom(kind="mesh", size=(1, 1, 1), mesh=mesh, density=0, **fields)


def test_pairs_follow_a_shape_into_its_parts(monkeypatch):
    monkeypatch.setattr("steelviz_solver.importers.hulls.convex_parts", lambda mesh, _: [mesh] * 3)
    contents, ball = Contents(), Geom(kind="sphere", size=(1, 0, 0))
    contents.add_body(Body(name="a", geoms=(mesh_geom(RING), ball)))
    contents.add_body(Body(name="b", geoms=(ball,)))
    contents.never_collide = [(("a", 1), ("b", 0))]
    contents.contact_pairs = [ContactPair(first=("b", 0), second=("a", 0), friction=0.3)]
    apply_collision(contents, "decompose", static_too=False)
    assert contents.never_collide == [(("a", 3), ("b", 0))]
    assert [(pair.second, pair.friction) for pair in contents.contact_pairs] == [(("a", n), 0.3) for n in range(3)]


def test_what_is_flat_or_only_drawn_keeps_its_triangles():
    sheet = trimesh.Trimesh([[0, 0, 0], [1, 0, 0], [0, 1, 0], [1, 1, 0]], [[0, 1, 2], [1, 3, 2]])
    contents = Contents()
    contents.add_body(Body(name="sheet", geoms=(mesh_geom(sheet),)))
    contents.add_body(Body(name="logo", geoms=(mesh_geom(RING, collides=False),)))
    apply_collision(contents, "convex", static_too=False)
    assert [body.geoms[0].kind for body in contents.bodies.values()] == ["mesh", "mesh"]
    assert contents.notes == ["a flat mesh has no hull, so it collides as triangles in 'sheet'."]


@pytest.mark.slow
@pytest.mark.parametrize(("subdivisions", "scale", "error"), [(2, 1, 0), (5, 0.05, 0.002 * 0.1), (5, 0.2, 0.0005)])
def test_a_hull_of_many_vertices_is_simplified_within_its_bound(subdivisions, scale, error):
    ball, contents = trimesh.creation.icosphere(subdivisions), Contents()
    contents.add_body(Body(name="ball", geoms=(mesh_geom(ball).but(size=(scale,) * 3),)))
    apply_collision(contents, "convex", static_too=False)
    mesh = contents.body("ball").geoms[0].mesh
    hull = trimesh.Trimesh(mesh.points, mesh.triangles)
    beyond = (ball.vertices @ hull.face_normals.T).max(axis=0) - (hull.triangles[:, 0] * hull.face_normals).sum(axis=1)
    assert (hull.is_volume, hull.is_convex) == (True, True)
    assert error / 2 - 1e-6 <= beyond.max() * scale <= error + 1e-6
    assert len(mesh.points) < len(ball.vertices) / 3 if error else len(mesh.points) == len(ball.vertices)


def test_an_unknown_choice_gets_the_choices(ring_under_a_ball):
    with pytest.raises(sv.SteelvizError, match="collision must be 'convex' or 'decompose' or 'mesh'; got 'hull'"):
        ring_under_a_ball("ring.urdf", collision="hull")
