"""The kinds of rule, and the wording, that several engines have."""

from typing import Any

from steelviz_solver.settings.keys.scaling import ScalingKeys
from steelviz_solver.settings.other import OtherSettings
from steelviz_solver.translation.rules import NoCounterpartError, Rule

ENDLESS = 1e9  # For an engine that has no word for a bound that is absent.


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


def damping(source: str, target: str | None = None) -> Rule:
    limits = "Steel damps only free bodies and floating bases, and the other engine every body."
    return same(source, target, limits, exact_when=lambda s: getattr(s, source) == 0)


def warm_start_to_steel(source: str, limits: str) -> Rule:
    def convert(settings: OtherSettings) -> tuple[bool]:
        is_warm = getattr(settings, source)
        reason = "Steel cannot both warm-start and sleep, and sleeping was kept."
        require(not (is_warm and settings.enable_sleeping), reason)
        return (is_warm,)

    return Rule((source,), ("contact_warmstart",), convert, "the same value, if no body sleeps", limits)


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
SCALING = tuple(same(key, only_if_given=True) for key in ScalingKeys.declarations())
OUR_OWN = (*SCALING, same("sanity_check", only_if_given=True), same("strict", only_if_given=True))
SHARED = (same("dt"), GRAVITY, *OUR_OWN)
PER_AXIS = "Steel bounds each axis, and the other engine the whole vector."
PAIR_GAP = "The engines choose different points within that distance."
SWEEPS = "The engines visit contacts in different orders, so they agree only once the solve has converged."
MATCHING = "The engines match contacts from step to step differently."
NO_CCD = "Steel has no continuous collision detection. Its contact_gap stops fast bodies."
