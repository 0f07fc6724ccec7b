"""What an imported mesh collides as: its convex hull, several hulls, or its triangles."""

import itertools

import numpy as np

from steelviz_replay.errors import shown
from steelviz_solver.core.names import listed
from steelviz_solver.importers.imported import Collision
from steelviz_solver.spec.contents import Contents
from steelviz_solver.spec.data import Geom, GeomReference, Mesh
from steelviz_solver.spec.decomposition import convex_parts
from steelviz_solver.spec.hull import convex_hull, enclosed_volume, simplified_hull
from steelviz_solver.spec.measures import geom_volume

_FAR_LARGER = 2.0  # A link's volume with hulls, over its own.
_CONVEX_ENOUGH = 1.01  # The same ratio, for a mesh that is not worth decomposing.
# A hull's vertices cost little in a step, but Newton takes a second to build a model for every few thousand.
_MOST_EXACT = 256
_SHARE_OF_SIZE, _MOST_ERROR = 0.002, 0.0005  # How far a larger one may be simplified; the second in metres.


class _Shapes:
    """Does the work once for each mesh, since a robot's legs or fingers often share one."""

    def __init__(self, collision: Collision) -> None:
        self._collision = collision
        self._done: dict[tuple[int, float], tuple[Mesh, list[Mesh], float]] = {}

    def of(self, geom: Geom, subject: str) -> tuple[list[Geom], float]:
        """The hulls that stand for a mesh shape, of which a flat one has none, and the volume that it encloses."""
        mesh = geom.mesh
        assert mesh is not None
        key = (id(mesh), scale := max(map(abs, geom.size)) or 1.0)
        if key not in self._done:
            volume, hull = enclosed_volume(mesh), convex_hull(mesh.points)
            if hull and self._collision == "decompose" and enclosed_volume(hull) > _CONVEX_ENOUGH * volume:
                parts = convex_parts(mesh, subject)
            else:
                parts = [_simplified(hull, scale)] if hull else []
            self._done[key] = (mesh, parts, volume)  # Holding the mesh keeps its id from being used again.
        _, parts, volume = self._done[key]
        x, y, z = geom.size
        return [geom.but(kind="convex_mesh", mesh=part) for part in parts], volume * abs(x * y * z)


def _simplified(hull: Mesh, scale: float) -> Mesh:
    if len(hull.points) <= _MOST_EXACT:
        return hull
    size = float(np.ptp(hull.points, axis=0).max())
    # The least is what keeps the search finite, where a huge mesh's rounding errors are larger than ours.
    return simplified_hull(hull, max(min(_SHARE_OF_SIZE * size, _MOST_ERROR / scale), 1e-6 * np.abs(hull.points).max()))


def apply_collision(contents: Contents, collision: Collision, *, static_too: bool) -> None:
    """Replace the triangle colliders in `contents`. The readers give masses as inertials, so those stay."""
    if collision == "mesh":
        return
    shapes, flat, swollen = _Shapes(collision), [], {}
    paired = {end for pair in contents.contact_pairs for end in (pair.first, pair.second)}
    places: dict[GeomReference, list[GeomReference]] = {}
    for name, body in contents.bodies.items():
        geoms: list[Geom] = []
        own_volume, has_changed = 0.0, False
        for index, geom in enumerate(body.geoms):
            parts: list[Geom] = []
            is_collider = (geom.collides and geom.group != 0) or (name, index) in paired
            if geom.kind == "mesh" and is_collider and (static_too or body.motion != "static"):
                parts, volume = shapes.of(geom, f"Link {shown(name)}")
                flat += [] if parts else [name]
            has_changed |= bool(parts)
            own_volume += volume if parts else geom_volume(geom)
            places[name, index] = [(name, len(geoms) + part) for part in range(len(parts) or 1)]
            geoms += parts or [geom]
        if not has_changed:
            continue
        contents.bodies[name] = body.but(geoms=tuple(geoms), volume=body.volume or _if_positive(own_volume))
        if collision == "convex" and (volume := sum(map(geom_volume, geoms))) > _FAR_LARGER * own_volume:
            swollen[name] = own_volume / volume
    contents.never_collide = [
        pair for first, second in contents.never_collide for pair in itertools.product(places[first], places[second])
    ]
    contents.contact_pairs = [
        pair.but(first=first, second=second)
        for pair in contents.contact_pairs
        for first, second in itertools.product(places[pair.first], places[pair.second])
    ]
    contents.notes += _notes(flat, swollen)


def _if_positive(volume: float) -> float | None:
    return volume if volume >= 1e-12 else None


def _notes(flat: list[str], swollen: dict[str, float]) -> list[str]:
    notes = []
    if swollen:
        worst_first = sorted(swollen, key=swollen.__getitem__)
        notes.append(
            f"meshes collide as their convex hulls, which are over {_FAR_LARGER:g} times the volume of "
            f"{listed(worst_first)}; {shown(worst_first[0])} fills {swollen[worst_first[0]]:.0%} of its own. "
            'If hollows or openings matter, use add_robot(collision="decompose").'
        )
    if flat:
        notes.append(f"a flat mesh has no hull, so it collides as triangles in {listed(dict.fromkeys(flat))}.")
    return notes
