"""What a rule is, and the kinds of rule that several engines have."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from steelviz_solver.settings.others import OtherSettings

Up = Literal["y", "z"]
ENDLESS = 1e9  # For an engine that has no word for a bound that is absent.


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
    """

    reads: tuple[str, ...]
    writes: tuple[str, ...]
    convert: Callable[[Any], tuple[Any, ...]]
    formula: str
    limits: str | None = None
    exact_when: Callable[[Any], bool] | None = None
    is_contact_model: bool = False
    only_if_given: bool = False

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
        takes_none: Whether None is a value, which leaves the key to each asset.
        own_dt: The step that the engine takes if its own file gives none.
        caveat: What holds for every translation from or to this engine.
    """

    settings: type[OtherSettings]
    to_steel: Direction
    from_steel: Direction | None
    up: Up | None = None
    takes_none: bool = False
    own_dt: float | None = None
    caveat: str | None = None


def same(source: str, target: str | None = None, limits: str | None = None, **more: Any) -> Rule:
    return Rule((source,), (target or source,), lambda s: (getattr(s, source),), "the same value", limits, **more)


def scaled(source: str, target: str, factor: float, formula: str, limits: str | None = None) -> Rule:
    return Rule((source,), (target,), lambda s: (getattr(s, source) * factor,), formula, limits)


def bound_from_steel(source: str, target: str, limits: str | None = None, **more: Any) -> Rule:
    formula = "the same value, and 1e9 for unbounded"
    return Rule((source,), (target,), lambda s: (min(getattr(s, source), ENDLESS),), formula, limits, **more)


def bound_to_steel(source: str, target: str, limits: str | None = None) -> Rule:
    formula = "the same value, and unbounded for 1e9"
    return Rule((source,), (target,), lambda s: (unless_endless(getattr(s, source)),), formula, limits)


def unless_endless(bound: float) -> float:
    return bound if bound < ENDLESS else float("inf")


def only(key: str, value: Any, reason: str) -> Rule:
    """For a key of which the target has just this one value, built in."""

    def convert(settings: Any) -> tuple[()]:
        require(getattr(settings, key) == value, reason)
        return ()

    word = "unbounded" if value == float("inf") else value
    return Rule((key,), (), convert, f"only {word} carries over, and needs no key. {reason.rstrip('.')}")


def always(key: str, value: Any, reason: str) -> Rule:
    """For what the source always does, and the target only with this key."""
    return Rule((), (key,), lambda _: (value,), reason)


def require(condition: bool, reason: str) -> None:
    if not condition:
        raise NoCounterpartError(reason)


def because(reason: str, *keys: str) -> dict[str, str]:
    return dict.fromkeys(keys, reason)


GRAVITY = same("gravity", only_if_given=True)
CHECKS = (same("sanity_check", only_if_given=True), same("strict", only_if_given=True))
SHARED = (same("dt"), GRAVITY, *CHECKS)
PER_AXIS = "Steel bounds each axis, and the other engine the whole vector."
FREE_BODIES_ONLY = "Steel damps only free bodies and floating bases, and the other engine every body."
PAIR_GAP = "The engines choose different points within that distance."
SWEEPS = "The engines visit contacts in different orders, so they agree only once the solve has converged."
MATCHING = "The engines match contacts from step to step differently."
NO_CCD = "Steel has no continuous collision detection. Its contact_gap stops fast bodies."
