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
from steelviz_solver.importers.ros_packages import SCHEMES, package_folders, split_uri
from steelviz_solver.importers.urdf.tree import Tree
from steelviz_solver.importers.xml_files import Numbers, XmlDocument, find_file
from steelviz_solver.spec.data import Body, Geom, Inertial, Mesh
from steelviz_solver.spec.measures import inertial_of, with_mass_times
from steelviz_solver.spec.mesh_files import read_mesh

_LENGTH, _LENGTHS = Numbers(1, low=0, high=1e6), Numbers(3, low=0, high=1e6)
_MASS, _MOMENT, _SCALE = Numbers(1, low=0, high=1e12), Numbers(1), Numbers(1, 3, low=-1e6, high=1e6)


class LinkReader:
    def __init__(self, document: XmlDocument, tree: Tree, notes: list[str]) -> None:
        self._document, self._tree, self._notes = document, tree, notes
        self._solid = {tree.welds[name] for name, link in tree.links.items() if link.find("collision") is not None}
        self._packages: dict[str, list[Path]] = {}
        self._files: dict[Path, tuple[Array, Array]] = {}
        self._meshes: dict[tuple[str, tuple[float, ...]], Mesh] = {}

    def body(self, name: str, link: Element) -> Body:
        """At the origin. Welded links are drawn by their colliders, and only without any by their visuals."""
        geoms: list[Geom] = []
        for part in link.findall("collision" if self._tree.welds[name] in self._solid else "visual"):
            try:
                geoms += filter(None, (self._geom(name, part, shape) for shape in part.findall("geometry/*")))
            except SceneError as error:
                if part.tag == "collision":
                    raise
                self._notes.append(f"the link {shown(name)} is not drawn. {error}")
        body = Body(name=name, geoms=tuple(geoms))
        return body.but(inertial=self._inertial(link, body))

    def _geom(self, link: str, part: Element, shape: Element) -> Geom | None:
        def half(key: str, wanted: Numbers = _LENGTH) -> list[float]:
            return [each / 2 for each in self._document.numbers(shape, key, wanted) or [1.0] * wanted.fewest]

        kind: Any = shape.tag
        line = self._document.origins[shape][1]
        if kind == "mesh":
            size = [1.0] * 3
        elif kind == "box":
            size = half("size", _LENGTHS)
        elif kind == "sphere":
            size = [2 * half("radius")[0]]
        elif kind in ("cylinder", "capsule"):
            size = [2 * half("radius")[0], *half("height" if "height" in shape.attrib else "length")]
        else:
            self._notes.append(f"not honoured: the <{kind}> shape of {shown(link)} (line {line}), which was left out.")
            return None
        if not all(size[:1] if kind == "capsule" else size):
            self._notes.append(f"the {kind} of {shown(link)} (line {line}) has a size of 0, so it was left out.")
            return None
        return Geom(
            name=part.get("name") or None,
            kind=kind,
            size=(*size, 0.0, 0.0)[:3],  # type: ignore[arg-type]
            pose=self._tree.origin_of(part),  # type: ignore[arg-type]
            mesh=self._mesh(shape) if kind == "mesh" else None,
            density=0,
            collides=part.tag == "collision",
        )

    def _mesh(self, element: Element) -> Mesh:
        document, name = self._document, element.get("filename", "").strip().removeprefix("file://")
        scale = (document.numbers(element, "scale", _SCALE) if element.get("scale") else None) or [1.0]
        if len(scale) == 2 or not all(scale):
            raise SceneError(
                f"{document.place_of(element)}: scale={shown(element.get('scale'))} must be 3 numbers, not 0."
            )
        if (key := (name, tuple(scale))) not in self._meshes:
            if (path := self._find(element, name)) not in self._files:
                self._files[path] = read_mesh(path, document.place_of(element))
            vertices, faces = self._files[path]
            outward = faces[:, ::-1] if np.prod(scale) < 0 else faces
            self._meshes[key] = Mesh(vertices=(vertices * scale).astype(np.float32), faces=outward)
        return self._meshes[key]

    def _find(self, element: Element, name: str) -> Path:
        document = self._document
        if name.startswith(SCHEMES):
            package, inside = split_uri(name)
            if package not in self._packages:
                self._packages[package] = package_folders(package, document.folder)
            try:
                return find_file(document, element, inside, self._packages[package])
            except SceneError as error:
                raise SceneError(f"{error} A package is also sought in the folders of $ROS_PACKAGE_PATH.") from None
        if "://" in name:
            raise SceneError(
                f"{document.place_of(element)}: {shown(name)} is not downloaded. Save it, and give its path."
            )
        return find_file(document, element, name, [document.folder])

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
