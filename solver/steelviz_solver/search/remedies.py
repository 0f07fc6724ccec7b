"""The changes that physics suggests for each symptom.

Nothing here only hides one: sleeping, damping and speed limits would still a tremble and leave its cause.
"""

import math
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from steelviz_solver.health.evidence import Evidence
from steelviz_solver.health.findings import Finding
from steelviz_solver.settings import Settings

Change = dict[str, Any]
_FAMILIES = ("free_body", "articulation", "propagation")
ENOUGH_ROOM: Change = dict.fromkeys([*(f"{family}_constraint_max" for family in _FAMILIES), "rigid_contact_max"])
_CONVERGENCE = ("baumgarte", "relaxation", "cfm", "contact_warmstart", "update_mass_matrix_interval")
_LATE_CONTACTS = ("contact_gap_gate", "contact_speculative_scale")
# Settings that can cause a symptom once they are moved from their defaults.
_SUSPECTS = {
    "ejection": _CONVERGENCE,
    "joint_limit": ("joint_limit_activation_gap", "row_schedule", "baumgarte"),
    "sinking": ("contact_regularization", "max_depenetration_velocity", *_LATE_CONTACTS, *_CONVERGENCE),
    "tunnelling": _LATE_CONTACTS,
    "joint_separation": _CONVERGENCE,
    "non_finite": _CONVERGENCE,
    "energy_gain": _CONVERGENCE,
    "creep": ("friction_anchor_beta", "contact_friction_position_iterations", "contact_friction_gap_max"),
    "jitter": ("restitution_velocity_threshold", "contact_speculative_scale", *_CONVERGENCE),
    "never_sleeps": ("sleep_linear_threshold", "sleep_angular_threshold", "restitution_velocity_threshold"),
}
# The first remedy for these is needed whatever the effort.
NEED_THEIR_OWN = ("ejection", "joint_limit")
_ONLY_A_SHORTER_STEP_HELPS = ("tunnelling", "non_finite", "energy_gain", "penetration", "leak", "stretch")
_NO_EFFORT_HELPS = ("dropped_rows", "frozen")
_ITERATIONS = (4, 12, 24, 40, 64, 100, 200, 400)
_STEP_DIVISORS = (1, 2, 4, 8, 16)


def direct_remedies(finding: Finding, evidence: Evidence) -> list[Change]:
    """Those that cost next to nothing, the likeliest first."""
    defaults = {key: Settings.declaration(key).default for key in _SUSPECTS.get(finding.symptom, ())}
    moved = {key: default for key, default in defaults.items() if evidence.settings.get(key, default) != default}
    restored = [{key: default} for key, default in moved.items()] + ([moved] if len(moved) > 1 else [])
    own = list(_OWN[finding.symptom](finding, evidence)) if finding.symptom in _OWN else []
    return [*own, *restored] if finding.symptom in NEED_THEIR_OWN else [*restored, *own]


def efforts(finding: Finding, evidence: Evidence) -> Iterator[Change]:
    """More iterations and shorter steps."""
    symptom = finding.symptom
    if symptom in _NO_EFFORT_HELPS or (symptom == "ejection" and finding.time <= evidence.dt):
        return
    least = math.inf if symptom in _ONLY_A_SHORTER_STEP_HELPS else 1.4 * evidence.settings.get("iterations", 12)
    for divisor in _STEP_DIVISORS:
        step = {"dt": evidence.dt / divisor} if divisor > 1 else {}
        yield from [step] if step else []
        yield from (step | {"iterations": count} for count in _ITERATIONS if count > least)


def _round_down(value: float) -> float:
    decade = 10.0 ** math.floor(math.log10(max(value, 1e-8)))
    return float(f"{decade * max((n for n in (2, 5) if n * decade <= value * 1.05), default=1):.1g}")


def _round_up(value: float) -> float:
    decade = 10.0 ** math.floor(math.log10(value))
    return float(f"{decade * min(n for n in (1, 1.5, 2, 2.5, 3, 5, 7, 10) if n * decade >= value):.2g}")


def _ejection(finding: Finding, evidence: Evidence) -> Iterator[Change]:
    body = finding._index or 0
    cap = _round_down(math.sqrt(2 * evidence.g[body] * 0.01 * evidence.size[body]))  # It lifts by 1% of the size.
    for each in (cap, _round_down(cap / 2)):
        yield {"max_depenetration_velocity": each}
    for count in (1, 4, 16):
        yield {"velocity_iterations": count}
    yield {"max_depenetration_velocity": _round_down(10 * cap), "velocity_iterations": 8}


def _gap(_: Finding, evidence: Evidence) -> Iterator[Change]:
    """A pair adds its two gaps, and must be found while it is still a step apart."""
    travel = float(np.linalg.norm(evidence.path.twists[..., :3], axis=-1).max()) * evidence.dt
    for gap in (0.55 * travel, 1.2 * travel):
        if evidence.settings.get("contact_gap", 0) < gap < 1e5:
            yield {"contact_gap": _round_up(gap)}


def _frozen(finding: Finding, evidence: Evidence) -> Iterator[Change]:
    for share in (2, 10):
        yield {"sleep_linear_threshold": _round_down(finding.value / share)}
    spin = _round_down(finding.value / evidence.reach[finding._index or 0] / 4)
    yield {"sleep_angular_threshold": spin}
    yield {"sleep_linear_threshold": _round_down(finding.value / 10), "sleep_angular_threshold": spin}


_OWN: dict[str, Callable[[Finding, Evidence], Iterator[Change]]] = {
    "dropped_rows": lambda *_: iter([ENOUGH_ROOM]),
    "ejection": _ejection,
    "joint_limit": lambda *_: iter([{"enable_joint_limits": True}]),
    "sinking": _gap,
    "tunnelling": _gap,
    "joint_separation": lambda *_: iter([{"enable_bilateral_preelimination": True}]),
    "frozen": _frozen,
}
