"""One crosscheck, from its runs to its report."""

from collections.abc import Mapping
from typing import Any

from steelviz_replay.files import PathLike
from steelviz_solver.core.names import listed
from steelviz_solver.importers import is_xml_text
from steelviz_solver.importers.mjcf.reference import Reference
from steelviz_solver.results.run_readings import record_of
from steelviz_solver.runtime.scene import Scene
from steelviz_solver.scene.base import contents_of
from steelviz_solver.scene.robots import place_file_as_it_is
from steelviz_solver.search.crosscheck.differences import Difference, differences_of
from steelviz_solver.search.crosscheck.overlay import overlay_of
from steelviz_solver.search.crosscheck.report import Crosscheck
from steelviz_solver.search.crosscheck.trials import Trials
from steelviz_solver.search.crosscheck.wording import headline_of, remedy_of, unchecked_notes, verdict_of
from steelviz_solver.search.formatting import as_json
from steelviz_solver.spec.data import Axis

_STILL = 1e-4  # m, and rad


def check(
    file: PathLike,
    given: Mapping[str, Any],
    seconds: float,
    keyframe: int | str | None,
    tolerance: float,
    device: str | None,
) -> Crosscheck:
    reference, scene = Reference(file, keyframe, is_text=is_xml_text(file)), Scene()
    place_file_as_it_is(scene, file, keyframe)
    scene.settings = scene.settings.replace(dt=float(reference.model.opt.timestep))
    trials = Trials(scene, reference, given, seconds, tolerance, device)
    run, parts, parting = trials.first, trials.parts, trials.parting()
    differences = differences_of(contents_of(scene), record_of(run).asked_settings, reference) if parting else []
    causes = trials.causes(differences) if parting else []
    remaining = trials.parting(causes)
    notes = [*run.notes, *trials.theirs.said, *_unseen(scene, trials), *unchecked_notes(given)]
    if remaining and (own := trials.own_parting):
        notes.append(
            f"After a nudge of 0.1 mm/s, MuJoCo parts from its own run at {own.time:.3g} s. No other solver can be "
            "expected to follow it further."
        )
    remedies = {key: value for each in causes for key, value in each.remedy.items()}
    has_others = any(each.change or each.edit for each in causes)
    remedied = trials.parting([Difference("", "", remedies)]) if remedies and has_others else remaining
    joint, body = parts.where(parting)
    return Crosscheck(
        agrees=parting is None,
        parts_at=parting.time if parting else None,
        joint=joint,
        body=body,
        causes=tuple(map(str, causes)),
        unexplained_at=remaining.time if remaining else None,
        settings=as_json({**given, **remedies}, run),
        notes=tuple(notes),
        run=run,
        _headline=headline_of(parts, parting, float(run.time[-1]), tolerance),
        _verdict=verdict_of(len(causes), parting, remaining),
        _remedy=remedy_of(remedies, remedied),
        _replay=overlay_of(run, trials.motion_of(run), trials.theirs, parts, parting),
    )


def _unseen(scene: Scene, trials: Trials) -> list[str]:
    """What the file's own start leaves untried, so that agreeing does not say more than it shows."""
    contents, theirs = contents_of(scene), trials.theirs
    notes = []
    if still := int((abs(theirs.positions - theirs.positions[0]).max(axis=0) < _STILL).sum()):
        notes.append(
            f"{still} of {len(trials.parts.axes)} joints never move in MuJoCo's run, so little of them was compared. "
            "A keyframe with qpos or ctrl would move them."
        )
    if outside := [name for name in trials.parts.axes if _starts_outside(contents.axis(name)[1])]:
        notes.append(
            f"{listed(outside)} start outside their limits, and each solver pushes them back in its own way. "
            "Start from a keyframe that is within them."
        )
    has_scenery = any(contents.weld_of(body.name) is None and body.geoms for body in contents.bodies.values())
    if not has_scenery and any(body.name not in contents.carrier for body in contents.moving()):
        notes.append("The file has no ground, and none was added, so no contact with one was compared.")
    return notes


def _starts_outside(axis: Axis) -> bool:
    return axis.limits is not None and not axis.limits[0] - _STILL <= axis.position <= axis.limits[1] + _STILL
