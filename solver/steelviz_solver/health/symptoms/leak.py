"""Liquid that gets through a wall, or cloth or a soft body that a rigid shape passes through."""

from collections.abc import Iterator

import numpy as np

from steelviz_solver.health.evidence import Evidence
from steelviz_solver.health.findings import Finding, rounded
from steelviz_solver.health.symptom import Symptom

_OF_A_LIQUID = 0.01  # A few drops do no harm, whereas one vertex on the wrong side snags a whole cloth.


def check(evidence: Evidence) -> Iterator[Finding]:
    for column, (name, piece) in enumerate(evidence.layout.deformables.items()):
        shares = evidence.path.point_crossings[:, column] / len(piece.lattice.points)
        is_leaking = shares > (0 if len(piece.lattice.triangles) else evidence.margin * _OF_A_LIQUID)
        if is_leaking[-1]:
            percent = 100 * float(shares[-1])
            message = f"{rounded(percent)}% of {name!r} passes through a rigid shape. Thicken that, or lower dt."
            yield evidence.finding(piece.body, int(np.argmax(is_leaking)), percent, "%", message)


SYMPTOM = Symptom(
    name="leak",
    words="Liquid runs through a wall",
    lesson=52,
    check=check,
    effort="shorter step",
)
