"""The site, in a real browser and from file://."""

import json
import re
import shutil
from pathlib import Path
from urllib.parse import urldefrag, urlparse
from urllib.request import url2pathname

import pytest
from playwright.sync_api import expect

import steelviz as sv
from steelviz.course.catalog import all_lessons, find_lesson
from steelviz.site import build, grids
from steelviz_replay.format import FORMAT
from tests.pictures import clock, coloured, pixels, scrub_to, settle, top_row
from tests.support import HOSTILE, OLD_REPLAYS, RECORDING_18, SAMPLES, SAVED_AS, python

pytestmark = pytest.mark.slow
PLAYER = ".steelviz-player"
PAGE_18 = "lessons/18_depenetration_velocity.html"


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("my site é")
    (folder / "CNAME").write_text("mine")
    done = python("-X", "importtime", "-m", "steelviz", "site", "--no-grids", "-o", folder)
    assert done.returncode == 0, done.stderr
    assert re.findall(r".*(?:WARNING|ERROR).*| newton$", done.stderr, re.MULTILINE) == []
    assert (folder / "CNAME").read_text() == "mine"
    return folder


@pytest.fixture
def page(page):
    page.emulate_media(reduced_motion="reduce")
    return page


def file_of(url):
    return Path(url2pathname(urlparse(urldefrag(url).url).path))


def assert_drawn(player):
    settle(player)
    picture = pixels(player)  # Under the penetration layer bodies are pale, but darker than any shadow on one side.
    assert (coloured(picture) | ((picture.max(axis=-1) < 170) & picture.any(axis=-1))).sum() > 20


def test_every_page_loads_small_and_offline_with_its_links_whole_and_its_player_drawn(site, page):
    loaded = []
    page.on("request", lambda request: loaded.append(request.url))
    for path in sorted(site.rglob("*.html")):
        loaded.clear()
        page.goto(path.as_uri())
        for link in page.eval_on_selector_all("a[href], img", "all => all.map(each => each.href ?? each.src)"):
            assert not link.startswith("file:") or file_of(link).exists(), (path, link)
        if path.parent.name == "lessons":
            assert_drawn(page.locator(PLAYER))
            assert sum(file_of(url).stat().st_size for url in set(loaded) if url.startswith("file:")) < 1.5e6, path
            expect(page.locator(".katex-error")).to_have_count(0)
    for link in re.findall(r"\]\((.*?)\)", (site / "llms.txt").read_text("utf-8")):
        assert (site / link).read_text("utf-8").startswith("# ")
    assert (site / "llms.txt").read_text("utf-8").count("](files/") > len(all_lessons())


def test_a_symptom_leads_to_its_lesson_with_maths_claims_and_downloads(site, page):
    page.goto((site / "index.html").as_uri())
    assert_drawn(page.locator(PLAYER))
    page.locator(".card", has_text="Bodies fly apart").get_by_role("link", name="18", exact=True).click()
    player = page.locator(PLAYER)
    scrub_to(player, 0.35)
    assert top_row(pixels(player, 0)) < top_row(pixels(player, 1)) - 100
    expect(page.locator("article .katex-display")).to_have_count(1)
    expect(page.locator(".origin").first).to_contain_text("Newton 1.9")
    row = page.locator(".claims tr", has_text="stays at 0.250 m").locator("td").all_inner_texts()
    assert (row[1], float(row[2]), row[3]) == ("0.25 ± 0.0005", pytest.approx(0.25, abs=0.0005), "0.25")
    assert len(sv.load(file_of(page.locator("a[download]").last.evaluate("link => link.href"))).variants) == 2
    expect(page.locator("a.next-page")).to_contain_text(find_lesson("19").title)


def test_search_finds_baumgarte(site, page):
    page.goto((site / "search.html").as_uri() + "?q=baumgarte")
    expect(page.locator("#search-results").get_by_role("link", name=find_lesson("17").title).first).to_be_visible()


def test_it_fits_a_phone_turns_dark_and_has_stills_without_scripts(site, page, browser):
    page.set_viewport_size({"width": 360, "height": 700})
    page.emulate_media(color_scheme="dark")
    for name in ("index.html", "reference/settings.html", "reference/api.html", PAGE_18):
        page.goto((site / name).as_uri())
        assert page.evaluate("document.documentElement.scrollWidth") <= 360, name
    settle(page.locator(PLAYER))
    assert pixels(page.locator(PLAYER)).mean() < 100
    plain = browser.new_page(java_script_enabled=False)
    plain.goto((site / PAGE_18).as_uri())
    expect(plain.get_by_role("img", name="A replay of unbounded")).to_be_visible()
    plain.close()


