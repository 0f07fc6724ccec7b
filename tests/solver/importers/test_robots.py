"""The robots that come with Newton, and users' own builders."""

import newton
import numpy as np
import pytest
import warp as wp
from pytest import approx

import steelviz as sv
from benchmarks.plain_newton import OVERLAPPING_STACK, boxes_builder, boxes_scene, plain_loop
from tests.support import SCENES, G, bundled, poses_of

ROBOTS = ["nv_humanoid.xml", "nv_ant.xml", "quadruped.urdf", "ant.usda"]


@pytest.mark.parametrize("file", ROBOTS)
def test_a_bundled_robot_lands_on_a_ground(file):
    run = sv.simulate(bundled(file), seconds=2, enable_joint_limits=True)
    heights = poses_of(run)[..., 2]
    assert heights.min() > 0
    assert heights.max() < heights[0].max() + 0.5
    weight = sum(map(run.mass, run.names)) * -run.settings.gravity[2]
    impulse = sum(run.contact_force(name)[:, 2].sum() for name in run.names) * run.settings.dt
    assert impulse == approx(weight * run.time[-1], rel=0.05)  # It ends near rest, so the ground has carried it.


@pytest.mark.parametrize(
    ("file", "told"),
    [
        ("nv_humanoid.xml", ["no start pose above the ground, so it was raised", "geom solref"]),
        ("nv_ant.xml", ["planes are not level", "init_qpos", "option iterations, tolerance"]),
        ("quadruped.urdf", ["4 limb(s), so it was left floating", "given a ground", "it was raised"]),
        ("cartpole.urdf", ["1 limb(s), so it was fixed"]),
        ("ant.usda", ["given a ground"]),
    ],
)
def test_what_was_added_or_lost_is_told(file, told):
    summary = sv.Scene.load(bundled(file)).summary()
    assert [words for words in told if words not in summary] == []


@pytest.mark.parametrize(
    ("path", "method", "options"),
    [
        (bundled("nv_humanoid.xml"), "add_mjcf", {}),
        (bundled("quadruped.urdf"), "add_urdf", {"floating": True}),
        (bundled("ant.usda"), "add_usd", {}),
        (bundled("cartpole.usda"), "add_usd", {}),
    ],
    ids=["humanoid", "quadruped", "ant", "cartpole"],
)
@pytest.mark.filterwarnings("ignore::newton.NewtonWarning")
def test_a_robot_moves_as_it_does_straight_from_newtons_importer(path, method, options):
    scene = sv.Scene({"dt": 1 / 240, "gravity": (0, 1, -G), "enable_contact": False})
    scene.add_robot("robot", path, pos=(0, 0, 0), **options)
    builder = newton.ModelBuilder()
    physx = {"schema_resolvers": [newton.usd.SchemaResolverPhysx()]} if method == "add_usd" else {}
    getattr(builder, method)(str(path), **options, **physx)
    builder.shape_collision_group = [0] * builder.shape_count
    model = builder.finalize()
    model.set_gravity((0, 1, -G))
    newton.eval_fk(model, model.joint_q, model.joint_qd, model)
    kick = np.sin(np.arange(model.body_count * 3)).reshape(-1, 3)  # So that every joint moves.
    run = sv.simulate(
        scene,
        seconds=0.1,
        controller=lambda sim: [sim.apply_wrench(name, force) for name, force in zip(scene.names, kick, strict=True)],
    )
    state = model.state
    model.state = lambda: (made := state(), made.body_f.assign(np.hstack([kick, 0 * kick])))[0]
    plain = plain_loop(model, newton.CollisionPipeline(model), newton.solvers.SolverSteel(model), dt=1 / 240, steps=24)
    assert poses_of(run) == approx(plain, abs=1e-5)


def test_an_imported_scenes_contacts_go_as_in_plain_newton():
    builder = newton.ModelBuilder()
    builder.add_mjcf(str(SCENES / "pile_12.xml"))
    ours = sv.Scene.load(SCENES / "pile_12.xml").to_builder()
    # Newton and MuJoCo round Euler angles differently, and a falling pile makes much of the last bit.
    assert ours.joint_q == approx(builder.joint_q, abs=1e-7)
    builder.joint_q, builder.body_q = ours.joint_q, ours.body_q
    model = builder.finalize()
    pipeline, solver = newton.CollisionPipeline(model), newton.solvers.SolverSteel(model, free_body_constraint_max=1024)
    plain = plain_loop(model, pipeline, solver, dt=1 / 240, steps=60)
    assert poses_of(sv.simulate(SCENES / "pile_12.xml", seconds=0.25)) == approx(plain, abs=1e-5)


