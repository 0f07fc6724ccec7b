"""The player with 4,096 quadrupeds and with 10,000 loose bodies, each against ten times fewer."""

import math
import tempfile
from pathlib import Path
from statistics import median

import numpy as np
from playwright.sync_api import Browser

import steelviz as sv
from benchmarks.jupyterlab import chromium
from steelviz.showable import as_replay
from steelviz_replay.format import Replay, Shape, Variant
from steelviz_replay.provenance import new_replay
from steelviz_replay.states import deflated

GOAL = 10
# Reading a pixel waits for the drawing to end. A picture's time counts from the start of its animation frame.
_STOPWATCH = """
    const pictures = [];
    let [began, finish] = [0];
    window.timed = new Promise(resolve => finish = resolve);
    const request = requestAnimationFrame;
    window.requestAnimationFrame = call => request(now => { began = performance.now(); call(now) });
    const copy = CanvasRenderingContext2D.prototype.drawImage;
    CanvasRenderingContext2D.prototype.drawImage = function (...what) {
        copy.apply(this, what);
        if (!this.canvas.matches(".view canvas")) return;
        this.getImageData(0, 0, 1, 1);
        pictures.push({ at: performance.now(), took: performance.now() - began });
        if (pictures.length > 8) finish(pictures);
    };
"""


def quadrupeds(count: int, seconds: float = 0.5) -> Replay:
    """Two worlds are simulated, and the others repeat the second: the player draws each of them all the same."""
    scene = sv.Scene({"enable_joint_limits": True}, worlds=2)
    scene.add_ground()
    scene.add_robot("dog", sv.example_robot("quadruped"), pos=(0, 0, 0.1))
    replay = as_replay(sv.simulate(scene, seconds=seconds, keep_every=8))
    (pair,) = replay.variants
    assert pair.states is not None
    own = pair.bodies // 2
    bodies = np.tile(np.arange(own), count)
    shapes = [
        shape.model_copy(update={"b": shape.b + (world - 1) * own, "w": world})
        for world in range(count)
        for shape in pair.shapes
        if shape.w == 1
    ]
    states = {
        "bodies": deflated(pair.states.body_table(pair.bodies)[:, bodies]),
        "contacts": deflated(pair.states.contact_table()[:0]),
        "contact_counts": [0] * len(pair.states.time),
        "slips": None,
    }
    many = {
        "bodies": len(bodies),
        "poses": pair.poses[:, bodies],
        "shapes": [*(shape for shape in pair.shapes if shape.b < 0), *shapes],
        "visuals": [each.model_copy(update={"n": count}) for each in pair.visuals],
        "states": pair.states.model_copy(update=states),
        "body_names": (pair.body_names or [])[:own] * count,
        **dict.fromkeys(["body_masses", "structure", "joints"]),
    }
    return replay.model_copy(update={"variants": [pair.model_copy(update=many)]})


def loose_bodies(count: int) -> Replay:
    """Boxes, balls and capsules that tumble to the ground for a second."""
    random, side, time = np.random.default_rng(0), math.ceil(math.sqrt(count)), np.linspace(0, 1, 31)[:, None]
    poses = np.zeros((len(time), count, 7), np.float32)
    poses[..., :2] = 0.3 * np.column_stack(np.divmod(np.arange(count), side))
    poses[..., 2] = np.maximum(0.06, random.uniform(0.2, 3, count) - 4.9 * time**2)
    angles = time * random.uniform(-3, 3, count)
    poses[..., 3], poses[..., 6] = np.sin(angles), np.cos(angles)
    kinds = [(7, [0.06, 0.06, 0.06]), (3, [0.06]), (4, [0.04, 0.06])]
    origin = [0.0, 0, 0, 0, 0, 0, 1]
    shapes = [Shape(b=body, t=kinds[body % 3][0], s=kinds[body % 3][1], x=origin) for body in range(count)]
    variant = Variant(
        label=f"{count:,} bodies",
        fps=30,
        ghost=False,
        bodies=count,
        frames=len(time),
        poses=poses,
        shapes=[Shape(b=-1, t=1, s=[0, 0], x=origin), *shapes],
        metric=[{}] * len(time),
        wall_s=0,
        overflow=False,
    )
    return new_replay([variant], fps=30, device_name="cpu")


def _milliseconds(browser: Browser, file: Path) -> tuple[float, float]:
    """From opening the page to its first picture, and for each later one."""
    page = browser.new_page(viewport={"width": 1100, "height": 900})
    page.set_default_timeout(300_000)
    page.add_init_script(_STOPWATCH)
    page.goto(file.as_uri())
    first, *later = page.evaluate("timed")
    page.close()
    return first["at"], median(each["took"] for each in later)


def measure() -> bool:
    is_met = True
    with tempfile.TemporaryDirectory() as folder, chromium() as browser:
        for what, make, counts in (
            ("quadrupeds", quadrupeds, (410, 4096)),
            ("loose bodies", loose_bodies, (1000, 10_000)),
        ):
            files = [sv.export(make(count), Path(folder, f"{count}.html")) for count in counts]
            rounds = np.array([[_milliseconds(browser, file) for file in files] for _ in range(3)])
            print(f"{counts[0]:,} and {counts[1]:,} {what} in the player (goal: {GOAL} times or less)")
            for name, (few, many) in zip(("first picture", "each frame"), np.median(rounds, axis=0).T, strict=True):
                print(f"  {name:<15} {few:7.0f} and {many:7.0f} ms   {many / few:.1f} times")
                is_met &= bool(many / few <= GOAL)
    return is_met
