"""What a rule is, and how an engine's rules are gathered."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from steelviz_solver.settings import Settings
from steelviz_solver.settings.other import OtherSettings

Up = Literal["y", "z"]


class NoCounterpartError(Exception):
    """Raised by a rule that cannot carry this particular value. The message is the reason."""


@dataclass(frozen=True)
class Rule:
    """Carries the keys in `reads` over to those in `writes`.

    Attributes:
        convert: From all of the source's settings to one value for each of `writes`.
        limits: Where the result departs from the original. Without any, the rule is exact.
        exact_when: The settings under which it is exact in spite of `limits`.
        is_contact_model: These rules hold only together, so one key that is set brings in all of them.
        only_if_given: Its default is not carried over, because a scene or an asset has its own.
        when: The settings to which alone it applies. There it takes the place of an earlier rule for the same keys.
    """

    reads: tuple[str, ...]
    writes: tuple[str, ...]
    convert: Callable[[Any], tuple[Any, ...]]
    formula: str
    limits: str | None = None
    exact_when: Callable[[Any], bool] | None = None
    is_contact_model: bool = False
    only_if_given: bool = False
    when: Callable[[Any], bool] | None = None

    def limits_for(self, settings: Any) -> str | None:
        return None if self.exact_when and self.exact_when(settings) else self.limits


@dataclass(frozen=True)
class Direction:
    rules: tuple[Rule, ...]
    reasons: Mapping[str, str] = field(default_factory=dict)  # Why a key that no rule reads has no counterpart.


@dataclass(frozen=True)
class Dialect:
    """An engine's way of writing settings.

    Attributes:
        up: The axis that points up in the engine's own files, or None if that is up to their author.
        usual_up: With no `up`, the axis to take if gravity does not clearly point down the other one.
        takes_none: Whether None is a value, which leaves the key to each asset.
        own_dt: The step that the engine takes if its own file gives none.
        caveat: What holds for every translation from or to this engine.
    """

    settings: type[OtherSettings]
    to_steel: Direction
    from_steel: Direction | None
    up: Up | None = None
    usual_up: Up | None = None
    takes_none: bool = False
    own_dt: float | None = None
    caveat: str | None = None

    def __post_init__(self) -> None:
        self.settings.dialect = self


def engine_of(dialect: Dialect | None) -> str:
    """Steel has no dialect, since every rule leads to its settings or from them."""
    return (dialect.settings if dialect else Settings).engine
