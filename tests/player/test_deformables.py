"""Cloth, rods and liquids in a real browser."""

import numpy as np
import pytest

import steelviz as sv
from tests.pictures import coloured, pixels, scrub_to

pytestmark = pytest.mark.slow


@pytest.fixture
def replay_of(tmp_path):
    return lambda scene, seconds=0.04: sv.load(sv.simulate(scene, seconds=seconds).save(tmp_path / "run.json"))


def picture_at(player, seconds):
    scrub_to(player, seconds)
    return pixels(player)


def test_cloth_has_its_colour_and_a_lighter_back(play, replay_of):
    colours = []
    for roll in (0, np.pi):
        scene = sv.Scene()
        scene.add_cloth("flag", (0.2, 0.2), resolution=2, rpy=(roll, 0, 0), color="red", self_contact=False)
        picture = picture_at(play(replay_of(scene)), 0)
        colours.append(picture[coloured(picture)].mean(axis=0))
    front, back = colours
    assert front[0] > front[2] + 50
    assert back.sum() > front.sum() + 30


def test_a_rod_is_drawn_as_a_curve_and_not_as_its_segments(play, replay_of):
    scene = sv.Scene()
    scene.add_rod("arch", [(0, 0, 0), (0.1, 0, 0.1), (0.2, 0, 0)], segments=2, material="steel", clamp="start")
    replay = replay_of(scene)
    tube = coloured(picture_at(play(replay), 0))
    replay.variants[0].rods = []
    capsules = coloured(picture_at(play(replay), 0))
    assert tube.sum() == pytest.approx(capsules.sum(), rel=0.15)
    assert (tube & ~capsules).sum() > 0.2 * tube.sum()


def test_a_pour_appears_as_it_is_poured_and_shows_through_its_cup(play, replay_of):
    scene = sv.Scene()
    scene.add_open_cylinder("cup", 0.03, 0.06, pos=(0, 0, 0.03), static=True)
    scene.add_pour("water", 1e-5, (0, 0, 0.03))
    player = play(replay_of(scene, 0.1))
    assert coloured(picture_at(player, 0)).sum() == 0
    assert coloured(picture_at(player, 0.1)).sum() > 500
