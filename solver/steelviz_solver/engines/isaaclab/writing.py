"""From Steel's settings to a task's configuration, as a translation."""

import math
from pathlib import Path
from typing import Any, ClassVar, Self

from pydantic import PrivateAttr

from steelviz_replay.files import PathLike, write_atomically
from steelviz_solver.core.errors import SettingsError
from steelviz_solver.settings import Settings
from steelviz_solver.settings.base import BaseSettings
from steelviz_solver.settings.files import write_values
from steelviz_solver.settings.to_isaaclab.config import Config
from steelviz_solver.settings.to_newton import refuse_relative
from steelviz_solver.settings.yaml_files import is_yaml, yaml_text
from steelviz_solver.translation.report import Entry, Translation

NAME = "isaaclab"
_AS_CODE = (
    "A task is configured in Python. An output whose name ends in .py gets the code, as settings.to_isaaclab() does."
)


class IsaacLabSettings(BaseSettings):
    """The configuration of a task that runs on Steel."""

    engine: ClassVar[str] = NAME
    title: ClassVar[str] = "Isaac Lab"
    _steel: Settings = PrivateAttr()

    @classmethod
    def of(cls, steel: Settings) -> Self:
        made = cls()
        object.__setattr__(made, "__pydantic_private__", {"_steel": steel})  # Settings are frozen.
        return made

    def to_dict(self, *, defaults: bool = False) -> dict[str, Any]:
        """In the shape of a training run's env.yaml, as plain JSON values."""
        return dict(_as_json(Config(self._steel).tree))

    def to_isaaclab(self) -> str:
        """The Python code that gives a task this configuration."""
        return self._steel.to_isaaclab()

    def save(self, path: PathLike) -> Path:
        """Write the code to a .py file, or the configuration to a .yaml or .json file, and return its path."""
        if is_yaml(path):
            return write_atomically(path, yaml_text(Config(self._steel).tree))
        if Path(path).suffix.lower() == ".py":
            return write_atomically(path, self.to_isaaclab())
        if Path(path).suffix.lower() == ".json":
            return write_values(path, self.to_dict())
        raise SettingsError(f"{path}: the name of a file for Isaac Lab must end in .py, .yaml or .json.")


def write_task(steel: Settings) -> Translation:
    refuse_relative(steel, "Isaac Lab", "to_isaaclab")
    entries = {
        key: Entry(
            key,
            "…" if key == NAME else steel.declaration(key).to_json(getattr(steel, key)),
            "no counterpart" if fate.reason else "approximate" if fate.limits else "exact",
            **vars(fate) | {"becomes": _as_json(fate.becomes)},
        )
        for key, fate in Config(steel).fates.items()
    }
    given = tuple(entries.pop(key) for key in steel.explicit())
    return Translation(steel.engine, NAME, IsaacLabSettings.of(steel), given, tuple(entries.values()), (_AS_CODE,))


def _as_json(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _as_json(each) for key, each in value.items()}
    return str(value) if isinstance(value, float) and math.isinf(value) else value
