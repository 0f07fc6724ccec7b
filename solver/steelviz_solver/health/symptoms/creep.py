"""A steady slip although friction has more to give. A block that should slide uses all of it."""

from collections.abc import Iterator

import numpy as np

from steelviz_solver.core.arrays import Array
from steelviz_solver.core.rotations import IDENTITY_POSE, inverse, multiply, relative, rotate, transform
from steelviz_solver.health.evidence import Evidence
from steelviz_solver.health.findings import Finding, speed
from steelviz_solver.health.fixtures import surface_twists
from steelviz_solver.health.limp import judged_size
from steelviz_solver.health.sliding import by_key
from steelviz_solver.health.symptom import Symptom

_WINDOW, _WINDOW_SAMPLES = 0.5, 16
_SLIP = 0.001  # Of the speed √(g × size).
_IN_HAND = 0.9  # The share of friction in use below which a contact should stick.
_FRICTIONLESS = 1e-4
_NO_RUBBING = 1e-5  # Of the pressing force. Shapes can be frictionless with each other, whatever their values.
_ROLLED = 0.05  # The sine of half the angle from which a body has rolled or tipped, and not slipped.


def check(evidence: Evidence) -> Iterator[Finding]:
    if evidence.solved is None or not evidence.settings.get("enable_friction", True):
        return
    table = evidence.contacts
    size = judged_size(evidence)
    allowed = evidence.margin * np.maximum(_SLIP * np.sqrt(evidence.g * size), 0.01 * evidence.g * evidence.dt)
    found: dict[int, Finding] = {}
    for first, last in evidence.windows(evidence.samples_in(_WINDOW, _WINDOW_SAMPLES)):
        if last > evidence.listed:
            continue
        middle, duration = (first + last) // 2, evidence.time[last] - evidence.time[first]
        contacts = table.between(middle, middle)
        is_moving = np.append(evidence.speeds[first:last].max(axis=0) > allowed, False)
        contacts = contacts[is_moving[table.bodies[contacts]].any(axis=1)]
        if not len(contacts):
            continue
        early, late, has_rolled = _slips(evidence, contacts, [first, middle, last])
        rates = np.linalg.norm(early + late, axis=-1) / duration
        pairs = table.bodies[contacts]
        is_steady = np.linalg.norm(early - late, axis=-1) < 0.4 * rates * duration
        is_suspect = is_steady & ~has_rolled & (rates > np.append(allowed, 0)[pairs].max(axis=1))
        if not is_suspect.any():
            continue
        travel = np.append(evidence.speeds[first:last].sum(axis=0) * evidence.is_dynamic, -1)
        groups = by_key(np.arange(len(pairs)), _keys(evidence, pairs))
        slipping = {key: own for key, own in groups.items() if is_suspect[own].all()}
        window = table.between(first, last - 1) if slipping else contacts[:0]
        is_wanted = np.isin(keys := _keys(evidence, table.bodies[window]), list(slipping))
        for key, entries in by_key(window[is_wanted], keys[is_wanted]).items():
            own, pair = slipping[key], table.bodies[entries[0]]
            if (used := _friction_used(evidence, entries, first, last)) < _IN_HAND:
                side, rate = int(np.argmax(travel[pair])), float(rates[own].min())
                body, other = int(pair[side]), evidence.name_of_shape(table.shapes[contacts[own][0], 1 - side])
                message = (
                    f"{evidence.name_of(body)} slips along {other} at {speed(rate)}, "
                    f"though it needs only {used:.0%} of its friction."
                )
                found[body] = evidence.finding(body, first, rate, "m/s", message)
    yield from sorted(found.values(), key=lambda finding: -finding.value)


def _keys(evidence: Evidence, pairs: Array) -> Array:
    return np.asarray((pairs + 1) @ np.array([len(evidence.names) + 1, 1], np.int64))


def _slips(evidence: Evidence, contacts: Array, samples: list[int]) -> tuple[Array, Array, Array]:
    """How far each contact's point on its second body moves along the first, up to the middle sample and after it."""
    table = evidence.contacts
    assert table.points is not None
    poses = np.concatenate([evidence.path.poses[samples], np.broadcast_to(IDENTITY_POSE, (3, 1, 7))], axis=1)
    first, second = (poses[:, side] for side in table.bodies[contacts].T)
    seen = relative(first, second)
    point = rotate(inverse(second[1, :, 3:]), table.points[contacts] - second[1, :, :3])
    normal = rotate(inverse(first[1, :, 3:]), table.normals[contacts])
    moves = np.diff(transform(seen, point), axis=0)
    # A conveyor's surface moves although its body does not.
    carried = rotate(inverse(first[1, :, 3:]), surface_twists(evidence, contacts)[:, :3])
    moves += np.diff(evidence.time[samples])[:, None, None] * carried
    moves -= (moves * normal).sum(axis=-1, keepdims=True) * normal
    rotation = multiply(seen[2, :, 3:], inverse(seen[0, :, 3:]))
    # A wheel that has made whole turns looks as it did, so its spin counts too.
    spin = evidence.path.twists[samples[0] + 1 : samples[2] + 1, :, 3:].mean(axis=0)
    spins = np.append(spin, np.zeros((1, 3)), axis=0)[table.bodies[contacts]]
    turned = np.linalg.norm(spins[:, 1] - spins[:, 0], axis=-1) * np.ptp(evidence.time[samples])
    return moves[0], moves[1], (np.linalg.norm(rotation[:, :3], axis=-1) > _ROLLED) | (turned > np.pi)


def _friction_used(evidence: Evidence, own: Array, first: int, last: int) -> float:
    """By a pair's contacts: the share that four steps in five stay below. It is endless if the pair lets go."""
    table = evidence.contacts
    assert table.forces is not None
    pressing = (table.forces[own] * table.normals[own]).sum(axis=-1)
    mu = evidence.geometry.of.friction[table.shapes[own]].mean(axis=1) * evidence.settings.get(
        "contact_friction_scale", 1
    )
    available, rubbing = np.zeros(last - first), np.zeros((last - first, 3))
    np.add.at(available, table.samples[own] - first, mu * pressing)
    np.add.at(rubbing, table.samples[own] - first, table.forces[own] - pressing[:, None] * table.normals[own])
    shares = np.where(
        (available > 0)
        & (mu.max(initial=0) > _FRICTIONLESS)
        & (np.abs(rubbing).max() > _NO_RUBBING * pressing.max(initial=0)),
        np.linalg.norm(rubbing, axis=-1) / np.maximum(available, 1e-300),
        np.inf,
    )
    return float(np.sort(shares)[int(0.8 * len(shares))])


SYMPTOM = Symptom(
    name="creep",
    words="A held body slowly slips",
    lesson=10,
    check=check,
    cause="The solver leaves a little of the friction unsolved in each step, and that adds up.",
    suspects=("friction_anchor_beta", "contact_friction_position_iterations", "contact_friction_gap_max"),
    needs_every_step=True,
)
