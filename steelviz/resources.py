"""Where the lessons, their robots, the manual and the bundled player are, in a wheel and in a checkout."""

from pathlib import Path

from steelviz_replay.errors import SteelvizError, shown

_PACKAGE = Path(__file__).parent
_DATA = _PACKAGE / "_data" if (_PACKAGE / "_data").is_dir() else _PACKAGE.parent

TUTORIALS = _DATA / "tutorials"
MANUAL = _DATA / "site"


def bundled(name: str) -> Path:
    """A file or folder that the player's build makes."""
    path = _PACKAGE / "player" / "static" / name
    if not path.exists():
        raise SteelvizError(f"The player's {name} has not been built. Run `pip install -e .` in the checkout.")
    return path


def example_robot(name: str) -> Path:
    """The MJCF file of one of the lessons' robots, for `Scene.add_robot`: "arm", "quadruped" or "rover"."""
    files = {path.stem: path for path in sorted((_PACKAGE / "robots").glob("*.xml"))}
    if name not in files:
        raise SteelvizError(f"There is no example robot {shown(name)}. There are {', '.join(files)}.")
    return files[name]
