"""Parsing JSON, with errors that say under which key the text breaks."""

import json
import math
import re
from collections.abc import Callable, Iterable
from typing import Any

from steelviz_replay.errors import SteelvizError

_TOKEN = re.compile(r'"(?:[^"\\]++|\\.)*+"?|[][{},:]')
_SURROGATE = re.compile(r"\\u[dD][89a-fA-F]")
# An escaped backslash, a whole pair of surrogates, or in the group half of a pair.
_ESCAPES = re.compile(r"\\\\|\\ud[89ab]\w\w\\ud[c-f]\w\w|(\\ud[89a-f][0-9a-f]{2})", re.IGNORECASE)
MAX_DEPTH = 32


def parse_json(
    text: str,
    source: str,
    error_type: type[SteelvizError],
    *,
    way_out: str,
    object_from_pairs: Callable[[list[tuple[str, Any]]], Any] | None = None,
) -> Any:
    """Parse `text`, or raise `error_type` with the place at fault and then `way_out`."""
    if _SURROGATE.search(text):  # Half a character, as from a file name in another encoding, cannot be printed.
        text = _ESCAPES.sub(lambda found: r"\ufffd" if found[1] else found[0], text)
    try:
        return json.loads(text, object_pairs_hook=object_from_pairs)
    except json.JSONDecodeError as error:
        problem = _describe(error)
    except RecursionError:
        problem = "is nested too deeply"
    except MemoryError:
        problem = "holds more than fits in memory"
    except SteelvizError:
        raise
    except ValueError:
        problem = "holds a number with too many digits"
    raise error_type(f"{source} {problem}. {way_out}")


def as_strict_json(value: Any, depth: int = 0) -> Any:
    """A value that is kept without being understood, so that it can be written again: what is not finite is null."""
    if depth > MAX_DEPTH:
        raise ValueError(f"is nested past the limit of {MAX_DEPTH}")
    if isinstance(value, dict):
        return {str(key): as_strict_json(item, depth + 1) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [as_strict_json(item, depth + 1) for item in value]
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    return value if isinstance(value, str | int | None) else str(value)


def key_path(parts: Iterable[str | int]) -> str:
    """Spell ("variants", 0, "poses") as variants[0].poses."""
    path = "".join(f"[{part}]" if isinstance(part, int) else f".{part[:70]}" for part in parts).lstrip(".")
    return path if len(path) <= 300 else f"{path[:300]}…"


def _describe(error: json.JSONDecodeError) -> str:
    if not error.doc.strip():
        return "is empty"
    key = _key_at(error.doc, error.pos)
    place = f" at '{key}'" if key else ""
    rest = error.doc[error.pos :].strip()
    if error.msg.startswith("Unterminated") or (key and re.fullmatch(r"[-+.\w]*", rest)):
        return f"is cut short{place}"
    return f"is not valid JSON{place} (line {error.lineno}, column {error.colno}: {error.msg})"


def _key_at(text: str, position: int) -> str:
    """The path of the last key that starts before `position`."""
    path: list[str | int | None] = []
    last_string = ""
    for match in _TOKEN.finditer(text, 0, position):
        token = match.group()
        if token in ("{", "["):
            path.append(None if token == "{" else 0)
        elif token in ("}", "]"):
            path.pop()
        elif token == ":":
            path[-1] = last_string
        elif token == ",":
            if isinstance(path[-1], int):
                path[-1] += 1
        else:
            last_string = token[1:-1]
    return key_path(part for part in path if part is not None)
