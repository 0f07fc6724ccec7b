"""Textbook motion, on every engine."""

from math import cos, pi, radians, sin, sqrt

import numpy as np
import pytest
import trimesh
from pytest import approx

import steelviz as sv
from steelviz_solver.core.rotations import rotate
from steelviz_solver.results.run_readings import record_of
from steelviz_solver.scene.base import contents_of
from tests.support import DT, ENGINES, OTHER_ENGINES, G, one_box

# Steel's keys, which each engine translates. Jolt's own default is to damp every body.
UNDAMPED = {"linear_damping": 0, "angular_damping": 0, "enable_sleeping": False, "enable_joint_limits": True}
on_all = pytest.mark.parametrize("engine", ENGINES)
on_others = pytest.mark.parametrize("engine", OTHER_ENGINES)


# For where an engine's default effort leaves an error: Rapier's in a drive, and Jolt's in a limit.
CONVERGED = {
    "rapier": {"num_internal_pgs_iterations": 100},
    "jolt": {"mNumPositionSteps": 100},
    "mujoco": {},
}


def simulate(scene, engine, seconds, **more):
    return sv.simulate(scene, UNDAMPED, seconds=seconds, engine=engine, **more)


def bob(joint="hinge", *, degrees=0.0, **keywords):
    """A 1 kg ball of radius 5 cm, half a metre from a pivot at the origin."""
    scene = sv.Scene()
    angle = radians(degrees)
    scene.add_sphere("bob", 0.05, pos=(0.5 * sin(angle), 0, -0.5 * cos(angle)), mass=1)
    if joint == "hinge":
        scene.add_hinge("pivot", None, "bob", axis=(0, 1, 0), anchor=(0, 0, 0), **keywords)
    else:
        scene.add_ball_joint("pivot", None, "bob", anchor=(0, 0, 0), **keywords)
    return scene


@on_all
def test_free_fall(engine):
    run = simulate(one_box(ground=False, pos=(0, 0, 0), velocity=(1, 0, 2)), engine, 1)
    assert run.velocity("box")[-1] == approx((1, 0, 2 - G), abs=1e-3)
    # A first-order step falls g t dt / 2 too far, and Rapier's are its substeps.
    step = DT / 4 if engine == "rapier" else DT
    assert run.position("box")[-1] == approx((1, 0, 2 - G / 2 - G * step / 2), abs=1e-3)


@on_all
@pytest.mark.parametrize("degrees", [20, 40])
def test_a_block_on_a_ramp_holds_or_slides_at_the_coulomb_rate(engine, degrees):
    slope = radians(degrees)
    scene = one_box(size=(0.2, 0.2, 0.05), pos=(0, 0, 0.025), friction=0.5)
    run = simulate(scene, engine, 1, gravity=(G * sin(slope), 0, -G * cos(slope)))
    rate = max(0, G * (sin(slope) - 0.5 * cos(slope)))
    assert run.position("box")[-1, 0] == approx(rate / 2, rel=0.015, abs=0.002)


@on_all
@pytest.mark.parametrize("joint", ["hinge", "ball"])
def test_a_pendulums_period(engine, joint):
    run = simulate(bob(joint, degrees=10), engine, 3)
    x = run.position("bob")[:, 0]
    before = np.flatnonzero(np.diff(np.sign(x)))
    crossings = run.time[before] + DT * x[before] / (x[before] - x[before + 1])
    period = 2 * pi * sqrt((0.5**2 + 0.4 * 0.05**2) / (G * 0.5)) * (1 + radians(10) ** 2 / 16)
    assert 2 * np.diff(crossings).mean() == approx(period, rel=0.002)


@on_all
@pytest.mark.parametrize(("ground", "box"), [(0.2, 0.8), (0.8, 0.2)])
def test_each_engine_mixes_friction_by_its_own_rule(engine, ground, box):
    scene = sv.Scene()
    scene.add_ground(friction=ground)
    scene.add_box("box", size=(0.3, 0.3, 0.04), pos=(0, 0, 0.02), velocity=(2, 0, 0), friction=box)
    mixed = {"steel": 0.5, "rapier": 0.5, "jolt": 0.4, "mujoco": 0.8}[engine]
    run = simulate(scene, engine, 0.7)
    assert run.position("box")[-1, 0] == approx(2**2 / (2 * mixed * G), rel=0.04)
    assert any("mixes the friction" in note for note in run.notes) == (mixed != 0.5)


@on_others
def test_a_body_of_two_materials_slides_on_the_one_that_touches(engine):
    scene = one_box(size=(0.3, 0.3, 0.04), pos=(0, 0, 0.02), velocity=(2, 0, 0), friction=0.5)
    box = contents_of(scene).bodies["box"]
    lid = box.geoms[0].but(pose=(0, 0, 0.04, 0, 0, 0, 1), friction=2.0, density=1.0)
    contents_of(scene).bodies["box"] = box.but(geoms=(lid, *box.geoms))
    assert simulate(scene, engine, 0.7).position("box")[-1, 0] == approx(2**2 / (2 * 0.5 * G), rel=0.04)


