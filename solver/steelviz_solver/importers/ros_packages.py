"""Finding the files of ROS packages, with or without ROS."""

import os
from pathlib import Path

from steelviz_solver.core.file_names import located, with_slashes

SCHEMES = ("package://", "model://")


def is_package_uri(name: str) -> bool:
    return with_slashes(name).lower().startswith(SCHEMES)


def split_uri(uri: str) -> tuple[str, str]:
    """`package://name/inside` as the name and what is inside."""
    package, _, inside = with_slashes(uri).partition("://")[2].lstrip("/").partition("/")
    return package, inside.lstrip("/")


def package_folders(package: str, folder: Path) -> list[Path]:
    """The folders that may be the package which a file in `folder` names, with the likeliest first."""
    around = [folder.absolute(), *folder.absolute().parents]
    roots = [*around, *_listed_in("ROS_PACKAGE_PATH"), *(root / "share" for root in _listed_in("AMENT_PREFIX_PATH"))]
    named = [found for root in roots if (found := located([root], package, is_folder=True))]
    # A download is often renamed, so then come the packages that hold the file, and the two folders around it.
    holders = [each for each in around if os.path.isfile(each / "package.xml")]  # noqa: PTH113
    return [*named, *holders, *around[1::-1]]


def _listed_in(variable: str) -> list[Path]:
    return [Path(folder) for folder in os.environ.get(variable, "").split(os.pathsep) if folder]
