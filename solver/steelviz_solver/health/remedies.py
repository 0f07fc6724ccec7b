"""What the remedies of several symptoms share."""

import math
from collections.abc import Iterator

import numpy as np

from steelviz_solver.health.evidence import Evidence
from steelviz_solver.health.findings import Finding
from steelviz_solver.health.symptom import Change

CONVERGENCE = ("baumgarte", "relaxation", "cfm", "contact_warmstart", "update_mass_matrix_interval")
LATE_CONTACTS = ("contact_gap_gate", "contact_speculative_scale")


def round_down(value: float) -> float:
    decade = 10.0 ** math.floor(math.log10(max(value, 1e-8)))
    return float(f"{decade * max((n for n in (2, 5) if n * decade <= value * 1.05), default=1):.1g}")


def round_up(value: float) -> float:
    decade = 10.0 ** math.floor(math.log10(value))
    return float(f"{decade * min(n for n in (1, 1.5, 2, 2.5, 3, 5, 7, 10) if n * decade >= value):.2g}")


def wider_gaps(_: Finding, evidence: Evidence) -> Iterator[Change]:
    """A pair adds its two gaps, and must be found while it is still a step apart."""
    travel = float(np.linalg.norm(evidence.path.twists[..., :3], axis=-1).max()) * evidence.dt
    for gap in (0.55 * travel, 1.2 * travel):
        if evidence.settings.get("contact_gap", 0) < gap < 1e5:
            yield {"contact_gap": round_up(gap)}
