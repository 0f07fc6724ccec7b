"""A claim ties a number in a lesson's text to a measurement."""

import math
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from decimal import Decimal
from typing import Any, Self, SupportsFloat

from steelviz_replay.errors import SteelvizError

# Not the digit in a name such as box2, and not a hyphen between words.
NUMBER = re.compile(r"(?<![\w.])[-−]?\d+(?:,\d{3}(?!\d))*(?:\.\d+)?(?:e[-+]?\d+)?")
_UPPER_BOUND = re.compile(r"\b(under|less than|fewer than|at most|within) $", re.IGNORECASE)
_LOWER_BOUND = re.compile(r"\b(over|more than|at least) $", re.IGNORECASE)
_COUNTS = ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve")
_WORDS = (
    {word: str(count) for count, word in enumerate(_COUNTS)}
    | dict.fromkeys(("never", "no", "none", "nothing"), "0")
    | {"half": "0.5", "once": "1", "twice": "2"}
)
_NUMBER_WORD = re.compile(rf"\b(?:{'|'.join(_WORDS)})\b", re.IGNORECASE)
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
    allowed: str

    def __str__(self) -> str:
        line = f"{'FAILED' if self.problem else 'ok':<6}  {self.phrase}: measured "
        line += "no number" if self.measured is None else f"{self.measured:.4g}"
        line += "" if self.theory is None else f", theory {self.theory:.4g}"
        return f"{line}, but {self.problem}" if self.problem else line


@dataclass(frozen=True)
class _Allowed:
    """The values that a phrase allows."""

    stated: float
    low: float
    high: float
    words: str
    tolerance: float = 0.0

    @classmethod
    def at_most(cls, stated: float) -> Self:
        return cls(stated, -math.inf, stated, f"at most {stated:g}")

    @classmethod
    def at_least(cls, stated: float) -> Self:
        return cls(stated, stated, math.inf, f"at least {stated:g}")

    @classmethod
    def around(cls, stated: float, tolerance: float) -> Self:
        words = f"{stated:g} ± {tolerance:.2g}" if tolerance else f"exactly {stated:g}"
        return cls(stated, stated - tolerance, stated + tolerance, words, tolerance)


@dataclass(frozen=True)
class Claim:
    """The stated value is read from `phrase`, so it is written down once, unless the words have no number."""

    phrase: str
    measure: Measure
    rel: float | None = None
    theory: float | None = None
    why: str | None = None
    equals: float | None = None
    below: float | None = None
    above: float | None = None

    def __post_init__(self) -> None:
        if (self.rel or 0) > LOOSEST_WITHOUT_REASON and not self.why:
            raise SteelvizError(f"The claim {self.phrase!r} allows more than 5%. Give the reason, as why=.")
        allowed = self._allowed()
        if self.rel is not None and math.isinf(allowed.high - allowed.low):
            raise SteelvizError(f"The claim {self.phrase!r} states a bound, which takes no rel=. Leave that out.")

    def judge(self, runs: Mapping[str, Any], text: str | None) -> Verdict:
        allowed = self._allowed()

        def verdict(measured: float, problem: str | None) -> Verdict:
            finite = measured if math.isfinite(measured) else None
            return Verdict(self.phrase, allowed.stated, finite, self.theory, allowed.tolerance, problem, allowed.words)

        try:
            measured = float(self.measure(runs))
        except (LookupError, TypeError, ValueError) as error:
            return verdict(math.nan, f"measuring it raised {error!r}")
        if text is not None and not pattern_of(self.phrase).search(text):
            return verdict(measured, "the lesson's text does not have this phrase")
        if not (math.isfinite(measured) and allowed.low <= measured <= allowed.high):
            return verdict(measured, f"the text allows {allowed.words}")
        if self.theory is not None and not allowed.low <= self.theory <= allowed.high:
            return verdict(measured, f"theory lies outside what the text allows, {allowed.words}")
        return verdict(measured, None)

    def _allowed(self) -> _Allowed:
        meanings = sum(each is not None for each in (self.equals, self.below, self.above))
        if meanings > 1 or (meanings and NUMBER.search(self.phrase)):
            raise SteelvizError(
                f"The claim {self.phrase!r} says twice what it allows. Keep either its number, or one of "
                "equals=, below= and above=."
            )
        if self.below is not None:
            return _Allowed.at_most(float(self.below))
        if self.above is not None:
            return _Allowed.at_least(float(self.above))
        if self.equals is not None:
            return _Allowed.around(float(self.equals), (self.rel or 0) * abs(self.equals))
        return self._read()

    def _read(self) -> _Allowed:
        numbers = list(NUMBER.finditer(self.phrase)) or list(_NUMBER_WORD.finditer(self.phrase))
        if len(numbers) != 1:
            raise SteelvizError(
                f"The claim {self.phrase!r} has {len(numbers)} numbers. Quote a phrase with exactly one, or say "
                "what its words mean with equals=, below= or above=."
            )
        number, before = numbers[0][0].lower(), self.phrase[: numbers[0].start()]
        written = decimal_of(_WORDS.get(number, number))
        stated = float(written)
        if _UPPER_BOUND.search(before):
            return _Allowed.at_most(stated)
        if _LOWER_BOUND.search(before):
            return _Allowed.at_least(stated)
        if self.rel is not None or (number in _WORDS and stated == 0):
            return _Allowed.around(stated, (self.rel or 0) * abs(stated))
        rounding = 0.5 * 10.0 ** int(written.as_tuple().exponent)
        return _Allowed.around(stated, min(rounding, LOOSEST_WITHOUT_REASON * abs(stated) or 1))


def decimal_of(number: str) -> Decimal:
    return Decimal(number.replace("−", "-").replace(",", ""))


def pattern_of(phrase: str) -> re.Pattern[str]:
    """Matches `phrase` however the lines are wrapped, but not inside a longer word or number."""
    words = r"\s+".join(map(re.escape, phrase.split()))
    return re.compile(rf"(?<![\w.−-])(?<!\d,){words}(?!\w|[.,]\d)")
