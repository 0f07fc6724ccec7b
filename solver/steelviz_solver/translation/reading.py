"""Reading a translation's input, while remembering how each key was written."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from steelviz_replay.errors import did_you_mean, shown
from steelviz_replay.json_text import as_strict_json
from steelviz_solver.core.errors import SettingsError
from steelviz_solver.settings import Settings
from steelviz_solver.settings.base import BaseSettings
from steelviz_solver.settings.other import Spelt
from steelviz_solver.translation.applying import Carried
from steelviz_solver.translation.frames import in_our_frame
from steelviz_solver.translation.report import Entry
from steelviz_solver.translation.rules import Dialect, Up, engine_of


@dataclass(frozen=True)
class Input:
    settings: BaseSettings  # In metres, with z up.
    spelt: list[Spelt]  # With the values as they were given.
    unavailable: dict[str, str] = field(default_factory=dict)  # The reason, by key.
    formulas: dict[str, str] = field(default_factory=dict)  # Of the changes of frame, by key.

    @property
    def keys(self) -> set[str]:
        return {each.key for each in self.spelt}

    def described(self, entry: Entry) -> Entry:
        """`entry`, with the change of frame in its formula."""
        before = self.formulas.get(entry.key)
        if before is None or entry.formula is None:
            return entry
        adds_nothing = entry.formula == "the same value" or not entry.becomes
        return replace(entry, formula=before if adds_nothing else f"{before}, and then {entry.formula}")

    def entries(self, carried: Carried) -> tuple[Entry, ...]:
        """One for each key as it was written. A list that fills several keys fares as its parts do together."""
        parts: dict[str, list[Entry]] = {}
        for written, key, value in self.spelt:
            lost = Entry(key, value, "no counterpart", reason=self.unavailable.get(key))
            parts.setdefault(written, []).append(replace(self.described(carried.entries.get(key, lost)), value=value))
        return tuple(_together(written, each) for written, each in parts.items())


def read_input(given: object, dialect: Dialect | None, up: Up | None) -> Input:
    """With no `dialect`, the settings are Steel's."""
    source = engine_of(dialect)
    if isinstance(given, BaseSettings):
        given = {"engine": given.engine} | given.to_dict()
    if not isinstance(given, Mapping):
        raise SettingsError(f"translate takes settings, a dict or a file's path; got {shown(given)}.")
    values = {str(key).strip(): value for key, value in given.items() if str(key).lower() != "engine"}
    named = [str(value).strip().lower() for key, value in given.items() if str(key).lower() == "engine"]
    if named and named != [source]:
        raise SettingsError(f"These are settings of {shown(named[0])}, and not of {source}. Translate from that.")
    if dialect is None:
        if up == "y":
            raise SettingsError("Steel's settings always have z up. Leave up out.")
        steel = Settings(**{key.lower(): value for key, value in values.items()})
        return Input(steel, [Spelt(key, key.lower(), steel.to_dict()[key.lower()]) for key in values])
    kind, spelt = dialect.settings, dialect.settings.spelt(values)
    unavailable = {each.key: reason for each in spelt if (reason := kind.why_unavailable(each.key))}
    if dialect.takes_none:
        unset = [each.key for each in spelt if each.value is None and each.key in kind.declarations()]
        unavailable |= dict.fromkeys(unset, "None leaves it to each asset, so there is no value to carry over.")
    for each in spelt:
        if each.key not in kind.declarations() and each.key not in unavailable:
            hint = did_you_mean(each.written, [*kind.declarations(), *kind.unavailable, *kind.vectors])
            raise SettingsError(f"{kind.title} has no setting {shown(each.written)} that steelviz knows.{hint}")
    checked = kind(**{each.key: each.value for each in spelt if each.key not in unavailable})
    if dialect.own_dt and not named and "dt" not in checked.explicit():
        checked = checked.replace(dt=dialect.own_dt)
    settings, formulas = in_our_frame(checked, up or ("z" if named else dialect.up), is_ours=bool(named))
    as_json = checked.to_dict()
    spelt = [each._replace(value=as_json[each.key] if each.key in as_json else _reportable(each)) for each in spelt]
    return Input(settings, spelt, unavailable, formulas)


def _reportable(unchecked: Spelt) -> object:
    """The value of a key that has no counterpart, which may be anything that JSON or TOML can spell."""
    try:
        return as_strict_json(unchecked.value)
    except ValueError as error:
        raise SettingsError(f"Setting {shown(unchecked.written)} {error}. Leave it out.") from None


def _together(written: str, parts: list[Entry]) -> Entry:
    value = parts[0].value if len(parts) == 1 else [part.value for part in parts]
    first = next((part for part in parts if part.reason is None), parts[0])
    lost = next((part.reason for part in parts if part.reason), None)
    if first.reason is None and lost:
        first = replace(first, status="approximate", limits=f"{first.limits or ''} {lost}".strip())
    return replace(first, key=written, value=value)
