"""Bins and cups, put together from convex parts."""

import math
from typing import Annotated, Any

from pydantic import Field

from steelviz_solver.core.errors import SceneError
from steelviz_solver.core.rotations import IDENTITY_QUAT
from steelviz_solver.spec import kinds
from steelviz_solver.spec.data import Body, Geom

_SEGMENTS = kinds.Kind(Annotated[kinds.Whole, Field(ge=6, le=256)], "a whole number from 6 to 256")


def open_box(name: str, size: Any, thickness: Any, subject: str) -> Body:
    x, y, z = (length / 2 for length in kinds.LENGTHS.check(size, subject, "size"))
    half = _half_thickness(thickness, min(x, y, 2 * z), subject)
    geoms = [Geom(kind="box", size=(x, y, half), pose=(0, 0, half - z, *IDENTITY_QUAT))]
    for side in (-1, 1):
        geoms.append(Geom(kind="box", size=(half, y, z - half), pose=(side * (x - half), 0, half, *IDENTITY_QUAT)))
        geoms.append(
            Geom(kind="box", size=(x - 2 * half, half, z - half), pose=(0, side * (y - half), half, *IDENTITY_QUAT))
        )
    return Body(name=name, geoms=tuple(geoms))


def open_cylinder(name: str, radius: Any, height: Any, thickness: Any, segments: Any, subject: str) -> Body:
    outer, z = kinds.LENGTH.check(radius, subject, "radius"), kinds.LENGTH.check(height, subject, "height") / 2
    count = _SEGMENTS.check(segments, subject, "segments")
    half = _half_thickness(thickness, min(outer, 2 * z), subject)
    middle, half_width = outer - half, outer * math.tan(math.pi / count)
    floor = Geom(kind="cylinder", size=(outer, half, 0), pose=(0, 0, half - z, *IDENTITY_QUAT))
    # The staves overlap, so that nothing gets between them. A lower density keeps the mass of a true ring.
    density = floor.density * math.pi * middle / (count * half_width)
    staves = [
        Geom(
            kind="box",
            size=(half, half_width, z - half),
            pose=(
                middle * math.cos(angle),
                middle * math.sin(angle),
                half,
                0,
                0,
                math.sin(angle / 2),
                math.cos(angle / 2),
            ),
            density=density,
        )
        for angle in (2 * math.pi * index / count for index in range(count))
    ]
    volume = math.pi * (outer**2 * 2 * z - (outer - 2 * half) ** 2 * 2 * (z - half))
    return Body(name=name, geoms=(floor, *staves), volume=volume)


def _half_thickness(thickness: Any, most: float, subject: str) -> float:
    checked: float = kinds.LENGTH.check(thickness, subject, "thickness")
    if checked >= most:
        raise SceneError(f"{subject}: a thickness of {checked:g} m leaves no room inside. Keep it below {most:g} m.")
    return checked / 2
