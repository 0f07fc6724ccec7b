"""Cloth and soft bodies, alone and with rigid bodies."""

import numpy as np
import pytest
import trimesh
from pytest import approx

import steelviz as sv

pytestmark = pytest.mark.slow
G = 9.81


def distances(run, name, points):
    """From each of `points` to each triangle of a cloth, at the end."""
    triangles = run.points(name)[-1][run.triangles(name)].astype(float)
    each = np.repeat(points, len(triangles), axis=0)
    nearest = trimesh.triangles.closest_point(np.tile(triangles, (len(points), 1, 1)), each)
    return np.linalg.norm(nearest - each, axis=1).reshape(len(points), -1)


def test_draped_cloth_stays_outside_a_sphere_and_stretches_less_at_each_accuracy():
    stretches = []
    for accuracy, deepest_cut in {"fast": 0.0007, "default": 0.0003, "super": 0.0001}.items():  # As the manual says.
        scene = sv.Scene(cloth_accuracy=accuracy)
        scene.add_sphere("ball", 0.08, static=True)
        scene.add_cloth("towel", (0.4, 0.4), pos=(0, 0, 0.085), resolution=12, self_contact=False)
        run = sv.simulate(scene, seconds=0.8)
        assert np.linalg.norm(run.points("towel"), axis=-1).min() > 0.08
        faces = run.points("towel")[:, run.triangles("towel")].reshape(-1, 3, 3).astype(float)
        nearest = np.linalg.norm(trimesh.triangles.closest_point(faces, np.zeros((len(faces), 3))), axis=1)
        clearance = nearest.reshape(len(run.points("towel")), -1).min(axis=1) - 0.08
        assert clearance.min() > -deepest_cut  # While it jerks taut.
        assert clearance[round(0.75 / run.settings.dt) :].min() > 0
        assert run.points("towel")[-1, :, 2].min() < -0.05
        assert run.health.findings == ()
        stretches.append(run.stretch("towel").mean())
    assert stretches[0] > 1.2 * stretches[1] > 1.2**2 * stretches[2]


@pytest.mark.parametrize("self_contact", [True, False])
def test_folded_layers_stay_apart_only_with_self_contact(self_contact):
    scene = sv.Scene()
    scene.add_ground()
    scene.add_material("limp", like="cotton", youngs_modulus=3e4)
    strip = {"resolution": (24, 2), "thickness": 0.002, "material": "limp", "self_contact": self_contact}
    scene.add_cloth("strip", (0.4, 0.05), pos=(0, 0, 0.21), rpy=(0, 1.5, 0), **strip)
    run = sv.simulate(scene, seconds=0.6)
    rows = np.arange(25 * 3) // 3
    is_far_along = np.abs(rows[:, None] - rows[run.triangles("strip")].mean(axis=1)) > 2
    gap = distances(run, "strip", run.points("strip")[-1])[is_far_along].min()
    assert 0.0015 < gap < 0.0025 if self_contact else gap < 0.0005


def test_a_hanging_strip_lengthens_by_rho_g_l_squared_over_2e_and_its_pins_stay():
    scene = sv.Scene(cloth_accuracy="super")
    scene.add_material("knit", youngs_modulus=2e4, poisson_ratio=0, density=300)
    strip = {"resolution": (8, 1), "material": "knit", "self_contact": False}
    scene.add_cloth("strip", (0.4, 0.05), rpy=(0, np.pi / 2, 0), pinned="-x", **strip)
    heights = sv.simulate(scene, seconds=1.5).points("strip")[..., 2]
    assert (heights[:, :2] == heights[0, :2]).all()
    assert -0.2 - heights[120:, -2:].mean() == approx(300 * G * 0.4**2 / (2 * 2e4), rel=0.05)


@pytest.mark.parametrize("mass", [0.003, 0.1])
def test_a_pinned_cloth_carries_a_ball(mass):
    scene = sv.Scene()
    scene.add_cloth("hammock", (0.3, 0.3), resolution=6, pinned="corners", self_contact=False)
    scene.add_sphere("ball", 0.03, pos=(0, 0, 0.031), mass=mass)
    run = sv.simulate(scene, seconds=1)
    assert run.position("ball")[:, 2].min() > -0.04
    assert run.contact_force("ball")[1:, 2].mean() == approx(mass * G, rel=0.05)
    assert run.health.findings == ()


def test_a_kinematic_tray_carries_a_cloth_along():
    scene = sv.Scene()
    scene.add_box("tray", (0.5, 0.5, 0.02), pos=(0, 0, -0.01), kinematic=True, velocity=(0.2, 0, 0.1))
    scene.add_cloth("napkin", (0.1, 0.1), pos=(0, 0, 0.001), resolution=4, self_contact=False, mass=0.01)
    run = sv.simulate(scene, seconds=0.3)
    assert run.velocity("napkin")[-1] == approx([0.2, 0, 0.1], abs=0.002)
    assert run.energy()[-1] == approx(0.01 * (0.05 / 2 + G * 0.0305), rel=0.02)


