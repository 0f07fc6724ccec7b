"""A lab in a real JupyterLab, used as a new user would. One kernel serves all of it, since a start takes seconds."""

import re

import pytest
from playwright.sync_api import expect

from benchmarks.jupyterlab import Notebook, serving
from tests.pictures import coloured, pixels, settle

pytestmark = pytest.mark.slow
PLAYER = ".steelviz-player"
LAB = """
import math
import steelviz as sv
from steelviz.notebook import prefetch
from steelviz.notebook.lab import Lab
from steelviz.notebook.lab_runs import LabRuns
from steelviz.notebook.presets import Preset
from steelviz_replay.opening import Opening
from steelviz_solver.replay_export.metrics import metrics_of
from steelviz_solver.runtime.running import Rerunner

prefetch._LONGEST_BUILD = prefetch._LONGEST_RUN = math.inf  # However slow this machine is.
prefetch._FAR_SECONDS = 0

def arm(kp=5.0):
    scene = sv.Scene()
    scene.add_box("arm", size=(0.04, 0.04, 0.4), pos=(0, 0, 0.6), mass=1.0)
    scene.add_hinge("shoulder", None, "arm", axis=(0, 1, 0), anchor=(0, 0, 0.4), kp=kp, kd=0.2, target=1.5)
    return scene

metrics = metrics_of({"reach": lambda run: run.position("arm")[:, 0], "height": lambda run: run.position("arm")[:, 2]})
question = Preset("What if `kp` is 12.5?", {"kp": 12.5}, chart="height")
stops = {"kp": [-1.0, 5.0, 7.0, 10.0, 20.0, 30.0]}
lab = Lab(Rerunner(arm, 0.1, None, "steel", None), LabRuns(metrics, 30, Opening()), ["dt"], stops, None, [question])
lab
"""
# The kernel hears nothing more of the sliders until `release()`.
HOLD_MESSAGES = """() => {
    const [held, send] = [[], WebSocket.prototype.send];
    WebSocket.prototype.send = function (message) { held.push([this, message]); };
    window.release = () => {
        WebSocket.prototype.send = send;
        for (const [socket, message] of held) socket.send(message);
    };
}"""


@pytest.fixture(scope="module")
def notebook(browser, tmp_path_factory):
    with serving(tmp_path_factory.mktemp("lab")) as server:
        notebook = Notebook(browser, server, reduced_motion="reduce", permissions=["clipboard-read", "clipboard-write"])
        notebook.create("lab.ipynb", LAB, "sv.load('typo.json')")
        notebook.run(0)
        yield notebook
        notebook.page.close()
        assert notebook.faults == []


@pytest.fixture
def lab(notebook):
    lab = notebook.select(0).locator(".steelviz-lab")
    lab.get_by_role("button", name="Reset", exact=True).click()
    expect_runs(lab, "dt 1/240 s, kp 5")
    return lab


def expect_runs(lab, *labels):
    """The run on show, and then its ghost."""
    expect(lab.locator("figcaption").first.locator(".label")).to_have_text(
        [re.compile(f"^{each}(ghost)?$") for each in labels]
    )


def handle(lab):
    return lab.locator(".noUi-handle").last


def test_the_next_stop_is_drawn_without_the_kernel_which_then_agrees(notebook, lab):
    expect(lab.locator("[data-stops-ready~='5,2']")).to_be_attached()
    notebook.page.evaluate(HOLD_MESSAGES)
    handle(lab).press("ArrowRight")
    expect_runs(lab, "kp 7", "dt 1/240 s, kp 5")
    notebook.page.evaluate("release()")
    expect(lab.locator("[data-stops-ready~='5,4']")).to_be_attached()
    expect_runs(lab, "kp 7", "dt 1/240 s, kp 5")


