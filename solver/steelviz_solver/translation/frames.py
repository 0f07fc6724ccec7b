"""Bringing an engine's own file into steelviz's frame: metres, with z up."""

import math
from typing import Any

from steelviz_solver.core.errors import SettingsError
from steelviz_solver.settings.other import OtherSettings
from steelviz_solver.translation.rules import Up


def in_our_frame(settings: OtherSettings, up: Up | None, *, is_ours: bool) -> tuple[OtherSettings, dict[str, str]]:
    """The settings in metres with z up, and by key the formula of each change.

    `is_ours` says that the settings were written for steelviz, whose scenes are in metres whatever length_unit says.
    """
    changes: dict[str, Any] = {}
    formulas, given = {}, settings.explicit()
    unit = getattr(settings, "length_unit", 1)
    if is_ours and unit != 1:
        for key, declared in settings.declarations().items():
            if key.startswith("normalized_") or key == "linear_threshold":
                changes[key] = min(getattr(settings, key) * unit, (declared.within or (0, math.inf))[1])
                formulas[key] = "times length_unit"
        formulas["length_unit"] = "it multiplies the normalized_ values, since the scene is in metres already"
    if "gravity" in given:
        x, y, z = (part / (1 if is_ours else unit) for part in settings.gravity)
        is_turned = (up or _guess_up(settings)) == "y"
        changes["gravity"] = (x, 0.0 - z, y) if is_turned else (x, y, z)
        steps = ["(x, y, z) with y up is (x, −z, y) with z up"] * is_turned
        if steps := steps + ["divided by length_unit"] * (unit != 1 and not is_ours):
            formulas["gravity"] = ", ".join(steps)
    return settings.replace(**changes), formulas


def _guess_up(settings: OtherSettings) -> Up:
    x, y, z = settings.gravity
    if x == y == 0 and z <= 0:
        return "z"
    if settings.dialect.usual_up == "y":
        return "z" if -z > math.hypot(x, y) else "y"
    if x == z == 0 and y < 0:
        return "y"
    raise SettingsError(
        f"{settings.title} has no fixed up, and a gravity of {list(settings.gravity)} does not show it. "
        'Say which axis is up: --up y or --up z, or in Python up="y" or up="z".'
    )
