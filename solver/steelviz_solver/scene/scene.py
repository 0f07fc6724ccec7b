"""The `Scene` that users build."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from steelviz_replay.errors import did_you_mean, shown
from steelviz_solver.errors import SceneError, SettingsError
from steelviz_solver.scene.objects import Box, Ground, SceneObject
from steelviz_solver.settings import Settings
from steelviz_solver.settings.declaration import Feature

MAX_OBJECTS = 100_000


class Scene:
    """Named objects in SI units, with z up.

    `settings` are the scene's own: they hold unless `simulate` is given others.
    """

    def __init__(self, settings: Settings | Mapping[str, Any] | None = None) -> None:
        self.settings = settings if isinstance(settings, Settings) else Settings.layered(settings or {})
        self._objects: dict[str, SceneObject] = {}

    def add_ground(
        self, name: str = "ground", *, z: float = 0.0, friction: float = 1.0, restitution: float = 0.0
    ) -> str:
        """Add an endless plane at height `z`, and return its name."""
        return self._add(Ground.checked(name=name, z=z, friction=friction, restitution=restitution))

    def add_box(
        self,
        name: str,
        size: Sequence[float],
        *,
        pos: Sequence[float] = (0.0, 0.0, 0.0),
        quat_xyzw: Sequence[float] = (0.0, 0.0, 0.0, 1.0),
        velocity: Sequence[float] = (0.0, 0.0, 0.0),
        spin: Sequence[float] = (0.0, 0.0, 0.0),
        mass: float | None = None,
        density: float | None = None,
        friction: float = 1.0,
        restitution: float = 0.0,
        **per_body: float | str,
    ) -> str:
        """Add a free box with edges of `size` [m] and its centre at `pos`, and return its name.

        Give `mass` [kg] or `density` [kg/m³, default 1000]. `velocity` [m/s] and `spin` [rad/s] are in the
        world's frame. Other keywords override a per-body setting, such as `max_depenetration_velocity`.
        """
        if mass is not None and density is not None:
            raise SceneError(f"Box {shown(name)} has both a mass and a density. Give one of them.")
        box = Box.checked(
            name=name,
            size=size,
            pos=pos,
            quat_xyzw=quat_xyzw,
            velocity=velocity,
            spin=spin,
            mass=mass,
            density=1000.0 if mass is None and density is None else density,
            friction=friction,
            restitution=restitution,
            overrides=_checked_overrides(name, per_body),
        )
        return self._add(box)

    def _add(self, item: SceneObject) -> str:
        if item.name in self._objects:
            raise SceneError(f"The scene already has an object named {shown(item.name)}. Choose another name.")
        if len(self._objects) >= MAX_OBJECTS:
            raise SceneError(f"A scene holds at most {MAX_OBJECTS:,} objects.")
        self._objects[item.name] = item
        return item.name

    def __repr__(self) -> str:
        return f"<Scene of {shown(list(self._objects))}>"


def objects_of(scene: Scene) -> list[SceneObject]:
    """Everything in the scene, in the order in which it was added."""
    return list(scene._objects.values())


def boxes_of(scene: Scene) -> list[Box]:
    return [item for item in objects_of(scene) if isinstance(item, Box)]


def diagonal_of(scene: Scene) -> float:
    """The diagonal [m] of the box around the scene at the start. Planes have no extent, and do not count."""
    corners = np.concatenate([box.corners() for box in boxes_of(scene)])
    return float(np.linalg.norm(np.ptp(corners, axis=0)))


def features_of(scene: Scene, settings: Settings) -> set[Feature]:
    """What the scene has, of the things that some settings need."""
    features: set[Feature] = set()
    if any(item.restitution > 0 for item in objects_of(scene)):
        features.add("restitution")
    if any(
        box.overrides.get(key, getattr(settings, key)) < math.inf
        for box in boxes_of(scene)
        for key in ("max_linear_velocity", "max_angular_velocity")
    ):
        features.add("speed limits")
    return features


def _checked_overrides(name: str, values: Mapping[str, Any]) -> dict[str, float]:
    for key in values:
        if key not in Settings.per_body_keys():
            hint = did_you_mean(key, [*Settings.per_body_keys(), *Box.model_fields])
            raise SceneError(
                f"Box {shown(name)} has no keyword {shown(key)}.{hint} "
                f"The settings that one body can override are {', '.join(Settings.per_body_keys())}."
            )
    try:
        return Settings(**values).explicit() if values else {}
    except SettingsError as error:
        raise SettingsError(f"Box {shown(name)}: {error}") from None
