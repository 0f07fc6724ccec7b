"""Terrain, conveyors and tethers, in a real browser and in stills."""

import io

import numpy as np
import pytest
from PIL import Image

import steelviz as sv
from steelviz.pictures.stills import png
from tests.pictures import coloured, pixels, scrub_to

pytestmark = pytest.mark.slow


@pytest.fixture(params=["player", "still"])
def drawn(request):
    def in_the_player(replay, seconds):
        scrub_to(player := request.getfixturevalue("play")(replay), seconds)
        return pixels(player)

    def as_a_still(replay, seconds):
        return np.asarray(Image.open(io.BytesIO(png(replay, 800, seconds))).convert("RGB")).astype(int)

    return in_the_player if request.param == "player" else as_a_still


def replay_of(scene, tmp_path):
    return sv.load(sv.simulate(scene, seconds=0.3).save(tmp_path / "run.json"))


def brown(picture):
    """Where cords and arrowheads are, below a still's label."""
    return (coloured(picture) & (picture[..., 0] > picture[..., 2]))[40:]


def test_a_belts_arrowheads_drift_the_way_that_it_runs(drawn, tmp_path):
    scene = sv.Scene()
    scene.add_conveyor("belt", (1, 0.5, 0.05), surface_velocity=(-0.5, 0, 0))
    scene.add_box("marker", (0.8, 0.02, 0.02), pos=(0, 0.5, 0), kinematic=True, color="gray")
    replay = replay_of(scene, tmp_path)
    before, after = (np.nonzero(brown(drawn(replay, seconds)))[1].mean() for seconds in (0.1, 0.3))
    assert after < before - 10


def test_a_cord_is_drawn_from_its_body_up_to_its_anchor(drawn, tmp_path):
    scene = sv.Scene()
    scene.add_sphere("lamp", 0.05, color="blue")
    scene.add_tether("cord", "lamp", (0, 0, 1))
    picture = drawn(replay_of(scene, tmp_path), 0.2)
    cord, lamp = np.nonzero(brown(picture))[0], np.nonzero((coloured(picture)[40:]) & ~brown(picture))[0]
    assert cord.max() == pytest.approx(lamp.min(), abs=6)
    assert np.ptp(cord) > 5 * np.ptp(lamp)


def test_worlds_that_share_a_terrain_are_drawn_on_one(drawn, tmp_path):
    pictures = []
    for worlds in (1, 3):
        scene = sv.Scene(worlds=worlds)
        scene.add_terrain("hill", [[0, 0, 0], [0, 0.3, 0], [0, 0, 0]], (1, 1))
        scene.add_sphere("ball", 0.2, pos=(0.5, 0.5, 0.2), kinematic=True, color="blue")
        replay = replay_of(scene, tmp_path)
        assert [(shape.w, len(shape.i)) for shape in replay.variants[0].shapes if shape.g] == [(None, 24)]
        pictures.append(drawn(replay, 0.1))
    assert (pictures[0].max(axis=-1) < 180).mean() > 0.03
    assert (np.abs(pictures[0] - pictures[1]).max(axis=-1) > 40).mean() < 0.002
