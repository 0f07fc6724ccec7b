"""Parsing JSON, with errors that say under which key the text breaks."""

import json
import re
from collections.abc import Callable, Iterable
from typing import Any

from steelviz_replay.errors import SteelvizError

_TOKEN = re.compile(r'"(?:[^"\\]++|\\.)*+"?|[][{},:]')


def parse_json(
    text: str,
    source: str,
    error_type: type[SteelvizError],
    *,
    way_out: str,
    object_from_pairs: Callable[[list[tuple[str, Any]]], Any] | None = None,
) -> Any:
    """Parse `text`, or raise `error_type` with the place at fault and then `way_out`."""
    try:
        return json.loads(text, object_pairs_hook=object_from_pairs)
    except json.JSONDecodeError as error:
        problem = _describe(error)
    except RecursionError:
        problem = "is nested too deeply"
    except SteelvizError:
        raise
    except ValueError:
        problem = "holds a number with too many digits"
    raise error_type(f"{source} {problem}. {way_out}")


def key_path(parts: Iterable[str | int]) -> str:
    """Spell ("variants", 0, "poses") as variants[0].poses."""
    return "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in parts).lstrip(".")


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
            last_string = token[1:-1][:70]
    return key_path(part for part in path if part is not None)
