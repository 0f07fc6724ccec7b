"""How far to move bodies that start inside something."""

from collections.abc import Callable

import numpy as np

from steelviz_solver.core.arrays import Array
from steelviz_solver.health.edits import Edit, Repair
from steelviz_solver.health.evidence import Evidence
from steelviz_solver.health.statics import Topology
from steelviz_solver.health.symptoms.start_overlap import NOTICEABLE, overlaps

_MOST_PASSES = 50


def is_movable(evidence: Evidence, body: int, shape: int) -> bool:
    """Whether a new place for its whole robot would take the body out of that shape."""
    topology, other = evidence.derived(Topology), evidence.geometry.of.body[shape]
    is_own = other >= 0 and evidence.articulation[other] == evidence.articulation[body]
    return not is_own and topology.above(body)[-1] not in topology.carrier


def moves(evidence: Evidence) -> dict[int, Array]:
    """By the first body of each free robot, or by each loose body."""
    if not any(overlaps(evidence)):
        return {}
    groups, body_of = np.append(evidence.articulation, -1), evidence.geometry.of.body
    movable = [
        (groups[body], groups[body_of[shape]], depth * (depth > NOTICEABLE * evidence.size[body]), way)
        for body, shape, depth, way in overlaps(evidence, -NOTICEABLE)
        if is_movable(evidence, body, shape)
    ]
    found: dict[int, Array] = {}
    for _ in range(min(len(movable), _MOST_PASSES)):  # What lies on a body that has to move must move further.
        for group, other, depth, way in movable:
            own = found.setdefault(group, np.zeros(3))
            own += way * max(0, depth + way @ (found.get(other, np.zeros(3)) - own))
    least = NOTICEABLE * evidence.size
    return {
        int(group): move
        for group, move in sorted(found.items())
        if np.linalg.norm(move) > least[evidence.articulation == group].min()
    }


def start_poses(evidence: Evidence, is_wanted: Callable[[int], bool] = lambda _group: True) -> Repair:
    """A body that is in several worlds gets the longest of its moves."""
    edits = {}
    for group, move in sorted(moves(evidence).items(), key=lambda each: np.linalg.norm(each[1])):
        name = evidence.names[evidence.derived(Topology).above(group)[-1]]
        if is_wanted(group) and name in evidence.contents.bodies:
            old = evidence.contents.bodies[name].pose[:3]
            digits = 2 - int(np.floor(np.log10(min(np.linalg.norm(move), evidence.size[group]))))
            new = np.where(np.abs(move) < 10.0**-digits, old, np.round(old + move, digits))
            edits[name] = Edit(name, "pos", old, tuple(new.tolist()))
    return tuple(edits.values())
