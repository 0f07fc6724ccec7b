"""How long a video takes to write, against how long it plays."""

import functools
import statistics
import tempfile
import time
from pathlib import Path

import steelviz as sv
from benchmarks.jupyterlab import PATIENCE_MS, chromium
from benchmarks.robots.catalog import robot_path
from benchmarks.timing import seconds_by_round
from steelviz.course.catalog import find_lesson
from steelviz.pictures.scenery import duration_of
from steelviz.pictures.video import MP4_FPS
from steelviz.showable import as_replay
from steelviz_replay.format import Replay

GOAL = 1.5
_FRAME_SECONDS = """async () => {
    const frame = () => new Promise(requestAnimationFrame), start = await frame();
    for (let count = 1; count < 30; count++) await frame();
    return ((await frame()) - start) / 30_000;
}"""


def falling_humanoid() -> Replay:
    scene = sv.Scene()
    scene.add_ground()
    scene.add_robot("g1", robot_path("mjlab", "g1.xml"), pos=(0, 0, 0.05))
    return as_replay(sv.simulate(scene, seconds=3, contact_gap=0.01))


def in_the_player(replay: Replay, folder: Path) -> bool:
    """Without a GPU the player shows fewer frames than a video has, and saving must still draw each of those."""
    with chromium() as browser:
        page = browser.new_page()
        page.goto(sv.export(replay, folder / "page.html", speed=0.1).as_uri())
        page.wait_for_timeout(2000)  # A player holds its first picture for a moment.
        frame_seconds = max(page.evaluate(_FRAME_SECONDS), 1 / MP4_FPS)
        page.get_by_label("Speed").select_option("1")
        started = time.perf_counter()
        with page.expect_download(timeout=PATIENCE_MS):
            page.get_by_role("button", name="Save video").click()
        seconds = time.perf_counter() - started
    ratio = seconds / (frame_seconds * MP4_FPS * duration_of(replay))
    print(f"  Save video  {seconds:5.2f} s   {ratio:.2f} of playing each of its frames (goal: {GOAL:g} or less)")
    return ratio <= GOAL


def measure() -> bool:
    met = []
    replays = {"Lesson 18": sv.load(find_lesson("18").recording_path), "A humanoid with its meshes": falling_humanoid()}
    with tempfile.TemporaryDirectory() as scratch:
        for title, replay in replays.items():
            print(f"{title}: {duration_of(replay):g} s as a video")
            names = ("clip.mp4", "clip.gif")
            works = [functools.partial(sv.export, replay, Path(scratch, name), speed=1) for name in names]
            for name, times in zip(names, seconds_by_round(*works, rounds=3), strict=True):
                ratio = (seconds := statistics.median(times)) / duration_of(replay)
                print(f"  {name}    {seconds:5.2f} s   {ratio:.2f} of the time that it plays (goal: {GOAL:g} or less)")
                met.append(ratio <= GOAL)
        print("Lesson 18, in the player")
        met.append(in_the_player(replays["Lesson 18"], Path(scratch)))
    return all(met)
