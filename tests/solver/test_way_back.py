"""`scene.to_builder()` and `run.to_newton()` give the run again in plain Newton."""

import ast

import newton
import numpy as np
import pytest
import trimesh
from pytest import approx

import steelviz as sv
from benchmarks.plain_newton import plain_loop
from steelviz_solver.results.run_readings import record_of
from tests.support import DT, HOSTILE, ROBOTS, bundled, one_box, poses_of

pytestmark = pytest.mark.filterwarnings("ignore::newton.NewtonWarning", "ignore:Inertia validation")
ARM = """<mujoco model="arm"><compiler angle="radian"/><asset><mesh name="pad" file="pad.stl"/></asset>
<worldbody><body name="base"><geom name="foot" type="cylinder" size=".08 .02" pos="0 0 .01"/>
<body name="upper" pos="0 0 .2"><joint name="shoulder" axis="0 1 0" range="-1 1"/>
<geom type="capsule" fromto="0 0 0 .4 0 0" size=".02"/>
<body name="hand" pos=".4 0 0"><joint name="wrist" axis="0 1 0"/><geom type="box" size=".02 .06 .01" pos="0 0 -.1"/>
<body name="left" pos="0 .04 -.165"><joint name="left" type="slide" axis="0 -1 0" armature=".1"/><geom type="mesh" mesh="pad"/></body>
<body name="right" pos="0 -.04 -.165"><joint name="right" type="slide" axis="0 1 0" armature=".1"/><geom type="mesh" mesh="pad"/></body>
</body></body></body></worldbody>
<tendon><fixed name="grip"><joint joint="left" coef=".5"/><joint joint="right" coef=".5"/></fixed></tendon>
<equality><joint joint1="right" joint2="left"/></equality>
<actuator><general name="grip" tendon="grip" ctrlrange="0 255" gainprm=".1" biastype="affine" biasprm="0 -1000 -40"/></actuator></mujoco>"""


@pytest.fixture
def lifting(tmp_path):
    """An arm whose file gives it no gains closes its fingers on a cube, and lifts it."""
    trimesh.creation.box((0.04, 0.01, 0.05)).export(tmp_path / "pad.stl")
    (tmp_path / "arm.xml").write_text(ARM)
    scene = sv.Scene({"iterations": 40, "contact_gap": 0.01, "enable_joint_limits": True})
    scene.add_ground()
    scene.add_robot("arm", tmp_path / "arm.xml", pos=(0.1, 0, 0))
    scene.add_box("cube", (0.05, 0.05, 0.05), pos=(0.5, 0, 0.025), friction=0.8)
    scene.edit("arm/shoulder", kp=400, kd=20, limits=(-0.4, 1))
    scene.edit("wrist", kp=50, kd=2)
    scene.edit("arm/hand", mass=0.3, gravcomp=1)
    scene.exclude("arm/base", "arm/upper")
    scene.set_control("grip", {0: 0, 0.2: 255})
    scene.set_target("shoulder", {0.3: 0, 0.7: -0.6})
    return scene


def executed(run):
    """The last pose of each of the run's bodies, by the code's own loop."""
    exec(code := run.to_newton(), names := {})
    model, control = names["model"], names["model"].control()
    before, after = model.state(), model.state()
    for time in run.time[:-1]:
        if "before_step" in names:
            names["before_step"](before, control, time)
        names["pipeline"].collide(before, names["contacts"])
        names["solver"].step(before, after, control, names["contacts"], names["dt"])
        before, after = after, before
    poses = {
        label.rpartition("/")[2]: pose for label, pose in zip(model.body_label, before.body_q.numpy(), strict=True)
    }
    return np.array([poses[name.rpartition("/")[2]] for name in run.names]), code, names


@pytest.mark.slow
def test_the_code_lifts_the_cube_as_the_run_did(lifting):
    run = sv.simulate(lifting, seconds=1, kp_scale=1.5)
    assert run.joint_position("shoulder")[-1] == approx(-0.4, abs=1e-3)
    assert run.position("cube")[-1, 2] > 0.15
    poses, code, names = executed(run)
    assert poses[:, :3] == approx(poses_of(run)[-1, :, :3], abs=1e-3)
    assert code.index("builder.add_mjcf(") < code.index('builder.joint_target_ke[dof("shoulder")] = 600.0')
    assert "has not" not in code
    assert newton.GeoType.MESH not in names["model"].shape_type.numpy()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("path", "options"),
    [
        (bundled("quadruped.urdf"), {"kp": 300, "kd": 5, "joint_positions": {"LF_KFE": -0.4}, "mass": 20}),
        (bundled("nv_ant.xml"), {"kp": 5, "kd": 0.1, "rpy": (0, 0.1, 1), "linear_damping": 2}),
        (bundled("cartpole.usda"), {"pos": (0, 0, 2), "kp": 30, "kd": 1}),
        (ROBOTS / "caster.xml", {}),
        (ROBOTS / "gravcomp_arm.xml", {}),
        (ROBOTS / "dampratio_servo.xml", {}),
        (ROBOTS / "site_connect.xml", {"pos": (0, 0, 0)}),
        (ROBOTS / "inactive_weld.xml", {"pos": (0, 0, 0)}),
        (ROBOTS / "pair_only.xml", {"pos": (0, 0, 0)}),
        (ROBOTS / "tendon_gripper.xml", {}),
        (ROBOTS / "shell_mass.urdf", {"pos": (0, 0, 1)}),
    ],
    ids=lambda value: getattr(value, "name", ""),
)
def test_the_code_gives_the_motion_of_a_file_that_newtons_importer_reads_otherwise(path, options):
    scene = sv.Scene()
    scene.add_ground()
    scene.add_robot("robot", path, **options)
    run = sv.simulate(scene, seconds=0.2, dt=DT)
    assert executed(run)[0][:, :3] == approx(poses_of(run)[-1, :, :3], abs=1e-3)


