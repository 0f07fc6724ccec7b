"""How contacts press and slide."""

from dataclasses import dataclass

import numpy as np

from steelviz_solver.core.arrays import Array
from steelviz_solver.health.evidence import Evidence
from steelviz_solver.health.fixtures import surface_twists


@dataclass(frozen=True)
class Sliding:
    """Some contacts, each as one of its two bodies feels it."""

    samples: Array
    other: Array  # The body that it touches,
    shapes: Array  # and that one's shape, after its own.
    normals: Array  # Into it.
    forces: Array
    pressing: Array
    velocities: Array  # Of its surface along the other's.
    spins: Array  # About the normal.

    def mean(self, values: Array, samples: int) -> Array:
        """In each sample, weighted by how hard the contacts press."""
        weights = self.total(self.pressing, samples)[:, None]
        return np.asarray(self.total(values * self.pressing[:, None], samples) / np.maximum(weights, 1e-300))

    def total(self, values: Array, samples: int) -> Array:
        sums = np.zeros((samples, *values.shape[1:]))
        np.add.at(sums, self.samples, values)
        return sums

    def friction(self, evidence: Evidence, chosen: Array) -> float:
        """Of these contacts. Where an engine mixes frictions in its own way, it is what they showed as they slid."""
        if not evidence.settings.get("enable_friction", True):
            return 0.0
        mixed = evidence.geometry.of.friction[self.shapes[chosen]].mean(axis=1)
        mixed = mixed * evidence.settings.get("contact_friction_scale", 1)
        rubbing = np.linalg.norm(self.forces - self.pressing[:, None] * self.normals, axis=1)[chosen]
        is_frictionless = rubbing.sum() < 1e-5 * self.pressing[chosen].sum()
        available = rubbing if is_frictionless or np.isnan(mixed).any() else mixed * self.pressing[chosen]
        return round(float(available.sum() / max(self.pressing[chosen].sum(), 1e-300)), 4)


def loaded_contacts(evidence: Evidence) -> Array:
    """The entries of the table that have a force, and a whole step after them."""
    table = evidence.contacts
    if table.forces is None:
        return np.zeros(0, int)
    # A patch may put its friction on a point that does not press.
    has_force = np.einsum("ci,ci->c", table.forces, table.forces) > 0
    return np.flatnonzero(has_force & (table.samples < min(evidence.samples - 1, evidence.listed)))


def by_key(entries: Array, keys: Array) -> dict[int, Array]:
    order = np.argsort(keys, kind="stable")
    distinct, starts = np.unique(keys[order], return_index=True)
    return dict(zip(distinct.tolist(), np.split(entries[order], starts[1:]), strict=False))


def sliding_of(evidence: Evidence, entries: Array, is_second: Array) -> Sliding:
    """`is_second` says which of each contact's two bodies feels it."""
    table, side = evidence.contacts, is_second.astype(int)
    assert table.forces is not None
    assert table.points is not None
    samples, sign = table.samples[entries], np.where(is_second, 1.0, -1.0)[:, None]
    own, other = table.bodies[entries, side], table.bodies[entries, 1 - side]
    normals, forces = sign * table.normals[entries], sign * table.forces[entries]

    def motion(bodies: Array) -> Array:
        twists = evidence.path.twists[samples + 1, bodies] * (bodies >= 0)[:, None].astype(float)
        twists[:, :3] += np.cross(twists[:, 3:], table.points[entries] - evidence.centers[samples, bodies])  # type: ignore[index]
        return np.asarray(twists)

    velocities, spins = np.split(motion(own) - motion(other) + sign * surface_twists(evidence, entries), 2, axis=1)
    return Sliding(
        samples=samples,
        other=other,
        shapes=np.column_stack([table.shapes[entries, side], table.shapes[entries, 1 - side]]),
        normals=normals,
        forces=forces,
        pressing=np.maximum(0, (forces * normals).sum(axis=1)),
        velocities=velocities - (velocities * normals).sum(axis=1, keepdims=True) * normals,
        spins=(spins * normals).sum(axis=1, keepdims=True) * normals,
    )
