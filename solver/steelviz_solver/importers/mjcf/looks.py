"""What MuJoCo's viewer shows of a compiled model, as the looks of a scene's bodies."""

import functools
from dataclasses import replace

import mujoco
import numpy as np

from steelviz_replay.format import ShapeType
from steelviz_replay.looks import Finish, Look, MeshInMemory, Picture, color_of, opacity_of
from steelviz_replay.visual_assets import Triangles
from steelviz_solver.core.rotations import as_tuple
from steelviz_solver.importers.looks import give_looks, scenery_looks
from steelviz_solver.importers.mjcf.geoms import GROUNDS, KINDS, pose_of
from steelviz_solver.importers.mjcf.tree import Tree

_MESH = int(mujoco.mjtGeom.mjGEOM_MESH)
_SHOWN_GROUPS = 3  # The viewer starts with groups 0 to 2.
_NO_COLOR = (0.5, 0.5, 0.5, 1.0)


def add_looks(tree: Tree) -> None:
    """A file of plain grey colliders gets none, and so is drawn in its variant's colour."""
    model, reader = tree.model, _Reader(tree)
    collides = (model.geom_contype | model.geom_conaffinity) != 0
    is_solid = np.isin(model.geom_type, list(KINDS)) & ~np.isin(model.geom_type, GROUNDS)
    is_seen = is_solid & (model.geom_group < _SHOWN_GROUPS) & (reader.rgba[:, 3] > 0)
    # Some files leave their colliders in group 0, and count on their users to switch that off.
    is_skin = is_seen & ~collides & (model.geom_group > 0)
    if (is_skin & (model.geom_type == _MESH)).any():
        is_seen &= ~(collides & (model.geom_group == 0) & np.isin(model.geom_bodyid, model.geom_bodyid[is_skin]))
    is_plain = collides & ~reader.is_colored & (model.geom_type != _MESH)
    if not (is_seen & ~is_plain).any():
        return
    looks: dict[str, list[Look]] = {}
    for geom in np.flatnonzero(is_seen & (model.geom_bodyid > 0)).tolist():
        looks.setdefault(tree.bodies[model.geom_bodyid[geom]] or "", []).append(reader.look(geom))
    of_world = np.flatnonzero(model.geom_bodyid == 0).tolist()
    loose = [reader.look(geom) for geom in of_world if is_seen[geom] and geom not in tree.geoms]
    own = {
        tree.geoms[geom][0]: reader.look(geom) if is_seen[geom] else None
        for geom in of_world
        if geom in tree.geoms and (loose or not (is_seen[geom] and is_plain[geom]))
    }
    give_looks(tree.contents, {**looks, **scenery_looks(tree.contents, own, loose)})


class _Reader:
    def __init__(self, tree: Tree) -> None:
        self._compiled, self._model, model = tree.compiled, tree.model, tree.model
        has_own, has_material = (model.geom_rgba != _NO_COLOR).any(axis=1), model.geom_matid >= 0
        self.rgba, self.is_colored = np.array(model.geom_rgba), has_own | has_material
        self.rgba[has_material & ~has_own] = model.mat_rgba[model.geom_matid[has_material & ~has_own]]
        self._mesh = functools.cache(self._read_mesh)

    def look(self, geom: int) -> Look:
        model = self._model
        kind, sizes = KINDS[model.geom_type[geom]]
        return Look(
            kind=int(ShapeType[kind.upper()]),
            size=(1.0, 1.0, 1.0) if kind == "mesh" else as_tuple(model.geom_size[geom] * (np.arange(3) < sizes)),
            pose=as_tuple(pose_of(model.geom_pos[geom], model.geom_quat[geom])),
            finish=self._finish(geom),
            mesh=self._mesh(int(model.geom_dataid[geom])) if kind == "mesh" else None,
        )

    def _finish(self, geom: int) -> Finish:
        model, rgba, material = self._model, self.rgba[geom], int(self._model.geom_matid[geom])
        finish = Finish(color_of(rgba) if self.is_colored[geom] else None, opacity_of(rgba[3]))
        if material < 0:
            return finish
        roughness, metalness = (
            round(min(1.0, float(each[material])), 3) if each[material] >= 0 else None
            for each in (model.mat_roughness, model.mat_metallic)
        )
        finish = replace(finish, roughness=roughness, metalness=metalness)
        texture = self._compiled.textures.get(self._compiled.element_of("materials", material))
        if isinstance(texture, Picture):
            return replace(finish, texture=texture)
        return finish if texture is None else replace(finish, color=color_of(rgba[:3] * texture))

    def _read_mesh(self, index: int) -> MeshInMemory:
        model = self._model
        faces = slice(model.mesh_faceadr[index], model.mesh_faceadr[index] + model.mesh_facenum[index])
        vertices = model.mesh_vert[model.mesh_vertadr[index] :][: model.mesh_vertnum[index]].copy()
        if (start := model.mesh_texcoordadr[index]) < 0:
            return MeshInMemory(Triangles(vertices, model.mesh_face[faces].copy()))
        uv = model.mesh_texcoord[start:][: model.mesh_texcoordnum[index]] * (1, -1) + (0, 1)  # MuJoCo's v runs down.
        return MeshInMemory(
            Triangles(vertices, model.mesh_face[faces].copy(), uv), model.mesh_facetexcoord[faces].copy()
        )
