"""From what a user passes to one checked request for a run."""

import inspect
import os
import sys
from collections.abc import Callable, Mapping
from typing import Any

from steelviz_replay.errors import did_you_mean, shown
from steelviz_replay.files import PathLike
from steelviz_replay.format import Replay
from steelviz_solver.core.errors import SceneError, SettingsError
from steelviz_solver.engines.engine import Engine
from steelviz_solver.engines.registry import DEFAULT_ENGINE, find_engine
from steelviz_solver.plan.request import Request, contents_as_run, request_of
from steelviz_solver.plan.scene_info import scene_info_of
from steelviz_solver.runtime.engine_choice import EngineChoice, SettingsLike, choose
from steelviz_solver.scene.base import contents_of
from steelviz_solver.scene.editable import EditableScene
from steelviz_solver.settings import Settings
from steelviz_solver.settings.keys.scaling import ScalingKeys
from steelviz_solver.spec.contents import Contents

# A Scene, a file's path, an incident's Replay, a newton.ModelBuilder or Model, or a function that returns one of these.
SceneLike = EditableScene | PathLike | Callable[..., Any] | Any
_LATER_KEYS = ("collision_interval", "isaaclab")


def opened(scene: SceneLike) -> SceneLike:
    """The scene of a path, an incident or a model, so that several runs import it once. Others are left as they are."""
    if isinstance(scene, getattr(sys.modules.get("newton"), "Model", ())):
        return EditableScene.from_model(scene)
    if isinstance(scene, Replay):
        if scene.incident is None:
            raise SceneError("This replay cannot be run again, because only an incident holds a scene. Give its scene.")
        return EditableScene.from_dict({"incident": scene.incident})
    return EditableScene.load(scene) if isinstance(scene, str | os.PathLike) else scene


def parameters_of(scene: SceneLike) -> Mapping[str, inspect.Parameter]:
    """The named parameters of a scene function; none for anything else."""
    if not callable(scene):
        return {}
    named = (inspect.Parameter.POSITIONAL_OR_KEYWORD, inspect.Parameter.KEYWORD_ONLY)
    return {name: p for name, p in inspect.signature(scene).parameters.items() if p.kind in named}


def built_by(scene: SceneLike, arguments: Mapping[str, Any]) -> Any:
    """The Scene or the newton.ModelBuilder that `scene` stands for."""
    built = opened(scene(**arguments) if callable(scene) else scene)
    if isinstance(built, (EditableScene, getattr(sys.modules.get("newton"), "ModelBuilder", ()))):
        return built
    if callable(scene):
        raise SceneError(f"The scene function returned {shown(built)}. End it with `return scene`.")
    raise SceneError(
        f"Expected a Scene, a file's path, a newton.ModelBuilder or Model, or a function for one; got {shown(built)}."
    )


def make_request(scene: SceneLike, *layers: SettingsLike, engine: str | None = None) -> Request:
    """`layers` hold settings and, for a scene function, its arguments. Later ones win, and may name the engine."""
    choice = choose(layers, engine, list(parameters_of(scene)))
    arguments = arguments_for(scene, choice.steels | choice.own, choice.engine)
    return request_for(built_by(scene, arguments), arguments, choice)


def request_for(built: Any, arguments: Mapping[str, Any], choice: EngineChoice) -> Request:
    """`built` is what the scene gave for `arguments`."""
    changes = {key: value for key, value in choice.steels.items() if key not in arguments}
    if isinstance(built, EditableScene):
        settings = built.settings.replace(**changes)
        contents, builder = contents_as_run(contents_of(built), settings), None
        info = scene_info_of(contents_of(built), settings)
    elif choice.engine.abilities.takes_builders:
        from steelviz_solver.engines.steel.user_builder import scene_info_of_builder, settings_of_builder

        contents, builder, settings = Contents(), built, Settings.layered(settings_of_builder(built), changes)
        info = scene_info_of_builder(built, settings)
    else:
        raise SceneError(
            f"A newton.ModelBuilder runs only on Steel. For {choice.engine.name}, build a Scene or load a file."
        )
    return request_of(contents, builder, settings, info, arguments, choice.engine.translation, choice.own)


def diagonal_of(scene: SceneLike) -> float:
    """Of the box around a scene at its start [m]."""
    built = built_by(scene, arguments_for(scene, {}, find_engine(DEFAULT_ENGINE)))
    if not isinstance(built, EditableScene):
        raise SceneError("To size relative settings, give a Scene or a scene's file.")
    return scene_info_of(contents_of(built), built.settings).diagonal()


def arguments_for(scene: SceneLike, values: Mapping[str, Any], engine: Engine) -> dict[str, Any]:
    parameters = parameters_of(scene)
    for key in values:
        is_setting = key in Settings.declarations() or key in engine.settings.declarations()
        # A scene function may have had a parameter such as `armature` before that was a setting, and keeps it.
        if is_setting and key in parameters and key not in (*ScalingKeys.declarations(), *_LATER_KEYS):
            raise SceneError(f"{key!r} is both a setting and a parameter of the scene. Rename the parameter.")
        if not is_setting and key not in parameters and (hint := did_you_mean(key, parameters)):
            raise SettingsError(f"{shown(key)} is neither a setting nor a parameter of the scene.{hint}")
    for name, parameter in parameters.items():
        if parameter.default is parameter.empty and name not in values:
            raise SceneError(f"The scene's parameter {name!r} has no default. Pass {name}=... as well.")
    return {name: values.get(name, parameter.default) for name, parameter in parameters.items()}
