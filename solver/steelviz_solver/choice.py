"""Which engine a run is for, and which of the given keys are that engine's own."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from steelviz_replay.errors import SteelvizError, shown
from steelviz_replay.files import PathLike
from steelviz_solver.errors import SettingsError
from steelviz_solver.settings import Settings
from steelviz_solver.settings.base import BaseSettings
from steelviz_solver.settings.files import read_tree
from steelviz_solver.settings.others import OTHER_SETTINGS
from steelviz_solver.settings.others.base import SharedSettings
from steelviz_solver.translation.report import Translation

SettingsLike = BaseSettings | Translation | Mapping[str, Any] | PathLike | None
SETTINGS_OF: dict[str, type[BaseSettings]] = {"steel": Settings, **OTHER_SETTINGS}


def engine_named(name: object) -> str:
    engine = str(name).strip().lower()
    if engine not in SETTINGS_OF:
        only_read = " Its settings can be translated, but it is not run." if engine in ("physx", "libuipc") else ""
        raise SteelvizError(f"Unknown engine {shown(name)}.{only_read} The engines are: {', '.join(SETTINGS_OF)}.")
    return engine


def declared_key(kind: type[BaseSettings], key: str) -> str:
    """`key` as it is declared, whatever its letter case. One that is not declared is only put in lower case."""
    return {each.lower(): each for each in kind.declarations()}.get(key.lower().replace(".", "_"), key.lower())


def values_of(settings: SettingsLike, engine: str | None = None) -> Mapping[str, Any]:
    """The keys that were set, however they were given. Another engine's settings have its name, as "engine"."""
    if isinstance(settings, str | os.PathLike):
        return _values_in(settings, engine)
    if isinstance(settings, Translation):
        settings = settings.settings
    if isinstance(settings, BaseSettings):
        return ({} if settings.engine == "steel" else {"engine": settings.engine}) | settings.explicit()
    if settings is None or isinstance(settings, Mapping):
        return settings or {}
    raise SettingsError(
        f"Settings must be a Settings, a dict or a file's path; got {shown(settings)}. "
        "A run's length is the keyword seconds=."
    )


def _values_in(path: PathLike, engine: str | None) -> dict[str, Any]:
    values = {key.lower(): value for key, value in read_tree(path).items()}
    named = {"engine": values.pop("engine")} if "engine" in values else {}
    try:
        engine = engine_named(named.get("engine") or engine or "steel")
        if engine == "steel" and (sections := [key for key, value in values.items() if isinstance(value, dict)]):
            _refuse_anothers(values, engine)
            raise SettingsError(f"it has a section {shown(sections[0])}. Put every setting at the top level.")
        choice = choose([values], engine)
        return named | Settings(**choice.steels).explicit() | SETTINGS_OF[engine](**choice.own).explicit()
    except SteelvizError as error:
        raise SettingsError(f"{path}: {error}") from None


@dataclass(frozen=True)
class Choice:
    """The values for one run, not yet checked."""

    engine: str
    steels: dict[str, Any]  # Steel's settings, those that all engines share, and a scene function's arguments.
    own: dict[str, Any]  # Another engine's own settings, by their declared keys.


def choose(layers: Sequence[SettingsLike], engine: str | None, parameters: Sequence[str] = ()) -> Choice:
    """Later layers win, and one that has the key "engine" wins over `engine`.

    A name that both Steel and the engine have is the engine's, unless it comes in a `Settings`.
    """
    for layer in layers:
        engine = engine if isinstance(layer, str | os.PathLike) else values_of(layer).get("engine", engine)
    given = [values_of(layer, engine) for layer in layers]
    engine = engine_named(next((each["engine"] for each in reversed(given) if "engine" in each), engine or "steel"))
    steels: dict[str, Any] = {}
    own: dict[str, Any] = {}
    for layer, values in zip(layers, given, strict=True):
        theirs = {key: value for key, value in values.items() if key != "engine"}
        if engine != "steel" and not isinstance(layer.settings if isinstance(layer, Translation) else layer, Settings):
            arguments = {key: theirs.pop(key) for key in parameters if key in theirs}
            spelt = {each.key: each.value for each in OTHER_SETTINGS[engine].spelt(theirs)}
            theirs = arguments | {key: spelt.pop(key) for key in list(spelt) if _is_steels(key, engine)}
            own |= spelt
        steels = Settings.flatten(steels, theirs)
    _refuse_anothers({key: value for key, value in (steels | own).items() if key not in parameters}, engine)
    return Choice(engine, steels, own)


def _is_steels(key: str, engine: str) -> bool:
    is_own = key in SETTINGS_OF[engine].declarations() and key not in SharedSettings.declarations()
    return key in Settings.declarations() and not is_own


def _refuse_anothers(values: Mapping[str, Any], engine: str) -> None:
    known = {*Settings.declarations(), *SETTINGS_OF[engine].declarations(), "gap"}  # Newton has a gap too.
    for key in (key for key in values if key not in known):
        for kind in OTHER_SETTINGS.values():
            if kind.engine != engine and key.lower() in {*map(str.lower, kind.declarations()), *kind.vectors}:
                raise SettingsError(
                    f"{shown(key)} is a setting of {kind.title}, and this run is on {SETTINGS_OF[engine].title}. "
                    f"Choose the engine {kind.engine!r}, or convert the settings with `steelviz translate`."
                )