def test_a_slider_changes_the_picture_and_a_link_keeps_it_all(page, tmp_path, monkeypatch):
    lesson = find_lesson("18")
    monkeypatch.setattr(build, "all_lessons", lambda: [lesson])
    monkeypatch.setattr(grids, "MOST_CELLS", 8)
    build.build_site(tmp_path, {})
    page.goto((tmp_path / PAGE_18).as_uri())
    recorded, live = page.locator("[data-replay] " + PLAYER), page.locator("[data-grid] " + PLAYER)
    scrub_to(live, 0.35)
    thrown = top_row(pixels(live))
    page.get_by_role("slider", name="max_depenetration_velocity").press("Home")
    expect(live.locator("figcaption")).to_contain_text("max_depenetration_velocity 0.01 m/s")
    settle(live)
    picture = pixels(live)
    assert top_row(picture * (picture[..., :1] > picture[..., 2:] + 80)) > thrown + 100
    page.get_by_role("combobox", name="Show").select_option("max 0.2 m/s")
    scrub_to(recorded, 0.5)
    page.wait_for_url(re.compile(r"[#&]t=0\.5"))
    link = page.url
    page.goto("about:blank")
    page.goto(link)
    expect(live.locator("figcaption")).to_have_text("max_depenetration_velocity 0.01 m/s")
    settle(live)
    settle(recorded)
    assert (recorded.locator("figcaption").all_inner_texts(), clock(recorded), clock(live)) == (
        ["max 0.2 m/s"],
        0.5,
        0.35,
    )

    ((sliders, cells),) = grids.grids_of(lesson)
    written = (cells / "0-0.js").stat().st_mtime_ns
    assert [each for each, _ in grids.grids_of(lesson)] == [sliders]
    assert (cells / "0-0.js").stat().st_mtime_ns == written  # It came from the cache.
    (cells / "0-0.js").write_text("damaged")
    list(grids.grids_of(lesson))
    assert (cells / "0-0.js").read_text().startswith("document")


def opened(page, name, content):
    page.locator("[data-opener] input[type=file]").set_input_files(
        {"name": name, "mimeType": "application/json", "buffer": content}
    )


def test_a_dropped_replay_plays_however_it_was_saved(site, page):
    page.goto((site / "open.html").as_uri())
    text = (SAMPLES / "overlap.json").read_text()
    files = [path.read_bytes() for path in (*OLD_REPLAYS, RECORDING_18)] + [save(text) for save in SAVED_AS.values()]
    for number, content in enumerate(files):
        page.evaluate("document.querySelector('.steelviz-player')?.setAttribute('data-old', '')")
        opened(page, f"{number}.json", content)
        assert_drawn(page.locator(f"{PLAYER}:not([data-old])"))
    drop = """text => {
        const dataTransfer = new DataTransfer();
        dataTransfer.items.add(new File([text], "mine.json"));
        document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
    }"""
    page.evaluate(drop, (SAMPLES / "cloth.json").read_text())
    expect(page.locator("figcaption")).to_have_text(["drape"])


def test_a_bad_file_gets_a_message_that_names_the_cause(site, page):
    page.goto((site / "open.html").as_uri())
    whole = RECORDING_18.read_text()

    def changed(**changes):
        replay = json.loads(whole)
        replay["variants"][1] |= changes
        return json.dumps(replay)

    states = json.loads(whole)["variants"][0]["states"]
    for text, message in [
        (whole[:5000], "was cut short"),
        ('{"bodies": []}', "is not a replay"),
        (json.dumps({"variants": [], "format": FORMAT + 1}), "Use a newer steelviz"),
        (changed(frames=10**9), "'variants[1].poses' must hold"),
        (changed(shapes=[{"b": 0, "t": 2}]), "'variants[1].shapes[0].t'"),
        (changed(states=states | {"bodies": states["contacts"]}), "wrong size"),
    ]:
        opened(page, HOSTILE, text.encode())
        expect(page.get_by_role("alert")).to_contain_text(message)
    assert (page.locator(PLAYER).count(), page.evaluate("window.injected")) == (0, None)


def test_a_folder_of_replays_becomes_a_gallery(cli, page, tmp_path):
    folder = tmp_path / "my runs"
    folder.mkdir()
    shutil.copy(SAMPLES / "sleep.json", folder / "Démo <b>#1.JSON")
    replay = sv.load(RECORDING_18)
    replay.variants[0].label = HOSTILE
    replay.save(folder / "demo b 1.json")
    (folder / "settings.json").write_text('{"dt": 0.01}')
    done = cli("site", folder, "-o", "gallery")
    assert (done.status, "settings.json is not a replay" in done.err) == (0, True)
    for title, label in (("Démo <b>#1", "a ball wakes the stack"), ("demo b 1", HOSTILE)):
        page.goto((tmp_path / "gallery" / "index.html").as_uri())
        page.get_by_role("link", name=title).click()
        assert_drawn(page.locator(PLAYER))
        expect(page.locator("figcaption").first).to_have_text(label)
        assert page.evaluate("window.injected") is None
    assert cli("site", tmp_path / "gallery", "-o", "none").status == 2
