"""The bodies' states and the contacts, at solver steps. The player's layers and single steps draw on these."""

import base64
import math
import zlib
from typing import Self

import numpy as np
from pydantic import model_validator

from steelviz_replay.arrays import Floats, PackedFloats
from steelviz_replay.record import Count, InconsistentError, Record, shaped

BODY_COLUMNS = 18  # pose 7, velocity 3, spin 3, contact force 3, penetration, awake
CONTACT_COLUMNS = 10  # point 3, normal 3, force 3, and the body that the force acts on
MAX_NUMBERS = 100_000_000


class States(Record):
    """`bodies` is deflated (samples, bodies, 18), and `contacts` (all samples' contacts, 10)."""

    time: PackedFloats
    bodies: str
    contact_counts: list[Count]
    contacts: str
    contacts_left_out: bool = False

    @model_validator(mode="after")
    def _check(self) -> Self:
        shaped("time", self.time, contact_counts=len(self.contact_counts))
        if not (len(self.time) and np.isfinite(self.time).all() and (np.diff(self.time) >= 0).all()):
            raise InconsistentError("time", "must have one or more finite, rising times")
        self.contact_table()
        return self

    def body_table(self, bodies: int) -> Floats:
        return inflated("states.bodies", self.bodies, (len(self.time), bodies, BODY_COLUMNS))

    def contact_table(self) -> Floats:
        return inflated("contacts", self.contacts, (sum(self.contact_counts), CONTACT_COLUMNS))


def deflated(table: Floats) -> str:
    """Transposed, and split into planes of first to fourth bytes, so that zlib finds long runs."""
    planes = np.ascontiguousarray(table.T, dtype="<f4").reshape(-1).view(np.uint8).reshape(-1, 4).T
    return base64.b64encode(zlib.compress(planes.tobytes(), 3)).decode()


def inflated(key: str, text: str, shape: tuple[int, ...]) -> Floats:
    count = math.prod(shape)
    if count > MAX_NUMBERS:
        raise InconsistentError(key, f"would hold {count:,} numbers, past the limit of {MAX_NUMBERS:,}")
    try:
        data = zlib.decompressobj().decompress(base64.b64decode(text, validate=True), 4 * count + 1)
    except (ValueError, zlib.error):
        raise InconsistentError(key, "is not base64 of zlib data") from None
    if len(data) != 4 * count:
        raise InconsistentError(key, f"does not hold the {' × '.join(map(str, shape))} numbers that it should")
    return np.frombuffer(data, np.uint8).reshape(4, -1).T.copy().view("<f4").reshape(shape[::-1]).T
