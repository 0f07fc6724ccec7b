"""Who touches whom, and when."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from steelviz_solver.core.arrays import Array


@dataclass(frozen=True)
class ContactTable:
    """One entry for each contact in each sample, in the samples' order."""

    samples: Array
    shapes: Array  # (contacts, 2)
    bodies: Array  # (contacts, 2)
    depths: Array
    normals: Array  # From the first to the second.
    points: Array | None = None
    forces: Array | None = None  # On the second.
    _by_body: dict[int, tuple[Array, Array]] = field(default_factory=dict, init=False, repr=False)

    def only(self, chosen: Array) -> "ContactTable":
        columns: dict[str, Any] = {name: each for name, each in vars(self).items() if isinstance(each, np.ndarray)}
        return replace(self, **{name: each[chosen] for name, each in columns.items()})

    def between(self, first_sample: int, last_sample: int) -> Array:
        return np.arange(*np.searchsorted(self.samples, (first_sample, last_sample + 1)))

    def of_body(self, body: int, sample: int) -> Array:
        if sample not in self._by_body:  # Thousands of bodies may ask about the same sample.
            own = self.between(sample, sample)
            order = np.argsort(self.bodies[own], axis=None, kind="stable")
            self._by_body[sample] = self.bodies[own].ravel()[order], own[order // 2]
        bodies, entries = self._by_body[sample]
        return entries[slice(*np.searchsorted(bodies, (body, body + 1)))]

    def deepest_of(self, body: int, sample: int) -> tuple[int, Array] | None:
        """The shape that lies deepest in `body` in this sample, and that contact's normal."""
        own = self.of_body(body, sample)
        if not len(own):
            return None
        contact = own[np.argmax(self.depths[own])]
        return int(self.shapes[contact, int(self.bodies[contact, 0] == body)]), self.normals[contact]

    def depths_by_body(self, samples: int, bodies: int) -> Array:
        depths = np.zeros((samples, bodies + 1))
        for side in self.bodies.T:
            np.maximum.at(depths, (self.samples, side), self.depths)
        return depths[:, :-1]
