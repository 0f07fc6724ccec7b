"""Pieces as a few flat arrays, so that drawing a frame takes no loop over them."""

import math
from collections.abc import Sequence

import numpy as np

from steelviz.pictures.meshes import Mesh
from steelviz.pictures.palette import rgb
from steelviz.pictures.pieces import Piece
from steelviz_solver.core.arrays import Array
from steelviz_solver.core.rotations import transform

_MOST_TRIANGLES = 1_500_000
_COARSENESSES, _COARSEST_BY_CHOICE = (1, 1.5, 2.2, 3, 6, 12), 3
_MOST_OUTLINED = 2000


class Instances:
    """One row for each copy of each piece, with those of one mesh together."""

    def __init__(self, pieces: Sequence[Piece]) -> None:
        by_mesh: dict[Mesh, list[Piece]] = {}
        for piece in pieces:
            by_mesh.setdefault(piece.mesh, []).append(piece)
        pieces = [piece for members in by_mesh.values() for piece in members]
        copies = [len(piece.bodies) for piece in pieces]

        def column(values: Sequence[object], *shape: int) -> Array:
            return np.repeat(np.reshape(np.array(values, float), (len(pieces), *shape)), copies, axis=0)

        ends = np.cumsum([0, *(sum(len(piece.bodies) for piece in members) for members in by_mesh.values())])
        self.rows = {mesh: np.arange(ends[index], ends[index + 1]) for index, mesh in enumerate(by_mesh)}
        self.bodies = np.array([body for piece in pieces for body in piece.bodies], int)
        self.worlds = np.array([world for piece in pieces for world in piece.worlds], int)
        self.scales = column([piece.scale for piece in pieces], 3)
        self.stretches = column([piece.stretch for piece in pieces])
        self.poses = column([piece.pose for piece in pieces], 7)
        # Few looks stand for many pieces.
        looks = {(piece.color, piece.opacity, id(piece.texture)): piece for piece in pieces}
        places = {key: place for place, key in enumerate(looks)}
        self.looks = column([places[each.color, each.opacity, id(each.texture)] for each in pieces]).astype(int)
        self.colors = np.array([(*rgb(each.color), each.opacity) for each in looks.values()]).reshape(-1, 4)
        self.textures = [each.texture for each in looks.values()]

    def scaled(self, points: Array, rows: Array) -> Array:
        """A mesh's points for each of its rows."""
        scaled = points * self.scales[rows, None]
        scaled[..., 2] += np.sign(points[:, 2]) * self.stretches[rows, None]
        return np.asarray(scaled)

    def outline(self) -> tuple[Array, Array]:
        """Points around the pieces in their bodies' frames, and the row of each."""
        points, owners = [np.zeros((0, 3))], [np.zeros(0, int)]
        for mesh, rows in self.rows.items():
            own = mesh.outline
            own = own if len(self.bodies) <= _MOST_OUTLINED else np.array([own.min(axis=0), own.max(axis=0)])
            points.append(transform(self.poses[rows, None], self.scaled(own, rows)).reshape(-1, 3))
            owners.append(rows.repeat(len(own)))
        return np.concatenate(points), np.concatenate(owners)


class Geometry:
    """The triangles of some instances, without detail that is smaller than `cell` [m].

    To get down to `wanted` triangles, the cell grows a little, and only for a crowd more than that.

    The last axis of each array is that of the points or the triangles. `sources` gives a triangle's place in
    `normals`, `uv` and `shades`, which its mesh's copies share.
    """

    def __init__(self, instances: Instances, cell: float, wanted: float = math.inf) -> None:
        self.instances = instances
        for coarseness in _COARSENESSES:
            meshes = [
                (mesh.coarser(coarseness * cell / np.abs(instances.scales[rows]).max(axis=0).clip(1e-30)), rows)
                for mesh, rows in instances.rows.items()
            ]
            count = sum(len(mesh.faces) * len(rows) for mesh, rows in meshes)
            if count <= _MOST_TRIANGLES and (count <= wanted or coarseness >= _COARSEST_BY_CHOICE):
                break
        points, faces, sources, first_point, first_source = [], [], [], 0, 0
        for mesh, rows in meshes:
            points.append(instances.scaled(mesh.points, rows).reshape(-1, 3))
            starts = first_point + len(mesh.points) * np.arange(len(rows))
            faces.append((mesh.faces + starts[:, None, None]).reshape(-1, 3))
            sources.append(np.tile(first_source + np.arange(len(mesh.faces)), len(rows)))
            first_point, first_source = first_point + len(points[-1]), first_source + len(mesh.faces)
        self.points, self.faces, self.sources = _joined(points).astype(np.float32), _joined(faces), _joined(sources)
        self.point_counts = _joined([np.full(len(rows), len(mesh.points)) for mesh, rows in meshes])
        self.face_rows = _joined([rows.repeat(len(mesh.faces)) for mesh, rows in meshes])
        is_closed = _joined([np.full(len(rows), mesh.is_closed) for mesh, rows in meshes])
        self.one_sided = (is_closed & (instances.scales.prod(axis=1) > 0))[self.face_rows]
        self.normals, self.uv, self.shades = (
            _joined([getattr(mesh, name) for mesh, _ in meshes]) for name in ("normals", "uv", "shades")
        )

    def mapped(self, matrices: Array) -> Array:
        """Its points after each instance's own affine map, of (outputs, 4, instances)."""
        x, y, z = self.points
        terms = matrices.astype(np.float32).repeat(self.point_counts, axis=-1)
        return np.asarray(terms[:, 0] * x + terms[:, 1] * y + terms[:, 2] * z + terms[:, 3])


def _joined(arrays: list[Array]) -> Array:
    return np.ascontiguousarray(np.concatenate(arrays).T)
