"""`export`: a run or a replay as a file for people who do not have steelviz."""

import numbers
from pathlib import Path

from steelviz.pictures.camera import CameraChoice, Viewpoint
from steelviz.pictures.canvas import png_of
from steelviz.pictures.figures import plot
from steelviz.pictures.scenery import duration_of
from steelviz.pictures.stills import png
from steelviz.pictures.tables import csv_text, metrics_csv
from steelviz.pictures.video import gif, mp4
from steelviz.player.embed import html_page
from steelviz.showable import Showable, as_replay
from steelviz_replay.errors import SteelvizError, shown
from steelviz_replay.files import PathLike, check_writable, write_atomically
from steelviz_replay.worlds import World, opened_on
from steelviz_solver.replay_export.metrics import Measures
from steelviz_solver.search.fit import Fit
from steelviz_solver.search.sweep import Sweep

_TAKES = {
    ".csv": {"metrics"},
    ".png": {"time", "width", "overlay", "world", "camera"},
    ".gif": {"width", "speed", "overlay", "world", "camera"},
    ".mp4": {"width", "speed", "overlay", "world", "camera"},
    ".html": {"metrics", "speed", "overlay", "world", "time"},
}
_WIDTHS = range(64, 4097)


def export(
    item: Showable | Sweep | Fit,
    path: PathLike,
    *,
    time: float | None = None,
    width: int | None = None,
    speed: float | None = None,
    overlay: bool | None = None,
    world: World = None,
    metrics: Measures | None = None,
    camera: CameraChoice = None,
) -> Path:
    """Write the metrics as .csv, a still as .png, the motion as .mp4 or .gif, or the player as .html.

    A sweep exports its table as .csv, and its `plot` as .png. A fit exports its `plot` as .png. Returns the path.

    Args:
        time: Of the still, or at which the player opens, in seconds. For a still, the default is the time at which the
            replay opens, or else a telling one, such as when the variants are furthest apart.
        width: Of the still (1200), the MP4 (960) or the GIF (640), in pixels.
        camera: Of a still or a video: "front", "side", "back" or "top"; or a dict with some of `azimuth` and
            `elevation` [°], `zoom`, `position` [m] and `target`, which is a point or the name of a body to follow.
        speed, overlay, world, metrics: As for `show`.
    """
    kind = Path(path).suffix.lower()
    if kind not in _TAKES:
        raise SteelvizError(f"Cannot export {path}: its name must end in one of {', '.join(_TAKES)}.")
    given = {
        "time": time,
        "width": width,
        "speed": speed,
        "overlay": overlay,
        "world": world,
        "metrics": metrics,
        "camera": camera,
    }
    for name in (name for name, value in given.items() if value is not None and name not in _TAKES[kind]):
        raise SteelvizError(f"{name} has no effect on a {kind} file. Leave it out.")
    check_writable(path)
    if isinstance(item, Fit):
        if kind != ".png" or any(value is not None for value in given.values()):
            raise SteelvizError("A fit exports as .png, with no options. Its `save` writes the values.")
        return write_atomically(path, png_of(plot(item)))
    if isinstance(item, Sweep):
        if kind not in (".csv", ".png") or any(value is not None for value in given.values()):
            raise SteelvizError("A sweep exports as .csv or .png, with no options. For a cell, export sweep.run(...).")
        rows = [list(item.table()[0]), *(list(row.values()) for row in item.table())]
        return write_atomically(path, csv_text(rows) if kind == ".csv" else png_of(plot(item)))
    if not (width is None or (isinstance(width, numbers.Integral) and width in _WIDTHS)):
        raise SteelvizError(f"width must be a whole number from {_WIDTHS[0]} to {_WIDTHS[-1]}; got {shown(width)}.")
    viewpoint = Viewpoint.of(camera)
    replay = as_replay(item, metrics)
    replay = replay.model_copy(update={"opening": replay.opening.but(None, speed, overlay)})
    if not (time is None or (isinstance(time, numbers.Real) and 0 <= time <= duration_of(replay) + 1 / replay.fps)):
        raise SteelvizError(f"time must be from 0 to {duration_of(replay):g} s; got {shown(time)}.")
    replay = opened_on(replay, world=world, time=time)
    if kind == ".csv":
        return write_atomically(path, metrics_csv(replay))
    if kind == ".html":
        return write_atomically(path, html_page(replay, Path(path).stem))
    if kind == ".png":
        return write_atomically(path, png(replay, width or 1200, replay.opening.time, viewpoint))
    if kind == ".gif":
        return write_atomically(path, gif(replay, width or 640, viewpoint))
    return write_atomically(path, mp4(replay, width or 960, viewpoint))
