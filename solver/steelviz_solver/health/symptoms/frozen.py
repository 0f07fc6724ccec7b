"""A body that was put to sleep while it was still on its way."""

from collections.abc import Iterator

import numpy as np

from steelviz_solver.core.arrays import Array
from steelviz_solver.health.evidence import Evidence, worst
from steelviz_solver.health.findings import Finding, body_index, speed
from steelviz_solver.health.remedies import round_down
from steelviz_solver.health.symptom import Change, Symptom

_LOOK_BACK, _LOOK_BACK_ROWS = 0.05, 2
_MOVING = 0.003  # Of the speed √(g × size).
_TO_GO = 0.02  # Of its size: how much further it would have gone.


def least_motion(evidence: Evidence) -> Array:
    """For each body, the steady speed from which it is going somewhere."""
    return np.asarray(np.maximum(_MOVING * np.sqrt(evidence.g * evidence.size), 0.05 * evidence.g * evidence.dt))


def check(evidence: Evidence) -> Iterator[Finding]:
    awake, g, span = evidence.path.awake, evidence.g, evidence.samples_in(_LOOK_BACK, _LOOK_BACK_ROWS)
    allowed = least_motion(evidence)
    speeds, samples = np.zeros((2, len(g)))
    for last, body in np.argwhere(awake[:-1] & ~awake[1:]):
        motion = evidence.motion[max(1, last - 2 * span) : last + 1, body]
        if len(motion) < 2 or speeds[body]:
            continue
        # Means, because a tremble goes nowhere.
        early, late = (np.linalg.norm(half.mean(axis=0)) for half in np.array_split(motion, 2))
        slowing = (early - late) / (evidence.time[last] - evidence.time[last - len(motion) // 2])
        if late > allowed[body] and late**2 > 2 * slowing * _TO_GO * evidence.size[body]:
            speeds[body], samples[body] = late, last + 1
    for body in worst(speeds / allowed):
        linear = float(np.linalg.norm(evidence.path.twists[int(samples[body]) - 1, body, :3]))
        value = linear if linear > 0.2 * speeds[body] else speeds[body]
        message = f"{evidence.name_of(body)} is put to sleep while it moves at {speed(value)}."
        yield evidence.finding(body, int(samples[body]), value, "m/s", message)


def remedies(finding: Finding, evidence: Evidence) -> Iterator[Change]:
    for share in (2, 10):
        yield {"sleep_linear_threshold": round_down(finding.value / share)}
    spin = round_down(finding.value / evidence.reach[body_index(finding) or 0] / 4)
    yield {"sleep_angular_threshold": spin}
    yield {"sleep_linear_threshold": round_down(finding.value / 10), "sleep_angular_threshold": spin}


SYMPTOM = Symptom(
    name="frozen",
    words="A moving body stops dead",
    lesson=38,
    check=check,
    cause="That speed is below the thresholds for sleep.",
    remedies=remedies,
    effort="none",
    needs_every_step=True,
)
