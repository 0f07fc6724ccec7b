"""What a fit returns."""

import json
import math
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Literal

from steelviz_replay.errors import SteelvizError
from steelviz_replay.files import PathLike, write_atomically
from steelviz_solver.core.arrays import Array
from steelviz_solver.runtime.scene import Scene
from steelviz_solver.scene.sysid import FORMAT, VERSION


@dataclass(frozen=True)
class Estimate:
    """Attributes:
    target, field: The joint or link by its whole name, and what of it was fitted.
    error: The standard error of `value`. It is infinite if other values give the same motion.
    determined: Whether two standard errors are within 10% of the value, or the value is surely negligible.
    start: What the scene had.
    robot_value: The robot's own, if `value` differs from it to make up for the damping that Steel adds.
    """

    target: str
    field: str
    value: float
    error: float
    unit: str
    determined: bool
    start: float
    robot_value: float | None


@dataclass(frozen=True)
class Curve:
    """One joint's positions at the log's times."""

    unit: str
    logged: Array
    before: Array
    fitted: Array


@dataclass(frozen=True, repr=False)
class Fit:
    """Attributes:
    estimates: By names such as "elbow.damping".
    problems: Why the values cannot be trusted, if they cannot.
    confounded: The groups of parameters that the log cannot tell apart.
    rms_error, rms_error_before: By joint, how far the run is from the log [rad or m], after and before the fit.
    values_for: "steel" or "robot", as `fit` explains.
    scene: A copy of yours, with the values and the settings of the fit.
    """

    estimates: dict[str, Estimate]
    problems: tuple[str, ...]
    confounded: tuple[tuple[str, ...], ...]
    rms_error: dict[str, float]
    rms_error_before: dict[str, float]
    values_for: Literal["steel", "robot"]
    notes: tuple[str, ...]
    scene: Scene
    _dt: float = field(kw_only=True)
    _time: Array = field(kw_only=True)
    _curves: dict[str, Curve] = field(kw_only=True)

    @property
    def ok(self) -> bool:
        """Whether the run follows the log, and the log determines every value."""
        return not self.problems

    @property
    def values(self) -> dict[str, float]:
        return {name: each.value for name, each in self.estimates.items()}

    def to_dict(self) -> dict[str, Any]:
        """What `save` writes, and `steelviz fit --json` prints. An infinite error is None there."""
        return {
            "format": FORMAT,
            "version": VERSION,
            "ok": self.ok,
            "estimates": {
                name: asdict(each) | {"error": each.error if math.isfinite(each.error) else None}
                for name, each in self.estimates.items()
            },
            "problems": list(self.problems),
            "confounded": [list(group) for group in self.confounded],
            "rms_error": dict(self.rms_error),
            "rms_error_before": dict(self.rms_error_before),
            "values_for": self.values_for,
            "dt": self._dt,
            "notes": list(self.notes),
        }

    def save(self, path: PathLike) -> Path:
        """Write the result as JSON, which `add_robot(sysid=)` takes, and return its path."""
        return write_atomically(checked_path(path), json.dumps(self.to_dict(), indent=2, ensure_ascii=False) + "\n")

    @property
    def _headline(self) -> str:
        worst = max(self.rms_error, key=self.rms_error.__getitem__)
        unit, count = self._curves[worst].unit, len(self.estimates)
        verdict = f"Fitted {count} value{'s' * (count > 1)}" + ("" if self.ok else ", with problems")
        return (
            f"{verdict}. The joint furthest from the log, {worst}, is off by {self.rms_error[worst]:.2g} {unit} (RMS), "
            f"and was off by {self.rms_error_before[worst]:.2g}."
        )

    def _rows(self) -> list[list[str]]:
        """The table of values, with its head."""
        rows = [["parameter", "value", "standard error", "unit", "was", "determined"]]
        for name, each in self.estimates.items():
            error = f"{each.error:.2g}" if math.isfinite(each.error) else "unbounded"
            rows.append(
                [name, f"{each.value:.4g}", error, each.unit, f"{each.start:.4g}", "yes" if each.determined else "NO"]
            )
        if any(own := [each.robot_value for each in self.estimates.values()]):
            cells = ["robot's own", *("" if value is None else f"{value:.4g}" for value in own)]
            rows = [[*row[:2], cell, *row[2:]] for row, cell in zip(rows, cells, strict=True)]
        return rows

    def __repr__(self) -> str:
        rows = self._rows()
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        table = "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)
        sections = {"Problems:": self.problems, "Notes:": self.notes}
        blocks = ["\n  ".join([heading, *lines]) for heading, lines in sections.items() if lines]
        return "\n\n".join([self._headline, table, *blocks])


def checked_path(path: PathLike) -> PathLike:
    if Path(path).suffix.lower() != ".json":
        raise SteelvizError(f"A fit is saved as JSON, so {path} must end in .json.")
    return path
