"""The site's generated pages, as MyST Markdown."""

import re

from steelviz.lessons.catalog import LessonFile
from steelviz.player.embed import html_fragment, origin_of

_EXPLORES = re.compile(r"^\w+\.explore\(", re.MULTILINE)
_SLIDERS_NOTE = "In the notebook, which `steelviz lab` opens, this cell shows live sliders."


def lesson_page(lesson: LessonFile) -> str:
    """The lesson's cells in order, with the player straight after the introduction."""
    recording = lesson.recording()
    blocks = []
    for cell in lesson.notebook().cells:
        blocks.append(cell.source if cell.cell_type == "markdown" else f"````python\n{cell.source}\n````")
        if cell.cell_type == "code" and _EXPLORES.search(cell.source):
            blocks.append(_SLIDERS_NOTE)
    html = f'<script src="../_static/player.js"></script>{html_fragment(recording)}'
    player = [f"```{{raw}} html\n{html}\n```", f"{{.origin}}\n{origin_of(recording)}"]
    return "\n\n".join([blocks[0], *player, *blocks[1:]]) + "\n"


def lesson_list(lessons: list[LessonFile]) -> str:
    """For the index: a link to each lesson, with the first sentence of its introduction."""
    items = []
    for lesson in lessons:
        introduction = " ".join(lesson.text.partition("\n")[2].split())
        first_sentence = re.split(r"(?<=[.?!]) ", introduction, maxsplit=1)[0]
        items.append(f"- **[{lesson.title}](lessons/{lesson.stem}.md)**\\\n  {first_sentence}")
    return "\n".join(items) + "\n"
