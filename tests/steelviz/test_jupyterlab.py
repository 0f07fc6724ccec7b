"""A real JupyterLab, driven through a browser."""

import io
import re

import nbformat
import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

from benchmarks.jupyterlab import PATIENCE_MS, Notebook, serving
from benchmarks.sliders import LAB
from tests.pictures import clock, coloured, pixels, scrub_to, settle, top_row
from tests.support import OLD_REPLAYS, RECORDING_18, SAMPLES, python

pytestmark = pytest.mark.slow
PLAYER = ".steelviz-player"
IMPORT = "import steelviz as sv\n"
SHOW_18 = f"{IMPORT}sv.load({str(RECORDING_18)!r})"


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with serving(tmp_path_factory.mktemp("notebooks")) as running:
        yield running


@pytest.fixture
def notebook(browser, server):
    opened = Notebook(browser, server, reduced_motion="reduce")
    yield opened
    opened.page.evaluate("jupyterapp.serviceManager.sessions.shutdownAll()")
    opened.page.close()
    assert opened.faults == []


def assert_drawn(player):
    settle(player)
    assert coloured(pixels(player)).sum() > 200


def assert_plays(player):
    scrub_to(player, 0)
    start = top_row(pixels(player))
    scrub_to(player, 0.35)
    assert top_row(pixels(player)) < start - 50


def test_the_start_notebook_opens_playing_and_its_lab_and_doctor_work(browser, tmp_path):
    with serving(tmp_path, ["-m", "steelviz", "lab", "lab", "--"]) as server:
        notebook = Notebook(browser, server)
        page = notebook.page
        assert (server.hostname, page.request.get(f"{server.url}api/contents").status) == ("127.0.0.1", 403)
        page.goto(f"{server.url}?token={server.token}")
        recorded = page.locator(PLAYER).first
        expect(recorded.locator("figcaption")).to_have_text(["5.5 N: thrown", "20 N: arrives"], timeout=PATIENCE_MS)
        expect(recorded.locator(".view").first).to_be_in_viewport(ratio=0.99)
        expect(page.get_by_role("link", name="your robot")).to_be_in_viewport()
        settle(recorded)
        expect(recorded.locator(".clock")).not_to_have_text(re.compile(r"^0\.000"))
        assert_drawn(recorded)
        assert page.locator(".jp-InputPrompt", has_text=re.compile(r"\[[\d*]+\]")).count() == 0  # No cell has run.

        page.emulate_media(reduced_motion="reduce")
        notebook.wait_for_kernel()
        notebook.run(1)
        lab = notebook.run(3)
        live = lab.locator(PLAYER)
        lab.locator(".noUi-handle").last.press("ArrowRight")
        expect(live.locator("figcaption")).to_contain_text("grip 10", timeout=PATIENCE_MS)
        lab.get_by_role("button", name="Pin this run").click()
        expect(live.locator(".view")).to_have_count(2)
        lab.get_by_role("button", name="Copy Newton code").click()
        expect(lab.locator("pre")).to_contain_text("SolverSteel(", timeout=PATIENCE_MS)

        report = notebook.run(5)
        expect(report).to_contain_text("'part' slides")
        expect(report).to_contain_text("this removed slip")
        expect(report.get_by_role("link", name="Lesson 11").first).to_have_attribute(
            "href", re.compile(r"11_\w+.ipynb")
        )
        expect(notebook.run(7).locator(".jp-OutputArea")).to_contain_text(re.compile(r"\bok\b"))
        page.close()
        assert notebook.faults == []
        assert not re.search(r"Traceback|\wError", server.log.read_text())


