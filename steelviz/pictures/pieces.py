"""What is drawn of a variant, in the colours that the player gives it: its shapes, and its visuals."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from steelviz.pictures.meshes import Mesh, is_endless, primitive
from steelviz.pictures.palette import PALETTE, mixed, shaded
from steelviz_replay.format import MESH_TYPES, Shape, Variant
from steelviz_replay.visuals import VARIANT_TINT, Visual
from steelviz_solver.core.arrays import Array
from steelviz_solver.core.rotations import IDENTITY_POSE, transform

GHOST_OPACITY, GLASS_OPACITY = 0.35, 0.18


class Piece(NamedTuple):
    """A mesh on each of some bodies, of which −1 is the world. It is scaled, stretched along z, and put at `pose`."""

    mesh: Mesh
    color: str
    opacity: float
    bodies: Sequence[int] = (-1,)
    worlds: Sequence[int] = (0,)
    scale: Sequence[float] = (1, 1, 1)
    stretch: float = 0
    pose: Sequence[float] = IDENTITY_POSE
    texture: Array | None = None  # (rows, columns, 3) bytes, which multiply the colour.

    def placed(self, points: Array) -> Array:
        """Points of its mesh, in its body's frame."""
        return transform(self.pose, points * self.scale + np.sign(points[..., 2:]) * (0, 0, self.stretch))


class PieceMaker:
    """Makes each mesh and texture once for all variants. `is_tinted` lets visuals take on their variant's colour."""

    def __init__(self, segments: int, *, is_tinted: bool) -> None:
        self._segments, self._is_tinted = segments, is_tinted
        self._meshes: dict[object, Mesh] = {}
        self._textures: dict[str | None, Array] = {}

    def pieces_of(self, variant: Variant, color: str, is_ghost: bool) -> list[Piece]:
        highest_start = variant.poses[0, :, 2].max() if variant.poses.size else np.inf
        shades = [shaded(color, shade) for shade in range(len(PALETTE["shades"]))]
        has_liquid = bool(variant.particles and any(group.kind == "liquid" for group in variant.particles.groups))
        in_rods = {body for rod in variant.rods for body in rod.bodies}
        pieces = []
        for shape in variant.shapes:
            if shape.hidden or is_endless(shape) or shape.i == []:
                continue
            usual = PALETTE["scenery"] if shape.b < 0 else shades[0 if shape.b in in_rods else shape.b % len(shades)]
            look = (usual, GHOST_OPACITY) if is_ghost else (shape.c or usual, 1.0)
            mesh, scale, stretch = self._of_shape(shape)
            piece = Piece(mesh, *look, (shape.b,), (shape.w or 0,), scale, stretch, shape.x)
            is_glass = not (shape.c or shape.g) and (
                has_liquid or (shape.b < 0 and piece.placed(mesh.outline)[:, 2].max() > highest_start)
            )
            pieces.append(piece._replace(opacity=GLASS_OPACITY) if is_glass else piece)
        pieces += [self._of_visual(each, color, is_ghost) for each in variant.visuals]
        return [each for each in pieces if each.opacity and (variant.frames or each.bodies[0] < 0)]

    def _of_shape(self, shape: Shape) -> tuple[Mesh, Sequence[float], float]:
        if shape.t not in MESH_TYPES:
            return primitive(shape.t, shape.s, self._segments)
        points, faces = tuple(shape.v or ()), tuple(shape.i or ())
        if (mesh := self._meshes.get(key := (points, faces, shape.g))) is None:
            mesh = Mesh.of(np.reshape(points, (-1, 3)), np.reshape(faces, (-1, 3)), is_terrain=shape.g)
            self._meshes[key] = mesh
        return mesh, shape.s, 0

    def _of_visual(self, visual: Visual, color: str, is_ghost: bool) -> Piece:
        mesh, scale, stretch = self._visual_mesh(visual)
        copies, opacity = np.arange(visual.n), 1.0 if visual.opacity is None else visual.opacity
        place = (visual.b + visual.d * copies).tolist(), ((visual.w or 0) + copies).tolist(), scale, stretch, visual.x
        if is_ghost:
            return Piece(mesh, color, min(opacity, GHOST_OPACITY), *place)
        if visual.texture and visual.tx not in self._textures:
            self._textures[visual.tx] = visual.texture.pixels()[..., :3]
        own = visual.c or ("#ffffff" if visual.texture else color)
        own = mixed(own, color, VARIANT_TINT) if self._is_tinted else own
        return Piece(mesh, own, opacity, *place, self._textures.get(visual.tx))

    def _visual_mesh(self, visual: Visual) -> tuple[Mesh, Sequence[float], float]:
        if visual.mesh is None:
            return primitive(visual.t, visual.s, self._segments)
        if visual.m not in self._meshes:
            points, faces, uv = visual.mesh.unpacked()
            self._meshes[visual.m] = Mesh.of(points, faces.astype(int), uv)
        return self._meshes[visual.m], visual.s, 0
