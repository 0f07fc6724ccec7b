"""`fit`: the values of a robot's joints and links with which a run follows its log."""

import os
from typing import Any, Literal

from steelviz_replay.errors import SteelvizError, shown
from steelviz_replay.files import PathLike
from steelviz_solver.runtime.engine_choice import SettingsLike, values_of
from steelviz_solver.runtime.requests import opened
from steelviz_solver.scene.editable import EditableScene
from steelviz_solver.search.fit.parameters import Wanted
from steelviz_solver.search.fit.report import Fit
from steelviz_solver.settings import Settings
from steelviz_solver.spec import kinds

__all__ = ["Fit", "fit"]

ValuesFor = Literal["auto", "steel", "robot"]


def fit(
    scene: EditableScene | PathLike,
    log: PathLike,
    parameters: Wanted,
    settings: SettingsLike = None,
    *,
    values_for: ValuesFor = "auto",
    device: str | None = None,
    **values: Any,
) -> Fit:
    """Find the values with which a scene moves as a log of a real or simulated robot does.

    Args:
        scene: A `Scene`, or a scene, MJCF, URDF or USD file. It is not changed.
        log: A CSV file with the columns `time`, each logged joint by its name, and for a driven joint
            `NAME.target` or `NAME.effort`.
        parameters: Of "damping", "armature", "friction", "kp", "kd" and "mass". Each is fitted for every logged joint
            or its link, or only for those that a pattern names, as in "*_knee.damping". A dict gives each its bounds.
        settings, **values: Steel's settings, as for `simulate`.
        values_for: Steel's step adds kp × dt to a drive's damping. "steel" finds the values that make up for that,
            and "robot" the robot's own. "auto" reports both, and takes the robot's only if they fit clearly better.
    """
    from steelviz_solver.search.fit.fitting import fit_log  # It loads SciPy's optimizers.

    if not isinstance(log, str | os.PathLike):
        raise SteelvizError(f"fit takes the path of a CSV file as its log; got {shown(log)}.")
    if not isinstance(built := opened(scene), EditableScene):
        raise SteelvizError(f"fit takes a Scene, or a scene's or a robot's file; got {shown(scene)}.")
    given = Settings(**Settings.flatten(values_of(settings), values)).explicit()
    return fit_log(
        built, log, parameters, given, kinds.one_of(ValuesFor).check(values_for, "fit", "values_for"), device
    )
