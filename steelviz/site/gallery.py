"""A site of a user's own replays. It is plain HTML, and so needs no extra."""

import html
import re
import shutil
import sys
import unicodedata
from pathlib import Path

from steelviz.player.embed import origin_of
from steelviz.resources import MANUAL, bundled
from steelviz.site.assets import card, player, write_download, write_replay
from steelviz_replay.errors import SteelvizError
from steelviz_replay.files import write_atomically
from steelviz_replay.reader import load

_PAGE = """<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="icon" href="data:,">
<link rel="stylesheet" href="{root}steelviz.css">
<title>{title}</title>
</head>
<body class="own-gallery">
<h1>{title}</h1>
{content}
</body>
</html>
"""


def write_gallery(replays: Path, into: Path) -> None:
    """A file that is not a replay is left out, with the reason."""
    if not replays.is_dir():
        raise SteelvizError(f"{replays} is not a folder. Give the one that holds your replays.")
    cards: dict[str, str] = {}
    for path in sorted(path for path in replays.iterdir() if path.suffix.lower() == ".json" and path.name[0] != "."):
        try:
            replay = load(path)
        except SteelvizError as error:
            print(f"Left out: {error}", file=sys.stderr)
            continue
        name = _slug(path.stem)
        while name in cards:
            name += "-"
        write_replay(into / "replays", name, replay)
        saved = replay.save(into / "replays" / f"{name}.json")
        write_download(saved, saved.read_text("utf-8"))
        links = f'<a href="../index.html">All replays</a> · <a href="{name}.json" download>Download</a>'
        content = (
            f'{player(name, replay)}<p>{html.escape(origin_of(replay))} {links}</p><script src="../site.js"></script>'
        )
        page = _PAGE.format(root="../", title=html.escape(path.stem), content=content)
        write_atomically(into / "replays" / f"{name}.html", page)
        labels = ", ".join(variant.label for variant in replay.variants)
        cards[name] = card(f"replays/{name}.html", f"replays/{name}.png", path.stem, labels)
    if not cards:
        raise SteelvizError(f"{replays} holds no replay. `--record OUT.json` and run.save(path) write them.")
    content = f'<div class="cards">{"".join(cards.values())}</div>'
    write_atomically(
        into / "index.html", _PAGE.format(root="", title=html.escape(replays.resolve().name), content=content)
    )
    for source in (bundled("site.js"), MANUAL / "static" / "steelviz.css"):
        shutil.copyfile(source, into / source.name)


def _slug(name: str) -> str:
    """Safe in an address, and on any file system."""
    letters = unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode().lower()
    return re.sub(r"[^a-z0-9_]+", "-", letters).strip("-")[:80] or "replay"
