"""The parts that reports are made of, and the HTML that they share. Users' text stays text."""

import html
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from steelviz_replay.format import Replay


@dataclass(frozen=True)
class Html:
    markup: str
    text: str  # For where HTML is not shown.


@dataclass(frozen=True)
class Picture:
    png: bytes
    alt: str


Part = Html | Picture | Replay


def elements(tag: str, texts: Iterable[str]) -> str:
    return "".join(f"<{tag}>{html.escape(text)}</{tag}>" for text in texts)


def headed_lists(sections: dict[str, list[str]]) -> str:
    return "".join(f"<p><b>{heading}</b></p><ul>{elements('li', lines)}</ul>" for heading, lines in sections.items())


def folded_notes(notes: Sequence[str]) -> str:
    return folded(f"Notes ({len(notes)})", f"<ul>{elements('li', notes)}</ul>") if notes else ""


def folded(summary: str, markup: str, *, is_open: bool = False) -> str:
    return f"<details{' open' * is_open}><summary><b>{summary}</b></summary>{markup}</details>"
