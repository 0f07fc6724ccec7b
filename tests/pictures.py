"""Reading what a player has drawn."""

import base64
import io

import numpy as np
from PIL import Image

TWO_FRAMES = "() => new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))"


def pixels(player, view=0):
    """One view's picture, as (height, width, 3) integers."""
    url = player.locator(".view canvas").nth(view).evaluate("canvas => canvas.toDataURL()")
    return np.asarray(Image.open(io.BytesIO(base64.b64decode(url.partition(",")[2]))).convert("RGB")).astype(int)


def coloured(picture):
    """Where bodies are: the sky, the ground and the shadows are all nearly grey."""
    return np.ptp(picture, axis=-1) > 50


def top_row(picture):
    """The highest row that shows a body."""
    return np.flatnonzero(coloured(picture).any(axis=1))[0]


def settle(player):
    player.scroll_into_view_if_needed()
    player.evaluate(TWO_FRAMES)
    player.evaluate(TWO_FRAMES)


def scrub_to(player, seconds):
    settle(player)
    move = "(bar, time) => { bar.value = time; bar.dispatchEvent(new Event('input')); }"
    player.get_by_label("Time", exact=True).evaluate(move, seconds)
    settle(player)


def clock(player):
    return float(player.get_by_label("Time", exact=True).input_value())
