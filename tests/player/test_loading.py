"""Loading one replay after another into a player, as sliders do, and replays that cannot be loaded."""

import numpy as np
import pytest
from playwright.sync_api import expect

from benchmarks.crowds import loose_bodies
from steelviz.player.embed import bundle, html_page
from steelviz.player.payload import compact_json, replay_payload
from tests.pictures import coloured, pixels, settle

pytestmark = pytest.mark.slow

# Loads a replay, and counts what was done before `load` returned.
COUNTED_LOAD = """([text, prepares]) => {
    const [json, counts] = [JSON.parse(text), {}];
    if (prepares) player.prepare(json);
    const spied = [[window, "atob"], [WebGL2RenderingContext.prototype, "createBuffer"],
                   [CanvasRenderingContext2D.prototype, "drawImage"]];
    const restore = spied.map(([owner, name]) => {
        const real = owner[name];
        counts[name] = 0;
        owner[name] = function (...given) { counts[name]++; return real.apply(this, given) };
        return () => owner[name] = real;
    });
    player.load({ ...json, variants: json.variants.map(each => ({ ...each, label: "copy" })) });
    restore.forEach(each => each());
    return counts;
}"""


def box(start, end, half=0.06):
    """A box that goes straight from one point to another, as the text that the player is sent."""
    replay = loose_bodies(1)
    (variant,) = replay.variants
    variant.poses[:, 0] = np.linspace([*start, 0, 0, 0, 1], [*end, 0, 0, 0, 1], variant.frames)
    variant.shapes[1].s = [half] * 3
    return compact_json(replay_payload(replay))


@pytest.fixture
def player(page):
    """Paused at the end of a fall of half a metre."""
    page.emulate_media(reduced_motion="reduce")
    page.add_script_tag(content=bundle("player.js"))
    start = "text => { window.player = new steelviz.Player(document.body, JSON.parse(text)); player.pauseAt(1) }"
    page.evaluate(start, box((0, 0, 0.56), (0, 0, 0.06)))
    settle(found := page.locator(".steelviz-player"))
    return found


def load(player, text, *, prepares=False):
    counts = player.page.evaluate(COUNTED_LOAD, [text, prepares])
    settle(player)
    return counts


def outline(player):
    """Left, top, right and bottom of what is coloured, as shares of the picture."""
    mask = coloured(pixels(player))
    rows, columns = np.nonzero(mask)
    return np.array([columns.min(), rows.min(), columns.max(), rows.max()]) / (mask.shape[::-1] * 2)


def test_a_run_of_the_same_scene_changes_only_the_poses_and_a_prepared_one_is_not_decoded_again(player):
    low = pixels(player)
    rising = box((0, 0, 0.06), (0, 0, 0.56))
    assert load(player, rising, prepares=True) == {"atob": 0, "createBuffer": 0, "drawImage": 1}
    assert outline(player)[3] < 0.4
    assert load(player, box((0, 0, 0.56), (0, 0, 0.06))) == {"atob": 1, "createBuffer": 0, "drawImage": 1}
    assert np.array_equal(pixels(player), low)
    load(player, box((0, 0, 0.56), (0, 0, 0.06), half=0.03))
    assert coloured(pixels(player)).sum() == pytest.approx(coloured(low).sum() / 4, rel=0.1)


def test_the_camera_moves_only_for_a_run_that_needs_it(player):
    before = pixels(player)
    load(player, box((0, 0, 0.46), (0, 0, 0.06)))
    assert (coloured(pixels(player)) != coloured(before)).sum() < 20
    load(player, box((0, 0, 0.06), (0, 0, 2)))
    assert 0 < outline(player)[1] < 0.1
    load(player, box((0, 0, 0.07), (0, 0, 0.06)))
    assert np.ptp(outline(player)[1::2]) > 0.75
    for key in "wwww":
        player.locator(".player").press(key)
    load(player, box((3, 0, 0.06), (3, 0, 0.06)))
    from_above, (left, top, right, bottom) = pixels(player), outline(player)
    assert 0 < left < right < 0.99
    assert 0 < top < bottom - 0.6 < 0.39
    player.locator(".player").press("r")
    settle(player)
    assert (coloured(pixels(player)) != coloured(from_above)).sum() > 2000  # It had kept the user's side.


def test_a_page_that_is_damaged_or_cut_short_says_so(page, tmp_path):
    text, file = html_page(loose_bodies(3), "replay"), tmp_path / "page.html"
    excuse = "getComputedStyle(document.body, '::after').content"
    for content, alert, is_excused in (
        (text, None, False),
        (text.replace(r"\"poses\":\"", r"\"poses\":\"!"), "This replay could not be loaded", False),
        (text[: text.rindex("poses")], None, True),
        (text[:20_000], None, True),
    ):
        file.write_text(content, encoding="utf-8")
        page.goto(file.as_uri())
        assert ("cut short" in page.evaluate(excuse)) == is_excused
        expect(page.get_by_role("alert")).to_contain_text([alert] if alert else [])
