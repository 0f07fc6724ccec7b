"""The files that pages load, and the markup that pages are made of."""

import html
import io
import json
import math
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from steelviz.pictures.stills import described, thumbnail
from steelviz.player.payload import gzipped, replay_payload
from steelviz_replay.files import write_atomically
from steelviz_replay.format import Replay, Variant

_WIDEST_STRIDE = 4
_LEADING_BITS = np.uint32(0xFFFFF000)  # To 1/2000 of a coordinate, so that it compresses.


def data_script(value: object) -> str:
    """What `site.js` loads."""
    return f'document.currentScript.packed = "{gzipped(value)}";\n'


def replay_script(replay: Replay, most_bytes: float, *, every_setting: bool = False) -> str:
    """If it would be larger, the particles keep fewer frames. The player blends between those that are left."""
    for stride in range(1, _WIDEST_STRIDE + 1):
        thinned = replay.model_copy(update={"variants": [_thinned(variant, stride) for variant in replay.variants]})
        script = data_script(replay_payload(thinned, every_setting=every_setting))
        if len(script) <= most_bytes or not any(variant.particles for variant in replay.variants):
            break
    return script


def _thinned(variant: Variant, stride: int) -> Variant:
    if stride == 1 or not (variant.particles and variant.states):  # With states, only the particles need frames.
        return variant
    kept = np.minimum(np.arange(0, variant.frames + stride - 1, stride), variant.frames - 1)
    coarse = (variant.particles.frames[kept].view(np.uint32) & _LEADING_BITS).view(np.float32)
    particles = variant.particles.model_copy(update={"frames": coarse})
    return variant.model_copy(update={"particles": particles, "frames": len(kept), "fps": variant.fps / stride})


def write_replay(folder: Path, name: str, replay: Replay, most_bytes: float = math.inf) -> None:
    """NAME.js for the player, and NAME.png for where that does not run."""
    write_atomically(folder / f"{name}.js", replay_script(replay, most_bytes))
    thumbnail(replay).quantize(128).save(picture := io.BytesIO(), "PNG")
    write_atomically(folder / f"{name}.png", picture.getvalue())


def write_download(path: Path, text: str) -> None:
    """With a copy as a script: from file://, a browser opens a link's file and does not save it."""
    write_atomically(path, text)
    write_atomically(path.with_name(f"{path.name}.js"), data_script(text))


def holder(attributes: dict[str, Any], inner: str = "") -> str:
    """An element that `site.js` fills."""
    texts = {key: value if isinstance(value, str) else json.dumps(value) for key, value in attributes.items()}
    data = "".join(f' data-{key}="{html.escape(text)}"' for key, text in texts.items())
    return f'<div class="steelviz"{data}>{inner}</div>'


def player(url: str, replay: Replay, *, plain: bool = False) -> str:
    """`url` is that of `write_replay`'s files, less the suffix. A plain one keeps nothing in the address."""
    still = f'<img class="still" src="{html.escape(url)}.png" alt="{html.escape(described(replay))}">'
    return holder({"replay": f"{url}.js"} | ({"plain": ""} if plain else {}), still)


def card(href: str, picture: str, title: str, text: str) -> str:
    image = f'<img src="{html.escape(picture)}" alt="" loading="lazy">'
    words = f"<b>{html.escape(title)}</b><span>{html.escape(text)}</span>"
    return f'<a class="card" href="{html.escape(href)}">{image}{words}</a>'


def raw(markup: str) -> str:
    """HTML inside MyST Markdown."""
    return f"```{{raw}} html\n{markup}\n```"


def table(head: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [head, ["---"] * len(head), *rows]
    return "\n".join(
        f"| {' | '.join(' '.join(cell.replace('|', '&#124;').split()) for cell in line)} |" for line in lines
    )