def test_a_tendons_spring_and_a_second_copy_of_a_robot_are_in_the_code():
    text = ARM.replace('type="mesh" mesh="pad"', 'size=".01"').replace('<mesh name="pad" file="pad.stl"/>', "")
    text = text.replace(
        "</tendon>",
        '<fixed stiffness="9" damping=".1"><joint joint="shoulder" coef="1"/><joint joint="wrist" coef=".1"/></fixed></tendon>',
    )
    scene = sv.Scene(worlds=2)
    scene.add_robot("a", text, pos=(0, 1, 0), kp=9, kd=1)
    scene.add_robot("b", text)
    run = sv.simulate(scene, seconds=0.2)
    poses, code, _ = executed(run)
    assert poses[5:, :3] == approx(poses_of(run)[-1, 5:, :3], abs=1e-4)
    assert 'dof("shoulder", 0)' in code


def test_a_scene_without_a_file_is_written_out_and_names_stay_text():
    scene = one_box(pos=(0, 0, 0.3), spin=(1, 2, 3), restitution=0.5)
    scene.add_capsule(name := HOSTILE.replace("/", "") + '\nraise "', 0.02, 0.2, pos=(1, 0, 1), rpy=(1, 0, 0))
    scene.add_hinge("pivot", None, name, axis=(1, 0, 0), anchor=(1, 0.1, 1), damping=0.001)
    scene.add_push(name, 1e-9, every=1, duration=0.1)
    run = sv.simulate(scene, seconds=0.4)
    poses, code, _ = executed(run)
    assert poses == approx(poses_of(run)[-1], abs=1e-4)
    assert "# The pushes on" in code
    assert not any(isinstance(node, ast.Raise) for node in ast.walk(ast.parse(code)))


def test_switching_contact_off_leaves_the_model_as_it_is():
    run = sv.simulate(one_box(), seconds=0.2, enable_contact=False)
    poses, code, names = executed(run)
    assert poses == approx(poses_of(run)[-1])
    assert names["model"].shape_collision_group.numpy().all()
    assert "collision_group" not in code + run.settings.to_newton()


def test_a_body_keeps_a_value_that_was_set_to_the_default_on_purpose():
    scene = one_box(ground=False, linear_damping=0, settings={"linear_damping": 3})
    for name in "ab":
        scene.add_sphere(name, 0.1, pos=(len(scene.names), 0, 0))
    assert executed(sv.simulate(scene, seconds=DT))[2]["model"].steel.rigid_body_linear_damping.numpy().tolist() == [
        0,
        3,
        3,
    ]
    assert "rigid_body_linear_damping.fill_(0" in sv.Settings(linear_damping=0).to_newton()


def test_capacities_leave_room_unless_they_were_given():
    scene = sv.Scene()
    scene.add_ground()
    for place in np.ndindex(3, 3, 2):
        scene.add_box(str(place), (0.1, 0.1, 0.1), pos=np.add(place, 0.5) / 10)
    run = sv.simulate(scene, seconds=DT, row_watermark=True)
    exec(run.to_newton(), names := {})
    assert names["contacts"].rigid_contact_max >= 2 * run.row_watermarks["contact_high_water"]
    assert names["solver"].free_body_constraint_max >= 2 * run.row_watermarks["free_body_raw_high_water"]
    assert "rigid_contact_max=999" in sv.simulate(one_box(), seconds=DT, rigid_contact_max=999).to_newton()


def test_a_file_that_newton_cannot_import_is_written_out(tmp_path):
    (path := tmp_path / "a.xml").write_text((ROBOTS / "dampratio_servo.xml").read_text())
    run = sv.simulate(path, seconds=0.1)
    path.unlink()
    poses, code, _ = executed(run)
    assert (poses, "add_mjcf fails on its file" in code) == (approx(poses_of(run)[-1], abs=1e-5), True)


def assert_builder_gives_the_same_poses(scene, steps, **values):
    run = sv.simulate(scene, seconds=steps * DT, dt=DT, **values)
    model = scene.to_builder(**values).finalize()
    pipeline, solver = newton.CollisionPipeline(model), newton.solvers.SolverSteel(model, free_body_constraint_max=2048)
    assert (
        record_of(run).trajectory.poses.tobytes() == plain_loop(model, pipeline, solver, dt=DT, steps=steps).tobytes()
    )


@pytest.mark.parametrize("file", ["quadruped.urdf", "nv_ant.xml"])
def test_the_builder_gives_the_same_poses_bit_for_bit(file):
    scene = sv.Scene()
    scene.add_ground()
    scene.add_robot("robot", bundled(file), kp=200, kd=3)
    scene.edit("robot", friction=0.7)
    assert_builder_gives_the_same_poses(scene, 60, mass_scale=1.3, contact_gap=0.02)


def test_the_builder_has_each_worlds_draws():
    scene = sv.Scene(worlds=3)
    scene.add_ground()
    scene.add_box("box", (0.1, 0.2, 0.1), pos=(0, 0, 0.1), velocity=(1, 0, 0), spin=(3, 1, 0))
    for name, field, low, high in [("box", "mass", 1, 3), ("box", "friction", 0, 1), (None, "gravity", 5, 9)]:
        scene.randomize(name, field, low, high)
    scene.randomize("box", "position", (0, 0, 0), (0.1, 0.1, 0.1))
    assert_builder_gives_the_same_poses(scene, 60)


def test_what_a_builder_cannot_hold_is_said(lifting, caplog):
    lifting.to_builder()
    assert "A builder cannot hold targets, controls, forces and paths over time; gravity compensation." in caplog.text
