"""Sparing the liquid's solver work that it does 512 times over on the CPU.

Newton sums a residual with one thread for each lane of a tile. On the CPU a block has one lane, which does the whole
tile, so all those threads work out the same sum.
"""

import contextlib
from collections.abc import Iterator
from typing import Any

import warp as wp


@contextlib.contextmanager
def summing_tiles_once() -> Iterator[None]:
    usual = wp.Launch.set_dim

    def set_dim(launch: Any, dim: Any) -> None:
        is_repeated = launch.kernel.key == "_tiled_sum_kernel" and launch.device.is_cpu and launch.block_dim == 1
        usual(launch, (dim[0], 1) if is_repeated else dim)

    wp.Launch.set_dim = set_dim
    try:
        yield
    finally:
        wp.Launch.set_dim = usual
