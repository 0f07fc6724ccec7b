"""A claim ties a number in a lesson's text to a measurement."""

import math
import re
from collections.abc import Callable
from dataclasses import dataclass
from decimal import Decimal
from typing import SupportsFloat

from steelviz_replay.errors import SteelvizError
from steelviz_solver.comparison import Comparison

# Not the digit in a name such as box2, and not a hyphen between words.
NUMBER = re.compile(r"(?<![\w.])[-−]?\d+(?:\.\d+)?(?:e[-+]?\d+)?")


@dataclass(frozen=True)
class Verdict:
    phrase: str
    stated: float
    measured: float | None  # None if it is not finite
    tolerance: float
    problem: str | None

    def __str__(self) -> str:
        line = f"{'FAILED' if self.problem else 'ok':<6}  {self.phrase}: measured "
        line += "no number" if self.measured is None else f"{self.measured:.4g}"
        return f"{line}, but {self.problem}" if self.problem else line


@dataclass(frozen=True)
class Claim:
    """The stated value is read from `phrase`, so it is written down once."""

    phrase: str
    measure: Callable[[Comparison], SupportsFloat]
    rel: float | None = None

    def __post_init__(self) -> None:
        if (count := len(NUMBER.findall(self.phrase))) != 1:
            raise SteelvizError(f"The claim {self.phrase!r} has {count} numbers. Quote a phrase with exactly one.")

    def judge(self, runs: Comparison, text: str | None) -> Verdict:
        written = Decimal(NUMBER.findall(self.phrase)[0].replace("−", "-"))
        stated, measured = float(written), float(self.measure(runs))
        half_last_digit = 0.5 * 10.0 ** int(written.as_tuple().exponent)
        tolerance = half_last_digit if self.rel is None else self.rel * abs(stated)
        problem = None
        if text is not None and not pattern_of(self.phrase).search(text):
            problem = "the lesson's text does not have this phrase"
        elif not abs(measured - stated) <= tolerance:
            problem = f"the text allows {stated:g} ± {tolerance:.2g}"
        return Verdict(self.phrase, stated, measured if math.isfinite(measured) else None, tolerance, problem)


def pattern_of(phrase: str) -> re.Pattern[str]:
    """Matches `phrase` however the lines are wrapped, but not inside a longer word or number."""
    words = r"\s+".join(map(re.escape, phrase.split()))
    return re.compile(rf"(?<![\w.−-]){words}(?!\w|\.\d)")
