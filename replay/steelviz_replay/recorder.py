"""Records a plain Newton loop, with the interface that Steel's own scripts use."""

import sys
import warnings
from collections.abc import Mapping
from typing import Any

from steelviz_replay.command_line import own_arguments, script_parser
from steelviz_replay.errors import SteelvizError
from steelviz_replay.files import PathLike, check_writable
from steelviz_replay.format import MAX_VARIANTS, Replay, checked_fps, frame_count
from steelviz_replay.kept_worlds import Worlds, checked_worlds, kept_of
from steelviz_replay.long_recordings import Forecast, save_recording
from steelviz_replay.newton_model import make_default_device
from steelviz_replay.provenance import new_replay
from steelviz_replay.summary import report
from steelviz_replay.take import Take


class Recorder:
    """Collects variants frame by frame, and saves them as one replay.

    Reads `--record OUT.json` and `--device` from the command line, and leaves other flags to the script.
    In a notebook and under pytest it reads none.

    Args:
        fps: How many frames the program records for each simulated second.
        worlds: How many of a model's worlds to record, or a list of their numbers. The default is all.
    """

    def __init__(self, fps: float = 30, *, worlds: Worlds = None) -> None:
        checked_fps(fps)
        self.fps = fps
        self._worlds, self._forecast = checked_worlds(worlds), Forecast("Recorder")
        self.variants: list[Take] = []
        parser = script_parser()
        self.args, _ = parser.parse_known_args(own_arguments())
        self._device_name = ""
        try:
            if self.args.record:
                check_writable(self.args.record)
            if self.args.device:
                make_default_device(self.args.device)
        except SteelvizError as error:
            parser.error(str(error))

    def frames(self, seconds: float) -> int:
        """How many frames cover `seconds`, the first included: 46 for 1.5 s at 30 a second."""
        self._forecast.planned = frame_count(seconds, self.fps)
        return self._forecast.planned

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
        if len(self.variants) == MAX_VARIANTS:
            message = f"A file holds at most {MAX_VARIANTS:,} variants. Save these, and go on with another Recorder."
            warnings.warn(message, stacklevel=2)
        kept, fps = kept_of(model, self._worlds), float(self.fps)
        take = Take(
            label, kept, fps=fps, ghost=ghost, slot=slot, scene=scene, units=units or {}, forecast=self._forecast
        )
        self.variants.append(take)
        self._device_name = model.device.name
        return take

    def replay(self) -> Replay:
        """What has been recorded so far."""
        return self._thinned(1)

    def save(self, path: PathLike | None = None) -> Replay:
        """Print a line a variant, write the file if `path` or `--record` names one, and return the replay.

        A recording that would be too large to open is saved at a lower frame rate, with a warning.
        """
        if not (path := path or self.args.record):
            report(replay := self.replay(), None)
            return replay
        replay, written = save_recording(self._thinned, path, self._forecast.bytes)
        report(replay, None)
        print(f"Wrote {written}", file=sys.stderr)
        return replay

    def _thinned(self, stride: int) -> Replay:
        variants = [take.thinned(stride) for take in self.variants]
        return new_replay(variants, fps=self.fps / stride, device_name=self._device_name)