def test_after_a_drag_the_ghost_is_from_before_it_and_the_code_has_the_new_value(notebook, lab):
    page, track = notebook.page, lab.locator(".noUi-base").last
    handle(lab).hover()
    page.mouse.down()
    box = track.bounding_box()
    for place, kp in ((2, 7), (4, 12.5), (6, 30)):
        page.mouse.move(box["x"] + box["width"] * place / 6, box["y"])
        expect_runs(lab, f"kp {kp}", "dt 1/240 s, kp 5")
    page.mouse.up()
    lab.get_by_role("button", name="Copy Newton code").click()
    expect(lab.locator("pre")).to_contain_text("kp=30")
    expect(lab.get_by_role("button", name="Copied")).to_be_visible()
    code = page.evaluate("navigator.clipboard.readText()")
    assert (code.splitlines()[0], bool(re.search(r"joint_target_ke.* = 30\.0", code))) == ("# dt=1/240, kp=30", True)


def test_a_question_sets_the_sliders_and_the_chart(lab):
    lab.get_by_role("button", name="What if kp is 12.5?").click()
    expect(lab.locator(".widget-readout")).to_have_text(["1/240 s", "12.5"])
    expect_runs(lab, "kp 12.5", "dt 1/240 s, kp 5")
    expect(lab.get_by_role("button", name="height")).to_have_attribute("aria-pressed", "true")


def test_the_step_is_a_fraction_and_a_failed_run_offers_nothing_older(lab):
    lab.locator(".noUi-handle").first.press("ArrowLeft")
    expect_runs(lab, "dt 1/480 s", "dt 1/240 s, kp 5")
    expect(lab.locator("[data-stops-ready~='2,1']")).to_be_attached()  # So the kernel has answered too.
    handle(lab).press("ArrowLeft")
    expect(lab.get_by_role("alert")).to_contain_text("The player shows an earlier run: dt 1/480 s")
    for name in ("Save replay", "Copy Newton code"):
        expect(lab.get_by_role("button", name=name)).to_be_disabled()


def test_the_notebooks_keys_pass_through_the_player_and_its_own_do_not(notebook, lab):
    page = notebook.page
    page.evaluate("window.ran = []; jupyterapp.commands.commandExecuted.connect((_, { id }) => ran.push(id))")
    lab.locator(".view canvas").first.click(position={"x": 5, "y": 100})
    for key in ("x", "a", "d", "d", "1", "1", "Control+s"):  # To a notebook they cut, add, delete and change cells.
        page.keyboard.press(key)
    page.wait_for_function("ran.includes('docmanager:save')")
    assert [name for name in page.evaluate("ran") if name.startswith("notebook:")] == []


def test_our_own_error_is_only_its_message(notebook):
    cell = notebook.select(1)
    notebook.command("notebook:run-cell")
    expect(cell.locator(".jp-OutputArea-output")).to_have_text(re.compile(r"^\w+Error: [^\n]*typo\.json[^\n]*\n*$"))


def test_a_reopened_notebook_plays_the_last_run_and_its_pins_until_the_cell_is_run(notebook, lab):
    page = notebook.page
    expect(notebook.select(0).locator(PLAYER)).to_have_count(1)  # The saved copy makes none while the lab is live.
    lab.get_by_role("button", name="Pin this run").click()
    expect(lab.locator(".view")).to_have_count(2)
    handle(lab).press("End")
    expect(page.locator("img[alt*='kp 30'][alt*='pinned']")).to_be_attached()
    notebook.save_and_close()
    for with_kernel in (False, True):
        notebook.open("lab.ipynb", with_kernel=with_kernel)
        cell = notebook.select(0)
        player = cell.locator(PLAYER)
        expect(player.locator("figcaption")).to_contain_text(["kp 30", "pinned: dt 1/240 s, kp 5"])
        settle(player)
        assert coloured(pixels(player)).sum() > 200
        said = cell.locator(".jp-OutputArea").inner_text()
        assert ("to make the sliders live" in said, "widget" in said) == (True, False)
    player.locator(".view canvas").first.click(position={"x": 5, "y": 100})
    page.keyboard.press("Shift+Enter")
    expect(page.locator(".jp-Cell.jp-mod-active")).to_contain_text("typo.json")