def test_a_cloth_hangs_on_a_rod():
    scene = sv.Scene()
    scene.add_rod("rail", length=0.3, pos=(0.005, -0.15, 0), direction=(0, 1, 0), material="steel", clamp="start")
    scene.add_cloth("towel", (0.3, 0.1), pos=(0, 0, 0.007), resolution=10, self_contact=False)
    run = sv.simulate(scene, seconds=0.4)
    heights = run.points("towel")[..., 2]
    assert heights[-1].max() > 0.005
    assert heights.min() < -0.1
    assert run.health.findings == ()


@pytest.mark.parametrize(("friction", "slides"), [(0.1, True), (0.9, False)])
def test_friction_holds_cloth_on_a_slope(friction, slides):
    scene = sv.Scene({"gravity": (G * np.sin(0.35), 0, -G * np.cos(0.35))})
    scene.add_ground(friction=0.1)
    scene.add_cloth("napkin", (0.1, 0.1), pos=(0, 0, 0.0005), resolution=4, friction=friction, self_contact=False)
    assert (sv.simulate(scene, seconds=0.3).position("napkin")[-1, 0] > 0.02) == slides


@pytest.mark.parametrize("accuracy", ["fast", "default", "super"])
def test_sliding_cloth_slows_at_mu_g_with_the_mean_friction(accuracy):
    scene = sv.Scene(cloth_accuracy=accuracy)
    scene.add_ground(friction=0.2)
    thrown = {"pos": (0, 0, 0.0005), "velocity": (1, 0, 0), "friction": 0.4}
    scene.add_cloth("napkin", (0.1, 0.1), resolution=4, self_contact=False, **thrown)
    assert 1 - sv.simulate(scene, seconds=0.1).velocity("napkin")[-1, 0] == approx(0.3 * G * 0.1, rel=0.1)


@pytest.mark.parametrize(("material", "modulus", "load"), [("foam", 1e5, 2.0), ("rubber", 1e6, 20.0)])
def test_a_soft_cube_gives_under_a_load_as_hooke_says(material, modulus, load):
    scene = sv.Scene()
    scene.add_ground()
    scene.add_box("cube", (0.1, 0.1, 0.1), pos=(0, 0, 0.05), material=material, rigid=False)
    scene.add_box("load", (0.14, 0.14, 0.02), pos=(0, 0, 0.11), mass=load)
    run = sv.simulate(scene, seconds=0.6)
    hooke = (load + run.mass("cube") / 2) * G * 0.1 / (modulus * 0.1**2)
    assert 0.11 - run.position("load")[48:, 2].mean() == approx(hooke, rel=0.2)
    assert run.health.findings == ()


def test_a_soft_ball_and_a_rigid_one_keep_their_momentum():
    scene = sv.Scene({"gravity": (0, 0, 0)})
    scene.add_sphere("soft", 0.05, material="foam", rigid=False, mass=0.3)
    scene.add_sphere("hard", 0.03, pos=(-0.085, 0, 0), velocity=(1, 0, 0), mass=0.1)
    run = sv.simulate(scene, seconds=0.1)
    assert run.volume("soft")[0] == approx(4 / 3 * np.pi * 0.05**3, rel=1e-4)
    assert run.velocity("hard")[-1, 0] < 0.25
    assert 0.3 * run.velocity("soft")[-1, 0] + 0.1 * run.velocity("hard")[-1, 0] == approx(0.1, rel=0.1)


def test_a_soft_body_falls_freely_a_metre_from_the_origin():
    scene = sv.Scene()
    scene.add_box("cube", (0.1, 0.1, 0.1), pos=(0, 0, 1), material="rubber", rigid=False)
    assert sv.simulate(scene, seconds=0.1).velocity("cube")[-1] == approx([0, 0, -G * 0.1], abs=0.04)


def test_a_cloth_lies_on_a_soft_body():
    scene = sv.Scene()
    scene.add_ground()
    scene.add_material("sponge", like="foam", youngs_modulus=5e3)
    scene.add_box("sponge", (0.1, 0.1, 0.05), pos=(0, 0, 0.025), material="sponge", rigid=False)
    scene.add_cloth("napkin", (0.08, 0.08), pos=(0, 0, 0.06), resolution=4, friction=0.9)
    assert sv.simulate(scene, seconds=0.2).position("napkin")[-1, 2] == approx(0.0505, abs=0.001)
