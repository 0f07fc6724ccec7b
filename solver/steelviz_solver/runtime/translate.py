"""`translate`."""

import functools
import os
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from steelviz_replay.errors import did_you_mean, shown
from steelviz_replay.files import PathLike
from steelviz_solver.core.errors import SettingsError
from steelviz_solver.engines.isaaclab.reading import is_whole_task, read_task
from steelviz_solver.engines.isaaclab.writing import NAME as ISAAC_LAB
from steelviz_solver.engines.isaaclab.writing import write_task
from steelviz_solver.engines.registry import DEFAULT_ENGINE, ENGINES
from steelviz_solver.runtime.requests import SceneLike, diagonal_of
from steelviz_solver.settings import Settings
from steelviz_solver.settings.base import BaseSettings
from steelviz_solver.settings.files import read_tree
from steelviz_solver.settings.resolve import made_absolute
from steelviz_solver.settings.yaml_files import is_yaml
from steelviz_solver.translation.reading import Input, read_input
from steelviz_solver.translation.report import Translation
from steelviz_solver.translation.rules import Dialect, Up
from steelviz_solver.translation.translate import Diagonal, in_turn, translated


def sources() -> list[str]:
    return [*ENGINES, ISAAC_LAB]


def targets() -> list[str]:
    return [*(name for name, each in ENGINES.items() if not each.translation or each.translation.from_steel), ISAAC_LAB]


def translate(
    settings: BaseSettings | Translation | Mapping[str, Any] | PathLike | object,
    source: str,
    target: str,
    *,
    scene: SceneLike = None,
    up: Up | None = None,
) -> Translation:
    """Carry settings from one engine to another, and report what became of every key.

    The source's defaults are carried too, since they shape its motion as much as the keys that were set.

    Args:
        settings: Settings, a dict, or a TOML or JSON file. From Isaac Lab: the env.yaml of a training run, or a task's
            configuration, its `SimulationCfg` or its `NewtonCfg`, as an object or a dict.
        source, target: "steel", "isaaclab", "rapier", "jolt", "mujoco" or "physx". The source may also be "libuipc".
        scene: A scene or its file, whose size turns relative values into absolute ones.
        up: "y" or "z": the axis that points up in the input. The default is the source's convention, or for
            Rapier, Jolt and libuipc the axis that gravity lies along. The result always has z up.
    """
    source, target = _checked_names(source, target)
    if up not in (None, "y", "z"):
        raise SettingsError(f"up must be 'y' or 'z'; got {shown(up)}.")
    diagonal = None if scene is None else functools.partial(diagonal_of, scene)
    given = settings.settings if isinstance(settings, Translation) else settings
    if source == ISAAC_LAB or (source == "physx" and _is_whole_task(given)):
        if up == "y":
            raise SettingsError("Isaac Lab always has z up. Leave up out.")
        first = replace(read_task(given), source=source)
    elif target != ISAAC_LAB:
        dialects = ENGINES[source].translation, ENGINES[target].translation
        return translated(_input(given, dialects[0], up), *dialects, diagonal)
    elif dialect := ENGINES[source].translation:
        first = translated(_input(given, dialect, up), dialect, None, diagonal)
    else:
        return _from_steel(_input(given, None, up), target, diagonal)
    if target == DEFAULT_ENGINE:
        return first
    return in_turn(first, _from_steel(_input(first.settings, None, None), target, diagonal))


def _is_whole_task(given: Any) -> bool:
    is_path = isinstance(given, str | os.PathLike)
    return is_whole_task(read_tree(given) if is_path and not is_yaml(given) else given)


def _input(given: Any, dialect: Dialect | None, up: Up | None) -> Input:
    if not isinstance(given, str | os.PathLike):
        return read_input(given, dialect, up)
    values = read_tree(given)
    try:
        return read_input(values, dialect, up)
    except SettingsError as error:
        raise SettingsError(f"{given}: {error}") from None


def _from_steel(given: Input, target: str, diagonal: Diagonal) -> Translation:
    if target != ISAAC_LAB:
        return translated(given, None, ENGINES[target].translation, diagonal)
    steel = Settings(**given.settings.explicit())
    return write_task(made_absolute(steel, diagonal) if diagonal else steel)


def _checked_names(source: str, target: str) -> tuple[str, str]:
    source, target = (str(name).strip().lower() for name in (source, target))
    for name in (source, target):
        if name not in sources():
            raise SettingsError(
                f"Unknown engine {shown(name)}.{did_you_mean(name, sources())} These translate: {', '.join(sources())}."
            )
    if source == target:
        raise SettingsError(f"The source and the target are both {source}. Name two engines.")
    if target not in targets():
        raise SettingsError(f"Settings translate from {target}, but not to it. Choose another target.")
    return source, target
