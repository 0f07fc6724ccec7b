"""What USD files ask for, and what is wrong with them."""

import importlib.util
from math import cos, degrees, radians, sin

import numpy as np
import pytest
from pytest import approx

import steelviz as sv
from tests.support import DT, SAMPLES, G, bundled, poses_of

BODY = '"PhysicsRigidBodyAPI", "PhysicsCollisionAPI", "PhysicsMassAPI"'


@pytest.fixture
def usda(tmp_path):
    def write(prims, metadata="metersPerUnit = 1"):
        (tmp_path / "a.usda").write_text(f'#usda 1.0\n(\nupAxis = "Z"\n{metadata}\n)\n{prims}\n')
        return tmp_path / "a.usda"

    return write


def prim(kind, name, schemas, *lines):
    applied = schemas and f"(prepend apiSchemas = [{schemas}])"
    return f'def {kind} "{name}" {applied} {{\n' + "\n".join(lines) + "\n}\n"


def cube(name, size, at, *lines, schemas=BODY):
    place = f'double3 xformOp:translate = {tuple(at)}\nuniform token[] xformOpOrder = ["xformOp:translate"]'
    return prim("Cube", name, schemas, f"double size = {size}", place, *lines)


def driven(kind, name, ends, drive, *lines):
    """`drive` has the attributes of the joint's one drive."""
    axis = "angular" if kind == "Revolute" else "linear"
    return prim(
        f"Physics{kind}Joint",
        name,
        f'"PhysicsDriveAPI:{axis}", "PhysxJointAPI"',
        *(f"rel physics:body{side} = </{end}>" for side, end in enumerate(ends) if end),
        *(
            f'uniform token drive:{axis}:physics:type = "{value}"'
            if key == "type"
            else f"float drive:{axis}:physics:{key} = {value}"
            for key, value in drive.items()
        ),
        *lines,
    )


def test_a_stage_in_centimetres():
    run = sv.simulate(SAMPLES / "robots" / "centimetres.usda", seconds=1)
    assert run.position("cube")[[0, -1], 2] == approx([1, 0.1], abs=1e-4)
    assert (run.settings.gravity, run.mass("cube"), run.notes) == ((0, 0, -G), 2, ())


def mechanism(m, kg):
    """With every kind of quantity. `m` and `kg` are the numbers of units in a metre and in a kilogram."""
    torque = kg * m**2
    mesh = f"point3f[] points = {[(0, 0, 0), (m, 0, 0), (0, m, 0), (0, 0, m)]}\nint[] faceVertexCounts = [3, 3, 3, 3]"
    return "".join(
        [
            prim("PhysicsScene", "physics", ""),
            cube("cart", 0.2 * m, (0, 0, m), f"float physics:mass = {3 * kg}"),
            cube(
                "pole",
                0.1 * m,
                (0.5 * m, 0, m),
                f"float physics:mass = {kg}",
                f"point3f physics:centerOfMass = (0, 0, {0.02 * m})",
                f"float3 physics:diagonalInertia = {(0.01 * torque, 0.02 * torque, 0.025 * torque)}",
            ),
            cube("plain", 0.1 * m, (0, 6 * m, m), schemas='"PhysicsRigidBodyAPI", "PhysicsCollisionAPI"'),
            cube("dense", 0.1 * m, (0, 2 * m, m), f"float physics:density = {500 * kg / m**3}"),
            cube(
                "thrown",
                0.1 * m,
                (0, 4 * m, m),
                f"vector3f physics:velocity = ({2 * m}, 0, 0)",
                "vector3f physics:angularVelocity = (0, 0, 90)",
                f"float physxRigidBody:maxLinearVelocity = {3 * m}",
                f"float physxCollision:contactOffset = {0.02 * m}",
                f"float physxCollision:restOffset = {0.005 * m}",
                schemas=f'{BODY}, "PhysxRigidBodyAPI", "PhysxCollisionAPI"',
            ),
            prim("Mesh", "rock", BODY, mesh, "int[] faceVertexIndices = [0, 2, 1, 0, 1, 3, 0, 3, 2, 1, 2, 3]"),
            driven(
                "Prismatic",
                "rail",
                (None, "cart"),
                {"stiffness": 50 * kg, "damping": 5 * kg, "targetPosition": 0.3 * m, "maxForce": 12 * kg * m},
                f"point3f physics:localPos0 = (0, 0, {m})",
                f"float physics:lowerLimit = {-m}\nfloat physics:upperLimit = {m}",
                f"float physxJoint:armature = {0.5 * kg}\nfloat physxJoint:maxJointVelocity = {7 * m}",
            ),
            driven(
                "Revolute",
                "pivot",
                ("cart", "pole"),
                {"stiffness": 0.2 * torque, "damping": 0.01 * torque, "targetPosition": 20, "maxForce": 200 * torque},
                f'uniform token physics:axis = "Y"\npoint3f physics:localPos1 = ({-0.5 * m}, 0, 0)',
                f"float physxJoint:armature = {0.03 * torque}",
            ),
        ]
    )


