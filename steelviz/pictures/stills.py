"""A replay as a PNG, and as the small picture that stands in for a player."""

import base64
import io

from PIL import Image

from steelviz.pictures.camera import Viewpoint
from steelviz.pictures.sheet import Sheet
from steelviz_replay.format import Replay
from steelviz_replay.worlds import first_worlds, world_count

_THUMBNAIL_WIDTH, _THUMBNAIL_COLORS = 560, 40
_THUMBNAIL_VARIANTS = 24
_THUMBNAIL_WORLDS = 64  # More would be specks, and take far more memory than the page that holds them.


def described(replay: Replay) -> str:
    return f"A replay of {', '.join(variant.label for variant in replay.variants) or 'nothing'}"


def png(replay: Replay, width: int, time: float | None, viewpoint: Viewpoint | None = None) -> bytes:
    sheet = Sheet(replay, width, viewpoint or Viewpoint(), is_still=True, time=time)
    return _encoded(sheet.picture(sheet.time))


def thumbnail(replay: Replay) -> Image.Image:
    variants, worlds = replay.variants[:_THUMBNAIL_VARIANTS], world_count(replay)
    if worlds > _THUMBNAIL_WORLDS and replay.opening.world is None:
        suffix = f" (the first {_THUMBNAIL_WORLDS} of {worlds:,} worlds)"
        # Frames are fine enough here, and `states` would be unpacked for all worlds.
        variants = [
            first_worlds(each, _THUMBNAIL_WORLDS).model_copy(update={"label": each.label + suffix, "states": None})
            for each in variants
        ]
    first_few = replay.model_copy(update={"variants": variants})
    sheet = Sheet(first_few, _THUMBNAIL_WIDTH, Viewpoint(), is_still=True, tallest=0.4)
    return sheet.picture(sheet.time)


def small_png(picture: Image.Image) -> str:
    """In few colours, as base64."""
    return base64.b64encode(_encoded(picture.quantize(_THUMBNAIL_COLORS, Image.Quantize.FASTOCTREE))).decode()


def _encoded(picture: Image.Image) -> bytes:
    picture.save(buffer := io.BytesIO(), "PNG")
    return buffer.getvalue()
