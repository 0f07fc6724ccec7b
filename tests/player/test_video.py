"""The player's Save video button, in a real browser."""

import av
import numpy as np
import pytest
from playwright.sync_api import expect
from pytest import approx

import steelviz as sv
from tests.pictures import clock, coloured, pixels, scrub_to
from tests.support import RECORDING_18

pytestmark = pytest.mark.slow


def purple(picture):
    """Where the arrows of velocity are."""
    red, green, blue = np.moveaxis(picture, -1, 0)
    return (red > green + 20) & (blue > green + 60)


def test_the_video_has_every_frame_of_what_is_on_show_with_its_layers(play, page):
    page.set_viewport_size({"width": 720, "height": 800})
    player = play(sv.load(RECORDING_18))
    player.get_by_role("button", name="Velocities").click()
    player.get_by_label("Speed").select_option("4")
    scrub_to(player, 4 / 30)
    on_screen = pixels(player)
    corner = np.subtract(*([*player.locator(each).first.bounding_box().values()][:2] for each in ("canvas", ".views")))
    with page.expect_download(timeout=180_000) as saved:
        player.get_by_role("button", name="Save video").click()
    with av.open(saved.value.path()) as container:
        frames = [(each.time, each.to_ndarray(format="rgb24").astype(int)) for each in container.decode(video=0)]
    assert saved.value.suggested_filename.endswith(".mp4")
    assert [time for time, _ in frames] == approx(np.arange(13) / 30, abs=1e-3)  # 1.5 s, at four times the speed.
    (left, top), (height, width, _) = corner.round().astype(int), on_screen.shape
    first, second = (picture[top : top + height, left : left + width] for _, picture in frames[:2])
    assert (coloured(second) & coloured(on_screen)).sum() > 0.8 * coloured(on_screen).sum()
    assert (coloured(first) & coloured(on_screen)).sum() < 0.8 * coloured(on_screen).sum()
    assert (purple(second) & purple(on_screen)).sum() > 0.3 * purple(on_screen).sum() > 10
    assert clock(player) == approx(4 / 30)


def test_a_browser_that_cannot_encode_says_what_to_do(play, page):
    page.add_init_script("delete window.VideoEncoder")
    player = play(sv.load(RECORDING_18))
    player.get_by_role("button", name="Save video").click()
    expect(player.get_by_role("alert")).to_contain_text('sv.export(run, "clip.mp4")')
