"""`doctor`: from a symptom to settings that are shown to fix it."""

import os
from pathlib import Path
from typing import Any

from steelviz_replay.errors import SteelvizError
from steelviz_replay.files import read_text
from steelviz_replay.format import Replay
from steelviz_replay.reader import MAX_MEGABYTES, parse_replay
from steelviz_solver.core.notes import Note
from steelviz_solver.health.findings import Health
from steelviz_solver.health.from_run import evidence_of
from steelviz_solver.results.run_readings import record_of
from steelviz_solver.runtime.engine_choice import SettingsLike, values_of
from steelviz_solver.runtime.requests import SceneLike
from steelviz_solver.runtime.running import Controller, Rerunner
from steelviz_solver.runtime.simulate import DEFAULT_SECONDS
from steelviz_solver.search.advice import scene_advice
from steelviz_solver.search.cost import work_of
from steelviz_solver.search.diagnosis import Diagnosis, Fix
from steelviz_solver.search.fixing import UNCHECKED, Search
from steelviz_solver.search.formatting import as_json
from steelviz_solver.search.replays import diagnose_replay
from steelviz_solver.settings import Settings


def doctor(
    scene: SceneLike | Replay,
    settings: SettingsLike = None,
    *,
    seconds: float | None = None,
    controller: Controller | None = None,
    engine: str = "steel",
    device: str | None = None,
    **values: Any,
) -> Diagnosis:
    """Run a scene, say what is wrong, and find the cheapest change of settings that removes it.

    The arguments are those of `simulate`. A controller is called for every trial, and so must start afresh when
    the time is 0. A replay, or its file, can stand in for the scene: it gets findings, and untried suggestions.
    """
    given = Settings.flatten(values_of(settings, engine), values)
    if (replay := _replay_in(scene)) is not None:
        if given or not (seconds is None and controller is None and device is None and engine == "steel"):
            raise SteelvizError("A replay cannot be run again, so it takes no settings or length. Give its scene.")
        return diagnose_replay(replay)
    rerunner = Rerunner(scene, DEFAULT_SECONDS if seconds is None else seconds, controller, engine, device)
    idle = [Note("idle", key, f"Setting {key!r} is off while the doctor looks.") for key in UNCHECKED if given.get(key)]
    first = rerunner.run(given | UNCHECKED)
    search = Search(rerunner, given | UNCHECKED, first)
    search.cure()
    after, fix = search.run, None
    if search.changes:
        fix = Fix(
            settings=as_json(Settings.flatten(given, search.changes), after),
            changes=as_json(search.changes, after),
            remaining=after.health.symptoms,
            cost=round(work_of(after) / work_of(first), 2),
            run=after,
        )
    health = Health(first.health.findings, (*first.health.notes, *idle))
    return Diagnosis(health, first, tuple(scene_advice(evidence_of(record_of(first)))), fix, tried=search.tried)


def _replay_in(scene: object) -> Replay | None:
    if isinstance(scene, str | os.PathLike) and Path(scene).suffix.lower() == ".json":
        text = read_text(scene, max_megabytes=MAX_MEGABYTES)
        if '"variants"' in text and '"script_sha256"' in text:
            return parse_replay(text, str(scene))
    return scene if isinstance(scene, Replay) else None
