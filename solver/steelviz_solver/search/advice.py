"""What to change in a scene whose bodies start inside each other, or whose joints start past their limits."""

from collections.abc import Iterator

import numpy as np

from steelviz_solver.core.arrays import Array
from steelviz_solver.health.clearance import is_movable, moves
from steelviz_solver.health.evidence import Evidence
from steelviz_solver.health.examine import MOST_OF_A_SYMPTOM
from steelviz_solver.health.findings import length
from steelviz_solver.health.symptoms.joint_limit import starts_outside
from steelviz_solver.health.symptoms.start_overlap import is_built_in, overlaps


def scene_advice(evidence: Evidence) -> list[str]:
    if not (evidence.samples and evidence.names):
        return []
    joints = [
        f"Start {name!r} within its limits, {low:.3g} to {high:.3g}, with a keyframe or add_robot(joint_positions=)."
        for name, (low, high) in starts_outside(evidence).items()
    ]
    advice = [*_overlap_advice(evidence), *joints]
    more = len(advice) - MOST_OF_A_SYMPTOM
    return advice[:MOST_OF_A_SYMPTOM] + ([f"Do the same for {more} more."] if more > 0 else [])


def _overlap_advice(evidence: Evidence) -> Iterator[str]:
    for body, shape, _, way in overlaps(evidence):
        first, second = evidence.name_of(body), evidence.name_of_shape(shape)
        if is_built_in(evidence, body, shape, way):
            yield f"Exclude {first} from colliding with {second}, or start the joints so that they are clear."
        elif not is_movable(evidence, body, shape):
            yield f"Start the joints so that {first} clears {second}."
    for group, move in moves(evidence).items():
        is_robot = (evidence.articulation == group).sum() > 1
        yield _worded(evidence.name_of(group) + " and all that is joined to it" * int(is_robot), move)


def _worded(name: str, move: Array) -> str:
    distance = float(np.linalg.norm(move))
    direction = move / (distance or 1)
    axis = int(np.argmax(np.abs(direction)))
    if direction[2] > 0.99:
        return f"Raise {name} by {length(distance)}."
    signed_axis, vector = ("+" if direction[axis] > 0 else "−") + "xyz"[axis], tuple((direction.round(2) + 0).tolist())
    return f"Move {name} by {length(distance)} along {signed_axis if abs(direction[axis]) > 0.99 else vector}."
