"""The player's layers, controls and tables, in a real browser."""

import numpy as np
import pytest
from playwright.sync_api import expect
from scipy.ndimage import label

import steelviz as sv
from steelviz.player.payload import replay_payload
from steelviz.showable import as_replay
from tests.pictures import clock, coloured, pixels, scrub_to, settle, top_row
from tests.support import RECORDING_18, SAMPLES, SCENES, G, one_box

pytestmark = pytest.mark.slow


def press(player, name):
    player.get_by_role("button", name=name, exact=True).click()
    settle(player)


def keys(player, *names):
    for name in names:
        player.locator(".player").press(name)
    settle(player)


def cells(player, table):
    rows = player.locator(f".{table} tr").all()
    return [row.locator("th, td").all_inner_texts() for row in rows]


@pytest.mark.parametrize(
    ("layer", "time"), [("Contacts", 0), ("Penetration", 0), ("Velocities", 0.1), ("Trails", 0.6), ("Sleep", 0.7)]
)
def test_each_layer_changes_the_pixels_and_changes_them_back(play, layer, time):
    player = play(sv.load(SAMPLES / "sleep.json" if layer == "Sleep" else RECORDING_18))
    scrub_to(player, time)
    before = pixels(player)
    press(player, layer)
    assert (np.abs(pixels(player) - before).max(axis=-1) > 30).sum() > 60
    press(player, layer)
    assert np.array_equal(pixels(player), before)


def test_a_force_arrow_is_as_long_as_its_key_says(play):
    scene = sv.Scene()
    scene.add_ground()
    scene.add_sphere("ball", 0.1, pos=(0, 0, 0.1), mass=15 / G, color=(1, 1, 0))
    player = play(as_replay(sv.simulate(scene, seconds=0.2)))
    scrub_to(player, 0.1)
    press(player, "Contacts")
    expect(player.locator(".key .label").first).to_have_text("20 N")
    picture = pixels(player)
    rows = np.flatnonzero(((picture[..., 2] > 150) & (picture[..., 0] < 80)).any(axis=1))
    assert rows[-1] - 3 - rows[0] == pytest.approx(48 * 15 / 20 * 0.94, abs=5)  # Seen from 19° above.


def test_layers_that_an_old_file_cannot_show_say_so(play):
    contacts = play(sv.load(SAMPLES / "overlap.json")).get_by_role("button", name="Contacts")
    expect(contacts).to_be_disabled()
    assert "only poses" in contacts.get_attribute("title")


def test_single_steps_and_the_keyboard(play):
    player = play(sv.load(RECORDING_18))
    keys(player, "Home")
    start = top_row(pixels(player))
    press(player, "Step forward")
    assert clock(player) == pytest.approx(1 / 240)
    assert top_row(pixels(player)) < start - 2  # Between two frames.
    keys(player, "Shift+ArrowRight", "ArrowLeft", "-", "-")
    expect(player.locator(".step")).to_have_text("step 10")
    expect(player.get_by_label("Speed")).to_have_value("0.25")
    assert player.get_by_label("Speed").locator("option").all_inner_texts()[::7] == ["0.02×", "4×"]
    before = coloured(pixels(player))
    keys(player, "a", "a", "x")
    assert coloured(pixels(player)).sum() < 0.7 * before.sum()
    keys(player, "r")
    assert (coloured(pixels(player)) != before).sum() < 10
    keys(player, "l", "+", "+", "+", "+", " ")
    expect(player.locator(".clock")).to_have_text("1.500 / 1.50 s")
    expect(player.get_by_role("button", name="Play")).to_be_visible()


