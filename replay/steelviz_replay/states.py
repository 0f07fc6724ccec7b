"""The bodies' states and the contacts, at solver steps. The player's layers and single steps draw on these."""

import base64
import math
import zlib
from collections.abc import Iterator
from typing import Annotated, Self

import numpy as np
from pydantic import Field, model_validator

from steelviz_replay.arrays import Floats, PackedFloats
from steelviz_replay.record import Count, InconsistentError, Items, Record, check_times, shaped

BODY_COLUMNS = 18  # pose 7, velocity 3, spin 3, contact force 3, penetration, awake
CONTACT_COLUMNS = 10  # point 3, normal 3, force 3, and the body that the force acts on
MAX_NUMBERS = 100_000_000  # In one table.
_PIECE = 2**14  # Of deflated bytes, which unpack to at most a thousand times as many.


class States(Record):
    """`bodies` is deflated (samples, bodies, 18), and `contacts` (all samples' contacts, 10)."""

    time: PackedFloats
    bodies: str
    contact_counts: Annotated[Items[Count], Field(min_length=1)]
    contacts: str
    contacts_left_out: bool = False

    @model_validator(mode="after")
    def _check(self) -> Self:
        shaped("time", self.time, contact_counts=len(self.contact_counts))
        check_times("time", self.time)
        return self

    def body_table(self, bodies: int) -> Floats:
        return _inflated("bodies", self.bodies, self.table_shapes(bodies)["bodies"])

    def contact_table(self) -> Floats:
        return _inflated("contacts", self.contacts, self.table_shapes(0)["contacts"])

    def table_shapes(self, bodies: int) -> dict[str, tuple[int, ...]]:
        return {
            "bodies": (len(self.time), bodies, BODY_COLUMNS),
            "contacts": (sum(self.contact_counts), CONTACT_COLUMNS),
        }

    def check_tables(self, bodies: int) -> None:
        """Unpacks them piece by piece, and so takes little memory however large they are."""
        for key, shape in self.table_shapes(bodies).items():
            for _ in _pieces(key, getattr(self, key), shape):
                pass


def deflated(table: Floats) -> str:
    """Transposed, and split into planes of first to fourth bytes, so that zlib finds long runs."""
    planes = np.ascontiguousarray(table.T, dtype="<f4").reshape(-1).view(np.uint8).reshape(-1, 4).T
    return base64.b64encode(zlib.compress(planes.tobytes(), 3)).decode()


def _inflated(key: str, text: str, shape: tuple[int, ...]) -> Floats:
    data = b"".join(_pieces(key, text, shape))
    return np.frombuffer(data, np.uint8).reshape(4, -1).T.copy().view("<f4").reshape(shape[::-1]).T


def _pieces(key: str, text: str, shape: tuple[int, ...]) -> Iterator[bytes]:
    count = math.prod(shape)
    if count > MAX_NUMBERS:
        raise InconsistentError(key, f"would hold {count:,} numbers, past the limit of {MAX_NUMBERS:,}")
    unpacker, left = zlib.decompressobj(), 4 * count
    try:
        data = base64.b64decode(text, validate=True)
        for start in range(0, len(data), _PIECE):
            piece = unpacker.decompress(data[start : start + _PIECE])
            left -= len(piece)
            yield piece
            if left < 0 or unpacker.eof:
                break
    except (ValueError, zlib.error):
        raise InconsistentError(key, "is not base64 of zlib data") from None
    if left or not unpacker.eof:
        raise InconsistentError(key, f"does not hold the {' × '.join(map(str, shape))} numbers that it should")