def leaves(value, path=""):
    if not isinstance(value, dict | list):
        return {path: value}
    items = value.items() if isinstance(value, dict) else enumerate(value)
    return {key: leaf for name, each in items for key, leaf in leaves(each, f"{path}/{name}").items()}


@pytest.mark.parametrize(("m", "kg"), [(100, 1), (1000, 1000), (1, 0.001)], ids=["cm", "mm-g", "tonne"])
def test_a_stage_in_other_units_is_the_same_mechanism(m, kg, usda):
    si = sv.Scene.load(usda(mechanism(1, 1)))
    other = sv.Scene.load(usda(mechanism(m, kg), f"metersPerUnit = {1 / m}\nkilogramsPerUnit = {1 / kg}"))
    expected, found = (
        {
            key: leaf
            for key, leaf in leaves(scene.to_dict()).items()
            if not key.startswith("/bodies") or "/geoms/" not in key
        }
        for scene in (si, other)
    )
    assert found == {
        key: approx(leaf, rel=1e-5, abs=1e-5) if isinstance(leaf, float) else leaf for key, leaf in expected.items()
    }
    gaps = [(geom.contact_gap, geom.margin) for scene in (si, other) for geom in scene._contents.body("thrown").geoms]
    assert gaps == [approx((0.015, 0.005))] * 2
    run = sv.simulate(other, seconds=0.3)
    assert [run.mass(name) for name in ("dense", "plain", "thrown", "rock")] == approx([0.5, 1, 1, 1000 / 6], rel=1e-4)
    assert poses_of(run) == approx(poses_of(sv.simulate(si, seconds=0.3)), abs=1e-4)
    assert other.summary() == si.summary()


def test_a_file_that_was_edited_is_read_again(usda):
    from pxr import Usd

    held = Usd.Stage.Open(str(usda(cube("before", 0.1, (0, 0, 0)))))
    assert held.GetPrimAtPath("/before")
    assert sv.Scene.load(usda(cube("after", 0.1, (0, 0, 0)))).names == ("a/after",)


def test_a_stage_without_a_unit_is_in_metres_and_says_so(usda):
    run = sv.simulate(usda(prim("PhysicsScene", "physics", "") + cube("box", 0.1, (0, 0, 1)), ""), seconds=DT)
    assert (run.mass("box"), run.settings.gravity) == (approx(1), (0, 0, -G))
    assert "no metersPerUnit, so it was read in metres" in str(run.notes)


