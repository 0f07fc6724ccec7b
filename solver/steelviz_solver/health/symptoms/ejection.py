"""A body that keeps the speed with which an overlap was removed."""

import math
from collections.abc import Iterator

import numpy as np

from steelviz_solver.health.energy import kinetic, unpaid
from steelviz_solver.health.evidence import Evidence, stretches, worst
from steelviz_solver.health.findings import Finding, body_index, length, speed
from steelviz_solver.health.remedies import CONVERGENCE, round_down
from steelviz_solver.health.sliding import by_key
from steelviz_solver.health.symptom import Change, Symptom
from steelviz_solver.health.symptoms.start_overlap import NOTICEABLE

_LIFT = 0.05  # The speed counts if it would lift the body by this share of its size.
_CLEAR = 0.02  # An overlap is over once this share of it is left.


def check(evidence: Evidence) -> Iterator[Finding]:
    depths = evidence.depths
    suspects = worst(depths.max(axis=0) * evidence.is_dynamic / (NOTICEABLE * evidence.size))
    if not suspects:
        return
    energy = kinetic(evidence)
    gained = np.cumsum(unpaid(evidence, energy), axis=0)
    found: dict[int, Finding] = {}
    in_rods = {name for rod in evidence.layout.rods.values() for name in rod.bodies}
    bodies_of = by_key(np.arange(len(evidence.names)), evidence.articulation)
    for body in suspects:
        group, g = evidence.articulation[body], evidence.g[body]
        members = bodies_of[group]
        own, island = energy[:, members].sum(axis=1), gained[:, evidence.island[body]]
        least = np.sqrt(2 * g * _LIFT * evidence.margin * evidence.size[body]) + g * evidence.dt
        for start, end in stretches(depths[:, body] > NOTICEABLE * evidence.size[body]):
            is_placed = start == 0 or evidence.teleported[start, body]
            before, peak = start if is_placed else start - 1, start + int(np.argmax(depths[start:end, body]))
            is_clear = depths[peak:, body] < _CLEAR * depths[peak, body]
            # Without forces, a bare replay cannot tell a later overlap's push from the user's.
            if group in found or not is_clear.any() or (evidence.is_bare and not is_placed):
                continue
            if evidence.names[body] in in_rods and not is_placed:  # A whip gains a little energy as it cracks.
                continue
            after = peak + int(np.argmax(is_clear))
            excess = min(own[after] - own[before], island[after] - island[before])
            # Gravity may have set it moving meanwhile, but not along the way out.
            deepest, velocity = evidence.contacts.deepest_of(body, peak), evidence.path.twists[after, body, :3]
            leaving = abs(velocity @ deepest[1]) if deepest else np.linalg.norm(velocity)
            if leaving > least and excess > least**2 / 2 * evidence.layout.mass[members].sum():
                fastest = np.linalg.norm(evidence.path.twists[before : after + 1, body, :3], axis=-1)
                message = f"{evidence.name_of(body)} is thrown out of an overlap at {speed(fastest.max())}."
                sample = min(start + 1, after)
                cause = f"It keeps the speed with which the solver removed {length(depths[peak, body])} of overlap."
                found[group] = evidence.finding(body, sample, float(fastest.max()), "m/s", message, cause=cause)
    yield from sorted(found.values(), key=lambda finding: -finding.value)


def remedies(finding: Finding, evidence: Evidence) -> Iterator[Change]:
    body = body_index(finding) or 0
    cap = round_down(math.sqrt(2 * evidence.g[body] * 0.01 * evidence.size[body]))  # It lifts by 1% of the size.
    for each in (cap, round_down(cap / 2)):
        yield {"max_depenetration_velocity": each}
    for count in (1, 4, 16):
        yield {"velocity_iterations": count}
    yield {"max_depenetration_velocity": round_down(10 * cap), "velocity_iterations": 8}


SYMPTOM = Symptom(
    name="ejection",
    words="Bodies fly apart",
    lesson=18,
    check=check,
    remedies=remedies,
    suspects=CONVERGENCE,
    needs_first_remedy=True,
    needs_every_step=True,
)
