"""Cloth that stays stretched further than a fabric would. The jerk of a fall is gone within a few steps."""

from collections.abc import Iterator

import numpy as np

from steelviz_solver.health.evidence import Evidence
from steelviz_solver.health.findings import Finding, rounded
from steelviz_solver.health.lasting import lasting
from steelviz_solver.health.symptom import Symptom

_FAR = 0.1  # Of an edge's length.
_LASTING = 0.1  # Seconds.


def check(evidence: Evidence) -> Iterator[Finding]:
    for name, piece in evidence.layout.deformables.items():
        if piece.thing.kind != "cloth":
            continue
        stretch = lasting(evidence, piece.lattice.stretch(evidence.path.points[:, piece.span]), _LASTING)
        if (is_far := stretch > evidence.margin * _FAR).any():
            percent = 100 * float(np.nanmax(stretch))
            message = (
                f"{name!r} stays stretched by {rounded(percent)}%. A higher cloth_accuracy or a smaller dt helps, "
                "unless its material is too soft for the load."
            )
            yield evidence.finding(piece.body, int(np.argmax(is_far)), percent, "%", message)


SYMPTOM = Symptom(
    name="stretch",
    words="Cloth stretches like rubber",
    lesson=50,
    check=check,
    effort="shorter step",
)
