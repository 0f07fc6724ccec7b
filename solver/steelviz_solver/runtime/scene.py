"""The public `Scene`."""

from typing import Any

from steelviz_solver.runtime.engine_choice import SettingsLike
from steelviz_solver.runtime.simulate import build, builder_of
from steelviz_solver.runtime.simulation import Simulation
from steelviz_solver.scene.editable import EditableScene


class Scene(EditableScene):
    """Named objects in SI units, with z up. It is plain data, and saves as JSON.

    Args:
        settings: The scene's own. They hold unless `simulate` is given others.
        worlds: How many copies run side by side, without meeting.
        seed: For everything that is random. The same seed gives the same run.
        roots: Folders of saved scenes and of scanned objects, in which `add_object` looks.
        cloth_accuracy: How hard the solver works to keep cloth from stretching.
        liquid_accuracy: How close together a liquid's particles are: 3.3 mm, or 2 mm for "super".
    """

    def build(
        self,
        settings: SettingsLike = None,
        *,
        engine: str = "steel",
        device: str | None = None,
        keep_every: int = 1,
        **values: Any,
    ) -> Simulation:
        """A simulation to step yourself. The arguments are those of `simulate`."""
        return build(self, settings, engine=engine, device=device, keep_every=keep_every, values=values)

    def to_builder(self, settings: SettingsLike = None, **values: Any) -> Any:
        """The `newton.ModelBuilder` that steelviz runs for this scene, under `settings` and `values`.

        What acts only in a loop, such as targets over time, is not in a builder. Notes name what this scene has of it.
        """
        return builder_of(self, settings, values)
