"""Measuring the memory that a piece of work takes."""

import gc
import re
import tracemalloc
from collections.abc import Callable

import warp as wp


def peak_megabytes(work: Callable[[], object]) -> tuple[float, float]:
    """The peak of what Python and NumPy allocate, and the peak of what Warp does."""
    reports: list[str] = []
    tracker = wp.ScopedMemoryTracker("scaling", report_func=reports.append)
    gc.collect()
    tracemalloc.start()
    with tracker:
        tracker.clear()
        work()
    _, python_bytes = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    ((amount, unit),) = re.findall(r"Peak usage:\s+cpu\s+([\d.]+) (\w+)", reports[0])
    return python_bytes / 2**20, float(amount) * {"KB": 2**-10, "MB": 1, "GB": 2**10}[unit]
