"""What the settings of any engine can do: check themselves, merge, load, save and explain."""

import functools
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, ClassVar, Self

from pydantic import BaseModel, ConfigDict, TypeAdapter, ValidationError

from steelviz_replay.files import PathLike
from steelviz_solver.core.errors import SettingsError
from steelviz_solver.settings.declaration import Declaration
from steelviz_solver.settings.files import read_values, write_values
from steelviz_solver.settings.messages import bad_value, unknown_key


class BaseSettings(BaseModel):
    """Frozen and strict. Remembers which keys were set, because only those override."""

    model_config = ConfigDict(frozen=True, strict=True, extra="forbid", allow_inf_nan=False, defer_build=True)
    engine: ClassVar[str] = "steel"
    title: ClassVar[str] = "Steel"

    def __init__(self, /, **values: Any) -> None:
        self._take_engine(values)
        for key in values:
            self.declaration(key)
        try:
            super().__init__(**values)
        except ValidationError as error:
            key = str(error.errors()[0]["loc"][0])
            annotation = type(self).model_fields[key].annotation
            raise SettingsError(bad_value(key, values[key], annotation, self.declaration(key))) from None
        for conflict in self._conflicts():
            raise SettingsError(conflict)

    @classmethod
    def _take_engine(cls, values: dict[str, Any]) -> None:
        """A file may name the engine that its settings are for."""
        if str(named := values.pop("engine", cls.engine)).strip().lower() != cls.engine:
            raise SettingsError(f"These are settings of {named!r}, and not of {cls.title}. Translate them first.")

    def _conflicts(self) -> Iterator[str]:
        """A message for each combination of values that the engine cannot run."""
        return iter(())

    def __setattr__(self, key: str, value: Any) -> None:
        raise SettingsError(f"Settings are frozen. Make new ones with settings.replace({key}=...).")

    @classmethod
    @functools.cache
    def declarations(cls) -> Mapping[str, Declaration]:
        """:meta private:"""
        return {
            key: next(item for item in field.metadata if isinstance(item, Declaration))
            for key, field in cls.model_fields.items()
        }

    @classmethod
    def declaration(cls, key: str) -> Declaration:
        """:meta private:"""
        if key not in cls.declarations():
            raise SettingsError(unknown_key(key, cls.declarations(), cls.engine))
        return cls.declarations()[key]

    @classmethod
    def checked(cls, key: str, value: Any) -> Any:
        """One value as the settings would hold it, whatever the other keys are.

        :meta private:
        """
        try:
            return cls._adapter(key).validate_python((value,))[0]
        except ValidationError:
            raise SettingsError(bad_value(key, value, cls.model_fields[key].annotation, cls.declaration(key))) from None

    @classmethod
    @functools.cache
    def _adapter(cls, key: str) -> TypeAdapter[Any]:
        annotation: Any = tuple[cls.model_fields[key].rebuild_annotation()]  # type: ignore[misc]
        return TypeAdapter(annotation, config=ConfigDict(strict=True, allow_inf_nan=False))

    def explicit(self) -> dict[str, Any]:
        """The keys that were set, with their values."""
        return {key: getattr(self, key) for key in self.declarations() if key in self.model_fields_set}

    def replace(self, /, **changes: Any) -> Self:
        """New settings, with `changes` over these."""
        return self.layered(self.explicit(), changes)

    @classmethod
    def layered(cls, *layers: Mapping[str, Any]) -> Self:
        """Settings from layers of values, in which later layers win.

        :meta private:
        """
        return cls(**cls.flatten(*layers))

    @classmethod
    def flatten(cls, *layers: Mapping[str, Any]) -> dict[str, Any]:
        """The same as plain values, not yet checked.

        :meta private:
        """
        values: dict[str, Any] = {}
        for layer in layers:
            for key in layer:
                # Or an earlier layer's twin would beat this layer's absolute value.
                values.pop(f"{key}_relative", None)
            values |= {str(key): value for key, value in layer.items()}
        return values

    def to_dict(self, *, defaults: bool = False) -> dict[str, Any]:
        """The keys that were set, or with `defaults` all keys, as plain JSON values."""
        keys = self.declarations() if defaults else self.explicit()
        return {key: self.declaration(key).to_json(getattr(self, key)) for key in keys}

    @classmethod
    def load(cls, path: PathLike) -> Self:
        """Read a .toml or .json file of keys and values."""
        values = read_values(path)
        try:
            return cls(**values)
        except SettingsError as error:
            raise SettingsError(f"{path}: {error}") from None

    def save(self, path: PathLike) -> Path:
        """Write the keys that were set to a .toml or .json file, and return its path."""
        return write_values(path, self.to_dict())

    def __repr_args__(self) -> list[tuple[str, Any]]:
        return list(self.to_dict().items())
