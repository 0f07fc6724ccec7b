"""Many worlds and many bodies."""

import numpy as np
import pytest
from playwright.sync_api import expect
from scipy.ndimage import center_of_mass, find_objects, label

import steelviz as sv
from benchmarks.crowds import loose_bodies
from steelviz.pictures.stills import thumbnail
from steelviz.showable import as_replay
from steelviz_replay.blow_ups import MOST_MARKS, blow_ups
from steelviz_replay.format import Event
from tests.pictures import coloured, pixels, scrub_to, settle

COUNT_TRIANGLES = """
    window.triangles = 0;
    for (const [name, corners, copies] of [["drawElements", 1], ["drawElementsInstanced", 1, 4]]) {
        const real = WebGL2RenderingContext.prototype[name];
        WebGL2RenderingContext.prototype[name] = function (...given) {
            triangles += (given[corners] / 3) * (given[copies] ?? 1);
            real.apply(this, given);
        };
    }
"""


def in_worlds(count):
    """One box in each world, all in the same place."""
    replay = loose_bodies(count)
    (variant,) = replay.variants
    variant.poses[:] = variant.poses[:, :1] * (1, 1, 0, 0, 0, 0, 0) + (0, 0, 0.06, 0, 0, 0, 1)
    for shape in variant.shapes[1:]:
        shape.w, shape.t, shape.s = shape.b, 7, [0.06] * 3
    return replay


def test_the_still_in_a_page_draws_only_the_first_worlds():
    few, many = (coloured(np.asarray(thumbnail(in_worlds(count)).convert("RGB")).astype(int)) for count in (64, 500))
    assert few.sum() > 2000
    assert np.array_equal(few[30:], many[30:])  # Under the label, which says so.


def is_orange(picture):
    return (picture[..., 0] > picture[..., 2] + 60) & (picture[..., 1] > picture[..., 2] + 40)


@pytest.mark.slow
def test_each_world_has_its_number_and_a_click_on_a_sick_ones_shows_it_alone(play):
    replay = in_worlds(6)
    replay.variants[0].events = [Event(time=0.9, label="It sinks", symptom="sinking", world=1, worlds=[1, 4])]
    player = play(replay)
    picture, canvas = pixels(player), player.locator(".view canvas")
    badges, count = label(np.abs(picture - (193, 18, 31)).max(axis=-1) < 8)
    badges = [each for each in find_objects(badges) if each[0].stop - each[0].start >= 14]
    assert len(badges) == 2 <= count
    is_ink = (picture.max(axis=-1) < 150) & ~coloured(picture)
    assert label(is_ink, np.ones((3, 3)))[1] >= 4  # The digits of the healthy ones.
    expect(player.locator("figcaption")).to_contain_text("2 of 6 worlds sick")
    sick = player.get_by_label("World", exact=True).locator("optgroup").first.locator("option")
    assert sick.all_text_contents() == ["World 1: sinking", "World 4: sinking"]
    rows, columns = max(badges, key=lambda each: each[1].start)
    canvas.click(position={"x": columns.start + 5, "y": rows.start + 5})
    expect(player.locator("figcaption")).to_contain_text("world 4sinking")
    settle(player)
    assert label(is_orange(pixels(player)))[1] == 1


@pytest.mark.slow
def test_worlds_that_stand_apart_already_are_left_where_they_are(play):
    apart, together = in_worlds(3), in_worlds(3)
    for replay in (apart, together):
        replay.variants[0].poses[..., 0] = (0, 0.3, 1.2)
    for shape in together.variants[0].shapes:
        shape.w = None
    masks = [is_orange(pixels(play(replay))) for replay in (apart, together)]
    places = [sorted(x for _, x in center_of_mass(mask, label(mask)[0], [1, 2, 3])) for mask in masks]
    assert places[0] == pytest.approx(places[1], abs=1)


@pytest.mark.slow
def test_a_crowd_far_away_takes_few_triangles_and_covers_as_much_as_it_does_in_full(play, page):
    page.add_init_script(COUNT_TRIANGLES)
    replay, areas = loose_bodies(2400), []
    (variant,) = replay.variants
    variant.poses[..., :2] *= 3
    variant.shapes = [shape for shape in variant.shapes if shape.t == 7]  # Too few to lose any detail.
    for fillers in (0, 800):  # With these, which are too small to see, it is a crowd.
        variant.shapes += [variant.shapes[0].model_copy(update={"t": 3, "s": [1e-6]})] * fillers
        player = play(replay)
        page.evaluate("triangles = 0")
        scrub_to(player, 0.9)
        areas.append(np.ptp(pixels(player), axis=-1).clip(5).sum() - 5 * pixels(player)[..., 0].size)
    assert page.evaluate("triangles") == 2 * 800
    assert areas[1] == pytest.approx(areas[0], rel=0.25)


@pytest.mark.slow
def test_a_run_lists_every_sick_world_though_its_findings_name_the_worst():
    scene = sv.Scene(worlds=12, seed=3)
    scene.add_ground()
    scene.add_box("box", (0.1, 0.1, 0.1), pos=(0, 0, 0.05))
    scene.randomize("box", "z", -0.04, 0.04)
    run = sv.simulate(scene, seconds=0.05)
    depths = 0.05 - run.position("box", world="all")[0, :, 2]
    (event,) = (each for each in as_replay(run).variants[0].events if each.symptom == "start_overlap")
    assert event.world == depths.argmax()
    assert set(np.flatnonzero(depths > 0.005)) <= set(event.worlds) <= set(np.flatnonzero(depths > 0))
    assert 2 < len(event.worlds) < 12


def test_a_recording_lists_the_worlds_that_blew_up_and_have_no_mark():
    (variant,) = in_worlds(20).variants
    variant.body_worlds = list(range(20))
    variant.poses[5:, 1::2] = np.nan
    events = blow_ups(variant, None)
    assert (len(events), events[0].worlds) == (MOST_MARKS, list(range(1, 20, 2)))
