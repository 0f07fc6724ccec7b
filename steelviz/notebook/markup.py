"""The HTML that reports share. Users' text stays text."""

import html
from collections.abc import Iterable, Sequence


def elements(tag: str, texts: Iterable[str]) -> str:
    return "".join(f"<{tag}>{html.escape(text)}</{tag}>" for text in texts)


def headed_lists(sections: dict[str, list[str]]) -> str:
    return "".join(f"<p><b>{heading}</b></p><ul>{elements('li', lines)}</ul>" for heading, lines in sections.items())


def folded_notes(notes: Sequence[str]) -> str:
    return folded(f"Notes ({len(notes)})", f"<ul>{elements('li', notes)}</ul>") if notes else ""


def folded(summary: str, markup: str, *, is_open: bool = False) -> str:
    return f"<details{' open' * is_open}><summary><b>{summary}</b></summary>{markup}</details>"


def show_html(markup: str, text: str) -> None:
    from IPython import display as ipython_display

    # The classes keep MathJax off users' names that have $ signs.
    wrapped = f'<div class="tex2jax_ignore mathjax_ignore">{markup}</div>'
    ipython_display.display({"text/html": wrapped, "text/plain": text}, raw=True)
