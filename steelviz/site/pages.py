"""A lesson's page, as MyST Markdown."""

import html
import re
from collections.abc import Sequence
from typing import Any

from steelviz.course.catalog import LessonFile
from steelviz.lessons.links import relinked, treats
from steelviz.player.embed import origin_of
from steelviz.site.assets import player, raw
from steelviz_replay.format import Replay

_EXPLORES = re.compile(r"^\w+\.explore\(", re.MULTILINE)
_REPORTS = re.compile(r"^\w+\.report\(", re.MULTILINE)
_CHECKS = re.compile(r"^\w+\.check\(", re.MULTILINE)
_IN_THE_NOTEBOOK = "{{.origin}}\nIn the notebook, which `steelviz lab` opens, this cell shows {}."
DOWNLOADS = {"py": "script", "ipynb": "notebook", "md": "this page as Markdown", "json": "replay"}


def lesson_page(lesson: LessonFile, recording: Replay, grids: Sequence[str]) -> str:
    """The player comes straight after the introduction. `grids` has the HTML for each `lesson.explore`."""
    introduction, *cells = lesson.notebook().cells
    heading, _, text = introduction.source.partition("\n")
    links = [f'<a href="../files/{lesson.stem}.{suffix}" download>{name}</a>' for suffix, name in DOWNLOADS.items()]
    blocks = [
        heading,
        f"{{.kicker}}\n{lesson.chapter}",
        text,
        raw(player(f"../data/{lesson.stem}", recording)),
        f"{{.origin}}\n{origin_of(recording)} {treats(lesson)}",
    ]
    sliders = iter(grids)
    for cell in cells:
        if cell.cell_type == "markdown":
            blocks.append(cell.source)
        elif _EXPLORES.search(cell.source):
            grid = next(sliders, None)
            blocks += [raw(grid)] if grid else [_code(cell.source), _IN_THE_NOTEBOOK.format("live sliders")]
        elif _REPORTS.search(cell.source):
            blocks += [_code(cell.source), _IN_THE_NOTEBOOK.format("the report")]
        elif _CHECKS.search(cell.source):
            blocks.append(raw(_claims_table(recording.claims)))
    code = "\n\n".join(cell.source for cell in cells if cell.cell_type == "code")
    blocks += ["## The script", raw(f"<p>Download: {' · '.join(links)}</p>"), _code(code)]
    return relinked("\n\n".join([*blocks, raw('<script src="../_static/site.js"></script>')]), ".md") + "\n"


def lesson_markdown(lesson: LessonFile) -> str:
    """Plain Markdown, to download."""
    cells = lesson.notebook().cells
    return (
        relinked("\n\n".join(c.source if c.cell_type == "markdown" else _code(c.source) for c in cells), ".md") + "\n"
    )


def first_sentence(markdown: str) -> str:
    """Of the paragraph under the heading, as plain text."""
    paragraph = " ".join(markdown.partition("\n")[2].strip().partition("\n\n")[0].split())
    plain = re.sub(r"[`*]", "", re.sub(r"\[(.*?)\]\(.*?\)", r"\1", paragraph))
    return re.split(r"(?<=[.?!]) ", plain, maxsplit=1)[0]


def _code(source: str) -> str:
    return f"````python\n{source}\n````"


def _claims_table(claims: list[dict[str, Any]]) -> str:
    def cells(claim: dict[str, Any]) -> str:
        stated, tolerance = claim["stated"], claim["tolerance"]
        expected = f"{stated:g} ± {tolerance:.2g}" if tolerance else f"a bound of {stated:g}"
        numbers = ["" if claim[key] is None else f"{claim[key]:.4g}" for key in ("measured", "theory")]
        return "".join(f"<td>{html.escape(text)}</td>" for text in (f"“{claim['phrase']}”", expected, *numbers))

    head = "".join(f'<th class="head">{name}</th>' for name in ("The text says", "Expected", "Measured", "Theory"))
    body = "".join(f"<tr>{cells(claim)}</tr>" for claim in claims)
    table = f'<table class="docutils"><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>'
    return f'<div class="table-wrapper claims">{table}</div>'
