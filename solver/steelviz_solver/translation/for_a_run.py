"""The settings for a run on another engine: its own as they are given, and Steel's translated."""

import itertools
from collections.abc import Collection, Mapping
from typing import Any

from steelviz_solver.core.errors import SettingsError
from steelviz_solver.core.notes import Note, notes_of
from steelviz_solver.settings import Settings
from steelviz_solver.settings.other import OtherSettings, SharedSettings
from steelviz_solver.settings.resolve import changed_keys, idle_note, why_idle
from steelviz_solver.translation.applying import Carried, carry
from steelviz_solver.translation.rules import Dialect


def settings_for_a_run(
    dialect: Dialect, steel: Settings, own: Mapping[str, Any], features: Collection[str]
) -> tuple[OtherSettings, list[Note]]:
    """The engine's settings, and notes on what was approximate or is idle. `steel` has no relative value left."""
    carried = _carried(dialect, steel)
    settings = dialect.settings(**carried.values | dict(own))
    said = _fates(carried, steel, own)
    if carried.values.keys() - SharedSettings.declarations().keys() and not said:
        said.append(f"Steel's settings were translated for {settings.title}, all of them exactly.")
    if getattr(settings, "length_unit", 1) != 1:
        said.append("The scene is in metres whatever length_unit says, so it only scales Rapier's tolerances and caps.")
    notes = notes_of("translation", settings.engine, said)
    # A key is idle under the name by which it was given, if all that it became is.
    becomes = {key: carried.entries[key].becomes for key in changed_keys(steel) if key in carried.entries}
    becomes |= {key: {key: own[key]} for key in changed_keys(settings) if key in own}
    for key, names in becomes.items():
        reasons = [why_idle(settings, name, features) for name in names]
        if reasons and all(reasons):
            notes.append(idle_note(key, dict.fromkeys(itertools.chain(*reasons))))
    return settings, notes


def settings_of_a_body(settings: OtherSettings, overrides: Mapping[str, Any]) -> OtherSettings:
    """`settings` under the per-body settings of Steel's that one body has."""
    changes: dict[str, Any] = {}
    for key, value in overrides.items():
        becomes = _carried(settings.dialect, Settings(**{key: value})).entries[key].becomes
        if any(settings.declaration(name).target != "body" for name in becomes):
            raise SettingsError(f"{settings.title} has one {key} for all bodies. Give it as a setting of the run.")
        changes |= dict(becomes)
    return settings.replace(**changes) if changes else settings


def _fates(carried: Carried, steel: Settings, own: Mapping[str, Any]) -> list[str]:
    keys_of: dict[str, list[str]] = {}
    for key, entry in carried.entries.items():
        overruled = [name for name in entry.becomes if name in own]
        if overruled and key in steel.explicit():
            keys_of.setdefault(f"is overruled by {', '.join(overruled)}, as given.", []).append(key)
        elif entry.limits and not overruled:
            keys_of.setdefault(f"became {entry.outcome}, which is approximate. {entry.limits}", []).append(key)
    return [f"Steel's {' with '.join(keys)} {fate}" for fate, keys in keys_of.items()]


def _carried(dialect: Dialect, steel: Settings) -> Carried:
    assert dialect.from_steel is not None
    given = {key: value for key, value in steel.explicit().items() if not steel.declaration(key).relative_to}
    carried = carry(Settings(**given), dialect.from_steel, dialect.settings, defaults=False)
    for key, entry in carried.entries.items():
        if entry.reason:
            raise SettingsError(
                f"Steel's setting {key}={entry.value!r} has no counterpart in {dialect.settings.title}. "
                f"{entry.reason} Leave it out, or run on Steel."
            )
    return carried
