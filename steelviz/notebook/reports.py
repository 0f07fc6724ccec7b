"""A diagnosis, a crosscheck and a sweep in a notebook. They are plain outputs, so a saved notebook keeps them."""

import html
from collections.abc import Iterable

from steelviz.course.catalog import all_lessons
from steelviz.notebook.code import newton_code
from steelviz.notebook.kernel import display
from steelviz.notebook.outputs import publish
from steelviz.pictures.canvas import png_of
from steelviz.pictures.figures import plot
from steelviz.showable import as_replay
from steelviz_solver.search.crosscheck import Crosscheck
from steelviz_solver.search.diagnosis import Diagnosis
from steelviz_solver.search.sweep import Sweep
from steelviz_solver.search.tune import Tuning

_MOST_ROWS = 60


def show_diagnosis(diagnosis: Diagnosis) -> None:
    sections = diagnosis._sections()
    notes = {"Notes": sections.pop("Notes")} if "Notes" in sections else {}
    wanted = {finding.lesson for finding in diagnosis.findings}
    if lessons := [f"Lesson {each.title}" for each in all_lessons() if int(each.number) in wanted]:
        sections["To read"] = lessons
    _show_html(f"<h4>{html.escape(diagnosis._headline())}</h4>{_lists(sections)}", repr(diagnosis))
    replay = as_replay(diagnosis)
    publish(replay.model_copy(update={"variants": [each.model_copy(update={"notes": []}) for each in replay.variants]}))
    code = newton_code(diagnosis.fix.run) if diagnosis.fix else ""
    if code or notes:
        listing = f'<pre style="max-height: 30em; overflow: auto">{html.escape(code)}</pre>'  # A robot's is long.
        block = f"<p><b>In plain Newton</b></p>{listing}" if code else ""
        _show_html(block + _lists(notes), code)


def show_crosscheck(check: Crosscheck) -> None:
    sections = check._sections()
    notes = {"Notes": sections.pop("Notes")} if "Notes" in sections else {}
    _show_html(f"<h4>{html.escape(check._headline)}</h4>{_lists(sections)}", repr(check))
    publish(as_replay(check))
    if notes:
        _show_html(_lists(notes), "")


def show_sweep(sweep: Sweep) -> None:
    from IPython.display import Image

    display(Image(png_of(plot(sweep), dpi=100), alt="A figure of the table below"))
    head, *rows = sweep._text_rows()
    more = f"<p>And {len(rows) - _MOST_ROWS} more, in <code>table()</code>.</p>" if len(rows) > _MOST_ROWS else ""
    verdict = f"<p><b>{html.escape(sweep._verdict())}</b></p>" if isinstance(sweep, Tuning) else ""
    body = "".join(f"<tr>{_each('td', row)}</tr>" for row in rows[:_MOST_ROWS])
    table = f"<table><thead><tr>{_each('th', head)}</tr></thead><tbody>{body}</tbody></table>{more}"
    _show_html(f"{verdict}<details><summary>The table: {len(rows)} cells</summary>{table}</details>", repr(sweep))


def _each(tag: str, texts: Iterable[str]) -> str:
    return "".join(f"<{tag}>{html.escape(text)}</{tag}>" for text in texts)


def _lists(sections: dict[str, list[str]]) -> str:
    return "".join(f"<p><b>{heading}</b></p><ul>{_each('li', lines)}</ul>" for heading, lines in sections.items())


def _show_html(markup: str, text: str) -> None:
    from IPython import display as ipython_display

    # The classes keep MathJax off users' names that have $ signs.
    wrapped = f'<div class="tex2jax_ignore mathjax_ignore">{markup}</div>'
    ipython_display.display({"text/html": wrapped, "text/plain": text}, raw=True)
