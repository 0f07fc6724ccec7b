"""A replay with its player: as part of a page, and as a whole page."""

import functools
import html

from steelviz.pictures.stills import described, small_png, thumbnail
from steelviz.player.payload import compact_json, replay_payload
from steelviz.resources import bundled
from steelviz_replay.errors import SteelvizError
from steelviz_replay.format import MAX_MEGABYTES, Replay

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
  :root {{ color-scheme: light dark; --steelviz-width: none; --steelviz-height: max(320px, 100vh - 400px); }}
  body {{ max-width: 1500px; margin: 0 auto; padding: 0 16px; font: 15px system-ui, sans-serif; }}
  h1 {{ font-size: 1.2rem; overflow-wrap: anywhere; }}
  footer {{ margin: 12px 0; font-size: 13px; opacity: 0.75; }}
  body:not(:has(.steelviz-player, [role=alert], noscript img))::after {{
    content: "Loading the replay. If this stays, the page was cut short: copy or export it again.";
  }}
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


def script_literal(value: object) -> str:
    """`value` as JavaScript, with no `<` that could end a script element."""
    return compact_json(value).replace("<", r"\u003c")


@functools.cache
def bundle(name: str) -> str:
    return bundled(name).read_text(encoding="utf-8")


def origin_of(replay: Replay) -> str:
    if not replay.newton_version:  # Newton's own recordings do not say.
        return "Recorded with Newton."
    return f"Recorded on {replay.gpu} with Newton {replay.newton_version} and Warp {replay.warp_version}."


def html_fragment(replay: Replay) -> str:
    """For a page that has already loaded `player.js`."""
    text = script_literal(compact_json(replay_payload(replay)))
    if len(text) > MAX_MEGABYTES * 2**20:
        raise SteelvizError(
            f"This replay takes {len(text) // 2**20:,} MB, and a browser opens only {MAX_MEGABYTES}. Export it as "
            ".mp4 or .png, or record some of its worlds with worlds=."
        )
    start = f"steelviz.mount(document.currentScript.parentElement, {text})"
    still = f'<img src="data:image/png;base64,{small_png(thumbnail(replay))}" alt="{html.escape(described(replay))}">'
    return f"<div><script>{start}</script><noscript>{still}</noscript></div>"


def html_page(replay: Replay, title: str) -> str:
    """One file that needs no network."""
    return _PAGE.format(
        title=html.escape(title),
        player=bundle("player.js"),
        replay=html_fragment(replay),
        origin=html.escape(origin_of(replay)),
    )
