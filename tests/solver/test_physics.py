"""Runs against closed forms."""

from math import cos, radians, sin

import numpy as np
import pytest
from pytest import approx

import steelviz as sv
from tests.support import DT, G, one_box


def test_free_fall_is_symplectic_eulers():
    run = sv.simulate(one_box(ground=False, pos=(0, 0, 2), velocity=(1, 0, 0)), seconds=0.5)
    t = run.time
    assert t == approx(np.arange(121) * DT)
    assert run.velocity("box")[:, 2] == approx(-G * t, abs=1e-4)
    assert run.position("box")[:, 2] == approx(2 - G * t * (t + DT) / 2, abs=1e-4)
    assert run.position("box")[:, 0] == approx(t, abs=1e-5)
    assert run.energy() == approx(2 * G + 0.5 - G**2 * t * DT / 2, abs=1e-3)


def test_a_turned_box_spins_with_its_own_inertia():
    on_its_side = (sin(radians(45)), 0, 0, cos(radians(45)))  # Its y edge points up.
    scene = one_box(ground=False, size=(0.1, 0.2, 0.4), mass=3, quat_xyzw=on_its_side, spin=(0, 0, 2), pos=(1, 2, 3))
    run = sv.simulate(scene, seconds=0.5, gravity=(0, 0, 0), angular_damping=0)
    assert run.spin("box") == approx(np.tile([0, 0, 2], (121, 1)), abs=1e-4)
    assert run.position("box")[-1] == approx([1, 2, 3], abs=1e-5)
    assert run.energy("box") == approx(3 * (0.1**2 + 0.4**2) / 12 * 2**2 / 2, rel=1e-4)
    assert abs(run.orientation("box")[-1] @ on_its_side) == approx(cos(1 / 2), rel=1e-4)


@pytest.mark.parametrize(("box", "mass"), [({}, 1), ({"mass": 7}, 7), ({"density": 500}, 0.5)])
def test_the_ground_carries_a_boxs_weight(box, mass):
    run = sv.simulate(one_box(**box), seconds=0.3)
    assert run.contact_force("box")[-1] == approx([0, 0, mass * G], abs=1e-3 * mass)
    assert run.position("box")[-1, 2] == approx(0.05, abs=1e-5)


def test_contact_force_is_the_change_of_momentum_in_each_step():
    scene = one_box(pos=(0, 0, 0.1))
    scene.add_box("rider", (0.05, 0.05, 0.05), pos=(0, 0, 0.3), mass=1)
    run = sv.simulate(scene, seconds=0.4)
    for name in run.names:
        assert run.contact_force(name)[1:] == approx(np.diff(run.velocity(name), axis=0) / DT + [0, 0, G], abs=0.01)


@pytest.mark.parametrize(("friction_on", "mu"), [(True, 0.6), (False, 0)])
def test_a_box_slides_at_the_coulomb_rate(friction_on, mu):
    tilt = radians(35)
    gravity = (G * sin(tilt), 0, -G * cos(tilt))
    run = sv.simulate(one_box(friction=0.6), seconds=1, gravity=gravity, enable_friction=friction_on)
    assert run.velocity("box")[-1, 0] == approx(G * (sin(tilt) - mu * cos(tilt)), rel=0.01)


def test_without_contact_a_box_falls_through_the_ground():
    run = sv.simulate(one_box(), seconds=0.5, enable_contact=False)
    assert run.velocity("box")[-1, 2] == approx(-G * 0.5, rel=1e-4)


def test_a_bounce_keeps_its_share_of_the_speed():
    run = sv.simulate(one_box(pos=(0, 0, 0.06), velocity=(0, 0, -2), restitution=0.5), seconds=0.05, gravity=(0, 0, 0))
    assert run.velocity("box")[-1, 2] == approx(1, rel=0.01)


@pytest.mark.parametrize(("baumgarte", "dt"), [(0.2, DT), (0.05, DT), (0.2, DT / 2)])
def test_an_overlap_ejects_at_baumgarte_times_depth_over_dt(baumgarte, dt):
    run = sv.simulate(one_box(pos=(0, 0, 0.03)), seconds=3 * dt, baumgarte=baumgarte, dt=dt, iterations=100)
    assert run.velocity("box")[1, 2] == approx(baumgarte * 0.02 / dt, rel=1e-3)
    assert run.penetration() == approx(0.05 - run.position("box")[:, 2], abs=1e-6)


def test_a_body_overrides_the_scenes_cap():
    scene = one_box(pos=(0, 0, 0.03))
    scene.add_box("slow", (0.1, 0.1, 0.1), pos=(1, 0, 0.03), max_depenetration_velocity=0.1)
    scene.add_box("free", (0.1, 0.1, 0.1), pos=(2, 0, 0.03), max_depenetration_velocity="unbounded")
    run = sv.simulate(scene, seconds=0.01, max_depenetration_velocity=0.3, iterations=100)
    assert [run.velocity(name)[1, 2] for name in run.names] == approx([0.3, 0.1, 0.2 * 0.02 / DT], rel=1e-3)


def test_damping_and_speed_limits():
    scene = one_box(ground=False, velocity=(2, 0, 0), spin=(0, 0, 4))
    damped = sv.simulate(scene, seconds=0.5, gravity=(0, 0, 0), linear_damping=3, angular_damping=1)
    assert damped.velocity("box")[-1, 0] == approx(2 * (1 - 3 * DT) ** 120, rel=1e-3)
    assert damped.spin("box")[-1, 2] == approx(4 * (1 - DT) ** 120, rel=1e-3)
    limited = sv.simulate(scene, seconds=0.5, max_linear_velocity=0.5, max_angular_velocity=1, angular_damping=0)
    assert limited.velocity("box")[-1] == approx([0.5, 0, -0.5], abs=1e-3)
    assert limited.spin("box")[-1, 2] == approx(1, rel=1e-3)


def test_a_box_sleeps_after_the_quiet_time_and_is_still_carried(tmp_path):
    run = sv.simulate(one_box(), seconds=0.4, enable_sleeping=True, sleep_quiet_time=0.25)
    assert run.time[~run.awake("box")][0] == approx(0.25, abs=2 * DT)
    assert run.contact_force("box")[-1, 2] == approx(G, rel=1e-3)
    assert sv.load(run.save(tmp_path / "run.json")).variants[0].awake == [[1]] * 8 + [[0]] * 5
