"""`explore`. The widget libraries are imported only when it is called."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from steelviz.notebook.lab_runs import LabRuns
from steelviz_replay.opening import Opening
from steelviz_solver.replay_export.metrics import Measures, metrics_of
from steelviz_solver.replay_export.variants import DEFAULT_FPS
from steelviz_solver.runtime.engine_choice import SettingsLike, values_of
from steelviz_solver.runtime.requests import SceneLike, parameters_of
from steelviz_solver.runtime.running import Controller, Rerunner
from steelviz_solver.runtime.simulate import DEFAULT_SECONDS

if TYPE_CHECKING:
    from steelviz.notebook.lab import Lab


def explore(
    scene: SceneLike,
    *keys: str,
    settings: SettingsLike = None,
    seconds: float = DEFAULT_SECONDS,
    controller: Controller | None = None,
    metrics: Measures | None = None,
    layers: Sequence[str] | None = None,
    engine: str = "steel",
    device: str | None = None,
    **values: Any,
) -> "Lab":
    """A notebook widget that runs the scene again whenever one of its controls moves.

    Each of `keys` is a setting that gets a control. A keyword names a setting or a parameter of a scene
    function: `(low, high)` gives it a slider, a list gives it those stops, and anything else is its value.
    `metrics` and `layers` are as for `show`, and the other arguments as for `simulate`.
    """
    from steelviz.notebook.lab import Lab

    runs = LabRuns(metrics_of(metrics), DEFAULT_FPS, Opening().but(layers, None, None))
    rerunner = Rerunner(scene, seconds, controller, engine, device)
    if "settings" in parameters_of(scene) and settings is not None:  # A scene function's own parameter keeps its name.
        return Lab(rerunner, runs, keys, {**values, "settings": settings})
    return Lab(rerunner, runs, keys, values, values_of(settings, engine))
