"""The real runs behind a lesson's sliders. They are kept in the user's cache until the lesson or the code changes."""

import contextlib
import functools
import gzip
import hashlib
import json
import os
import shutil
import time
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import steelviz_replay
import steelviz_solver
from steelviz.course.catalog import LessonFile
from steelviz.lessons.plan import Plan
from steelviz.lessons.questions import Exploration
from steelviz.site.assets import data_script, replay_script
from steelviz.site.grid_layout import GridLayout, layout_of
from steelviz_replay.errors import SteelvizError
from steelviz_replay.files import write_atomically
from steelviz_replay.provenance import new_replay
from steelviz_solver.core.cache import cache_folder
from steelviz_solver.core.errors import MissingEngineError

Grid = dict[str, Any]  # As `site-grid.js` reads it.
USUAL_CELLS = 32
_CELL_BYTES = 160_000
_UNUSED_SECONDS = 3600
_INDEX = "index.json.gz"  # For gzip's checksum.
_SECONDS_A_LESSON = 20  # A slow lesson gets fewer cells.


def grids_of(lesson: LessonFile, plan: Plan) -> Iterator[tuple[Grid, Path]]:
    """For each `lesson.explore`, its description and the folder with a script for each cell."""
    budget = budget_of(lesson, plan)
    version = hashlib.sha256(f"{lesson.code_hash} {budget} {_code_version()}".encode()).hexdigest()[:16]
    home = cache_folder() / "grids" / lesson.stem
    _drop_unused(home, version)
    for number, exploration in enumerate(plan.explorations):
        folder = home / version / str(number)
        yield _kept(folder) or _compute(plan, exploration, budget, folder), folder


def budget_of(lesson: LessonFile, plan: Plan) -> int:
    """The cells that each of its grids is filled up to."""
    slowest = max(variant.wall_s for variant in lesson.recording().variants)
    return min(USUAL_CELLS, int(_SECONDS_A_LESSON / max(slowest, 1e-3))) // max(len(plan.explorations), 1)


def described(plan: Plan, exploration: Exploration, layout: GridLayout, budget: int) -> Grid:
    from steelviz.notebook.controls import value_text

    sliders = [
        {"key": key, "labels": [value_text(key, stop) for stop in stops], "help": layout.tooltips[key]}
        for key, stops in layout.stops.items()
    ]
    questions = [
        {"cells": cells, "chart": question.chart or plan.charted[0].name}
        for question, cells in zip(exploration.questions, layout.answers, strict=True)
    ]
    return {"sliders": sliders, "start": layout.start, "cells": layout.cells(budget), "questions": questions}


def _drop_unused(home: Path, version: str) -> None:
    """Another version of steelviz may be building its site just now, so what was used lately stays."""
    with contextlib.suppress(OSError):
        os.utime(home / version)
    for folder in home.glob("*"):
        with contextlib.suppress(OSError):
            if time.time() - folder.stat().st_mtime > _UNUSED_SECONDS:
                shutil.rmtree(folder)


def _kept(folder: Path) -> Grid | None:
    try:
        index = json.loads(gzip.decompress((folder / _INDEX).read_bytes()))
        is_whole = all(_digest(folder / name) == digest for name, digest in index["files"].items())
        return dict(index["grid"]) if is_whole else None
    except (OSError, ValueError, EOFError, zlib.error):
        return None


def _compute(plan: Plan, exploration: Exploration, budget: int, folder: Path) -> Grid:
    from steelviz.notebook.controls import label_of

    layout, rerunner = layout_of(plan, exploration, budget), exploration.rerunner()
    grid, files = described(plan, exploration, layout, budget), {}
    for cell in grid["cells"]:
        try:
            label = label_of(layout.chosen(cell), layout.chosen(layout.start))
            replay = plan.replay_of({label: rerunner.run(layout.values(cell))})
            replay.opening = replay.opening.but(None, None, False)
            script = replay_script(replay, _CELL_BYTES, every_setting=True)
        except MissingEngineError:
            raise
        except SteelvizError as error:
            script = data_script({"refused": str(error)})
        path = write_atomically(folder / f"{'-'.join(map(str, cell))}.js", script)
        files[path.name] = _digest(path)
    write_atomically(folder / _INDEX, gzip.compress(json.dumps({"grid": grid, "files": files}).encode()))
    return grid


def _digest(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()


@functools.cache
def _code_version() -> str:
    packages = [Path(package.__file__ or "").parent for package in (steelviz_replay, steelviz_solver)]
    here = Path(__file__).parents[1]
    own = [*here.glob("site/grid*.py"), here / "site/assets.py", here / "player/payload.py"]
    own += [here / "notebook/controls.py", here / "notebook/stops.py"]
    files = sorted([*own, *(path for package in packages for path in package.rglob("*.py"))])
    made_with = new_replay([], fps=1, device_name="")
    return f"{made_with.newton_version} {made_with.warp_version} {list(map(_digest, files))}"
