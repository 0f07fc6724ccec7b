"""`explore`. The widget libraries are imported only when it is called."""

from typing import TYPE_CHECKING, Any

from steelviz_solver.metrics import DEFAULT_METRICS
from steelviz_solver.request import SceneLike
from steelviz_solver.simulate import DEFAULT_SECONDS

if TYPE_CHECKING:
    from steelviz.notebook.lab import Lab


def explore(
    scene: SceneLike,
    *keys: str,
    seconds: float = DEFAULT_SECONDS,
    engine: str = "steel",
    device: str | None = None,
    **values: Any,
) -> "Lab":
    """A notebook widget that runs the scene again whenever one of its controls moves.

    Each of `keys` is a setting that gets a control. A keyword names a setting or a parameter of a scene
    function: `(low, high)` gives it a slider, a list gives it those stops, and anything else is its value.
    The widget's `run` is the run on show.
    """
    from steelviz.notebook.lab import Lab

    return Lab(scene, keys, values, metrics=DEFAULT_METRICS, seconds=seconds, engine=engine, device=device)
