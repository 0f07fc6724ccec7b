"""The bodies' states and the contacts, at solver steps. The player's layers and single steps draw on these."""

import base64
import math
import zlib
from collections.abc import Iterator
from typing import Annotated, Any, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import Field, model_validator

from steelviz_replay.arrays import Floats, PackedFloats
from steelviz_replay.record import IF_GIVEN, Count, InconsistentError, Items, Record, check_times, shaped

BODY_COLUMNS = 18  # pose 7, velocity 3, spin 3, contact force 3, penetration, awake
CONTACT_COLUMNS = 10  # point 3, normal 3, force 3, and the body that the force acts on
MAX_NUMBERS = 100_000_000  # In one table.
_PIECE = 2**14  # Of deflated bytes, which unpack to at most a thousand times as many.


class States(Record):
    """`bodies` is deflated (samples, bodies, 18), `contacts` (all samples' contacts, 10), and `slips` (contacts,)."""

    time: PackedFloats
    bodies: str
    contact_counts: Annotated[Items[Count], Field(min_length=1)]
    contacts: str
    contacts_left_out: bool = False
    slips: Annotated[str | None, IF_GIVEN] = None

    @model_validator(mode="after")
    def _check(self) -> Self:
        shaped("time", self.time, contact_counts=len(self.contact_counts))
        check_times("time", self.time)
        return self

    def body_table(self, bodies: int) -> Floats:
        return inflated("bodies", self.bodies, self.table_shapes(bodies)["bodies"])

    def contact_table(self) -> Floats:
        return inflated("contacts", self.contacts, self.table_shapes(0)["contacts"])

    def slip_speeds(self) -> Floats | None:
        return None if self.slips is None else inflated("slips", self.slips, self.table_shapes(0)["slips"])

    def table_shapes(self, bodies: int) -> dict[str, tuple[int, ...]]:
        return {
            "bodies": (len(self.time), bodies, BODY_COLUMNS),
            "contacts": (sum(self.contact_counts), CONTACT_COLUMNS),
            **({} if self.slips is None else {"slips": (sum(self.contact_counts),)}),
        }

    def check_tables(self, bodies: int) -> None:
        for key, shape in self.table_shapes(bodies).items():
            check_table(key, getattr(self, key), shape)


def rounded(vectors: NDArray[Any], *, bits: int, finest: float = 2**-100) -> NDArray[Any]:
    """To `bits` of each vector's largest part. The noise below that would not compress."""
    _, exponents = np.frexp(np.abs(vectors).max(axis=-1, keepdims=True))
    grid = np.maximum(np.ldexp(np.float32(1), exponents - bits), np.float32(finest))
    return np.asarray(np.rint(vectors / grid) * grid + 0)


def deflated(table: Floats) -> str:
    """Transposed, and split into planes of first to fourth bytes, so that zlib finds long runs."""
    planes = np.ascontiguousarray(table.T, dtype="<f4").reshape(-1).view(np.uint8).reshape(-1, 4).T
    level = 6 if planes.size < 2**20 else 3  # A tenth smaller, in over twice the time.
    return base64.b64encode(zlib.compress(planes.tobytes(), level)).decode()


def inflated(key: str, text: str, shape: tuple[int, ...]) -> Floats:
    data = b"".join(_pieces(key, text, shape))
    return np.frombuffer(data, np.uint8).reshape(4, -1).T.copy().view("<f4").reshape(shape[::-1]).T


def check_table(key: str, text: str, shape: tuple[int, ...]) -> None:
    """Unpacks it piece by piece, and so takes little memory however large it is."""
    for _ in _pieces(key, text, shape):
        pass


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
