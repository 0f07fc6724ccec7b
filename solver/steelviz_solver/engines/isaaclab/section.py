"""One section of a configuration, whose values are checked as they are read, and the report of what became of them."""

import contextlib
import dataclasses
import math
from collections.abc import Iterator, Mapping
from typing import Any

from steelviz_replay.errors import shown
from steelviz_replay.json_text import as_strict_json
from steelviz_solver.core.errors import SettingsError
from steelviz_solver.engines.physx.unread import NOT_PHYSICS
from steelviz_solver.settings import Settings
from steelviz_solver.settings.declaration import plain
from steelviz_solver.settings.to_isaaclab.config import ENDLESS
from steelviz_solver.settings.yaml_files import Tagged
from steelviz_solver.translation.report import Entry

UNKNOWN = "steelviz does not know this key."


class Report:
    """Attributes:
    values: Steel's settings so far.
    left_out: The keys without a counterpart that do shape the task's motion.
    """

    def __init__(self) -> None:
        self.values: dict[str, Any] = {}
        self.entries: list[Entry] = []
        self.defaults: list[Entry] = []
        self.left_out: list[str] = []
        self.notes: list[str] = []


def is_config(value: object) -> bool:
    """Isaac Lab's configurations are dataclasses."""
    is_object = hasattr(value, "__dict__") and not callable(value) and not isinstance(value, str)
    return isinstance(value, Mapping) or (is_object and not isinstance(value, Tagged))


def class_name(config: Any) -> str:
    """Its `class_type` is a class, or text such as "package.module:Name"."""
    kind = config.get("class_type") if isinstance(config, Section) else None
    return str(getattr(kind, "__name__", kind) if isinstance(kind, type) else kind or "").rpartition(":")[2]


class Section:
    """A null is an unset key. Each key that is set must end up carried, lost or passed over."""

    def __init__(self, given: Any, path: tuple[str | int, ...], report: Report) -> None:
        self.path, self.report = path, report
        if given is not None and not is_config(given):
            raise SettingsError(f"{shown(self.key())} must be a section of keys and values; got {shown(given)}.")
        fields = given if isinstance(given, Mapping) else vars(given) if given is not None else {}
        self.fields = {str(key).strip(): value for key, value in fields.items()}
        self._values = {
            key: value for key, value in self.fields.items() if value is not None and value is not dataclasses.MISSING
        }
        self._done: set[str] = set()

    def __contains__(self, name: str) -> bool:
        return name in self._values

    def __iter__(self) -> Iterator[str]:
        return iter(self._values)

    def key(self, *names: str) -> str:
        return "/".join(map(str, (*self.path, *names)))

    def get(self, name: str, default: Any = None) -> Any:
        value = self._values.get(name, default)
        return value if is_config(value) else _as_number(plain(value))

    def section(self, name: str) -> "Section":
        self._done.add(name)
        return Section(self._values.get(name), (*self.path, name), self.report)

    def number(self, name: str, default: Any = None, *, least: float = 0.0, whole: bool = False) -> Any:
        value = self.get(name, default)
        value = ENDLESS if isinstance(value, float) and value == math.inf else value
        is_number = isinstance(value, int if whole else int | float) and not isinstance(value, bool)
        if value is not None and not (is_number and least <= value and abs(value) < 1e300):
            kind = f"a {'whole ' * whole}number" + (f" of at least {least:g}" if least > -math.inf else "")
            raise self.refusal(name, f"must be {kind}; got {shown(value)}")
        return value

    def switch(self, name: str) -> bool | None:
        if not isinstance(value := self.get(name), bool | None):
            raise self.refusal(name, f"must be true or false; got {shown(value)}")
        return value

    def refusal(self, name: str, problem: str) -> SettingsError:
        return SettingsError(f"{self.key(name)[:300]!r} {problem}.")

    def carry(
        self,
        name: str,
        becomes: dict[str, Any],
        how: str = "the same value",
        limits: str | None = None,
        *,
        default: Any = None,
    ) -> None:
        """`becomes` has settings, and parts of the setting `isaaclab`, whose keys have a slash."""
        becomes = dict(becomes)
        for key in (key for key in becomes if "/" not in key):
            try:
                self.report.values[key] = Settings.checked(key, becomes[key])
            except SettingsError as error:
                raise SettingsError(f"{self.key(name)}: {error}") from None
            becomes[key] = Settings.declaration(key).to_json(self.report.values[key])
        self._enter(name, default, "approximate" if limits else "exact", becomes=becomes, formula=how, limits=limits)

    def lose(self, name: str, reason: str, *, matters: bool = True) -> None:
        """One that the task's own engine does not read either does not matter."""
        if name in self:
            self._enter(name, None, "no counterpart", reason=reason)
            self.report.left_out += [self.key(name)] * matters

    def pass_over(self, *names: str) -> None:
        self._done.update(names)

    def rest(self) -> list[str]:
        """The physics keys that are set, and that nothing has been said of."""
        return [name for name in self._values if name not in self._done and not name.startswith(NOT_PHYSICS)]

    def lose_the_rest(self, known: Mapping[str, tuple[Any, str]], *, matters: bool = True) -> None:
        """`known` has each key's value under which Steel does the same, and why any other is lost."""
        for name in self.rest():
            harmless, reason = known.get(name, (None, UNKNOWN))
            if isinstance(value := self.get(name), bool | int | float | str) and value == harmless:
                self.carry(name, {}, "Steel does the same, and needs no key")
            else:
                self.lose(name, reason, matters=matters and harmless is not Ellipsis)

    def _enter(self, name: str, default: Any, status: Any, **fate: Any) -> None:
        self._done.add(name)
        value = self._values.get(name, default)
        if is_config(value) and not (isinstance(value, Mapping) and not any(map(is_config, value.values()))):
            value = "…"
        entry = Entry(self.key(name), _reportable(value), status, **fate)
        (self.report.entries if name in self else self.report.defaults).append(entry)


def _as_number(value: Any) -> Any:
    """To YAML, 1e-3 without a point is text."""
    if isinstance(value, tuple):
        return tuple(item if isinstance(item, tuple) else _as_number(item) for item in value)
    if isinstance(value, str):
        with contextlib.suppress(ValueError):
            return plain(float(value))
    return value


def _reportable(value: Any) -> Any:
    if isinstance(value, float) and math.isinf(value):
        return str(value)
    if isinstance(value, list | tuple) and (len(value) > 12 or any(map(is_config, value))):
        return "…"
    try:
        return as_strict_json(value)
    except ValueError:
        return "…"
