"""Where a watch gets its turn in a program that it does not own: after each graph, and when the program ends."""

import atexit
import contextlib
import functools
import os
import signal
import weakref
from collections.abc import Callable
from typing import Any

import newton
import warp as wp

_watches: list[tuple[weakref.WeakMethod[Any], weakref.WeakMethod[Any]]] = []


def register(look: Callable[[], None], finish: Callable[[], None]) -> None:
    """They are methods of a watch, which lives only as long as its solver or its user keeps it."""
    _install()
    _watches[:] = [each for each in _watches if each[0]()]
    _watches.append((weakref.WeakMethod(look), weakref.WeakMethod(finish)))


def finish_all() -> None:
    for _, finish in _watches:
        if method := finish():
            method()


def after_each_graph() -> None:
    """A graph runs no Python, so this is the first moment at which its news can be told."""
    launch = wp.capture_launch
    if getattr(launch, "tells_watches", False):
        return

    @functools.wraps(launch)
    def launch_and_look(*arguments: Any, **keywords: Any) -> None:
        launch(*arguments, **keywords)
        for look, _ in _watches:
            if method := look():
                method()

    launch_and_look.tells_watches = True  # type: ignore[attr-defined]
    wp.capture_launch = launch_and_look


@functools.cache
def _install() -> None:
    after_each_graph()
    owner = os.getpid()  # A forked worker has the watches too, but not their device.

    def finish() -> None:
        if os.getpid() == owner:
            finish_all()

    def finish_and_end(number: int, _frame: object) -> None:
        signal.signal(number, signal.SIG_DFL)
        finish()
        signal.raise_signal(number)

    atexit.register(finish)
    if signal.getsignal(signal.SIGTERM) is signal.SIG_DFL:  # How a cluster's scheduler ends a job.
        with contextlib.suppress(ValueError):  # Only the main thread can do this.
            signal.signal(signal.SIGTERM, finish_and_end)


def on_each_solver(made: Callable[[Any], None]) -> None:
    """Call `made` with each solver that is constructed from now on, but not with those inside another."""
    base, depth = newton.solvers.SolverBase, 0

    def hook(solver_class: type) -> None:
        if (construct := vars(solver_class).get("__init__")) is None:
            return

        @functools.wraps(construct)
        def construct_and_tell(solver: Any, *arguments: Any, **keywords: Any) -> None:
            nonlocal depth
            depth += 1
            try:
                construct(solver, *arguments, **keywords)
            finally:
                depth -= 1
            if not depth:
                made(solver)

        solver_class.__init__ = construct_and_tell  # type: ignore[misc]

    waiting = [base]
    for solver_class in waiting:
        hook(solver_class)
        waiting += [each for each in solver_class.__subclasses__() if each not in waiting]
    base.__init_subclass__ = classmethod(hook)  # Newton imports a solver when it is first asked for.
