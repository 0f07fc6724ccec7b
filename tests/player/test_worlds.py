"""One world of many, in the player and in stills, and a replay that opens on its fault."""

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

import steelviz as sv
from steelviz.showable import as_replay
from steelviz_replay.format import Event
from steelviz_replay.worlds import opened_on
from tests.pictures import clock, pixels, settle
from tests.support import HOSTILE

COLORS = ["#ff0000", "#00ff00", "#0000ff"]


@pytest.fixture(scope="module")
def replay():
    """Three worlds, whose boxes are red, green and blue. The green one has a mark."""
    scene = sv.Scene(worlds=3)
    scene.add_ground()
    scene.add_box("box", (0.1, 0.1, 0.1), pos=(0, 0, 0.05))
    made = as_replay(sv.simulate(scene, seconds=0.2))
    (variant,) = made.variants
    for shape in (shape for shape in variant.shapes if shape.b >= 0):
        shape.c = COLORS[shape.w]
    variant.events.append(Event(time=0.15, label="It blew up", body=1, world=1))
    return made


def worlds_in(picture):
    values = np.asarray(picture)[..., :3].astype(int)
    leads = [values[..., own] - np.delete(values, own, axis=-1).max(axis=-1) for own in range(3)]
    return [world for world, lead in enumerate(leads) if (lead > 130).sum() > 400]


@pytest.mark.slow
def test_the_player_opens_on_a_world_paused_and_with_a_caption(play, replay, tmp_path):
    saved = opened_on(replay, world=1, time=0.125, caption=HOSTILE).save(tmp_path / "fault.json")
    player = play(sv.load(saved), playing=True)
    assert (worlds_in(pixels(player)), clock(player)) == ([1], 0.125)
    expect(player.get_by_role("button", name="Play", exact=True)).to_be_visible()
    expect(player.locator(".caption")).to_have_text(HOSTILE)
    expect(player.locator("figcaption")).to_contain_text("world 1")
    for label, worlds, marks in (("World 2", [2], 0), ("All worlds", [0, 1, 2], 1)):
        player.get_by_label("World", exact=True).select_option(label=label)
        settle(player)
        assert (worlds_in(pixels(player)), player.locator(".mark").count()) == (worlds, marks)
        assert player.locator(".caption").is_visible() == bool(marks)


def test_a_still_shows_the_world_that_is_asked_for(replay, cli, tmp_path):
    opened_on(replay, world=1, caption="World 1 blew up").save("fault.json")
    heights = []
    for flags, worlds in (([], [1]), (["--world", "2"], [2]), (["--world", "ALL"], [0, 1, 2])):
        assert cli("export", "fault.json", "still.png", "--width", 400, *flags).status == 0
        with Image.open(tmp_path / "still.png") as picture:
            assert worlds_in(picture) == worlds
            heights.append(picture.height)
    assert heights[0] == heights[2] > heights[1] == 200  # The caption is not about world 2.


@pytest.mark.parametrize("world", [3, -1, 1.5, True, "first"])
def test_a_world_that_is_not_there_is_refused(replay, world, tmp_path):
    for use in (sv.show, lambda item, **options: sv.export(item, tmp_path / "page.html", **options)):
        with pytest.raises(sv.SteelvizError, match="world must be a number from 0 to 2, or 'all'"):
            use(replay, world=world)
