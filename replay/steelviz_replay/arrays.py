"""Float32 arrays, stored in JSON as base64 of their little-endian bytes."""

import base64
from typing import Annotated

import numpy as np
from numpy.typing import NDArray
from pydantic import PlainSerializer, PlainValidator

Floats = NDArray[np.float32]


def _decode(value: object) -> Floats:
    if isinstance(value, np.ndarray):
        return np.array(value, dtype="<f4")
    if not isinstance(value, str):
        raise ValueError("must be base64 text")
    try:
        return np.frombuffer(bytearray(base64.b64decode(value, validate=True)), dtype="<f4")
    except ValueError:
        raise ValueError("is not whole base64 of float32 numbers") from None


def _encode(array: Floats) -> str:
    return base64.b64encode(array.astype("<f4").tobytes()).decode()


PackedFloats = Annotated[Floats, PlainValidator(_decode), PlainSerializer(_encode)]
