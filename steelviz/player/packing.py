"""Text made small for a notebook's file. `src/base85.js` unpacks it."""

import gzip

import numpy as np

# Neither JSON nor a script element needs any of these escaped.
_DIGITS = np.array([code for code in range(40, 127) if chr(code) not in "<\\"], np.uint8)
_PLACES = 85 ** np.arange(4, -1, -1, dtype=np.uint32)


def packed(text: str, level: int = 6) -> str:
    """Gzipped, and then in base 85, after a digit that says how many bytes of padding there are."""
    data = gzip.compress(text.encode(), level, mtime=0)
    padding = -len(data) % 4
    words = np.frombuffer(data + bytes(padding), ">u4")
    return f"{padding}{_DIGITS[words[:, None] // _PLACES % 85].tobytes().decode()}"
