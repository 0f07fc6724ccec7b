"""What can be read of a whole run."""

from collections.abc import Callable
from typing import Any

import numpy as np

from steelviz_solver.core.arrays import Array
from steelviz_solver.core.rotations import inverse, rotate, transform
from steelviz_solver.results.history import kept_samples
from steelviz_solver.results.readings import Readings
from steelviz_solver.results.run_record import RunRecord
from steelviz_solver.results.trajectory import WorldIndex


class RunReadings(Readings):
    _samples = slice(None)

    def __init__(self, record: RunRecord) -> None:
        super().__init__(record.layout, record.trajectory)
        self._record = record
        self.settings = record.settings
        self.time = record.trajectory.time
        self.names = tuple(record.layout.bodies.by_name)
        self.joint_names = tuple(record.layout.joints.name_index.by_name)
        self.worlds = record.layout.bodies.worlds
        self.parameters = dict(record.parameters)
        self.randomized = dict(record.layout.randomized)
        self.device = record.device_name
        self.wall_seconds = record.wall_seconds
        self.overflow = any(note.kind == "overflow" for note in record.notes)
        self.notes: tuple[str, ...] = record.notes
        self.row_watermarks = dict(record.watermarks) if record.settings.row_watermark else None

    def penetration(self, body: str | None = None, world: WorldIndex = 0) -> Array:
        """The deepest overlap [m] of one body, or of any in the world; zero where there is none."""
        return self._over(
            body,
            world,
            lambda bodies: np.maximum(
                self._trajectory.penetrations[:, bodies].max(axis=1),
                self._of_points(self._trajectory.point_depths, bodies).max(axis=1, initial=0),
            ),
        )

    def energy(self, body: str | None = None, world: WorldIndex = 0) -> Array:
        """Kinetic energy plus gravity's potential above the origin [J], of one body or all. Springs do not count."""
        return self._over(
            body,
            world,
            lambda bodies: (
                self._energy_of(bodies) + self._of_points(self._trajectory.point_energies, bodies).sum(axis=1)
            ),
        )

    def _over(self, body: str | None, world: WorldIndex, measure: Callable[[Array], Array]) -> Array:
        name_index = self._layout.bodies
        if name_index.checked(world) == "all":
            return np.stack([self._over(body, each, measure) for each in range(self.worlds)], axis=1)
        bodies = (
            np.flatnonzero(np.isin(name_index.world_of, (world, -1)))
            if body is None
            else [name_index.find(body, world)]
        )
        return np.asarray(measure(np.asarray(bodies)))

    def _of_points(self, array: Array, bodies: Array) -> Array:
        """The columns of the deformables that `bodies` mark."""
        chosen = np.isin([piece.body for piece in self._layout.deformables.values()], bodies)
        return array[:, chosen] if len(chosen) else np.zeros((len(self.time), 0), array.dtype)

    def _energy_of(self, bodies: Array) -> Array:
        layout = self._layout
        bodies = bodies[~layout.is_kinematic[bodies]]  # Their mass is arbitrary, and the user moves them.
        poses, twists = (array[:, bodies].astype(float) for array in (self._trajectory.poses, self._trajectory.twists))
        mass, inertia, center, gravity = (
            self._parameter(name, bodies) for name in ("mass", "inertia", "center_of_mass", "gravity")
        )
        height = -(transform(poses, center) * gravity).sum(axis=-1)
        own_spin = rotate(inverse(poses[..., 3:]), twists[..., 3:])
        turning = np.einsum("...bi,...bij,...bj->...", own_spin, inertia, own_spin) / 2
        return np.asarray((((twists[..., :3] ** 2).sum(axis=-1) / 2 + height) * mass).sum(axis=1) + turning)

    def _parameter(self, name: str, bodies: Any) -> Array:
        changes = [each for each in self._record.changes if name in each.undo]
        if not changes:
            return super()._parameter(name, bodies)
        values, end = getattr(self._layout, name).copy(), len(self.time)
        by_sample = np.empty((end, *values[bodies].shape))
        for change in reversed(changes):
            first = kept_samples(change.step, self._record.keep_every) - 1
            by_sample[first:end], end = values[bodies], first
            values[change.undo[name][0]] = change.undo[name][1]
        by_sample[:end] = values[bodies]
        return by_sample


def record_of(run: RunReadings) -> RunRecord:
    """A function, so that it is no member of the public `Run`."""
    return run._record
