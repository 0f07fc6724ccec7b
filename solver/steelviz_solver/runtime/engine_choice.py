"""Which engine a run is for, and which of the given keys are that engine's own."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from steelviz_replay.errors import SteelvizError, shown
from steelviz_replay.files import PathLike
from steelviz_solver.core.errors import SettingsError
from steelviz_solver.engines.engine import Engine
from steelviz_solver.engines.isaaclab.reading import is_task, read_task
from steelviz_solver.engines.registry import DEFAULT_ENGINE, find_engine, runnable_engines
from steelviz_solver.settings import Settings
from steelviz_solver.settings.base import BaseSettings
from steelviz_solver.settings.files import SECTION, read_tree
from steelviz_solver.settings.other import SharedSettings
from steelviz_solver.translation.report import Translation

SettingsLike = BaseSettings | Translation | Mapping[str, Any] | PathLike | None


def declared_key(kind: type[BaseSettings], key: str) -> str:
    """`key` as it is declared, whatever its letter case. One that is not declared is only put in lower case."""
    return {each.lower(): each for each in kind.declarations()}.get(key.lower().replace(".", "_"), key.lower())


def values_of(settings: SettingsLike, engine: str | None = None) -> Mapping[str, Any]:
    """The keys that were set, however they were given. Another engine's settings have its name, as "engine"."""
    if isinstance(settings, Translation):
        settings = settings.settings
    if is_task(settings):
        settings = read_task(settings).settings
    if isinstance(settings, str | os.PathLike):
        return _values_in(settings, engine)
    if isinstance(settings, BaseSettings):
        return ({} if isinstance(settings, Settings) else {"engine": settings.engine}) | settings.explicit()
    if settings is None or isinstance(settings, Mapping):
        return settings or {}
    raise SettingsError(
        f"Settings must be a Settings, a dict or a file's path; got {shown(settings)}. "
        "A run's length is the keyword seconds=."
    )


def _values_in(path: PathLike, name: str | None) -> dict[str, Any]:
    values = {key.lower(): value for key, value in read_tree(path).items()}
    if is_task(values):
        return read_task(path).settings.explicit()
    named = {"engine": values.pop("engine")} if "engine" in values else {}
    try:
        engine = find_engine(named.get("engine") or name or DEFAULT_ENGINE)
        sections = [key for key, value in values.items() if isinstance(value, dict) and key != SECTION]
        if sections and not engine.translation:
            _refuse_anothers(values, engine)
            raise SettingsError(f"it has a section {shown(sections[0])}. Put every setting at the top level.")
        choice = choose([values], engine.name)
        return named | Settings(**choice.steels).explicit() | engine.settings(**choice.own).explicit()
    except SteelvizError as error:
        raise SettingsError(f"{path}: {error}") from None


@dataclass(frozen=True)
class EngineChoice:
    """The values for one run, not yet checked."""

    engine: Engine
    steels: dict[str, Any]  # Steel's settings, those that all engines share, and a scene function's arguments.
    own: dict[str, Any]  # Another engine's own settings, by their declared keys.


def choose(layers: Sequence[SettingsLike], name: str | None, parameters: Sequence[str] = ()) -> EngineChoice:
    """Later layers win, and one that has the key "engine" wins over the engine's `name`.

    A key that both Steel and the engine have is the engine's, unless it comes in a `Settings`.
    """
    layers = [read_task(layer) if is_task(layer) else layer for layer in layers]  # Its keys are Steel's on any engine.
    for layer in layers:
        name = name if isinstance(layer, str | os.PathLike) else values_of(layer).get("engine", name)
    given = [values_of(layer, name) for layer in layers]
    engine = find_engine(next((each["engine"] for each in reversed(given) if "engine" in each), name or DEFAULT_ENGINE))
    steels: dict[str, Any] = {}
    own: dict[str, Any] = {}
    for layer, values in zip(layers, given, strict=True):
        theirs = {key: value for key, value in values.items() if key != "engine"}
        if engine.translation and not isinstance(layer.settings if isinstance(layer, Translation) else layer, Settings):
            arguments = {key: theirs.pop(key) for key in parameters if key in theirs}
            spelt = {each.key: each.value for each in engine.translation.settings.spelt(theirs)}
            theirs = arguments | {key: spelt.pop(key) for key in list(spelt) if _is_steels(key, engine)}
            own |= spelt
        steels = Settings.flatten(steels, theirs)
    _refuse_anothers({key: value for key, value in (steels | own).items() if key not in parameters}, engine)
    return EngineChoice(engine, steels, own)


def _is_steels(key: str, engine: Engine) -> bool:
    is_own = key in engine.settings.declarations() and key not in SharedSettings.declarations()
    return key in Settings.declarations() and not is_own


def _refuse_anothers(values: Mapping[str, Any], engine: Engine) -> None:
    known = {*Settings.declarations(), *engine.settings.declarations(), "gap"}  # Newton has a gap too.
    others = [each.translation.settings for each in runnable_engines().values() if each.translation]
    for key in (key for key in values if key not in known):
        for kind in (kind for kind in others if kind is not engine.settings):
            if key.lower() in {*map(str.lower, kind.declarations()), *kind.vectors}:
                raise SettingsError(
                    f"{shown(key)} is a setting of {kind.title}, and this run is on {engine.settings.title}. "
                    f"Choose the engine {kind.engine!r}, or convert the settings with `steelviz translate`."
                )
