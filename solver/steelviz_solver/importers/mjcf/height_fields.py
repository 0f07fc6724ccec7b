"""Keeping MuJoCo from loading height fields that a scene could not hold."""

import struct
from pathlib import Path
from xml.etree.ElementTree import Element

from steelviz_solver.core.limits import MAX_TERRAIN_POINTS
from steelviz_solver.importers.xml_files import Numbers, XmlDocument

SHRUNK = 1e-9  # The half length [m] of one that was not loaded.
_SIDE = Numbers(1, low=0, high=5000)
_MOST_IN_A_FILE = 16 * MAX_TERRAIN_POINTS


def shrink(field: Element) -> None:
    """Its shapes are then left out, with a note."""
    field.attrib = {"name": field.get("name", ""), "nrow": "2", "ncol": "2", "size": f"{SHRUNK} {SHRUNK} 1 1"}


def shrink_oversized(document: XmlDocument, root: Element) -> None:
    total = 0
    for field in root.findall("asset/hfield"):
        rows, columns = (int((document.numbers(field, key, _SIDE) or [0])[0]) for key in ("nrow", "ncol"))
        points = _points_in(Path(field.attrib["file"])) if "file" in field.attrib else rows * columns
        if points > MAX_TERRAIN_POINTS or total + points > _MOST_IN_A_FILE:
            shrink(field)
        else:
            total += points


def _points_in(path: Path) -> int:
    """A PNG says its size in its header. MuJoCo's own format takes four bytes for each."""
    with path.open("rb") as file:
        header = file.read(24)
    if len(header) == 24 and header.startswith(b"\x89PNG"):
        width, height = struct.unpack(">II", header[16:])
        return int(width * height)
    return path.stat().st_size // 4 - 2
