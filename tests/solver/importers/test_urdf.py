"""What URDF files ask for, and what is wrong with them."""

from math import pi

import numpy as np
import pytest
import trimesh
from pytest import approx

import steelviz as sv
from tests.support import DT, ENGINES, SAMPLES, SAVED_AS, G, bundled

BALL = '<sphere radius="0.1"/>'
INERTIAL = '<inertial><mass value="2"/><inertia ixx="0.01" iyy="0.01" izz="0.01"/></inertial>'
CUBE = trimesh.creation.box((1, 1, 1))
# A tetrahedron in centimetres, with y up, twice: as it is, and moved 30 cm along z. Its material is broken.
COLLADA = """<?xml version="1.0"?><COLLADA xmlns="http://www.collada.org/2005/11/COLLADASchema" version="1.4.1">
<asset><unit meter="0.01" name="cm"/><up_axis>Y_UP</up_axis></asset>
<library_materials><material id="m"><instance_effect url="#gone"/></material></library_materials>
<library_geometries><geometry id="g"><mesh>
  <source id="s"><float_array id="a" count="12">0 0 0 10 0 0 0 20 0 0 0 30</float_array>
    <technique_common><accessor source="#a" count="4" stride="3">
    <param name="X" type="float"/><param name="Y" type="float"/><param name="Z" type="float"/>
    </accessor></technique_common></source>
  <vertices id="v"><input semantic="POSITION" source="#s"/></vertices>
  <polylist count="4" material="skin"><input semantic="VERTEX" source="#v" offset="0"/>
    <vcount>3 3 3 3</vcount><p>0 2 1 0 1 3 0 3 2 1 2 3</p></polylist>
</mesh></geometry></library_geometries>
<library_visual_scenes><visual_scene id="all">
  <node id="one"><instance_geometry url="#g"/></node>
  <node id="two"><translate>0 0 30</translate><node><instance_geometry url="#g"><bind_material><technique_common>
    <instance_material symbol="skin" target="#m"/></technique_common></bind_material></instance_geometry></node></node>
</visual_scene></library_visual_scenes><scene><instance_visual_scene url="#all"/></scene></COLLADA>"""


def link(name, shape=BALL, inside=INERTIAL):
    collision = shape and f"<collision><geometry>{shape}</geometry></collision>"
    return f'<link name="{name}">{inside}{collision}</link>\n'


def joint(parent, child, kind="revolute", inside="", xyz="0 0 0"):
    ends = f'<parent link="{parent}"/><child link="{child}"/>'
    return f'<joint name="to_{child}" type="{kind}">{ends}<origin xyz="{xyz}"/>{inside}</joint>\n'


def urdf(*parts):
    return f'<robot name="x">{"".join(parts)}</robot>'


def robot(source, **options):
    scene = sv.Scene()
    scene.add_robot("r", source, **options)
    return scene


WORLD = link("world", "", "")


def geoms_of(scene):
    return [geom for body in scene._contents.bodies.values() for geom in body.geoms]


def with_mesh(folder, file, content, scale="1 1 1"):
    (folder / file).write_bytes(content)
    (folder / "a.urdf").write_text(urdf(link("a", f'<mesh filename="{file}" scale="{scale}"/>', "")))
    return robot(folder / "a.urdf", collision="mesh")


def test_a_link_without_an_inertial_adds_no_mass_to_one_with():
    run = sv.simulate(SAMPLES / "robots" / "shell_mass.urdf", seconds=DT)
    assert (run.mass("base"), run.mass("cover")) == (8, 0)


def test_links_that_have_no_mass_between_them_weigh_what_their_colliders_do():
    parts = [link("base", inside=""), link("a"), link("b", '<box size=".1 .2 .3"/>', "")]
    scene = robot(urdf(*parts, joint("base", "a", xyz="1 0 0"), joint("a", "b", xyz="1 0 0")), floating=False)
    run = sv.simulate(scene, seconds=DT)
    assert [run.mass(name) for name in ("base", "a", "b")] == approx([0, 2, 6])
    assert "'b' have no <inertial>, so their colliders were given a density of 1000 kg/m³, which adds 6 kg" in str(
        run.notes
    )


