"""Arrays, stored in JSON as base64 of their little-endian bytes."""

import base64
import functools
from typing import Annotated, Any

import numpy as np
from numpy.typing import NDArray
from pydantic import PlainSerializer, PlainValidator

Floats = NDArray[np.float32]


def _decode(dtype: str, value: object) -> NDArray[Any]:
    if isinstance(value, np.ndarray):
        return np.array(value, dtype=dtype)
    if not isinstance(value, str):
        raise ValueError("must be base64 text")
    try:
        return np.frombuffer(bytearray(base64.b64decode(value, validate=True)), dtype=dtype)
    except ValueError:
        raise ValueError(f"is not whole base64 of {np.dtype(dtype).name} numbers") from None


def _encode(array: NDArray[Any]) -> str:
    return base64.b64encode(array.astype(array.dtype.newbyteorder("<")).tobytes()).decode()


PackedFloats = Annotated[Floats, PlainValidator(functools.partial(_decode, "<f4")), PlainSerializer(_encode)]
PackedIndices = Annotated[
    NDArray[np.int32], PlainValidator(functools.partial(_decode, "<i4")), PlainSerializer(_encode)
]
