"""Changing the values in a settings file that a person may have written, without losing what else it says."""

import contextlib
import json
from collections.abc import Mapping
from typing import Any

import tomlkit

from steelviz_replay.files import PathLike, expanded, read_bytes, read_text
from steelviz_solver.core.errors import SettingsError
from steelviz_solver.settings.files import MAX_MEGABYTES, names_toml, read_tree


def updated_text(path: PathLike, values: Mapping[str, Any]) -> str:
    """The text of a file that has exactly `values`. Comments stay, and a setting that must go becomes one."""
    is_toml, exists = names_toml(path), expanded(path).is_file()
    old = read_text(path, max_megabytes=MAX_MEGABYTES) if exists else ""
    text = _updated_toml(path, old, values) if is_toml else _updated_json(old, values)
    is_from_windows = exists and b"\r" in read_bytes(path, max_megabytes=MAX_MEGABYTES)
    return text.replace("\n", "\r\n") if is_from_windows else text


def _updated_json(old: str, values: Mapping[str, Any]) -> str:
    kept = {}
    with contextlib.suppress(ValueError, RecursionError, KeyError, TypeError):
        kept["$schema"] = json.loads(old)["$schema"]
    return json.dumps(kept | dict(values), indent=2) + "\n"


def _updated_toml(path: PathLike, old: str, values: Mapping[str, Any]) -> str:
    try:
        if old:
            read_tree(path)  # It has the limits that a parser needs.
        document = tomlkit.parse(old.replace("\N{NO-BREAK SPACE}", " ") + "\n" * (old[-1:] not in "\n"))
    except (SettingsError, tomlkit.exceptions.TOMLKitError):
        return _as_comment(old) + tomlkit.dumps(dict(values))
    removed = _update(document, values)
    return tomlkit.dumps(document) + ("\n# No longer set:\n" + _as_comment(removed) if removed else "")


def _update(table: Any, values: Mapping[str, Any]) -> str:
    """Returns the text of what it removed."""
    written = {key.strip().lower(): key for key in table}
    removed = ""
    for key, value in values.items():
        name = written.pop(key.lower(), key)
        present = table.get(name)
        if isinstance(value, Mapping) and isinstance(present, Mapping):
            removed += _update(present, value)
        elif not _says(present, value):
            table[name] = value
    for name in written.values():
        removed += tomlkit.dumps({name: table.item(name) if hasattr(table, "item") else table[name]})
        del table[name]
    return removed


def _says(present: Any, value: Any) -> bool:
    """A value that stays keeps its spelling, such as 1e-3."""
    same_kind = isinstance(present, bool) == isinstance(value, bool)
    return same_kind and bool(present == (list(value) if isinstance(value, tuple) else value))


def _as_comment(text: str) -> str:
    lines = text.strip("\n").split("\n") if text.strip() else []
    return "".join(f"{line}\n" if line.lstrip().startswith("#") or not line else f"# {line}\n" for line in lines)
