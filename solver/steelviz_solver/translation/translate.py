"""From one engine's settings to another's, by way of Steel's."""

from collections.abc import Callable, Mapping
from dataclasses import replace

from steelviz_solver.settings import Settings
from steelviz_solver.settings.base import BaseSettings
from steelviz_solver.settings.resolve import made_absolute
from steelviz_solver.translation.applying import Carried, carry
from steelviz_solver.translation.reading import Input
from steelviz_solver.translation.report import Entry, Translation
from steelviz_solver.translation.rules import Dialect, engine_of

Diagonal = Callable[[], float] | None  # Measures the scene, if one was given.
_BY_WAY_OF_STEEL = "This went by way of Steel's settings, so what Steel lacks is lost."
_NEEDS_A_SCENE = (
    "It depends on the size of a scene, and the other engine takes absolute values. Give the scene as well."
)


def translated(given: Input, source: Dialect | None, target: Dialect | None, diagonal: Diagonal) -> Translation:
    """None stands for Steel."""
    result, carried = given.settings, None
    if source:
        carried = carry(result, source.to_steel, Settings, defaults=True)
        result = Settings(**carried.values)
    if target:
        onward = _from_steel(result, target, diagonal, defaults=source is None)
        carried = onward if carried is None else _chained(carried, onward)
        result = target.settings(**onward.values)
    elif diagonal:
        result = made_absolute(result, diagonal)
    assert carried is not None
    notes = [dialect.caveat for dialect in (source, target) if dialect and dialect.caveat]
    if source and target:
        notes.append(_BY_WAY_OF_STEEL)
    unasked = [given.described(entry) for key, entry in carried.entries.items() if key not in given.keys]
    entries, defaults = given.entries(carried), (*unasked, *carried.built_in)
    return Translation(engine_of(source), engine_of(target), result, entries, defaults, tuple(notes))


def _from_steel(steel: BaseSettings, dialect: Dialect, diagonal: Diagonal, *, defaults: bool) -> Carried:
    given = steel.explicit()
    assert dialect.from_steel is not None
    twins = {key: absolute for key in given if (absolute := steel.declaration(key).relative_to)}
    sized = steel if diagonal is None else made_absolute(steel, diagonal)
    carried = carry(sized, dialect.from_steel, dialect.settings, defaults=defaults)
    entries = carried.entries
    for twin, key in twins.items():
        if not given[twin]:
            entries[twin] = Entry(twin, 0.0, "exact", formula=f"zero leaves {key} in charge")
        elif diagonal is None:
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


def in_turn(first: Translation, second: Translation) -> Translation:
    """One translation for two, of which the first leads to Steel and the second starts from its result."""
    onward = {entry.key: entry for entry in (*second.defaults, *second.entries)}
    entries, defaults = (tuple(_followed(each, onward) for each in part) for part in (first.entries, first.defaults))
    notes = (*first.notes, *second.notes, _BY_WAY_OF_STEEL)
    return Translation(first.source, second.target, second.settings, entries, defaults, notes)


def _chained(first: Carried, second: Carried) -> Carried:
    entries = {key: _followed(entry, second.entries) for key, entry in first.entries.items()}
    return Carried(second.values, entries, [_followed(entry, second.entries) for entry in first.built_in])


def _followed(entry: Entry, fates: Mapping[str, Entry]) -> Entry:
    onward = [fates[key.partition("/")[0]] for key in entry.becomes]  # After a slash comes a part of the setting.
    kept = [each for each in onward if each.reason is None]
    if onward and not kept:
        return Entry(entry.key, entry.value, "no counterpart", reason=onward[0].reason)
    if not onward:
        return entry
    limits = _joined(" ", [entry.limits, *(each.limits or each.reason for each in onward)])
    formula = _joined("; then ", [entry.formula, *(each.formula for each in kept)])
    becomes = {key: value for each in kept for key, value in each.becomes.items()}
    return Entry(entry.key, entry.value, "approximate" if limits else "exact", becomes, formula, limits)


def _joined(separator: str, parts: list[str | None]) -> str | None:
    return separator.join(dict.fromkeys(filter(None, parts))) or None
