"""`crosscheck`: does an MJCF file, or a scene, move on Steel as it does in MuJoCo, and if not, why not?"""

import os
from pathlib import Path
from typing import Annotated, Any

from pydantic import Field

from steelviz_replay.errors import SteelvizError, shown
from steelviz_solver.runtime.engine_choice import SettingsLike, values_of
from steelviz_solver.runtime.requests import SceneLike, opened
from steelviz_solver.runtime.simulate import DEFAULT_SECONDS
from steelviz_solver.scene.editable import EditableScene
from steelviz_solver.search.crosscheck.report import Crosscheck
from steelviz_solver.settings import Settings
from steelviz_solver.spec import kinds
from steelviz_solver.watching.incident import incident_in

__all__ = ["Crosscheck", "crosscheck"]

_TOLERANCE = kinds.Kind(Annotated[kinds.Positive, Field(le=1)], "a share above 0 and at most 1, such as 0.05")


def crosscheck(
    file: SceneLike,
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

    A `Scene`, its .json file, a `newton.Model` or an incident has no MJCF file, and is run on the engine "mujoco"
    with its settings translated. An incident is compared no further than it was recorded.
    """
    from steelviz_solver.search.crosscheck.checking import check  # These load MuJoCo.
    from steelviz_solver.search.crosscheck.scenes import check_scene

    given = Settings(**Settings.flatten(values_of(settings), values)).explicit()
    tolerance = _TOLERANCE.check(tolerance, "crosscheck", "tolerance")
    if isinstance(file, str | os.PathLike) and Path(file).suffix.lower() != ".json":
        return check(file, given, seconds, keyframe, tolerance, device)
    incident = incident_in(file)
    if not isinstance(scene := incident.scene() if incident else opened(file), EditableScene):
        raise SteelvizError(
            f"crosscheck takes an MJCF file's path, MJCF text, a Scene or an incident; got {shown(file)}."
        )
    if keyframe not in (0, None):
        raise SteelvizError("Only an MJCF file has keyframes. Leave keyframe out.")
    if incident:
        seconds = min(kinds.POSITIVE.check(seconds, "crosscheck", "seconds"), incident.seconds)
    return check_scene(scene, given, seconds, tolerance, device)
