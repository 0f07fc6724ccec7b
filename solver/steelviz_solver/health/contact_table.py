"""Who touches whom, and when."""

from dataclasses import dataclass, replace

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

    def only(self, chosen: Array) -> "ContactTable":
        return replace(self, **{name: each[chosen] for name, each in vars(self).items() if each is not None})

    def between(self, first_sample: int, last_sample: int) -> Array:
        return np.arange(*np.searchsorted(self.samples, (first_sample, last_sample + 1)))

    def deepest_of(self, body: int, sample: int) -> tuple[int, Array] | None:
        """The shape that lies deepest in `body` in this sample, and that contact's normal."""
        own = self.between(sample, sample)
        own = own[(self.bodies[own] == body).any(axis=1)]
        if not len(own):
            return None
        contact = own[np.argmax(self.depths[own])]
        return int(self.shapes[contact, int(self.bodies[contact, 0] == body)]), self.normals[contact]

    def depths_by_body(self, samples: int, bodies: int) -> Array:
        depths = np.zeros((samples, bodies + 1))
        for side in self.bodies.T:
            np.maximum.at(depths, (self.samples, side), self.depths)
        return depths[:, :-1]
