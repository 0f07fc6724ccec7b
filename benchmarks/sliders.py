"""From a slider of lesson 18 to the picture, in a real JupyterLab."""

import statistics
import tempfile
import time
from pathlib import Path

from playwright.sync_api import Locator

from benchmarks.jupyterlab import Notebook, chromium, serving
from benchmarks.lesson_18 import with_plain_newton
from benchmarks.plain_newton import OVERLAPPING_STACK, SIZE

LAB = f"""
import steelviz as sv
scene = sv.Scene()
scene.add_ground()
for index, center in enumerate({OVERLAPPING_STACK}):
    scene.add_box(f"box{{index}}", size={SIZE}, pos=center)
lab = sv.explore(scene, "max_depenetration_velocity", "baumgarte", seconds=1.5)
lab
"""
_REST = "import asyncio\nwhile lab._worker._is_scheduled: await asyncio.sleep(0.05)"
_FORGET = "import steelviz.notebook.prefetch as ahead; ahead._FAR_SECONDS = 0; lab._runs._remembered.clear()"
_EXECUTE = """async code => {
    await jupyterapp.shell.currentWidget.sessionContext.session.kernel.requestExecute({ code }).done;
}"""
# `timed` is the milliseconds from the next input event to the new run's first draw call, and to its finished picture.
_TIME_NEXT_INPUT = """(lab, waitsForPicture) => {
    const player = lab.querySelector(".steelviz-player").shadowRoot;
    const caption = () => player.querySelector("figcaption").textContent;
    const [before, gl] = [caption(), WebGL2RenderingContext.prototype];
    const calls = ["drawArrays", "drawElements", "drawArraysInstanced", "drawElementsInstanced"];
    const real = Object.fromEntries(calls.map(name => [name, gl[name]]));
    let input;
    for (const type of ["keydown", "pointerdown"])
        addEventListener(type, event => { input ??= event.timeStamp }, { capture: true, once: true });
    window.timed = new Promise(done => {
        for (const name of calls) gl[name] = function (...all) {
            if (caption() !== before) {
                const called = performance.now();
                Object.assign(gl, real);
                queueMicrotask(() => {
                    if (waitsForPicture) player.querySelector(".view canvas").getContext("2d").getImageData(9, 9, 1, 1);
                    done([called - input, performance.now() - input]);
                });
            }
            return real[name].apply(this, all);
        };
    });
}"""
_FRAME_TIMES = """async () => {
    const times = [];
    for (let frame = 0; frame < 16; frame++) times.push(await new Promise(requestAnimationFrame));
    return times.slice(1).map((time, frame) => time - times[frame]);
}"""


def measure() -> bool:
    with tempfile.TemporaryDirectory() as folder, serving(Path(folder)) as server, chromium() as browser:
        notebook = Notebook(browser, server, reduced_motion="reduce")
        notebook.create("lab.ipynb", LAB)
        lab = notebook.run(0).locator(".steelviz-lab")
        lab.locator(".u-over").wait_for()
        return all([_next_stop(notebook, lab), _far_stop(notebook, lab)])


def _next_stop(notebook: Notebook, lab: Locator) -> bool:
    page, frames, delays = notebook.page, [], []
    for _ in range(7):
        page.evaluate(_EXECUTE, _REST)
        lab.get_by_role("button", name="Play", exact=True).click()
        lab.locator(".noUi-handle").first.focus()
        frames += page.evaluate(_FRAME_TIMES)
        lab.evaluate(_TIME_NEXT_INPUT, False)
        page.keyboard.press("ArrowLeft")
        delays.append(page.evaluate("timed")[0])
        lab.get_by_role("button", name="Pause", exact=True).click()
    frame, delay = statistics.median(frames), statistics.median(delays[1:])
    print(f"Lesson 18: a slider's next stop\n  a frame, while playing       {frame:6.1f} ms")
    print(f"  from the key to a draw call  {delay:6.1f} ms   {delay / frame:.2f} frames (goal: 1.5 or less)")
    return bool(delay / frame <= 1.5)


def _far_stop(notebook: Notebook, lab: Locator) -> bool:
    page, plain_times = notebook.page, []
    cases = {"computed while the sliders rested": ("", 0.05), "not yet computed": (_FORGET, 0.2)}
    # Along the two sliders in turn, each at least four stops from the one before.
    shares = iter([0.1, 0.8, 0.8, 0.3, 0.2, 0.9, 0.7, 0.1, 0.3, 0.7, 0.9, 0.4])
    times: dict[str, list[list[float]]] = {name: [] for name in cases}
    with_plain_newton()
    for name, (preparation, _) in cases.items():
        for turn in range(6):
            page.evaluate(_EXECUTE, f"{_REST}\n{preparation}")
            if turn % 2:
                started = time.perf_counter()
                with_plain_newton()
                plain_times.append(1000 * (time.perf_counter() - started))
            track = lab.locator(".noUi-base").nth(turn % 2)
            lab.evaluate(_TIME_NEXT_INPUT, True)
            track.click(position={"x": next(shares) * track.evaluate("track => track.clientWidth"), "y": 2})
            times[name].append(page.evaluate("timed"))
    plain, is_met = statistics.median(plain_times), True
    print(f"Lesson 18: from a click on a far stop to the picture\n  {'plain Newton loop':<35}{plain:6.0f} ms")
    for name, (_, goal) in cases.items():
        call, picture = map(statistics.median, zip(*times[name], strict=True))
        print(f"  {name:<35}{picture:6.0f} ms   {picture / plain:.3f} of that (goal: {goal} or less)")
        print(f"    {'its first draw call':<33}{call:6.0f} ms")
        is_met &= picture / plain <= goal
    return is_met
