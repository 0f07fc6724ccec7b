"""What the solver package raises and warns."""

from steelviz_replay.errors import SteelvizError


class SettingsError(SteelvizError):
    """A setting, or a combination of settings, that cannot be run."""


class SceneError(SteelvizError):
    """A scene that cannot be built, or a name that it does not have."""


class OverflowWarning(UserWarning):
    """A run dropped contacts or rows, because a capacity that the user set is too small."""
