"""Combinations that `SolverSteel` cannot run. Its constructor finds them only after a long compile."""

from collections.abc import Iterator
from typing import Any

_IMMEDIATE = {"articulated_contact_response": "immediate"}
_PROPAGATION = {"articulated_contact_response": "propagation"}

# A key that is moved from its default, and the values that it then needs of other keys.
_NEEDS: dict[str, dict[str, Any]] = {
    "solve_mode": _PROPAGATION,
    "propagation_constraint_max": _PROPAGATION,
    "propagation_same_articulation_rows": _PROPAGATION,
    "enable_sleeping": {"contact_warmstart": False, "velocity_iterations": 0},
    "contact_friction_position_iterations": {"contact_warmstart": False},
    "friction_mode": {"contact_regularization": 0.0},
    "enable_joint_friction": {"contact_compliance": False, "enable_bilateral_preelimination": False},
    "nesterov_momentum": {**_IMMEDIATE, "row_schedule": "interleaved"},
    "contact_compliance": {
        "velocity_iterations": 0,
        "contact_warmstart": False,
        "contact_regularization": 0.0,
        "contact_shared_anchor": False,
        "contact_friction_shared_anchor": False,
        "contact_friction_position_iterations": -1,
        "friction_mode": "fixed_normal",
        "row_schedule": "interleaved",
    },
}
_NO_SERIAL_PROPAGATION = ("enable_sleeping", "contact_compliance", "friction_mode")
_NO_FRICTION_PATCHES = ("contact_compliance", "friction_mode")


def steel_conflicts(settings: Any) -> Iterator[str]:
    """A message, with the way out, for each conflict in a `Settings`."""
    for key, needs in _NEEDS.items():
        if getattr(settings, key) == settings.declaration(key).default:
            continue
        if key in _NO_SERIAL_PROPAGATION and settings.solve_mode == "serial":
            needs = needs | _IMMEDIATE
        if key in _NO_FRICTION_PATCHES and settings.friction_anchor_beta is not None:
            needs = needs | {"friction_anchor_beta": 0.0}
        if key == "contact_compliance" and settings.iterations == 0:
            needs = needs | {"iterations": 1}
        for other, needed in needs.items():
            if (value := getattr(settings, other)) != needed:
                yield (
                    f"Steel cannot run {key}={getattr(settings, key)!r} with {other}={value!r}. "
                    f"Set {other}={needed!r}, or leave {key!r} at its default."
                )
