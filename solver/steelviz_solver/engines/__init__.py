"""Engines. Each is a module that is imported only when a run asks for it."""

import importlib
from typing import Protocol, cast

from steelviz_solver.choice import engine_named
from steelviz_solver.request import Request
from steelviz_solver.rotations import Array
from steelviz_solver.scene.data import CommandKind
from steelviz_solver.settings import Settings
from steelviz_solver.trajectory import Layout, Outcome, Trajectory


class Session(Protocol):
    """A run in progress. Bodies and coordinates are indices into its `layout`, and all values have been checked."""

    layout: Layout
    notes: tuple[str, ...]

    @property
    def settings(self) -> Settings: ...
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
    def reset(self) -> None: ...
    def restart(self, request: Request, expected_steps: int) -> None:
        """Start the same scene again under other settings, keeping what those allow. After an error, drop it."""

    def latest(self) -> Trajectory:
        """The last two rows, or at the start the only one. Their penetrations may be missing."""

    def outcome(self) -> Outcome: ...


class Engine(Protocol):
    def is_busy(self) -> bool:
        """Whether the user's own code is in the midst of something that a run would disturb."""

    def check(self, request: Request, device: str | None) -> None:
        """Raise, before any costly work, if the engine cannot run all of `request` on `device`."""

    def start(self, request: Request, device: str | None, *, expected_steps: int) -> Session:
        """Build a request that has passed `check`."""


def find_engine(name: str) -> Engine:
    if (engine := engine_named(name)) == "steel":
        return cast(Engine, importlib.import_module("steelviz_solver.engines.steel.session"))
    from steelviz_solver.engines.others import OTHER_ENGINES

    return OTHER_ENGINES[engine]
