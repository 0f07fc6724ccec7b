"""Running a user's script in this process, with a watch on each solver that it makes."""

import logging
import sys
import types
from collections import deque
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from steelviz_replay.errors import SteelvizError
from steelviz_solver.watching.watch import DEFAULT_OUTPUT, Watch, checked_output, with_findings

FOUND, INTERRUPTED = 1, 130
_LATEST = 4  # A script may make solvers by the hundred, and a watch keeps its solver alive.
_log = logging.getLogger("steelviz.watch")


def run_watched(script: Path, arguments: Sequence[str], output: Path | None, steps: int, megabytes: float) -> int:
    """The script's exit status if it failed, 1 after a finding, and else 0. An `output` that is given is replaced."""
    from steelviz_solver.watching.device import hooks

    path = checked_output(output or DEFAULT_OUTPUT)
    watches: deque[Watch] = deque(maxlen=_LATEST)

    def watch_it(solver: Any) -> None:
        try:
            made = Watch(solver, path, steps, megabytes)
        except SteelvizError as error:
            _log.warning("steelviz: %s is not watched: %s", type(solver).__name__, error)
            return
        made._may_replace = lambda: output is not None and not with_findings
        watches.append(made)

    hooks.after_each_graph()  # Before the script can import it by name.
    hooks.on_each_solver(watch_it)
    status = _run(script, arguments)
    hooks.finish_all()
    if status:
        return status
    stepped = [each for each in watches if each._has_stepped]
    if not stepped:
        _log.warning("steelviz: nothing was checked, because no Newton solver took a step in this process.")
    for note in dict.fromkeys(note for each in stepped for note in each._unchecked()):
        _log.warning("steelviz: %s", note)
    return FOUND * bool(with_findings)


def _run(script: Path, arguments: Sequence[str]) -> int:
    """As Python itself would, with the same traceback."""
    sys.argv = [str(script), *arguments]
    sys.path.insert(0, str(script.resolve().parent))
    main = sys.modules["__main__"] = types.ModuleType("__main__")  # It stays, for the script's threads and pickles.
    main.__file__ = str(script.absolute())
    try:
        exec(compile(script.read_bytes(), main.__file__, "exec", dont_inherit=True), vars(main))
    except SystemExit as end:
        if not isinstance(end.code, int | None):
            print(end.code, file=sys.stderr)
        return end.code if isinstance(end.code, int) else int(end.code is not None)
    except BaseException as error:
        frames = error.__traceback__
        while frames and frames.tb_frame.f_code.co_filename != main.__file__:
            frames = frames.tb_next
        sys.excepthook(type(error), error.with_traceback(frames), frames)
        return INTERRUPTED if isinstance(error, KeyboardInterrupt) else 1
    return 0
