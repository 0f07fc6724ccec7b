"""Holding settings against a scene and a device."""

from collections.abc import Callable, Collection, Iterable
from typing import TypeVar

from steelviz_solver.core.errors import SettingsError
from steelviz_solver.core.notes import Note
from steelviz_solver.settings.base import BaseSettings

AnySettings = TypeVar("AnySettings", bound=BaseSettings)


def changed_keys(settings: BaseSettings) -> list[str]:
    return [key for key, value in settings.explicit().items() if value != settings.declaration(key).default]


def made_absolute(settings: AnySettings, measure_diagonal: Callable[[], float]) -> AnySettings:
    """Replace each key that has a positive `*_relative` twin, given a way to measure the scene [m]."""
    for twin in changed_keys(settings):
        if key := settings.declaration(twin).relative_to:
            diagonal = measure_diagonal()
            try:
                settings = settings.replace(**{key: getattr(settings, twin) * diagonal})
            except SettingsError as error:
                raise SettingsError(
                    f"Setting {twin!r}, times the scene's diagonal of {diagonal:g} m, does not fit. {error}"
                ) from None
    return settings


def why_idle(settings: BaseSettings, key: str, features: Collection[str]) -> list[str]:
    """The reasons why other settings, or a scene with only `features`, leave `key` without effect."""
    declared = settings.declaration(key)
    applying = [
        idle for idle in declared.idle if idle.unless_it_has not in features and idle.if_it_has in (None, *features)
    ]
    reasons = [idle.because for idle in applying if idle.when(settings)]
    if getattr(settings, f"{key}_relative", 0) > 0:
        reasons.append(f"{key}_relative replaces it")
    if declared.needs and declared.needs not in features:
        reasons.append(f"the scene has no {declared.needs}")
    return reasons


def idle_note(key: str, reasons: Iterable[str]) -> Note:
    return Note("idle", key, f"Setting {key!r} has no effect, because {' and '.join(reasons)}.")


def idle_notes(settings: BaseSettings, features: Collection[str]) -> list[Note]:
    reasons = {key: why_idle(settings, key, features) for key in changed_keys(settings)}
    return [idle_note(key, each) for key, each in reasons.items() if each]


def without_cuda_only(settings: AnySettings) -> tuple[AnySettings, list[Note]]:
    """With the default in place of each value that needs CUDA, and a note for each."""
    defaults = {key: each.default for key in changed_keys(settings) if (each := settings.declaration(key)).cuda_only}
    text = "Setting {}={!r} needs a CUDA GPU, so this run on the CPU has {!r} in its place."
    notes = [Note("engine", key, text.format(key, getattr(settings, key), each)) for key, each in defaults.items()]
    return settings.replace(**defaults), notes


def refuse_cuda_only(settings: BaseSettings) -> None:
    """Raise if `settings` ask for anything that the CPU would refuse or silently skip."""
    for key in changed_keys(settings):
        if (declared := settings.declaration(key)).cuda_only:
            raise SettingsError(
                f"Setting {key}={getattr(settings, key)!r} needs a CUDA GPU, and this run is on the CPU. "
                f"Leave {key!r} at {declared.default!r}, or run with device='cuda'."
            )
