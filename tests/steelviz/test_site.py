"""The site, in a real browser and from file://."""

import json
import re
import shutil
from pathlib import Path
from urllib.parse import urldefrag, urlencode, urlparse
from urllib.request import url2pathname

import pytest
from playwright.sync_api import expect

import steelviz as sv
from steelviz.course.catalog import all_lessons, find_lesson
from steelviz.course.ways_in import PATHS, first_lesson
from steelviz.site.assets import holder
from steelviz_replay.format import FORMAT
from tests.pictures import coloured, pixels, scrub_to, settle, top_row
from tests.support import HOSTILE, OLD_REPLAYS, RECORDING_18, SAMPLES, SAVED_AS, python

pytestmark = pytest.mark.slow
PLAYER = ".steelviz-player"
PAGE_18 = "lessons/18_depenetration_velocity.html"
QUERIES = {
    "my objects fly apart": "ejection",
    "robot explodes": "ejection",
    "feet sinking into the ground": "sinking",
    "the stack keeps shaking": "jitter",
    "ball goes through the wall": "tunnelling",
    "gripper keeps dropping the cube": "slip",
    "getting NaNs": "non_finite",
    "the arm is drooping": "tracking",
    "ball won't bounce": "wrong_bounce",
    "results are different every time": "not_repeatable",
    "why is it so slow": "slow",
    "robot fell through the floor": "escaped",
}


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


def saved(link):
    with link.page.expect_download() as download:
        link.click()
    assert download.value.suggested_filename == link.get_attribute("href").rpartition("/")[2]
    return Path(download.value.path()).read_text("utf-8")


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
        text = (site / link).read_text("utf-8")
        assert text.startswith("# ")
        targets = re.findall(r"\]\((?!https?:)([^#)]+)", re.sub(r"(?s)```.*?```|`.*?`", "", text))
        assert [target for target in targets if not ((site / link).parent / target).exists()] == [], link
    assert (site / "llms.txt").read_text("utf-8").count("](files/") > len(all_lessons())


def test_a_symptom_leads_to_its_lesson_with_maths_claims_and_downloads(site, page):
    page.goto((site / "index.html").as_uri())
    assert_drawn(page.locator(PLAYER))
    for path in PATHS:
        titles = [
            find_lesson(str(number)).title.replace("'", "\N{RIGHT SINGLE QUOTATION MARK}") for number in path.lessons
        ]
        expect(page.locator("article li", has_text=f"{path.name}, ").get_by_role("link")).to_have_text(titles)
    card = page.locator(".card", has_text="Bodies fly apart")
    card.locator("summary").click()
    expect(card.get_by_role("link", name=find_lesson("17").title)).to_be_visible()
    card.locator("span").get_by_role("link", name=find_lesson("18").title).click()
    player = page.locator(PLAYER)
    scrub_to(player, 0.35)
    assert top_row(pixels(player, 0)) < top_row(pixels(player, 1)) - 100
    expect(page.locator("article .katex-display")).to_have_count(1)
    expect(page.locator(".origin").first).to_contain_text("Newton 1.9")
    row = page.locator(".claims tr", has_text="stays at 0.250 m").locator("td").all_inner_texts()
    assert (row[1], float(row[2]), row[3]) == ("0.25 ± 0.0005", pytest.approx(0.25, abs=0.0005), "0.25")
    for link in page.locator("a[download]").all():
        assert saved(link) == file_of(link.evaluate("link => link.href")).read_text("utf-8")
    assert len(sv.load(file_of(link.evaluate("link => link.href"))).variants) == 2
    expect(page.locator("a.next-page")).to_contain_text(find_lesson("19").title)


def test_search_finds_baumgarte_with_an_excerpt(site, page):
    page.goto((site / "search.html").as_uri() + "?q=baumgarte")
    result = page.locator("#search-results li", has_text=find_lesson("17").title).first
    expect(result.locator(".excerpt mark").first).to_have_text("baumgarte")
    expect(page.locator(".first-reads a")).to_have_count(0)


def test_a_users_words_for_a_symptom_find_its_lesson(site, page):
    for query, symptom in QUERIES.items():
        page.goto(f"{(site / 'search.html').as_uri()}?{urlencode({'q': query})}")
        expect(page.locator(".first-reads a").first, query).to_have_text(find_lesson(str(first_lesson(symptom))).title)


def test_a_replay_that_cannot_be_loaded_leaves_a_message_and_the_still(site, page, tmp_path):
    (tmp_path / "damaged.js").write_text('document.currentScript.packed = "H4sI";')
    script = f'<script src="{(site / "_static" / "site.js").as_uri()}"></script>'
    (tmp_path / "page.html").write_text(holder({"replay": "damaged.js"}, "<p>The still</p>") + script)
    page.goto((tmp_path / "page.html").as_uri())
    expect(page.get_by_role("alert")).to_contain_text("damaged.js is missing or damaged")
    expect(page.get_by_text("The still")).to_be_visible()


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
    expect(page.locator(".file-name")).to_have_text("mine.json")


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
        ('{"variants": []}', "has no run to play"),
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
        assert json.loads(saved(page.get_by_role("link", name="Download")))["variants"][0]["label"] == label
    assert cli("site", tmp_path / "gallery", "-o", "none").status == 2