def test_a_dragged_slider_leaves_a_ghost_in_the_same_view_and_the_doctor_shows_its_fix(notebook):
    notebook.create("boxes.ipynb", LAB, "sv.doctor(scene, seconds=1.5)")
    lab = notebook.run(0)
    live = lab.locator(PLAYER)
    scrub_to(live, 0.35)
    thrown = pixels(live)
    handle, track = lab.locator(".noUi-handle").first, lab.locator(".noUi-base").first
    handle.hover()
    notebook.page.mouse.down()
    box = track.bounding_box()
    notebook.page.mouse.move(box["x"] + box["width"] * 8 / 17, box["y"])
    notebook.page.mouse.up()
    expect(live.locator("figcaption")).to_contain_text("max_depenetration_velocity 0.2 m/s")
    expect(live.locator("figcaption")).to_contain_text("ghost")
    expect(lab.get_by_role("button", name="Pin this run")).to_be_enabled()
    settle(live)
    assert clock(live) == 0.35
    picture = pixels(live)
    is_orange, is_blue = (picture[..., a] > picture[..., b] + 25 for a, b in ((0, 2), (2, 0)))
    assert np.flatnonzero(is_orange.any(axis=1))[0] > top_row(thrown) + len(thrown) / 3
    assert np.flatnonzero(is_blue.any(axis=1))[0] == pytest.approx(top_row(thrown), abs=2)  # The camera is kept.

    report = notebook.run(1)
    expect(report).to_contain_text("'box2': pos from (0, 0, 0.17) to (0, 0, 0.25)")
    expect(report.locator("figcaption").last).to_contain_text("after: max_depenetration_velocity")
    expect(report.locator("pre").last).to_contain_text("fill_")


def test_25_players_and_steels_own_files_are_all_drawn(notebook):
    paths = [str(path) for path in [*OLD_REPLAYS, *[SAMPLES / "overlap.json"] * 21]]
    notebook.create("many.ipynb", f"{IMPORT}for path in {paths}: sv.show(path)")
    players = notebook.run(0).locator(PLAYER)
    expect(players).to_have_count(25)
    for player in players.all():
        assert_drawn(player)
    assert_drawn(players.first)


WATCH_RESOURCES = """
    window.contexts = new Set();
    const real = HTMLCanvasElement.prototype.getContext;
    HTMLCanvasElement.prototype.getContext = function (kind, ...rest) {
        const context = real.call(this, kind, ...rest);
        if (kind.startsWith("webgl")) contexts.add(context);
        return context;
    };
    window.buffers = 0;
    for (const [name, change] of [["createBuffer", 1], ["deleteBuffer", -1]]) {
        const call = WebGL2RenderingContext.prototype[name];
        WebGL2RenderingContext.prototype[name] = function (...all) { buffers += change; return call.apply(this, all); };
    }
    window.players = [];
    const attach = Element.prototype.attachShadow;
    Element.prototype.attachShadow = function (options) {
        if (this.className === "steelviz-player") players.push(new WeakRef(this));
        return attach.call(this, options);
    };
    // JupyterLab adds listeners of its own whenever it is ready to. Ours come from evaluated code.
    window.ours = new WeakSet();
    const listen = EventTarget.prototype.addEventListener;
    EventTarget.prototype.addEventListener = function (type, listener, ...rest) {
        if (listener && new Error().stack.split("\\n")[2]?.includes("evalInContext")) ours.add(listener);
        return listen.call(this, type, listener, ...rest);
    };
"""
OUR_LISTENERS = """
    [window, document].flatMap(each => Object.values(getEventListeners(each)).flat())
        .filter(({ listener }) => ours.has(listener)).map(({ type }) => type).sort()
"""


def test_a_cell_run_50_times_leaks_no_context_listener_or_player(notebook):
    page = notebook.page
    page.add_init_script(WATCH_RESOURCES)
    notebook.create("again.ipynb", SHOW_18)
    tools = page.context.new_cdp_session(page)

    def held(runs):
        for _ in range(runs):
            notebook.run(0)
            page.wait_for_function(f"!!document.querySelector('{PLAYER}')?.shadowRoot.querySelector('.u-over')")
        settle(page.locator(PLAYER))  # By then the dropped players have learnt that they are out of sight.
        query = {"expression": OUR_LISTENERS, "includeCommandLineAPI": True, "returnByValue": True}
        return tools.send("Runtime.evaluate", query)["result"]["value"], *page.evaluate("[contexts.size, buffers]")

    listeners, contexts, buffers = held(2)
    assert ("keydown" in listeners, contexts) == (True, 1)
    assert held(48) == (listeners, contexts, buffers)
    tools.send("HeapProfiler.collectGarbage")
    assert page.evaluate("[players.length, players.filter(each => each.deref()).length < 4]") == [50, True]


