"""A supported body that keeps trembling while it goes nowhere."""

from collections.abc import Iterator

import numpy as np

from steelviz_solver.health.evidence import Evidence, worst
from steelviz_solver.health.findings import Finding, speed
from steelviz_solver.health.limp import judged_size
from steelviz_solver.health.remedies import CONVERGENCE
from steelviz_solver.health.symptom import Symptom

_WINDOW, _WINDOW_SAMPLES = 0.5, 16
_TREMOR = 0.01  # Of the speed √(g × size).
_SMOOTHING = 17  # Steps. Slower swings than this are the scene's own.


def check(evidence: Evidence) -> Iterator[Finding]:
    g, span = evidence.g, evidence.samples_in(_WINDOW, _WINDOW_SAMPLES)
    allowed = evidence.margin**0.5 * np.maximum(_TREMOR * np.sqrt(g * judged_size(evidence)), 0.25 * g * evidence.dt)
    smoothing = min(span // 2, max(3, evidence.samples_in(_SMOOTHING * evidence.dt, 3)))
    levels, firsts = np.zeros((2, len(g)))
    for first, last in evidence.windows(span):
        motion = evidence.motion[first:last]
        travel = evidence.speeds[first:last].sum(axis=0)
        stays = (travel > span * allowed) & (np.linalg.norm(motion.sum(axis=0), axis=-1) < 0.5 * travel)
        for body in np.flatnonzero(stays & evidence.is_dynamic).tolist():
            sums = np.cumsum(motion[:, body], axis=0, dtype=float)
            smooth = (sums[smoothing:] - sums[:-smoothing]) / smoothing
            tremor = np.linalg.norm(motion[smoothing // 2 + 1 :, body][: len(smooth)] - smooth, axis=-1)
            # A rocking or bouncing body dies down, and a swing is mostly smooth.
            early, late = (np.median(half) for half in np.array_split(tremor, 2))
            if min(early, late) < max(allowed[body], 0.3 * travel[body] / span) or late < 0.7 * early:
                continue
            is_supported = evidence.touching[first : last + 1, body].sum() > span / 2
            if is_supported and not evidence.stirred[first:last, body].any():
                levels[body], firsts[body] = max(levels[body], late), first
    for body in worst(levels / allowed):
        message = f"{evidence.name_of(body)} trembles at {speed(levels[body])} where it should rest."
        yield evidence.finding(body, int(firsts[body]), levels[body], "m/s", message)


SYMPTOM = Symptom(
    name="jitter",
    words="Bodies tremble where they should rest",
    lesson=22,
    check=check,
    cause="The solver's corrections overshoot, and undo each other from step to step.",
    suspects=("restitution_velocity_threshold", "contact_speculative_scale", *CONVERGENCE),
    needs_every_step=True,
)
