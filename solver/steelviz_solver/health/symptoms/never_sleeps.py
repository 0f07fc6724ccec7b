"""Bodies that stay where they are, with sleeping on, and yet stay awake."""

from collections.abc import Iterator

import numpy as np

from steelviz_solver.health.energy import dofs_of_joints, powered
from steelviz_solver.health.evidence import Evidence
from steelviz_solver.health.findings import Finding, speed
from steelviz_solver.health.symptom import Symptom
from steelviz_solver.health.symptoms.frozen import least_motion

_PATIENCE = 2  # Quiet times.
_STAYS = 0.1  # Of its size.


def check(evidence: Evidence) -> Iterator[Finding]:
    if not evidence.settings.get("enable_sleeping") or (evidence.is_bare and evidence.path.awake.all()):
        return
    first = evidence.samples - 1 - evidence.samples_in(_PATIENCE * evidence.settings.get("sleep_quiet_time", 0.5), 4)
    if first < 0:
        return
    steps = evidence.motion[first + 1 :] * np.diff(evidence.time[first:])[:, None, None]
    stays = np.ptp(np.cumsum(steps, axis=0), axis=0).max(axis=-1) < _STAYS * evidence.size
    way, path = np.linalg.norm(steps.sum(axis=0), axis=-1), np.linalg.norm(steps, axis=-1).sum(axis=0)
    stays &= way < np.maximum(0.3 * path, least_motion(evidence) * (evidence.time[-1] - evidence.time[first]))
    # Steel never lets a driven or sprung articulation sleep.
    may_sleep = stays & ~evidence.stirred[first:].any(axis=0) & ~powered(evidence)
    if evidence.mechanism:
        owners, dofs, _ = dofs_of_joints(evidence)
        may_sleep[evidence.layout.joints.child[owners[evidence.mechanism.stiffness[dofs] > 0]]] = False
    # Islands join across the contact gap, so anything that moves in a world may keep the rest awake.
    world_of, is_awake = evidence.layout.bodies.world_of, evidence.path.awake[first:].all(axis=0) & evidence.is_dynamic
    is_stuck = is_awake & ~np.isin(world_of, world_of[~may_sleep])
    # One that is dying down, or slowly speeding up, has not come to rest.
    early, late = (half.max(axis=0) for half in np.array_split(evidence.speeds[first + 1 :], 2))
    is_settling = (early > 4 * late) & (early > evidence.settings.get("sleep_linear_threshold", 0))
    is_stuck &= ~np.isin(world_of, world_of[is_settling])
    if is_stuck.any():
        body, others = int(np.argmax(np.where(is_stuck, late, -1))), is_stuck.sum() - 1
        company = f", and {others} more stay awake with it" if others else ""
        message = f"{evidence.name_of(body)} rests but never sleeps: it stirs at up to {speed(late[body])}{company}."
        yield evidence.finding(body, first, float(late[body]), "m/s", message)


SYMPTOM = Symptom(
    name="never_sleeps",
    words="A resting pile never sleeps",
    lesson=38,
    check=check,
    cause="Something in its world stirs faster than the thresholds for sleep allow.",
    suspects=("sleep_linear_threshold", "sleep_angular_threshold", "restitution_velocity_threshold"),
    shows_early=False,
    needs_every_step=True,
)
