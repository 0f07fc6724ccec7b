"""`KEY=VALUE`, as typed after `--set`."""

import contextlib
import re
from collections.abc import Iterable
from typing import Any

from steelviz_replay.errors import shown
from steelviz_solver.core.errors import SettingsError

_SWITCHES = {"true": True, "on": True, "yes": True, "false": False, "off": False, "no": False}
# 0,2 and ,5 and 1,5e-3 and 1,000,000. Three numbers such as 0,0,-1 are a vector.
_NUMBER_WITH_COMMA = re.compile(r"[-+−]?(\d*, ?\d+(e[-+]?\d+)?|[1-9]\d{0,2}(,000){2,}|\d+/\d+,\d+)", re.IGNORECASE)


def parse_assignments(assignments: Iterable[str]) -> dict[str, Any]:
    """Values by key, not yet checked. A later assignment to a key wins."""
    values = {}
    for assignment in assignments:
        key, equals, text = (part.strip() for part in assignment.partition("="))
        if not (key and equals and text):
            raise SettingsError(f"--set takes KEY=VALUE, such as baumgarte=0.1; got {shown(assignment)}.")
        text = text.strip("\"'")  # Windows' cmd passes single quotes on.
        if _NUMBER_WITH_COMMA.fullmatch(text):
            raise SettingsError(
                f"Setting {shown(key)}: {shown(text)} has a comma. Write decimals with a point, "
                "and thousands with nothing between."
            )
        values[key.lower()] = _parse_value(text)
    return values


def _parse_value(text: str) -> Any:
    if "," in text:
        return [_parse_scalar(part.strip()) for part in text.strip("[]()").split(",")]
    return _parse_scalar(text)


def _parse_scalar(text: str) -> Any:
    if text.lower() in _SWITCHES:
        return _SWITCHES[text.lower()]
    if text.lower() in ("none", "null"):
        return None
    numerator, slash, denominator = text.replace("−", "-").partition("/")
    with contextlib.suppress(ValueError, ZeroDivisionError):
        return float(numerator) / float(denominator) if slash else float(numerator)
    return text
