"""A crosscheck of a scene that has no MJCF file, such as an incident's: Steel against the engine "mujoco"."""

import contextlib
import copy
import itertools
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from steelviz_solver.core.errors import SettingsError
from steelviz_solver.core.names import listed
from steelviz_solver.core.progress import TaskProgress
from steelviz_solver.engines.registry import find_engine
from steelviz_solver.importers.mjcf.reference import Motion
from steelviz_solver.results.run_readings import record_of
from steelviz_solver.runtime.run import Run
from steelviz_solver.runtime.running import Rerunner
from steelviz_solver.scene.base import contents_of
from steelviz_solver.scene.editable import EditableScene
from steelviz_solver.search.crosscheck.differences import Difference
from steelviz_solver.search.crosscheck.overlay import overlay_of
from steelviz_solver.search.crosscheck.parting import Parting, parting_of
from steelviz_solver.search.crosscheck.report import Crosscheck
from steelviz_solver.search.crosscheck.trials import motion_at, parts_of
from steelviz_solver.search.crosscheck.wording import headline_of, remedy_of, unchecked_notes, verdict_of
from steelviz_solver.search.fixing import UNCHECKED
from steelviz_solver.search.formatting import as_json
from steelviz_solver.settings import Settings
from steelviz_solver.translation.applying import carry

_NO_CONTACT = {"enable_contact": False}


def check_scene(
    scene: EditableScene, given: Mapping[str, Any], seconds: float, tolerance: float, device: str | None
) -> Crosscheck:
    contents, values = contents_of(scene), {**given, **UNCHECKED}
    bare = copy.copy(scene)
    bare.settings = Settings()
    steel, mujoco = Rerunner(scene, seconds, None, "steel", device), Rerunner(bare, seconds, None, "mujoco", None)

    def on_both(changes: Mapping[str, Any]) -> tuple[Run, Run]:
        settings = steel.request({**values, **changes}).settings.explicit()
        other = mujoco.run({key: settings[key] for key in settings.keys() - _steel_only(settings)})
        return steel.run({**values, **changes}), other

    run, other = on_both({})
    own = _steel_only(record_of(run).asked_settings.explicit())
    parts = parts_of(contents, [body.name for body in contents.moving()], list(contents.axes()))

    def between(*runs: Run) -> Parting | None:
        with np.errstate(all="ignore"):  # Either may have blown up.
            ours, theirs = (motion_at(each, parts, run.time) for each in runs)
            return parting_of(parts, run.time, ours, theirs, tolerance)

    def agree_without(differences: Sequence[Difference]) -> bool:
        changes = {key: value for each in differences for key, value in each.settings.items()}
        with contextlib.suppress(SettingsError):  # The user's own settings do not go with these.
            return between(*on_both(changes)) is None
        return False

    parting, causes = between(run, other), list[Difference]()
    if parting:
        differences = list(_differences(scene, record_of(run).asked_settings))
        with TaskProgress("Trying runs without a difference") as progress:
            for count, tried in enumerate(
                each for size in (1, 2) for each in itertools.combinations(differences, size)
            ):
                progress.show(str(count))
                if agree_without(tried):
                    causes = list(tried)
                    break
    remaining = None if causes else parting
    # Doing without contacts shows where the two differ, but is no remedy.
    is_remedy = all(each.settings != _NO_CONTACT for each in causes)
    remedies = {key: value for each in causes for key, value in each.settings.items()} if is_remedy else {}
    theirs = Motion(*motion_at(other, parts, run.time), tuple(note for note in other.notes if note not in run.notes))
    joint, body = parts.where(parting)
    with np.errstate(all="ignore"):
        replay = overlay_of(run, motion_at(run, parts, run.time), theirs, parts, parting)
    return Crosscheck(
        agrees=parting is None,
        parts_at=parting.time if parting else None,
        joint=joint,
        body=body,
        causes=tuple(map(str, causes)),
        unexplained_at=remaining.time if remaining else None,
        settings=as_json({**given, **remedies}, run),
        notes=(
            "There is no MJCF file, so MuJoCo ran the same scene, with Steel's settings translated.",
            *([f"MuJoCo has no counterpart of {listed(own)}, which only Steel's run has."] if own else []),
            *run.notes,
            *theirs.said,
            *unchecked_notes(given),
        ),
        run=run,
        _headline=headline_of(parts, parting, float(run.time[-1]), tolerance),
        _verdict=verdict_of(len(causes), parting, remaining),
        _remedy=remedy_of(remedies, None, "MuJoCo"),
        _replay=replay,
    )


def _steel_only(values: Mapping[str, Any]) -> list[str]:
    """The keys that a run on MuJoCo would refuse."""
    dialect = find_engine("mujoco").translation
    assert dialect
    assert dialect.from_steel
    carried = carry(Settings(**values), dialect.from_steel, dialect.settings, defaults=False)
    return [key for key, entry in carried.entries.items() if entry.reason]


def _differences(scene: EditableScene, settings: Settings) -> Iterator[Difference]:
    """Each one's settings are for both engines."""
    if any(each.update_period == 0 for each in contents_of(scene).actuators.values()):
        explanation = (
            "The scene's explicit PD controller is too stiff for this step, and each solver fails in its own way."
        )
        yield Difference("the time step", explanation, {"dt": settings.dt / 20})
    else:
        yield Difference("the time step", "It is too long for the two to follow one motion.", {"dt": settings.dt / 5})
    yield Difference("iterations", "Steel's contacts and limits have not converged.", {"iterations": 200})
    if settings.enable_contact:
        explanation = "MuJoCo's contacts are soft and Steel's are hard, so they differ in impacts and in overlaps."
        yield Difference("contacts", explanation, _NO_CONTACT)
