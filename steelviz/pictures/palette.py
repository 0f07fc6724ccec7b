"""The player's colours and directions, from the file that it reads them from."""

import colorsys
import json
from pathlib import Path
from typing import Any

import numpy as np

from steelviz_solver.core.arrays import Array

PALETTE: dict[str, Any] = json.loads((Path(__file__).parents[1] / "player" / "palette.json").read_bytes())
LIGHT: dict[str, str] = PALETTE["light"]
TOWARDS_VIEWER, TOWARDS_SUN = (
    np.divide(PALETTE[name], np.linalg.norm(PALETTE[name])) for name in ("towardsViewer", "towardsSun")
)


def variant_color(index: int) -> str:
    return str(PALETTE["variants"][index % len(PALETTE["variants"])])


def rgb(color: str) -> Array:
    return np.frombuffer(bytes.fromhex(color[1:]), np.uint8).astype(np.float32)


def shaded(color: str, shade: int) -> str:
    """Neighbouring bodies get shades of their variant's colour."""
    hue, lightness, saturation = colorsys.rgb_to_hls(*(rgb(color) / 255).tolist())
    parts = colorsys.hls_to_rgb(hue, lightness + PALETTE["shades"][shade], saturation)
    return "#" + bytes(round(255 * part) for part in parts).hex()


def mixed(color: str, other: str, share: float) -> str:
    return "#" + bytes(np.rint(rgb(color) + share * (rgb(other) - rgb(color))).astype(np.uint8)).hex()
