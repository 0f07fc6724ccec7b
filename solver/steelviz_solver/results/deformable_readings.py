"""Reading cloth, soft bodies, liquids and rods by name."""

from typing import Any

import numpy as np

from steelviz_solver.core.arrays import Array
from steelviz_solver.core.errors import SceneError
from steelviz_solver.core.names import full_name
from steelviz_solver.core.rotations import inverse, multiply, transform
from steelviz_solver.results.trajectory import Chain, Layout, Piece, Trajectory, WorldIndex
from steelviz_solver.spec.lattices import volume_of

_ELASTIC, _LIQUID = ("cloth", "soft body"), ("liquid", "pour")


class DeformableReadings:
    _samples: slice | int
    _layout: Layout
    _trajectory: Trajectory

    def points(self, name: str) -> Array:
        """The vertices of a cloth or a soft body, or a liquid's particles [m]: (..., points, 3). NaN until poured."""
        return np.array(self._points_of(self._piece(name, *_ELASTIC, *_LIQUID))[self._samples])

    def triangles(self, name: str) -> Array:
        """The surface of a cloth or a soft body, as (triangles, 3) indices into its `points`."""
        return self._piece(name, *_ELASTIC).lattice.triangles.copy()

    def stretch(self, name: str) -> Array:
        """How much longer than at rest the most stretched edge of a cloth or a soft body is: 0.01 is 1%."""
        piece = self._piece(name, *_ELASTIC)
        return np.asarray(piece.lattice.stretch(self._points_of(piece))[self._samples])

    def volume(self, name: str) -> Array:
        """Of a liquid, as far as it has been poured, or of a soft body as it is squeezed [m³]."""
        piece = self._piece(name, "soft body", *_LIQUID)
        if piece.thing.kind in _LIQUID:
            return np.asarray(volume_of(piece.thing) * self.poured(name).mean(axis=-1))
        return np.asarray(volume_of(piece.thing) * piece.lattice.swelling(self._points_of(piece))[self._samples])

    def poured(self, name: str) -> Array:
        """Whether each of a liquid's particles exists yet: (..., points)."""
        return np.asarray(~np.isnan(self._points_of(self._piece(name, *_LIQUID))[self._samples][..., 0]))

    def leaked(self, name: str) -> Array:
        """The share of the points that have gone through a rigid shape. What spills over a rim does not count."""
        piece = self._piece(name, *_ELASTIC, *_LIQUID)
        crossings = self._trajectory.point_crossings[:, list(self._layout.deformables).index(piece.thing.name)]
        return np.asarray(crossings[self._samples] / len(piece.lattice.points), float)

    def centerline(self, rod: str, world: WorldIndex = 0) -> Array:
        """The ends of a rod's segments [m], from its start to its end: (..., segments + 1, 3)."""
        chain, poses = self._chain(rod, world)
        tips = np.outer(chain.half_lengths, (0, 0, 1))
        line = np.concatenate([transform(poses[..., :1, :], -tips[:1]), transform(poses, tips)], axis=-2)
        return np.asarray(line[self._samples])

    def twist(self, rod: str, world: WorldIndex = 0) -> Array:
        """How far each segment has turned about the rod [rad], added up from its start: (..., segments).

        It counts from the clamp if the start has one, and else from the first segment.
        """
        chain, poses = self._chain(rod, world)
        rotations = poses[..., 3:]
        before = np.roll(rotations, 1, axis=-2)
        before[..., 0, :] = chain.rotations[0] if chain.clamp in ("start", "both") else rotations[..., 0, :]
        at_rest = multiply(inverse(np.vstack([chain.rotations[:1], chain.rotations[:-1]])), chain.rotations)
        change = multiply(inverse(at_rest), multiply(inverse(before), rotations))
        return np.asarray(np.cumsum(2 * np.arctan(change[..., 2] / change[..., 3]), axis=-1)[self._samples])

    def _require_rigid(self, name: str, reading: str) -> None:
        if isinstance(name, str) and name in self._layout.deformables:
            kind = self._layout.deformables[name].thing.kind
            raise SceneError(f"{name!r} is a {kind}, which has no one {reading}. Read points({name!r}) instead.")

    def _piece(self, name: str, *kinds: str) -> Piece:
        pieces = {key: piece for key, piece in self._layout.deformables.items() if piece.thing.kind in kinds}
        return pieces[full_name(name, pieces, " or ".join(kinds))]

    def _points_of(self, piece: Piece) -> Array:
        return self._trajectory.points[:, piece.span]

    def _chain(self, rod: str, world: WorldIndex) -> tuple[Chain, Any]:
        chain = self._layout.rods[full_name(rod, self._layout.rods, "rod")]
        bodies = np.transpose([self._layout.bodies.find(name, world) for name in chain.bodies])
        return chain, self._trajectory.poses[:, bodies].astype(float)
