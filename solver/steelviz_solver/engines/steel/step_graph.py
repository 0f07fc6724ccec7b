"""A step as captured Warp graphs, which spares nearly all of the cost of launching kernels."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from typing import Any

import warp as wp

from steelviz_solver.engines.steel.warp_internals.reentrancy import is_reentrant
from steelviz_solver.engines.steel.warp_internals.sort import sorting_by_bytes

Launches = Callable[[], None]
Stage = Sequence[Launches]  # One for all worlds, or one for each shard.


class StepGraph:
    """Attributes:
    groups: In each, the graphs of each thread. A group starts when the one before it has ended.
    """

    def __init__(self, stages: Sequence[Stage]) -> None:
        self.groups: list[list[list[Any]]] = []
        if (shards := max(map(len, stages))) == 1:
            self.groups.append([[_captured(lambda: launch(stages))]])
            return
        self._pool = ThreadPoolExecutor(shards - 1, "steelviz shard")
        is_open = False
        for stage in stages:
            graphs = [[_captured(each)] for each in stage]
            if len(stage) == 1 or not all(is_reentrant(graph) for (graph,) in graphs):
                self.groups.append([[graph for (graph,) in graphs]])
                is_open = False
            elif is_open:  # A shard need not wait for the others between two such stages.
                self.groups[-1] = [own + more for own, more in zip(self.groups[-1], graphs, strict=True)]
            else:
                self.groups.append(graphs)
                is_open = True

    def launch(self) -> None:
        for own, *others in self.groups:
            if not others:
                _replay(own)
                continue
            futures = [self._pool.submit(_replay, each) for each in others]
            try:
                _replay(own)
            finally:
                wait(futures)  # Even after Ctrl-C, nothing may go on writing into the state.
            for future in futures:
                future.result()


def launch(stages: Sequence[Stage]) -> None:
    for stage in stages:
        for launches in stage:
            launches()


def _captured(launches: Launches) -> Any:
    with sorting_by_bytes(), wp.ScopedCapture() as capture:
        launches()
    return capture.graph


def _replay(graphs: Sequence[Any]) -> None:
    for graph in graphs:
        wp.capture_launch(graph)  # This releases the GIL.
