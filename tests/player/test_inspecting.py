"""The layers of a robot's structure, the charts of a joint and the tree of bodies, in a real browser."""

import numpy as np
import pytest
from playwright.sync_api import expect
from pytest import approx

import steelviz as sv
from steelviz.pictures.palette import LIGHT, rgb
from steelviz.player.embed import bundle
from steelviz.player.payload import replay_payload
from steelviz.showable import as_replay
from tests.pictures import pixels, scrub_to, settle
from tests.support import HOSTILE, SAMPLES, G, one_box

pytestmark = pytest.mark.slow
GREY = (0.5, 0.5, 0.5)


def servo(target, worlds=1, name="rod"):
    """A level rod of 1 kg, hinged at one end, whose weight pulls at the hinge with G / 5."""
    scene = sv.Scene(worlds=worlds)
    scene.add_box(name, (0.4, 0.05, 0.05), pos=(0.2, 0, 1), mass=1, color=GREY)
    drive = {"kp": 200, "kd": 5, "target": target, "effort_limit": 8}
    scene.add_hinge("hinge", None, name, axis=(0, 1, 0), anchor=(0, 0, 1), limits=(-1, 1), **drive)
    return scene


def shown(scene, layers, **options):
    replay = as_replay(sv.simulate(scene, **options))
    return replay.model_copy(update={"opening": replay.opening.but(layers, None, None)})


def where(player, color):
    """The pixels, as (x, y), that have one of the palette's colours."""
    return np.argwhere(np.abs(pixels(player) - rgb(LIGHT[color])).max(axis=-1) < 12)[:, ::-1]


def tinted(player, channel):
    """The pixels, as (x, y), in which one channel stands out."""
    picture = pixels(player)
    return np.argwhere(picture[..., channel] > picture[..., (channel + 2) % 3] + 25)[:, ::-1]


def has_red(figure):
    return figure.locator("canvas").evaluate(
        """canvas => canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height).data.some(
            (red, at, all) => at % 4 === 0 && all[at + 3] > 100 && red > 150 && all[at + 1] < 60)"""
    )


def test_a_joint_is_drawn_with_its_target_and_a_click_on_it_charts_it(play):
    player = play(shown(servo(0.0), ["joints"], seconds=0.5))
    scrub_to(player, 0.5)
    dial, target = where(player, "joint"), where(player, "target").mean(axis=0)
    assert target[0] == approx(dial[:, 0].max(), abs=6)  # The rod points right, to the middle of its range.
    needle = where(player, "ink")
    pivot = needle[needle[:, 0].argmin()]
    player.locator(".view canvas").click(position={"x": float(pivot[0] - 8), "y": float(pivot[1])})  # Beside the rod.
    position, _, effort = (player.get_by_role("figure", name=name) for name in ("position", "velocity", "effort"))
    expect(position.locator(".legend")).to_contain_text("±1, not enforced")
    assert float(position.locator(".legend b").inner_text()) == approx(G / 5 / 200, rel=0.01)
    assert not has_red(position)  # Its limits would flatten the sag.
    position.get_by_role("button").click()
    settle(player)
    assert has_red(position)
    expect(effort.locator(".legend")).to_contain_text("±8")
    plot = effort.locator(".u-over")
    plot.hover(position={"x": plot.bounding_box()["width"] * 0.8, "y": 20})
    tip = effort.get_by_role("tooltip")
    assert float(tip.locator("time").inner_text().removesuffix(" s")) == approx(0.4, abs=0.01)
    assert tip.locator("b").all_inner_texts() == ["-1.96 N·m"] * 2
    player.locator(".chart .u-over").hover()
    expect(player.get_by_role("tooltip")).to_have_count(1)
    expect(player.locator(".chart").get_by_role("tooltip")).to_contain_text("m/s")


