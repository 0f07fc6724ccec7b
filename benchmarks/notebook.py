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
# Each gives the milliseconds until a canvas shows something new. Reading its pixels waits for the drawing to end.
_SLIDE = """async ([cell, slider, stop]) => {
    const player = cell.querySelector(".steelviz-player").shadowRoot;
    const caption = () => player.querySelector("figcaption").textContent;
    const [before, started] = [caption(), performance.now()];
    const control = cell.querySelectorAll(".noUi-target")[slider].noUiSlider;
    control.set(stop);
    await new Promise(done => new MutationObserver(() => caption() !== before && done())
        .observe(player.querySelector(".views"), { childList: true }));
    const canvas = player.querySelector(".view canvas");
    if (!canvas.getContext("2d").getImageData(9, 9, 1, 1).data[3]) throw new Error("Nothing was drawn.");
    return performance.now() - started;
}"""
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
    times: dict[str, list[float]] = {"plain Newton loop": [], "the cap": [], "baumgarte": []}
    for stop in range(5, 13):  # No stop comes twice, so none is answered from memory.
        started = time.perf_counter()
        with_plain_newton()
        times["plain Newton loop"].append(1000 * (time.perf_counter() - started))
        for slider, name in enumerate(("the cap", "baumgarte")):
            times[name].append(notebook.page.evaluate(_SLIDE, [cell.element_handle(), slider, stop]))
            notebook.page.wait_for_timeout(300)
    plain, *ours = (statistics.median(each[1:]) for each in times.values())
    print(f"Lesson 18: from a slider to the picture\n  plain Newton loop  {plain:6.0f} ms, without any picture")
    for name, own in zip(list(times)[1:], ours, strict=True):
        print(f"  {name:<17}  {own:6.0f} ms   {own / plain:.2f} of that (goal: 0.2 or less)")
    return max(ours) / plain <= 0.2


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
