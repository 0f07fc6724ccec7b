"""The logged motion, run again for many candidates at once: one in each world."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from steelviz_solver.core.arrays import Array
from steelviz_solver.core.limits import MAX_BODIES_IN_ALL_WORLDS
from steelviz_solver.core.notes import Note
from steelviz_solver.core.progress import shown_elsewhere
from steelviz_solver.plan.request import Request
from steelviz_solver.search.fit.commands import Timing, timings_of
from steelviz_solver.search.fit.guide import guided
from steelviz_solver.search.fit.log import Log
from steelviz_solver.search.fit.parameters import Parameter
from steelviz_solver.search.fit.scales import Motion, inertia_about, inertia_by_efforts, scale_of, start_of
from steelviz_solver.spec.measures import mass_of

if TYPE_CHECKING:
    from steelviz_solver.engines.steel.candidates import CandidateSession

_MOST_BYTES = 400 * 2**20  # Of a run's recording. More candidates than fit in that take turns.
_FAR = 1e3  # Stands for a position that is not finite.


class Experiment:
    """A candidate is a row of unknowns: the parameters, and then each logged axis's start position and velocity.
    Those are unknown too, because a log's first rows are as noisy as the rest.

    Attributes:
        logged: (rows, axes), with NaN where the log has no value.
        notes: The engine's, of the latest run.
    """

    def __init__(
        self,
        request: Request,
        log: Log,
        motion: Motion,
        parameters: Sequence[Parameter],
        device: str | None,
        *,
        is_guided: bool,
    ) -> None:
        self.log, self.motion, self.parameters, self.dt = log, motion, parameters, request.settings.dt
        self._request, self._device, contents = request, device, request.contents
        self.logged = np.column_stack(list(log.positions.values()))
        self._keys = [(each.target, str(each.field)) for each in parameters]
        self._keys += [(name, field) for name in log.positions for field in ("position", "velocity")]
        self._axes = {name: joint.axes[at] for name, (joint, at) in contents.axes().items()}
        self._inertias = {
            name: max(inertia_about(contents, name), inertia_by_efforts(log, name, motion))
            for name, field in self._keys
            if field != "mass"
        }
        self.is_guided = is_guided
        if is_guided:
            self._request = replace(request, contents=guided(contents, log, motion, self._inertias, self.dt))
        self._as_built = np.array(
            [
                mass_of(contents.bodies[name]) if field == "mass" else getattr(self._axes[name], field)
                for name, field in self._keys
            ]
        )
        states = [value for name in log.positions for value in start_of(log, name, motion)]
        self.low = np.r_[[each.low for each in parameters], np.full(len(states), -np.inf)]
        self.high = np.r_[[each.high for each in parameters], np.full(len(states), np.inf)]
        self.start = np.clip(np.r_[self._as_built[: len(parameters)], states], self.low, self.high)
        self._tracks = timings_of(log, self.dt, self._steps_to(len(log.time)))
        self.timings = list(self._tracks)
        self.is_velocity = np.array([field == "velocity" for _, field in self._keys])
        self.is_mass = np.array([field == "mass" for _, field in self._keys])
        self.has_friction = request.settings.enable_joint_friction
        self._sessions: dict[int, CandidateSession] = {}
        self.notes: tuple[Note, ...] = ()

    def scales(self, candidate: Array) -> Array:
        """For each unknown, a change that would alter the motion by about its own size."""
        given = dict(zip(self._keys, candidate, strict=True))
        sizes = {"position": self.motion.size, "velocity": self.motion.size * self.motion.pace}

        def scale(name: str, field: str) -> float:
            if field in sizes or field == "mass":
                return float(sizes.get(field, given[name, field]))
            axis = self._axes[name]
            values = {key: given.get((name, key), getattr(axis, key)) for key in ("armature", "damping", "kp", "kd")}
            return scale_of(field, self._inertias[name], values, self.motion)

        return np.array([scale(*key) for key in self._keys])

    def stiffnesses(self, candidates: Array) -> dict[str, Array]:
        """Of each drive that has one, in each candidate."""
        given = dict(zip(self._keys, candidates.T, strict=True))
        return {
            name: given.get((name, "kp"), np.full(len(candidates), axis.kp))
            for name, axis in self._axes.items()
            if axis.kp
        }

    def for_the_robot(self, candidate: Array) -> Array:
        """A candidate for Steel as the robot's own: with kp × dt more damping, wherever a damping or kd is fitted."""
        own = candidate.copy()
        for name, kp in self.stiffnesses(candidate[None]).items():
            places = [self._keys.index(key) for key in ((name, "damping"), (name, "kd")) if key in self._keys]
            own[places[:1]] += kp * self.dt
        return np.asarray(np.clip(own, self.low, self.high))

    def positions(self, candidates: Array, rows: int, timing: Timing, for_robot: bool | Array) -> Array:
        """(candidates, rows, axes), at the times of the log's first `rows`.

        `for_robot`, for all or for each, takes away the damping that Steel's step adds to a drive.
        """
        request, flags = self._request, np.broadcast_to(for_robot, len(candidates))
        room = _MOST_BYTES // request.bytes_for(self._steps_to(len(self.log.time)))
        turns = -(-len(candidates) // max(1, min(room, MAX_BODIES_IN_ALL_WORLDS // len(request.contents.bodies))))
        worlds = -(-len(candidates) // turns)
        picks = np.minimum(np.arange(turns * worlds), len(candidates) - 1).reshape(turns, worlds)
        return np.concatenate([self._run(candidates[at], rows, timing, flags[at]) for at in picks])[: len(candidates)]

    def _run(self, candidates: Array, rows: int, timing: Timing, for_robot: Array) -> Array:
        request = self._request
        changes = dict(zip(self._keys, (candidates - self._as_built).T, strict=True))
        tracks = request.contents.tracks | self._tracks[timing]
        for name, kp in self.stiffnesses(candidates).items():
            # Steel takes a drive's spring at the end of the step, which is the same as a kd of kp × dt. Taking that off
            # kd is exact, unless kd also acts on a velocity target. Steel skips a drive that has none of it left.
            key = name, "damping" if self._axes[name].target_velocity or (name, "velocity") in tracks else "kd"
            changes[key] = changes.get(key, 0) - for_robot * kp * self.dt * (1 - 1e-5)
        with shown_elsewhere():
            outcome = self._session(len(candidates)).run(changes, tracks, self._steps_to(rows))
        self.notes = outcome.notes
        places = np.array([outcome.layout.joints.places(name)[0] for name in self.log.positions]).T
        positions = np.nan_to_num(outcome.trajectory.joint_q[:, places].astype(float), nan=_FAR).clip(-1e6, 1e6)
        step, share = np.divmod(self.log.time[:rows] / self.dt, 1)
        before, after = positions[step.astype(int)], positions[step.astype(int) + 1]
        return np.asarray(before + share[:, None, None] * (after - before)).swapaxes(0, 1)

    def _steps_to(self, rows: int) -> int:
        return int(self.log.time[rows - 1] / self.dt) + 2

    def _session(self, worlds: int) -> "CandidateSession":
        from steelviz_solver.engines.steel.candidates import CandidateSession  # It loads Newton.

        if worlds not in self._sessions:
            request = self._request
            contents, bodies = replace(request.contents, worlds=worlds), request.moving_bodies * worlds
            self._sessions[worlds] = CandidateSession(
                replace(request, contents=contents, moving_bodies=bodies), self._device
            )
        return self._sessions[worlds]
