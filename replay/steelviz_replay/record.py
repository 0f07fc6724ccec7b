"""What the parts of the replay format are built from."""

import math
from typing import Annotated, Any, TypeVar

import numpy as np
from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field

from steelviz_replay.arrays import Floats
from steelviz_replay.json_text import as_strict_json

_Item = TypeVar("_Item")
Items = Annotated[list[_Item], Field(fail_fast=True)]  # A million wrong items would otherwise make a million errors.
Anything = Annotated[Any, AfterValidator(as_strict_json)]
Color = Annotated[str, Field(pattern="^#[0-9a-f]{6}$")]
Finite = Annotated[float, Field(allow_inf_nan=False)]
Whole = Annotated[int, BeforeValidator(lambda n: int(n) if isinstance(n, float) and n.is_integer() else n)]
Count = Annotated[Whole, Field(ge=0, lt=2**31)]
IF_GIVEN = Field(exclude_if=lambda value: value is None)  # So that a file which lacks the key is saved as it was.


class InconsistentError(ValueError):
    """A key whose value contradicts its neighbours."""

    def __init__(self, key: str, problem: str) -> None:
        super().__init__(problem)
        self.key = key


class Record(BaseModel):
    # Keys that we do not know are kept, so that opening and saving a file loses nothing.
    model_config = ConfigDict(extra="allow", strict=True)
    __pydantic_extra__: dict[str, Anything] = Field(init=False)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, type(self)) and self.model_dump() == other.model_dump()


def shaped(key: str, array: Floats, **axes: int) -> Floats:
    needed = math.prod(axes.values())
    if array.size != needed:
        product = " × ".join(f"{size} {name}" for name, size in axes.items())
        raise InconsistentError(key, f"holds {array.size} numbers, but {product} make {needed}")
    return array.reshape(tuple(axes.values()))


def check_times(key: str, times: Floats) -> None:
    if not (np.isfinite(times).all() and (times[:1] >= 0).all() and (times[1:] >= times[:-1]).all()):
        raise InconsistentError(key, "must be finite times that rise from 0 or later")


def check_length(key: str, items: list[Any], count_key: str, count: int) -> None:
    if len(items) != count:
        raise InconsistentError(key, f"has {len(items)} entries, but '{count_key}' is {count}")
