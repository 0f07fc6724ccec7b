"""One checked request for a run: its scene, its settings and its size."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from steelviz_replay.errors import SteelvizError, shown
from steelviz_solver.core.errors import SceneError
from steelviz_solver.core.limits import MAX_BODY_STEPS, MAX_STEPS
from steelviz_solver.core.notes import Note
from steelviz_solver.plan.scene_info import SceneInfo, file_notes, unenforced_notes
from steelviz_solver.results.memory import bytes_to_record, spelt_bytes
from steelviz_solver.settings import Settings
from steelviz_solver.settings.declaration import plain
from steelviz_solver.settings.isaaclab.defaults import DEFAULTS as ISAAC_LAB_DEFAULTS
from steelviz_solver.settings.other import EngineSettings
from steelviz_solver.settings.resolve import idle_notes, made_absolute
from steelviz_solver.spec.contents import Contents
from steelviz_solver.spec.isaaclab import apply_task
from steelviz_solver.spec.scaling import apply_scaling
from steelviz_solver.translation.for_a_run import settings_for_a_run
from steelviz_solver.translation.rules import Dialect


@dataclass(frozen=True)
class Request:
    contents: Contents  # Empty if there is a builder.
    builder: Any | None  # The user's own newton.ModelBuilder, which must not be changed.
    settings: Settings  # with no relative value left
    moving_bodies: int
    parameters: Mapping[str, Any]
    notes: tuple[Note, ...]
    engine_settings: EngineSettings  # Those that the engine runs on: `settings` themselves, or their translation.
    keep_every: int = 1

    @property
    def is_translated(self) -> bool:
        return self.engine_settings is not self.settings

    @property
    def engine(self) -> str:
        return self.engine_settings.engine

    @property
    def most_steps(self) -> int:
        return min(MAX_STEPS, MAX_BODY_STEPS // self.moving_bodies * self.keep_every)

    def steps_for(self, seconds: float) -> int:
        seconds, dt = plain(seconds), self.settings.dt
        if isinstance(seconds, bool) or not (isinstance(seconds, int | float) and seconds > 0):
            raise SteelvizError(f"seconds must be a positive number; got {shown(seconds)}.")
        if seconds > self.most_steps * dt:
            advice = f"Run at most {self.most_steps * dt:g} seconds, or raise dt."
            if seconds <= MAX_STEPS * dt:
                every = math.ceil(seconds / dt / (MAX_BODY_STEPS // self.moving_bodies))
                memory = spelt_bytes(self.bytes_for(round(seconds / dt)))
                advice = f"It would take about {memory}. Run a shorter time, or keep fewer steps: keep_every={every}."
            raise SteelvizError(
                f"seconds={shown(seconds)} at dt={dt:g} is past this scene's limit of {self.most_steps:,} steps. "
                + advice
            )
        return max(1, round(seconds / dt))

    def bytes_for(self, steps: int) -> int:
        has_joints = bool(self.contents.joints) or self.builder is not None
        return bytes_to_record(steps, self.keep_every, self.moving_bodies, has_joints=has_joints)

    def with_worlds_apart(self) -> "Request":
        """Unless contacts are sorted, their order in one world, and so its rounding, depends on the other worlds."""
        if self.is_translated or self.settings.deterministic or self.contents.worlds == 1:
            return self
        settings = self.settings.replace(deterministic="run_to_run")
        return replace(self, settings=settings, engine_settings=settings)

    def keeping(self, every: int) -> "Request":
        if isinstance(every := plain(every), bool) or not (isinstance(every, int) and 1 <= every <= MAX_STEPS):
            raise SteelvizError(f"keep_every must be a whole number from 1 to {MAX_STEPS:,}; got {shown(every)}.")
        return replace(self, keep_every=every)


def request_of(
    contents: Contents,
    builder: Any | None,
    asked: Settings,
    info: SceneInfo,
    parameters: Mapping[str, Any],
    dialect: Dialect | None,
    own: Mapping[str, Any],
) -> Request:
    """An engine with a `dialect` gets `asked` translated, under its `own` settings."""
    if not info.moving_bodies:
        raise SceneError("Nothing in this scene can move. Add a body, such as scene.add_box(...).")
    settings = made_absolute(asked, info.diagonal)
    if dialect:
        translated, said = settings_for_a_run(dialect, settings, own, info.features)
        notes = (*said, *file_notes(contents))
        return Request(contents, builder, settings, info.moving_bodies, parameters, notes, translated)
    # A task has all of Isaac Lab's defaults written out, and nobody chose those.
    unchosen = [key for key, value in ISAAC_LAB_DEFAULTS.items() if asked.isaaclab and getattr(asked, key) == value]
    idle = [note for note in idle_notes(asked, info.features) if note.subject not in unchosen]
    notes = (*idle, *info.notes, *unenforced_notes(info, asked))
    return Request(contents, builder, settings, info.moving_bodies, parameters, notes, settings)


def contents_as_run(contents: Contents, settings: Settings) -> Contents:
    """A copy, because a simulation outlives later changes to its scene."""
    own = contents.copy()
    own.never_collide += own.pairs_fixed_to_the_world()
    apply_task(own, settings.isaaclab)
    apply_scaling(own, settings)
    return own
