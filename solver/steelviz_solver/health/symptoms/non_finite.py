"""A run that blew up."""

from collections.abc import Iterator

import numpy as np

from steelviz_solver.health.evidence import Evidence
from steelviz_solver.health.findings import Finding
from steelviz_solver.health.instability import more_armature
from steelviz_solver.health.remedies import CONVERGENCE
from steelviz_solver.health.symptom import Symptom

_CALM = 10  # Times the speed √(g × reach).
_SUDDEN = "It was calm until then, so suspect a value that was put in, and not the solver. sv.watch tells which."


def check(evidence: Evidence) -> Iterator[Finding]:
    sample, whole = evidence.samples, evidence.whole
    if sample < len(whole.time):
        is_lost = ~np.isfinite(whole.poses[sample].sum(axis=-1) + whole.twists[sample].sum(axis=-1))
        body = int(np.argmax(is_lost))
        message = f"{evidence.name_of(body)} blows up: its state is no longer a number."
        cause = _SUDDEN if is_sudden(evidence, body) else "Its speed grew from step to step, until it overflowed."
        yield evidence.finding(body, sample, float(is_lost.sum()), "bodies", message, cause=cause)


def is_sudden(evidence: Evidence, body: int) -> bool:
    """Whether it, and all that is tied to it, were still calm in the last sample that is finite."""
    own = evidence.articulation == evidence.articulation[body]
    calm = _CALM * np.sqrt(evidence.g[own] * evidence.reach[own])
    return evidence.samples == 0 or bool((evidence.speeds[-1, own] < calm).all())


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
