"""The player in a real browser, on the page that `steelviz view` writes."""

import numpy as np
import pytest
from playwright.sync_api import expect

import steelviz as sv
from steelviz.notebook.outputs import Output
from steelviz_replay.format import Event, Shape, ShapeType
from tests.pictures import clock, coloured, pixels, scrub_to, settle, top_row
from tests.support import HOSTILE, OLD_REPLAYS, RECORDING_18, SAMPLES, SCENES, bundled


@pytest.mark.slow
@pytest.mark.parametrize("path", OLD_REPLAYS, ids=lambda path: path.stem)
def test_steels_own_files_are_drawn_and_move(play, path):
    assert_drawn_and_moving(play(sv.load(path)))


def assert_drawn_and_moving(player):
    scrub_to(player, 0)
    start = coloured(pixels(player))
    scrub_to(player, 0.4)
    assert start.sum() > 200
    assert (start != coloured(pixels(player))).sum() > 100


@pytest.mark.slow
@pytest.mark.parametrize("file", ["nv_humanoid.xml", "nv_ant.xml", "quadruped.urdf", "ant.usda"])
def test_newtons_robots_are_drawn_and_move(play, file, tmp_path):
    assert_drawn_and_moving(play(sv.load(sv.simulate(bundled(file), seconds=0.6).save(tmp_path / "run.json"))))


@pytest.mark.slow
def test_a_pile_is_seen_through_the_walls_of_its_bin(play, tmp_path):
    assert_drawn_and_moving(play(sv.load(sv.simulate(SCENES / "pile_12.xml", seconds=0.5).save(tmp_path / "run.json"))))


@pytest.mark.slow
def test_worlds_stand_side_by_side_in_their_own_colour(play, tmp_path):
    scene = sv.Scene(worlds=2)
    scene.add_ground()
    scene.add_sphere("ball", 0.1, pos=(0, 0, 0.1), color=(0, 1, 0))
    picture = pixels(play(sv.load(sv.simulate(scene, seconds=0.1).save(tmp_path / "run.json"))))
    green_columns = (picture[..., 1] > picture[..., 0] + 50).any(axis=0)
    assert np.count_nonzero(np.diff(green_columns)) == 4


CUBE = {
    "v": [float(side) for corner in np.ndindex(2, 2, 2) for side in 2 * np.array(corner) - 1],
    "i": [0, 1, 3, 0, 3, 2, 4, 6, 7, 4, 7, 5, 0, 4, 5, 0, 5, 1, 2, 3, 7, 2, 7, 6, 0, 2, 6, 0, 6, 4, 1, 5, 7, 1, 7, 3],
}
ACROSS, FORESHORTENED = (0.45 + 1) / np.hypot(0.45, 1), np.cos(np.arctan(0.38 / np.hypot(0.45, 1)))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("kind", "size", "width", "fill"),
    [
        (ShapeType.SPHERE, [0.1], 0.2, np.pi / 4),
        (ShapeType.ELLIPSOID, [0.05, 0.05, 0.15], 0.1, np.pi / 4),
        (ShapeType.CAPSULE, [0.05, 0.1], 0.1, 0.93),
        (ShapeType.CYLINDER, [0.05, 0.15], 0.1, 0.97),
        (ShapeType.CONE, [0.05, 0.15], 0.1 * 0.94, 0.53),  # Its base is that much further from the camera.
        (ShapeType.BOX, [0.05, 0.05, 0.15], 0.1 * ACROSS, 0.94),
        (ShapeType.MESH, [0.05, 0.05, 0.15], 0.1 * ACROSS, 0.94),
        (ShapeType.CONVEX_MESH, [0.05, 0.05, 0.15], 0.1 * ACROSS, 0.94),
        (ShapeType.PLANE, [0.2, 0.2], 0.2 * ACROSS, 1 / ACROSS**2),
    ],
    ids=lambda value: value.name if isinstance(value, ShapeType) else "",
)
def test_each_shape_has_its_size_and_outline(play, kind, size, width, fill):
    """Against a ball of radius 0.1 under the same camera. `fill` is the outline's share of its bounding box."""
    replay = sv.load(SAMPLES / "overlap.json")
    origin = [0.0, 0, 0, 0, 0, 0, 1]
    mesh = CUBE if "MESH" in kind.name else {}
    for variant, shape in zip(
        replay.variants, [{"t": kind.value, "s": size, **mesh}, {"t": 3, "s": [0.1]}], strict=True
    ):
        variant.poses[:] = origin
        variant.shapes = [Shape(b=0, x=origin, **shape)]
    player = play(replay)
    (rows, columns), (_, ball_columns) = (np.nonzero(coloured(pixels(player, view))) for view in (0, 1))
    assert np.ptp(columns) / np.ptp(ball_columns) == pytest.approx(width / 0.2, rel=0.06)
    assert len(rows) / np.ptp(rows) / np.ptp(columns) == pytest.approx(fill, abs=0.08)
    if kind == ShapeType.CONE:
        assert rows.mean() > (rows.min() + rows.max()) / 2 + np.ptp(rows) / 10  # Its point is up.
    if kind not in (ShapeType.SPHERE, ShapeType.PLANE):
        assert np.ptp(rows) / np.ptp(ball_columns) == pytest.approx(1.5 * FORESHORTENED, rel=0.2)