def test_ten_replays_save_small_and_play_without_a_kernel_whichever_cell_is_run_or_cleared(notebook, server, page):
    path = server.folder / "ten.ipynb"
    notebook.create(path.name, *[SHOW_18] * 10)
    for cell in [*range(10), 0]:
        notebook.run(cell)
    notebook.save_and_close()
    assert path.stat().st_size < 1.5e6
    saved = nbformat.read(path, as_version=4)
    assert all({"image/png", "text/html"} <= set(cell.outputs[-1].data) for cell in saved.cells)

    notebook.open(path.name, with_kernel=False)
    for cell in range(10):
        assert_plays(notebook.select(cell).locator(PLAYER))
    assert notebook.page.evaluate("[...jupyterapp.serviceManager.kernels.running()].length") == 0

    notebook.select(0)
    notebook.command("notebook:clear-cell-output")
    notebook.save_and_close()
    notebook.open(path.name, with_kernel=False)
    for cell in range(1, 10):
        expect(notebook.select(cell).locator(f"{PLAYER}, img")).to_be_visible()
    assert_plays(notebook.select(1).locator(PLAYER))

    # With both of the cells that carry the player cleared, stills are left.
    notebook.select(9)
    notebook.command("notebook:clear-cell-output")
    notebook.save_and_close()
    notebook.open(path.name, with_kernel=False)
    expect(notebook.select(4).get_by_role("img", name="A replay of")).to_be_visible()

    nbformat.write(saved, path)
    assert python("-m", "nbconvert", "--to", "html", path).returncode == 0
    exported = page.context.browser.new_page(reduced_motion="reduce")
    exported.route(lambda url: not url.startswith("file:"), lambda route: route.abort())
    exported.goto(path.with_suffix(".html").as_uri())
    expect(exported.locator(PLAYER)).to_have_count(10)
    assert_plays(exported.locator(PLAYER).nth(5))
    exported.close()


def test_an_untrusted_notebook_shows_a_still(notebook, server):
    assert (
        python("-m", "steelviz", "lab", "--write-only", server.folder / "theirs").returncode == 0
    )  # Signed elsewhere.
    notebook.open("theirs/00_start.ipynb", with_kernel=False)
    expect(notebook.select(1).get_by_role("img", name="A replay of")).to_be_visible()


def test_the_pythreejs_view_scrubs_and_can_be_extended(notebook):
    extend = (
        "import pythreejs as three\n"
        "ball = three.Mesh(three.SphereGeometry(0.15), three.MeshBasicMaterial(color='#00ff00'))\n"
        "view.bodies['unbounded (default)/top'].add(ball)"
    )
    make = f"{IMPORT}view = sv.show({str(RECORDING_18)!r}, backend='pythreejs')\nview.frame.value = 11"
    notebook.create("three.ipynb", make, "view", extend)
    notebook.run(0)
    cell = notebook.run(1)

    def picture():
        return np.asarray(Image.open(io.BytesIO(cell.locator("canvas").screenshot())).convert("RGB")).astype(int)

    def picture_at(frame, is_ready):
        if frame is not None:
            (readout := cell.locator(".widget-readout")).fill(str(frame))
            readout.press("Enter")
        for _ in range(100):  # pythreejs does not say when it has drawn.
            if is_ready(shown := picture()):
                return shown
            notebook.page.wait_for_timeout(300)
        raise AssertionError(f"Frame {frame} was not drawn as expected.")

    def green_rows(shown):
        return np.flatnonzero((shown[..., 1] > shown[..., 0] + 150).any(axis=1))

    # The frame that was set before it was displayed has a box thrown into the top quarter.
    thrown = top_row(picture_at(None, lambda shown: coloured(shown[:100]).any()))
    picture_at(1, lambda shown: top_row(shown) > thrown + 50)
    notebook.run(2)
    notebook.select(1)
    assert green_rows(picture_at(10, lambda shown: green_rows(shown).size))[0] < thrown  # The ball rides on the box.
