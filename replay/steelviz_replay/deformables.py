"""What a replay says of cloth, soft bodies, liquids and rods, beyond their points and poses."""

from typing import Annotated, Literal

from pydantic import Field

from steelviz_replay.record import Color, Count, Items, Record


class ParticleGroup(Record):
    """The next `count` of a variant's particles, which make one thing. `c` is its colour, as for a shape."""

    name: str
    kind: Literal["cloth", "soft box", "soft sphere", "liquid"]
    count: Count
    c: Color | None = None


class Rod(Record):
    """Bodies of one capsule each, from end to end. The player draws one smooth tube in their place."""

    name: str
    bodies: Annotated[Items[Count], Field(min_length=1)]
