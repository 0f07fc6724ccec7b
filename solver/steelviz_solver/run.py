"""A finished run, with every step of it."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from steelviz_replay.arrays import Floats
from steelviz_replay.errors import did_you_mean, shown
from steelviz_replay.files import PathLike
from steelviz_solver.errors import SceneError
from steelviz_solver.rotations import inverse, rotate
from steelviz_solver.settings import Settings
from steelviz_solver.to_replay import DEFAULT_FPS, replay_of
from steelviz_solver.trajectory import Outcome


class Run:
    """What `simulate` returns. Each series has one row for the start and one for every step.

    Attributes:
        time: Seconds, (steps + 1,).
        names: The bodies.
        settings: The values that were really used: relative ones made absolute, and capacities as sized.
        parameters: The arguments that were given to a scene function.
        device: The name of the device.
        wall_seconds: How long the steps took, without building or compiling.
        overflow: Whether contacts or rows were dropped. Only a capacity that you set can cause that.
        notes: Idle settings, overflows, and whatever else Newton had to say.
        row_watermarks: Steel's high-water marks if the setting `row_watermark` is on, else None.
    """

    def __init__(self, outcome: Outcome, *, parameters: Mapping[str, Any], notes: tuple[str, ...]) -> None:
        self._bodies, self._trajectory = outcome.bodies, outcome.trajectory
        self._index = {name: index for index, name in enumerate(outcome.bodies.names)}
        self.settings: Settings = outcome.settings
        self.time = np.arange(len(outcome.trajectory.poses)) * outcome.settings.dt
        self.names = outcome.bodies.names
        self.parameters = dict(parameters)
        self.device = outcome.device_name
        self.wall_seconds = outcome.wall_seconds
        self.overflow = bool(outcome.overflow)
        self._overflow_notes = outcome.overflow
        self.notes = (*outcome.overflow, *notes)
        self.row_watermarks = dict(outcome.watermarks) if outcome.settings.row_watermark else None

    def position(self, body: str) -> Floats:
        """Of the body's origin [m], (steps + 1, 3)."""
        return self._series(self._trajectory.poses[..., :3], body)

    def orientation(self, body: str) -> Floats:
        """A quaternion xyzw, (steps + 1, 4)."""
        return self._series(self._trajectory.poses[..., 3:], body)

    def velocity(self, body: str) -> Floats:
        """Of the centre of mass [m/s], in the world's frame, (steps + 1, 3)."""
        return self._series(self._trajectory.twists[..., :3], body)

    def spin(self, body: str) -> Floats:
        """Angular velocity [rad/s], in the world's frame, (steps + 1, 3)."""
        return self._series(self._trajectory.twists[..., 3:], body)

    def contact_force(self, body: str) -> Floats:
        """The sum [N] over the body's contacts in the step that ended at each time, (steps + 1, 3)."""
        return self._series(self._trajectory.contact_forces, body)

    def penetration(self, body: str | None = None) -> Floats:
        """The deepest overlap [m] of one body, or of any; zero where there is none. (steps + 1,)."""
        depths = self._trajectory.penetrations
        return np.asarray(depths.max(axis=1)) if body is None else self._series(depths, body)

    def awake(self, body: str) -> NDArray[np.bool_]:
        """False while the body sleeps, (steps + 1,)."""
        return self._series(self._trajectory.awake, body)

    def energy(self, body: str | None = None) -> NDArray[np.float64]:
        """Kinetic energy plus potential energy above the origin [J], of one body or all, (steps + 1,)."""
        chosen = slice(None) if body is None else [self._index_of(body)]
        poses, twists = (array[:, chosen].astype(float) for array in (self._trajectory.poses, self._trajectory.twists))
        turn, velocity = poses[..., 3:], twists[..., :3]
        center = poses[..., :3] + rotate(turn, self._bodies.center_of_mass[chosen])
        own_spin = rotate(inverse(turn), twists[..., 3:])
        per_kilogram = (velocity**2).sum(axis=-1) / 2 - center @ self.settings.gravity
        turning = np.einsum("sbi,bij,sbj->s", own_spin, self._bodies.inertia[chosen], own_spin) / 2
        return np.asarray(per_kilogram @ self._bodies.mass[chosen] + turning)

    def save(self, path: PathLike, *, fps: float = DEFAULT_FPS) -> Path:
        """Write the run as a replay, and return its path."""
        return replay_of({"run": self}, fps=fps).save(path)

    def _series(self, array: NDArray[Any], body: str) -> NDArray[Any]:
        return array[:, self._index_of(body)].copy()

    def _index_of(self, body: str) -> int:
        if body not in self._index:
            raise SceneError(
                f"No body is named {shown(body)}.{did_you_mean(body, self.names)} "
                f"The bodies are {shown(list(self.names))}."
            )
        return self._index[body]

    def __repr__(self) -> str:
        return f"<Run of {len(self.names)} bodies: {self.time[-1]:g} s in {len(self.time) - 1} steps>"
