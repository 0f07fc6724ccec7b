"""A body whose middle passes through another shape. No step need show an overlap."""

from collections.abc import Iterator

import numpy as np

from steelviz_solver.health.approaches import approaches
from steelviz_solver.health.evidence import Evidence
from steelviz_solver.health.findings import Finding, length, speed
from steelviz_solver.health.passages import passage
from steelviz_solver.health.remedies import LATE_CONTACTS, wider_gaps
from steelviz_solver.health.symptom import Symptom

_FAST = 0.4  # Of its thickness: what a body must travel in a step, or sink in, to get through anything.


def check(evidence: Evidence) -> Iterator[Finding]:
    geometry, of = evidence.geometry, evidence.geometry.of
    if evidence.samples < 2:
        return
    travel = evidence.speeds[1:] * np.diff(evidence.time)[:, None]
    scores = np.maximum(travel.max(axis=0), evidence.depths.max(axis=0)) / (
        _FAST * np.maximum(evidence.thickness, 1e-9)
    )
    scores += evidence.path.overflowed[-1]
    is_suspect = np.append(scores > 1, False)[of.body] & geometry.is_known
    pairs = approaches(evidence, is_suspect, np.zeros(len(is_suspect)), between_samples=True)
    found: dict[int, Finding] = {}
    # The faster of two is the one that passes through.
    for mover, wall in sorted(pairs, key=lambda pair: (-scores[of.body[pair[0]]], pair)):
        body, other = int(of.body[mover]), int(of.body[wall])
        if body < 0 or body in found or other in found or not geometry.is_convex[mover]:
            continue
        if (sample := passage(evidence, mover, wall, _FAST * evidence.thickness[body])) is not None:
            own, others = evidence.path.twists[sample, [body, other], :3]
            fast = float(np.linalg.norm(own - others * (other >= 0)))
            message = f"{evidence.name_of(body)} passes through {evidence.name_of_shape(wall)} at {speed(fast)}."
            cause = f"It moves {length(fast * evidence.dt)} in one step."
            found[body] = evidence.finding(body, sample, fast, "m/s", message, cause=cause)
    yield from sorted(found.values(), key=lambda finding: finding.time)


SYMPTOM = Symptom(
    name="tunnelling",
    words="A fast body passes through another",
    lesson=16,
    check=check,
    remedies=wider_gaps,
    suspects=LATE_CONTACTS,
    effort="shorter step",
    needs_every_step=True,
)
