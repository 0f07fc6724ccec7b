"""Rods against beam theory."""

from math import pi

import numpy as np
import pytest
from pytest import approx

import steelviz as sv

pytestmark = pytest.mark.slow
G, LENGTH, RADIUS = 9.81, 0.4, 0.003
AREA, SECOND_MOMENT = pi * RADIUS**2, pi * RADIUS**4 / 4
STEEL, PLASTIC = (7850, 200e9), (1050, 2e9)  # Density, and Young's modulus.


def beam(material="plastic", *, clamp="start", scene=None, **rod):
    scene = scene or sv.Scene()
    scene.add_rod("rod", length=LENGTH, radius=RADIUS, pos=(0, 0, 1), material=material, clamp=clamp, **rod)
    return scene


def sag_of(scene):
    run = sv.simulate(scene, seconds=2)
    assert run.health.findings == ()
    return 1 - run.centerline("rod")[-1, :, 2]


def cantilever_sag(density, modulus):
    return density * AREA * G * LENGTH**4 / (8 * modulus * SECOND_MOMENT)


@pytest.mark.parametrize(("material", "constants"), [("steel", STEEL), ("plastic", PLASTIC)])
def test_a_cantilever_sags_as_beam_theory_says(material, constants):
    assert sag_of(beam(material))[-1] == approx(cantilever_sag(*constants), rel=0.01)


def test_a_rod_that_is_clamped_at_its_end_sags_at_its_start():
    assert sag_of(beam(clamp="end"))[[0, -1]] == approx([cantilever_sag(*PLASTIC), 0], rel=0.01, abs=1e-6)


def test_a_rod_between_two_clamps_sags_a_48th_as_far():
    sag = sag_of(beam(clamp="both"))
    assert sag[[0, 8, -1]] == approx([0, cantilever_sag(*PLASTIC) / 48, 0], rel=0.05, abs=2e-6)


def test_a_mass_replaces_the_materials():
    assert sag_of(beam(mass=2000 * AREA * LENGTH))[-1] == approx(cantilever_sag(2000, 2e9), rel=0.01)


@pytest.mark.parametrize("poisson_ratio", [0.0, 0.45])
def test_a_torque_twists_it_by_tl_over_gj(poisson_ratio):
    scene = sv.Scene({"gravity": (0, 0, 0)})
    scene.add_material("own", youngs_modulus=1e9, poisson_ratio=poisson_ratio)
    beam("own", scene=scene).set_force("rod/15", (0, 0, 0), torque=(0.02, 0, 0))
    middles = (np.arange(16) + 0.5) * LENGTH / 16
    rigidity = 1e9 / (2 + 2 * poisson_ratio) * 2 * SECOND_MOMENT
    assert sv.simulate(scene, seconds=0.3).twist("rod")[-1] == approx(0.02 * middles / rigidity, rel=0.01)


def test_a_curved_rod_keeps_the_shape_of_its_points_in_every_world():
    angles = np.linspace(0, 5, 21)
    helix = np.column_stack([0.1 * np.cos(angles), 0.1 * np.sin(angles), 0.02 * angles])
    scene = sv.Scene({"gravity": (0, 0, 0)}, worlds=2)
    scene.add_rod("coil", helix, clamp="start")
    run = sv.simulate(scene, seconds=0.1)
    assert run.centerline("coil", "all")[-1] == approx(np.array([helix, helix]), abs=1e-5)
    assert run.twist("coil", 1) == approx(0, abs=1e-4)


def test_a_cable_hangs_over_a_peg_and_is_healthy():
    scene = sv.Scene()
    scene.add_ground()
    scene.add_cylinder("peg", 0.03, 0.2, pos=(0.3, 0, 0.2), rpy=(pi / 2, 0, 0), static=True)
    scene.add_rod("cable", length=0.6, radius=0.004, pos=(0, 0, 0.24))
    run = sv.simulate(scene, seconds=2)
    assert run.centerline("cable")[-1, :, 2].max() == approx(0.234, abs=0.008)
    assert run.centerline("cable")[-1, [0, -1], 2].max() < 0.02
    assert run.health.findings == ()


def test_a_rod_carries_a_weight_at_its_tip():
    scene = beam("steel")
    scene.add_sphere("weight", 0.01, pos=(LENGTH, 0, 1), mass=0.2)
    scene.add_fixed_joint("tie", "rod/15", "weight")
    by_weight = 0.2 * G * LENGTH**3 / (3 * STEEL[1] * SECOND_MOMENT)
    assert sag_of(scene)[-1] == approx(by_weight + cantilever_sag(*STEEL), rel=0.01)
