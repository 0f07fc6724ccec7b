"""What the solver package raises and warns."""

from typing import Any

from steelviz_replay.errors import SteelvizError


class SettingsError(SteelvizError):
    """A setting, or a combination of settings, that cannot be run."""


class SceneError(SteelvizError):
    """A scene that cannot be built, or a name that it does not have."""


class MissingEngineError(SteelvizError):
    """An engine that is not installed."""


class OverflowWarning(UserWarning):
    """A run dropped contacts or rows, because a capacity that the user set is too small."""


class UnhealthyError(SteelvizError):
    """A run that has findings, under the setting `strict`. `run` is that run."""

    def __init__(self, message: str, run: Any = None) -> None:
        super().__init__(message)
        self.run = run

    def __reduce__(self) -> tuple[type, tuple[str]]:
        return type(self), (str(self),)  # A run does not pickle.
