"""`steelviz lab`, driven through a real JupyterLab."""

import json
import os
import re
import subprocess
import sys
import time
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.pictures import clock, coloured, pixels, scrub_to, settle, top_row

pytestmark = pytest.mark.slow
PATIENCE_MS = 300_000  # A cold machine compiles kernels meanwhile.
NO_UPDATE_CHECKS = [
    "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
    "--LabApp.extension_manager=readonly",
    "--LabApp.news_url=None",
]


@pytest.fixture
def server(tmp_path):
    """The running server's own description of itself."""
    command = [sys.executable, "-m", "steelviz", "lab", tmp_path / "lab", "--", "--no-browser", "--port=0"]
    log = tmp_path / "server.log"
    with log.open("w") as output, subprocess.Popen(command + NO_UPDATE_CHECKS, stdout=output, stderr=output) as process:
        try:
            deadline = time.monotonic() + 120
            while "is running at" not in log.read_text():
                assert process.poll() is None, log.read_text()
                assert time.monotonic() < deadline, log.read_text()
                time.sleep(0.2)
            (info,) = Path(os.environ["JUPYTER_RUNTIME_DIR"]).glob("jpserver-*.json")
            yield json.loads(info.read_text()) | {"log": log}
        finally:
            process.terminate()


def test_the_notebook_opens_playing_and_its_slider_changes_the_picture(server, browser, tmp_path):
    assert server["hostname"] == "127.0.0.1"
    page = browser.new_page(viewport={"width": 1300, "height": 1300})
    page.set_default_timeout(60_000)
    assert page.request.get(f"{server['url']}api/contents").status == 403
    outside = []
    page.route(
        lambda url: not url.startswith(server["url"]), lambda route: (outside.append(route.request.url), route.abort())
    )
    page.goto(f"{server['url']}?token={server['token']}")

    recorded = page.locator(".steelviz-player").first
    expect(recorded.locator("figcaption")).to_have_text(["unbounded (default)", "max 0.2 m/s"], timeout=PATIENCE_MS)
    settle(recorded)
    expect(recorded.locator(".clock")).not_to_have_text(re.compile(r"^0\.000"), timeout=30_000)
    assert coloured(pixels(recorded, 1)).sum() > 500
    assert page.locator(".jp-InputPrompt", has_text=re.compile(r"\[[\d*]+\]")).count() == 0  # No cell has run.
    page.screenshot(path=tmp_path / "opened.png")

    page.get_by_text("| Idle").wait_for()
    page.get_by_role("menuitem", name="Run", exact=True).click()
    page.locator(".lm-Menu").get_by_text("Run All Cells", exact=True).click()
    page.get_by_text("ok      peaks at 0.809 m").wait_for(state="attached", timeout=PATIENCE_MS)
    lab = page.locator(".jp-OutputArea-output", has=page.locator(".widget-slider"))
    live = lab.locator(".steelviz-player")
    lab.scroll_into_view_if_needed()
    scrub_to(live, 0.35)
    thrown = pixels(live)

    handle, track = lab.locator(".noUi-handle").first, lab.locator(".noUi-base").first.bounding_box()
    handle.hover()
    page.mouse.down()
    page.mouse.move(track["x"] + track["width"] * 8 / 17, track["y"], steps=10)
    page.mouse.up()
    expect(live.locator("figcaption")).to_contain_text("max_depenetration_velocity 0.2 m/s", timeout=60_000)
    settle(live)
    assert clock(live) == 0.35
    assert float(live.locator(".legend b").inner_text()) == pytest.approx(0.25, abs=0.001)
    assert top_row(pixels(live)) > top_row(thrown) + thrown.shape[0] / 3
    page.screenshot(path=tmp_path / "capped.png")
    page.close()
    assert outside == []
    assert "kernels are compiled" in server["log"].read_text()
    assert not re.search(r"Traceback|\wError", server["log"].read_text())
