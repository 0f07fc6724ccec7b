"""The checks for stretch, penetration and leaks. The other files here see that healthy scenes raise none."""

import pytest
from pytest import approx

import steelviz as sv
from steelviz_solver.core.errors import SceneError

pytestmark = pytest.mark.slow


def test_overloaded_cloth_is_stretched():
    scene = sv.Scene(cloth_accuracy="fast")
    scene.add_cloth("net", (0.3, 0.3), resolution=6, pinned="corners", mass=8, self_contact=False)
    run = sv.simulate(scene, seconds=0.5)
    (finding,) = run.health.findings
    assert (finding.symptom, finding.body, finding.lesson) == ("stretch", "net", 50)
    assert 10 < finding.value <= 100 * run.stretch("net").max()


def test_cloth_that_starts_in_the_ground_penetrates():
    scene = sv.Scene()
    scene.add_ground()
    scene.add_cloth("rug", (0.1, 0.1), pos=(0, 0, -0.005), resolution=2, self_contact=False)
    run = sv.simulate(scene, seconds=0.1)
    (finding,) = run.health.findings
    assert (finding.symptom, finding.time, finding.value) == ("penetration", 0, approx(0.005))
    assert run.penetration("rug")[0] == approx(0.005)
    with pytest.raises(SceneError, match="starts 5 mm inside"):
        sv.simulate(scene, seconds=0.1, sanity_check=True)


def test_a_fast_jet_leaks_through_a_thin_plate():
    scene = sv.Scene()
    scene.add_box("plate", (0.3, 0.3, 0.002), static=True)
    scene.add_pour("jet", 1e-5, (0, 0, 0.1), rate=3e-4, speed=3)
    run = sv.simulate(scene, seconds=0.1)
    below = (run.points("jet")[-1, :, 2] < 0).mean()
    assert below > 0.1
    assert run.leaked("jet")[-1] == approx(below, abs=0.02)
    assert "leak" in run.health.symptoms
    assert sv.simulate(scene, seconds=0.06, dt=1 / 960).leaked("jet")[-1] < 0.01


def test_what_runs_over_an_edge_has_not_leaked():
    scene = sv.Scene()
    scene.add_box("plate", (0.03, 0.03, 0.004), static=True)
    scene.add_liquid("water", (0.03, 0.03, 0.02), pos=(0, 0, 0.013))
    run = sv.simulate(scene, seconds=0.25)
    assert (run.points("water")[-1, :, 2] < -0.002).mean() > 0.3
    assert run.health.findings == ()
