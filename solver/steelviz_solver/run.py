"""A finished run."""

import functools
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np

from steelviz_replay.files import PathLike
from steelviz_solver.anatomy import Command
from steelviz_solver.health.examine import examine
from steelviz_solver.health.findings import Health
from steelviz_solver.readings import Readings
from steelviz_solver.request import Request
from steelviz_solver.rotations import Array, inverse, rotate, transform
from steelviz_solver.settings import Settings
from steelviz_solver.to_replay import DEFAULT_FPS, replay_of
from steelviz_solver.trajectory import Outcome, World


class Run(Readings):
    """What `simulate` returns. Each reading has one row for the start and one for every step that was kept.

    Attributes:
        time: Seconds, for each row.
        names, joint_names: The bodies that can move, and the joints and axes that carry them.
        worlds: How many there are.
        settings: The values that were really used: relative ones made absolute, and capacities as sized.
        parameters: A scene function's arguments, its defaults included.
        randomized: By (name, field), the value that each world drew.
        device: The name of the device.
        wall_seconds: How long the steps took, without building or compiling.
        overflow: Whether contacts or rows were dropped. Only a capacity that you set can cause that.
        notes: Idle settings, overflows, what an import lost, and whatever else Newton had to say.
        row_watermarks: Steel's high-water marks if the setting `row_watermark` is on, else None.
    """

    _rows = slice(None)

    def __init__(
        self, outcome: Outcome, request: Request, *, notes: tuple[str, ...], commands: Sequence[Command]
    ) -> None:
        super().__init__(outcome.layout, outcome.trajectory)
        self._contacts, self._watermarks = outcome.contacts, outcome.watermarks
        self._request, self._commands = request, tuple(commands)
        self.settings: Settings = outcome.settings
        self.time = outcome.trajectory.time
        self.names = tuple(outcome.layout.bodies.by_name)
        self.joint_names = tuple(outcome.layout.joints.roster.by_name)
        self.worlds = outcome.layout.bodies.worlds
        self.parameters = dict(request.parameters)
        self.randomized = dict(outcome.layout.randomized)
        self.device = outcome.device_name
        self.wall_seconds = outcome.wall_seconds
        self.overflow = bool(outcome.overflow)
        self._overflow_notes = outcome.overflow
        self.notes = (*outcome.overflow, *notes)
        self.row_watermarks = dict(outcome.watermarks) if outcome.settings.row_watermark else None

    @functools.cached_property
    def health(self) -> Health:
        """What went wrong, if anything: `status`, `ok`, `symptoms`, `findings` and `notes`."""
        return examine(self)

    def penetration(self, body: str | None = None, world: World = 0) -> Array:
        """The deepest overlap [m] of one body, or of any in the world; zero where there is none."""
        return self._over(
            body,
            world,
            lambda bodies: np.maximum(
                self._trajectory.penetrations[:, bodies].max(axis=1),
                self._of_points(self._trajectory.point_depths, bodies).max(axis=1, initial=0),
            ),
        )

    def energy(self, body: str | None = None, world: World = 0) -> Array:
        """Kinetic energy plus gravity's potential above the origin [J], of one body or all. Springs do not count."""
        return self._over(
            body,
            world,
            lambda bodies: (
                self._energy_of(bodies) + self._of_points(self._trajectory.point_energies, bodies).sum(axis=1)
            ),
        )

    def save(self, path: PathLike, *, fps: float = DEFAULT_FPS, every_step: bool = False) -> Path:
        """Write the run as a replay, and return its path. A large run keeps all steps only with `every_step`."""
        return replay_of({"run": self}, fps=fps, every_step=every_step).save(path)

    def to_newton(self) -> str:
        """Plain Newton code for this run: your own import call, and then all by which the run differs from that.

        It defines `builder`, `model`, `pipeline`, `contacts`, `solver` and `dt`. If anything changes from step to
        step, it also defines `before_step(state, control, time)`. Comments say what code cannot.
        """
        from steelviz_solver.engines.steel.export.program import program_of

        return program_of(
            self._request, self.settings, self._watermarks, float(self.time[-1]), commanded=bool(self._commands)
        )

    def _over(self, body: str | None, world: World, measure: Callable[[Array], Array]) -> Array:
        roster = self._layout.bodies
        if roster.checked(world) == "all":
            return np.stack([self._over(body, each, measure) for each in range(self.worlds)], axis=1)
        bodies = np.flatnonzero(np.isin(roster.world_of, (world, -1))) if body is None else [roster.find(body, world)]
        return np.asarray(measure(np.asarray(bodies)))

    def _of_points(self, array: Array, bodies: Array) -> Array:
        """The columns of the deformables that `bodies` mark."""
        chosen = np.isin([piece.body for piece in self._layout.deformables.values()], bodies)
        return array[:, chosen] if len(chosen) else np.zeros((len(self.time), 0), array.dtype)

    def _energy_of(self, bodies: Array) -> Array:
        layout = self._layout
        bodies = bodies[~layout.is_kinematic[bodies]]  # Their mass is arbitrary, and the user moves them.
        poses, twists = (array[:, bodies].astype(float) for array in (self._trajectory.poses, self._trajectory.twists))
        height = -(transform(poses, layout.center_of_mass[bodies]) * layout.gravity[bodies]).sum(axis=-1)
        own_spin = rotate(inverse(poses[..., 3:]), twists[..., 3:])
        turning = np.einsum("sbi,bij,sbj->s", own_spin, layout.inertia[bodies], own_spin) / 2
        return np.asarray(((twists[..., :3] ** 2).sum(axis=-1) / 2 + height) @ layout.mass[bodies] + turning)

    def __repr__(self) -> str:
        worlds = f" in {self.worlds} worlds" if self.worlds > 1 else ""
        steps = f"{len(self.time) - 1} steps" if self._request.keep_every == 1 else f"{len(self.time)} rows"
        return f"<Run of {len(self.names)} bodies{worlds}: {self.time[-1]:g} s in {steps}>"
