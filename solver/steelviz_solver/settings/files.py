"""Settings files: keys and values, in TOML or JSON."""

import json
import re
import tomllib
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import tomli_w

from steelviz_replay.errors import shown
from steelviz_replay.files import PathLike, read_text, write_atomically
from steelviz_replay.json_text import parse_json
from steelviz_solver.core.errors import SettingsError

MAX_MEGABYTES = 1
SECTION = "isaaclab"  # The one setting whose value is a section.
# tomllib's time and memory grow with the square of a dotted key's length.
_DOTS_A_LINE = 50


def read_values(path: PathLike) -> dict[str, Any]:
    """A flat file's values, by keys in lower case."""
    values = {key.lower(): value for key, value in read_tree(path).items()}
    for key, value in values.items():
        if isinstance(value, dict) and key != SECTION:
            raise SettingsError(f"{path} has a section {shown(key)}. Put every setting at the top level.")
    return values


def read_tree(path: PathLike) -> dict[str, Any]:
    """A file's values and sections, by keys as they are written."""
    is_toml = names_toml(path)
    text = read_text(path, max_megabytes=MAX_MEGABYTES).replace("\N{NO-BREAK SPACE}", " ")  # From a web page.
    if is_toml:
        return _without_repeats(_parse_toml(text, path).items(), path)
    values = parse_json(
        text,
        str(path),
        SettingsError,
        way_out='It should read like {"baumgarte": 0.1, "enable_sleeping": true}.',
        object_from_pairs=lambda pairs: _without_repeats(pairs, path),
    )
    if not isinstance(values, dict):
        raise SettingsError(f'{path} must hold one object of keys and values, like {{"baumgarte": 0.1}}.')
    values.pop("$schema", None)  # An editor's pointer to the schema, not a setting.
    return values


def write_values(path: PathLike, values: Mapping[str, Any]) -> Path:
    text = tomli_w.dumps(values) if names_toml(path) else json.dumps(values, indent=2) + "\n"
    return write_atomically(path, text)


def names_toml(path: PathLike) -> bool:
    suffix = Path(path).suffix.lower()
    if suffix not in (".toml", ".json"):
        hint = " For an Isaac Lab task, translate from or to 'isaaclab'." * (suffix in (".yaml", ".yml"))
        raise SettingsError(f"{path}: the name of a settings file must end in .toml or .json.{hint}")
    return suffix == ".toml"


def _parse_toml(text: str, path: PathLike) -> dict[str, Any]:
    too_deep = SettingsError(f"{path} is nested too deeply. Write one `key = value` a line.")
    if any(line.count(".") > _DOTS_A_LINE for line in text.split("\n") if not line.lstrip().startswith("#")):
        raise too_deep
    try:
        return tomllib.loads(text)
    except RecursionError:
        raise too_deep from None
    except ValueError as error:
        line = re.search(r"at line (\d+)", str(error))
        culprit = text.split("\n")[int(line[1]) - 1] if line else text.rstrip().rpartition("\n")[2]
        raise SettingsError(
            f"{path} is not valid TOML at {shown(culprit.strip())}: {error}. Write each key once, as "
            '`key = value`: decimals with a point, true and false in lower case, and "words" in quotes.'
        ) from None


def _without_repeats(pairs: Iterable[tuple[str, Any]], path: PathLike) -> dict[str, Any]:
    values: dict[str, Any] = {}
    seen = set()
    for written, value in pairs:
        key = written.strip()
        if key.lower() in seen:
            raise SettingsError(f"{path} sets {shown(key.lower())} twice. Keep one of them.")
        seen.add(key.lower())
        values[key] = value
    return values
