"""Height fields and moving surfaces, as the geometry that Newton takes."""

from typing import Any

import newton
import numpy as np

from steelviz_solver.spec.data import Geom
from steelviz_solver.spec.surfaces import surface_triangles, surface_velocity


class MovingMesh(newton.Mesh):  # type: ignore[misc]
    """Newton moves only a triangle mesh's surface, and reads its velocities from the mesh on the device.

    This writes them there whenever a builder is finalized, so that a builder alone holds a whole conveyor.
    """

    def __init__(self, geom: Geom) -> None:
        points, faces = surface_triangles(geom)
        super().__init__(points, faces.ravel(), compute_inertia=geom.density > 0, enable_surface_velocity=True)
        self.geom = geom
        self.velocities = surface_velocity(geom, points).astype(np.float32)

    def finalize(self, *arguments: Any, **options: Any) -> Any:
        identity = super().finalize(*arguments, **options)
        self.mesh.velocities.assign(self.velocities)
        return identity


def height_field(geom: Geom) -> Any:
    assert geom.heights is not None
    heights = geom.heights.grid * geom.size[2]
    return newton.Heightfield(heights, *heights.shape, hx=geom.size[0], hy=geom.size[1])
