"""The text of a still or a video. It stands in strips of its own, so that it never covers the motion."""

import functools
import importlib.util
import textwrap
from pathlib import Path
from typing import NamedTuple

from PIL import Image, ImageDraw, ImageFont

from steelviz.pictures.palette import LIGHT

_CAPTION_LINES = 4
# In sizes of the font:
_LINE, _EDGE, _SWATCH, _GAP = 1.4, 0.6, 1.2, 1.2


class Word(NamedTuple):
    line: int
    left: float
    text: str
    swatch: str | None  # The colour that stands before it.


def font_size(width: int) -> int:
    return max(11, width // 64)


def strip_height(lines: int, size: int) -> int:
    return round(size * (_LINE * lines + _EDGE)) if lines else 0


def flow(labels: list[tuple[str, str]], size: int, width: int, *, reserved: float, most_height: float) -> list[Word]:
    """Labels with their colours, broken only between words. The first line leaves `reserved` pixels free at its end.

    What does not fit into a strip of `most_height` ends in an ellipsis.
    """
    length, edge = font(size).getlength, _EDGE * size
    most_lines = int((most_height / size - _EDGE) / _LINE)
    words: list[Word] = []
    line, left = 0, edge
    for label, color in labels:
        texts = label[:200].split() or [""]
        for index, text in enumerate(texts):
            indent = _SWATCH * size * (index == 0)
            # A label that fits a line is not broken to fill another.
            wanted = indent + length(" ".join(texts) if index == 0 and left > edge else text)
            if left + wanted > width - edge - reserved * (line == 0) and (left > edge or (reserved and line == 0)):
                line, left = line + 1, edge + (_SWATCH * size - indent)
            if line >= most_lines:
                return [*words[:-1], *(last._replace(text=f"{last.text}…") for last in words[-1:])]
            while len(text) > 1 and left + indent + length(text) > width - edge:
                text = text.removesuffix("…")[:-1] + "…"
            words.append(Word(line, left + indent, text, color if index == 0 else None))
            left += indent + length(f"{text} ")
        left += _GAP * size
    return words


def write(sheet: Image.Image, words: list[Word], size: int, corner: tuple[int, int]) -> None:
    pen = ImageDraw.Draw(sheet)
    for word in words:
        left, top = corner[0] + word.left, corner[1] + size * (0.4 + _LINE * word.line)
        pen.text((left, top), word.text, LIGHT["ink"], font(size))
        if word.swatch:
            left -= _SWATCH * size
            pen.rectangle([left, top + size * 0.2, left + size * 0.75, top + size * 0.95], word.swatch)


def write_clock(sheet: Image.Image, text: str, size: int, top: int) -> None:
    """At the end of a strip's first line."""
    ImageDraw.Draw(sheet).text((sheet.width - _EDGE * size, top + 0.4 * size), text, LIGHT["text"], font(size), "ra")


def caption(text: str, width: int) -> Image.Image:
    """A strip that is as high as its lines need, and of no height without any."""
    size = font_size(width)
    letters = max(1, int((width - 2 * _EDGE * size) / (0.6 * size)))
    lines = textwrap.wrap(text, letters, max_lines=_CAPTION_LINES, placeholder="…"[: letters - 1])
    strip = Image.new("RGB", (width, strip_height(len(lines), size)), LIGHT["sky"])
    write(strip, [Word(row, _EDGE * size, line, None) for row, line in enumerate(lines)], size, (0, 0))
    return strip


@functools.cache
def font(size: int) -> ImageFont.FreeTypeFont:
    """Matplotlib's, found without the time that importing it takes. Pillow's own lacks Greek and most signs."""
    spec = importlib.util.find_spec("matplotlib")
    return ImageFont.truetype(Path(str(spec and spec.origin)).parent / "mpl-data/fonts/ttf/DejaVuSans.ttf", size)
