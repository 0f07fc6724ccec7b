"""From what a user passes to one checked request for a run. Nothing here imports an engine."""

import inspect
import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from steelviz_replay.errors import SteelvizError, did_you_mean, shown
from steelviz_replay.files import PathLike
from steelviz_solver.errors import SceneError, SettingsError
from steelviz_solver.scene.scene import Scene, boxes_of, diagonal_of, features_of
from steelviz_solver.settings import Settings
from steelviz_solver.settings.declaration import plain
from steelviz_solver.settings.resolve import idle_notes, made_absolute

SceneLike = Scene | Callable[..., Scene]
SettingsLike = Settings | Mapping[str, Any] | PathLike | None

MAX_STEPS = 10_000_000
MAX_BODY_STEPS = 50_000_000  # 69 bytes each are recorded, which makes 3.5 GB.


@dataclass(frozen=True)
class Request:
    scene: Scene
    settings: Settings  # with no relative value left
    steps: int
    parameters: Mapping[str, Any]
    notes: tuple[str, ...]


def values_of(settings: SettingsLike) -> Mapping[str, Any]:
    """The keys that were set, however they were given."""
    if isinstance(settings, str | os.PathLike):
        settings = Settings.load(settings)
    if isinstance(settings, Settings):
        return settings.explicit()
    if settings is None or isinstance(settings, Mapping):
        return settings or {}
    raise SettingsError(
        f"Settings must be a Settings, a dict or a file's path; got {shown(settings)}. "
        "A run's length is the keyword seconds=."
    )


def parameters_of(scene: SceneLike) -> Mapping[str, inspect.Parameter]:
    """The named parameters of a scene function; none for a `Scene`."""
    if isinstance(scene, Scene):
        return {}
    if not callable(scene):
        raise SceneError(f"Expected a Scene, or a function that returns one; got {shown(scene)}.")
    named = (inspect.Parameter.POSITIONAL_OR_KEYWORD, inspect.Parameter.KEYWORD_ONLY)
    return {name: p for name, p in inspect.signature(scene).parameters.items() if p.kind in named}


def make_request(scene: SceneLike, values: Mapping[str, Any], seconds: float) -> Request:
    """`values` holds settings and, for a scene function, its arguments."""
    parameters = _arguments_for(scene, values)
    built = scene if isinstance(scene, Scene) else scene(**parameters)
    if not isinstance(built, Scene):
        raise SceneError(f"The scene function returned {shown(built)}. End it with `return scene`.")
    settings = built.settings.replace(**{key: value for key, value in values.items() if key not in parameters})
    if not boxes_of(built):
        raise SceneError("Nothing in this scene can move. Add a body, such as scene.add_box(...).")
    return Request(
        scene=built,
        settings=made_absolute(settings, lambda: diagonal_of(built)),
        steps=_step_count(seconds, settings.dt, len(boxes_of(built))),
        parameters=parameters,
        notes=tuple(idle_notes(settings, features_of(built, settings))),
    )


def _arguments_for(scene: SceneLike, values: Mapping[str, Any]) -> dict[str, Any]:
    parameters = parameters_of(scene)
    for key in values:
        is_setting = key in Settings.declarations()
        if is_setting and key in parameters:
            raise SceneError(f"{key!r} is both a setting and a parameter of the scene. Rename the parameter.")
        if not is_setting and key not in parameters and (hint := did_you_mean(key, parameters)):
            raise SettingsError(f"{shown(key)} is neither a setting nor a parameter of the scene.{hint}")
    for name, parameter in parameters.items():
        if parameter.default is parameter.empty and name not in values:
            raise SceneError(f"The scene's parameter {name!r} has no default. Pass {name}=... as well.")
    return {name: values[name] for name in parameters if name in values}


def _step_count(seconds: float, dt: float, bodies: int) -> int:
    seconds = plain(seconds)
    if isinstance(seconds, bool) or not (isinstance(seconds, int | float) and seconds > 0):
        raise SteelvizError(f"seconds must be a positive number; got {shown(seconds)}.")
    limit = min(MAX_STEPS, MAX_BODY_STEPS // bodies)
    if seconds > limit * dt:
        raise SteelvizError(
            f"seconds={shown(seconds)} at dt={dt:g} is past this scene's limit of {limit:,} steps. "
            f"Run at most {limit * dt:g} seconds, or raise dt."
        )
    return max(1, round(seconds / dt))
