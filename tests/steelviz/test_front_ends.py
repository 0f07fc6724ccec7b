"""A notebook's outputs outside JupyterLab.

nbconvert, Notebook 7 and Firefox are the real ones. VS Code and Colab are pages that keep to their contracts:

- VS Code has all outputs in one page. It sets HTML as `innerHTML`, and then runs a copy of each script, appended to
  the wrapper. It runs JavaScript as a module, with no `element` unless the Jupyter extension's renderers are there.
- Colab has each cell's outputs in a sandboxed frame of their own, so cells share nothing.
"""

import base64
import copy
import io
import shutil
import sys
from unittest.mock import Mock

import nbclient
import nbformat
import numpy as np
import pytest
from nbconvert import HTMLExporter
from PIL import Image
from playwright.sync_api import expect

import steelviz as sv
from benchmarks.jupyterlab import Notebook, serving
from steelviz.notebook import outputs
from tests import firefox
from tests.pictures import coloured, pixels, scrub_to, top_row
from tests.support import RECORDING_18

pytestmark = pytest.mark.slow
PLAYER = ".steelviz-player"
# Of the kinds that we send, in the order in which both choose. Neither has a widget in a notebook without a kernel.
RENDER = """outputs => {
    const run = (parent, text, type) =>
        parent.appendChild(Object.assign(document.createElement("script"), { text, type })).remove();
    for (const data of outputs) {
        const wrapper = document.body.appendChild(document.createElement("div"));
        if (data["text/html"]) {
            wrapper.innerHTML = data["text/html"];
            for (const { text } of wrapper.querySelectorAll("script")) run(wrapper, text, "");
        } else if (data["application/javascript"]) run(wrapper, data["application/javascript"], "module");
    }
}"""


def robot_in(folder):
    """Its one link looks like a ball of 2,000 vertices."""
    points = np.random.default_rng(0).normal(size=(2000, 3))
    vertices = " ".join(map(str, (0.1 * points / np.linalg.norm(points, axis=1, keepdims=True)).ravel()))
    (path := folder / "ball.xml").write_text(
        f'<mujoco><asset><mesh name="skin" vertex="{vertices}"/></asset><worldbody><body pos="0 0 1"><freejoint/>'
        '<geom size="0.1" group="3"/><geom type="mesh" mesh="skin" contype="0" conaffinity="0" group="2"/>'
        "</body></worldbody></mujoco>"
    )
    return path


def saved_notebook(lab, *, in_colab=False):
    """Three replays and a lab that was then moved, as a front end would save what the kernel sends."""
    cells, named = [], {}

    def display(data, raw, display_id=None):
        named[display_id] = nbformat.v4.new_output("display_data", dict(data))
        cells[-1].outputs.append(named[display_id])

    def update_display(data, raw, display_id):
        named[display_id].data = dict(data)

    with pytest.MonkeyPatch.context() as patch:
        supply = outputs.PlayerSupply()
        patch.setattr("IPython.display.display", display)
        patch.setattr("IPython.display.update_display", update_display)
        patch.setattr(outputs, "notebook_shell", lambda: Mock(parent_header={"header": {"msg_id": len(cells)}}))
        patch.setattr("steelviz.notebook.lab.in_notebook", lambda: True)
        for module in ("outputs", "saved_lab"):
            patch.setattr(f"steelviz.notebook.{module}.publish_player", supply.publish)
        if in_colab:
            patch.setitem(sys.modules, "google.colab", Mock())
        for _ in range(3):
            cells.append(nbformat.v4.new_code_cell("sv.show(replay)"))
            outputs.publish(sv.load(RECORDING_18))
        cells.append(nbformat.v4.new_code_cell("lab"))
        lab._ipython_display_()
        lab.controls["baumgarte"].index += 1
        next(lab._at_rest())
    return nbformat.v4.new_notebook(cells=cells)


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    return sv.explore(robot_in(tmp_path_factory.mktemp("robot")), "baumgarte", seconds=0.02)


@pytest.fixture(scope="module")
def saved(lab):
    return saved_notebook(lab)


def test_a_move_sends_no_mesh_again_to_the_lab_or_to_its_saved_copy(lab, saved):
    (mesh,) = (visual.mesh for visual in lab._runs.current.variant.visuals)
    before = list(lab._player.parts.values())
    lab.controls["baumgarte"].index += 1
    new = [part for part in lab._player.parts.values() if part not in before]
    assert [sum(mesh.data in part.text for part in parts) for parts in (before, new)] == [1, 0]
    assert new
    _, updated, _, meshes = (output.data for output in saved.cells[-1].outputs)
    assert "baumgarte 0.25" in updated["text/plain"]
    scripts = updated["text/html"].partition("<script>")[2], meshes["application/javascript"]
    assert len(scripts[0]) < len(mesh.data) / 2 < len(scripts[1])


