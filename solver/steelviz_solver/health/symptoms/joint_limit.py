"""A joint that stays beyond a limit that it declares."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from steelviz_solver.core.arrays import Array
from steelviz_solver.health.energy import dofs_of_joints
from steelviz_solver.health.evidence import Evidence, worst
from steelviz_solver.health.findings import Finding, length
from steelviz_solver.health.symptom import Symptom

_ANGLE = np.radians(5)
_TRAVEL = 0.05  # Of a slider's range, or of its body's length where that is less.


@dataclass(frozen=True)
class _Excess:
    """How far one axis is past its limits, at each step."""

    name: str
    body: int
    is_linear: bool
    limits: tuple[float, float]
    values: Array
    allowed: float


def _excesses(evidence: Evidence, samples: slice) -> Iterator[_Excess]:
    """Those that last for two steps among `samples`, the worst first."""
    joints = evidence.layout.joints
    if evidence.mechanism is None or evidence.samples < 2:
        return
    owners, dofs, axes = dofs_of_joints(evidence)
    has_limits = ~joints.is_ball[owners]
    owners, dofs, axes = owners[has_limits], dofs[has_limits], axes[has_limits]
    low, high = evidence.mechanism.limits[dofs].T
    q, is_linear = evidence.path.joint_q[samples, joints.q_start[owners] + axes], axes < joints.linear_axes[owners]
    excess = np.maximum(low - q, q - high)
    stroke = np.clip(high - low, 0.1 * evidence.size[joints.child[owners]], 2 * evidence.reach[joints.child[owners]])
    allowed = evidence.margin**0.5 * np.where(is_linear, _TRAVEL * stroke, _ANGLE)
    for dof in worst(np.minimum(excess[1:], excess[:-1]).max(axis=0) / allowed):
        joint = owners[dof]
        entries = np.flatnonzero((joints.joint == joint) & np.isin(joints.axis, (axes[dof], -1)))
        name, body = joints.name_index.names[entries[-1]], int(joints.child[joint])
        yield _Excess(name, body, is_linear[dof], (low[dof], high[dof]), excess[:, dof], allowed[dof])


def starts_outside(evidence: Evidence) -> dict[str, tuple[float, float]]:
    """The limits of the axes that start past them, by name. No setting can mend that."""
    return {each.name: each.limits for each in _excesses(evidence, slice(2))}


def check(evidence: Evidence) -> Iterator[Finding]:
    for each in _excesses(evidence, slice(None)):
        most = float(each.values.max())
        amount = f"slides {length(most)}" if each.is_linear else f"bends {np.degrees(most):.0f}°"
        reason = "" if evidence.settings.get("enable_joint_limits", True) else ", because enable_joint_limits is off"
        message = f"Joint {each.name!r} {amount} past its limit{reason}."
        sample = int(np.argmax(np.minimum(each.values[1:], each.values[:-1]) > each.allowed))
        yield evidence.finding(each.body, sample, most, "m" if each.is_linear else "rad", message)


SYMPTOM = Symptom(
    name="joint_limit",
    words="A joint bends past its limit",
    lesson=32,
    check=check,
    remedies=lambda *_: [{"enable_joint_limits": True}],
    suspects=("joint_limit_activation_gap", "row_schedule", "baumgarte"),
    needs_first_remedy=True,
)
