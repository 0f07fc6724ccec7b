"""What the doctor returns."""

from dataclasses import dataclass
from typing import Any

from steelviz_replay.format import Replay
from steelviz_solver.health.findings import Finding, Health, Status
from steelviz_solver.runtime.run import Run
from steelviz_solver.search.formatting import spelt


@dataclass(frozen=True)
class Fix:
    """Attributes:
    settings: Those that you gave, with `changes` over them. Pass them to `simulate` as they are.
    remaining: The symptoms that `run`, the run with them, still has.
    cost: That run's work, as a multiple of the first run's.
    """

    settings: dict[str, Any]
    changes: dict[str, Any]
    remaining: list[str]
    cost: float
    run: Run


@dataclass(frozen=True, repr=False)
class Diagnosis:
    """Attributes:
    before: The run, or the replay with the findings marked.
    advice: What to change in the scene itself. That comes before any setting.
    fix: None if there was nothing to fix, or no setting helped.
    suggestions: For a replay, which cannot be run again: changes that have not been tried.
    tried: How many runs the search took.
    """

    health: Health
    before: Run | Replay
    advice: tuple[str, ...] = ()
    fix: Fix | None = None
    suggestions: tuple[dict[str, Any], ...] = ()
    tried: int = 0

    @property
    def status(self) -> Status:
        return self.health.status

    @property
    def findings(self) -> tuple[Finding, ...]:
        return self.health.findings

    @property
    def notes(self) -> tuple[str, ...]:
        return self.health.notes

    def to_dict(self) -> dict[str, Any]:
        """What `steelviz doctor --json` prints."""
        return {
            "status": self.status,
            "findings": [finding.to_dict() for finding in self.findings],
            "fix": self.fix and {key: getattr(self.fix, key) for key in ("settings", "remaining", "changes", "cost")},
            "advice": list(self.advice),
            "suggestions": [each | {"tried": False} for each in self.suggestions],
            "notes": list(self.notes),
        }

    def _sections(self) -> dict[str, list[str]]:
        """The report, by heading."""
        untried = [f"Against {each['symptom']}: {spelt(each['settings'])}" for each in self.suggestions]
        sections = {
            "Mend the scene first": list(self.advice),
            "Findings": list(map(str, self.findings)),
            "Fix": self._verdict(),
            "Suggested, but not tried": untried,
            "Notes": list(self.notes),
        }
        return {heading: lines for heading, lines in sections.items() if lines}

    def _verdict(self) -> list[str]:
        fix, at_the_start = self.fix, {"start_overlap": "The overlap at the start"}
        if any(each.symptom == "joint_limit" and each.time == 0 for each in self.findings):
            at_the_start["joint_limit"] = "The start past the joints' limits"
        if fix is None:
            is_stuck = isinstance(self.before, Run) and set(self.health.symptoms) - at_the_start.keys()
            return [f"No setting helps. Changes tried: {self.tried}."] if is_stuck else []
        gone = ", ".join(symptom for symptom in self.health.symptoms if symptom not in fix.remaining)
        cost = "about the same cost" if 0.9 < fix.cost < 1.1 else f"{fix.cost:.2g} times the cost"
        effect = f"removed {gone}" if gone else "enforced the limits"
        lines = [spelt(fix.changes), f"In a new run, this {effect}, at {cost}."]
        if unhelped := [symptom for symptom in fix.remaining if symptom not in at_the_start]:
            lines.append(f"No setting that was tried removes {', '.join(unhelped)}.")
        unmended = [what for symptom, what in at_the_start.items() if symptom in fix.remaining]
        return lines + [f"{what} stays until you mend the scene." for what in unmended]

    def _headline(self) -> str:
        return f"{self.status}: {', '.join(self.health.symptoms) or 'nothing was found'}"

    def __repr__(self) -> str:
        blocks = ["\n  ".join([f"{heading}:", *lines]) for heading, lines in self._sections().items()]
        return "\n\n".join([self._headline(), *blocks])
