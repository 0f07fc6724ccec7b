"""A fit from start to end: read, stage, solve and report."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from steelviz_replay.files import PathLike
from steelviz_solver.core.arrays import Array
from steelviz_solver.core.progress import TaskProgress
from steelviz_solver.engines.registry import find_engine
from steelviz_solver.plan.request import Request
from steelviz_solver.runtime.requests import make_request
from steelviz_solver.runtime.scene import Scene
from steelviz_solver.scene.base import SceneBase, contents_of
from steelviz_solver.scene.sysid import set_fitted
from steelviz_solver.search.fit.attempts import best_attempt
from steelviz_solver.search.fit.certainty import certainty_of
from steelviz_solver.search.fit.commands import efforts_in_use, require_drives, undriven_notes
from steelviz_solver.search.fit.experiment import Experiment
from steelviz_solver.search.fit.log import read_log
from steelviz_solver.search.fit.parameters import Wanted, parameters_of, short_name, wishes_of
from steelviz_solver.search.fit.report import Curve, Estimate, Fit
from steelviz_solver.search.fit.scales import motion_of
from steelviz_solver.search.fit.solving import Solver
from steelviz_solver.search.fit.staging import settings_for, staged
from steelviz_solver.search.fit.verdict import problems_of, reading_notes, robot_values, strays_of
from steelviz_solver.settings import Settings
from steelviz_solver.spec.contents import Contents

_FOR_ROBOT = {"auto": (False, True), "steel": (False,), "robot": (True,)}
_TOUCHES = "Shapes touch in this motion, and that is part of the fit. If the robot's did not, set enable_contact=False."


def fit_log(
    scene: SceneBase, path: PathLike, wanted: Wanted, given: Mapping[str, Any], values_for: str, device: str | None
) -> Fit:
    wishes, contents = wishes_of(wanted), contents_of(scene).copy()
    log = read_log(path, contents)
    log, unpowered = efforts_in_use(log, contents, fits_gains=any(wish.field in ("kp", "kd") for wish in wishes))
    parameters, motion = parameters_of(wishes, contents, log.positions, unpowered), motion_of(log)
    settings = settings_for(scene.settings.replace(**given), parameters, log)
    stage, notes = staged(contents, log, motion, parameters, unpowered)
    require_drives(log, stage)
    request = make_request(_scene_of(stage, settings))
    find_engine(request.engine).check(request, device)

    def make(request: Request, is_guided: bool) -> Experiment:
        return Experiment(request, log, motion, parameters, device, is_guided=is_guided)

    has_drives = any(axis.kp for joint in request.contents.joints.values() for axis in joint.axes)
    with TaskProgress("Fitting") as progress:
        attempt = best_attempt(request, make, _FOR_ROBOT[values_for][: None if has_drives else 1], progress)
        experiment, best, rivals = attempt.experiment, attempt.best, attempt.rivals
        solver = Solver(experiment, progress)
        unfitted = np.r_[experiment.start[: len(parameters)], best.unknowns[len(parameters) :]]
        (before,) = experiment.positions(unfitted[None], len(log.time), best.timing, best.for_robot)
    after = np.where(np.isfinite(experiment.logged), experiment.logged + best.errors, np.nan)
    scales = experiment.scales(best.unknowns)
    certainty = certainty_of(best, rivals, solver.noise(best), scales, len(parameters))
    values = np.where(best.unknowns < 1e-9 * scales, 0.0, best.unknowns)  # Rounding leaves a trace at the bound.

    follows = not strays_of(experiment, best)
    estimates, own = {}, robot_values(best, rivals, certainty)
    for at, each in enumerate(parameters):
        value, error, is_determined = (
            float(values[at]),
            float(certainty.errors[at]),
            follows and bool(certainty.is_determined[at]),
        )
        estimates[each.name] = Estimate(
            each.target, each.field, value, error, each.unit, is_determined, each.start, own.get(at)
        )
        set_fitted(contents, each.target, each.field, value)
    curves = {
        short_name(name, contents.axes()): Curve(
            "m" if contents.axis(name)[1].linear else "rad", logged, before[:, at], after[:, at]
        )
        for at, (name, logged) in enumerate(log.positions.items())
    }
    notes = [
        *reading_notes(experiment, best, rivals, certainty),
        *[_TOUCHES] * attempt.needs_contacts,
        *log.notes,
        *undriven_notes(log, stage, unpowered),
        *notes,
    ]
    return Fit(
        estimates=estimates,
        problems=tuple(problems_of(experiment, best, certainty)),
        confounded=tuple(tuple(parameters[at].name for at in group) for group in certainty.groups),
        rms_error={name: _rms(each.fitted - each.logged) for name, each in curves.items()},
        rms_error_before={name: _rms(each.before - each.logged) for name, each in curves.items()},
        values_for="robot" if best.for_robot else "steel",
        notes=tuple(
            map(
                str,
                dict.fromkeys([*notes, *request.notes, *(experiment.notes)]),
            )
        ),
        scene=_scene_of(contents, settings),
        _dt=experiment.dt,
        _time=log.time,
        _curves=curves,
    )


def _scene_of(contents: Contents, settings: Settings) -> Scene:
    scene = Scene(settings)
    scene._contents = contents
    return scene


def _rms(errors: Array) -> float:
    return float(np.sqrt(np.nanmean(errors**2)))
