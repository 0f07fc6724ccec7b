"""Changes to a scene's model, as the doctor proposes them."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np


@dataclass(frozen=True)
class Edit:
    """One change to a scene. Most are what `scene.edit(target, field=new)` does.

    Attributes:
        target: The name of a joint, an axis or a body.
        field: One of `Scene.edit`'s. It may also be "exclude" or "collide_with", for which `new` is another body.
        old: The value that it replaces, or None if there was none.
    """

    target: str
    field: str
    old: Any
    new: Any

    def to_dict(self) -> dict[str, Any]:
        return {key: np.array(value).tolist() for key, value in vars(self).items()}

    def __str__(self) -> str:
        return f"{self.target!r}: {spelt_change(self)}"


Repair = tuple[Edit, ...]


def spelt_change(edit: Edit) -> str:
    if edit.field in ("exclude", "collide_with"):
        return f"{'never collides' if edit.field == 'exclude' else 'collides'} with {edit.new!r}"
    return f"{edit.field} from {_spelt(edit.old)} to {_spelt(edit.new)}"


def _spelt(value: Any) -> str:
    if isinstance(value, tuple):
        return f"({', '.join(map(_spelt, value))})"
    return f"{value:.4g}" if isinstance(value, float) else str(value).lower()


def at_least(value: float) -> float:
    """Rounded up to two digits, as one would type it."""
    if value <= 0:
        return 0.0
    unit = 10.0 ** (math.floor(math.log10(value)) - 1)
    return float(f"{math.ceil(value / unit - 1e-4) * unit:.2g}")
