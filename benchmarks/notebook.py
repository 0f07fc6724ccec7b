"""From a cell to its first picture, in a real JupyterLab."""

import statistics
import tempfile
from pathlib import Path

from benchmarks.jupyterlab import Notebook, chromium, serving

_CROWD = """
import pythreejs
import steelviz as sv
scene = sv.Scene()
scene.add_ground()
for n in range(500):
    scene.add_box(f"box{n}", size=(0.1, 0.1, 0.1), pos=(n % 25 * 0.4, n // 25 * 0.4, 0.3 + n % 7 * 0.1))
crowd = sv.load(sv.simulate(scene, seconds=1).save("crowd.json"))
"""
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
        return _first_picture(notebook)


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
