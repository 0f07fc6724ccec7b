"""A joint that stays beyond a limit that it declares."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from steelviz_solver.core.arrays import Array
from steelviz_solver.core.limits import NO_BOUND
from steelviz_solver.health.axes import axes_of
from steelviz_solver.health.edits import Edit, Repair
from steelviz_solver.health.energy import dofs_of_joints
from steelviz_solver.health.evidence import Evidence, worst
from steelviz_solver.health.findings import Finding, length
from steelviz_solver.health.limp import is_limp
from steelviz_solver.health.symptom import Symptom

_ANGLE = np.radians(5)
_TRAVEL = 0.05  # Of a slider's range, or of its body's length where that is less.
_IN_A_FALL = 3  # Times as much, for the moment in which a limp robot lands on a limit.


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
    limits = evidence.mechanism.limits[dofs]
    low, high = np.where(np.abs(limits) < NO_BOUND, limits, (-np.inf, np.inf)).T
    q, is_linear = evidence.path.joint_q[samples, joints.q_start[owners] + axes], axes < joints.linear_axes[owners]
    excess = np.maximum(low - q, q - high)
    stroke = np.clip(high - low, 0.1 * evidence.size[joints.child[owners]], 2 * evidence.reach[joints.child[owners]])
    allowed = evidence.margin**0.5 * np.where(is_linear, _TRAVEL * stroke, _ANGLE)
    if not evidence.leaves_out("limits") and len(q) > 2:
        is_passing = np.maximum(excess[0], excess[-1]) < allowed
        allowed = allowed * np.where(is_passing & is_limp(evidence)[joints.child[owners]], _IN_A_FALL, 1)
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
        message, unit = f"Joint {each.name!r} {amount} past its limit.", "m" if each.is_linear else "rad"
        sample = int(np.argmax(np.minimum(each.values[1:], each.values[:-1]) > each.allowed))
        causes = {
            "It starts there.": sample == 0,
            "enable_joint_limits is off.": evidence.leaves_out("limits"),
            "The solver does not hold the limit against this load.": True,
        }
        cause = next(text for text, holds in causes.items() if holds)
        yield evidence.finding(each.body, sample, most, unit, message, joint=each.name, cause=cause)


def repairs(evidence: Evidence) -> Iterator[Repair]:
    """Starts within the limits. A drive keeps its target, unless that is past them too."""
    axes, outside, edits = axes_of(evidence), starts_outside(evidence), {}
    for axis in range(len(axes.joint)) if axes and outside else ():
        assert axes is not None
        if (name := axes.name(axis)) in outside:
            (low, high), start, target = outside[name], float(axes.q[0, axis]), float(axes.target[0, axis])
            room = 0.01 * min(high - low, 2 * np.pi)
            inside = float(f"{np.clip(start, low + room, high - room):.3g}")
            kept = [Edit(name, "target", target, target)] if axes.kp[axis] and low <= target <= high else []
            edits[name] = [Edit(name, "position", start, inside), *kept]
    yield tuple(itertools.chain(*edits.values()))


SYMPTOM = Symptom(
    name="joint_limit",
    words="A joint bends past its limit",
    lesson=32,
    check=check,
    remedies=lambda *_: [{"enable_joint_limits": True}],
    repairs=repairs,
    is_of_joints=True,
    suspects=("joint_limit_activation_gap", "row_schedule", "baumgarte"),
    needs_first_remedy=True,
)
