"""Opening a replay in the user's browser."""

import sys
import tempfile
import webbrowser
from pathlib import Path

from steelviz.player.embed import html_page
from steelviz_replay.files import write_atomically
from steelviz_replay.format import Replay


def open_in_browser(replay: Replay, title: str) -> None:
    # The file has to outlive this process, because the browser reads it later.
    page = write_atomically(Path(tempfile.mkdtemp(prefix="steelviz-")) / "replay.html", html_page(replay, title))
    opened = webbrowser.open(page.as_uri())
    print(f"Opened {page}" if opened else f"No browser was found. Open {page} in one.", file=sys.stderr)
