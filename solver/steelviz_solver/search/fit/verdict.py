"""What is wrong with a fit, and what else its reader should know, in words."""

from collections.abc import Iterator, Sequence

import numpy as np

from steelviz_solver.core.arrays import Array
from steelviz_solver.core.names import listed
from steelviz_solver.search.fit.certainty import Certainty
from steelviz_solver.search.fit.experiment import Experiment
from steelviz_solver.search.fit.solving import Solution

_FOLLOWS = 0.03  # Of a joint's motion: how far the run may be from the log, beyond the log's noise.
_FOLLOWS_A_GUIDE = 0.005  # The same, where a guide hides most of an error.
_EXACTLY = 3e-4  # The same, for a run that differs by noise alone.
_MATTERS = 0.01  # Of a value.


def problems_of(experiment: Experiment, solution: Solution, certainty: Certainty) -> Iterator[str]:
    parameters = experiment.parameters
    if strays := strays_of(experiment, solution):
        yield (
            f"The run does not follow the log: beyond its noise, {', '.join(strays)}. The scene lacks something that "
            "the robot has, and the values make up for it. Fit more parameters, and check units, signs and the notes."
        )
    if not solution.has_converged:
        yield "The search ended before it had settled. Fit again from this result's scene, or on a shorter log."
    for group in certainty.groups:
        yield (
            f"The log cannot tell {_joined([parameters[index].name for index in group])} apart: a change in one is "
            "made up for by the rest. Fit fewer of them, or log a motion in which they act differently."
        )
    grouped = {index for group in certainty.groups for index in group}
    if loose := [
        each.name for at, each in enumerate(parameters) if not certainty.is_determined[at] and at not in grouped
    ]:
        yield f"The log does not determine {listed(loose)} to 10%. Log a longer, faster or less noisy motion."
    values = solution.unknowns[: len(parameters)]
    for each, value in zip(parameters, values, strict=True):
        if any(bound and np.isclose(value, bound, rtol=1e-4, atol=0) for bound in (each.low, each.high)):
            yield f"{each.name!r} ended at its bound of {value:.4g}, and the log asks for a value beyond it."


def reading_notes(
    experiment: Experiment, best: Solution, rivals: Sequence[Solution], certainty: Certainty
) -> Iterator[str]:
    """`rivals` read the log in other ways, and fit it as well."""
    if not strays_of(experiment, best) and _strays(experiment, best.errors, _EXACTLY):
        yield (
            "What is left between the run and the log has a pattern, so the scene is not quite the robot. The values "
            "may be off by more than their standard errors, which are for noise. "
            f"The step, dt={experiment.dt:.4g}, is one possible cause."
        )
    if experiment.is_guided:
        yield (
            "Under the logged efforts alone the run leaves the log, as an upright arm must. So a weak spring pulled "
            "each joint towards its log, also for the plot and the errors. It exerts no force where the two agree. "
            "It passes on the log's noise, so the values may be off by more than their standard errors."
        )
    if len(experiment.timings) > 1:
        yield f"The log's commands were taken as {best.timing.words}."
    for rival in (rival for rival in rivals if rival.for_robot == best.for_robot):
        if moved := _moved(best, rival, certainty):
            values = [f"{experiment.parameters[at].name} is {rival.unknowns[at]:.4g}" for at in moved[:3]]
            more = [f"{len(moved) - 3} more differ"] * (len(moved) > 3)
            yield f"The log fits as well with its commands {rival.timing.words}. Then {_joined(values + more)}."
    most = max((float(kp[0]) for kp in experiment.stiffnesses(best.unknowns[None]).values()), default=0)
    added = f"Steel's step adds kp × dt to a drive's damping, here up to {most * experiment.dt:.3g}."
    if best.for_robot and most:
        yield (
            f"{added} These are the robot's own values, so on Steel the scene is damped by that much more than the "
            'log and the plot. A smaller dt lessens that, and values_for="steel" makes up for it as far as it can.'
        )
    elif robot_values(best, rivals, certainty):
        yield (
            f"{added} The values make up for that, so that Steel follows the log. Unless Steel made the log, the "
            """robot's own values are those beside them, which values_for="robot" puts in the scene."""
        )


def robot_values(best: Solution, rivals: Sequence[Solution], certainty: Certainty) -> dict[int, float]:
    """By a parameter's number: the robot's own, where the log allows one that differs from that for Steel."""
    own = [rival for rival in rivals if rival.for_robot and not best.for_robot and rival.timing == best.timing]
    return {at: float(rival.unknowns[at]) for rival in own for at in _moved(best, rival, certainty)}


def _moved(best: Solution, rival: Solution, certainty: Certainty) -> list[int]:
    """The parameters that differ markedly, the most so first."""
    count = len(certainty.errors)
    ours, theirs = best.unknowns[:count], rival.unknowns[:count]
    sizes = np.abs(theirs - ours) / np.maximum(_MATTERS * ours, certainty.errors)
    return [int(at) for at in np.argsort(-sizes) if sizes[at] > 1]


def strays_of(experiment: Experiment, solution: Solution) -> list[str]:
    """A clause for each joint that does not follow its log."""
    return _strays(experiment, solution.errors, _FOLLOWS_A_GUIDE if experiment.is_guided else _FOLLOWS)


def _strays(experiment: Experiment, errors: Array, most: float) -> list[str]:
    strays = []
    for name, logged, error in zip(experiment.log.positions, experiment.logged.T, errors.T, strict=True):
        error = error[np.isfinite(logged)]
        # Noise differs from one row to the next, and so drops out of this product. Chance leaves a little of it.
        lasting = np.mean(error[1:] * error[:-1]) - 3 * np.mean(np.diff(error) ** 2) / 2 / np.sqrt(len(error))
        size = max(float(np.nanstd(logged)), 0.1 * experiment.motion.size)
        if (share := np.sqrt(max(lasting, 0)) / size) > most:
            strays.append(f"{name!r} is off by {share:.1%} of its motion")
    return strays


def _joined(parts: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(parts[:-1]), *parts[-1:]]))
