"""The textures of a document's materials. MuJoCo never gets them, since it would read them all at once."""

from dataclasses import replace
from pathlib import Path
from xml.etree.ElementTree import Element

import numpy as np

from steelviz_replay.looks import Picture
from steelviz_solver.core.arrays import Array
from steelviz_solver.spec.mesh_finishes import picture_at

# By material: its texture's file, or the mean colour of one that MuJoCo would make itself.
Textures = dict[Element | None, Picture | Array]


def textures_of(root: Element, files: dict[Element, Path]) -> Textures:
    named = {each.get("name"): each for each in root.findall("asset/texture[@name]")}
    found: Textures = {}
    for material in root.findall("asset/material"):
        layers = [each.get("texture") for each in material.findall("layer") if each.get("role") in ("rgb", "rgba")]
        texture = named.get(layers[0] if layers else material.get("texture"))
        if texture in files:
            found[material] = _laid_out(picture_at(files[texture]), texture)
        elif texture is not None and texture.get("builtin") in ("flat", "checker", "gradient"):
            first, second = _color(texture, "rgb1", 0.8), _color(texture, "rgb2", 0.5)
            found[material] = first if texture.get("builtin") == "flat" else (first + second) / 2
    return found


def _laid_out(picture: Picture, texture: Element) -> Picture:
    """A cube's picture may be a grid, in which a letter marks the place of each side."""
    layout, counts = texture.get("gridlayout", ""), texture.get("gridsize", "").split()
    if not (set("RLUDFB") <= set(layout) and len(counts) == 2 and counts[1].isdecimal() and len(counts[1]) < 3):
        return picture
    columns = max(1, int(counts[1]))
    rows = max(1, len(layout) // columns)
    places = (divmod(layout.index(side), columns) for side in "RLUDFB")
    return replace(picture, sides=tuple((at / columns, row / rows, 1 / columns, 1 / rows) for row, at in places))


def _color(texture: Element, key: str, default: float) -> Array:
    try:
        return np.array(texture.attrib[key].split(), float).reshape(3)
    except (KeyError, ValueError):
        return np.full(3, default)
