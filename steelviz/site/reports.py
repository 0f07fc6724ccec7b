"""What `lesson.report` shows in a notebook, as part of a lesson's page."""

import html
from pathlib import Path

from steelviz.notebook.markup import Html, Picture
from steelviz.notebook.reports import Reportable, parts_of
from steelviz.site.assets import player, write_replay
from steelviz_replay.files import write_atomically

_REPLAY_BYTES = 320_000


def report_markup(report: Reportable, site: Path, place: str) -> str:
    """Its pictures and replays are written under `site`, with names that start with `place`."""
    blocks = []
    for number, part in enumerate(parts_of(report, lambda lesson: f'href="{lesson.stem}.html"')):
        name = f"{place}-{number}"
        if isinstance(part, Html):
            blocks.append(part.markup)
        elif isinstance(part, Picture):
            write_atomically(site / f"{name}.png", part.png)
            blocks.append(f'<img src="../{name}.png" alt="{html.escape(part.alt)}" loading="lazy">')
        else:
            write_replay(site, name, part, _REPLAY_BYTES)
            blocks.append(player(f"../{name}", part, plain=True))
    # As entities, backticks cannot end the fence that holds this in the page's Markdown.
    return f'<div class="report">{"".join(blocks)}</div>'.replace("`", "&#96;")
