"""A replay's views side by side, each under its labels."""

import math

import numpy as np
from PIL import Image, ImageDraw

from steelviz.pictures import labels
from steelviz.pictures.camera import Camera, Viewpoint
from steelviz.pictures.framing import action_around, action_at, action_of, position_of
from steelviz.pictures.layout import views_of
from steelviz.pictures.moment import telling_time
from steelviz.pictures.painter import Painter
from steelviz.pictures.palette import LIGHT
from steelviz.pictures.scenery import Cast, duration_of
from steelviz_replay.errors import SteelvizError, did_you_mean, shown
from steelviz_replay.format import Replay

MAX_PIXELS = 100_000_000
_TRIANGLES_IN_MOTION = 45_000  # About as many can be painted in the time of a frame.
_FEW_WORLDS = 3
_MOST_FOR_LABELS = 0.35  # Of a view's height.


class Sheet:
    """The views under one camera. A run may have blown up, so numbers that overflow are no fault here.

    A sheet for a still frames what is there at `time`, which by default is a telling one. Any other frames all motion.
    """

    @np.errstate(all="ignore")
    def __init__(
        self,
        replay: Replay,
        width: int,
        viewpoint: Viewpoint,
        *,
        is_still: bool = False,
        time: float | None = None,
        tallest: float = 0.5,
    ) -> None:
        views = views_of(replay) or [[]]
        casts, world = [cast for view in views for cast in view], replay.opening.world
        self._where = "" if world is None else f"world {world}, "
        self._font_size = labels.font_size(width)
        view_size = self._lay_out(views, replay, width, tallest)
        self.time = telling_time(casts, world) if is_still and time is None else time or 0.0
        self._followed = [_find(view, viewpoint.target) for view in views] if isinstance(viewpoint.target, str) else []
        if self._followed:
            action = action_around(self._followed)
            if viewpoint.position:  # It is where the camera starts.
                start = np.subtract(viewpoint.position, position_of(*self._followed[0], self.time))
                viewpoint = Viewpoint(zoom=viewpoint.zoom, position=tuple(start), target=(0, 0, 0))
        else:
            action = action_at(casts, self.time) if is_still else action_of(casts)
            if any(cast.instances.worlds.max(initial=0) >= _FEW_WORLDS for cast in casts):
                viewpoint = viewpoint.over_worlds()
        self._camera = camera = Camera.framing(action, *view_size, viewpoint)
        nearest = max(float(((action - camera.eye) @ camera.axes[2]).min()), camera.distance / 10)
        triangles = math.inf if is_still else _TRIANGLES_IN_MOTION / len(views)
        self._painters = [Painter(view, camera, nearest / camera.focal, triangles) for view in views]

    @np.errstate(all="ignore")
    def views_at(self, time: float) -> Image.Image:
        """The picture without its clock. Several threads may ask at once."""
        sheet = self._blank.copy()
        for place, (painter, corner) in enumerate(zip(self._painters, self._corners, strict=True)):
            camera = self._camera.moved(position_of(*self._followed[place], time)) if self._followed else None
            sheet.paste(painter.paint(time, camera), corner)
        pen = ImageDraw.Draw(sheet)
        for left, top in (corner for corner in self._corners if corner[0]):
            pen.line([(left, top - self._strip), (left, top + self._camera.height - 1)], LIGHT["grid"])
        return sheet

    def stamp(self, picture: Image.Image, time: float) -> Image.Image:
        """Write the clock, which only one thread may do: they share a font."""
        if self._strip:
            labels.write_clock(picture, self._clock(time), self._font_size, self._corners[0][1] - self._strip)
        return picture

    def picture(self, time: float) -> Image.Image:
        return self.stamp(self.views_at(time), time)

    def _clock(self, time: float) -> str:
        return f"{self._where}{time:.3f} s"

    def _lay_out(self, views: list[list[Cast]], replay: Replay, width: int, tallest: float) -> tuple[int, int]:
        """Draws all that stays the same, and returns the size of a view."""
        count, size = len(views), self._font_size
        rows = math.ceil(count / (4 if count == 4 else 3))
        columns = math.ceil(count / rows)
        across, down = max(1, width // columns), max(1, round(min(tallest, 1.1 / columns) * width))
        if width * rows * down > MAX_PIXELS:
            raise SteelvizError(
                f"A picture of {count:,} views at this width is too large. Lower width, or use overlay."
            )
        clock = labels.font(size).getlength(self._clock(duration_of(replay))) + size
        texts = [
            labels.flow(
                [(cast.variant.label, cast.color) for cast in view],
                size,
                across,
                reserved=clock * (place == columns - 1),
                most_height=_MOST_FOR_LABELS * down,
            )
            for place, view in enumerate(views)
        ]
        self._strip = labels.strip_height(max((word.line + 1 for words in texts for word in words), default=0), size)
        caption = labels.caption(replay.opening.caption or "", width)
        self.size = (width, caption.height + rows * down)
        self._blank = Image.new("RGB", self.size, LIGHT["sky"])
        self._blank.paste(caption)
        self._corners = []
        for place, words in enumerate(texts):
            left, top = place % columns * across, caption.height + place // columns * down
            labels.write(self._blank, words, size, (left, top))
            self._corners.append((left, top + self._strip))
        return across, down - self._strip


def _find(view: list[Cast], name: str) -> tuple[Cast, int]:
    """The first body on show that has this name, or whose name ends in it after a slash."""
    names: list[str] = []
    for cast in sorted(view, key=lambda cast: cast.is_ghost):
        variant = cast.variant
        known = variant.body_names or [f"body {body}" for body in range(variant.bodies)]
        drawn = np.unique(cast.instances.bodies[cast.instances.bodies >= 0]).tolist()
        for body in drawn:
            if known[body] == name or known[body].endswith(f"/{name}"):
                return cast, body
        names += [each for body in drawn for each in (known[body], known[body].rpartition("/")[2])]
    way_out = did_you_mean(name, names) or " Give a body's name, or a point."
    raise SteelvizError(f"The camera's target {shown(name)} is no body on show.{way_out}")
