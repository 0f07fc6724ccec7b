"""A joint that stays beyond a limit that it declares."""

from collections.abc import Iterator

import numpy as np

from steelviz_solver.health.energy import dofs_of_joints
from steelviz_solver.health.evidence import Evidence, worst
from steelviz_solver.health.findings import Finding, length

_ANGLE = np.radians(5)
_TRAVEL = 0.05  # Of a slider's range, or of its body's length where that is less.


def check(evidence: Evidence) -> Iterator[Finding]:
    joints = evidence.layout.joints
    if evidence.mechanism is None or evidence.rows < 2:
        return
    owners, dofs, axes = dofs_of_joints(evidence)
    has_limits = ~joints.is_ball[owners]
    owners, dofs, axes = owners[has_limits], dofs[has_limits], axes[has_limits]
    low, high = evidence.mechanism.limits[dofs].T
    q, is_linear = evidence.path.joint_q[:, joints.q_start[owners] + axes], axes < joints.linear_axes[owners]
    excess = np.maximum(low - q, q - high)
    stroke = np.clip(high - low, 0.1 * evidence.size[joints.child[owners]], 2 * evidence.reach[joints.child[owners]])
    allowed = evidence.margin**0.5 * np.where(is_linear, _TRAVEL * stroke, _ANGLE)
    lasting = np.minimum(excess[1:], excess[:-1])
    for dof in worst(lasting.max(axis=0) / allowed):
        joint, most = owners[dof], float(excess[:, dof].max())
        entries = np.flatnonzero((joints.joint == joint) & np.isin(joints.axis, (axes[dof], -1)))
        amount = f"slides {length(most)}" if is_linear[dof] else f"bends {np.degrees(most):.0f}°"
        reason = "" if evidence.settings.get("enable_joint_limits", True) else ", because enable_joint_limits is off"
        message = f"Joint {joints.roster.names[entries[-1]]!r} {amount} past its limit{reason}."
        row, unit = int(np.argmax(lasting[:, dof] > allowed[dof])), "m" if is_linear[dof] else "rad"
        yield evidence.finding("joint_limit", int(joints.child[joint]), row, most, unit, message)
