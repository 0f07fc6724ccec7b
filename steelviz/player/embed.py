"""A replay with its player: as a notebook's output, as part of a page, and as a whole page."""

import html
import json

from steelviz.resources import bundled
from steelviz_replay.format import Replay

_PAGE = """<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy"
      content="default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; img-src data:">
<link rel="icon" href="data:,">
<title>{title} · steelviz</title>
<style>
  :root {{ color-scheme: light dark; --steelviz-width: none; --steelviz-height: max(280px, 100vh - 380px); }}
  body {{ max-width: 1500px; margin: 0 auto; padding: 0 16px; font: 15px system-ui, sans-serif; }}
  h1 {{ font-size: 1.2rem; overflow-wrap: anywhere; }}
  footer {{ margin: 12px 0; font-size: 13px; opacity: 0.75; }}
</style>
<script>{player}</script>
</head>
<body>
<h1>{title}</h1>
{replay}
<footer>{origin}</footer>
</body>
</html>
"""


def _script_string(replay: Replay) -> str:
    """The replay's JSON as a JavaScript string, with no `<` that could end a script element."""
    return json.dumps(replay.to_json()).replace("<", r"\u003c")


def _bundle(name: str) -> str:
    return bundled(name).read_text(encoding="utf-8")


def origin_of(replay: Replay) -> str:
    return f"Recorded on {replay.gpu} with Newton {replay.newton_version} and Warp {replay.warp_version}."


def html_fragment(replay: Replay) -> str:
    """For a page that has already loaded `player.js`."""
    start = f"new steelviz.Player(document.currentScript.parentElement, JSON.parse({_script_string(replay)}))"
    return f"<div><script>{start}</script><noscript>The player needs JavaScript.</noscript></div>"


def html_page(replay: Replay, title: str) -> str:
    """One file that needs no network."""
    return _PAGE.format(
        title=html.escape(title),
        player=_bundle("player.js"),
        replay=html_fragment(replay),
        origin=html.escape(origin_of(replay)),
    )


def notebook_output(replay: Replay) -> dict[str, str]:
    """A MIME bundle. It is a plain output and not a widget, so that it plays without a kernel."""
    start = f"steelvizNotebook.show(element, {_script_string(replay)})"
    return {
        "application/javascript": f"((element) => {{{_bundle('notebook.js')}\n{start}}})(element);",
        "text/plain": f"{replay!r}. To play it, run this cell or trust the notebook.",
    }


def widget_module() -> str:
    """The ES module of an anywidget that has a `replay` trait."""
    return _bundle("notebook.js") + "\nexport default steelvizNotebook.widget;"
