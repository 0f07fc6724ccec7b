"""A lesson's page, as MyST Markdown."""

import html
import itertools
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from steelviz.course.catalog import LessonFile
from steelviz.lessons.links import relinked, treats
from steelviz.lessons.questions import Question
from steelviz.player.embed import origin_of
from steelviz.site.assets import holder, player, raw
from steelviz_replay.format import Replay

_EXPLORES = re.compile(r"^\w+\.explore\(", re.MULTILINE)
_REPORTS = re.compile(r"^\w+\.report\(", re.MULTILINE)
_CHECKS = re.compile(r"^\w+\.check\(", re.MULTILINE)
_LEFT_OUT = "{{.origin}}\nThis copy of the site was built without {}. The notebook, which `steelviz lab` opens, has it."
_NO_SCRIPTS = "<noscript>The sliders need JavaScript.</noscript>"
DOWNLOADS = {"py": "script", "ipynb": "notebook", "md": "this page as Markdown", "json": "replay"}


@dataclass(frozen=True)
class GridOnPage:
    url: str
    grid: Mapping[str, Any]
    questions: Sequence[Question]


@dataclass
class Outputs:
    """What was computed for each `lesson.explore`, and the HTML of each `lesson.report`."""

    grids: list[GridOnPage] = field(default_factory=list)
    reports: list[str] = field(default_factory=list)


def lesson_page(lesson: LessonFile, recording: Replay, outputs: Outputs) -> str:
    """The player comes straight after the introduction, and sliders come under their questions."""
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
    grids, reports = enumerate(outputs.grids), iter(outputs.reports)
    waiting: list[tuple[int, GridOnPage]] = []
    for cell in cells:
        if cell.cell_type == "markdown":
            blocks.append(_with_grids(cell.source, waiting))
            waiting = []
            continue
        if count := len(_REPORTS.findall(cell.source)):
            made = [raw(markup) for markup in itertools.islice(reports, count)]
            blocks += [_code(cell.source), *(made or [_LEFT_OUT.format("the output of this code")])]
        if count := len(_EXPLORES.findall(cell.source)):
            waiting += (found := list(itertools.islice(grids, count)))
            blocks += [] if found else [_LEFT_OUT.format("this set of sliders")]
        if _CHECKS.search(cell.source):
            blocks.append(raw(_claims_table(recording.claims)))
    code = "\n\n".join(cell.source for cell in cells if cell.cell_type == "code")
    blocks += [_with_grids("", waiting), "## The script", raw(f"<p>Download: {' · '.join(links)}</p>"), _code(code)]
    return relinked("\n\n".join([*blocks, raw('<script src="../_static/site.js"></script>')]), ".md") + "\n"


def _with_grids(markdown: str, grids: Sequence[tuple[int, GridOnPage]]) -> str:
    """Marks the questions of each grid for `site.js`, and puts its sliders after the last of them."""
    for number, each in grids:
        end = 0
        for index, question in enumerate(each.questions):
            if found := question.find_in(markdown):
                marked = found[0].replace("<details>", f'<details name="question" data-question="{number}-{index}">', 1)
                markdown = markdown[: found.start()] + marked + markdown[found.end() :]
        for found in re.finditer(rf'(?s)data-question="{number}-.*?</details>', markdown):
            end = found.end()
        sliders = raw(holder({"grid": each.url, "number": number, "layout": each.grid}, _NO_SCRIPTS))
        markdown = f"{markdown[:end]}\n\n{sliders}\n\n{markdown[end:]}"
    return markdown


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
        expected = claim.get("allowed") or f"{claim['stated']:g} ± {claim['tolerance']:.2g}"
        numbers = ["" if claim[key] is None else f"{claim[key]:.4g}" for key in ("measured", "theory")]
        return "".join(f"<td>{html.escape(text)}</td>" for text in (f"“{claim['phrase']}”", expected, *numbers))

    head = "".join(f'<th class="head">{name}</th>' for name in ("The text says", "Expected", "Measured", "Theory"))
    body = "".join(f"<tr>{cells(claim)}</tr>" for claim in claims)
    table = f'<table class="docutils"><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>'
    return f'<div class="table-wrapper claims">{table}</div>'
