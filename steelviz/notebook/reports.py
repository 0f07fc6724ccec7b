"""Reports, as the parts that a notebook or a page of the site shows."""

import base64
import html
from collections.abc import Callable, Iterator
from pathlib import Path

from steelviz.course.catalog import LAB_FOLDER, LessonFile, all_lessons
from steelviz.notebook.code import newton_code
from steelviz.notebook.fit_report import fit_parts
from steelviz.notebook.markup import Html, Part, Picture, elements, folded, folded_notes, headed_lists
from steelviz.pictures.canvas import png_of
from steelviz.pictures.figures import plot
from steelviz.showable import as_replay
from steelviz_replay.format import Replay
from steelviz_solver.runtime.comparison import Comparison
from steelviz_solver.runtime.run import Run
from steelviz_solver.search.crosscheck import Crosscheck
from steelviz_solver.search.diagnosis import Diagnosis, report_of
from steelviz_solver.search.fit import Fit
from steelviz_solver.search.report import Line
from steelviz_solver.search.sweep import Sweep
from steelviz_solver.search.tune import Tuning
from steelviz_solver.search.verdict import ISAAC_LAB_CODE, changes_the_robot

_MOST_ROWS = 60
_SHORT_CODE = 20  # Lines.

Reportable = Diagnosis | Sweep | Crosscheck | Fit | Run | Comparison | Replay | str
Address = Callable[[LessonFile], str]  # The attributes of a link to a lesson.


def parts_of(report: Reportable, address: Address) -> Iterator[Part]:
    if isinstance(report, Diagnosis):
        yield from _diagnosis_parts(report, address)
    elif isinstance(report, Sweep):
        yield from _sweep_parts(report)
    elif isinstance(report, Crosscheck):
        yield from _crosscheck_parts(report)
    elif isinstance(report, Fit):
        yield from fit_parts(report)
    elif isinstance(report, str):
        yield Html(f'<pre style="white-space: pre-wrap">{html.escape(report)}</pre>', report)
    else:
        yield as_replay(report)


def _diagnosis_parts(diagnosis: Diagnosis, address: Address) -> Iterator[Part]:
    report, fix = report_of(diagnosis), diagnosis.fix or diagnosis.closest
    lead = f"<p>{_linked(report.lead, address)}</p>" if report.lead else ""
    sections = ""
    for heading, lines in report.sections.items():
        sections += f"<p><b>{html.escape(heading)}</b></p>"
        if heading == ISAAC_LAB_CODE:
            sections += _listing("\n".join(line.text for line in lines))
        else:
            sections += "<ul>" + "".join(f"<li>{_linked(line, address)}</li>" for line in lines) + "</ul>"
    yield Html(f"<h4>{html.escape(report.headline)}</h4>{lead}{sections}", repr(diagnosis))
    replay = as_replay(diagnosis)
    yield replay.model_copy(update={"variants": [each.model_copy(update={"notes": []}) for each in replay.variants]})
    code = newton_code(fix.run, is_edited=any(map(changes_the_robot, fix.edits))) if fix else ""
    if code or report.notes:
        is_short = code.count("\n") < _SHORT_CODE
        block = folded("The fix in plain Newton", _listing(code), is_open=is_short) if code else ""
        yield Html(block + folded_notes(report.notes), code)


def _listing(code: str) -> str:
    return f'<pre style="max-height: 30em; overflow: auto">{html.escape(code)}</pre>'  # A robot's is long.


def _linked(line: Line, address: Address) -> str:
    lesson = next((each for each in all_lessons() if int(each.number) == line.lesson), None)
    return html.escape(line.text) + (f" <a {address(lesson)}>Lesson {html.escape(lesson.title)}</a>" if lesson else "")


def notebook_address(lesson: LessonFile) -> str:
    """Of the notebook that `steelviz lab` wrote. Without one, the link saves a fresh copy."""
    name = f"{lesson.stem}.ipynb"
    for path in (path for path in (Path(name), LAB_FOLDER / name) if path.is_file()):
        return f'href="{path.as_posix()}"'
    import nbformat

    data = base64.b64encode(nbformat.writes(lesson.notebook()).encode()).decode()
    return f'href="data:application/x-ipynb+json;base64,{data}" download="{name}"'


def _crosscheck_parts(check: Crosscheck) -> Iterator[Part]:
    sections = check._sections()
    notes = sections.pop("Notes", [])
    yield Html(f"<h4>{html.escape(check._headline)}</h4>{headed_lists(sections)}", repr(check))
    yield as_replay(check)
    if notes:
        yield Html(folded_notes(notes), "")


def _sweep_parts(sweep: Sweep) -> Iterator[Part]:
    yield Picture(png_of(plot(sweep), dpi=100), "A figure of the table below")
    head, *rows = sweep._text_rows()
    more = f"<p>And {len(rows) - _MOST_ROWS} more, in <code>table()</code>.</p>" if len(rows) > _MOST_ROWS else ""
    verdict = f"<p><b>{html.escape(sweep._verdict())}</b></p>" if isinstance(sweep, Tuning) else ""
    body = "".join(f"<tr>{elements('td', row)}</tr>" for row in rows[:_MOST_ROWS])
    table = f"<table><thead><tr>{elements('th', head)}</tr></thead><tbody>{body}</tbody></table>{more}"
    yield Html(f"{verdict}<details><summary>The table: {len(rows)} cells</summary>{table}</details>", repr(sweep))
