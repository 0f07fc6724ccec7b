"""What a variant draws of its bodies."""

from typing import NamedTuple

from steelviz_replay.format import Shape
from steelviz_replay.visuals import Visual


class Drawing(NamedTuple):
    """`notes` say which meshes and textures could not be read."""

    shapes: list[Shape]
    visuals: list[Visual]
    notes: list[str]
