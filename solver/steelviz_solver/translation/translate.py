"""`translate`."""

import os
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from steelviz_replay.errors import did_you_mean, shown
from steelviz_replay.files import PathLike
from steelviz_solver.errors import SettingsError
from steelviz_solver.request import SceneLike, diagonal_of
from steelviz_solver.settings import Settings
from steelviz_solver.settings.base import BaseSettings
from steelviz_solver.settings.files import read_tree
from steelviz_solver.settings.others import OtherSettings
from steelviz_solver.settings.resolve import made_absolute
from steelviz_solver.translation.carrying import Carried, carry
from steelviz_solver.translation.dialects import DIALECTS
from steelviz_solver.translation.reading import Input, read_input
from steelviz_solver.translation.report import Entry, Translation
from steelviz_solver.translation.rules import Up

_NEEDS_A_SCENE = (
    "It depends on the size of a scene, and the other engine takes absolute values. Give the scene as well."
)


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
    source, target = _checked_names(source, target)
    if up not in (None, "y", "z"):
        raise SettingsError(f"up must be 'y' or 'z'; got {shown(up)}.")
    if not isinstance(settings, str | os.PathLike):
        given = read_input(settings.settings if isinstance(settings, Translation) else settings, source, up)
        return _translated(given, source, target, scene)
    values = read_tree(settings)
    try:
        given = read_input(values, source, up)
    except SettingsError as error:
        raise SettingsError(f"{settings}: {error}") from None
    return _translated(given, source, target, scene)


def nearest_steel_settings(settings: OtherSettings) -> Settings:
    return Settings(**translate(settings, settings.engine, "steel").settings.explicit())


def _checked_names(source: str, target: str) -> tuple[str, str]:
    known = ["steel", *DIALECTS]
    source, target = (str(name).strip().lower() for name in (source, target))
    for name in (source, target):
        if name not in known:
            raise SettingsError(
                f"Unknown engine {shown(name)}.{did_you_mean(name, known)} These translate: {', '.join(known)}."
            )
    if source == target:
        raise SettingsError(f"The source and the target are both {source}. Name two engines.")
    if target != "steel" and DIALECTS[target].from_steel is None:
        raise SettingsError(f"Settings translate from {target}, but not to it. Choose another target.")
    return source, target


def _translated(given: Input, source: str, target: str, scene: SceneLike) -> Translation:
    result, carried = given.settings, None
    if source != "steel":
        carried = carry(result, DIALECTS[source].to_steel, Settings, defaults=True)
        result = Settings(**carried.values)
    if target != "steel":
        onward = _from_steel(result, target, scene, defaults=source == "steel")
        carried = onward if carried is None else _chained(carried, onward)
        result = DIALECTS[target].settings(**onward.values)
    assert carried is not None
    notes = [caveat for name in (source, target) if name != "steel" and (caveat := DIALECTS[name].caveat)]
    if "steel" not in (source, target):
        notes.append("This went by way of Steel's settings, so what Steel lacks is lost.")
    if target == "steel" and scene is not None:
        result = made_absolute(result, lambda: diagonal_of(scene))
    unasked = [given.described(entry) for key, entry in carried.entries.items() if key not in given.keys]
    return Translation(source, target, result, given.entries(carried), (*unasked, *carried.built_in), tuple(notes))


def _from_steel(steel: BaseSettings, target: str, scene: SceneLike, *, defaults: bool) -> Carried:
    given, dialect = steel.explicit(), DIALECTS[target]
    assert dialect.from_steel is not None
    twins = {key: absolute for key in given if (absolute := steel.declaration(key).relative_to)}
    sized = steel if scene is None else made_absolute(steel, lambda: diagonal_of(scene))
    carried = carry(sized, dialect.from_steel, dialect.settings, defaults=defaults)
    entries = carried.entries
    for twin, key in twins.items():
        if not given[twin]:
            entries[twin] = Entry(twin, 0.0, "exact", formula=f"zero leaves {key} in charge")
        elif scene is None:
            entries[twin] = Entry(twin, given[twin], "no counterpart", reason=_NEEDS_A_SCENE)
            for written in entries[key].becomes if key in entries else ():
                del carried.values[written]
        else:
            formula = entries[key].formula and f"times the scene's diagonal, and then {entries[key].formula}"
            entries[twin] = replace(entries[key], key=twin, value=given[twin], formula=formula)
        if given[twin] and entries.pop(key, None) and key in given:
            value = steel.declaration(key).to_json(given[key])
            entries[key] = Entry(key, value, "no counterpart", reason=f"It has no effect, since {twin} replaces it.")
    return carried


def _chained(first: Carried, second: Carried) -> Carried:
    def followed(entry: Entry) -> Entry:
        onward = [second.entries[key] for key in entry.becomes]
        kept = [each for each in onward if each.reason is None]
        if onward and not kept:
            return Entry(entry.key, entry.value, "no counterpart", reason=onward[0].reason)
        if not onward:
            return entry
        limits = _joined(" ", [entry.limits, *(each.limits or each.reason for each in onward)])
        formula = _joined("; then ", [entry.formula, *(each.formula for each in kept)])
        becomes = {key: value for each in kept for key, value in each.becomes.items()}
        return Entry(entry.key, entry.value, "approximate" if limits else "exact", becomes, formula, limits)

    entries = {key: followed(entry) for key, entry in first.entries.items()}
    return Carried(second.values, entries, [followed(entry) for entry in first.built_in])


def _joined(separator: str, parts: list[str | None]) -> str | None:
    return separator.join(dict.fromkeys(filter(None, parts))) or None
