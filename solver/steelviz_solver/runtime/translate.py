"""`translate`."""

import functools
import os
from collections.abc import Mapping
from typing import Any

from steelviz_replay.errors import did_you_mean, shown
from steelviz_replay.files import PathLike
from steelviz_solver.core.errors import SettingsError
from steelviz_solver.engines.registry import ENGINES
from steelviz_solver.runtime.requests import SceneLike, diagonal_of
from steelviz_solver.settings.base import BaseSettings
from steelviz_solver.settings.files import read_tree
from steelviz_solver.translation.reading import read_input
from steelviz_solver.translation.report import Translation
from steelviz_solver.translation.rules import Dialect, Up
from steelviz_solver.translation.translate import translated


def translate(
    settings: BaseSettings | Translation | Mapping[str, Any] | PathLike,
    source: str,
    target: str,
    *,
    scene: SceneLike = None,
    up: Up | None = None,
) -> Translation:
    """Carry settings from one engine to another, and report what became of every key.

    The source's defaults are carried too, since they shape its motion as much as the keys that were set.

    Args:
        settings: Settings, a dict, or a TOML or JSON file.
        source, target: "steel", "rapier", "jolt", "mujoco" or "physx". The source may also be "libuipc".
        scene: A scene or its file, whose size turns relative values into absolute ones.
        up: "y" or "z": the axis that points up in the input. The default is the source's convention, or for
            Rapier and Jolt the axis that gravity lies along. The result always has z up.
    """
    dialects = _dialects(source, target)
    if up not in (None, "y", "z"):
        raise SettingsError(f"up must be 'y' or 'z'; got {shown(up)}.")
    diagonal = None if scene is None else functools.partial(diagonal_of, scene)
    if not isinstance(settings, str | os.PathLike):
        given = read_input(settings.settings if isinstance(settings, Translation) else settings, dialects[0], up)
        return translated(given, *dialects, diagonal)
    values = read_tree(settings)
    try:
        given = read_input(values, dialects[0], up)
    except SettingsError as error:
        raise SettingsError(f"{settings}: {error}") from None
    return translated(given, *dialects, diagonal)


def _dialects(source: str, target: str) -> tuple[Dialect | None, Dialect | None]:
    source, target = (str(name).strip().lower() for name in (source, target))
    for name in (source, target):
        if name not in ENGINES:
            raise SettingsError(
                f"Unknown engine {shown(name)}.{did_you_mean(name, ENGINES)} These translate: {', '.join(ENGINES)}."
            )
    if source == target:
        raise SettingsError(f"The source and the target are both {source}. Name two engines.")
    if (dialect := ENGINES[target].translation) and dialect.from_steel is None:
        raise SettingsError(f"Settings translate from {target}, but not to it. Choose another target.")
    return ENGINES[source].translation, dialect
