"""Making a document ready for MuJoCo: its files found, its parts named, and what is never read taken out."""

import re
from collections.abc import Iterable
from pathlib import Path
from xml.etree.ElementTree import Element, SubElement

from steelviz_replay.errors import shown
from steelviz_solver.core.errors import SceneError
from steelviz_solver.core.file_names import joined, near_match
from steelviz_solver.core.names import unused
from steelviz_solver.importers.mjcf.height_fields import shrink, shrink_oversized
from steelviz_solver.importers.mjcf.textures import Textures, textures_of
from steelviz_solver.importers.xml_files import XmlDocument, find_file, read_attached

# None of these moves a rigid body, and several can ask for any amount of memory.
_UNREAD = {"sensor", "custom", "visual", "statistic", "size", "texture", "layer", "skin", "light", "lengthrange"}
_UNREAD |= {"deformable", "flexcomp"}


def prepare(document: XmlDocument, notes: list[str], textures: Textures) -> dict[Element, SceneError]:
    """Gives, by mesh, the error for a file that is missing. That matters only if a collider has the mesh.

    It fills `textures`.
    """
    missing: dict[Element, SceneError] = {}
    waiting = [(document.root, document.folder)]
    while waiting:
        root, folder = waiting.pop()
        textures |= textures_of(root, _locate_assets(document, root, folder, missing, notes))
        for model in root.findall("asset/model[@file]"):
            try:
                path = find_file(document, model, model.attrib["file"], [folder])
            except SceneError:
                continue  # MuJoCo's own error then leads to a repair.
            model.set("file", f"attached_{len(document.attached)}.xml")
            waiting.append((read_attached(document, model, path), path.parent))
        _name_parts(root)
        _strip(document, root)
    return missing


def remove(root: Element, unwanted: Iterable[Element]) -> None:
    gone = set(unwanted)
    for parent in root.iter():
        parent[:] = [child for child in parent if child not in gone]


def set_compiler(document: XmlDocument, root: Element, **attributes: str) -> Element:
    """A last <compiler> overrules those before it."""
    compiler = SubElement(root, "compiler", attributes)
    document.origins[compiler] = document.origins[root]
    return compiler


def _locate_assets(
    document: XmlDocument, root: Element, folder: Path, missing: dict[Element, SceneError], notes: list[str]
) -> dict[Element, Path]:
    """MuJoCo gets text, so each file's name must be absolute. Gives those that were found."""
    found: dict[Element, Path] = {}
    compiler = {key: value for element in root.findall("compiler") for key, value in element.items()}
    for asset in [
        *root.findall("asset/mesh[@file]"),
        *root.findall("asset/texture[@file]"),
        *root.findall("asset/hfield[@file]"),
    ]:
        subfolder = compiler.get("texturedir" if asset.tag == "texture" else "meshdir", compiler.get("assetdir", ""))
        base = re.split(r"[/\\]", asset.attrib["file"])[-1]
        name = base if compiler.get("strippath") == "true" else asset.attrib["file"]
        asset.set("name", asset.get("name") or Path(base).stem)
        try:
            found[asset] = find_file(document, asset, name, [folder], subfolder)
            asset.set("file", str(found[asset]))
        except SceneError as error:
            if asset.tag == "mesh":
                missing[asset] = error
            elif asset.tag == "hfield":
                notes.append(f"MuJoCo refuses this file, as {shown(name)} is missing ({document.line_of(asset)}).")
                shrink(asset)
            elif not any("the texture" in note for note in notes):
                place, hint = document.line_of(asset), near_match([folder], joined(subfolder, name))
                notes.append(f"MuJoCo refuses this file, as the texture {shown(name)} is missing ({place}).{hint}")
    remove(root, missing)
    for element in root.findall("compiler"):
        # Bodies that MuJoCo fused would lose their names, and their readings with them.
        for key in ("meshdir", "texturedir", "assetdir", "strippath", "fusestatic"):
            element.attrib.pop(key, None)
    return found


def _strip(document: XmlDocument, root: Element) -> None:
    remove(root, (element for element in root.iter() if element.tag in _UNREAD))
    for material in root.iter("material"):
        material.attrib.pop("texture", None)
    shrink_oversized(document, root)
    # Muscles are not run, and MuJoCo would simulate each to find its range.
    document.origins[SubElement(set_compiler(document, root), "lengthrange", mode="none")] = document.origins[root]


def _name_parts(root: Element) -> None:
    taken = {tag: {element.get("name") for element in root.iter(tag)} for tag in ("body", "joint")}

    def name(element: Element, wanted: str) -> str:
        if not element.get("name"):
            element.set("name", unused(wanted, taken[element.tag]))
            taken[element.tag].add(element.get("name"))
        return element.attrib["name"]

    def name_below(parent: Element, parent_name: str) -> None:
        for place, child in enumerate(parent):
            if child.tag in ("frame", "replicate"):
                name_below(child, parent_name)
            elif child.tag == "body":
                own = name(child, f"{parent_name.rpartition('/')[2]}_{place}")
                for number, joint in enumerate(child.findall("joint")):
                    name(joint, f"{own}_joint" + (f"_{number}" if number else ""))
                name_below(child, own)

    for world in root.findall("worldbody"):
        name_below(world, "body")