def test_a_click_on_a_body_gives_its_name_mass_and_state_and_the_camera_can_follow_it(play):
    player = play(sv.load(RECORDING_18))
    scrub_to(player, 0.35)
    mask = coloured(pixels(player))
    row = top_row(pixels(player)) + 15
    player.locator(".view canvas").first.click(position={"x": float(np.flatnonzero(mask[row]).mean()), "y": float(row)})
    settle(player)
    head, _, capped = cells(player, "state")
    assert head[:2] == ["top", "mass (kg)"]
    state = dict(zip(head, capped, strict=True))
    assert (state["mass (kg)"], state["state"]) == ("2.56", "awake")
    assert float(state["position (m)"].split(", ")[2]) == 0.25
    assert float(state["contact force (N)"].split(", ")[2]) == pytest.approx(2.56 * G, rel=0.02)
    press(player, "Follow")
    for time in (0.15, 0.5):
        scrub_to(player, time)
        mask = coloured(pixels(player))
        assert mask[mask.shape[0] // 2 + 3, mask.shape[1] // 2 + 3]


def test_overlay_puts_ghosts_into_one_view(play):
    player = play(sv.load(RECORDING_18))
    scrub_to(player, 0.35)
    press(player, "Overlay")
    expect(player.locator(".view")).to_have_count(1)
    expect(player.locator("figcaption")).to_contain_text("ghost")
    picture = pixels(player)
    assert (picture[..., 2] > picture[..., 0] + 30).sum() > 200
    assert (picture[..., 0] > picture[..., 2] + 80).sum() > 200


def test_the_chart_has_theory_and_seeks_and_the_table_has_what_differs(play):
    player = play(sv.load(RECORDING_18))
    expect(player.locator(".legend .theory")).to_be_visible()
    plot = player.locator(".u-over")
    plot.click(position={"x": plot.bounding_box()["width"] * 0.4, "y": 20})
    settle(player)
    assert clock(player) == pytest.approx(0.6, abs=0.01)
    player.get_by_text("Settings and cost").click()
    head, free, capped = cells(player, "comparison")
    assert head == ["run", "max_depenetration_velocity", "steps", "computed in", "of real time"]
    assert (free[1:3], capped[1:3]) == (["unbounded", "360"], ["0.2", "360"])


def test_dropped_rows_are_a_mark_that_seeks(play):
    with pytest.warns(sv.OverflowWarning):
        replay = as_replay(sv.simulate(SCENES / "pile_12.xml", seconds=0.6, free_body_constraint_max=512))
    (event,) = [event for event in replay.variants[0].events if "dropped" in event.label]
    player = play(replay)
    player.get_by_role("button", name="dropped").dispatch_event("click")
    settle(player)
    assert clock(player) == pytest.approx(event.time)
    expect(player.locator(".faults")).to_contain_text(event.label)


@pytest.mark.parametrize(("size", "grid"), [(0.002, "grid 1 mm"), (20, "grid 10 m")])
def test_it_frames_any_scale(play, size, grid):
    run = sv.simulate(one_box(size=(size,) * 3, pos=(0, 0, 4 * size)), seconds=size**0.5, dt=size**0.5 / 200)
    player = play(as_replay(run))
    scrub_to(player, 0)
    mask = coloured(pixels(player))
    rows = np.flatnonzero(mask.any(axis=1))
    assert 0 < rows[0] < len(mask) / 8 < np.ptp(rows) < len(mask) / 3
    expect(player.locator(".scale")).to_have_text(grid)


def test_a_body_that_is_shot_away_does_not_shrink_the_rest_to_nothing(play):
    scene = one_box()
    scene.add_sphere("shot", 0.02, pos=(0.3, 0, 0.1), velocity=(500, 0, 500))
    assert coloured(pixels(play(as_replay(sv.simulate(scene, seconds=0.5))))).sum() > 100


def test_worlds_share_one_copy_of_a_mesh(play):
    scene = sv.Scene(worlds=4)
    scene.add_ground()
    corners = [(0, 0, 0), (0.1, 0, 0), (0, 0.1, 0), (0, 0, 0.1)]
    scene.add_mesh("part", vertices=corners, faces=[(0, 2, 1), (0, 1, 3), (0, 3, 2), (1, 2, 3)])
    replay = as_replay(sv.simulate(scene, seconds=0.05))
    assert sum("v" in shape for shape in replay_payload(replay)["variants"][0]["shapes"]) == 1
    assert label(coloured(pixels(play(replay))))[1] >= 3  # One may hide behind another.


def test_dark_theme_a_phones_width_and_full_screen(play, page):
    player = play(sv.load(RECORDING_18))
    scrub_to(player, 0)
    page.emulate_media(color_scheme="dark")
    settle(player)
    assert np.median(pixels(player)) < 80
    press(player, "Full screen")
    page.wait_for_function("document.fullscreenElement !== null")
    assert player.bounding_box()["width"] == page.viewport_size["width"]
    keys(player, "f")
    page.wait_for_function("document.fullscreenElement === null")
    page.set_viewport_size({"width": 360, "height": 700})
    settle(player)
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    for control in player.locator("button:visible, select:visible, input:visible").all():
        assert control.inner_text() or control.get_attribute("aria-label")
        assert control.bounding_box()["x"] + control.bounding_box()["width"] <= 360


def test_a_page_shows_a_still_where_scripts_do_not_run(browser, tmp_path):
    page = browser.new_page(java_script_enabled=False)
    page.goto(sv.export(RECORDING_18, tmp_path / "page.html").as_uri())
    assert page.get_by_role("img", name="A replay of unbounded").bounding_box()["width"] == 560
    page.close()
