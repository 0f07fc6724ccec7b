"""The kinds of value that describe a scene, each with its check and the words for its error."""

import functools
import math
from dataclasses import dataclass
from typing import Annotated, Any, get_args

from pydantic import AfterValidator, BeforeValidator, Field, Strict, TypeAdapter, ValidationError

from steelviz_replay.errors import shown
from steelviz_solver.core.errors import SceneError
from steelviz_solver.settings.declaration import plain


def _ends_in_a_unit_quaternion(values: tuple[float, ...]) -> tuple[float, ...]:
    if abs(math.hypot(*values[-4:]) - 1) > 1e-3:
        raise ValueError("must end in a quaternion of length 1")
    return values


def ordered(ends: tuple[float, float]) -> tuple[float, float]:
    if ends[0] > ends[1]:
        raise ValueError("must have its lower end first")
    return ends


Number = Annotated[float, Strict(), Field(ge=-1e12, le=1e12, allow_inf_nan=False)]
NonNegative = Annotated[Number, Field(ge=0)]
Positive = Annotated[Number, Field(ge=1e-12)]
Period = Annotated[Number, Field(ge=1e-3)]
Length = Annotated[Number, Field(ge=1e-6, le=1e6)]
Share = Annotated[Number, Field(ge=0, le=1)]
PoissonRatio = Annotated[Number, Field(ge=0, lt=0.5)]
Whole = Annotated[int, Strict(), BeforeValidator(plain)]
ANY_CASE = BeforeValidator(lambda word: word.strip().lower() if isinstance(word, str) else word)
Switch = Annotated[bool, Strict()]
Name = Annotated[str, Strict(), Field(min_length=1, max_length=1000)]
Vector = tuple[Number, Number, Number]
Quat = Annotated[tuple[Number, Number, Number, Number], AfterValidator(_ends_in_a_unit_quaternion)]
Pose = Annotated[
    tuple[Number, Number, Number, Number, Number, Number, Number], AfterValidator(_ends_in_a_unit_quaternion)
]
Interval = Annotated[tuple[Number, Number], AfterValidator(ordered)]


@dataclass(frozen=True)
class Kind:
    annotation: Any
    must_be: str

    @functools.cached_property
    def _adapter(self) -> TypeAdapter[Any]:
        return TypeAdapter(self.annotation)

    def check(self, value: Any, subject: str, key: str) -> Any:
        """`value` as plain Python, or an error such as "Box 'crate': size must be ..."."""
        try:  # Functions of time give floats by the thousand, and those need no converting.
            return self._adapter.validate_python(value if type(value) is float and value % 1 else plain(value))
        except ValidationError:
            raise SceneError(f"{subject}: {key} must be {self.must_be}; got {shown(value)}.") from None


NAME = Kind(Name, "text that is not empty")
NUMBER = Kind(Number, "a finite number")
NON_NEGATIVE = Kind(NonNegative, "a number, 0 or more")
POSITIVE = Kind(Positive, "a positive number")
PERIOD = Kind(Period, "a number of seconds, 0.001 or more")
SHARE = Kind(Share, "a number from 0 to 1")
POISSON_RATIO = Kind(PoissonRatio, "a number from 0 to below 0.5")
SWITCH = Kind(Switch, "True or False")
COUNT = Kind(Annotated[Whole, Field(ge=0, lt=2**63)], "a whole number, 0 or more")
LENGTH = Kind(Length, "a length from 1e-6 to 1e6 m")
LENGTHS = Kind(tuple[Length, Length, Length], "three lengths, each 1e-6 to 1e6 m")
VECTOR = Kind(Vector, "three finite numbers, such as (0, 0, 0.5)")
QUATERNION = Kind(tuple[Number, Number, Number, Number], "four finite numbers")
INTERVAL = Kind(Interval, "(lower, upper), finite and in that order")


def one_of(words: Any) -> Kind:
    """The kind of a `Literal` of words, in any case."""
    return Kind(Annotated[words, ANY_CASE], " or ".join(map(repr, get_args(words))))


def unit_length(values: tuple[float, ...], subject: str, key: str) -> tuple[float, ...]:
    length = math.hypot(*values)
    if length < 1e-6:
        raise SceneError(f"{subject}: {key} is all zeros, so it has no direction. Give one that is not.")
    return tuple(value / length for value in values)


def subject_of(noun: str, name: Any) -> str:
    """How errors speak of an object: "Box 'crate'"."""
    return f"{noun} {shown(NAME.check(name, noun, 'the name'))}"
