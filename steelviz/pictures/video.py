"""A replay as an MP4 or a GIF. Frames are painted on several cores while earlier ones are encoded."""

import io
import math
import os
import tempfile
from collections import deque
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from steelviz.pictures.camera import Viewpoint
from steelviz.pictures.scenery import duration_of
from steelviz.pictures.sheet import Sheet
from steelviz_replay.errors import SteelvizError
from steelviz_replay.format import Replay
from steelviz_solver.core.progress import TaskProgress

MP4_FPS, GIF_FPS = 30, 25  # GIF counts in hundredths of a second.
MAX_GIF_PIXELS, MAX_MP4_PIXELS = 500_000_000, 50_000_000_000
MAX_MP4_HEIGHT = 8192
_EXACT_COLORS, _OTHER_COLORS, _GIF_SAMPLES = 24, 231, 3
_MOST_THREADS = 4  # More would only wait for Python's lock.
_BT601, _LIMITED_RANGE = 6, 1  # FFmpeg's codes for what it converts RGB to. Players guess unless they are told.


def mp4(replay: Replay, width: int, viewpoint: Viewpoint) -> bytes:
    """In H.264, which browsers, slides and chat programs all play."""
    import av

    if width % 2:
        raise SteelvizError(f"The width of an MP4 must be even; got {width}. Use {width + 1}.")
    sheet = Sheet(replay, width, viewpoint)
    times = _times(replay, sheet, MP4_FPS, MAX_MP4_PIXELS, "An MP4")
    height = sheet.size[1] // 2 * 2
    if height > MAX_MP4_HEIGHT:
        raise SteelvizError(f"An MP4 that is {height:,} pixels high is too large. Lower width, or use overlay.")
    with tempfile.TemporaryDirectory() as folder:
        # Moving the index to the front, so that a download plays as it arrives, takes a real file.
        path = Path(folder) / "video.mp4"
        with av.open(str(path), "w", options={"movflags": "faststart"}) as container:
            stream = container.add_stream("libx264", MP4_FPS, {"preset": "superfast", "crf": "20"})
            stream.width, stream.height, stream.pix_fmt = width, height, "yuv420p"
            stream.codec_context.colorspace, stream.codec_context.color_range = _BT601, _LIMITED_RANGE
            for picture in _pictures(sheet, times):
                frame = av.VideoFrame.from_ndarray(np.asarray(picture)[:height], format="rgb24")
                container.mux(stream.encode(frame))
            container.mux(stream.encode())
        return path.read_bytes()


def gif(replay: Replay, width: int, viewpoint: Viewpoint) -> bytes:
    sheet = Sheet(replay, width, viewpoint)
    times = _times(replay, sheet, GIF_FPS, MAX_GIF_PIXELS, "A GIF")
    # One palette for all frames is quick, does not flicker, and lets a frame hold only what has changed.
    samples = np.vstack([np.asarray(sheet.picture(time)) for time in np.linspace(0, times[-1], _GIF_SAMPLES)])
    palette = _palette_for(Image.fromarray(samples))
    frames = (each.quantize(palette=palette, dither=Image.Dither.NONE) for each in _pictures(sheet, times))
    options = {"duration": 1000 // GIF_FPS, "loop": 0, "optimize": False}
    next(frames).save(buffer := io.BytesIO(), "GIF", save_all=True, append_images=frames, **options)
    return buffer.getvalue()


def _palette_for(picture: Image.Image) -> Image.Image:
    """The commonest colours are kept exactly, or the sky and the ground would have bands."""
    counted: Any = picture.getcolors(picture.width * picture.height)
    palette = picture.quantize(_OTHER_COLORS, Image.Quantize.FASTOCTREE)
    exact = [part for _, color in sorted(counted)[-_EXACT_COLORS:] for part in color]
    palette.putpalette([*(palette.getpalette() or ())[: 3 * _OTHER_COLORS], *exact])
    return palette


def _times(replay: Replay, sheet: Sheet, fps: int, most_pixels: int, subject: str) -> list[float]:
    duration, step = duration_of(replay), replay.opening.speed / fps
    count = math.ceil(duration / step - 1e-6) + 1
    if count * math.prod(sheet.size) > most_pixels:
        raise SteelvizError(f"{subject} of {count:,} pictures at this width is too large. Lower width, or raise speed.")
    return [min(index * step, duration) for index in range(count)]


def _pictures(sheet: Sheet, times: list[float]) -> Iterator[Image.Image]:
    # After it frees a block this large, glibc keeps each frame's memory for the next. That saves a third of the time.
    np.empty(30 * 2**20, np.uint8)
    threads = min(_MOST_THREADS, os.cpu_count() or 1)
    with ThreadPoolExecutor(threads) as pool, TaskProgress("Exporting") as progress:
        waiting: deque[Future[Image.Image]] = deque()
        for index, time in enumerate(times):
            waiting += [pool.submit(sheet.views_at, each) for each in times[index + len(waiting) : index + threads + 1]]
            progress.show(f"{index + 1:,} of {len(times):,} pictures")
            yield sheet.stamp(waiting.popleft().result(), time)
