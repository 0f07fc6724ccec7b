"""A body's mass properties. Every engine is given these, so that all of them move the same bodies."""

import numpy as np
import trimesh

from steelviz_solver.core.arrays import Array
from steelviz_solver.core.rotations import IDENTITY_POSE
from steelviz_solver.spec.data import Body, Geom, Inertial
from steelviz_solver.spec.hull import convex_hull
from steelviz_solver.spec.measures import geom_volume, inertial_of, joined_inertial, mass_of

_LEAST_GYRATION = 0.001  # The radius that a point mass is given [m].
_ROUNDING = 1e-9
SOLID_DENSITY = 1000.0


def inertial_of_body(body: Body) -> Inertial:
    """In the body's frame. One without any mass, which can only be kinematic, gets a kilogram."""
    parts = [Body(name=body.name, pose=IDENTITY_POSE, inertial=body.inertial)]
    parts += [Body(name=body.name, pose=geom.pose, inertial=_of_geom(geom)) for geom in body.geoms if geom.density]
    return joined_inertial(parts) or inertial_of(1, (0, 0, 0), np.eye(3))


def solid_inertial(body: Body) -> Inertial | None:
    """The inertial of its colliders as solids. A mesh with holes has no inside, so its hull is taken."""
    solids = []
    for geom in (geom for geom in body.geoms if geom.collides):
        is_closed = geom.mesh is None or trimesh.Trimesh(geom.mesh.points, geom.mesh.triangles).is_watertight
        mesh = geom.mesh if geom.mesh is None or is_closed else convex_hull(geom.mesh.points)
        solids += [geom.but(mesh=mesh, density=SOLID_DENSITY)] if is_closed or mesh else []
    solid = body.but(geoms=tuple(solids), inertial=None)
    return inertial_of_body(solid) if mass_of(solid) else None


def made_possible(lump: Inertial) -> Inertial:
    """Files have zero or negative moments, and ones that no solid could have. Any other is returned as it is."""
    moments, axes = np.linalg.eigh(lump.inertia)
    if moments[0] > 0 and moments[0] + moments[1] >= moments[2]:
        return lump
    moments = np.maximum(moments, lump.mass * _LEAST_GYRATION**2)
    moments += max(0, moments[2] * (1 + _ROUNDING) - moments[0] - moments[1])
    return inertial_of(lump.mass, lump.center, axes * moments @ axes.T)


def principal_axes(inertia: Array) -> tuple[Array, Array]:
    """The moments, and the quaternion of the frame that they are about."""
    if np.abs(inertia - np.diag(np.diag(inertia))).max() <= 1e-12 * np.trace(inertia):
        return np.diag(inertia), np.array(IDENTITY_POSE[3:])
    moments, axes = np.linalg.eigh(inertia)
    frame = np.eye(4)
    frame[:3, :3] = axes * np.linalg.det(axes)
    return moments, np.roll(trimesh.transformations.quaternion_from_matrix(frame), -1)


def _of_geom(geom: Geom) -> Inertial | None:
    mass = geom.density * geom_volume(geom)
    if not mass:
        return None
    if geom.mesh is not None:
        solid = trimesh.Trimesh(geom.mesh.points * geom.size, geom.mesh.triangles)
        return inertial_of(mass, solid.center_mass, solid.moment_inertia * mass / solid.volume)
    radius, half, _ = geom.size
    # The mean square of each coordinate over the solid, from its centre of mass.
    if geom.kind == "capsule":
        caps = 2 * radius / (2 * radius + 3 * half)  # Their share of the volume.
        across = radius**2 * (caps / 5 + (1 - caps) / 4)
        squares = [across, across, caps * (radius**2 / 5 + 3 * radius * half / 4 + half**2) + (1 - caps) * half**2 / 3]
    else:
        squares = {
            "sphere": [radius**2 / 5] * 3,
            "ellipsoid": [length**2 / 5 for length in geom.size],
            "box": [length**2 / 3 for length in geom.size],
            "cylinder": [radius**2 / 4, radius**2 / 4, half**2 / 3],
            "cone": [3 * radius**2 / 20, 3 * radius**2 / 20, 3 * half**2 / 20],
        }[geom.kind]
    center = (0, 0, -half / 2 if geom.kind == "cone" else 0)
    return inertial_of(mass, center, mass * np.diag(sum(squares) - np.array(squares)))
