"""Least squares over an experiment. One run gives a candidate's errors, and from its neighbours their slopes."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.optimize import least_squares, lsq_linear

from steelviz_solver.core.arrays import Array
from steelviz_solver.core.progress import TaskProgress
from steelviz_solver.search.fit.commands import Timing
from steelviz_solver.search.fit.experiment import Experiment

ROUNDING = 2e-6  # rad or m: what single precision leaves of a long run.
_NUDGE = 2e-3  # Of an unknown's scale: far above rounding, and still on the slope.
_GROWTH = 3
_MOST_RUNS = 40  # For one stretch of the log.
_CLEARLY = 12.0  # Twice the log of the likelihood ratio at which one reading of a log beats another.


@dataclass(frozen=True)
class Solution:
    unknowns: Array
    timing: Timing
    for_robot: bool
    errors: Array  # (rows, axes): the run less the log, and 0 where that has no value.
    slopes: Array  # (unknowns, rows, axes)
    has_converged: bool = True
    starts_at_rest: bool = False


class Solver:
    def __init__(self, experiment: Experiment, progress: TaskProgress) -> None:
        self._experiment, self._progress = experiment, progress
        self._known = np.isfinite(experiment.logged)

    def solve(self, choices: tuple[bool, ...], start: Solution | None = None) -> tuple[Solution, list[Solution]]:
        """The best solution, and those under other readings of the log that are about as good.

        `choices` are the values that `for_robot` may have, with the preferred one first.
        """
        experiment = self._experiment
        best = self._descend(start, len(start.errors)) if start else self._from_the_start(choices[0])
        for other in choices[1:]:  # A robot may have less damping than Steel adds, and is then far from Steel's best.
            if self._leaves_a_pattern(best) and self._beats(rival := self._from_the_start(other), best):
                best, choices = rival, (other,)
        rivals = self._rivals(best, choices)
        least = min([best, *rivals], key=self._cost)
        if self._beats(least, best):
            chosen = next(each for each in rivals if not self._beats(least, each))
            best, rivals = (
                self._descend(chosen, len(best.errors)),
                [best, *(each for each in rivals if each is not chosen)],
            )
        if experiment.has_friction and self._may_start_at_rest(best):
            # Friction holds a joint that is at rest, and none that moves at all, so no slope leads to that start.
            resting = self._descend(replace(best, starts_at_rest=True), len(best.errors))
            if self._beats(resting, best):
                best, rivals = resting, self._rivals(resting, choices)
        return self._with_exact_slopes(best), [each for each in rivals if not self._beats(best, each)]

    def holds(self, solution: Solution) -> bool:
        """Whether a solution that was found on a simpler experiment gives the same motion in this one."""
        return bool(
            (np.abs(self.errors_of(solution) - solution.errors) < 10 * ROUNDING + 0.1 * self.noise(solution)).all()
        )

    def errors_of(self, solution: Solution) -> Array:
        rows, unknowns = len(solution.errors), solution.unknowns[None]
        return np.asarray(self._errors(unknowns, rows, solution.timing, solution.for_robot, solution.starts_at_rest)[0])

    def noise(self, solution: Solution) -> Array:
        """For each axis. None counts as much quieter than the others, since their errors reach it."""
        counts = np.maximum(self._known[: len(solution.errors)].sum(axis=0), 1)
        spreads = np.sqrt((solution.errors**2).sum(axis=0) / counts)
        return np.asarray(np.maximum(spreads, max(0.1 * spreads.max(), ROUNDING)))

    def _from_the_start(self, for_robot: bool) -> Solution:
        experiment = self._experiment
        best = Solution(experiment.start, experiment.timings[0], for_robot, np.zeros((0, 0)), np.zeros(0))
        for rows in self._stretches():
            best = self._descend(best, rows)
        return best

    def _leaves_a_pattern(self, solution: Solution) -> bool:
        noise = self.noise(solution)
        return bool(
            noise.max() > 1e-3 * self._experiment.motion.size and correlation_length(solution.errors / noise) > 2
        )

    def _stretches(self) -> list[int]:
        """Over many swings, a run that is out of step has a minimum of its own. So the fit starts on part of one."""
        time, motion = self._experiment.log.time, self._experiment.motion
        counts, length = [], 1 / motion.pace
        while motion.begins + length < time[-1] / 1.5:
            counts.append(max(10, int(np.searchsorted(time, motion.begins + length))))
            length *= _GROWTH
        return sorted({*counts, len(time)})

    def _may_start_at_rest(self, solution: Solution) -> bool:
        shares = np.abs(solution.unknowns) / self._experiment.scales(solution.unknowns)
        return bool(shares[self._experiment.is_velocity].max() < 0.3)

    def _errors(self, candidates: Array, rows: int, timing: Timing, for_robot: bool | Array, at_rest: bool) -> Array:
        experiment = self._experiment
        candidates = np.where(experiment.is_velocity & at_rest, 0.0, candidates)
        errors = experiment.positions(candidates, rows, timing, for_robot) - experiment.logged[:rows]
        return np.where(self._known[:rows], errors, 0.0)

    def _linearized(self, around: Solution, unknowns: Array, rows: int, nudges: Array) -> Solution:
        errors = self._errors(
            np.vstack([unknowns, unknowns + np.diag(nudges)]),
            rows,
            around.timing,
            around.for_robot,
            around.starts_at_rest,
        )
        return replace(
            around, unknowns=unknowns, errors=errors[0], slopes=(errors[1:] - errors[0]) / nudges[:, None, None]
        )

    def _descend(self, start: Solution, rows: int) -> Solution:
        experiment, is_whole = self._experiment, rows == len(self._known)
        scales = experiment.scales(start.unknowns)
        noise = self.noise(start) if start.errors.size else np.full(self._known.shape[1], 0.01 * experiment.motion.size)
        # A slight pull keeps an unknown where it is while the log says nothing of it.
        # A mass is held harder at first, or it would stand in for whatever else is still far off.
        pull = np.eye(len(scales)) * (0.1 if is_whole else np.where(experiment.is_mass, 30.0, 1.0))
        tried: dict[bytes, Solution] = {}

        def at(point: Array) -> Solution:  # A point is 1 at the start, which gives SciPy its first radius.
            if point.tobytes() not in tried:
                for key in sorted(tried, key=lambda key: np.square(tried[key].errors / noise).sum())[1:]:
                    del tried[key]
                unknowns = np.clip(start.unknowns + (point - 1) * scales, experiment.low, experiment.high)
                found = self._linearized(start, unknowns, rows, _NUDGE * experiment.scales(unknowns))
                tried[point.tobytes()] = found
                seconds, error = experiment.log.time[rows - 1], np.sqrt(np.mean(found.errors**2))
                self._progress.show(f"{seconds:.3g} s of the log, off by {error:.2g}")
            return tried[point.tobytes()]

        result = least_squares(
            lambda point: np.r_[(at(point).errors / noise).ravel(), pull @ (point - 1)],
            np.ones(len(scales)),
            lambda point: np.vstack([(at(point).slopes / noise).reshape(len(scales), -1).T * scales, pull]),
            bounds=[1 + (bound - start.unknowns) / scales for bound in (experiment.low, experiment.high)],
            method="dogbox",
            ftol=1e-4 if is_whole else 1e-2,
            xtol=3e-6 if is_whole else 1e-4,
            max_nfev=_MOST_RUNS,
        )
        return replace(at(result.x), has_converged=result.status > 0)

    def _rivals(self, best: Solution, choices: tuple[bool, ...]) -> list[Solution]:
        """The other readings differ little, so a few steps along the best one's slopes find their minima."""
        experiment, noise = self._experiment, self.noise(best)
        scales = experiment.scales(best.unknowns)
        basis, triangle = np.linalg.qr((best.slopes / noise).reshape(len(scales), -1).T * scales)
        matrix = np.vstack([triangle, np.diag(0.1 + 1e-3 * np.linalg.norm(triangle, axis=0))])

        def stepped(unknowns: Array, errors: Array) -> Array:
            wanted = np.r_[-basis.T @ (errors / noise).ravel(), np.zeros(len(scales))]
            bounds = [(bound - unknowns) / scales for bound in (experiment.low, experiment.high)]
            step = lsq_linear(matrix, wanted, bounds, method="bvls").x
            return np.asarray(np.clip(unknowns + step * scales, experiment.low, experiment.high))

        rivals, own = [], experiment.for_the_robot(best.unknowns)
        starts = np.array([own if choice and not best.for_robot else best.unknowns for choice in choices])
        for timing in experiment.timings:
            self._progress.show(f"trying commands {timing.words}" if experiment.log.commands else "checking")
            candidates, steps = starts, []
            for _ in range(4):
                errors = self._errors(candidates, len(best.errors), timing, np.array(choices), best.starts_at_rest)
                steps.append(
                    [
                        replace(best, unknowns=candidates[at], timing=timing, for_robot=choice, errors=errors[at])
                        for at, choice in enumerate(choices)
                    ]
                )
                candidates = np.array([stepped(*each) for each in zip(candidates, errors, strict=True)])
            rivals += [min(tries, key=self._cost) for tries in zip(*steps, strict=True)]
        rivals = [each for each in rivals if (each.timing, each.for_robot) != (best.timing, best.for_robot)]
        return sorted(rivals, key=lambda each: choices.index(each.for_robot))

    def _cost(self, solution: Solution) -> float:
        return float(2 * np.log(self.noise(solution)).mean())

    def _beats(self, one: Solution, other: Solution) -> bool:
        samples = self._known.sum() / correlation_length(one.errors / self.noise(one))
        return bool(samples * (self._cost(other) - self._cost(one)) > _CLEARLY)

    def _with_exact_slopes(self, solution: Solution) -> Solution:
        """To second order, from a nudge the other way; or at a bound, from one twice as far."""
        nudges = _NUDGE * self._experiment.scales(solution.unknowns)
        ratios = np.where(solution.unknowns - nudges > self._experiment.low, -1.0, 2.0)
        second = self._linearized(solution, solution.unknowns, len(solution.errors), ratios * nudges)
        ratios = ratios[:, None, None]
        return replace(solution, slopes=(ratios * solution.slopes - second.slopes) / (ratios - 1))


def correlation_length(errors: Array) -> float:
    """How many rows it takes for one new piece of evidence: 1 for white noise, and many for a model that is off."""
    rows = len(errors)
    covariances = np.fft.irfft((np.abs(np.fft.rfft(errors, 2 * rows, axis=0)) ** 2).sum(axis=1))[:rows]
    if not covariances[0]:
        return 1.0
    return float(1 + 2 * covariances[1 : np.argmax(np.r_[covariances, 0] <= 0)].sum() / covariances[0])
