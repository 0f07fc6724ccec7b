"""Many worlds and many bodies."""

import numpy as np

from benchmarks.crowds import loose_bodies
from steelviz.pictures.stills import thumbnail
from tests.pictures import coloured


def in_worlds(count):
    """One falling body in each world, all in the same place."""
    replay = loose_bodies(count)
    (variant,) = replay.variants
    variant.poses[:] = variant.poses[:, :1] * (1, 1, 0, 0, 0, 0, 0) + (0, 0, 0.06, 0, 0, 0, 1)
    for shape in variant.shapes[1:]:
        shape.w, shape.t, shape.s = shape.b, 7, [0.06] * 3
    return replay


def test_the_still_in_a_page_draws_only_the_first_worlds():
    few, many = (coloured(np.asarray(thumbnail(in_worlds(count)).convert("RGB")).astype(int)) for count in (64, 500))
    assert few.sum() > 2000
    assert np.array_equal(few[30:], many[30:])  # Under the label, which says so.
