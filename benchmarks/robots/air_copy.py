"""The copy of an MJCF file that the air test runs in both engines.

It is edited as XML, since MuJoCo's own writer would resolve the very defaults and options that are under test.
"""

from collections.abc import Iterator
from pathlib import Path
from typing import Any
from xml.etree import ElementTree
from xml.etree.ElementTree import Element, SubElement

import mujoco
import numpy as np

from benchmarks.robots.air_inputs import DT, seeded_inputs
from benchmarks.robots.reference import compiled, has_mechanism

_ASSET_FOLDERS = {"mesh": "meshdir", "hfield": "meshdir", "skin": "meshdir", "texture": "texturedir"}


def write_air_copy(source: Path, copy: Path) -> Any:
    """Returns MuJoCo's model of the copy."""
    root = _standalone(source.absolute())
    for tag in ("keyframe", "sensor"):
        root[:] = [section for section in root if section.tag != tag]
    _name_everything(root)
    option = SubElement(root, "option", timestep=str(DT), density="0", viscosity="0")
    SubElement(option, "flag", contact="disable", limit="disable", frictionloss="disable")

    def written() -> Any:
        ElementTree.ElementTree(root).write(copy, encoding="utf-8")
        return compiled(copy)

    if _hold_bases(root, model := written()):
        model = written()
    inputs = dict(zip(("qpos", "ctrl"), seeded_inputs(model), strict=True))
    key = {name: " ".join(map(repr, values.tolist())) for name, values in inputs.items() if len(values)}
    SubElement(SubElement(root, "keyframe"), "key", key, name="air")
    return written()


def _standalone(source: Path) -> Element:
    """With its includes pasted in, and its assets named by absolute paths."""
    origins: dict[Element, Path] = {}

    def parsed(path: Path) -> Element:
        root = ElementTree.fromstring(path.read_bytes().strip())
        origins.update(dict.fromkeys(root.iter(), path.parent))
        for parent in list(root.iter()):
            parent[:] = [pasted for child in parent for pasted in expanded(child)]
        return root

    def expanded(element: Element) -> Iterator[Element]:
        yield from parsed(located(element, "file")) if element.tag == "include" else [element]

    def located(element: Element, key: str, subfolder: str = "") -> Path:
        folders = (source.parent / subfolder, origins[element] / subfolder, origins[element])
        tried = [folder / element.attrib[key].replace("\\", "/") for folder in folders]
        return next(filter(Path.is_file, tried), tried[0])

    root = parsed(source)
    compiler = {key: value for element in root.findall("compiler") for key, value in element.items()}
    for asset in root.findall("asset/*"):
        subfolder = compiler.get(_ASSET_FOLDERS.get(asset.tag, ""), compiler.get("assetdir", ""))
        for key in (key for key in asset.attrib if key.startswith("file")):
            if compiler.get("strippath") == "true":
                asset.set(key, Path(asset.attrib[key]).name)
            asset.set(key, str(located(asset, key, subfolder if asset.tag in _ASSET_FOLDERS else "")))
    SubElement(root, "compiler", strippath="false")
    return root


def _name_everything(root: Element) -> None:
    parts = (each for world in root.findall("worldbody") for each in world.iter())
    for number, element in enumerate(each for each in parts if each.tag in ("body", "joint", "freejoint")):
        element.set("name", element.get("name") or f"unnamed_{element.tag}_{number}")


def _hold_bases(root: Element, model: Any) -> bool:
    """Loose objects are held too, since their fall would widen the tolerance. Returns whether anything was free."""
    free = {model.joint(joint).name for joint in np.flatnonzero(model.jnt_type == mujoco.mjtJoint.mjJNT_FREE)}
    if not (free and has_mechanism(model)):
        return False
    for body in root.iter("body"):
        body[:] = [each for each in body if not (each.tag in ("joint", "freejoint") and each.get("name") in free)]
    return True
