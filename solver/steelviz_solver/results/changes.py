"""What was done to some worlds between two steps: a reset, new joint positions, or an edit of the model."""

import functools
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from steelviz_solver.core.arrays import Array
from steelviz_solver.results.trajectory import Layout

_OF_BODIES = ("mass", "inertia", "center_of_mass", "gravity")
_OF_JOINTS = ("kp", "kd", "parent_frame")
_OF_MECHANISM = ("limits", "armature", "damping", "friction", "effort_limit", "velocity_limit")
_OF_SHAPES = {"shape_friction": "friction", "shape_pose": "pose"}
Parameters = Mapping[Any, Array]  # By the names above, by "closure_points", and by the keys of `Layout.randomized`.


def parameters_of(layout: Layout) -> dict[Any, Array]:
    """All of a layout that a reset or an edit can change. A closure that is switched off has NaN for its point."""
    assert layout.mechanism is not None
    assert layout.colliders is not None
    mechanism, colliders = layout.mechanism(), layout.colliders()
    return {
        **{name: getattr(layout, name) for name in _OF_BODIES},
        **{name: getattr(layout.joints, name) for name in _OF_JOINTS},
        **{name: getattr(mechanism, name) for name in _OF_MECHANISM},
        **{name: getattr(colliders, field) for name, field in _OF_SHAPES.items()},
        "closure_points": np.array([each.child_point for each in mechanism.closures]).reshape(-1, 3),
        **dict[Any, Array](layout.randomized),
    }


def with_parameters(layout: Layout, values: Parameters) -> Layout:
    """`values` has all of them."""
    assert layout.mechanism is not None
    assert layout.colliders is not None
    mechanism, colliders = layout.mechanism(), layout.colliders()
    points = zip(mechanism.closures, values["closure_points"], strict=True)
    closures = tuple(closure._replace(child_point=point) for closure, point in points)
    of_bodies, of_joints, of_mechanism = (
        dict[str, Any]((name, values[name]) for name in names) for names in (_OF_BODIES, _OF_JOINTS, _OF_MECHANISM)
    )
    of_shapes: dict[str, Any] = {field: values[name] for name, field in _OF_SHAPES.items()}
    return replace(
        layout,
        **of_bodies,
        joints=replace(layout.joints, **of_joints),
        mechanism=functools.cache(lambda: replace(mechanism, closures=closures, **of_mechanism)),
        colliders=functools.cache(lambda: replace(colliders, **of_shapes)),
        randomized={key: values[key] for key in layout.randomized},
    )


def differences(old: Parameters, new: Parameters) -> dict[Any, tuple[Array, Array]]:
    """For each that differs: where along its first axis, and the old values there."""
    found = {}
    for name, values in old.items():
        if values is not new[name]:
            differs = (values != new[name]) & ~(np.isnan(values) & np.isnan(new[name]))
            if differs.any():
                places = np.flatnonzero(differs.reshape(len(values), -1).any(axis=1))
                found[name] = (places, values[places])
    return found