def assert_plays(player):
    scrub_to(player, 0)
    start = top_row(pixels(player))
    scrub_to(player, 0.35)
    assert top_row(pixels(player)) < start - 30


def assert_all_play(page):
    expect(page.locator(PLAYER)).to_have_count(4)
    assert_plays(page.locator(PLAYER).nth(1))  # Its cell does not hold the player.
    expect(page.get_by_text("to make the sliders live").filter(visible=True)).to_have_count(1)


def test_it_plays_under_vs_codes_contract(saved, page):
    page.emulate_media(reduced_motion="reduce")
    page.evaluate(RENDER, [output.data for cell in saved.cells for output in cell.outputs])
    assert_all_play(page)


def test_it_plays_under_colabs_contract(lab, page):
    page.emulate_media(reduced_motion="reduce")
    page.set_content('<iframe sandbox="allow-scripts" srcdoc="<body>" width="1000" height="800"></iframe>' * 2)
    cells = saved_notebook(lab, in_colab=True).cells[1::2]
    for frame, cell in zip(page.main_frame.child_frames, cells, strict=True):
        frame.evaluate(RENDER, [output.data for output in cell.outputs])
        expect(frame.locator(PLAYER)).to_have_count(1)
    assert_plays(page.main_frame.child_frames[0].locator(PLAYER))


def exported(notebook, folder):
    """Without the scripts that nbconvert would fetch from the network."""
    offline = dict.fromkeys(["require_js_url", "jquery_url", "mathjax_url", "mermaid_js_url"], "data:,")
    page, _ = HTMLExporter(**offline).from_notebook_node(notebook)
    (path := folder / "notebook.html").write_text(page, encoding="utf-8")
    return path.as_uri()


def test_it_plays_in_nbconverts_page(saved, page, tmp_path):
    page.emulate_media(reduced_motion="reduce")
    page.goto(exported(saved, tmp_path))
    assert_all_play(page)


def test_a_damaged_output_keeps_its_still_and_says_so(saved, page):
    player, shown = (output.data for output in saved.cells[0].outputs)
    page.evaluate(RENDER, [player, {"text/html": shown["text/html"][:-300] + '")})();</script>'}])
    expect(page.get_by_role("alert")).to_contain_text("run its cell again")
    expect(page.get_by_role("img", name="A replay of")).to_be_visible()


def test_a_cell_gets_the_player_once_and_again_after_it_clears_its_outputs():
    shows = f"import steelviz as sv\nfor _ in range(2): sv.show({str(RECORDING_18)!r})"
    cells = [shows, f"{shows}\nfrom IPython.display import clear_output\nclear_output()\n{shows}"]
    notebook = nbclient.execute(nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, cells))))
    for cell in notebook.cells:
        assert ["application/javascript" in each.data for each in cell.outputs if "data" in each] == [
            True,
            False,
            False,
        ]


def test_it_plays_in_notebook_7(saved, browser, tmp_path):
    trusted = copy.deepcopy(saved)
    for cell in trusted.cells:
        cell.metadata.trusted = True
    with serving(tmp_path) as server:
        notebook = Notebook(browser, server, reduced_motion="reduce")
        address = f"{server.url}api/contents/saved.ipynb?token={server.token}"
        assert notebook.page.request.put(address, data={"type": "notebook", "content": trusted}).ok  # That signs it.
        notebook.page.goto(f"{server.url}notebooks/saved.ipynb?token={server.token}")
        expect(notebook.page.locator("#jp-NotebookLogo")).to_be_visible()
        assert_all_play(notebook.page)
        notebook.page.close()
        assert notebook.faults == []


@pytest.mark.skipif(not (firefox.executable() and shutil.which("Xvfb")), reason="needs Firefox and Xvfb")
def test_it_plays_in_firefox(saved, tmp_path):
    player = f"document.querySelectorAll('{PLAYER}')[1]"

    def picture():
        tab.evaluate("(async () => { for (let n = 0; n < 4; n++) await new Promise(requestAnimationFrame) })()")
        url = tab.evaluate(f"{player}.shadowRoot.querySelector('.view canvas').toDataURL()")
        return np.asarray(Image.open(io.BytesIO(base64.b64decode(url.partition(",")[2]))).convert("RGB")).astype(int)

    with firefox.firefox(tmp_path) as tab:
        tab.open(exported(saved, tmp_path))
        tab.wait_for(f"document.querySelectorAll('{PLAYER}').length === 4")
        tab.evaluate(f"{player}.scrollIntoView(), {player}.shadowRoot.querySelector('.player').focus()")
        tab.wait_for(f"{player}.shadowRoot.querySelector('.u-over')")
        tab.press("\ue011")  # Home
        start = picture()
        for _ in range(40):
            tab.press("\ue014")  # The right arrow
        assert coloured(start).sum() > 200
        assert top_row(picture()) < top_row(start) - 20
        assert tab.errors == []