@pytest.mark.slow
def test_bodies_cast_shadows(play):
    player = play(sv.load(RECORDING_18))
    scrub_to(player, 1.0)
    picture = pixels(player, 1)
    assert ((picture.max(axis=-1) < 185) & (np.ptp(picture, axis=-1) < 20)).sum() > 500


def test_it_plays_pauses_and_scrubs_with_the_chart_following(play, page):
    player = play(sv.load(RECORDING_18), playing=True)
    expect(player.locator(".clock")).not_to_have_text("0.000 / 1.50 s")
    player.get_by_role("button", name="Pause").click()
    settle(player)
    paused = clock(player)
    settle(player)
    assert clock(player) == paused

    bar = player.get_by_label("Time")
    bar.click(position={"x": bar.bounding_box()["width"] / 4, "y": 5})
    settle(player)
    assert clock(player) == pytest.approx(0.375, abs=0.02)
    plot, cursor = (player.locator(part).bounding_box() for part in (".u-over", ".cursor"))
    assert (cursor["x"] - plot["x"]) / plot["width"] == pytest.approx(clock(player) / 1.5, abs=0.003)
    assert [float(text) for text in player.locator(".legend b").all_inner_texts()] == pytest.approx(
        [0.809, 0.25], abs=0.005
    )
    assert top_row(pixels(player, 0)) < top_row(pixels(player, 1)) - 100

    player.get_by_role("button", name="top_speed (m/s)").click()
    scrub_to(player, 1 / 240)  # Between two frames: only the series of every step has this peak.
    expect(player.locator(".legend b").first).to_have_text("3.527")
    player.get_by_role("button", name="Play").click()
    expect(player.locator(".clock")).not_to_have_text("0.004 / 1.50 s")


@pytest.mark.slow
def test_one_drag_turns_every_view(play, page):
    player = play(sv.load(SAMPLES / "overlap.json"))
    scrub_to(player, 0)
    before = coloured(pixels(player, 1))
    page.mouse.move(200, 300)
    page.mouse.down()
    page.mouse.move(260, 330, steps=3)
    page.mouse.up()
    settle(player)
    left, right = (coloured(pixels(player, view)) for view in (0, 1))
    assert (right != before).sum() > 1000
    assert (right != left).sum() < 300
    player.get_by_role("button", name="Reset view").click()
    settle(player)
    assert (coloured(pixels(player, 1)) != before).sum() < 10


@pytest.mark.slow
def test_a_run_that_blew_up_still_plays(play):
    replay = sv.load(SAMPLES / "overlap.json")
    replay.variants[0].poses[20:] = np.nan
    player = play(replay)
    scrub_to(player, 1.4)
    assert coloured(pixels(player, 1)).sum() > 500


@pytest.mark.parametrize("place", ["page", "notebook"])
def test_a_users_text_stays_text(play, page, tmp_path, place):
    replay = sv.load(RECORDING_18)
    replay.gpu = replay.variants[0].label = replay.variants[0].units["top_z"] = HOSTILE
    replay.variants[0].notes, replay.variants[0].body_names = [HOSTILE], [HOSTILE] * 3
    replay.variants[0].events, replay.variants[0].parameters = [Event(time=0, label=HOSTILE)], {HOSTILE: HOSTILE}
    if place == "page":
        play(replay, HOSTILE)
    else:  # As nbconvert puts an output into a page.
        markup = Output.of(replay).mime_bundle(carries_player=True)["text/html"]
        (tmp_path / "nb.html").write_text(f'<meta charset="utf-8"><body>{markup}', encoding="utf-8")
        page.goto((tmp_path / "nb.html").as_uri())
    expect(page.locator("figcaption").first).to_have_text(HOSTILE)
    assert page.evaluate("window.injected") is None


@pytest.mark.slow
def test_without_webgl_it_says_what_to_do(play, page):
    page.add_init_script("""
        const real = HTMLCanvasElement.prototype.getContext;
        HTMLCanvasElement.prototype.getContext = function (kind) {
            return kind === "2d" ? real.call(this, kind) : null;
        };
    """)
    player = play(sv.load(RECORDING_18))
    expect(player.get_by_role("alert")).to_contain_text("hardware acceleration")
    expect(player.locator(".u-over")).to_be_visible()
