"""A compiled model's geoms as a scene's shapes."""

from typing import Any

import mujoco
import numpy as np

from steelviz_replay.errors import shown
from steelviz_solver.core.arrays import Array
from steelviz_solver.core.limits import MAX_TERRAIN_POINTS
from steelviz_solver.core.rotations import as_tuple
from steelviz_solver.importers.mjcf.compiling import Compiled
from steelviz_solver.importers.mjcf.height_fields import SHRUNK
from steelviz_solver.spec.data import Geom, HeightField, Mesh

_Type = mujoco.mjtGeom
# With how many of its sizes each has. MuJoCo's planes are endless, whatever size they are drawn at.
KINDS: dict[int, tuple[Any, int]] = {
    int(_Type.mjGEOM_PLANE): ("plane", 0),
    int(_Type.mjGEOM_SPHERE): ("sphere", 1),
    int(_Type.mjGEOM_CAPSULE): ("capsule", 2),
    int(_Type.mjGEOM_CYLINDER): ("cylinder", 2),
    int(_Type.mjGEOM_ELLIPSOID): ("ellipsoid", 3),
    int(_Type.mjGEOM_BOX): ("box", 3),
    int(_Type.mjGEOM_MESH): ("mesh", 0),
    int(_Type.mjGEOM_HFIELD): ("heightfield", 3),
}
# These are always scenery, and their surfaces cannot move.
GROUNDS = (int(_Type.mjGEOM_PLANE), int(_Type.mjGEOM_HFIELD))


def pose_of(position: Array, wxyz: Array) -> Array:
    return np.concatenate([position, wxyz[1:], wxyz[:1]])


def is_fixed(model: Any, body: int) -> bool:
    """Whether it is the world, or welded to that."""
    return bool(model.body_weldid[body] == 0 and model.body_mocapid[model.body_rootid[body]] < 0)


class Geoms:
    def __init__(self, compiled: Compiled, notes: list[str]) -> None:
        self._compiled, self._model, self._notes = compiled, compiled.model, notes
        model, self._meshes = compiled.model, dict[int, Mesh]()
        self.collides = (model.geom_contype | model.geom_conaffinity) != 0
        self.collides[model.pair_geom1] = self.collides[model.pair_geom2] = True

    def worth_keeping(self, body: int) -> list[int]:
        """The colliders, since contact is what we study; or, where there are none, what is visible."""
        model, known = self._model, []
        for index in range(model.body_geomadr[body], model.body_geomadr[body] + model.body_geomnum[body]):
            if model.geom_type[index] in KINDS and not self._is_lost_terrain(index):
                known.append(index)
            elif self.collides[index]:
                kind = _Type(model.geom_type[index]).name.removeprefix("mjGEOM_").lower()
                why = f"; terrain must be fixed and have at most {MAX_TERRAIN_POINTS:,} heights" * (kind == "hfield")
                name, line = shown(model.geom(index).name or kind), self._compiled.line_of("geoms", index)
                self._notes.append(f"not honoured: the {kind} shape {name} ({line}), which was left out{why}.")
        return [each for each in known if self.collides[each]] or [each for each in known if model.geom_rgba[each, 3]]

    def geom(self, index: int) -> Geom:
        model = self._model
        kind, sizes = KINDS[model.geom_type[index]]
        size = model.hfield_size[model.geom_dataid[index], :3] if kind == "heightfield" else model.geom_size[index]
        twist = model.geom_surfacevel[index] * (self.collides[index] and model.geom_type[index] not in GROUNDS)
        return Geom(
            name=model.geom(index).name or None,
            kind=kind,
            size=(1, 1, 1) if kind == "mesh" else as_tuple(size * (np.arange(3) < sizes)),
            pose=as_tuple(pose_of(model.geom_pos[index], model.geom_quat[index])),
            mesh=self._mesh(model.geom_dataid[index]) if kind == "mesh" else None,
            heights=self._heights(model.geom_dataid[index]) if kind == "heightfield" else None,
            density=0,
            friction=float(model.geom_friction[index, 0]),
            priority=int(model.geom_priority[index]),
            frictionless=bool(model.geom_condim[index] == 1),
            contact_gap=float(model.geom_gap[index]) if model.geom_gap[index] > 0 else None,
            margin=max(0.0, float(model.geom_margin[index])),
            collides=bool(self.collides[index]),
            surface_velocity=as_tuple(twist[:3] + 0),
            surface_spin=as_tuple(twist[3:] + 0),
        )

    def _is_lost_terrain(self, index: int) -> bool:
        model, field = self._model, self._model.geom_dataid[index]
        if model.geom_type[index] != int(_Type.mjGEOM_HFIELD):
            return False
        return not is_fixed(model, model.geom_bodyid[index]) or bool(model.hfield_size[field, 0] <= SHRUNK)

    def _heights(self, index: int) -> HeightField:
        model, columns = self._model, int(self._model.hfield_ncol[index])
        values = model.hfield_data[model.hfield_adr[index] :][: model.hfield_nrow[index] * columns]
        return HeightField(columns=columns, values=values.copy())

    def _mesh(self, index: int) -> Mesh:
        if index not in self._meshes:
            model = self._model
            self._meshes[index] = Mesh(
                vertices=model.mesh_vert[model.mesh_vertadr[index] :][: model.mesh_vertnum[index]].copy(),
                faces=model.mesh_face[model.mesh_faceadr[index] :][: model.mesh_facenum[index]].copy(),
            )
        return self._meshes[index]
