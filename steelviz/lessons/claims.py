"""A claim ties a number in a lesson's text to a measurement."""

import math
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from decimal import Decimal
from typing import Any, SupportsFloat

from steelviz_replay.errors import SteelvizError

# Not the digit in a name such as box2, and not a hyphen between words.
NUMBER = re.compile(r"(?<![\w.])[-−]?\d+(?:,\d{3}(?!\d))*(?:\.\d+)?(?:e[-+]?\d+)?")
_UPPER_BOUND = re.compile(r"\b(under|less than|fewer than|at most|within) [-−]?\d", re.IGNORECASE)
_LOWER_BOUND = re.compile(r"\b(over|more than|at least) [-−]?\d", re.IGNORECASE)
LOOSEST_WITHOUT_REASON = 0.05

Measure = Callable[[Mapping[str, Any]], SupportsFloat]


@dataclass(frozen=True)
class Verdict:
    phrase: str
    stated: float
    measured: float | None  # None if it is not finite
    theory: float | None
    tolerance: float
    problem: str | None

    def __str__(self) -> str:
        line = f"{'FAILED' if self.problem else 'ok':<6}  {self.phrase}: measured "
        line += "no number" if self.measured is None else f"{self.measured:.4g}"
        line += "" if self.theory is None else f", theory {self.theory:.4g}"
        return f"{line}, but {self.problem}" if self.problem else line


@dataclass(frozen=True)
class Claim:
    """The stated value is read from `phrase`, so it is written down once."""

    phrase: str
    measure: Measure
    rel: float | None = None
    theory: float | None = None
    why: str | None = None

    def __post_init__(self) -> None:
        if (count := len(NUMBER.findall(self.phrase))) != 1:
            raise SteelvizError(f"The claim {self.phrase!r} has {count} numbers. Quote a phrase with exactly one.")
        if (self.rel or 0) > LOOSEST_WITHOUT_REASON and not self.why:
            raise SteelvizError(f"The claim {self.phrase!r} allows more than 5%. Give the reason, as why=.")
        if self.rel is not None and (_UPPER_BOUND.search(self.phrase) or _LOWER_BOUND.search(self.phrase)):
            raise SteelvizError(f"The claim {self.phrase!r} states a bound, which takes no rel=. Leave that out.")

    def judge(self, runs: Mapping[str, Any], text: str | None) -> Verdict:
        written = decimal_of(NUMBER.findall(self.phrase)[0])
        stated = float(written)
        try:
            measured = float(self.measure(runs))
        except (LookupError, TypeError, ValueError) as error:
            return Verdict(self.phrase, stated, None, self.theory, 0.0, f"measuring it raised {error!r}")
        if _UPPER_BOUND.search(self.phrase):
            tolerance, low, high, allowed = 0.0, -math.inf, stated, f"at most {stated:g}"
        elif _LOWER_BOUND.search(self.phrase):
            tolerance, low, high, allowed = 0.0, stated, math.inf, f"at least {stated:g}"
        else:
            rounding = min(0.5 * 10.0 ** int(written.as_tuple().exponent), LOOSEST_WITHOUT_REASON * abs(stated) or 1)
            tolerance = rounding if self.rel is None else self.rel * abs(stated)
            low, high, allowed = stated - tolerance, stated + tolerance, f"{stated:g} ± {tolerance:.2g}"
        problem = None
        if text is not None and not pattern_of(self.phrase).search(text):
            problem = "the lesson's text does not have this phrase"
        elif not (math.isfinite(measured) and low <= measured <= high):
            problem = f"the text allows {allowed}"
        elif self.theory is not None and not low <= self.theory <= high:
            problem = f"theory lies outside what the text allows, {allowed}"
        return Verdict(
            self.phrase, stated, measured if math.isfinite(measured) else None, self.theory, tolerance, problem
        )


def decimal_of(number: str) -> Decimal:
    return Decimal(number.replace("−", "-").replace(",", ""))


def pattern_of(phrase: str) -> re.Pattern[str]:
    """Matches `phrase` however the lines are wrapped, but not inside a longer word or number."""
    words = r"\s+".join(map(re.escape, phrase.split()))
    return re.compile(rf"(?<![\w.−-])(?<!\d,){words}(?!\w|[.,]\d)")
