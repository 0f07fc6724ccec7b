"""What the checks report."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass
from typing import Any, Literal

Status = Literal["ok", "degraded", "invalid"]


@dataclass(frozen=True)
class Finding:
    """Attributes:
    time: When it first showed, in seconds.
    value: How bad it got, in `unit`.
    message: What happens.
    world, joint: Where. Each is None if the finding has none.
    cause: Why it happens, or None if the run does not show that.
    """

    symptom: str
    body: str | None
    time: float
    value: float
    unit: str
    message: str
    lesson: int
    world: int | None = None
    joint: str | None = None
    cause: str | None = None
    _index: int | None = None  # Of the body, among those of all worlds.
    _invalidates: bool = False

    def to_dict(self) -> dict[str, Any]:
        return {key: value for key, value in asdict(self).items() if not key.startswith("_")}

    def __str__(self) -> str:
        words = " ".join(filter(None, [self.message, self.cause]))
        return f"{self.symptom} at {self.time:.3g} s: {words} (lesson {self.lesson})"


@dataclass(frozen=True)
class Health:
    """`findings` are faults, and `notes` are worth knowing but are not."""

    findings: tuple[Finding, ...]
    notes: tuple[str, ...] = ()

    @property
    def symptoms(self) -> list[str]:
        return symptoms_of(self.findings)

    @property
    def status(self) -> Status:
        """ "invalid" if rows were dropped or the run blew up, and "degraded" after any other finding."""
        is_invalid = any(finding._invalidates for finding in self.findings)
        return "invalid" if is_invalid else "degraded" if self.findings else "ok"

    @property
    def ok(self) -> bool:
        return not self.findings

    def __repr__(self) -> str:
        return "\n".join([self.status, *(f"  {each}" for each in self.findings), *(f"  note: {n}" for n in self.notes)])


def body_index(finding: Finding) -> int | None:
    """Among the bodies of all worlds."""
    return finding._index


def symptoms_of(findings: Iterable[Finding]) -> list[str]:
    return list(dict.fromkeys(finding.symptom for finding in findings))


def length(metres: float) -> str:
    unit, size = ("m", 1) if metres >= 0.995 else ("cm", 0.01) if metres >= 0.00995 else ("mm", 0.001)
    return f"{rounded(metres / size)} {unit}"


def speed(metres_a_second: float) -> str:
    return f"{rounded(metres_a_second)} m/s" if metres_a_second >= 0.1 else f"{length(metres_a_second)}/s"


def rounded(value: float) -> str:
    return f"{float(f'{value:.2g}'):g}" if abs(value) < 100 else f"{value:.0f}" if abs(value) < 1e6 else f"{value:.2g}"
