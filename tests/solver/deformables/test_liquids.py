"""Liquids in cups."""

import contextlib
from math import pi, tan

import numpy as np
import pytest
from pytest import approx

import steelviz as sv
from steelviz_solver.engines.steel.deformables import liquids

pytestmark = pytest.mark.slow
FLOOR, INSIDE = 0.005, 0.025
AREA = 16 * tan(pi / 16) * INSIDE**2  # The cup has 16 flat staves.


def cup(radius=INSIDE, accuracy="default", **body):
    scene = sv.Scene(liquid_accuracy=accuracy)
    scene.add_ground()
    scene.add_open_cylinder("cup", radius + FLOOR, 0.07, pos=(0, 0, 0.035), **body)
    return scene


def level(run):
    return 2 * (run.position("water")[-1, 2] - FLOOR)


def test_a_pour_delivers_its_volume_stays_in_the_cup_and_settles_at_volume_over_area():
    scene = cup(static=True)
    scene.add_pour("water", 60e-6, (0, 0, 0.08), rate=1e-4)
    run = sv.simulate(scene, seconds=1.4)
    assert run.volume("water") == approx(np.minimum(1e-4 * run.time, 60e-6), abs=0.02 * 60e-6)
    assert np.array_equal(run.poured("water"), np.isfinite(run.points("water")).all(axis=-1))
    x, y, z = run.points("water")[-1].T
    is_inside = (np.hypot(x, y) < INSIDE + 0.001) & (z > FLOOR) & (z < 0.07)
    assert is_inside.mean() > 0.99
    assert run.leaked("water")[-1] < 0.01
    assert level(run) == approx(60e-6 / AREA, rel=0.15)
    assert run.health.findings == ()
    assert run.notes == ()


def test_a_turned_stream_flies_on_a_parabola():
    scene = sv.Scene()
    scene.add_pour("jet", 4e-6, (0, 0, 0), rate=4e-4, speed=1.0, rpy=(0, -pi / 2, 0))
    run = sv.simulate(scene, seconds=0.2)
    assert run.position("jet")[-1] == approx([0.195, 0, -9.81 * 0.195**2 / 2], abs=0.01)


@pytest.mark.parametrize("body", [{"kinematic": True}, {"friction": 0}], ids=["kinematic", "dynamic"])
def test_a_moving_cup_takes_its_liquid_along(body):
    scene = cup(**body)
    scene.add_liquid("water", (0.05, 0.05, 0.03), "cylinder", pos=(0, 0, 0.02))
    if "kinematic" in body:
        scene.set_path("cup", lambda t: (t**2 / 2, 0, 0.035))
    else:
        scene.set_force("cup", (0.42, 0, 0))  # A little more than friction holds.
    run = sv.simulate(scene, seconds=0.35)
    assert run.position("cup")[-1, 0] > 0.05
    assert run.position("water")[-1, 0] == approx(run.position("cup")[-1, 0], abs=0.004)
    assert level(run) == approx(run.volume("water")[-1] / AREA, rel=0.15)
    assert run.health.findings == ()


def test_a_build_warns_of_an_opening_that_is_too_narrow_until_the_accuracy_is_raised(caplog):
    counts = {}
    for accuracy in ("super", "default"):
        assert "too coarse" not in caplog.text
        scene = cup(0.011, accuracy, static=True)
        scene.add_pour("water", 5e-6, (0, 0, 0.08), rate=2e-5)
        counts[accuracy] = len(scene.build().state.points("water"))
    assert "too coarse for an opening of 22 mm in 'cup'" in caplog.text
    assert 'liquid_accuracy="super"' in caplog.text
    assert counts == {"super": round(5e-6 / 0.002**3), "default": round(5e-6 / (0.01 / 3) ** 3)}


def test_summing_tiles_once_changes_nothing(monkeypatch):
    scene = cup(static=True)
    scene.add_pour("water", 20e-6, (0, 0, 0.02), rate=4e-4)
    quick = sv.simulate(scene, seconds=0.06)
    monkeypatch.setattr(liquids, "summing_tiles_once", contextlib.nullcontext)
    np.testing.assert_array_equal(quick.position("water"), sv.simulate(scene, seconds=0.06).position("water"))
