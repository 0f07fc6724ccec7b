"""A URDF's links: their shapes and their inertials."""

from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element

import numpy as np

from steelviz_replay.errors import shown
from steelviz_solver.core.arrays import Array
from steelviz_solver.core.errors import SceneError
from steelviz_solver.core.rotations import IDENTITY_QUAT, rotate
from steelviz_solver.engines.common.inertia import solid_inertial
from steelviz_solver.importers.urdf.files import Files
from steelviz_solver.importers.urdf.tree import Tree
from steelviz_solver.importers.xml_files import Numbers, XmlDocument
from steelviz_solver.spec.data import Body, Geom, Inertial, Mesh
from steelviz_solver.spec.measures import inertial_of, with_mass_times
from steelviz_solver.spec.mesh_files import read_mesh

_LENGTH, _LENGTHS = Numbers(1, low=0, high=1e6), Numbers(3, low=0, high=1e6)
_MASS, _MOMENT = Numbers(1, low=0, high=1e12), Numbers(1)


def size_of(document: XmlDocument, shape: Element) -> tuple[float, ...] | None:
    """As a scene has it, or None for an unknown kind of shape."""

    def half(key: str, wanted: Numbers = _LENGTH) -> list[float]:
        return [each / 2 for each in document.numbers(shape, key, wanted) or [1.0] * wanted.fewest]

    if shape.tag == "mesh":
        return 1.0, 1.0, 1.0
    if shape.tag == "box":
        return tuple(half("size", _LENGTHS))
    if shape.tag == "sphere":
        return 2 * half("radius")[0], 0.0, 0.0
    if shape.tag in ("cylinder", "capsule"):
        return 2 * half("radius")[0], *half("height" if "height" in shape.attrib else "length"), 0.0
    return None


def not_drawn(link: str, error: SceneError) -> str:
    return f"the link {shown(link)} is not drawn. {error}"


class LinkReader:
    def __init__(self, document: XmlDocument, tree: Tree, files: Files, notes: list[str]) -> None:
        self._document, self._tree, self._files, self._notes = document, tree, files, notes
        self._solid = {tree.welds[name] for name, link in tree.links.items() if link.find("collision") is not None}
        self._read: dict[Path, tuple[Array, Array]] = {}
        self._meshes: dict[tuple[Path, tuple[float, ...]], Mesh] = {}

    def body(self, name: str, link: Element) -> Body:
        """At the origin. Welded links have their colliders for shapes, and only without any their visuals."""
        geoms: list[Geom] = []
        for part in link.findall("collision" if self._tree.welds[name] in self._solid else "visual"):
            try:
                geoms += filter(None, (self._geom(name, part, shape) for shape in part.findall("geometry/*")))
            except SceneError as error:
                if part.tag == "collision":
                    raise
                self._notes.append(not_drawn(name, error))
        body = Body(name=name, geoms=tuple(geoms))
        return body.but(inertial=self._inertial(link, body))

    def _geom(self, link: str, part: Element, shape: Element) -> Geom | None:
        kind: Any = shape.tag
        line = self._document.origins[shape][1]
        if (size := size_of(self._document, shape)) is None:
            self._notes.append(f"not honoured: the <{kind}> shape of {shown(link)} (line {line}), which was left out.")
            return None
        if not all(size[: {"sphere": 1, "capsule": 1, "cylinder": 2}.get(kind, 3)]):
            self._notes.append(f"the {kind} of {shown(link)} (line {line}) has a size of 0, so it was left out.")
            return None
        return Geom(
            name=part.get("name") or None,
            kind=kind,
            size=size,  # type: ignore[arg-type]
            pose=self._tree.origin_of(part),  # type: ignore[arg-type]
            mesh=self._mesh(shape) if kind == "mesh" else None,
            density=0,
            collides=part.tag == "collision",
        )

    def _mesh(self, element: Element) -> Mesh:
        scale, path = self._files.scale_of(element), self._files.named_by(element)
        if (path, scale) not in self._meshes:
            if path not in self._read:
                self._read[path] = read_mesh(path, self._document.place_of(element))
            vertices, faces = self._read[path]
            outward = faces[:, ::-1] if np.prod(scale) < 0 else faces
            self._meshes[path, scale] = Mesh(vertices=(vertices * scale).astype(np.float32), faces=outward)
        return self._meshes[path, scale]

    def _inertial(self, link: Element, body: Body) -> Inertial | None:
        inertial, weight = link.find("inertial"), link.find("inertial/mass")
        if inertial is None or weight is None:
            return None
        (mass,), pose = self._document.numbers(weight, "value", _MASS) or [0.0], self._tree.origin_of(inertial)
        if (moments := inertial.find("inertia")) is None:
            solid = solid_inertial(body)
            spread = solid and with_mass_times(body.but(inertial=solid), mass / solid.mass).inertial
            return inertial_of(mass, pose[:3], spread.inertia if spread else np.zeros((3, 3)))
        xx, yy, zz, xy, xz, yz = (
            (self._document.numbers(moments, key, _MOMENT) or [0.0])[0]
            for key in ("ixx", "iyy", "izz", "ixy", "ixz", "iyz")
        )
        inertia = np.array([[xx, xy, xz], [xy, yy, yz], [xz, yz, zz]])
        if pose[3:] != IDENTITY_QUAT:
            axes = rotate(pose[3:], np.eye(3))
            inertia = axes.T @ inertia @ axes
        return inertial_of(mass, pose[:3], inertia)
