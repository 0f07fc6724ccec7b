"""Which experiments a fit makes: from one that is quick and forgiving to the truest that holds."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from steelviz_solver.core.progress import TaskProgress
from steelviz_solver.plan.request import Request
from steelviz_solver.search.fit.experiment import Experiment
from steelviz_solver.search.fit.solving import Solution, Solver
from steelviz_solver.search.fit.verdict import strays_of

Maker = Callable[[Request, bool], Experiment]  # From a request, and whether it is guided.


@dataclass(frozen=True)
class Attempt:
    experiment: Experiment
    best: Solution
    rivals: list[Solution]
    needs_contacts: bool = False


def best_attempt(request: Request, make: Maker, choices: tuple[bool, ...], progress: TaskProgress) -> Attempt:
    """Looking for contacts takes most of a robot's step, and one that is bolted down seldom has any."""
    contents = request.contents
    if any(body.motion == "dynamic" and body.name not in contents.carrier for body in contents.bodies.values()):
        return _attempt(request, make, choices, progress)
    settings = request.settings.replace(enable_contact=False, rigid_contact_max=16)
    quick = _attempt(replace(request, settings=settings, engine_settings=settings), make, choices, progress)
    whole = make(request, quick.experiment.is_guided)
    if not request.settings.enable_contact or Solver(whole, progress).holds(quick.best):
        return quick
    return replace(_attempt(request, make, choices, progress), needs_contacts=True)


def _attempt(request: Request, make: Maker, choices: tuple[bool, ...], progress: TaskProgress) -> Attempt:
    free = make(request, False)
    solver = Solver(free, progress)
    if not any(kind == "effort" for _, kind in free.log.commands):
        return Attempt(free, *solver.solve(choices))
    helped = make(request, True)
    guided = Attempt(helped, *Solver(helped, progress).solve(choices))
    if np.abs(solver.errors_of(guided.best)).max() > 2 * free.motion.size:
        return guided
    unguided = Attempt(free, *solver.solve(choices, guided.best))
    return guided if strays_of(free, unguided.best) and not strays_of(helped, guided.best) else unguided
