"""A run that blew up."""

from collections.abc import Iterator

import numpy as np

from steelviz_solver.health.evidence import Evidence
from steelviz_solver.health.findings import Finding
from steelviz_solver.health.instability import more_armature
from steelviz_solver.health.remedies import CONVERGENCE
from steelviz_solver.health.symptom import Symptom


def check(evidence: Evidence) -> Iterator[Finding]:
    sample, whole = evidence.samples, evidence.whole
    if sample < len(whole.time):
        is_lost = ~np.isfinite(whole.poses[sample].sum(axis=-1) + whole.twists[sample].sum(axis=-1))
        body = int(np.argmax(is_lost))
        message = f"{evidence.name_of(body)} blows up: its state is no longer a number."
        yield evidence.finding(body, sample, float(is_lost.sum()), "bodies", message)


SYMPTOM = Symptom(
    name="non_finite",
    words="The run blows up",
    lesson=33,
    check=check,
    repairs=more_armature,
    suspects=CONVERGENCE,
    effort="shorter step",
    needs_motion=False,
    invalidates=True,
)
