"""`setting(...)`, which declares a key, and how a declaration checks a value."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum
from typing import Any, Literal

import numpy as np
from pydantic import BaseModel, Field, GetCoreSchemaHandler, GetJsonSchemaHandler
from pydantic_core import core_schema

UNBOUNDED = "unbounded"
AUTO = "auto"

Target = Literal["solver", "body", "steelviz"]
Read = Literal["model", "solver", "capture", "step"]
Feature = Literal[
    "joints",
    "robots that branch",
    "closed loops",
    "drives with a kp",
    "drives with a kd",
    "restitution",
    "speed limits",
    "torsion radii",
    "hydroelastic contacts",
    "bodies without colliders",
]

WHEN_READ: dict[Read, str] = {
    "model": "when the model is built",
    "solver": "when the solver and its collision pipeline are made",
    "capture": "at every step, but a captured graph keeps the value it was captured with",
    "step": "at every step, also inside a captured graph",
}


@dataclass(frozen=True)
class Idle:
    """A state of the other settings in which a key has no effect."""

    because: str
    when: Callable[[Any], bool]
    unless_it_has: Feature | None = None  # The scene.
    if_it_has: Feature | None = None


@dataclass(frozen=True)
class Declaration:
    """All that is known about a key, besides its name and type. See `setting`."""

    default: Any
    means: str
    unit: str | None = None
    within: tuple[float, float] | None = None
    word: Literal["unbounded", "auto"] | None = None
    too_low: str | None = None
    too_high: str | None = None
    target: Target = "solver"
    read: Read = "solver"
    cuda_only: bool = False
    idle: tuple[Idle, ...] = ()
    needs: Feature | None = None
    slider: tuple[float, float] | None = None
    relative_to: str | None = None
    lesson: int | None = None

    @property
    def absent(self) -> float | None:
        """The value that `word` stands for. Steel spells some absent bounds None, and others inf."""
        return None if self.default is None else math.inf

    def to_json(self, value: Any) -> Any:
        """`value` as files spell it: JSON has no infinity, and TOML has no None."""
        if self.word and value == self.absent:
            return self.word
        if isinstance(value, BaseModel):
            return value.model_dump(mode="json", exclude_defaults=True)
        return list(value) if isinstance(value, tuple) else value

    def _validate(self, value: Any, check_type_and_limits: Callable[[Any], Any]) -> Any:
        value = plain(value)
        if isinstance(value, str):
            value = value.strip().lower()
        if self.word == UNBOUNDED and value in (UNBOUNDED, "inf", math.inf):
            return self.absent
        if self.word == AUTO and value == AUTO:
            return None
        return check_type_and_limits(value)

    def __get_pydantic_core_schema__(self, source: Any, handler: GetCoreSchemaHandler) -> Any:
        return core_schema.no_info_wrap_validator_function(self._validate, handler(source))

    def __get_pydantic_json_schema__(self, schema: Any, handler: GetJsonSchemaHandler) -> dict[str, Any]:
        accepted = handler(schema)
        if self.word is None:
            return accepted
        words = [UNBOUNDED, "inf"] if self.word == UNBOUNDED else [AUTO]
        return {"anyOf": [*accepted.get("anyOf", [accepted]), {"enum": words}]}


def plain(value: Any) -> Any:
    """Turn NumPy values, lists and enums into what the strict checks expect, and 12.0 into 12."""
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, Enum):
        return value.name
    if isinstance(value, list | tuple):
        return tuple(item.item() if isinstance(item, np.generic) else item for item in value)
    return int(value) if isinstance(value, float) and value.is_integer() and abs(value) < 2**53 else value


def setting(default: Any, *, means: str, **facts: Any) -> Any:
    """Declare a key, as the value of an annotated field.

    Args:
        default: Steel's own, for a key that Steel has.
        means: What the key does, in a sentence or two.
        unit: SI, or "1" for a pure number.
        within: The least and the largest number accepted.
        word: Accepts "unbounded" (and inf) or "auto" in place of a value.
        too_low, too_high: What the user sees. For a switch: when it is off, and when it is on.
        target: A `SolverSteel` option, a per-body attribute, or applied by steelviz itself.
        read: When a change takes effect; see `WHEN_READ`.
        cuda_only: On the CPU only the default runs.
        idle: States of other settings that leave this one without effect.
        needs: What a scene must have for the key to matter.
        slider: The range that is worth sliding over, if narrower than `within`.
        lesson: The lesson that shows the key at work.
    """
    declaration = Declaration(default, means, **facts)
    low, high = declaration.within or (None, None)
    field = Field(default, ge=low, le=high)
    field.metadata.append(declaration)
    return field


def relative_to(key: str, *, unit: str, idle: tuple[Idle, ...] = (), needs: Feature | None = None) -> Any:
    """Declare the twin that scales `key`, a length or a speed, with the scene."""
    return setting(
        0.0,
        unit=unit,
        within=(0.0, 1e6),
        slider=(0.001, 10.0),
        target="steelviz",
        read="model",
        relative_to=key,
        idle=idle,
        needs=needs,
        means=f"When positive, replaces {key} with this value times the diagonal of the scene's bounding box.",
        too_low=f"As for {key}. Zero leaves {key} in charge.",
        too_high=f"As for {key}.",
    )
