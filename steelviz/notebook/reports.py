"""A diagnosis, a crosscheck and a sweep in a notebook. They are plain outputs, so a saved notebook keeps them."""

import base64
import html
from pathlib import Path

from steelviz.course.catalog import LAB_FOLDER, LessonFile, all_lessons
from steelviz.notebook.code import newton_code
from steelviz.notebook.kernel import display
from steelviz.notebook.markup import elements, folded, folded_notes, headed_lists, show_html
from steelviz.notebook.outputs import publish
from steelviz.pictures.canvas import png_of
from steelviz.pictures.figures import plot
from steelviz.showable import as_replay
from steelviz_solver.search.crosscheck import Crosscheck
from steelviz_solver.search.diagnosis import Diagnosis, report_of
from steelviz_solver.search.report import Line
from steelviz_solver.search.sweep import Sweep
from steelviz_solver.search.tune import Tuning
from steelviz_solver.search.verdict import changes_the_robot

_MOST_ROWS = 60
_SHORT_CODE = 20  # Lines.


def show_diagnosis(diagnosis: Diagnosis) -> None:
    report, fix = report_of(diagnosis), diagnosis.fix or diagnosis.closest
    lead = f"<p>{_linked(report.lead)}</p>" if report.lead else ""
    sections = "".join(
        f"<p><b>{html.escape(heading)}</b></p><ul>{''.join(f'<li>{_linked(line)}</li>' for line in lines)}</ul>"
        for heading, lines in report.sections.items()
    )
    show_html(f"<h4>{html.escape(report.headline)}</h4>{lead}{sections}", repr(diagnosis))
    replay = as_replay(diagnosis)
    publish(replay.model_copy(update={"variants": [each.model_copy(update={"notes": []}) for each in replay.variants]}))
    code = newton_code(fix.run, is_edited=any(map(changes_the_robot, fix.edits))) if fix else ""
    if code or report.notes:
        listing = f'<pre style="max-height: 30em; overflow: auto">{html.escape(code)}</pre>'  # A robot's is long.
        block = folded("The fix in plain Newton", listing, is_open=code.count("\n") < _SHORT_CODE) if code else ""
        show_html(block + folded_notes(report.notes), code)


def _linked(line: Line) -> str:
    lesson = next((each for each in all_lessons() if int(each.number) == line.lesson), None)
    return html.escape(line.text) + (f" <a {_address(lesson)}>Lesson {html.escape(lesson.title)}</a>" if lesson else "")


def _address(lesson: LessonFile) -> str:
    """Of the notebook that `steelviz lab` wrote. Without one, the link saves a fresh copy."""
    name = f"{lesson.stem}.ipynb"
    for path in (path for path in (Path(name), LAB_FOLDER / name) if path.is_file()):
        return f'href="{path.as_posix()}"'
    import nbformat

    data = base64.b64encode(nbformat.writes(lesson.notebook()).encode()).decode()
    return f'href="data:application/x-ipynb+json;base64,{data}" download="{name}"'


def show_crosscheck(check: Crosscheck) -> None:
    sections = check._sections()
    notes = sections.pop("Notes", [])
    show_html(f"<h4>{html.escape(check._headline)}</h4>{headed_lists(sections)}", repr(check))
    publish(as_replay(check))
    if notes:
        show_html(folded_notes(notes), "")


def show_sweep(sweep: Sweep) -> None:
    from IPython.display import Image

    display(Image(png_of(plot(sweep), dpi=100), alt="A figure of the table below"))
    head, *rows = sweep._text_rows()
    more = f"<p>And {len(rows) - _MOST_ROWS} more, in <code>table()</code>.</p>" if len(rows) > _MOST_ROWS else ""
    verdict = f"<p><b>{html.escape(sweep._verdict())}</b></p>" if isinstance(sweep, Tuning) else ""
    body = "".join(f"<tr>{elements('td', row)}</tr>" for row in rows[:_MOST_ROWS])
    table = f"<table><thead><tr>{elements('th', head)}</tr></thead><tbody>{body}</tbody></table>{more}"
    show_html(f"{verdict}<details><summary>The table: {len(rows)} cells</summary>{table}</details>", repr(sweep))