@on_others
def test_every_shape_rests_at_its_height_with_steels_mass_and_inertia(engine):
    scene, wedge = sv.Scene(), trimesh.creation.box((0.2, 0.1, 0.08))
    scene.add_ground(z=1)
    scene.add_box("box", size=(0.1, 0.2, 0.06), pos=(0, 0, 1.04))
    scene.add_sphere("sphere", 0.04, pos=(1, 0, 1.05), material="cardboard")
    scene.add_capsule("capsule", 0.03, 0.2, pos=(2, 0, 1.04), rpy=(pi / 2, 0, 0))
    scene.add_cylinder("cylinder", 0.08, 0.1, pos=(3, 0, 1.06))
    scene.add_cone("cone", 0.08, 0.12, pos=(4, 0, 1.07))
    scene.add_ellipsoid("ellipsoid", (0.1, 0.08, 0.03), pos=(5, 0, 1.04))
    scene.add_mesh("mesh", vertices=np.add(wedge.vertices, (0.05, 0, 0.01)), faces=wedge.faces, pos=(6, 0, 1.04))
    scene.add_open_box("bin", (0.2, 0.2, 0.1), thickness=0.02, pos=(7, 0, 1.06))
    scene.add_box("table", size=(0.4, 0.2, 0.4), pos=(8, 0, 1.1), rpy=(pi / 2, 0, 0), static=True)
    scene.add_sphere("on table", 0.04, pos=(8, 0, 1.25))
    run = simulate(scene, engine, 0.6, **({"mPenetrationSlop": 0} if engine == "jolt" else {}))
    heights = [0.03, 0.04, 0.03, 0.05, 0.06, 0.03, 0.03, 0.05, 0.24]
    assert [run.position(name)[-1, 2] - 1 for name in run.names] == approx(heights, abs=1e-3)
    weights = [run.contact_force(name)[-20:, 2].mean() / run.mass(name) for name in run.names]
    assert weights == approx([G] * 9, rel=0.02)
    steel = sv.simulate(scene, seconds=DT)._layout
    for field in ("mass", "center_of_mass", "inertia"):
        assert getattr(record_of(run).layout, field) == approx(getattr(steel, field), rel=1e-3, abs=1e-7)
    assert [(shape.b, shape.t) for shape in record_of(run).layout.shapes()] == [
        (shape.b, shape.t) for shape in steel.shapes()
    ]


@on_others
def test_a_ball_bounces_to_the_square_of_its_restitution(engine):
    scene = sv.Scene()
    scene.add_ground(restitution=0.7)
    scene.add_sphere("ball", 0.1, pos=(0, 0, 1.1), restitution=0.9)
    run = simulate(scene, engine, 1.0, dt=1 / 1000)
    assert run.position("ball")[run.time > 0.55, 2].max() - 0.1 == approx(
        (0.9 if engine == "jolt" else 0.8) ** 2, rel=0.05
    )


@on_others
def test_a_turned_body_keeps_its_start_velocities_and_obeys_a_wrench(engine):
    scene = one_box(ground=False, rpy=(0.3, 0.5, 0.7), velocity=(1, 2, 3), spin=(0, 0, 2))
    scene.set_force("box", (2, 0, 0), torque=(0, 0, 0.01))
    run = simulate(scene, engine, 0.5, gravity=(0, 0, 0))
    assert run.velocity("box")[-1] == approx((2, 2, 3), abs=1e-3)
    assert run.spin("box")[-1] == approx((0, 0, 2 + 0.01 * 0.5 / (0.1**2 / 6)), abs=1e-2)


@on_others
def test_a_kinematic_tray_follows_its_path_and_drags_its_load(engine):
    scene = sv.Scene()
    scene.add_ground()
    scene.add_box("tray", size=(1, 1, 0.1), pos=(0, 0, 0.04), kinematic=True)
    scene.add_box("load", size=(0.1, 0.1, 0.05), pos=(0, 0, 0.115))
    scene.set_path("tray", lambda t: (t**2, 0, 0.04), seconds=1, rate=240)
    run = simulate(scene, engine, 1)
    assert run.contact_force("load")[100:] == approx(np.tile((0.5 * 2, 0, 0.5 * G), (141, 1)), abs=0.05)
    assert run.position("tray")[-1] == approx((1, 0, 0.04), abs=1e-4)
    assert run.position("load")[-1] == approx((1, 0, 0.115), abs=5e-3)


@on_others
@pytest.mark.parametrize("limits", [(-0.3, 0.3), (0.2, 4.0)])
def test_a_hinge_stops_at_its_limit(engine, limits):
    run = simulate(bob(limits=limits, kd=1), engine, 1.5, gravity=(G, 0, -1), **CONVERGED[engine])
    assert run.joint_position("pivot")[-1] == approx(limits[0], abs=0.01)


