"""Several runs of one scene."""

from collections.abc import Iterator, Mapping
from pathlib import Path

from steelviz_replay.errors import did_you_mean, shown
from steelviz_replay.files import PathLike
from steelviz_solver.replay_export.variants import DEFAULT_FPS, replay_of
from steelviz_solver.runtime.run import Run


class Comparison(Mapping[str, Run]):
    """What `compare` returns: the runs by label, in the order given."""

    def __init__(self, runs: Mapping[str, Run]) -> None:
        self._runs = dict(runs)

    def __getitem__(self, label: str) -> Run:
        if label not in self._runs:
            raise KeyError(f"No run is labelled {shown(label)}.{did_you_mean(label, self)} There are {list(self)}.")
        return self._runs[label]

    def __iter__(self) -> Iterator[str]:
        return iter(self._runs)

    def __len__(self) -> int:
        return len(self._runs)

    def save(self, path: PathLike, *, fps: float = DEFAULT_FPS, every_step: bool = False) -> Path:
        """Write the runs as the variants of one replay, and return its path."""
        return replay_of(self, fps=fps, every_step=every_step).save(path)

    def __repr__(self) -> str:
        return f"<Comparison of {', '.join(map(repr, self))}>"
