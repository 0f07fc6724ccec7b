"""The report of a fit."""

import html
from collections.abc import Iterator

from steelviz.notebook.markup import Html, Part, Picture, elements, folded_notes, headed_lists
from steelviz.pictures.canvas import png_of
from steelviz.pictures.fit_figure import log_against_fit
from steelviz_solver.search.fit import Fit

_MOST_JOINTS = 12


def fit_parts(fit: Fit) -> Iterator[Part]:
    head, *rows = fit._rows()
    body = "".join(f"<tr>{elements('td', row)}</tr>" for row in rows)
    table = f"<table><thead><tr>{elements('th', head)}</tr></thead><tbody>{body}</tbody></table>"
    problems = headed_lists({"Problems": list(fit.problems)}) if fit.problems else ""
    yield Html(f"<h4>{html.escape(fit._headline)}</h4>{table}{problems}", repr(fit))
    worst = sorted(fit.rms_error, key=fit.rms_error.__getitem__)[-_MOST_JOINTS:]
    figure = log_against_fit(fit, tuple(name for name in fit.rms_error if name in worst))
    yield Picture(png_of(figure, dpi=100), "The logged joint positions against the fitted run")
    if fit.notes:
        yield Html(folded_notes(fit.notes), "")