@on_others
def test_a_hinges_drive_and_gravity_balance(engine):
    run = simulate(bob(kp=50, kd=5, target=1.0), engine, 2, **CONVERGED[engine])
    angle = run.joint_position("pivot")[-1]
    assert 50 * (1 - angle) == approx(0.5 * G * sin(angle), rel=0.02)
    assert run.joint_force("pivot")[-1] == approx(0.5 * G * sin(angle), rel=0.01)
    assert run.position("bob")[-1] == approx((-0.5 * sin(angle), 0, -0.5 * cos(angle)), abs=1e-3)


@on_others
def test_a_drive_keeps_to_its_effort_limit(engine):
    run = simulate(bob(kp=500, kd=1, target=3.0, effort_limit=0.5), engine, 0.5, gravity=(0, 0, 0))
    assert run.joint_velocity("pivot")[-1] == approx(0.5 * 0.5 / 0.251, rel=0.02)


@on_others
def test_a_hinge_counts_whole_turns(engine):
    run = simulate(bob(velocity=4), engine, 2, gravity=(0, 0, 0))
    assert run.joint_position("pivot")[-1] == approx(np.trapezoid(run.joint_velocity("pivot"), run.time), rel=0.01)
    assert run.joint_position("pivot")[-1] > 2 * pi
    assert run.joint_velocity("pivot")[0] == approx(4)


@on_others
def test_a_slider_follows_its_drive_as_far_as_its_limit(engine):
    scene = one_box(ground=False, rpy=(0.2, 0.3, 0.4))
    scene.add_slider("lift", None, "box", axis=(0, 0, 1), kp=400, kd=40, limits=(-0.1, 0.3))
    scene.set_target("lift", {0: 0.2, 1: 0.2, 1.1: -0.12})
    run = simulate(scene, engine, 2)
    assert run.joint_position("lift")[[240, -1]] == approx([0.2 - G / 400, -0.1], abs=1e-3)
    assert run.position("box")[-1] == approx((0, 0, -0.05), abs=1e-3)


@on_others
@pytest.mark.parametrize("axis", range(3))
def test_a_ball_joint_is_driven_and_limited_about_each_axis(engine, axis):
    name, unit = f"pivot/{'xyz'[axis]}", np.eye(3)[axis]
    for limits, reached in (((-1, 1), 0.5), ((-0.2, 0.3), 0.3)):
        scene = one_box(ground=False, size=(0.5, 0.5, 0.5), mass=10, rpy=(0.4, 0, 0.2))
        scene.add_ball_joint("pivot", None, "box", kp=20, kd=6, target=0.5 * unit, limits=limits)
        run = simulate(scene, engine, 2)
        assert run.joint_position(name)[-1] == approx(reached, abs=0.01)
        assert run.joint_position("pivot")[-1] == approx(reached * unit, abs=0.01)


@on_others
def test_a_fixed_joint_carries_its_childs_weight_and_the_two_do_not_collide(engine):
    scene = one_box(ground=False, pos=(0, 0, 1), static=True)
    scene.add_box("arm", size=(0.4, 0.05, 0.05), pos=(0.2, 0, 1), rpy=(0.5, 0, 0), mass=2)
    scene.add_fixed_joint("weld", "box", "arm", anchor=(0, 0, 1))
    run = simulate(scene, engine, 0.5)
    assert run.position("arm")[-1] == approx((0.2, 0, 1), abs=1e-3)
    assert run.joint_force("weld")[-1] == approx((0, 0, 2 * G, 0, -2 * G * 0.2, 0), abs=0.05)
    assert run.penetration().max() == 0


@on_others
def test_a_chain_of_joints_starts_and_swings_as_on_steel(engine):
    scene = bob(degrees=30, velocity=1)
    scene.add_box("lower", size=(0.1, 0.2, 0.3), pos=(0.3, 0.1, -0.8), rpy=(0.1, 0.2, 0.3), mass=1)
    scene.add_ball_joint("knee", "bob", "lower", anchor=(0.25, 0, -0.5), velocity=(0.5, -1, 2))
    steel, run = (simulate(scene, each, 0.2, dt=1 / 2000) for each in ("steel", engine))
    for reading, name in [("position", "lower"), ("velocity", "lower"), ("joint_position", "knee")]:
        assert getattr(run, reading)(name)[[0, -1]] == approx(getattr(steel, reading)(name)[[0, -1]], abs=0.02)
    assert run.joint_velocity("knee")[0] == approx((0.5, -1, 2), abs=1e-5)
    assert rotate(run.orientation("lower")[0], (0, 0, 1)) == approx(rotate(steel.orientation("lower")[0], (0, 0, 1)))
