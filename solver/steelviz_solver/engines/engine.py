"""The record of an engine, and what it does for a run."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Protocol

from steelviz_solver.core.arrays import Array
from steelviz_solver.core.errors import MissingEngineError
from steelviz_solver.core.notes import Note
from steelviz_solver.engines.abilities import Abilities
from steelviz_solver.engines.availability import Availability
from steelviz_solver.plan.request import Request
from steelviz_solver.results.trajectory import Layout, Outcome, Trajectory
from steelviz_solver.settings.base import BaseSettings
from steelviz_solver.settings.other import EngineSettings
from steelviz_solver.spec.data import CommandKind
from steelviz_solver.translation.rules import Dialect


class ModelEdit(NamedTuple):
    """A field's new value in each of some worlds, for the `parts` that `parts_of` gives.

    Attributes:
        is_total: Whether a mass is that of all the parts together.
    """

    field: str
    parts: list[Any]
    values: Array
    is_total: bool = False


class Session(Protocol):
    """A run in progress. Bodies and coordinates are indices into its `layout`, and all values have been checked."""

    notes: tuple[Note, ...]

    @property
    def layout(self) -> Layout: ...
    @property
    def settings(self) -> EngineSettings: ...
    @property
    def time(self) -> float: ...
    @property
    def steps_done(self) -> int: ...

    def advance(self, steps: int, dt: float) -> None: ...
    def set_targets(self, kind: CommandKind, places: Array, values: Array) -> None:
        """The places of a "control" are those of `Actuation.set_controls`."""

    def set_poses(self, bodies: Array, poses: Array, twists: Array) -> None:
        """NaN in `poses` leaves that part as it is."""

    def add_wrenches(self, bodies: Array, wrenches: Array) -> None: ...
    def set_joints(self, worlds: Array, positions: tuple[Array, Array], velocities: tuple[Array, Array]) -> None:
        """Each pair is places and values."""

    def edit(self, worlds: Array, edits: list[ModelEdit]) -> None: ...
    def reset_worlds(self, worlds: Array) -> None:
        """They start a new episode, and time goes on."""

    def reset(self) -> None: ...
    def restart(self, request: Request, expected_steps: int) -> None:
        """Start the same scene again under other settings, keeping what those allow. After an error, drop it."""

    def latest(self) -> Trajectory:
        """The last two samples, or at the start the only one. Their penetrations may be missing."""

    def outcome(self) -> Outcome: ...


class Runner(Protocol):
    def is_busy(self) -> bool:
        """Whether the user's own code is in the midst of something that a run would disturb."""

    def uses_gpu(self, device: str | None) -> bool: ...

    def check(self, request: Request, device: str | None) -> None:
        """Raise, before any costly work, if the engine cannot run all of `request` on `device`."""

    def start(self, request: Request, device: str | None, *, expected_steps: int) -> Session:
        """Build a request that has passed `check`."""


@dataclass(frozen=True)
class Engine:
    """Attributes:
    settings: Their class, which also has the engine's name and title.
    translation: The rules between those and Steel's. Steel itself has none.
    availability: Says whether it is installed. It is None, as is `runner`, if only the settings are translated.
    runner: Imports what checks and starts its runs.
    install: Installs it, if that is not pip's job, and says where.
    """

    settings: type[BaseSettings]
    translation: Dialect | None
    availability: Callable[[], Availability] | None = None
    abilities: Abilities = field(default_factory=Abilities)
    runner: Callable[[Abilities], Runner] | None = None
    install: Callable[[], object] | None = None

    @property
    def name(self) -> str:
        return self.settings.engine

    def require_installed(self) -> None:
        if self.availability and (command := self.availability().install):
            raise MissingEngineError(f"{self.settings.title} is not installed. To install it, run: {command}")

    def is_busy(self) -> bool:
        return self._runner().is_busy()

    def uses_gpu(self, device: str | None) -> bool:
        return self._runner().uses_gpu(device)

    def check(self, request: Request, device: str | None) -> None:
        self.require_installed()
        self._runner().check(request, device)

    def start(self, request: Request, device: str | None, *, expected_steps: int) -> Session:
        return self._runner().start(request, device, expected_steps=expected_steps)

    def _runner(self) -> Runner:
        assert self.runner is not None
        return self.runner(self.abilities)
