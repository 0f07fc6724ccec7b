"""Warning early of a recording that will be large, and saving one that is too large without losing it."""

import contextlib
import math
import secrets
import tempfile
import warnings
from collections.abc import Callable
from pathlib import Path

from steelviz_replay import format as replay_format
from steelviz_replay.arrays import Floats
from steelviz_replay.errors import SteelvizError
from steelviz_replay.files import PathLike, check_writable
from steelviz_replay.format import Replay, TooLargeError, Variant
from steelviz_replay.snapshots import ContactsCopy, StateCopy
from steelviz_replay.states import BODY_COLUMNS

_MEGABYTE = 2**20
_NUMBER = 16 / 3  # Bytes in a file, as base64. Deflated tables take about half of that.
_SHAPE, _BODY, _DECIMAL = 110, 110, 8  # As text.
# A program that does not say how long it runs is judged after a few frames, as if it ran for this many.
_FEW_FRAMES, _USUAL_FRAMES = 10, 1000


def fixed_bytes(variant: Variant) -> float:
    """About what its shapes and its bodies' names take in a file."""
    numbers = sum(len(shape.v or ()) + len(shape.i or ()) / 2 for shape in variant.shapes)
    return _SHAPE * len(variant.shapes) + _BODY * variant.bodies + _DECIMAL * numbers


def frame_bytes(state: StateCopy, particles: Floats | None, contacts: ContactsCopy | None) -> float:
    """About what a frame takes in a file."""
    arrays = (state.body_q, state.joint_q, state.joint_qd)
    bodies, positions, dofs = (0 if each is None else len(each) for each in arrays)
    axes = max(0, dofs - 6 * (positions - dofs))  # A free joint has seven coordinates, six dofs and no axis.
    deflated = 2 * axes + (BODY_COLUMNS * bodies + contacts.table.size if contacts else 0)
    return _NUMBER * (7 * bodies + 2 * axes + (0 if particles is None else particles.size) + deflated / 2)


class Forecast:
    """Warns once, as soon as it is clear that a recording will pass the size that a browser opens.

    `planned` is how many frames the variant that is being recorded will have, if that is known.
    """

    def __init__(self, recorder: str) -> None:
        self.bytes, self.planned = 0.0, 0
        self._recorder, self._has_warned = recorder, False

    def count(self, size: float, frames: int, worlds: int) -> None:
        """A frame of that size, which brings its variant to so many frames."""
        self.bytes += size
        is_planned = frames <= self.planned
        ahead = self.planned - frames if is_planned else max(frames, _USUAL_FRAMES - frames) * (frames >= _FEW_FRAMES)
        room = replay_format.MAX_MEGABYTES * _MEGABYTE - self.bytes
        if self._has_warned or ahead * size <= room or not size:
            return
        self._has_warned = True
        some = f"keep only some of its {worlds:,} worlds with {self._recorder}(worlds=...), or " * (worlds > 1)
        last, first_limit = frames + max(0, int(room / size)), replay_format.MAX_MEGABYTES
        warnings.warn(
            f"This recording takes about {size / _MEGABYTE:.2g} MB a frame. After {last:,} frames it passes "
            f"{first_limit} MB, which is too much for a browser, and past {replay_format.MAX_OWN_MEGABYTES:,} MB it is "
            f"saved at a lower frame rate. To make it smaller, {some}record fewer frames.",
            stacklevel=3,
        )


def save_recording(replay_with: Callable[[int], Replay], path: PathLike, size: float) -> tuple[Replay, Path]:
    """`replay_with(n)` has every nth frame, and `size` is about that of them all [bytes]. As many are saved as fit."""
    try:
        check_writable(path)
    except SteelvizError as error:  # A script ends here, and would take the recording with it.
        spare, message = Path(tempfile.gettempdir()) / f"steelviz-{secrets.token_hex(6)}.json", str(error)
        with contextlib.suppress(SteelvizError):
            message += f" The recording is in {_save_what_fits(replay_with, spare, size)[1]}."
        raise SteelvizError(message) from None
    return _save_what_fits(replay_with, path, size)


def _save_what_fits(replay_with: Callable[[int], Replay], path: PathLike, size: float) -> tuple[Replay, Path]:
    stride = max(1, int(size / _MEGABYTE / replay_format.MAX_OWN_MEGABYTES))
    while True:
        replay = replay_with(stride)
        try:
            written = replay.save(path)
            break
        except TooLargeError:
            if len(replay.variants) > replay_format.MAX_VARIANTS or all(each.frames < 2 for each in replay.variants):
                raise
            stride = math.ceil(1.3 * stride)
    if stride > 1:
        warnings.warn(f"{path} would be too large to open, so it has only one frame in {stride}.", stacklevel=4)
    return replay, written
