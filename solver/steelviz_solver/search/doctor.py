"""`doctor`: from a symptom to changes that are shown to fix it."""

from collections.abc import Collection, Iterable, Mapping
from typing import Any

from steelviz_replay.errors import SteelvizError
from steelviz_replay.format import Replay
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
from steelviz_solver.search.editing import edited, from_the_start, task_with
from steelviz_solver.search.file_lines import lines_to_change
from steelviz_solver.search.fixing import UNCHECKED, Search
from steelviz_solver.search.formatting import as_json
from steelviz_solver.search.incidents import as_recorded
from steelviz_solver.search.replays import diagnose_replay, replay_in
from steelviz_solver.search.report import grouped, line_of, report_for, without
from steelviz_solver.search.verdict import leading_symptom, sections_of
from steelviz_solver.settings import Settings
from steelviz_solver.watching.incident import Reproduction, incident_in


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
    untried suggestions. An incident is run again, for as long as it lasted. After Ctrl-C, the best fix so far is
    returned.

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
    incident = incident_in(scene)
    if (replay := None if incident and incident.has_scene else replay_in(scene)) is not None:
        has_more = engine != "steel" or any(each is not None for each in (seconds, budget, controller, device))
        if given or task or has_more:
            raise SteelvizError(
                "A replay cannot be run again, so it takes no settings, length, task or budget. Give its scene."
            )
        return as_recorded(incident, None, None, allowed) if incident else diagnose_replay(replay, allowed)
    length = (incident.seconds if incident else DEFAULT_SECONDS) if seconds is None else seconds
    rerunner = Rerunner(incident.scene() if incident else scene, length, controller, engine, device)
    job = Job(rerunner.scene, given | UNCHECKED, length, controller, engine, device, task)
    first = rerunner.run(job.values)
    again = incident.reproduced_by(first) if incident else None
    # Under other settings than the program's, a fault that does not come again may simply be cured.
    if incident and again and incident.findings and not (incident.settings_can_cure and (again.reproduced or given)):
        return as_recorded(incident, first, again, allowed)
    recheck = (lambda run: incident.reproduced_by(run).finding) if incident else lambda _run: None
    built = rerunner.built_for(job.values)
    editable = built if isinstance(built, EditableScene) else None
    search = _searched(Cases(job, rerunner, first, allowed, deadline, recheck=recheck), again, editable is not None)
    fix = _fix(search, given, editable) if search.best.candidate else None
    return _diagnosis(search, fix, given, allowed, again, has_task=bool(task))


def _searched(cases: Cases, again: Reproduction | None, may_edit: bool) -> Search:
    """It tells the findings first, and then each trial."""
    commentary, search = Commentary(), Search(cases, may_edit=may_edit)
    if again:
        commentary.tell(again.sentence)
    for group in grouped(without(cases.first.run.health, cases.tolerate).findings):
        commentary.tell(f"Found {line_of(group)}")
    cases.say = commentary.tell
    search.cure()
    commentary.end(search.tried)
    return search


def _diagnosis(
    search: Search,
    fix: Fix | None,
    given: Mapping[str, Any],
    allowed: Collection[str],
    again: Reproduction | None,
    *,
    has_task: bool,
) -> Diagnosis:
    first, best = search.first, search.best
    idle = [Note("idle", key, f"Setting {key!r} is off while the doctor looks.") for key in UNCHECKED if given.get(key)]
    health = without(Health(first.run.health.findings, (*first.run.health.notes, *idle)), allowed)
    status = "degraded" if health.ok and not first.serves_the_task else health.status
    openings = [
        again.sentence if again else "",
        "" if first.serves_the_task else "The run fails the task that you require.",
    ]
    opening = " ".join(filter(None, openings))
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
        reproduced=again.reproduced if again else None,
    )


def _fix(search: Search, given: Mapping[str, Any], original: EditableScene | None) -> Fix:
    run, changes, edits = (
        search.best.run,
        search.best.candidate.changes,
        from_the_start(search.best.candidate.edits, search.first.run),
    )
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
