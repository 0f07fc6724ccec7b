"""What the settings of the other engines share, and the spellings that they accept."""

import re
from collections.abc import Iterator, Mapping
from typing import Any, ClassVar, NamedTuple

from steelviz_replay.errors import did_you_mean, shown
from steelviz_solver.core.errors import SettingsError
from steelviz_solver.settings.declaration import plain
from steelviz_solver.settings.files import SECTION
from steelviz_solver.settings.keys.checks import CheckKeys
from steelviz_solver.settings.keys.scaling import ScalingKeys
from steelviz_solver.settings.keys.stepping import WorldKeys
from steelviz_solver.settings.steel import Settings


class Spelt(NamedTuple):
    written: str  # With a slash after each section.
    key: str  # As declared; or as written, if nothing is declared under that name.
    value: Any


class SharedSettings(CheckKeys, ScalingKeys, WorldKeys):
    """The keys that mean the same on every engine."""


class OtherSettings(SharedSettings):
    """One key holds one number, so that it can have a slider. The engine's own grouped forms are accepted too."""

    aliases: ClassVar[Mapping[str, str]] = {}
    vectors: ClassVar[Mapping[str, tuple[str, ...]]] = {}  # The keys that a list fills, in order.
    sections: ClassVar[tuple[str, ...]] = ()  # Those that only group keys, and add nothing to their names.
    unavailable: ClassVar[Mapping[str, str]] = {}  # Keys of the engine that cannot be set here, and why.
    dialect: ClassVar[Any]  # Set by the `Dialect` that translates this class.
    # No engine but Steel has capacities to watch.
    row_watermark: ClassVar[bool] = False
    warn_constraint_overflow: ClassVar[bool] = False

    def __init__(self, /, **values: Any) -> None:
        self._take_engine(values)
        spelt = self.spelt(values)
        for each in spelt:
            if reason := self.why_unavailable(each.key):
                raise SettingsError(f"Setting {each.written!r} cannot be run. {reason} Leave it out.")
        super().__init__(**{each.key: each.value for each in spelt})

    @classmethod
    def spelt(cls, values: Mapping[str, Any]) -> list[Spelt]:
        """`values` by their declared keys, whatever their letter case, sections and grouping."""
        declared = {key.lower(): key for key in cls.declarations()} | dict(cls.aliases)
        found: dict[str, Spelt] = {}
        for written, value in _leaves(values):
            *sections, name = re.split(r"[./]", written.lower())
            folded = "_".join([*(section for section in sections if section not in cls.sections), name])
            if folded in cls.vectors:
                parts = cls._parts(written, value, cls.vectors[folded])
            else:
                parts = {declared.get(folded, written): value}
            for key, part in parts.items():
                if key in found:
                    raise SettingsError(f"{found[key].written!r} and {written!r} both set {key!r}. Keep one of them.")
                found[key] = Spelt(written, key, part)
        return list(found.values())

    @classmethod
    def why_unavailable(cls, written: str) -> str | None:
        folded = written.lower().replace(".", "/") + "/"
        return next((why for key, why in cls.unavailable.items() if folded.startswith(f"{key.lower()}/")), None)

    @staticmethod
    def _parts(written: str, value: Any, keys: tuple[str, ...]) -> dict[str, Any]:
        numbers = plain(value)
        if not (isinstance(numbers, tuple) and 2 <= len(numbers) <= len(keys)):
            raise SettingsError(f"Setting {written!r} must be a list of {', '.join(keys)}; got {shown(value)}.")
        return dict(zip(keys, numbers, strict=False))

    @property
    def enable_sleeping(self) -> bool:
        """Whether bodies can fall asleep."""
        return False

    def to_dict(self, *, defaults: bool = False) -> dict[str, Any]:
        """The engine's name, and the keys that were set or with `defaults` all keys, as plain JSON values."""
        return {"engine": self.engine} | super().to_dict(defaults=defaults)

    def __getattr__(self, key: str) -> Any:
        if key not in Settings.declarations():
            raise AttributeError(f"{self.title} has no setting {shown(key)}.{did_you_mean(key, self.declarations())}")
        raise AttributeError(
            f"{key!r} is a setting of Steel, and these are {self.title}'s. A run's notes say what it became, and "
            f"sv.translate(settings, {self.engine!r}, 'steel').settings has the nearest that Steel has."
        )


EngineSettings = Settings | OtherSettings


def _leaves(values: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in values.items():
        path = prefix + str(key).strip()
        if isinstance(value, Mapping) and value and path.count("/") < 8 and path != SECTION:
            yield from _leaves(value, f"{path}/")
        else:
            yield path, value
