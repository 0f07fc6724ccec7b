"""The files in the wheels, and in Newton's own assets, that may describe a robot."""

import fnmatch
import importlib.util
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from xml.etree import ElementTree

from benchmarks.robots.wheels import PINS, unpacked

_FORMATS = {"mujoco": "MJCF", "robot": "URDF"}
# Newton's other USD files are meshes, cloth and sand.
_USD_ROBOTS = ("ant.usda", "cartpole.usda", "humanoid.usda")
# Whole robots, unlike the other files that MuJoCo refuses. They must run, but have no reference for the air test.
REFUSED_BY_MUJOCO = ("/nv_humanoid.xml", "/robotiq_gripper_85.xml", "/xarm7_gripper.xml")


@dataclass(frozen=True)
class RobotFile:
    name: str  # The package, and the path within it.
    path: Path
    format: str


def robot_files(patterns: Iterable[str] = ("*",)) -> list[RobotFile]:
    """A pattern is a file's path, or a glob for any part of a name. A file that repeats an earlier one is left out."""
    patterns = list(patterns)
    found = [RobotFile(each, Path(each), format_of(Path(each))) for each in patterns if Path(each).is_file()]
    globs = [f"*{each}*" for each in patterns if not Path(each).is_file()]
    for package in (*PINS, "newton") if globs else ():
        found += [file for file in _files_of(package) if any(fnmatch.fnmatch(file.name, glob) for glob in globs)]
    by_content: dict[bytes, RobotFile] = {}
    for file in (file for file in found if file.format):
        by_content.setdefault(file.path.read_bytes(), file)
    return list(by_content.values())


def robot_path(package: str, ending: str) -> Path:
    """The one file of a package whose path ends so."""
    (path,) = _folder_of(package).rglob(ending)
    return path


def _folder_of(package: str) -> Path:
    if package != "newton":
        return unpacked(package)
    spec = importlib.util.find_spec(package)
    assert spec is not None
    return Path(str(spec.origin)).parent / "examples" / "assets"


def _files_of(package: str) -> list[RobotFile]:
    folder = _folder_of(package)
    paths = (path for path in folder.rglob("*") if path.suffix in (".xml", ".urdf") or path.name in _USD_ROBOTS)
    return [RobotFile(_name_of(package, path.relative_to(folder)), path, format_of(path)) for path in sorted(paths)]


def _name_of(package: str, path: Path) -> str:
    inner = path.as_posix().removeprefix("cmeel.prefix/share/example-robot-data/robots/").removeprefix(f"{package}/")
    return f"{package}/{inner}"


def format_of(path: Path) -> str:
    """Empty for any other XML."""
    if path.suffix.startswith(".usd"):
        return "USD"
    try:
        return _FORMATS.get(ElementTree.fromstring(path.read_bytes().strip()).tag, "")
    except ElementTree.ParseError:
        return ""
