"""A translation's result: the settings, and what became of each key."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Literal

from steelviz_replay.files import PathLike
from steelviz_solver.settings.base import BaseSettings

Status = Literal["exact", "approximate", "no counterpart"]


@dataclass(frozen=True)
class Entry:
    """What became of one key.

    Attributes:
        key: As the input wrote it, with a slash after each section. Empty for what the source always does.
        becomes: The target's keys, with their values.
        formula: How, if it has a counterpart.
        limits: Where an approximate one departs from the original.
        reason: Why it has no counterpart.
    """

    key: str
    value: Any
    status: Status
    becomes: Mapping[str, Any] = field(default_factory=dict)
    formula: str | None = None
    limits: str | None = None
    reason: str | None = None

    def __str__(self) -> str:
        source = f"{self.key} = {_short(self.value)}" if self.key else "built in"
        details = {"how": self.formula, "limits": self.limits, "why": self.reason}
        lines = [f"    {word}: {text}" for word, text in details.items() if text and text != "the same value"]
        return "\n".join([f"{source}: {self.status}{f' -> {self.outcome}' if self.becomes else ''}", *lines])

    @property
    def outcome(self) -> str:
        return ", ".join(f"{key} = {_short(value)}" for key, value in self.becomes.items())


@dataclass(frozen=True, repr=False)
class Translation:
    """What `translate` returns. `simulate` takes it as its settings.

    Attributes:
        source, target: The engines' names.
        settings: The target's settings.
        entries: One for each key of the input, in its order.
        defaults: The same for the keys that the input left at their defaults, and that were carried over too.
        notes: What holds for the whole translation.
    """

    source: str
    target: str
    settings: BaseSettings
    entries: tuple[Entry, ...]
    defaults: tuple[Entry, ...] = ()
    notes: tuple[str, ...] = ()

    def __getitem__(self, key: str) -> Entry:
        return {entry.key: entry for entry in (*self.defaults, *self.entries)}[key]

    def save(self, path: PathLike) -> Path:
        """Write the settings to a .toml or .json file, or for Isaac Lab a .py, .yaml or .json, and return its path."""
        return self.settings.save(path)

    def to_dict(self) -> dict[str, Any]:
        """The settings and the whole report, as plain JSON values."""
        return {
            "from": self.source,
            "to": self.target,
            "settings": self.settings.to_dict(),
            "entries": [asdict(entry) for entry in self.entries],
            "defaults": [asdict(entry) for entry in self.defaults],
            "notes": list(self.notes),
        }

    def __repr__(self) -> str:
        lines = [f"From {self.source} to {self.target}:", *map(str, self.entries)]
        if self.defaults:
            lines += ["", "Not given, and so at their defaults:"]
            telling = [each for each in self.defaults if each.becomes or each.reason]
            lines += [str(each) if each.reason else str(each).partition("\n")[0] for each in telling]
        return "\n".join([*lines, *([""] if self.notes else []), *self.notes])


def _short(value: Any) -> str:
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(_short, value))}]"
    return f"{value:.6g}" if isinstance(value, float) else str(value)