def test_robots_are_placed_named_posed_and_driven():
    scene = sv.Scene()
    scene.add_ground(z=0.5)
    crouch = {"LF_KFE": -0.4}
    assert scene.add_robot("dog", bundled("quadruped.urdf"), kp=300, kd=5, joint_positions=crouch, mass=20) == "dog"
    scene.add_robot(
        "pinned",
        bundled("quadruped.urdf"),
        pos=(3, 0, 2),
        rpy=(0, 0, np.pi),
        static=True,
        mass=10,
        kp=300,
        kd=5,
        contact_gap=0.01,
    )
    scene.set_target("pinned/LF_KFE", {0: 0, 0.3: 0.5})
    run = sv.simulate(scene, seconds=0.6)
    assert sum(run.mass(name) for name in run.names if name.startswith("dog/")) == approx(20, rel=1e-5)
    assert run.joint_position("dog/LF_KFE")[[0, -1]] == approx([-0.4, -0.4], abs=0.1)
    assert (run.penetration()[0], run.position("dog/base")[-1, 2] > 0.9) == (0, True)
    assert run.joint_position("pinned/LF_KFE")[-1] == approx(0.5, abs=0.02)
    assert run.position("pinned/base")[-1] == approx([3, 0, 2])
    assert run.position("pinned/LF_THIGH")[-1, 0] < 3
    assert {geom["contact_gap"] for body in scene.to_dict()["bodies"][14:] for geom in body["geoms"]} == {0.01}
    with pytest.raises(sv.SteelvizError, match=r"More than one moving body is called 'base'\. Say which: 'dog/base'"):
        run.position("base")


def test_a_usd_files_physx_attributes_are_applied_or_listed(tmp_path):
    (tmp_path / "crate.usda").write_text("""#usda 1.0
(
    upAxis = "Y"
    metersPerUnit = 1
)
def PhysicsScene "scene" (prepend apiSchemas = ["PhysxSceneAPI"]) {
    uint physxScene:timeStepsPerSecond = 120
}
def Cube "crate" (prepend apiSchemas = ["PhysicsRigidBodyAPI", "PhysicsCollisionAPI", "PhysxRigidBodyAPI"]) {
    double size = 0.1
    float physxRigidBody:maxLinearVelocity = 0.5
    int physxRigidBody:solverPositionIterationCount = 64
    double3 xformOp:translate = (0, 2, 0)
    uniform token[] xformOpOrder = ["xformOp:translate"]
}
""")
    run = sv.simulate(tmp_path / "crate.usda", seconds=0.25)
    assert (run.settings.dt, run.settings.gravity) == (1 / 120, approx((0, 0, -G)))
    assert run.position("crate")[0] == approx([0, 0, 2], abs=1e-5)
    assert run.velocity("crate")[-1] == approx([0, 0, -0.5], abs=1e-3)
    assert run.notes == ("crate: not honoured: 'physxRigidBody:solverPositionIterationCount'.",)


def test_a_usd_without_an_articulation_gets_its_tree_and_its_loop():
    scene = sv.Scene.load(bundled("boxes_fourbar.usda"))
    placed = [body["pose"] for body in scene.to_dict()["bodies"] if body.get("motion") != "static"]
    assert scene.summary().count("closes a loop") >= 1
    assert poses_of(sv.simulate(scene, seconds=0.01))[0] == approx(np.array(placed), abs=1e-5)


def test_a_file_without_rigid_bodies_says_so():
    with pytest.raises(sv.SteelvizError, match="Nothing in this scene can move"):
        sv.simulate(bundled("crazyflie.usd"))


def test_a_usd_drive_is_not_listed_as_lost():
    assert "drive:" not in sv.Scene.load(bundled("ant.usda")).summary()


def test_a_builder_runs_like_the_scene_and_is_not_changed():
    builder = boxes_builder(OVERLAPPING_STACK)

    def fingerprint():
        lists = {
            key: str(list(map(str, value))) for key, value in vars(builder).items() if isinstance(value, list | dict)
        }
        return lists | {"gap": builder.rigid_gap, "gravity": str(builder.gravity)}

    before = fingerprint()
    values = {"seconds": 0.3, "max_depenetration_velocity_relative": 1.0, "contact_gap": 0.01}
    ours, theirs = (sv.simulate(each, **values) for each in (boxes_scene(OVERLAPPING_STACK), builder))
    assert poses_of(theirs) == approx(poses_of(ours), abs=1e-5)
    assert fingerprint() == before


def test_a_builders_own_gravity_attributes_and_worlds_hold_unless_a_setting_is_given():
    def drop(height=1.0):
        one, builder = newton.ModelBuilder(gravity=(0, 0, -2)), newton.ModelBuilder(gravity=(0, 0, -2))
        newton.solvers.SolverSteel.register_custom_attributes(one)
        limit = {"steel:rigid_body_max_linear_velocity": 0.5}
        body = one.add_body(
            xform=wp.transform((0, 0, height), wp.quat_identity()), label="ball", custom_attributes=limit
        )
        one.add_shape_sphere(body, radius=0.1)
        builder.replicate(one, 3)
        return builder

    own, changed = sv.compare(
        drop, {"own": {}, "changed": {"max_linear_velocity": 9, "height": 3}}, seconds=0.5
    ).values()
    assert (own.settings.gravity, own.worlds) == ((0, 0, -2), 3)
    assert own.velocity("ball", "all")[-1, :, 2] == approx(-0.5, abs=1e-3)
    assert (changed.velocity("ball", 2)[-1, 2], changed.position("ball")[0, 2]) == approx((-1, 3), abs=1e-4)
