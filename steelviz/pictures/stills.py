"""A replay as a PNG or a GIF: its views side by side, with their labels."""

import base64
import functools
import importlib.util
import io
import math
import textwrap
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from steelviz.pictures.painter import Painter
from steelviz.pictures.palette import LIGHT
from steelviz.pictures.raster import Camera
from steelviz.pictures.scenery import Cast, action_of, views_of
from steelviz_replay.errors import SteelvizError
from steelviz_replay.format import Replay

_OVERSAMPLING = 2
_THUMBNAIL_WIDTH, _THUMBNAIL_COLORS = 560, 40
_GIF_FRAME_MS = 40  # GIF counts in hundredths of a second.
_THUMBNAIL_VARIANTS = 24
_CAPTION_LINES = 4
MAX_PIXELS, MAX_GIF_PIXELS = 100_000_000, 500_000_000


def duration_of(replay: Replay) -> float:
    return max([0.0, *((variant.frames - 1) / variant.fps for variant in replay.variants)])


def described(replay: Replay) -> str:
    return f"A replay of {', '.join(variant.label for variant in replay.variants) or 'nothing'}"


class Sheet:
    """The views under one camera. A run may have blown up, so numbers that overflow are no fault here."""

    @np.errstate(all="ignore")
    def __init__(self, replay: Replay, width: int, *, tallest: float = 0.5) -> None:
        self._views, self._world = views_of(replay) or [[]], replay.opening.world
        count = len(self._views)
        rows = math.ceil(count / (4 if count == 4 else 3))
        self._columns = math.ceil(count / rows)
        self._cell = (max(1, width // self._columns), max(1, round(min(tallest, 1.1 / self._columns) * width)))
        self.size = (width, rows * self._cell[1])
        if math.prod(self.size) > MAX_PIXELS:
            raise SteelvizError(
                f"A picture of {count:,} views at this width is too large. Lower width, or use overlay."
            )
        self._caption = _caption(replay.opening.caption or "", width)
        self.size = (width, self.size[1] + self._caption.height)
        action = action_of(self._views)
        camera = Camera.framing(action, _OVERSAMPLING * self._cell[0], _OVERSAMPLING * self._cell[1])
        self._painters = [Painter(view, camera) for view in self._views]
        self.telling_time = _telling_time(replay, action.min(axis=0), action.max(axis=0))

    @np.errstate(all="ignore")
    def picture(self, time: float) -> Image.Image:
        sheet = Image.new("RGB", self.size, LIGHT["sky"])
        sheet.paste(self._caption)
        for place, (view, painter) in enumerate(zip(self._views, self._painters, strict=True)):
            cell = Image.fromarray(painter.paint(time)).reduce(_OVERSAMPLING)
            row, column = divmod(place, self._columns)
            _label(cell, view, max(11, self.size[0] // 64))
            if column:
                ImageDraw.Draw(cell).line([(0, 0), (0, cell.height)], LIGHT["grid"])
            sheet.paste(cell, (column * self._cell[0], self._caption.height + row * self._cell[1]))
        size = max(10, self.size[0] // 75)
        corner = (sheet.width - size / 2, sheet.height - size / 2)
        where = "" if self._world is None else f"world {self._world}, "
        ImageDraw.Draw(sheet).text(corner, f"{where}{time:.3f} s", LIGHT["text"], _font(size), anchor="rs")
        return sheet


def png(replay: Replay, width: int, time: float | None) -> bytes:
    sheet = Sheet(replay, width)
    return _encoded(sheet.picture(sheet.telling_time if time is None else time), "PNG")


def thumbnail(replay: Replay) -> Image.Image:
    first_few = replay.model_copy(update={"variants": replay.variants[:_THUMBNAIL_VARIANTS]})
    sheet = Sheet(first_few, _THUMBNAIL_WIDTH, tallest=0.4)
    return sheet.picture(sheet.telling_time)


def small_png(picture: Image.Image) -> str:
    """In few colours, as base64."""
    return base64.b64encode(_encoded(picture.quantize(_THUMBNAIL_COLORS, Image.Quantize.FASTOCTREE), "PNG")).decode()


def gif(replay: Replay, width: int) -> bytes:
    sheet, duration = Sheet(replay, width), duration_of(replay)
    count = math.ceil(duration / replay.opening.speed / (_GIF_FRAME_MS / 1000)) + 1
    if count * math.prod(sheet.size) > MAX_GIF_PIXELS:
        raise SteelvizError(f"A GIF of {count:,} pictures at this width is too large. Lower width, or raise speed.")
    first, *rest = (
        sheet.picture(time).quantize(128, dither=Image.Dither.NONE) for time in np.linspace(0, duration, count)
    )
    return _encoded(first, "GIF", save_all=True, append_images=rest, duration=_GIF_FRAME_MS, loop=0)


def _telling_time(replay: Replay, low: np.ndarray, high: np.ndarray) -> float:
    """When the variants are furthest apart within the picture; or else a world's fault, or a third of the way in."""
    variants, world = replay.variants, replay.opening.world
    events = [event for variant in variants for event in variant.events if event.fault and event.world is not None]
    fallback = min((event.time for event in events if world in (None, event.world)), default=duration_of(replay) / 3)
    if len({(variant.poses.shape, variant.fps) for variant in variants}) != 1 or not variants[0].poses.size:
        return fallback
    places = np.nan_to_num(np.clip([variant.poses[..., :3] for variant in variants], low, high))
    apart = np.linalg.norm(np.ptp(places, axis=0), axis=-1).max(axis=1)
    return float(np.argmax(apart > 0.98 * apart.max())) / variants[0].fps if apart.max() > apart[0] else fallback


def _caption(text: str, width: int) -> Image.Image:
    """A strip that is as high as its lines need, and of no height without any."""
    size = max(11, width // 64)
    letters = max(1, int((width - 1.2 * size) / (0.6 * size)))
    lines = textwrap.wrap(text, letters, max_lines=_CAPTION_LINES, placeholder="…"[: letters - 1])
    strip = Image.new("RGB", (width, round(size * (1.4 * len(lines) + 0.8)) if lines else 0), LIGHT["sky"])
    for row, line in enumerate(lines):
        ImageDraw.Draw(strip).text((size * 0.6, size * (0.5 + 1.4 * row)), line, LIGHT["ink"], _font(size))
    return strip


def _label(cell: Image.Image, view: list[Cast], size: int) -> None:
    pen = ImageDraw.Draw(cell)
    for line, cast in enumerate(view):
        left, top = size * 0.6, size * (0.6 + 1.4 * line)
        pen.rectangle([left, top + size * 0.2, left + size * 0.75, top + size * 0.95], cast.color)
        pen.text((left + size * 1.2, top), " ".join(cast.variant.label[:200].split()), LIGHT["ink"], _font(size))


@functools.cache
def _font(size: int) -> ImageFont.FreeTypeFont:
    """Matplotlib's, found without the time that importing it takes. Pillow's own lacks Greek and most signs."""
    spec = importlib.util.find_spec("matplotlib")
    return ImageFont.truetype(Path(str(spec and spec.origin)).parent / "mpl-data/fonts/ttf/DejaVuSans.ttf", size)


def _encoded(picture: Image.Image, kind: str, **options: object) -> bytes:
    picture.save(buffer := io.BytesIO(), kind, **options)
    return buffer.getvalue()
