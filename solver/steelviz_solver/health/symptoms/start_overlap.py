"""Bodies that start inside each other, or inside the scenery."""

from collections.abc import Iterator

import numpy as np

from steelviz_solver.core.arrays import Array
from steelviz_solver.core.rotations import compose, rotate
from steelviz_solver.health.edits import Edit, Repair
from steelviz_solver.health.evidence import Evidence
from steelviz_solver.health.findings import Finding, length
from steelviz_solver.health.statics import Topology
from steelviz_solver.health.symptom import Symptom

NOTICEABLE = 0.01  # Of the smaller body's size.
_CLOSED = 0.001  # Metres, by which a robot's own links may overlap, as the pads of a closed gripper do.


def overlaps(evidence: Evidence, least: float = NOTICEABLE) -> Iterator[tuple[int, int, float, Array]]:
    """For each pair, deepest first: the body that should move, the shape that it is in, the depth, and the way out."""
    contacts, is_dynamic = evidence.contacts, np.append(evidence.is_dynamic, False)
    first_sample = contacts.between(0, 0)
    sizes = np.append(evidence.size, np.inf)[contacts.bodies[first_sample]].min(axis=1)
    depths = contacts.depths[first_sample]
    is_own = np.equal(*np.append(evidence.articulation, -1)[contacts.bodies[first_sample]].T)
    allowed = np.where(is_own & (least > 0), np.clip(_CLOSED, least * sizes, 0.1 * sizes), least * sizes)
    deep, seen = first_sample[depths > allowed], set()
    for contact in deep[np.argsort(-depths[deep], kind="stable")]:
        (first, second), normal = contacts.bodies[contact], contacts.normals[contact]
        is_second_upper = normal @ evidence.layout.gravity[max(first, second)] <= 0
        side = int(is_dynamic[second] and (is_second_upper or not is_dynamic[first]))
        body, shape = int(contacts.bodies[contact, side]), int(contacts.shapes[contact, 1 - side])
        pair = (min(first, second), max(first, second), evidence.name_of_shape(shape) if min(first, second) < 0 else "")
        if is_dynamic[body] and pair not in seen:
            seen.add(pair)
            yield body, shape, float(depths[contact]), normal if side else -normal


def check(evidence: Evidence) -> Iterator[Finding]:
    for body, shape, depth, way in overlaps(evidence):
        message = f"{evidence.name_of(body)} starts {length(depth)} inside {evidence.name_of_shape(shape)}."
        cause = (
            "No filter keeps the two apart, although they are parts of one machine."
            if is_built_in(evidence, body, shape, way)
            else "Its start pose puts it there."
        )
        yield evidence.finding(body, 0, depth, "m", message, cause=cause)


def is_built_in(evidence: Evidence, body: int, shape: int, way: Array) -> bool:
    """Whether they are links of one robot, or a link whose only joint would not take it out of its mount."""
    other, topology, joints = int(evidence.geometry.of.body[shape]), evidence.derived(Topology), evidence.layout.joints
    if other >= 0 and evidence.articulation[other] == evidence.articulation[body]:
        return True
    links = [*topology.above(body), *topology.above(other)]
    if not all(link in topology.carrier for link in links):
        return False
    moving = [at for at in map(topology.carrier.__getitem__, links) if joints.linear_axes[at] + joints.angular_axes[at]]
    if len(moving) != 1 or joints.linear_axes[joint := moving[0]] + joints.angular_axes[joint] > 1:
        return False
    frame = compose(evidence.path.poses[0, joints.child[joint]], joints.child_frame[joint])
    along = rotate(frame[3:], joints.directions[joints.qd_start[joint]])
    return bool(joints.angular_axes[joint] or abs(along @ way) < 0.3)


def repairs(evidence: Evidence) -> Iterator[Repair]:
    """Filters for what overlaps by design. `clearance.py` has the start poses that mend the rest."""
    of = evidence.geometry.of
    pairs = (
        (evidence.names[body], evidence.names[of.body[shape]] if of.body[shape] >= 0 else of.names[shape])
        for body, shape, _, way in overlaps(evidence)
        if is_built_in(evidence, body, shape, way)
    )
    yield tuple(Edit(first, "exclude", None, second) for first, second in dict.fromkeys(pairs))


SYMPTOM = Symptom(
    name="start_overlap",
    words="Bodies start inside each other",
    lesson=18,
    check=check,
    repairs=repairs,
    effort="none",
)
