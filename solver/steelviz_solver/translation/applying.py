"""Applying the rules of one direction to a set of settings."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from steelviz_solver.core.errors import SettingsError
from steelviz_solver.settings.base import BaseSettings
from steelviz_solver.settings.messages import accepted
from steelviz_solver.translation.report import Entry
from steelviz_solver.translation.rules import Direction, NoCounterpartError, Rule
from steelviz_solver.translation.steel_only import STEEL_ONLY


@dataclass(frozen=True)
class Carried:
    values: dict[str, Any]
    entries: dict[str, Entry]  # By the source's declared key: all that were set, and all that a rule read.
    built_in: list[Entry]


def carry(source: BaseSettings, direction: Direction, target: type[BaseSettings], *, defaults: bool) -> Carried:
    """Translate the keys that were set, or with `defaults` all that have a rule."""
    given = source.explicit()
    entries: dict[str, Entry] = {}
    built_in: list[Entry] = []
    for rule in _applying(direction, source, defaults):
        try:
            becomes, limits = _converted(rule, source, target), rule.limits_for(source)
            fate: dict[str, Any] = {"becomes": becomes, "formula": rule.formula, "limits": limits}
            fate["status"] = "approximate" if limits else "exact"
        except NoCounterpartError as reason:
            fate = {"status": "no counterpart", "reason": str(reason)}
        entries |= {key: Entry(key, _value_of(source, key), **fate) for key in rule.reads}
        built_in += [] if rule.reads else [Entry("", None, **fate)]
    for key in given:
        if key not in entries:
            entries[key] = Entry(key, _value_of(source, key), "no counterpart", reason=reason_for(key, direction))
    values = {key: value for entry in (*entries.values(), *built_in) for key, value in entry.becomes.items()}
    return Carried(values, entries, built_in)


def reason_for(key: str, direction: Direction) -> str:
    """Why a key that no rule reads has no counterpart."""
    return direction.reasons.get(key) or STEEL_ONLY.get(key) or "It is an option of Steel's own solvers."


def _applying(direction: Direction, source: BaseSettings, defaults: bool) -> list[Rule]:
    def is_idle(key: str) -> bool:
        return any(idle.when(source) for idle in source.declaration(key).idle)

    def is_carried_unasked(rule: Rule) -> bool:
        matters = not (rule.reads and all(map(is_idle, rule.reads)))
        return (rule.is_contact_model and has_contact_model) or (defaults and matters and not rule.only_if_given)

    rules = [rule for rule in direction.rules if rule.when is None or rule.when(source)]
    asked = [rule for rule in rules if source.explicit().keys() & set(rule.reads)]
    has_contact_model = any(rule.is_contact_model for rule in asked)
    return [rule for rule in rules if rule in asked or is_carried_unasked(rule)]


def _converted(rule: Rule, source: BaseSettings, target: type[BaseSettings]) -> Mapping[str, Any]:
    values = dict(zip(rule.writes, rule.convert(source), strict=True))
    for key, value in values.items():
        declared = target.declaration(key)
        is_absent = declared.word is not None and value == declared.absent
        if declared.within and not is_absent and not declared.within[0] <= value <= declared.within[1]:
            takes = accepted(target.model_fields[key].annotation, declared)
            raise NoCounterpartError(f"It would make {key} {value:g}, and {target.title} takes {takes}.")
    try:
        return {key: value for key, value in target(**values).to_dict().items() if key in values}
    except SettingsError as error:
        raise NoCounterpartError(str(error)) from None


def _value_of(settings: BaseSettings, key: str) -> Any:
    return settings.declaration(key).to_json(getattr(settings, key))
