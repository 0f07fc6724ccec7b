"""The real runs behind a lesson's sliders. They are kept in the user's cache until the lesson or the code changes."""

import contextlib
import functools
import gzip
import hashlib
import itertools
import json
import math
import os
import shutil
import time
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

import steelviz_replay
import steelviz_solver
from steelviz.course.catalog import LessonFile
from steelviz.lessons.lesson import plan_of
from steelviz.lessons.plan import Plan
from steelviz.lessons.questions import Exploration
from steelviz.site.assets import data_script, replay_script
from steelviz_replay.errors import SteelvizError
from steelviz_replay.files import write_atomically
from steelviz_replay.provenance import new_replay
from steelviz_solver.core.cache import cache_folder
from steelviz_solver.core.errors import MissingEngineError
from steelviz_solver.settings import Settings

Slider = dict[str, Any]
MOST_CELLS, MOST_STOPS = 27, 9
_CELL_BYTES = 160_000
_UNUSED_SECONDS = 3600
_INDEX = "index.json.gz"  # For gzip's checksum.
_SECONDS_A_GRID = 30  # A slow lesson gets fewer cells.


def grids_of(lesson: LessonFile) -> Iterator[tuple[list[Slider], Path]]:
    """For each `lesson.explore`, its sliders and the folder with a script for each cell."""
    plan = plan_of(lesson)
    slowest = max(variant.wall_s for variant in lesson.recording().variants)
    most = min(MOST_CELLS, int(_SECONDS_A_GRID / max(slowest, 1e-3)))
    version = hashlib.sha256(f"{lesson.code_hash} {most} {_code_version()}".encode()).hexdigest()[:16]
    home = cache_folder() / "grids" / lesson.stem
    _drop_unused(home, version)
    for number, exploration in enumerate(plan.explorations):
        folder = home / version / str(number)
        yield _kept(folder) or _compute(plan, exploration, most, folder), folder


def _drop_unused(home: Path, version: str) -> None:
    """Another version of steelviz may be building its site just now, so what was used lately stays."""
    with contextlib.suppress(OSError):
        os.utime(home / version)
    for folder in home.glob("*"):
        with contextlib.suppress(OSError):
            if time.time() - folder.stat().st_mtime > _UNUSED_SECONDS:
                shutil.rmtree(folder)


def _kept(folder: Path) -> list[Slider] | None:
    try:
        index = json.loads(gzip.decompress((folder / _INDEX).read_bytes()))
        is_whole = all(_digest(folder / name) == digest for name, digest in index["files"].items())
        return list(index["sliders"]) if is_whole else None
    except (OSError, ValueError, EOFError, zlib.error):
        return None


def _compute(plan: Plan, exploration: Exploration, most: int, folder: Path) -> list[Slider]:
    from steelviz.notebook.controls import controls_for, label_of, stops_of, value_of, value_text

    rerunner = exploration.rerunner()
    controls, fixed = controls_for(rerunner, exploration.keys, exploration.values, {})
    starts = {key: value_of(control) for key, control in controls.items()}
    axes = _thinned({key: stops_of(control) for key, control in controls.items()}, starts, most)
    files = {}
    for places in itertools.product(*(range(len(stops)) for stops in axes.values())):
        chosen = {key: stops[place] for (key, stops), place in zip(axes.items(), places, strict=True)}
        try:
            run = rerunner.run(Settings.flatten(fixed, chosen))
            replay = plan.replay_of({label_of(chosen, starts): run})
            replay.opening = replay.opening.but(None, None, False)
            script = replay_script(replay, _CELL_BYTES, every_setting=True)
        except MissingEngineError:
            raise
        except SteelvizError as error:
            script = data_script({"refused": str(error)})
        path = write_atomically(folder / f"{'-'.join(map(str, places))}.js", script)
        files[path.name] = _digest(path)
    sliders = [
        {
            "key": key,
            "labels": [value_text(key, stop) for stop in stops],
            "start": stops.index(starts[key]),
            "help": controls[key].tooltip or "",
        }
        for key, stops in axes.items()
    ]
    write_atomically(folder / _INDEX, gzip.compress(json.dumps({"sliders": sliders, "files": files}).encode()))
    return sliders


def _thinned(stops: dict[str, list[Any]], starts: dict[str, Any], most: int) -> dict[str, list[Any]]:
    """The first keys, with as many evenly spread stops as fit. The start is always one of them."""
    counts = {key: min(2, len(stops[key])) for key in list(stops)[: max(1, min(3, int(math.log2(max(most, 2)))))]}
    for key in list(counts) * MOST_STOPS:
        if (
            counts[key] < min(MOST_STOPS, len(stops[key]))
            and math.prod(counts.values()) / counts[key] * (counts[key] + 1) <= most
        ):
            counts[key] += 1
    axes = {}
    for key, count in counts.items():
        places, start = np.linspace(0, len(stops[key]) - 1, count).round().astype(int), stops[key].index(starts[key])
        places[np.argmin(np.abs(places - start))] = start
        axes[key] = [stops[key][place] for place in places]
    return axes


def _digest(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()


@functools.cache
def _code_version() -> str:
    packages = [Path(package.__file__ or "").parent for package in (steelviz_replay, steelviz_solver)]
    own = [Path(__file__), Path(__file__).with_name("assets.py"), Path(__file__).parents[1] / "player" / "payload.py"]
    files = sorted([*own, *(path for package in packages for path in package.rglob("*.py"))])
    made_with = new_replay([], fps=1, device_name="")
    return f"{made_with.newton_version} {made_with.warp_version} {list(map(_digest, files))}"
