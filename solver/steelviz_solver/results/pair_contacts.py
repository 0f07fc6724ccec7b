"""The force between each two shapes that touched in a step.

Single contacts are kept only up to a limit. These sums are few enough to keep whole, so the readings rest on them.
A step's are packed as one `bytes`, and so go wherever a trajectory's other samples go.
"""

import itertools

import numpy as np

from steelviz_solver.core.arrays import Array

ROW = np.dtype([("shapes", np.int32, 2), ("force", np.float32, 3)])  # The force is on the second shape.


def no_pairs(steps: int) -> Array:
    return np.full(steps, b"", object)


def packed(count: int, steps: Array, shapes: Array, forces: Array) -> Array:
    """`count` steps, from contacts in the order of their `steps`. Neighbours of one pair become one row."""
    result = no_pairs(count)
    if not len(steps):
        return result
    is_new = np.ones(len(steps), bool)
    is_new[1:] = (steps[1:] != steps[:-1]) | (shapes[1:, 0] != shapes[:-1, 0]) | (shapes[1:, 1] != shapes[:-1, 1])
    starts = np.flatnonzero(is_new)
    rows = np.empty(len(starts), ROW)
    rows["shapes"], rows["force"] = shapes[starts], np.add.reduceat(forces, starts)
    data, ends = rows.tobytes(), (ROW.itemsize * np.searchsorted(steps[starts], np.arange(count + 1))).tolist()
    result[:] = [data[start:end] for start, end in itertools.pairwise(ends)]
    return result


def unpacked(samples: Array) -> tuple[Array, Array]:
    """The rows of all the samples, and the sample of each."""
    counts = np.fromiter(map(len, samples), int, len(samples)) // ROW.itemsize
    return np.frombuffer(b"".join(samples), ROW), np.repeat(np.arange(len(samples)), counts)


def carried_over(before: bytes, now: bytes, is_carried: Array) -> bytes:
    """`now`, except that the pairs of the shapes that are carried are those of `before`."""
    old, new = np.frombuffer(before, ROW), np.frombuffer(now, ROW)
    return b"".join([old[is_carried[old["shapes"]].any(axis=1)], new[~is_carried[new["shapes"]].any(axis=1)]])
