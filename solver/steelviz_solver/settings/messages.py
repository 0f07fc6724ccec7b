"""The wording of a refused key or value."""

import math
import re
from collections.abc import Iterable
from typing import Any, Literal, get_args, get_origin

from pydantic import BaseModel

from steelviz_replay.errors import did_you_mean, shown
from steelviz_solver.settings.declaration import UNBOUNDED, Declaration

# Names that users bring from Newton, which no spelling check would find.
_OTHER_NAMES = {"rigid_gap": "contact_gap", "gap": "contact_gap", "timestep": "dt", "time_step": "dt"}


def unknown_key(key: str, keys: Iterable[str], engine: str = "steel") -> str:
    hint = did_you_mean(_OTHER_NAMES.get(key, key), keys)
    option = "" if engine == "steel" else f" --engine {engine}"
    return f"Unknown setting {shown(key)}.{hint} `steelviz config-schema{option}` lists them all."


def bad_value(key: str, value: Any, annotation: Any, declaration: Declaration) -> str:
    message = f"Setting {key!r} must be {accepted(annotation, declaration)}; got {shown(value)}."
    if isinstance(value, str) and declaration.within and re.fullmatch(r"[-+.\d]+(e[-+]?\d+)?", value):
        message += " Write it without quotes."
    elif isinstance(value, str):
        message += did_you_mean(value, [*choices_of(annotation), *filter(None, [declaration.word])])
    elif isinstance(value, float) and value == math.inf and declaration.word != UNBOUNDED:
        message += " This key cannot be unbounded."
    return message


def accepted(annotation: Any, declaration: Declaration) -> str:
    """The values that a key takes, in words."""
    unit = f" {declaration.unit}" if declaration.unit not in (None, "1") else ""
    if choices := choices_of(annotation):
        kind = "one of " + ", ".join(map(repr, choices))
    elif declaration.within is not None:
        low, high = declaration.within
        whole = is_whole(annotation)
        limits = f"from {low:,} to {high:,}" if whole else f"from {low:g} to {high:g}"
        kind = f"a {'whole ' if whole else ''}number {limits}{unit}"
    elif isinstance(declaration.default, BaseModel):
        kind = "what `steelviz translate env.yaml --from isaaclab --to steel` writes"
    elif annotation is bool:
        kind = "true or false"
    else:
        kind = f"three numbers of at most a million{unit}, such as {list(declaration.default)}"
    return kind + (f", or {declaration.word!r}" if declaration.word else "")


def choices_of(annotation: Any) -> tuple[str, ...]:
    literals = [part for part in (annotation, *get_args(annotation)) if get_origin(part) is Literal]
    return get_args(literals[0]) if literals else ()


def is_whole(annotation: Any) -> bool:
    return int in (annotation, *get_args(annotation))