@pytest.mark.parametrize(("slope", "gain"), [(35, 0), (45, G * (sin(radians(45)) - 0.8 * cos(radians(45))))])
def test_static_friction_holds_up_to_its_angle(slope, gain, usda):
    rubber = prim(
        "Material",
        "rubber",
        '"PhysicsMaterialAPI"',
        "float physics:staticFriction = 0.8\nfloat physics:dynamicFriction = 0.3",
    )
    bound = "rel material:binding:physics = </rubber>"
    floor = cube("floor", 10, (0, 0, -5), bound, schemas='"PhysicsCollisionAPI", "MaterialBindingAPI"')
    path = usda(rubber + floor + cube("box", 0.1, (0, 0, 0.05), bound, schemas=f'{BODY}, "MaterialBindingAPI"'))
    run = sv.simulate(path, seconds=0.5, gravity=(G * sin(radians(slope)), 0, -G * cos(radians(slope))))
    assert run.velocity("box")[-1, 0] == approx(gain * 0.5, abs=0.01)
    assert "static friction of 'box', 'floor' also holds while they slide" in str(run.notes)


@pytest.mark.parametrize(("mass", "m"), [(0.2, 1), (50, 100)])
def test_an_acceleration_drive_sags_alike_under_any_mass(mass, m, usda):
    drive = {"type": "acceleration", "stiffness": 400, "damping": 40}
    lift = driven("Prismatic", "lift", (None, "load"), drive, 'uniform token physics:axis = "Z"')
    path = usda(cube("load", 0.1 * m, (0, 0, 0), f"float physics:mass = {mass}") + lift, f"metersPerUnit = {1 / m}")
    run = sv.simulate(path, seconds=1)
    assert run.joint_position("lift")[-1] == approx(-G / 400, rel=1e-3)
    assert "acceleration drives of 'lift' became force drives" in str(run.notes)


def test_an_acceleration_drive_between_free_bodies_meets_their_reduced_inertia(usda):
    bodies = [cube(name, 1, (x, 0, 0), f"float physics:mass = {mass}") for name, x, mass in [("a", 0, 6), ("b", 2, 12)]]
    drive, frame = {"stiffness": 2, "damping": 1}, "point3f physics:localPos0 = (2, 0, 0)"
    for kind, inertia in [("acceleration", 1 * 2 / (1 + 2)), ("force", 1)]:
        scene = sv.Scene.load(usda("".join(bodies) + driven("Revolute", "turn", "ab", drive | {"type": kind}, frame)))
        _, axis = scene._contents.axis("turn")
        assert (axis.kp, axis.kd) == approx((degrees(2) * inertia, degrees(1) * inertia), rel=1e-4)


def table(limits):
    """A joint of six axes, with drives along x and y, and the given upper limits. A negative one locks its axis."""
    schemas = [*(f"PhysicsLimitAPI:{name}" for name in limits), "PhysicsDriveAPI:transX", "PhysicsDriveAPI:transY"]
    lines = [f"float drive:{name}:physics:stiffness = 100" for name in ("transX", "transY")]
    lines += [f"float limit:{name}:physics:low = {-high}" for name, high in limits.items()]
    lines += [f"float limit:{name}:physics:high = {high}" for name, high in limits.items()]
    lines += ["rel physics:body1 = </load>", 'uniform token drive:transY:physics:type = "acceleration"']
    joint = prim("PhysicsJoint", "table", ", ".join(f'"{each}"' for each in schemas), *lines)
    return cube("load", 0.1, (0, 0, 0), "float physics:mass = 4") + joint


def test_only_the_acceleration_drive_of_a_compound_joint_is_scaled(usda):
    locked = dict.fromkeys(("transZ", "rotX", "rotY", "rotZ"), -1)
    scene = sv.Scene.load(usda(table({"transX": 1, "transY": 1} | locked)))
    axes = scene._contents.joints["a/table"].axes
    assert [(axis.direction, axis.kp) for axis in axes] == [((1, 0, 0), 100), ((0, 1, 0), approx(400))]
    assert "free axes" not in scene.summary()
    unlimited = sv.Scene.load(usda(table(locked)))
    assert (unlimited._contents.joints["a/table"].axes, "the free axes of 'table'" in unlimited.summary()) == ((), True)


