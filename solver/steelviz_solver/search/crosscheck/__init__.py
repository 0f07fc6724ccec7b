"""`crosscheck`: does an MJCF file move on Steel as it does in MuJoCo, and if not, why not?"""

import os
from typing import Annotated, Any

from pydantic import Field

from steelviz_replay.errors import SteelvizError, shown
from steelviz_replay.files import PathLike
from steelviz_solver.runtime.engine_choice import SettingsLike, values_of
from steelviz_solver.runtime.simulate import DEFAULT_SECONDS
from steelviz_solver.search.crosscheck.report import Crosscheck
from steelviz_solver.settings import Settings
from steelviz_solver.spec import kinds

__all__ = ["Crosscheck", "crosscheck"]

_TOLERANCE = kinds.Kind(Annotated[kinds.Positive, Field(le=1)], "a share above 0 and at most 1, such as 0.05")


def crosscheck(
    file: PathLike,
    settings: SettingsLike = None,
    *,
    seconds: float = DEFAULT_SECONDS,
    keyframe: int | str | None = 0,
    tolerance: float = 0.05,
    device: str | None = None,
    **values: Any,
) -> Crosscheck:
    """Run an MJCF file untouched in MuJoCo and on Steel, and say whether they agree, and where and why they part.

    Both start from `keyframe`, and hold its controls. `settings` and `values` are Steel's, whose step is MuJoCo's
    unless you give one. `tolerance` is a share of how far a joint or body has moved.
    """
    from steelviz_solver.search.crosscheck.checking import check  # It loads MuJoCo.

    if not isinstance(file, str | os.PathLike):
        raise SteelvizError(f"crosscheck takes an MJCF file's path, or MJCF text; got {shown(file)}.")
    given = Settings(**Settings.flatten(values_of(settings), values)).explicit()
    return check(file, given, seconds, keyframe, _TOLERANCE.check(tolerance, "crosscheck", "tolerance"), device)
