"""A lesson's sliders, questions and reports on the site, in a real browser and from file://."""

import re
from dataclasses import replace

import pytest
from playwright.sync_api import expect

import steelviz as sv
from steelviz.course.catalog import find_lesson
from steelviz.lessons.lesson import plan_of
from steelviz.site import build, grids
from steelviz.site.grid_layout import GridLayout
from tests.pictures import clock, scrub_to, settle
from tests.support import HOSTILE, one_box

LESSON = find_lesson("18")
CAP = "max_depenetration_velocity"
slow = pytest.mark.slow


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    """Lesson 18 with the fewest runs, and with two reports."""
    folder, lesson, plan = tmp_path_factory.mktemp("site"), find_lesson("18"), plan_of(LESSON)
    plan.reports = [lambda: f"```\n{HOSTILE}", lambda: sv.doctor(one_box(pos=(0, 0, 0.02)), seconds=0.2)]
    vars(lesson)["source"] = LESSON.source + "\n# %%\nlesson.report(text)\nlesson.report(diagnosis)\n"
    first, *rest = plan.explorations[0].questions
    both = replace(first, tries=[*first.tries, {CAP: 0.2}], chart="top_speed")
    plan.explorations[0] = replace(plan.explorations[0], questions=[both, *rest])
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("STEELVIZ_CACHE", str(tmp_path_factory.mktemp("cache")))
        patch.setattr(build, "all_lessons", lambda: [lesson])
        patch.setattr(build, "plan_of", lambda _: plan)
        patch.setattr(grids, "USUAL_CELLS", 0)
        build.build_site(folder, {})
    return folder / "lessons" / f"{LESSON.stem}.html"


@pytest.fixture
def page(page, built):
    page.emulate_media(reduced_motion="reduce")
    page.goto(built.as_uri())
    return page


def readouts(page):
    return page.locator(".sliders output")


def legend(page):
    live = page.locator("[data-grid] .steelviz-player")
    settle(live)
    return live.locator(".legend")


@slow
def test_a_question_sets_the_sliders_and_opens_its_chart(page):
    page.get_by_text("with the cap at 0.2 m/s?").first.click()
    expect(readouts(page)).to_have_text(["0.2 m/s", "0.8"])
    expect(legend(page)).to_contain_text(f"{CAP} 0.2 m/s, baumgarte 0.8")
    page.get_by_text("Is a cap of 1.0 m/s enough?").first.click()
    for _ in range(2):
        expect(readouts(page)).to_have_text(["0.2 m/s", "0.2"])
        expect(legend(page)).to_contain_text(re.compile(f"{CAP} 1 m/s.*{CAP} 0.2 m/s"))
        expect(page.locator("[data-grid]").get_by_role("button", name="top_speed")).to_have_attribute(
            "aria-pressed", "true"
        )
        page.reload()


@slow
def test_a_combination_that_was_not_computed_moves_the_other_slider_and_says_so(page):
    page.get_by_role("slider", name="baumgarte").press("End")
    page.get_by_role("slider", name=CAP).press("Home")
    expect(readouts(page)).to_have_text(["0.01 m/s", "0.2"])
    expect(page.locator(".sliders + .hint")).to_contain_text("baumgarte moved too")
    expect(legend(page)).to_contain_text(f"{CAP} 0.01 m/s")


@slow
def test_the_address_keeps_every_choice_across_a_jump_to_a_heading(page, built):
    recorded = page.locator("[data-replay] .steelviz-player").first
    page.get_by_role("slider", name=CAP).fill("1")
    page.locator("#key-parameter .headerlink").dispatch_event("click")
    page.wait_for_url(re.compile("#key-parameter"))
    page.get_by_role("slider", name="baumgarte").press("End")
    page.get_by_role("combobox", name="Show").select_option("max 0.2 m/s")
    scrub_to(recorded, 0.5)
    page.wait_for_url(re.compile(r"[?&]t=0\.5"))
    old_form = f"{built.as_uri()}#{page.url.partition('?')[2].partition('#')[0]}"
    for link in (page.url, old_form):
        page.goto("about:blank")
        page.goto(link)
        expect(readouts(page)).to_have_text(["0.2 m/s", "0.8"])
        settle(recorded)
        expect(recorded.locator("figcaption")).to_have_text(["max 0.2 m/s"])
        assert clock(recorded) == 0.5


@slow
def test_on_a_phone_a_slider_has_the_pages_width_and_its_name_one_line(page):
    page.set_viewport_size({"width": 360, "height": 700})
    assert page.get_by_role("slider", name=CAP).bounding_box()["width"] > 300
    assert page.locator(".sliders code").first.bounding_box()["height"] < 25
    assert page.evaluate("document.documentElement.scrollWidth") <= 360


@slow
def test_reports_are_on_the_page_and_their_text_stays_text(page):
    text, diagnosis = page.locator(".report").all()
    expect(text).to_contain_text(HOSTILE)
    expect(diagnosis.locator(".steelviz-player")).to_be_visible()
    assert diagnosis.get_by_role("link").first.get_attribute("href") == f"{LESSON.stem}.html"
    assert page.evaluate("window.injected") is None


@slow
def test_a_grid_comes_from_the_cache_unless_that_is_damaged(monkeypatch):
    monkeypatch.setattr(grids, "USUAL_CELLS", 0)
    plan = plan_of(LESSON)
    plan.explorations[0] = replace(plan.explorations[0], named_keys=[CAP], questions=[])
    ((grid, cells),) = grids.grids_of(LESSON, plan)
    written = (cells / "0.js").stat().st_mtime_ns
    assert [each["sliders"] for each, _ in grids.grids_of(LESSON, plan)] == [grid["sliders"]]
    assert (cells / "0.js").stat().st_mtime_ns == written
    (cells / "0.js").write_text("damaged")
    list(grids.grids_of(LESSON, plan))
    assert (cells / "0.js").read_text().startswith("document")


def test_a_grid_grows_with_the_sum_of_its_stops_and_is_whole_if_that_fits():
    def layout(sliders):
        return GridLayout(
            {str(key): list(range(5)) for key in range(sliders)}, {}, {}, (0,) * sliders, [[(4,) * sliders]]
        )

    assert [len(layout(sliders).cells(0)) for sliders in (2, 6, 12)] == [2 + 4 * 2, 2 + 4 * 6, 2 + 4 * 12]
    assert len(set(layout(2).cells(32))) == 25
    assert len(set(layout(6).cells(32))) == 32
    assert (4, 4, 4, 0, 0, 0) in layout(6).cells(32)
