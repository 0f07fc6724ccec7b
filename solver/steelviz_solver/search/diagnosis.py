"""What the doctor returns."""

from dataclasses import dataclass
from typing import Any

from steelviz_replay.format import Replay
from steelviz_solver.health.edits import Edit
from steelviz_solver.health.findings import Finding, Health, Status
from steelviz_solver.runtime.isaaclab import fix_as_isaaclab
from steelviz_solver.runtime.run import Run
from steelviz_solver.runtime.scene import Scene
from steelviz_solver.search.report import Report


@dataclass(frozen=True)
class Fix:
    """Changes that have been run. `sv.simulate(fix.scene, fix.settings)` runs them again.

    Attributes:
        settings: Those that you gave, with `changes` over them.
        remaining: The symptoms that `run`, the run with the fix, still has. Those that you tolerate are left out.
        cost: That run's work, as a multiple of the first run's.
        edits: What it changes in the scene itself.
        scene: A copy of your scene, with the edits and with Steel's settings. A `newton.ModelBuilder` has None.
        lines: Where your robot's file has what the edits change, and what to write there.
    """

    settings: dict[str, Any]
    changes: dict[str, Any]
    remaining: list[str]
    cost: float
    run: Run
    edits: tuple[Edit, ...] = ()
    scene: Scene | None = None
    lines: tuple[str, ...] = ()

    def to_isaaclab(self) -> str:
        """Python that gives an Isaac Lab task these settings and gains. Comments name the edits that it cannot."""
        return fix_as_isaaclab(self.settings, [edit for edit in self.edits if edit.old != edit.new], self.run)

    def to_dict(self) -> dict[str, Any]:
        plain = {key: getattr(self, key) for key in ("settings", "remaining", "changes", "cost")}
        code = self.to_isaaclab() if "isaaclab" in self.settings else None
        return plain | {"edits": [edit.to_dict() for edit in self.edits], "lines": list(self.lines), "isaaclab": code}


@dataclass(frozen=True, repr=False)
class Diagnosis:
    """Attributes:
    health: That of the run before any change, less the symptoms that you tolerate.
    before: That run, or the replay with the findings marked.
    advice: What to change in the scene's start.
    fix: None if there was nothing to fix, if nothing helped, or if nothing passed `require`.
    suggestions: For a replay, which cannot be run again: changes that have not been tried.
    tried: How many runs the search took.
    meets_requirement: Whether the first run passed `require`, or None without one.
    closest: If nothing passed `require`: the changes that left the fewest symptoms, or None.
    interrupted: Whether Ctrl-C ended the search.
    reproduced: For an incident: whether its scene went wrong as the program did. Else None.
    """

    health: Health
    before: Run | Replay
    _report: Report
    advice: tuple[str, ...] = ()
    fix: Fix | None = None
    suggestions: tuple[dict[str, Any], ...] = ()
    tried: int = 0
    meets_requirement: bool | None = None
    closest: Fix | None = None
    interrupted: bool = False
    reproduced: bool | None = None

    @property
    def status(self) -> Status:
        """That of `health`, except that a run which fails `require` is never "ok"."""
        return "degraded" if self.health.ok and self.meets_requirement is False else self.health.status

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
            "fix": self.fix and self.fix.to_dict(),
            "advice": list(self.advice),
            "suggestions": [each | {"tried": False} for each in self.suggestions],
            "notes": list(self.notes),
            "meets_requirement": self.meets_requirement,
            "closest": self.closest and self.closest.to_dict(),
            "interrupted": self.interrupted,
            "reproduced": self.reproduced,
        }

    def __repr__(self) -> str:
        return self._report.text()


def report_of(diagnosis: Diagnosis) -> Report:
    return diagnosis._report
