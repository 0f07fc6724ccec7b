import pytest

from steelviz.player.embed import html_page
from tests.pictures import settle


@pytest.fixture
def play(page, tmp_path):
    def open_page(replay, title="replay", *, playing=False):
        page.emulate_media(reduced_motion="no-preference" if playing else "reduce")
        (tmp_path / "page.html").write_text(html_page(replay, title), encoding="utf-8")
        page.goto((tmp_path / "page.html").as_uri())
        player = page.locator(".steelviz-player")
        settle(player)
        return player

    return open_page