@pytest.mark.parametrize("empty", ["a", "b"])
def test_a_joint_with_no_mass_on_one_side_still_falls(empty):
    parts = [link(name, "", "" if name == empty else INERTIAL) for name in "ab"]
    run = sv.simulate(robot(urdf(*parts, joint("a", "b", xyz="0 0.1 0")), floating=True), seconds=0.25)
    assert (run.velocity(empty)[-1], run.mass("a") + run.mass("b")) == (approx([0, 0, -G / 4], abs=5e-3), approx(2))
    assert f"{empty!r} move and have no mass" in str(run.notes)


def test_an_inertia_is_turned_by_its_origin_and_a_missing_one_is_the_colliders():
    turned = f'<origin rpy="0 0 {pi / 6}"/><mass value="1"/><inertia ixx="1" iyy="3" izz="3.5"/>'
    text = urdf(
        link("a", inside=f"<inertial>{turned}</inertial>"),
        link("b", inside='<inertial><mass value="5"/></inertial>'),
        joint("a", "b"),
    )
    a, b = (np.array(body.inertial.inertia) for body in robot(text)._contents.bodies.values())
    its_x = np.array([np.cos(pi / 6), np.sin(pi / 6), 0])
    assert a @ its_x == approx(its_x)
    assert b == approx(0.4 * 5 * 0.1**2 * np.eye(3))


def test_collada_is_read_with_its_unit_and_nodes_and_is_not_turned(tmp_path):
    (geom,) = geoms_of(with_mesh(tmp_path, "part.DAE", COLLADA.encode()))
    assert geom.mesh.points.max(axis=0) == approx([0.1, 0.2, 0.6])


def test_a_glb_is_read_with_its_nodes(tmp_path):
    parts = trimesh.Scene()
    parts.add_geometry(CUBE, transform=trimesh.transformations.translation_matrix((0, 3, 0)))
    parts.add_geometry(CUBE)
    (geom,) = geoms_of(with_mesh(tmp_path, "part.glb", parts.export(file_type="glb"), ".1 .1 .1"))
    assert (geom.mesh.points.max(axis=0), len(geom.mesh.triangles)) == (approx([0.05, 0.35, 0.05]), 24)


@pytest.mark.parametrize("kind", ["stl", "obj", "ply", "off"])
def test_a_mirrored_mesh_is_not_inside_out(kind, tmp_path):
    content = CUBE.export(file_type=kind)
    scene = with_mesh(tmp_path, f"a.{kind}", content.encode() if isinstance(content, str) else content, ".1 -.2 .3")
    (geom,) = geoms_of(scene)
    assert trimesh.Trimesh(geom.mesh.points, geom.mesh.triangles).volume == approx(0.006)
    assert "which adds 6 kg" in scene.summary()


def instanced_without_end():
    nodes = "".join(f'<node id="n{n + 1}">' + f'<instance_node url="#n{n}"/>' * 2 + "</node>" for n in range(40))
    library = f'<library_nodes><node id="n0"/>{nodes}</library_nodes><library_visual_scenes>'
    text = COLLADA.replace("<library_visual_scenes>", library)
    return text.replace('<node id="one">', '<node id="one"><instance_node url="#n40"/>').encode()


