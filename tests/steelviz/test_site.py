from urllib.parse import urldefrag, urlparse
from urllib.request import url2pathname

import pytest
from playwright.sync_api import expect

from steelviz.lessons.catalog import find_lesson
from tests.pictures import coloured, pixels, scrub_to, top_row
from tests.support import python

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("my site é")
    (folder / "CNAME").write_text("mine")
    done = python("-X", "importtime", "-m", "steelviz", "site", "-o", folder)
    assert done.returncode == 0, done.stderr
    assert "WARNING" not in done.stderr
    assert " newton\n" not in done.stderr
    assert (folder / "CNAME").read_text() == "mine"
    return folder


def test_the_index_leads_to_the_lesson_which_plays(site, page):
    page.goto((site / "index.html").as_uri())
    page.locator("article").get_by_role("link", name=find_lesson("18").title).click()
    player = page.locator(".steelviz-player")
    scrub_to(player, 0.35)
    assert top_row(pixels(player, 0)) < top_row(pixels(player, 1)) - 100
    assert coloured(pixels(player, 1)).sum() > 500
    expect(page.locator("article")).to_contain_text("peaks at 0.809 m")
    expect(page.locator("article .katex-display")).to_have_count(1)
    expect(page.locator(".origin")).to_contain_text("Newton 1.9")


def test_every_page_loads_offline_with_no_broken_link(site, page):
    for path in sorted(site.rglob("*.html")):
        page.goto(path.as_uri())
        for link in page.eval_on_selector_all("a[href]", "links => links.map(link => link.href)"):
            target = urlparse(urldefrag(link).url)
            assert target.scheme != "file" or (site / url2pathname(target.path)).exists(), (path, link)
