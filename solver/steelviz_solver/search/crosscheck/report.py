"""What a crosscheck returns."""

from dataclasses import dataclass, field
from typing import Any

from steelviz_replay.format import Replay
from steelviz_solver.runtime.run import Run


@dataclass(frozen=True, repr=False)
class Crosscheck:
    """Attributes:
    agrees: Whether every joint and body stays within the tolerance of MuJoCo's.
    parts_at: When they first part [s]; None if they agree.
    joint, body: Where. `joint` is None if a body parts that no hinge or slider explains.
    causes: The differences that explain it. A run without them has confirmed each, and needed each.
    unexplained_at: When the two part even without the causes [s]; None if they then agree.
    settings: Those that you gave, with the ones that remove a cause over them.
    run: Steel's.
    """

    agrees: bool
    parts_at: float | None
    joint: str | None
    body: str | None
    causes: tuple[str, ...]
    unexplained_at: float | None
    settings: dict[str, Any]
    notes: tuple[str, ...]
    run: Run
    _headline: str = field(kw_only=True)
    _verdict: str = field(kw_only=True)
    _remedy: list[str] = field(kw_only=True)
    _replay: Replay = field(kw_only=True)

    def to_dict(self) -> dict[str, Any]:
        """What `steelviz crosscheck --json` prints."""
        keys = ("agrees", "parts_at", "joint", "body", "causes", "unexplained_at", "settings", "notes")
        return {key: list(value) if isinstance(value := getattr(self, key), tuple) else value for key in keys}

    def _sections(self) -> dict[str, list[str]]:
        """The report, by heading."""
        sections = {
            "Causes": [] if self.agrees else [*self.causes, self._verdict],
            "Settings for Steel": self._remedy,
            "Notes": list(self.notes),
        }
        return {heading: lines for heading, lines in sections.items() if lines}

    def __repr__(self) -> str:
        blocks = ["\n  ".join([f"{heading}:", *lines]) for heading, lines in self._sections().items()]
        return "\n\n".join([self._headline, *blocks])
