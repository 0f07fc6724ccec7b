"""Where the lessons, the manual and the bundled player are, in a wheel and in a checkout."""

from pathlib import Path

from steelviz_replay.errors import SteelvizError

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