def test_layers_and_charts_follow_a_run_that_is_swapped_in(page):
    down, up = (replay_payload(shown(servo(target), [], seconds=0.5)) for target in (0.6, -0.6))
    page.emulate_media(reduced_motion="reduce")
    page.add_script_tag(content=bundle("player.js"))
    page.evaluate("json => { window.player = new steelviz.Player(document.body, json); player.pauseAt(0.5); }", down)
    player = page.locator(".steelviz-player")
    player.get_by_role("button", name="Bodies").click()
    player.get_by_role("treeitem", name="rod").click()
    for key, find in (("6", lambda: tinted(player, 1)), ("8", lambda: tinted(player, 2))):
        player.locator(".player").press(key)
        for json, sign in ((up, -1), (down, 1)):
            page.evaluate("json => player.load(json)", json)
            settle(player)
            assert sign * np.polyfit(*find().T, 1)[0] > 0.3  # It slopes as the rod does.
            value = player.get_by_role("figure", name="position").locator(".legend b").inner_text()
            assert float(value) == approx(sign * 0.6, abs=0.02)
        player.locator(".player").press(key)


def test_the_colliders_layer_shows_what_collides_and_not_what_is_seen(play, tmp_path):
    (tmp_path / "bar.xml").write_text(
        """<mujoco><worldbody><body><freejoint/><geom size="0.05" group="3"/>
        <geom type="box" size="0.3 0.02 0.02" rgba="1 0 0 1" contype="0" conaffinity="0"/>
        </body></worldbody></mujoco>"""
    )
    player = play(shown(tmp_path / "bar.xml", ["colliders"], seconds=0.01))
    ball, bar = (np.ptp(tinted(player, channel), axis=0) for channel in (1, 0))
    assert ball[0] == approx(ball[1], rel=0.1)
    assert bar[0] > 4 * ball[0] > 100


def test_contacts_change_colour_when_they_begin_to_stick(play):
    player = play(shown(one_box(velocity=(1, 0, 0), friction=0.5, color=GREY), ["contacts"], seconds=0.4))
    for time, seen, unseen in ((0.1, "slips", "sticks"), (0.35, "sticks", "slips")):  # It stops after 0.2 s.
        scrub_to(player, time)
        assert len(where(player, seen)) > 40
        assert len(where(player, unseen)) == 0


def test_the_tree_finds_a_joint_in_one_world_of_many(play):
    player = play(shown(servo(0.0, worlds=500, name=HOSTILE.replace("/", "")), ["joints"], seconds=0.01))
    expect(player.locator(".key")).to_contain_text("Drawn for about 400 bodies")
    player.get_by_role("button", name="Bodies").click()
    rows, search = player.get_by_role("treeitem"), player.get_by_label("Find a body")
    expect(rows.first).to_have_attribute("aria-label", "World 0")
    assert rows.count() < 40
    player.get_by_role("tree").press("End")
    expect(rows.last).to_have_attribute("aria-label", "World 499")
    search.press_sequentially("Hinge world 437")  # None of these keys is a command of the player's here.
    expect(player.locator(".count")).to_have_text("1 of 500")
    search.press("Enter")
    expect(player.get_by_role("treeitem", selected=True)).to_contain_text(HOSTILE.replace("/", ""))
    expect(player.get_by_role("button", name="hinge", exact=True)).to_be_visible()
    assert player.page.evaluate("window.injected") is None
    expect(player.locator(".key")).to_contain_text("axis and range")


def test_what_an_old_replay_lacks_is_said(play):
    player = play(sv.load(SAMPLES / "replay_format_1.json"))
    for key in "1t":
        player.locator(".player").press(key)
    expect(player.locator(".key")).to_contain_text("not known to stick or slip")
    expect(player.locator(".remarks")).to_contain_text("does not say how its bodies are joined")
    expect(player.get_by_role("figure", name="height")).to_be_visible()
    for layer in ("Joints", "Inertia"):
        button = player.get_by_role("button", name=layer, include_hidden=True)
        expect(button).to_be_disabled()
        assert "Record it again" in button.get_attribute("title")
