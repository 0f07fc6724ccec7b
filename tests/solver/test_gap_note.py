"""The note that the default contact gap makes a run slow."""

import itertools

import pytest

import steelviz as sv


def spaced_boxes(spacing, **keywords):
    scene = sv.Scene()
    scene.add_ground()
    for x, y in itertools.product(range(5), repeat=2):
        scene.add_box(f"box_{x}_{y}", (0.04,) * 3, pos=(x * spacing, y * spacing, 0.02), **keywords)
    return scene


def gap_notes(run):
    return [note for note in run.notes if "default contact gap" in note]


def test_the_note_gives_the_smaller_gap_and_the_speed_that_it_stops():
    (note,) = gap_notes(sv.simulate(spaced_boxes(0.07), seconds=0.02, dt=0.005))
    assert "contact_gap=0.01" in note
    assert "up to 4 m/s" in note  # The two shapes' gaps in one step.


def test_the_smaller_gap_does_stop_that_speed():
    scene = sv.Scene()
    scene.add_ground()
    for number in range(8):
        scene.add_sphere(f"ball_{number}", 0.02, pos=(number, 0, 0.1 + number * 0.0025), velocity=(0, 0, -4))
    run = sv.simulate(scene, seconds=0.05, dt=0.005, gravity=(0, 0, 0), contact_gap=0.01)
    assert run.penetration().max() < 1e-4


@pytest.mark.parametrize(
    ("scene", "values"),
    [
        (spaced_boxes(0.5), {}),
        (spaced_boxes(0.07), {"contact_gap": 0.1}),
        (spaced_boxes(0.07), {"contact_gap_relative": 0.3}),
        (spaced_boxes(0.07, contact_gap=0.1), {}),
    ],
    ids=["far apart", "set", "set as a share", "the shapes' own"],
)
def test_there_is_none_if_the_default_gap_is_not_the_cause(scene, values):
    assert gap_notes(sv.simulate(scene, seconds=0.02, **values)) == []


def test_the_counts_start_again_with_the_run():
    sim = spaced_boxes(0.07).build()
    sim.step(steps=40)
    sim.reset()
    assert gap_notes(sim.run) == []
    sim.step(steps=5)
    assert gap_notes(sim.run) == gap_notes(sv.simulate(spaced_boxes(0.07), seconds=5 / 240))
