"""Finding the files of ROS packages, with or without ROS."""

import os
from pathlib import Path

SCHEMES = ("package://", "model://")


def package_paths(uri: str, folder: Path) -> tuple[str, list[Path]]:
    """For `package://name/inside`, as a file in `folder` says it: `inside`, and where the package may be."""
    package, _, inside = uri.partition("://")[2].lstrip("/").partition("/")
    around = [folder.absolute(), *folder.absolute().parents]
    roots = [*around, *_listed_in("ROS_PACKAGE_PATH"), *(root / "share" for root in _listed_in("AMENT_PREFIX_PATH"))]
    # A download is often renamed, so then come the packages that hold the file, and the two folders around it.
    holders = [each for each in around if os.path.isfile(each / "package.xml")]  # noqa: PTH113 (It never raises.)
    return inside.lstrip("/"), [*(root / package for root in roots), *holders, *around[:2]]


def _listed_in(variable: str) -> list[Path]:
    return [Path(folder) for folder in os.environ.get(variable, "").split(os.pathsep) if folder]
