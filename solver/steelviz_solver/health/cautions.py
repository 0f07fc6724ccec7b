"""What can be said of a scene before it has run, besides its overlaps. None of this need go wrong."""

from collections.abc import Iterator

import numpy as np

from steelviz_solver.core.limits import NO_BOUND
from steelviz_solver.health.energy import dofs_of_joints
from steelviz_solver.health.evidence import Evidence, worst
from steelviz_solver.health.findings import length, rounded, speed
from steelviz_solver.health.symptoms.dropped_rows import needs
from steelviz_solver.settings.keys.capacities import NEWTON_FREE_BODY_ROWS

_EXTREME_MASS_RATIO = 50


def cautions_of(evidence: Evidence) -> list[str]:
    return [text for find in (_mass_ratio, _inertia, _size_and_speed, _limits_off) for text in find(evidence)]


def _mass_ratio(evidence: Evidence) -> Iterator[str]:
    contacts = evidence.contacts
    # A link presses with the mass of its whole robot, and one that is held by the world presses with none.
    mass = np.bincount(evidence.articulation, evidence.layout.mass * evidence.is_dynamic)[evidence.articulation]
    mass = np.append(np.where(evidence.is_mounted | (mass == 0), np.nan, mass), np.nan)
    if np.isnan(mass).all() or np.nanmax(mass) < _EXTREME_MASS_RATIO * np.nanmin(mass):
        return
    downward = (contacts.normals * evidence.layout.gravity[contacts.bodies.max(axis=1)]).sum(axis=-1)
    upper, lower = np.where(downward[:, None] > 0, contacts.bodies, contacts.bodies[:, ::-1]).T
    ratios = np.nan_to_num(mass[upper] / mass[lower]) * (np.abs(downward) > 0.5 * evidence.g[np.maximum(upper, lower)])
    if ratios.max(initial=0) >= _EXTREME_MASS_RATIO:
        heavy, light = (evidence.name_of(side[np.argmax(ratios)]) for side in (upper, lower))
        yield f"{heavy} rests on {light}, and is {rounded(ratios.max())} times as heavy. See lesson 23."


def _inertia(evidence: Evidence) -> Iterator[str]:
    layout = evidence.layout
    moments = np.linalg.eigvalsh(np.nan_to_num(layout.inertia)) * evidence.is_dynamic[:, None]
    gyration = np.sqrt(np.abs(moments[:, 2]) / np.maximum(layout.mass, 1e-30))
    for body in worst(gyration * evidence.has_shape / (3 * evidence.reach))[:3]:
        yield (
            f"{evidence.name_of(body)} turns as if its mass lay {length(gyration[body])} from its centre, though it "
            f"reaches only {length(evidence.reach[body])}. Its inertia is wrong, or Newton has raised it. See lesson 5."
        )


def _size_and_speed(evidence: Evidence) -> Iterator[str]:
    of, dt, thickness = evidence.geometry.of, evidence.dt, np.maximum(evidence.thickness, 1e-9)
    is_solid = evidence.is_dynamic & evidence.has_shape
    for body in worst(is_solid * evidence.g * dt**2 / (0.5 * thickness))[:1]:
        yield (
            f"{evidence.name_of(body)} is {length(thickness[body])} thick, and gravity moves it "
            f"{length(evidence.g[body] * dt**2)} in one step from rest. Lower dt. See lesson 28."
        )
    gaps = np.minimum(2 * of.gap[of.collides], evidence.settings.get("contact_gap_gate") or np.inf)
    if len(gaps) > 1 and np.isfinite(gaps).all():
        start = np.linalg.norm(evidence.path.twists[0, :, :3], axis=-1)
        for body in worst(is_solid * start * dt / (gaps.min() + thickness / 2))[:1]:
            yield (
                f"{evidence.name_of(body)} starts at {speed(start[body])}, or {length(start[body] * dt)} a step, and "
                f"contacts are sought only {length(gaps.min())} ahead. It may pass through things. See lesson 16."
            )


def _limits_off(evidence: Evidence) -> Iterator[str]:
    if evidence.mechanism and not evidence.settings.get("enable_joint_limits", True):
        owners, dofs, _ = dofs_of_joints(evidence)
        if count := len(set(owners[np.abs(evidence.mechanism.limits[dofs]).min(axis=1) < NO_BOUND])):
            yield f"{count} joint(s) declare limits, but enable_joint_limits is off. See lesson 32."


def capacity_notes(evidence: Evidence, asked: dict[str, object]) -> Iterator[str]:
    """What steelviz sized by itself, and a plain Newton program would have to set."""
    for key, needed in needs(evidence).items():
        is_beyond_default = {
            "free_body_constraint_max": needed > NEWTON_FREE_BODY_ROWS,
            "rigid_contact_max": False,  # Newton's own estimate is far above what steelviz starts from.
        }.get(key, evidence.settings.get(key) is not None)  # Steel sizes these, and steelviz sets them only if short.
        if is_beyond_default and asked.get(key) is None:
            yield (
                f"This scene needs {needed} rows, and would drop some at Newton's default capacity. In your own code, "
                f"pass {key}={evidence.settings[key]} to SolverSteel. See lesson 27."
            )