def test_a_drive_that_may_use_no_force_holds_nothing(usda):
    drive = {"stiffness": 400, "damping": 40, "maxForce": 0}
    lift = driven("Prismatic", "lift", (None, "load"), drive, 'uniform token physics:axis = "Z"')
    run = sv.simulate(usda(cube("load", 0.1, (0, 0, 0)) + lift), seconds=0.25)
    assert run.joint_velocity("lift")[-1] == approx(-G * 0.25, rel=1e-3)


def test_welded_links_do_not_collide_and_shapes_have_their_prims_names(usda):
    links = "".join(
        prim(
            "Xform", name, '"PhysicsRigidBodyAPI"', cube(f"{name}_pad", 0.1, (0, 0, 0), schemas='"PhysicsCollisionAPI"')
        )
        for name in "abc"
    )
    welds = [
        prim("PhysicsFixedJoint", a + b, "", f"rel physics:body0 = </{a}>\nrel physics:body1 = </{b}>")
        for a, b in ("ab", "bc")
    ]
    scene = sv.Scene.load(usda(links + "".join(welds)))
    assert [geom.name for geom in scene._contents.body("b").geoms] == ["b_pad"]
    assert sv.simulate(scene, seconds=DT).penetration()[0] == 0


@pytest.mark.slow
@pytest.mark.parametrize("file", ["ant.usda", "humanoid.usda", "cartpole.usda", "cartpole_single_pendulum.usda"])
def test_newtons_own_robots_have_its_masses_and_run_with_no_false_finding(file):
    import newton

    builder = newton.ModelBuilder()
    builder.add_usd(str(bundled(file)))
    run = sv.simulate(bundled(file), seconds=1, enable_joint_limits=True)
    assert sorted(map(run.mass, run.names)) == approx(sorted(builder.body_mass), rel=1e-5)
    assert np.abs(poses_of(run)[..., :3]).max() < 5
    assert run.health.symptoms == (["joint_limit"] if file == "ant.usda" else [])  # Its feet start past their limits.


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("#usda 1.0\ndef Cube {", r"a.usda cannot be imported: .*a.usda, line 2, column"),
        ("\ufeff#usda 1.0", "without a BOM"),
        ("version https://git-lfs.github.com/spec/v1", "git lfs pull"),
        ("#usda 1.0\n(\nmetersPerUnit = 0\n)", "metersPerUnit = 0, which must be"),
        ('#usda 1.0\ndef "a" (references = @gone.usda@) {}', "gone.usda"),
    ],
)
def test_a_bad_file_is_refused_for_its_cause(content, message, tmp_path):
    (tmp_path / "a.usda").write_text(content, encoding="utf-8")
    with pytest.raises(sv.SteelvizError, match=message) as caught:
        sv.Scene.load(tmp_path / "a.usda")
    assert not {"install", "Exception:", "Error:"} & set(str(caught.value).split())


@pytest.mark.parametrize(
    ("missing", "processor", "version", "message"),
    [
        ("pxr", "x86_64", (3, 12), r"pip install .steelviz\[import\]"),
        ("newton_usd_schemas", "aarch64", (3, 12), r"pip install .steelviz\[import\]"),
        ("pxr", "aarch64", (3, 12), "no usd-core for this processor"),
        ("newton_usd_schemas", "x86_64", (3, 14), "Use Python 3.13"),
    ],
)
def test_the_extra_is_advised_only_where_it_would_help(missing, processor, version, message, monkeypatch):
    from steelviz_solver.importers import usd

    monkeypatch.setattr(importlib.util, "find_spec", lambda name, *_: None if name == missing else object())
    monkeypatch.setattr("platform.machine", lambda: processor)
    monkeypatch.setattr(usd, "sys", type("Python", (), {"version_info": version}))
    with pytest.raises(sv.SteelvizError, match=message):
        sv.Scene.load(SAMPLES / "robots" / "centimetres.usda")