@pytest.mark.parametrize(
    ("file", "content", "message"),
    [
        ("a.stl", b"version https://git-lfs.github.com/spec/v1\noid sha256:0\n", "Run `git lfs pull`"),
        ("a.dae", COLLADA[:400].encode(), "not a valid COLLADA file"),
        ("a.dae", COLLADA.replace('source="#s"', 'source="#gone"').encode(), "not a valid COLLADA file"),
        ("a.dae", COLLADA.replace('url="#g"/>', 'url="#gone"/>').encode(), "COLLADA file .*gone"),
        ("a.dae", instanced_without_end(), "limit of 100,000 nodes"),
        ("a.glb", b"glTF", "not a valid GLB file"),
        ("a.gltf", b'{"extensionsRequired": ["KHR_draco_mesh_compression"]}', "compressed with Draco"),
        ("a.obj", b"v 0 0 nan\nv 1 0 0\nv 0 1 0\nf 1 2 3\n", "not finite"),
        ("a.mesh", b"", "must be a mesh file of one of the kinds"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_mesh_is_refused_for_its_true_cause(file, content, message, tmp_path):
    with pytest.raises(sv.SteelvizError, match=f"a.urdf, line 1: .*{file} .*{message}") as caught:
        with_mesh(tmp_path, file, content)
    assert "install" not in str(caught.value)


@pytest.mark.parametrize(
    ("file", "mesh", "variable"),
    [
        ("hand/urdf/a.urdf", "hand/meshes", None),
        ("hand-main/urdf/a.urdf", "hand-main/meshes", None),
        ("renamed/urdf/left/a.urdf", "renamed/meshes", None),
        ("mine/a.urdf", "ws/hand/meshes", "ROS_PACKAGE_PATH"),
        ("mine/a.urdf", "ws/share/hand/meshes", "AMENT_PREFIX_PATH"),
    ],
)
def test_a_package_is_found_and_an_unused_visual_is_not_sought(file, mesh, variable, tmp_path, monkeypatch):
    for folder in ((tmp_path / file).parent, tmp_path / mesh, tmp_path / "renamed"):
        folder.mkdir(parents=True, exist_ok=True)
    (tmp_path / "renamed" / "package.xml").touch()
    CUBE.export(tmp_path / mesh / "finger.stl")
    if variable:
        monkeypatch.setenv(variable, str(tmp_path / "ws"))
    visual = '<visual><geometry><mesh filename="package://hand/gone.dae"/></geometry></visual>'
    (tmp_path / file).write_text(urdf(link("a", '<mesh filename="package://hand/meshes/finger.stl"/>', visual)))
    scene = robot(tmp_path / file)
    assert ([geom.kind for geom in geoms_of(scene)], "not drawn" in scene.summary()) == (["convex_mesh"], False)


def test_shapes_keep_their_names_and_visuals_stand_in_for_no_colliders():
    named = f'<collision name="pad"><geometry><capsule radius=".1" length=".4"/></geometry></collision>{INERTIAL}'
    drawn = f"<visual><geometry>{BALL}</geometry></visual>{INERTIAL}"
    pad, ball = geoms_of(robot(urdf(link("a", "", named), link("b", "", drawn), joint("a", "b"))))
    assert (pad.name, pad.size, pad.collides, ball.collides) == ("pad", (0.1, 0.2, 0), True, False)


def test_a_chain_of_mimic_joints_starts_and_stays_in_step_and_a_fixed_one_stays_fixed():
    mimics = {"b": 'joint="to_a" multiplier="-1" offset="0.1"', "c": 'joint="to_b" multiplier="2"'}
    joints = [joint("world", name, "prismatic", f"<mimic {how}/>") for name, how in mimics.items()]
    joints += [joint("world", "a", "prismatic"), joint("a", "d", "fixed", '<mimic joint="to_a"/>')]
    scene = robot(urdf(WORLD, *map(link, "abcd"), *joints), kp=5000, kd=400, self_collisions=False)
    scene.set_target("to_a", 0.03)
    run = sv.simulate(scene, seconds=1)
    assert run.joint_position("to_c")[[0, -1]] == approx([0.2, 2 * (0.1 - 0.03)], rel=1e-3)
    assert run.position("d") == approx(run.position("a"))
    assert "the fixed joint(s) 'to_d' have a <mimic>, and stay fixed" in str(run.notes)


@pytest.mark.parametrize("engine", ENGINES)
def test_an_effort_of_zero_is_no_limit_on_any_engine(engine):
    rail = '<axis xyz="0 0 1"/><limit lower="-9" upper="9" effort="0" velocity="0"/>'
    scene = robot(urdf(WORLD, link("a"), joint("world", "a", "prismatic", rail)), kp=2000, kd=120)
    run = sv.simulate(scene, seconds=1, engine=engine)
    assert run.joint_position("to_a")[-1] == approx(-2 * G / 2000, rel=0.02)
    assert "effort=\"0\" was read as no limit, for 'to_a'" in "\n".join(run.notes)


def test_a_joint_starts_inside_its_limits_unless_it_is_told_where():
    knee = '<axis xyz="0 0 2"/><limit lower="-2.7" upper="-0.8"/>'
    parts = [WORLD, link("a"), link("b"), joint("world", "a", inside=knee), joint("a", "b", "fixed", xyz="1 0 0")]
    for angle, options in [(-0.8, {}), (0.5, {"joint_positions": {"to_a": 0.5}})]:
        scene = robot(urdf(*parts), **options)
        assert scene._contents.body("b").pose[:3] == approx([np.cos(angle), np.sin(angle), 0])
        assert sv.simulate(scene, seconds=DT).joint_position("to_a")[0] == approx(angle)
        assert ("starts at its nearer limit" in scene.summary()) == (not options)


def test_a_planar_joint_slides_and_turns():
    scene = robot(urdf(WORLD, link("a"), joint("world", "a", "planar", '<axis xyz="0 0 1"/>')))
    scene.set_force("a", (2, 4, 0), torque=(1, 1, 0.01))
    run = sv.simulate(scene, seconds=0.25, angular_damping=0)
    assert [*run.velocity("a")[-1], *run.spin("a")[-1]] == approx([0.25, 0.5, 0, 0, 0, 0.25], abs=1e-3)


def test_a_floating_joint_starts_at_its_origin():
    run = sv.simulate(urdf(WORLD, link("a"), joint("world", "a", "floating", xyz="1 2 3")), seconds=DT)
    assert run.position("scene/a")[0] == approx([1, 2, 3])


def folding(shape=BALL, other=BALL, hand_at="1 0 0"):
    """A base and an arm, each of several links in one place, and a hand that slides along x."""
    parts = [link("base", shape), *(link(name, '<sphere radius=".01"/>') for name in ("motor", "cover", "arm", "pad"))]
    parts += [joint("base", "motor", "fixed"), joint("motor", "cover", "fixed"), joint("base", "arm")]
    parts += [joint("arm", "pad", "fixed"), link("hand", other), joint("pad", "hand", "prismatic", xyz=hand_at)]
    return urdf(*parts)


@pytest.mark.parametrize(
    ("slide", "options", "depth"), [(0, {}, 0), (-0.85, {}, 0.05), (-0.85, {"self_collisions": False}, 0)]
)
def test_welded_links_count_as_one_and_only_its_neighbours_are_spared(slide, options, depth):
    run = sv.simulate(robot(folding(), joint_positions={"to_hand": slide}, **options), seconds=DT)
    assert (run.penetration()[0], "overlap" in str(run.notes)) == (approx(depth, abs=1e-6), False)


SHAPES = [BALL, '<box size=".2 .2 .2"/>', '<cylinder radius=".1" length=".2"/>', '<capsule radius=".1" length="1"/>']


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("other", SHAPES)
def test_links_that_overlap_in_the_files_own_pose_never_collide_and_those_that_touch_do(shape, other):
    built_in, touching = (folding(shape, other, f"{x} 0 0") for x in (0.199, 0.2))
    pair = (("r/base", 0), ("r/hand", 0))
    assert pair in robot(built_in)._contents.never_collide
    assert "so they never collide: 'base' and 'hand'." in robot(built_in).summary()
    assert pair not in robot(built_in, joint_positions={"to_hand": 0.1})._contents.never_collide
    assert pair not in robot(touching)._contents.never_collide


def test_shapes_whose_boxes_overlap_need_not():
    assert "overlap" not in robot(folding(SHAPES[2], SHAPES[2], "0.15 0.15 0")).summary()


def test_too_many_welded_shapes_are_refused(monkeypatch):
    monkeypatch.setattr("steelviz_solver.importers.welds.MAX_EXCLUDED_PAIRS", 2)
    with pytest.raises(sv.SteelvizError, match="limit of 2 pairs that must not collide"):
        robot(folding())


@pytest.mark.parametrize(
    ("parts", "note"),
    [
        (['<transmission name="t"/>'], "not honoured: transmissions"),
        ([link("spare")], "no joint holds the link(s) 'spare'"),
        ([link("b")], "the second link named 'b' (line 4) was left out"),
        ([link("c", '<drake:cone drake:a="1"/>'), joint("b", "c")], "the <drake:cone> shape of 'c' (line 4)"),
        ([link("c", '<box size="0 0 0"/>'), joint("b", "c")], "the box of 'c' (line 4) has a size of 0"),
        ([link("c"), joint("b", "c", inside='<mimic joint="gone"/>')], "that of 'to_c' names 'gone'"),
        ([link("c"), joint("b", "c", inside='<limit lower="1" upper="-1"/>')], "above the upper one was read as no"),
        (
            [link("c", "", '<visual><geometry><mesh filename="gone.dae"/></geometry></visual>'), joint("b", "c")],
            "the link 'c' is not drawn",
        ),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_is_left_out_is_told(parts, note):
    assert note in robot(urdf(link("a"), link("b"), joint("a", "b"), *parts)).summary()


@pytest.mark.parametrize("encode", SAVED_AS.values(), ids=SAVED_AS)
def test_a_file_as_people_save_it(encode, tmp_path):
    (tmp_path / "cartpole.URDF").write_bytes(encode(bundled("cartpole.urdf").read_text()))
    assert sv.Scene.load(tmp_path / "cartpole.URDF").to_dict() == sv.Scene.load(bundled("cartpole.urdf")).to_dict()


@pytest.mark.parametrize(
    ("parts", "message"),
    [
        ([], "has no <link>, so it describes no robot"),
        (["<link/>"], "line 1: this link has no name"),
        ([link("a"), '<joint><child link="a"/></joint>'], "line 2: this joint has no parent"),
        ([link("a"), joint("a", "a")], "line 2: this joint closes a loop"),
        ([*map(link, "abc"), joint("a", "c"), joint("b", "c")], "line 5: this joint closes a loop at 'c'"),
        ([*map(link, "abcd"), joint("a", "b"), joint("c", "d")], "several trees, which start at 'a', 'c'"),
        ([link("a"), joint("a", "b")], "line 2: there is no link 'b'"),
        ([*map(link, "ab"), joint("a", "b", "hinge")], "line 3: type='hinge' is none of 'revolute'"),
        ([*map(link, "ab"), joint("a", "b", xyz="0,1 0 0")], "line 3: xyz='0,1 0 0' must be 3 number"),
        ([*map(link, "ab"), joint("a", "b", inside='<axis xyz="0 0 0"/>')], "line 3: this joint's <axis> is 0 0 0"),
        ([*map(link, "ab"), joint("a", "b", inside='<mimic joint="to_b"/>')], "line 3: 'to_b' mimic each other"),
        ([link("a", '\n<mesh filename="m.stl"/>')], "line 2: the file 'm.stl' is missing"),
        ([link("a", '<mesh filename="package://p/m.stl"/>')], "is missing.*ROS_PACKAGE_PATH"),
        ([link("a", '<mesh filename="https://example.invalid/m.stl"/>')], "is not downloaded"),
        ([link("a", '<mesh filename="m.stl" scale="1 0 1"/>')], "scale='1 0 1' must be 3 numbers"),
        (["<xacro:include/>"], "only in a file that ends in .xacro"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_is_refused_with_its_line(parts, message, tmp_path):
    (tmp_path / "a.urdf").write_text(urdf(*parts))
    with pytest.raises(sv.SteelvizError, match=message):
        sv.Scene.load(tmp_path / "a.urdf")
