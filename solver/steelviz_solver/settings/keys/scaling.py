"""Changes to a scene's own values, as keys, so that any scene has them for sliders, sweeps and tuning."""

from typing import Any

from steelviz_solver.settings.base import BaseSettings
from steelviz_solver.settings.declaration import setting

_FACTOR: dict[str, Any] = {"unit": "1", "target": "steelviz", "read": "model"}


class ScalingKeys(BaseSettings):
    """These hold for every engine."""

    kp_scale: float = setting(
        1.0, within=(0.0, 1e6), slider=(0.1, 10.0), needs="drives with a kp", lesson=30, **_FACTOR,
        means="Factor on the stiffness of every drive.",
        too_low="Joints sag under load, and settle short of their targets.",
        too_high="Joints overshoot and ring, and press hard on whatever is in their way.",
    )  # fmt: skip
    kd_scale: float = setting(
        1.0, within=(0.0, 1e6), slider=(0.1, 10.0), needs="drives with a kd", lesson=30, **_FACTOR,
        means="Factor on the damping of every drive.",
        too_low="Joints overshoot and ring.",
        too_high="Joints crawl to their targets.",
    )  # fmt: skip
    mass_scale: float = setting(
        1.0, within=(1e-6, 1e6), slider=(0.1, 10.0), lesson=5, **_FACTOR,
        means="Factor on the mass and inertia of every rigid body.",
        too_low="Drives and forces throw bodies about.",
        too_high="Drives sag, and reach their effort limits.",
    )  # fmt: skip
    friction_scale: float = setting(
        1.0, within=(0.0, 1e6), slider=(0.1, 10.0), lesson=8, **_FACTOR,
        means="Factor on the friction of every rigid shape, and of every pair that has its own.",
        too_low="Feet skid, and parts slide out of a grip.",
        too_high="Bodies topple where they would slide.",
    )  # fmt: skip
    armature: float | None = setting(
        None, unit="kg·m² or kg", within=(0.0, 1e6), word="auto", slider=(1e-4, 1.0), target="steelviz", read="model",
        needs="joints", lesson=33,
        means="Inertia of the rotor and gears on every axis of every joint. Auto leaves each joint its own.",
        too_low="Light links on stiff drives jitter.",
        too_high="Joints are slow to start and to stop.",
    )  # fmt: skip
