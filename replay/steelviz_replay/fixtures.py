"""What a replay says of tethers and conveyors, which the shapes alone would not show."""

from typing import Annotated

from pydantic import Field

from steelviz_replay.record import IF_GIVEN, Count, Finite, Items, Record, Whole

_Vector = Annotated[Items[Annotated[Finite, Field(ge=-1e30, le=1e30)]], Field(min_length=3, max_length=3)]
_Length = Annotated[Finite, Field(ge=0, le=1e30)]
MAX_MARKS = 256


class Tether(Record):
    """A cord of `length` from `anchor`, in the world, to `point` in body `b`. `w` is as for a shape."""

    name: str
    b: Count
    w: Annotated[Count | None, IF_GIVEN] = None
    anchor: _Vector
    point: _Vector
    length: _Length


class Conveyor(Record):
    """A moving surface of body `b` (−1 is the world), as arrowheads that drift on a face with the outward `normal`.

    Each mark is a point and the velocity there, in the body's frame. They are about `spacing` apart.
    """

    b: Annotated[Whole, Field(ge=-1)]
    w: Annotated[Count | None, IF_GIVEN] = None
    normal: _Vector
    spacing: _Length
    marks: Annotated[Items[Annotated[Items[_Vector], Field(min_length=2, max_length=2)]], Field(max_length=MAX_MARKS)]
