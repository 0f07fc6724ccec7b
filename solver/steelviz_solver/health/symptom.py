"""The declaration of a symptom."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any, Literal

from steelviz_solver.health.edits import Repair
from steelviz_solver.health.evidence import Evidence
from steelviz_solver.health.findings import Finding

Change = dict[str, Any]  # Of settings.


@dataclass(frozen=True)
class Symptom:
    """Attributes:
    words: What a user sees happen.
    lesson: The number of the one to read first.
    check: Yields its findings, the worst first.
    remedies: Changes that cost next to nothing, the likeliest first. None may only hide the symptom, as sleeping or
        damping would still a tremble and leave its cause.
    repairs: Changes to the model, the smallest first.
    cause: For a finding that has none of its own: what is behind every case of it.
    suspects: Settings that can cause it once they are moved from their defaults.
    needs_first_remedy: That is needed whatever the effort.
    effort: Which kind of more work can help: "any" is more iterations or a shorter step.
    shows_early: A run that has it at some time has it at its end, so a trial can be given up there.
    is_of_joints: Its findings are told apart by their joints, and a robot may well have a dozen.
    needs_motion: Its check needs a finite step of a moving body,
    needs_every_step: or compares each step with the next.
    invalidates: Nothing in a run that has it can be trusted.
    """

    name: str
    words: str
    lesson: int
    check: Callable[[Evidence], Iterator[Finding]]
    remedies: Callable[[Finding, Evidence], Iterable[Change]] = lambda _finding, _evidence: ()
    repairs: Callable[[Evidence], Iterable[Repair]] = lambda _evidence: ()
    cause: str | None = None
    suspects: tuple[str, ...] = ()
    needs_first_remedy: bool = False
    effort: Literal["any", "shorter step", "none"] = "any"
    shows_early: bool = True
    is_of_joints: bool = False
    needs_motion: bool = True
    needs_every_step: bool = False
    invalidates: bool = False

    def label(self, finding: Finding) -> Finding:
        """`finding`, as one of this symptom."""
        cause = finding.cause or self.cause
        return replace(finding, symptom=self.name, lesson=self.lesson, cause=cause, _invalidates=self.invalidates)
