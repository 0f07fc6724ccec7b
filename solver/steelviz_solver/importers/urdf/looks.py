"""A URDF's <visual> elements, as the looks of its links."""

from dataclasses import replace
from xml.etree.ElementTree import Element

from steelviz_replay.format import ShapeType
from steelviz_replay.looks import Finish, Look, color_of, opacity_of
from steelviz_solver.core.errors import SceneError
from steelviz_solver.core.names import listed
from steelviz_solver.importers.looks import give_looks
from steelviz_solver.importers.urdf.files import Files
from steelviz_solver.importers.urdf.links import not_drawn, size_of
from steelviz_solver.importers.urdf.tree import Tree
from steelviz_solver.importers.xml_files import Numbers, XmlDocument
from steelviz_solver.spec.contents import Contents
from steelviz_solver.spec.data import Body
from steelviz_solver.spec.mesh_finishes import MeshFile, picture_at

_RGBA = Numbers(3, 4)


def add_looks(contents: Contents, document: XmlDocument, tree: Tree, files: Files) -> None:
    """A fault in a visual never stops an import: that link is drawn by its colliders."""
    materials = _Materials(document, files, contents.notes)
    looks: dict[str, list[Look]] = {}
    faults: dict[str, SceneError] = {}
    for name, link in tree.links.items():
        try:
            looks[name] = [
                Look(
                    int(ShapeType[shape.tag.upper()]),
                    files.scale_of(shape) if shape.tag == "mesh" else size,
                    tree.origin_of(part),
                    materials.finish(part.find("material")),
                    MeshFile(files.named_by(shape)) if shape.tag == "mesh" else None,
                )
                for part in link.findall("visual")
                for shape in part.findall("geometry/*")
                if (size := size_of(document, shape)) and size[0]
            ]
        except SceneError as error:
            faults[name] = error
    said = set(contents.notes)  # A link that has no colliders is not drawn at all.
    if unsaid := [name for name, error in faults.items() if not_drawn(name, error) not in said]:
        contents.notes.append(f"the colliders of {listed(unsaid)} are drawn in place of visuals. {faults[unsaid[0]]}")
    if any(_add_to_its_shapes(own, contents.bodies[name]) for name, own in looks.items()):
        give_looks(contents, looks, shown=faults)


def _add_to_its_shapes(looks: list[Look], body: Body) -> bool:
    shapes = {(ShapeType[geom.kind.upper()], geom.size, geom.pose) for geom in body.geoms}
    return any(
        look.mesh or look.finish != Finish() or (look.kind, look.size, look.pose) not in shapes for look in looks
    )


class _Materials:
    def __init__(self, document: XmlDocument, files: Files, notes: list[str]) -> None:
        self._document, self._files, self._notes = document, files, notes
        self._named: dict[str | None, Element] = {}
        for each in (*document.root.findall("material"), *document.root.findall("link/visual/material")):
            if len(each) and each.get("name"):
                self._named.setdefault(each.get("name"), each)

    def finish(self, material: Element | None) -> Finish:
        if material is None:
            return Finish()
        material, finish = material if len(material) else self._named.get(material.get("name"), material), Finish()
        try:
            color, texture = material.find("color"), material.find("texture[@filename]")
            if color is not None and (rgba := self._document.numbers(color, "rgba", _RGBA)):
                # Exporters often leave an alpha of 0 on what is opaque.
                finish = Finish(color_of(rgba), opacity_of([*rgba, 1.0][3] or 1.0))
            if texture is not None and texture.attrib["filename"]:
                finish = replace(finish, color=None, texture=picture_at(self._files.named_by(texture)))
        except SceneError as error:
            if (note := f"a material is left out. {error}") not in self._notes:
                self._notes.append(note)
        return finish
