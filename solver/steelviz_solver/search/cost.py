"""What a run costs. A count and not a time, so that the same question gets the same answer on a busy machine."""

from collections.abc import Mapping
from typing import Any

from steelviz_solver.results.run_readings import record_of
from steelviz_solver.runtime.run import Run

_SWEEPS_A_STEP = 12  # Collision and the rest of a step count as this many sweeps.
_SWEEPS = (
    *("iterations", "velocity_iterations"),
    *("num_internal_pgs_iterations", "num_internal_stabilization_iterations"),  # Rapier's, in each of its substeps.
    *("mNumVelocitySteps", "mNumPositionSteps"),
)
_ROWS_A_BODY = 4
_ROW_MARKS = ("free_body_high_water", "articulation_high_water", "propagation_high_water")


def effort_of(settings: Mapping[str, Any]) -> float:
    """Sweeps for each simulated second. It is known before the run."""
    sweeps = _SWEEPS_A_STEP + settings.get("num_solver_iterations", 1) * sum(settings.get(key, 0) for key in _SWEEPS)
    return float(sweeps / settings["dt"])


def work_of(run: Run) -> float:
    rows = sum(record_of(run).watermarks.get(mark, 0) for mark in _ROW_MARKS)
    return effort_of(dict(run.settings)) * (rows + _ROWS_A_BODY * len(run.names))
