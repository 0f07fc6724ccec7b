"""From what a user passes to one checked request for a run."""

import inspect
import math
import os
import sys
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any

from steelviz_replay.errors import SteelvizError, did_you_mean, shown
from steelviz_replay.files import PathLike
from steelviz_solver.choice import SETTINGS_OF, choose
from steelviz_solver.choice import SettingsLike as SettingsLike
from steelviz_solver.choice import values_of as values_of
from steelviz_solver.errors import SceneError, SettingsError
from steelviz_solver.limits import MAX_BODY_STEPS, MAX_STEPS
from steelviz_solver.memory import bytes_to_record, spelt_bytes
from steelviz_solver.scene import Scene
from steelviz_solver.scene.base import contents_of
from steelviz_solver.scene.contents import Contents
from steelviz_solver.scene.scaling import apply_scaling
from steelviz_solver.settings import Settings
from steelviz_solver.settings.declaration import plain
from steelviz_solver.settings.keys.scaling import ScalingKeys
from steelviz_solver.settings.others import OtherSettings
from steelviz_solver.settings.resolve import idle_notes, made_absolute
from steelviz_solver.survey import survey_of, unenforced_notes
from steelviz_solver.translation.for_a_run import settings_for_a_run

# A Scene, a file's path, a newton.ModelBuilder, or a function that returns one of these.
SceneLike = Scene | PathLike | Callable[..., Any] | Any


@dataclass(frozen=True)
class Request:
    contents: Contents  # Empty if there is a builder.
    builder: Any | None  # The user's own newton.ModelBuilder, which must not be changed.
    settings: Settings  # with no relative value left
    moving_bodies: int
    parameters: Mapping[str, Any]
    notes: tuple[str, ...]
    other: OtherSettings | None = None  # What an engine other than Steel runs on, with `settings` translated into it.
    keep_every: int = 1

    @property
    def engine_settings(self) -> Settings | OtherSettings:
        return self.other or self.settings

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

    def keeping(self, every: int) -> "Request":
        if isinstance(every := plain(every), bool) or not (isinstance(every, int) and 1 <= every <= MAX_STEPS):
            raise SteelvizError(f"keep_every must be a whole number from 1 to {MAX_STEPS:,}; got {shown(every)}.")
        return replace(self, keep_every=every)


def opened(scene: SceneLike) -> SceneLike:
    """A path's scene, so that several runs import it once. Anything else is left as it is."""
    return Scene.load(scene) if isinstance(scene, str | os.PathLike) else scene


def parameters_of(scene: SceneLike) -> Mapping[str, inspect.Parameter]:
    """The named parameters of a scene function; none for anything else."""
    if not callable(scene):
        return {}
    named = (inspect.Parameter.POSITIONAL_OR_KEYWORD, inspect.Parameter.KEYWORD_ONLY)
    return {name: p for name, p in inspect.signature(scene).parameters.items() if p.kind in named}


def built_by(scene: SceneLike, arguments: Mapping[str, Any]) -> Any:
    """The Scene or the newton.ModelBuilder that `scene` stands for."""
    built = opened(scene(**arguments) if callable(scene) else scene)
    if isinstance(built, Scene) or ("newton" in sys.modules and isinstance(built, sys.modules["newton"].ModelBuilder)):
        return built
    if callable(scene):
        raise SceneError(f"The scene function returned {shown(built)}. End it with `return scene`.")
    raise SceneError(
        f"Expected a Scene, a file's path, a newton.ModelBuilder or a function for one; got {shown(built)}."
    )


def make_request(scene: SceneLike, *layers: SettingsLike, engine: str | None = None) -> Request:
    """`layers` hold settings and, for a scene function, its arguments. Later ones win, and may name the engine."""
    choice = choose(layers, engine, list(parameters_of(scene)))
    parameters = arguments_for(scene, choice.steels | choice.own, choice.engine)
    changes = {key: value for key, value in choice.steels.items() if key not in parameters}
    built = built_by(scene, parameters)
    if isinstance(built, Scene):
        settings = built.settings.replace(**changes)
        contents, builder = _as_run(contents_of(built), settings), None
        survey = survey_of(contents_of(built), settings)
    elif choice.engine != "steel":
        raise SceneError(
            f"A newton.ModelBuilder runs only on Steel. For {choice.engine}, build a Scene or load a file."
        )
    else:
        from steelviz_solver.engines.steel.user_builder import settings_of_builder, survey_of_builder

        contents, builder, settings = Contents(), built, Settings.layered(settings_of_builder(built), changes)
        survey = survey_of_builder(built, settings)
    if not survey.moving_bodies:
        raise SceneError("Nothing in this scene can move. Add a body, such as scene.add_box(...).")
    if choice.engine != "steel":
        settings = made_absolute(settings, survey.diagonal)
        other, said = settings_for_a_run(choice.engine, settings, choice.own, survey.features)
        said += contents.notes
        return Request(contents, None, settings, survey.moving_bodies, parameters, tuple(said), other)
    notes = (*idle_notes(settings, survey.features), *survey.notes, *unenforced_notes(survey, settings))
    return Request(contents, builder, made_absolute(settings, survey.diagonal), survey.moving_bodies, parameters, notes)


def diagonal_of(scene: SceneLike) -> float:
    """Of the box around a scene at its start [m]."""
    built = built_by(scene, arguments_for(scene, {}))
    if not isinstance(built, Scene):
        raise SceneError("To size relative settings, give a Scene or a scene's file.")
    return survey_of(contents_of(built), built.settings).diagonal()


def _as_run(contents: Contents, settings: Settings) -> Contents:
    """A copy, because a simulation outlives later changes to its scene."""
    own = contents.copy()
    own.never_collide += own.pairs_fixed_to_the_world()
    apply_scaling(own, settings)
    return own


def arguments_for(scene: SceneLike, values: Mapping[str, Any], engine: str = "steel") -> dict[str, Any]:
    parameters = parameters_of(scene)
    for key in values:
        is_setting = key in Settings.declarations() or key in SETTINGS_OF[engine].declarations()
        # A scene function may have had a parameter such as `armature` before that was a setting, and keeps it.
        if is_setting and key in parameters and key not in ScalingKeys.declarations():
            raise SceneError(f"{key!r} is both a setting and a parameter of the scene. Rename the parameter.")
        if not is_setting and key not in parameters and (hint := did_you_mean(key, parameters)):
            raise SettingsError(f"{shown(key)} is neither a setting nor a parameter of the scene.{hint}")
    for name, parameter in parameters.items():
        if parameter.default is parameter.empty and name not in values:
            raise SceneError(f"The scene's parameter {name!r} has no default. Pass {name}=... as well.")
    return {name: values.get(name, parameter.default) for name, parameter in parameters.items()}
