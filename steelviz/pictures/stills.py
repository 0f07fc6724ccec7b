"""A replay as a PNG, and as the small picture that stands in for a player."""

import base64
import io

from PIL import Image

from steelviz.pictures.camera import Viewpoint
from steelviz.pictures.sheet import Sheet
from steelviz_replay.format import Replay

_THUMBNAIL_WIDTH, _THUMBNAIL_COLORS = 560, 40
_THUMBNAIL_VARIANTS = 24


def described(replay: Replay) -> str:
    return f"A replay of {', '.join(variant.label for variant in replay.variants) or 'nothing'}"


def png(replay: Replay, width: int, time: float | None, viewpoint: Viewpoint | None = None) -> bytes:
    sheet = Sheet(replay, width, viewpoint or Viewpoint(), is_still=True, time=time)
    return _encoded(sheet.picture(sheet.time))


def thumbnail(replay: Replay) -> Image.Image:
    first_few = replay.model_copy(update={"variants": replay.variants[:_THUMBNAIL_VARIANTS]})
    sheet = Sheet(first_few, _THUMBNAIL_WIDTH, Viewpoint(), is_still=True, tallest=0.4)
    return sheet.picture(sheet.time)


def small_png(picture: Image.Image) -> str:
    """In few colours, as base64."""
    return base64.b64encode(_encoded(picture.quantize(_THUMBNAIL_COLORS, Image.Quantize.FASTOCTREE))).decode()


def _encoded(picture: Image.Image) -> bytes:
    picture.save(buffer := io.BytesIO(), "PNG")
    return buffer.getvalue()
