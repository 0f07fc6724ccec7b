"""Scenes that go wrong, with the figures that plain Newton gives for them over 2 s."""

from math import cos, radians, sin, sqrt

import numpy as np
import pytest
from pytest import approx

import steelviz as sv
from tests.support import SCENES, G


def run(name, seconds=2, **settings):
    return sv.simulate(SCENES / f"{name}.xml", seconds=seconds, **settings)


def travel(run, body):
    return np.linalg.norm(run.position(body)[-1] - run.position(body)[0])


def test_wedged():
    wedged = run("wedged")
    assert np.linalg.norm(wedged.velocity("box"), axis=1).max() == approx(0.72, abs=0.005)
    assert travel(wedged, "box") == approx(0.054, abs=0.0005)
    for fix in ({"max_depenetration_velocity": 0.1}, {"velocity_iterations": 1}, {"baumgarte": 0.05}):
        assert travel(run("wedged", **fix), "box") == approx(0.015, abs=0.001)
    assert travel(run("wedged", dt=1 / 960), "box") > 0.1


def test_mass_ratio():
    long = run("mass_ratio", seconds=6)
    assert long.penetration()[long.time <= 2].max() == approx(0.020, abs=0.001)
    assert long.position("heavy")[-1, 2] < 0.2
    for fix in ({"iterations": 100}, {"dt": 1 / 960}):
        fixed = run("mass_ratio", **fix)
        assert fixed.penetration()[-1] < 0.001
        assert fixed.position("heavy")[-1, 2] == approx(0.3, abs=0.002)


def test_grasp():
    dropped = run("grasp")
    assert dropped.settings.dt == 1 / 60
    assert dropped.penetration("part").max() == approx(0.028, abs=0.0005)
    assert dropped.position("part")[-1, 2] < 0.05
    for fix in ({"iterations": 64}, {"dt": 1 / 240}):
        assert run("grasp", **fix).position("part")[-1, 2] == approx(0.2, abs=0.002)


def test_thin_wall():
    through = run("thin_wall", contact_gap=0.005)
    assert through.position("ball")[-1, 0] > 1
    assert through.penetration()[through.time < 0.2].max() == 0
    for fix in ({}, {"contact_gap": 0.025}, {"contact_gap": 0.005, "dt": 1 / 960}):
        assert run("thin_wall", **fix).position("ball")[:, 0].max() < 0


def test_pile():
    with pytest.warns(sv.OverflowWarning):
        short = run("pile_12", free_body_constraint_max=512, row_watermark=True)
    assert short.row_watermarks["free_body_raw_high_water"] == 630
    assert short.penetration().max() == approx(0.0031, abs=0.0001)
    for fix in ({}, {"free_body_constraint_max": 1024}, {"free_body_constraint_max": 512, "contact_gap": 0.01}):
        assert not run("pile_12", **fix).overflow


def test_sleep_roll():
    frozen = run("sleep_roll", enable_sleeping=True)
    assert frozen.time[~frozen.awake("ball")][0] == approx(0.5, abs=0.01)
    assert travel(frozen, "ball") == approx(0.015, abs=0.0005)
    assert travel(run("sleep_roll", enable_sleeping=True, sleep_linear_threshold=0.005), "ball") == approx(
        0.059, abs=0.0005
    )


def test_ramp():
    rate = np.linalg.norm(run("ramp", seconds=1).velocity("block")[-1])
    assert rate == approx(0.805, abs=0.002)
    assert rate == approx(G * (sin(radians(35)) - 0.6 * cos(radians(35))), rel=0.005)
    assert travel(run("ramp", contact_friction_scale=1.2), "block") < 0.001


def test_the_healthy_ones():
    rest, swing = run("ok_rest"), run("ok_pendulum")
    assert travel(rest, "box") < 1e-5
    assert np.abs(swing.joint_velocity("pivot")).max() == approx(sqrt(2 * G * 0.5 * 0.5 / 0.25036), rel=0.005)
    assert rest.notes == swing.notes == ()
