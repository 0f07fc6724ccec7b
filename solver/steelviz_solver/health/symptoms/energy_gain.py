"""Energy that grows with nothing to pay for it, beyond the ripple of a discrete step."""

from collections.abc import Iterator

import numpy as np

from steelviz_solver.health.energy import kinetic, unpaid
from steelviz_solver.health.evidence import Evidence, worst
from steelviz_solver.health.findings import Finding, rounded
from steelviz_solver.health.instability import more_armature
from steelviz_solver.health.remedies import CONVERGENCE
from steelviz_solver.health.symptom import Symptom
from steelviz_solver.health.symptoms.start_overlap import NOTICEABLE

_SHARE = 0.25  # Of the most kinetic energy that the island ever has.
_LIFT = 0.02  # Of the bodies' size: what it would have to lift them by.
_RIPPLE_SAMPLES = 16


def check(evidence: Evidence) -> Iterator[Finding]:
    if evidence.is_bare or evidence.samples < 4:
        return
    energy = kinetic(evidence)
    gains = unpaid(evidence, energy)
    # What the removal of an overlap gives is an ejection.
    is_deep = evidence.by_island(evidence.depths > NOTICEABLE * evidence.size) > 0
    is_deep[1:] |= is_deep[:-1].copy()
    gains[is_deep] = np.minimum(gains[is_deep], 0)
    span = min(_RIPPLE_SAMPLES, evidence.samples // 4)
    blocks = np.cumsum(gains, axis=0)[evidence.samples % span :].reshape(-1, span, gains.shape[1])
    growth = blocks.min(axis=1) - np.minimum.accumulate(blocks.max(axis=1), axis=0)
    weight = evidence.layout.mass * evidence.g * evidence.is_dynamic
    least = evidence.by_island((weight * (_LIFT * evidence.size + 2 * evidence.g * evidence.dt**2))[None])[0]
    most_so_far = np.maximum.accumulate(evidence.by_island(energy), axis=0)[evidence.samples % span :: span]
    scores = growth / (evidence.margin**0.5 * np.maximum(_SHARE * most_so_far, least) + 1e-300)
    peaks = energy.max(axis=0)
    for island in worst(scores.max(axis=0)):
        body = int(np.argmax(peaks * (evidence.island == island)))
        sample, gained = evidence.samples % span + span * int(np.argmax(scores[:, island] > 1)), growth[:, island].max()
        message = f"{evidence.name_of(body)} and what it touches gain {rounded(gained)} J from nowhere."
        yield evidence.finding(body, sample, gained, "J", message)


SYMPTOM = Symptom(
    name="energy_gain",
    words="Motion grows from nothing",
    lesson=33,
    check=check,
    cause="A force changes too fast for the time step.",
    repairs=more_armature,
    suspects=CONVERGENCE,
    effort="shorter step",
    needs_every_step=True,
)
