"""YAML as Python programs dump it. Its Python tags are never constructed, since that would run code."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

from steelviz_replay.errors import shown
from steelviz_replay.files import PathLike, read_text
from steelviz_solver.core.errors import SettingsError

MAX_MEGABYTES = 2
MAX_VALUES = 200_000  # With every alias written out.
_STANDARD = "tag:yaml.org,2002:"
_SCALARS = {f"{_STANDARD}{name}" for name in ("null", "bool", "int", "float", "str")}
_SEQUENCES = {f"{_STANDARD}{name}" for name in ("seq", "python/tuple", "python/list")}


@dataclass(frozen=True, repr=False)
class Tagged:
    """In place of a Python object."""

    tag: str

    def __repr__(self) -> str:
        return self.tag.replace(_STANDARD, "!!")


def is_yaml(path: PathLike) -> bool:
    return Path(path).suffix.lower() in (".yaml", ".yml")


def read_yaml(path: PathLike) -> dict[str, Any]:
    text = read_text(path, max_megabytes=MAX_MEGABYTES).replace("\N{NO-BREAK SPACE}", " ")  # From a web page.
    try:
        reader = _Reader(text)
        root = reader.get_single_node()
        tree = root and reader.plain(root)
    except RecursionError:
        raise SettingsError(f"{path} is nested too deeply, or holds itself. Give the file as it was written.") from None
    except SettingsError as error:
        raise SettingsError(f"{path} {error}") from None
    except (yaml.YAMLError, ValueError, KeyError, IndexError) as error:  # The last three for "!!int x" and its like.
        mark = getattr(error, "problem_mark", None)
        problem = " ".join(str(getattr(error, "problem", None) or error).split())
        raise SettingsError(
            f"{path} is not valid YAML{f' at line {mark.line + 1}' if mark else ''}: {problem}. "
            "Write one `key: value` a line, and indent with spaces."
        ) from None
    if not isinstance(tree, dict):
        raise SettingsError(f"{path} must hold keys and values, as the params/env.yaml of an Isaac Lab run does.")
    return tree


def yaml_text(tree: dict[str, Any]) -> str:
    return str(yaml.safe_dump(tree, sort_keys=False, allow_unicode=True))


class _Reader(yaml.SafeLoader):  # type: ignore[misc]
    _values = 0

    def plain(self, node: Any) -> Any:
        self._values += 1
        if self._values > MAX_VALUES:
            raise SettingsError(f"has more than the limit of {MAX_VALUES:,} values. Give one task's configuration.")
        if isinstance(node, yaml.ScalarNode) and node.tag in _SCALARS:
            return self.construct_object(node)
        if isinstance(node, yaml.SequenceNode) and node.tag in _SEQUENCES:
            return [self.plain(item) for item in node.value]
        if isinstance(node, yaml.MappingNode) and node.tag == f"{_STANDARD}map":
            return self._mapping(node)
        return Tagged(node.tag)

    def _mapping(self, node: Any) -> dict[str, Any]:
        merged: dict[str, Any] = {}
        own: dict[str, Any] = {}
        for key, value in node.value:
            if key.tag == f"{_STANDARD}merge":
                parts = self.plain(value)
                for part in parts if isinstance(parts, list) else [parts]:
                    merged = (part if isinstance(part, dict) else {}) | merged
            elif isinstance(key, yaml.ScalarNode):
                if key.value in own:
                    raise SettingsError(f"sets {shown(key.value)} twice, at line {key.start_mark.line + 1}. Keep one.")
                own[key.value] = self.plain(value)
        return merged | own
