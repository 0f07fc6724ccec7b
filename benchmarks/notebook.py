"""From a slider to the picture, and from a cell to its first picture, in a real JupyterLab."""

import statistics
import tempfile
import time
from pathlib import Path

from benchmarks.jupyterlab import Notebook, chromium, serving
from benchmarks.lesson_18 import with_plain_newton
from benchmarks.plain_newton import OVERLAPPING_STACK, SIZE

LAB = f"""
import steelviz as sv
scene = sv.Scene()
scene.add_ground()
for index, center in enumerate({OVERLAPPING_STACK}):
    scene.add_box(f"box{{index}}", size={SIZE}, pos=center)
sv.explore(scene, "max_depenetration_velocity", "baumgarte", seconds=1.5)
"""
_CROWD = """
import pythreejs
import steelviz as sv
scene = sv.Scene()
scene.add_ground()
for n in range(500):
    scene.add_box(f"box{n}", size=(0.1, 0.1, 0.1), pos=(n % 25 * 0.4, n // 25 * 0.4, 0.3 + n % 7 * 0.1))
crowd = sv.load(sv.simulate(scene, seconds=1).save("crowd.json"))
"""
# Reading a canvas's pixels waits for the drawing to end. Milliseconds until the kernel's answer, and until the picture.
_SLIDE = """async ([cell, slider, stop]) => {
    const player = cell.querySelector(".steelviz-player").shadowRoot;
    const caption = () => player.querySelector("figcaption").textContent;
    const { anyMessage } = jupyterapp.shell.currentWidget.sessionContext.session.kernel;
    let answered;
    const listen = (_, { msg }) => { if (msg.content.data?.state?.content) answered = performance.now() };
    anyMessage.connect(listen);
    const [before, started] = [caption(), performance.now()];
    cell.querySelectorAll(".noUi-target")[slider].noUiSlider.set(stop);
    await new Promise(done => new MutationObserver(() => caption() !== before && done())
        .observe(player.querySelector(".views"), { childList: true }));
    const canvas = player.querySelector(".view canvas");
    if (!canvas.getContext("2d").getImageData(9, 9, 1, 1).data[3]) throw new Error("Nothing was drawn.");
    anyMessage.disconnect(listen);
    return [answered - started, performance.now() - started];
}"""
_REST_MS = 2500  # For the neighbours to be computed.
_FIRST_PICTURE = """async cell => {
    const probe = Object.assign(document.createElement("canvas"), { width: 64, height: 32 }).getContext("2d");
    const find = () => (cell.querySelector(".steelviz-player")?.shadowRoot ?? cell).querySelector("canvas");
    const showsBodies = canvas => {
        probe.drawImage(canvas, 0, 0, 64, 32);
        return probe.getImageData(0, 0, 64, 32).data.some((red, at, all) => at % 4 === 0 && red > all[at + 2] + 50);
    };
    const started = performance.now();
    jupyterapp.commands.execute("notebook:run-cell");
    do await new Promise(requestAnimationFrame); while (!(find()?.width && showsBodies(find())));
    return performance.now() - started;
}"""


def measure() -> bool:
    with tempfile.TemporaryDirectory() as folder, serving(Path(folder)) as server, chromium() as browser:
        notebook = Notebook(browser, server, reduced_motion="reduce")
        return all([_slider(notebook), _first_picture(notebook)])


def _slider(notebook: Notebook) -> bool:
    notebook.create("lab.ipynb", LAB)
    cell = notebook.run(0)
    cell.locator(".u-over").wait_for()
    with_plain_newton()
    plain_times: list[float] = []
    times: dict[str, list[list[float]]] = {"the cap": [], "baumgarte": [], "the next stop": []}
    for turn in range(8):
        far = 3 + turn // 2 + turn % 2 * 8  # No jump lands on a stop that is in memory.
        for name, slider, stop in (("the cap", 0, far), ("baumgarte", 1, 20 - far), ("the next stop", 1, 21 - far)):
            notebook.page.wait_for_timeout(_REST_MS)
            if slider == 0:
                started = time.perf_counter()
                with_plain_newton()
                plain_times.append(1000 * (time.perf_counter() - started))
            times[name].append(notebook.page.evaluate(_SLIDE, [cell.element_handle(), slider, stop]))
    plain, is_met = statistics.median(plain_times[1:]), True
    print(f"Lesson 18: from a slider to the picture\n  plain Newton loop  {plain:6.0f} ms, without any picture")
    for name, rounds in times.items():
        answer, picture = map(statistics.median, zip(*rounds[1:], strict=True))
        print(
            f"  {name:<17}  {picture:6.0f} ms   {picture / plain:.2f} of that (goal: 0.2 or less). "
            f"The kernel's answer arrives after {answer:.0f} ms, {plain / answer:.0f} times as fast."
        )
        is_met &= picture / plain <= 0.2
    return is_met


def _first_picture(notebook: Notebook) -> bool:
    notebook.create("crowd.ipynb", _CROWD, "sv.show(crowd)", "sv.show(crowd, backend='pythreejs')")
    notebook.run(0)
    medians = []
    for index, rounds in ((1, 5), (2, 2)):
        times = []
        for _ in range(rounds + 1):  # The first also loads the viewer's code.
            times.append(notebook.select(index).evaluate(_FIRST_PICTURE, timeout=300_000))
            notebook.command("notebook:clear-cell-output")
            notebook.page.wait_for_timeout(500)
        medians.append(statistics.median(times[1:]))
    ours, theirs = medians
    print(f"500 bodies: from a cell to its first picture\n  pythreejs          {theirs:6.0f} ms")
    print(f"  the player         {ours:6.0f} ms   {theirs / ours:.1f} times as fast (goal: 10 or more)")
    return bool(theirs / ours >= 10)
