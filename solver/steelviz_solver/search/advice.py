"""What to change in a scene whose bodies start inside each other, or whose joints start past their limits."""

import numpy as np

from steelviz_solver.core.arrays import Array
from steelviz_solver.health.evidence import Evidence
from steelviz_solver.health.examine import MOST_OF_A_SYMPTOM
from steelviz_solver.health.findings import length
from steelviz_solver.health.symptoms.joint_limit import starts_outside
from steelviz_solver.health.symptoms.start_overlap import NOTICEABLE, overlaps


def scene_advice(evidence: Evidence) -> list[str]:
    if not (evidence.samples and evidence.names):
        return []
    joints = [
        f"Start {name!r} within its limits, {low:.3g} to {high:.3g}, with a keyframe or add_robot(joint_positions=)."
        for name, (low, high) in starts_outside(evidence).items()
    ]
    advice = _overlap_advice(evidence) + joints
    more = len(advice) - MOST_OF_A_SYMPTOM
    return advice[:MOST_OF_A_SYMPTOM] + ([f"Do the same for {more} more."] if more > 0 else [])


def _overlap_advice(evidence: Evidence) -> list[str]:
    if not any(overlaps(evidence)):
        return []
    groups, body_of = np.append(evidence.articulation, -1), evidence.geometry.of.body
    held = set(groups[evidence.links[evidence.links[:, 0] < 0, 1]])
    advice, movable = [], []
    for body, shape, depth, way in overlaps(evidence, -NOTICEABLE):
        is_deep = depth > NOTICEABLE * evidence.size[body]
        if groups[body] != groups[body_of[shape]] and groups[body] not in held:
            movable.append((groups[body], groups[body_of[shape]], depth * is_deep, way))
        elif is_deep:
            advice.append(f"Start the joints so that {evidence.name_of(body)} clears {evidence.name_of_shape(shape)}.")
    moves: dict[int, Array] = {}
    for _ in range(min(len(movable), 50)):  # What lies on a body that has to move must move further.
        for group, other, depth, way in movable:
            own = moves.setdefault(group, np.zeros(3))
            own += way * max(0, depth + way @ (moves.get(other, np.zeros(3)) - own))
    for group, move in sorted(moves.items()):
        name = evidence.name_of(group) + (" and all that is joined to it" if (groups == group).sum() > 1 else "")
        advice += [_worded(name, move)] if np.linalg.norm(move) > NOTICEABLE * evidence.size[group] else []
    return advice


def _worded(name: str, move: Array) -> str:
    distance = float(np.linalg.norm(move))
    direction = move / (distance or 1)
    axis = int(np.argmax(np.abs(direction)))
    if direction[2] > 0.99:
        return f"Raise {name} by {length(distance)}."
    signed_axis, vector = ("+" if direction[axis] > 0 else "−") + "xyz"[axis], tuple((direction.round(2) + 0).tolist())
    return f"Move {name} by {length(distance)} along {signed_axis if abs(direction[axis]) > 0.99 else vector}."
