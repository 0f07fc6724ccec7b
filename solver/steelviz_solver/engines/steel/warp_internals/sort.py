"""Cheaper sorting of a few contacts on the CPU.

Warp sorts 16 bits at a time, so it clears and sums 65,536 buckets four times however few the keys are. That is over
half of a small scene's step. Its sort is stable, so asking it for one byte after another gives the very same order.
"""

import contextlib
from collections.abc import Iterator
from typing import Any

import warp as wp

_MOST_KEYS = 8192  # Past this, the extra passes cost about what the buckets do.
_BITS = 8


@contextlib.contextmanager
def sorting_by_bytes() -> Iterator[None]:
    """For the length of a capture, during which no other Warp code can run."""
    usual = wp.utils.radix_sort_pairs

    def sort(keys: Any, values: Any, count: int, begin_bit: int = 0, end_bit: int | None = None) -> None:
        end = keys.strides[-1] * 8 if end_bit is None else end_bit
        if not keys.device.is_cpu or count > _MOST_KEYS:
            usual(keys, values, count, begin_bit, end_bit)
            return
        for bit in range(begin_bit, end, _BITS):
            usual(keys, values, count, bit, min(bit + _BITS, end))

    wp.utils.radix_sort_pairs = sort
    try:
        yield
    finally:
        wp.utils.radix_sort_pairs = usual
