"""Records a plain Newton loop, with the interface that Steel's own scripts use."""

from collections.abc import Mapping
from typing import Any

from steelviz_replay.command_line import own_arguments, script_parser
from steelviz_replay.errors import SteelvizError
from steelviz_replay.files import PathLike
from steelviz_replay.format import Replay, checked_fps, frame_count
from steelviz_replay.newton_model import make_default_device
from steelviz_replay.provenance import new_replay
from steelviz_replay.summary import report
from steelviz_replay.take import Take


class Recorder:
    """Collects variants frame by frame, and saves them as one replay.

    Reads `--record OUT.json` and `--device` from the command line, and leaves other flags to the script.
    In a notebook and under pytest it reads none.
    """

    def __init__(self, fps: float = 30) -> None:
        checked_fps(fps)
        self.fps = fps
        self.variants: list[Take] = []
        parser = script_parser()
        self.args, _ = parser.parse_known_args(own_arguments())
        self._device_name = ""
        if self.args.device:
            try:
                make_default_device(self.args.device)
            except SteelvizError as error:
                parser.error(str(error))

    def frames(self, seconds: float) -> int:
        """How many frames cover `seconds`, the first included: 46 for 1.5 s at 30 a second."""
        return frame_count(seconds, self.fps)

    def variant(
        self,
        label: str,
        model: Any,
        *,
        ghost: bool = False,
        slot: int | None = None,
        scene: str | None = None,
        units: Mapping[str, str] | None = None,
    ) -> Take:
        """Start a run of a `newton.Model`.

        A ghost is drawn see-through over the run in place `slot`. `scene` groups runs for charts, and
        `units` maps a metric's name to its unit.
        """
        take = Take(label, model, fps=float(self.fps), ghost=ghost, slot=slot, scene=scene, units=units or {})
        self.variants.append(take)
        self._device_name = model.device.name
        return take

    def replay(self) -> Replay:
        """What has been recorded so far."""
        variants = [take.finished() for take in self.variants]
        return new_replay(variants, fps=float(self.fps), device_name=self._device_name)

    def save(self, path: PathLike | None = None) -> Replay:
        """Print a line a variant, write the file if `path` or `--record` names one, and return the replay."""
        replay = self.replay()
        report(replay, path or self.args.record)
        return replay
