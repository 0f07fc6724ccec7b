"""How a replay asks the player to open."""

import numbers
from collections.abc import Sequence
from typing import Annotated

from pydantic import Field

from steelviz_replay.errors import SteelvizError, did_you_mean, shown
from steelviz_replay.record import IF_GIVEN, Count, Finite, Record

LAYERS = ("contacts", "penetration", "velocities", "trails", "sleep", "colliders", "joints", "inertia")
SLOWEST, FASTEST = 0.02, 4.0


class Opening(Record):
    layers: list[str] = ["sleep"]
    speed: Annotated[float, Field(ge=SLOWEST, le=FASTEST)] = 1.0
    overlay: bool = False
    # The only world on show, the time at which it is paused [s], and a line of text over the picture.
    world: Annotated[Count | None, IF_GIVEN] = None
    time: Annotated[Annotated[Finite, Field(ge=0)] | None, IF_GIVEN] = None
    caption: Annotated[str | None, IF_GIVEN] = None

    def but(self, layers: Sequence[str] | None, speed: float | None, overlay: bool | None) -> "Opening":
        """With a user's choices, where they are not None."""
        layers = [layers] if isinstance(layers, str) else layers
        for layer in layers or ():
            if layer not in LAYERS:
                raise SteelvizError(
                    f"There is no layer {shown(layer)}.{did_you_mean(layer, LAYERS)} There are {', '.join(LAYERS)}."
                )
        if not (speed is None or (isinstance(speed, numbers.Real) and SLOWEST <= speed <= FASTEST)):
            raise SteelvizError(f"speed must be from {SLOWEST:g} to {FASTEST:g}; got {shown(speed)}.")
        changes = {
            "layers": self.layers if layers is None else list(layers),
            "speed": self.speed if speed is None else float(speed),
            "overlay": self.overlay if overlay is None else bool(overlay),
        }
        return self.model_copy(update=changes)
