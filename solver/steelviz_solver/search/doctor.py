"""`doctor`: from a symptom to changes that are shown to fix it."""

import os
from collections.abc import Collection, Iterable, Mapping
from pathlib import Path
from typing import Any

from steelviz_replay.errors import SteelvizError
from steelviz_replay.files import read_text
from steelviz_replay.format import Replay
from steelviz_replay.reader import MAX_MEGABYTES, parse_replay
from steelviz_solver.core.notes import Note
from steelviz_solver.core.progress import Commentary
from steelviz_solver.health.findings import Health
from steelviz_solver.runtime.engine_choice import SettingsLike, values_of
from steelviz_solver.runtime.requests import SceneLike
from steelviz_solver.runtime.running import Controller, Rerunner
from steelviz_solver.runtime.simulate import DEFAULT_SECONDS
from steelviz_solver.scene.base import contents_of
from steelviz_solver.scene.editable import EditableScene
from steelviz_solver.search.advice import scene_advice
from steelviz_solver.search.cases import Cases
from steelviz_solver.search.cells import Job
from steelviz_solver.search.conditions import Requirement, deadline_of, task_of, the_scenes_own, tolerated
from steelviz_solver.search.cost import work_of
from steelviz_solver.search.diagnosis import Diagnosis, Fix
from steelviz_solver.search.editing import edited, task_with
from steelviz_solver.search.file_lines import lines_to_change
from steelviz_solver.search.fixing import UNCHECKED, Search
from steelviz_solver.search.formatting import as_json
from steelviz_solver.search.replays import diagnose_replay
from steelviz_solver.search.report import grouped, line_of, report_for, without
from steelviz_solver.search.verdict import leading_symptom, sections_of
from steelviz_solver.settings import Settings


def doctor(
    scene: SceneLike | Replay,
    settings: SettingsLike = None,
    *,
    seconds: float | None = None,
    controller: Controller | None = None,
    engine: str = "steel",
    device: str | None = None,
    require: Requirement | None = None,
    tolerate: str | Iterable[str] | None = None,
    budget: float | None = None,
    **values: Any,
) -> Diagnosis:
    """Run a scene, say what is wrong, and find the smallest change of settings or of the model that removes it.

    The arguments that are not named here are those of `simulate`. A controller is called for every trial, and so
    must start afresh when the time is 0. A replay, or its file, can stand in for the scene: it gets findings, and
    untried suggestions. After Ctrl-C, the best fix so far is returned.

    Args:
        require: A test of your task, such as `lambda run: run.position("cube")[-1, 2] > 0.2`. A fix must pass it.
        tolerate: The names of symptoms that do not count.
        budget: Seconds of the clock, after which no trial goes on. The first run is always finished.
    """
    asked: dict[str, Any] = {"require": require, "tolerate": tolerate, "budget": budget}
    own = the_scenes_own(scene, **asked)
    asked |= dict.fromkeys(own)
    task, allowed, deadline = task_of(asked["require"]), tolerated(asked["tolerate"]), deadline_of(asked["budget"])
    given = Settings.flatten(values_of(settings, engine), values, own)
    if (replay := _replay_in(scene)) is not None:
        if (
            given
            or task
            or engine != "steel"
            or any(each is not None for each in (seconds, budget, controller, device))
        ):
            raise SteelvizError(
                "A replay cannot be run again, so it takes no settings, length, task or budget. Give its scene."
            )
        return diagnose_replay(replay, allowed)
    rerunner = Rerunner(scene, DEFAULT_SECONDS if seconds is None else seconds, controller, engine, device)
    job = Job(rerunner.scene, given | UNCHECKED, rerunner.seconds, controller, engine, device, task)
    cases, commentary = Cases(job, rerunner, rerunner.run(job.values), allowed, deadline), Commentary()
    for group in grouped(without(cases.first.run.health, allowed).findings):
        commentary.tell(f"Found {line_of(group)}")
    built = rerunner.built_for(job.values)
    editable = built if isinstance(built, EditableScene) else None
    cases.say, search = commentary.tell, Search(cases, may_edit=editable is not None)
    search.cure()
    commentary.end(search.tried)
    fix = _fix(search, given, editable) if search.best.candidate else None
    return _diagnosis(search, fix, given, allowed, has_task=bool(task))


def _diagnosis(
    search: Search, fix: Fix | None, given: Mapping[str, Any], allowed: Collection[str], *, has_task: bool
) -> Diagnosis:
    first, best = search.first, search.best
    idle = [Note("idle", key, f"Setting {key!r} is off while the doctor looks.") for key in UNCHECKED if given.get(key)]
    health = without(Health(first.run.health.findings, (*first.run.health.notes, *idle)), allowed)
    status = "degraded" if health.ok and not first.serves_the_task else health.status
    opening = "" if first.serves_the_task else "The run fails the task that you require."
    sections = sections_of(search, fix) | {"To mend in the scene": scene_advice(best.evidence) if best.symptoms else []}
    return Diagnosis(
        health,
        first.run,
        report_for(health, status, sections, leading_symptom(search), opening),
        advice=tuple(scene_advice(first.evidence)),
        fix=fix if best.serves_the_task else None,
        tried=search.tried,
        meets_requirement=first.serves_the_task if has_task else None,
        closest=None if best.serves_the_task else fix,
        interrupted=search.stopped_by == "Ctrl-C",
    )


def _fix(search: Search, given: Mapping[str, Any], original: EditableScene | None) -> Fix:
    run, changes, edits = search.best.run, search.best.candidate.changes, search.best.candidate.edits
    settings = as_json(Settings.flatten(given, changes), run)
    scene = edited(original, edits) if original else None
    if scene:
        steels = (settings.keys() & Settings.declarations().keys()) - run.parameters.keys()
        scene.settings = scene.settings.replace(**{key: settings[key] for key in steels})
    in_files = [edit for edit in edits if not task_with((edit,), search.first.run)]
    return Fix(
        settings=settings,
        changes=as_json(search.best.candidate.plain_changes, run),
        remaining=list(search.best.symptoms),
        cost=round(work_of(run) / work_of(search.first.run), 2),
        run=run,
        edits=edits,
        scene=scene,
        lines=tuple(lines_to_change(in_files, contents_of(original))) if original else (),
    )


def _replay_in(scene: object) -> Replay | None:
    if isinstance(scene, str | os.PathLike) and Path(scene).suffix.lower() == ".json":
        text = read_text(scene, max_megabytes=MAX_MEGABYTES)
        if '"variants"' in text and '"script_sha256"' in text:
            return parse_replay(text, str(scene))
    return scene if isinstance(scene, Replay) else None
