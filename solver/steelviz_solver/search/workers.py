"""Getting a sweep's cells computed: here, on this machine's other cores, or by the user's executor."""

import concurrent.futures
import contextlib
import dataclasses
import os
import pickle
import signal
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Executor, Future
from typing import Any

from steelviz_replay.errors import SteelvizError, reason_of
from steelviz_solver.runtime.running import Rerunner
from steelviz_solver.search.cells import Cell, Job, evaluate_packed, packed

WORTH_A_POOL = 8.0  # Seconds of work ahead. A process takes about half of that to import Newton and load kernels.
_AHEAD = 2  # Cells that each worker is given at once, so that it never waits.
_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "STEELVIZ_THREADS"), "1")


class Workers:
    """Fills `cells` in place, so that what is finished survives an interruption."""

    def __init__(self, job: Job, cells: list[Cell], on_cell: Callable[[], None]) -> None:
        self._job, self._cells, self._on_cell = job, cells, on_cell
        self._rerunner = job.rerunner()
        self._pool: Any = None  # False once it is closed, or cannot be had.
        self._room, self._packed = 0, b""
        self._lock = threading.RLock()
        self._waiting: deque[int] = deque()
        self._lent: dict[Future[bytes], int] = {}

    def compute_here(self, places: Sequence[int], workers: int | None) -> None:
        """This process works too, so the others' slow start costs nothing. They start only if they would pay."""
        self._waiting.extend(places)
        self._lend_more()
        times: list[float] = []
        while (place := self._next()) is not None:
            started = time.monotonic()
            self._keep(place, self._job.evaluate(self._rerunner, self._cells[place].values))
            times.append(time.monotonic() - started)
            # The first cell also loads the kernels, and so says little.
            if self._pool is None and (workers or (times[1:] and len(self._waiting) * times[-1] > WORTH_A_POOL)):
                self._start_pool(workers)
            self._on_cell()

    def compute_on(self, executor: Executor, places: Sequence[int]) -> None:
        if not self._pack():
            raise SteelvizError(
                "An executor needs a scene, a controller and metrics that pickle, which a newton.ModelBuilder "
                "does not. Give a function that makes the builder."
            )
        futures = {self._submit(executor, place): place for place in places}
        try:
            for future in concurrent.futures.as_completed(futures):
                try:
                    cell = pickle.loads(future.result())
                except Exception as error:
                    cell = Cell({}, "failed", failure=reason_of(error))
                self._keep(futures[future], cell)
                self._on_cell()
        finally:
            for future in futures:
                future.cancel()

    def close(self) -> None:
        with self._lock:
            pool, self._pool = self._pool, False
        if pool:
            pool.shutdown(kill_workers=True)

    def _next(self) -> int | None:
        """Once none is waiting, one that a worker still has. Doing it twice is quicker than waiting for a start."""
        with self._lock:
            if self._waiting:
                return self._waiting.popleft()
            unfinished = [place for place in self._lent.values() if self._cells[place].status == "not run"]
            return unfinished[-1] if unfinished else None

    def _keep(self, place: int, cell: Cell) -> None:
        self._cells[place] = dataclasses.replace(cell, values=self._cells[place].values)

    def _pack(self) -> bool:
        with contextlib.suppress(Exception):
            self._packed = self._packed or packed(self._job)
        return bool(self._packed)

    def _submit(self, executor: Executor, place: int) -> Future[bytes]:
        return executor.submit(evaluate_packed, self._packed, packed(self._cells[place].values))

    def _start_pool(self, workers: int | None) -> None:
        others = min(other_cores(workers, self._rerunner), len(self._waiting))
        self._room = _AHEAD * others
        can_start = others > 0 and self._pack()
        self._pool = can_start and new_pool(others)
        with ctrl_c_held_back():  # The first cell that is lent starts the workers.
            self._lend_more()

    def _lend_more(self) -> None:
        with self._lock:
            while self._pool and self._waiting and len(self._lent) < self._room:
                try:
                    future = self._submit(self._pool, self._waiting[0])
                except Exception:  # The pool has broken, and this process does the rest.
                    return
                self._lent[future] = self._waiting.popleft()
                future.add_done_callback(self._take_back)

    def _take_back(self, future: Future[bytes]) -> None:
        with self._lock:
            place = self._lent.pop(future)
            if future.cancelled() or future.exception():
                self._waiting.append(place)
                return
            self._keep(place, pickle.loads(future.result()))
            self._lend_more()


def other_cores(workers: int | None, rerunner: Rerunner) -> int:
    """Processes on one GPU would only take turns, each with a context and a model of its own in that GPU's memory."""
    import loky

    return int((workers or (1 if rerunner.uses_gpu else loky.cpu_count())) - 1)


def new_pool(size: int) -> Any:
    import loky  # Unlike multiprocessing, it needs no `if __name__ == "__main__"` in the user's script.

    return loky.ProcessPoolExecutor(size, initializer=_serve, initargs=(os.getpid(),), env=_ONE_THREAD)


@contextlib.contextmanager
def ctrl_c_held_back() -> Iterator[None]:
    """A process that starts meanwhile inherits this, and so is not interrupted before `_serve` can say so."""
    if not hasattr(signal, "pthread_sigmask"):
        yield
        return
    before = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _serve(parent: int) -> None:
    """A worker leaves Ctrl-C to the process that started it, and ends if that one is killed."""

    def end_with_parent() -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if os.name != "nt":  # Windows does not give an orphan a new parent.
        threading.Thread(target=end_with_parent, daemon=True).start()
