"""What is wrong with a world's model, or sets it apart from the others. Each answer is a clause."""

import numpy as np

from steelviz_replay.errors import shown
from steelviz_solver.core.arrays import Array
from steelviz_solver.health.findings import rounded
from steelviz_solver.watching.checks import LOPSIDED
from steelviz_solver.watching.subject import Subject

ODD = 8.0  # Randomization seldom goes past a factor of three.
# The arrays that are compared with the usual: their words, and their units.
COMPARED = {
    "body_mass": ("mass", " kg"),
    "body_inertia": ("least moment of inertia", " kg·m²"),
    "joint_target_ke": ("kp", ""),
    "joint_target_kd": ("kd", ""),
    "joint_stiffness": ("spring stiffness", ""),
    "joint_armature": ("armature", ""),
    "joint_damping": ("damping", ""),
}


def least_moments(inertias: Array) -> Array:
    """NaN for an inertia that is not finite."""
    is_finite = np.isfinite(inertias).all(axis=(1, 2))
    return np.where(is_finite, np.linalg.eigvalsh(np.nan_to_num(inertias, posinf=0, neginf=0))[:, 0], np.nan)


def is_impossible(masses: Array, inertias: Array) -> Array:
    moments = np.diagonal(inertias, axis1=1, axis2=2)
    fits = (least_moments(inertias) >= -1e-9) & (
        moments.max(axis=1) <= LOPSIDED * (moments.sum(axis=1) - moments.max(axis=1))
    )
    return np.asarray(~(np.isfinite(masses) & (masses >= 0) & fits))


def impossible_body(subject: Subject) -> str | None:
    model, parts = subject.stretch.model, subject.parts
    masses = model["body_mass"]
    # A link may have no mass if it carries one that has, and then has none in any world.
    has_vanished = (masses == 0) & (subject.usual_model["body_mass"] > 0)
    for body in np.flatnonzero((is_impossible(masses, model["body_inertia"]) | has_vanished) & parts.is_movable)[:1]:
        is_mass = not 0 < masses[body] < np.inf
        moments = ", ".join(f"{each:.3g}" for each in model["body_inertia"][body].diagonal())
        what = (
            f"a mass of {masses[body]:.3g} kg" if is_mass else f"an impossible inertia, with moments of {moments} kg·m²"
        )
        return f"{shown(parts.bodies[body])} has {what}"
    for name in ("joint_target_ke", "joint_target_kd", "joint_stiffness", "joint_armature", "joint_damping"):
        values = model.get(name, np.zeros(0))
        for dof in np.flatnonzero(~(np.isfinite(values) & (values >= 0)))[:1]:
            return f"the {COMPARED[name][0]} of {shown(parts.axes[dof])} is {values[dof]:.3g}"
    return None


def odd_value(subject: Subject) -> str | None:
    """The value that is furthest from the usual, if any is far."""
    found, parts = [], subject.parts
    for name, usual in subject.usual_model.items():
        own = subject.stretch.model[name]
        own, usual = (least_moments(own), least_moments(usual)) if name == "body_inertia" else (own, usual)
        is_body = name.startswith("body")
        counts = (usual > 0) & (parts.is_movable if is_body else True)
        factors = np.where(counts, np.maximum(own / usual, usual / np.where(own > 0, own, usual / (2 * ODD))), 1)
        if factors.max(initial=1) >= ODD:
            at, (words, unit) = int(factors.argmax()), COMPARED[name]
            others = "most worlds have" if subject.is_usual_among_worlds else "it began with"
            text = f"the {words} of {shown((parts.bodies if is_body else parts.axes)[at])} is {rounded(own[at])}{unit}"
            # An inertia that was scaled with its mass is told as that mass.
            found.append(
                (
                    factors[at] * (1.5 if name == "body_mass" else 1),
                    f"{text}, where {others} {rounded(usual[at])}{unit}",
                )
            )
    return max(found)[1] if found else None


def stiff_spring(subject: Subject) -> str | None:
    """A joint's own spring is explicit, and so unstable if it turns the joint round at each step."""
    stretch = subject.stretch
    if "joint_stiffness" not in stretch.model:
        return None
    first, last = max(stretch.undisturbed_from, stretch.fault_step - 2), stretch.fault_step + 1
    places = subject.parts.coordinate_of
    stretches = subject.along_axes("joint_q")[first:last] - stretch.model["joint_rest_q"][places]
    # (ω dt)², from the kick that each stretch of the spring gave. The step is stable up to 4.
    squares = -np.diff(stretch.fields["joint_qd"][first : last + 1], axis=0) * stretch.dts[first:last, None] / stretches
    sprung = (stretch.model["joint_stiffness"] > 0) & (squares > 3.5).all(axis=0)
    if not sprung.any():
        return None
    dof = int(np.where(sprung, np.abs(stretches[-1]), 0).argmax())
    return (
        f"the spring of {shown(subject.parts.axes[dof])}, with a joint_stiffness of "
        f"{rounded(stretch.model['joint_stiffness'][dof])}, is too stiff for a step of {1000 * stretch.dts[-1]:.3g} ms"
    )
