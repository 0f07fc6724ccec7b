"""Cloth, a soft body or a liquid that stays inside a rigid shape."""

from collections.abc import Iterator

import numpy as np

from steelviz_solver.health.evidence import Evidence
from steelviz_solver.health.findings import Finding, length
from steelviz_solver.health.lasting import lasting
from steelviz_solver.health.symptom import Symptom

_DEEP, _LEAST = 2, 0.001  # Radii of a point, and metres.
_LASTING = 0.05  # Seconds.


def check(evidence: Evidence) -> Iterator[Finding]:
    for column, (name, piece) in enumerate(evidence.layout.deformables.items()):
        depths = evidence.path.point_depths[:, column]
        held = lasting(evidence, depths, _LASTING)
        held[0] = depths[0]  # Placed there, it is thrown out at once.
        if (is_deep := held > evidence.margin * max(_DEEP * piece.lattice.radius, _LEAST)).any():
            depth, verb = float(held.max()), "starts" if is_deep[0] else "stays"
            message = f"{name!r} {verb} {length(depth)} inside a rigid shape."
            yield evidence.finding(piece.body, int(np.argmax(is_deep)), depth, "m", message)


SYMPTOM = Symptom(
    name="penetration",
    words="Cloth sinks into a body",
    lesson=50,
    check=check,
    effort="shorter step",
)
