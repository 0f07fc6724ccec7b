"""A joint whose two sides part, or a mimic joint that does not follow its leader."""

from collections.abc import Iterator

import numpy as np

from steelviz_solver.core.rotations import transform
from steelviz_solver.health.contacts import body_poses
from steelviz_solver.health.evidence import Evidence, worst
from steelviz_solver.health.findings import Finding, length
from steelviz_solver.health.remedies import CONVERGENCE
from steelviz_solver.health.symptom import Symptom
from steelviz_solver.results.model_info import Closure

_GAP, _LAG = 0.007, 0.02  # Of the longer link's length: for a pin, and for a slider that mimics another.
_ANGLE = np.radians(3)


def check(evidence: Evidence) -> Iterator[Finding]:
    if evidence.samples < 2:
        return
    reach, q, mechanism = np.append(evidence.reach, 0), evidence.path.joint_q, evidence.mechanism
    errors = []  # Name, body, error by sample, what is allowed, and whether it is a length.
    for name, parent, child, on_parent, on_child, _ in mechanism.closures if mechanism else _tree_joints(evidence):
        gap = transform(body_poses(evidence, parent), on_parent) - transform(body_poses(evidence, child), on_child)
        allowed = 2 * _GAP * max(reach[parent], reach[child])
        errors.append((name, child, np.linalg.norm(gap, axis=-1), allowed, True))
    for name, child, follower, leader, offset, ratio, is_linear in mechanism.couplings if mechanism else ():
        allowed = 2 * _LAG * reach[child] if is_linear else _ANGLE
        errors.append((name, child, np.abs(q[:, follower] - offset - ratio * q[:, leader]), allowed, is_linear))
    scores = [
        np.minimum(error[1:], error[:-1]) / (allowed * evidence.margin**0.5) for _, _, error, allowed, _ in errors
    ]
    for place in worst(np.array([each.max() for each in scores])):
        name, body, error, _, is_length = errors[place]
        amount = length(error.max()) if is_length else f"{np.degrees(error.max()):.0f}°"
        sample, message = int(np.argmax(scores[place] > 1)), f"Joint {name!r} gives way by {amount}."
        unit, cause = (
            "m" if is_length else "rad",
            "The solver closes it anew in each step, and falls short under this load.",
        )
        yield evidence.finding(int(body), sample, float(error.max()), unit, message, joint=name, cause=cause)


def _tree_joints(evidence: Evidence) -> list[Closure]:
    """Steel's cannot part, since its state is the joints' own coordinates. Other engines' can."""
    joints = evidence.layout.joints
    frames = zip(
        joints.name_index.names, joints.parent, joints.child, joints.parent_frame, joints.child_frame, strict=False
    )
    return [
        Closure(name, parent, child, on_parent[:3], on_child[:3])
        for (name, parent, child, on_parent, on_child), slides in zip(frames, joints.linear_axes, strict=True)
        if not slides
    ]


SYMPTOM = Symptom(
    name="joint_separation",
    words="A linkage comes apart",
    lesson=35,
    check=check,
    remedies=lambda *_: [{"enable_bilateral_preelimination": True}],
    suspects=CONVERGENCE,
    is_of_joints=True,
)
