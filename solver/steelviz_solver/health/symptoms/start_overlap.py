"""Bodies that start inside each other, or inside the scenery."""

from collections.abc import Iterator

import numpy as np

from steelviz_solver.core.arrays import Array
from steelviz_solver.health.evidence import Evidence
from steelviz_solver.health.findings import Finding, length
from steelviz_solver.health.symptom import Symptom

NOTICEABLE = 0.01  # Of the smaller body's size.


def overlaps(evidence: Evidence, least: float = NOTICEABLE) -> Iterator[tuple[int, int, float, Array]]:
    """For each pair, deepest first: the body that should move, the shape that it is in, the depth, and the way out."""
    contacts, is_dynamic = evidence.contacts, np.append(evidence.is_dynamic, False)
    first_sample = contacts.between(0, 0)
    sizes = np.append(evidence.size, np.inf)[contacts.bodies[first_sample]].min(axis=1)
    deep, seen = first_sample[contacts.depths[first_sample] > least * sizes], set()
    for contact in deep[np.argsort(-contacts.depths[deep], kind="stable")]:
        (first, second), normal = contacts.bodies[contact], contacts.normals[contact]
        is_second_upper = normal @ evidence.layout.gravity[max(first, second)] <= 0
        side = int(is_dynamic[second] and (is_second_upper or not is_dynamic[first]))
        body, shape = int(contacts.bodies[contact, side]), int(contacts.shapes[contact, 1 - side])
        pair = (min(first, second), max(first, second), evidence.name_of_shape(shape) if min(first, second) < 0 else "")
        if is_dynamic[body] and pair not in seen:
            seen.add(pair)
            yield body, shape, float(contacts.depths[contact]), normal if side else -normal


def check(evidence: Evidence) -> Iterator[Finding]:
    for body, shape, depth, _ in overlaps(evidence):
        message = f"{evidence.name_of(body)} starts {length(depth)} inside {evidence.name_of_shape(shape)}."
        yield evidence.finding(body, 0, depth, "m", message)


SYMPTOM = Symptom(
    name="start_overlap",
    words="Bodies start inside each other",
    lesson=18,
    check=check,
)
