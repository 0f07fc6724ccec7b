"""The code that gives a builder the run's values, wherever it has others."""

import itertools
from collections import Counter
from collections.abc import Callable
from typing import Any

import newton
import numpy as np

from steelviz_solver.core.limits import NO_BOUND
from steelviz_solver.core.rotations import rotate
from steelviz_solver.engines.steel.export.matching import Places, collides, is_mesh
from steelviz_solver.engines.steel.export.writer import Writer, literal, numbers, transform
from steelviz_solver.settings import Settings

_OF_DOFS = {
    "Drives.": ("target_ke", "target_kd", "target_q", "target_qd", "f", "effort_limit"),
    "Joints' limits, springs, damping, armature and friction.": (
        "limit_lower", "limit_upper", "velocity_limit", "stiffness", "rest_q", "damping", "armature", "friction",
    ),
    "Where the joints start.": ("q", "qd"),
}  # fmt: skip
_UNFILTER = (
    "builder.shape_collision_filter_pairs = [p for p in builder.shape_collision_filter_pairs if {*p} != {*pair}]"
)
_COORDINATES = {newton.JointType.FREE: 7, newton.JointType.DISTANCE: 7, newton.JointType.BALL: 4}
_BY_COORDINATE = {"q", "target_q", "rest_q"}
_IDLE_WITHOUT = {"target_q": "target_ke", "target_qd": "target_kd", "rest_q": "stiffness"}


def _vector(value: Any) -> str:
    return f"wp.vec3({numbers(value)})"


class Differences:
    def __init__(self, writer: Writer, ours: Any, places: Places) -> None:
        self._writer, self._ours, self._theirs, self._places = writer, ours, writer.builder, places

    def write(self) -> None:
        self._masses()
        self._frames()
        self._tethers()
        self._axes()
        self._per_body_settings()
        self._shapes()
        self._filters()
        self._hulls()

    def _set(
        self, name: str, own: int, other: int, place: Callable[[], str], spell: Callable[[Any], str] = literal
    ) -> None:
        wanted, present = (
            np.ravel(np.asarray(getattr(b, name)[at], dtype=float))
            for b, at in ((self._ours, own), (self._theirs, other))
        )
        if len(wanted) == 7 and wanted[3:] @ present[3:] < 0:  # Both signs of a quaternion are one turn.
            present = present * [1, 1, 1, -1, -1, -1, -1]
        are_absent = "limit" in name and min(abs(wanted[0]), abs(present[0])) >= NO_BOUND
        least = 0 if name in ("body_mass", "body_inertia") else 1e-7
        if not (are_absent or np.abs(wanted - present).max() <= 1e-5 * np.abs(present).max() + least):
            self._writer.run(f"builder.{name}[{place()}] = {spell(getattr(self._ours, name)[own])}")

    def _at(self, function: str, index: int, offset: int = 0) -> Callable[[], str]:
        return lambda: self._writer.named(function, index, offset)

    def _masses(self) -> None:
        self._writer.heading("Masses and inertias.")
        for own, other in self._places.bodies.items():
            self._set("body_mass", own, other, self._at("body", other), lambda mass: literal(float(mass)))
            if self._ours.body_mass[own]:
                self._set("body_com", own, other, self._at("body", other), _vector)
            self._set("body_inertia", own, other, self._at("body", other), lambda each: f"wp.mat33({numbers(each)})")

    def _frames(self) -> None:
        writer, ours, theirs = self._writer, self._ours, self._theirs
        writer.heading("Where bodies are, and how they are joined.")
        for own, other in self._places.joints.items():
            for name in ("joint_X_p", "joint_X_c"):
                self._set(name, own, other, self._at("joint", other), transform)
            size = _COORDINATES.get(ours.joint_type[own], 0)
            for name, function, count in (("q", "coordinate", size), ("qd", "dof", 6 * (size == 7))):
                wanted, present = (
                    getattr(each, f"joint_{name}")[getattr(each, f"joint_{name}_start")[at] :][:count]
                    for each, at in ((ours, own), (theirs, other))
                )
                if not np.allclose(wanted, present, atol=1e-6):
                    start = writer.named(function, other)
                    writer.run(f"builder.joint_{name}[{start} : {start} + {count}] = {literal(wanted)}")
            for axis in range(sum(ours.joint_dof_dim[own]) * (not size)):
                dofs = ours.joint_qd_start[own] + axis, theirs.joint_qd_start[other] + axis
                self._set("joint_axis", *dofs, self._at("dof", other, axis), _vector)

    def _tethers(self) -> None:
        writer, ours, theirs = self._writer, self._ours, self._theirs
        writer.heading("Tethers, each in the place of a free joint.")
        for own, other in self._places.joints.items():
            if ours.joint_type[own] == newton.JointType.DISTANCE:
                writer.run(f"builder.joint_type[{writer.named('joint', other)}] = newton.JointType.DISTANCE")
                for name in ("joint_limit_lower", "joint_limit_upper"):
                    self._set(name, ours.joint_qd_start[own], theirs.joint_qd_start[other], self._at("dof", other))

    def _axes(self) -> None:
        ours, theirs = self._ours, self._theirs
        owners = {
            ours.joint_qd_start[at] + axis: (at, axis)
            for at in range(ours.joint_count)
            for axis in range(sum(ours.joint_dof_dim[at]))
        }
        for heading, names in _OF_DOFS.items():
            self._writer.heading(heading)
            for name, (dof, (other, axis)) in itertools.product(names, self._places.axes.items()):
                joint, within = owners[dof]
                if name in _IDLE_WITHOUT and not getattr(ours, f"joint_{_IDLE_WITHOUT[name]}")[dof]:
                    continue
                if name not in _BY_COORDINATE:
                    self._set(f"joint_{name}", dof, theirs.joint_qd_start[other] + axis, self._at("dof", other, axis))
                elif ours.joint_type[joint] != newton.JointType.BALL:
                    places = ours.joint_q_start[joint] + within, theirs.joint_q_start[other] + axis
                    self._set(f"joint_{name}", *places, self._at("coordinate", other, axis))

    def _per_body_settings(self) -> None:
        """The commonest value for all, and then each other one, though it be Steel's default."""
        writer = self._writer
        writer.heading("Steel's settings for each body.")
        for key in Settings.per_body_keys():
            name = f"steel:rigid_body_{key}"
            own, attribute = self._ours.custom_attributes[name], self._theirs.custom_attributes[name]
            wanted = {other: own.values.get(body, own.default) for body, other in self._places.bodies.items()}
            values = f"builder.custom_attributes[{literal(name)}].values"
            for common, count in Counter(wanted.values()).most_common(1):
                if count > 1 and common != attribute.default:
                    writer.run(f"{values}.update(dict.fromkeys(range(builder.body_count), {literal(float(common))}))")
            for body, value in wanted.items():
                if np.float32(value) != np.float32((attribute.values or {}).get(body, attribute.default)):
                    writer.run(f"{values}[{writer.named('body', body)}] = {literal(float(value))}")

    def _shapes(self) -> None:
        writer, ours, theirs = self._writer, self._ours, self._theirs
        writer.heading("Shapes.")
        matched = {other: own for own, other in self._places.shapes.items()}
        gaps = Counter(ours.shape_gap[own] for own in matched.values()).most_common(1)
        if gaps and sum(theirs.shape_gap[other] != gaps[0][0] for other in matched) > max(1, len(matched) / 2):
            writer.run(f"builder.shape_gap = [{literal(float(gaps[0][0]))}] * builder.shape_count")
        for other in range(theirs.shape_count):
            if (wanted := other in matched and collides(ours, matched[other])) != collides(theirs, other):
                operation, name = "|= " if wanted else "&= ~", writer.named("shape", other)
                writer.run(f"builder.shape_flags[{name}] {operation}newton.ShapeFlags.COLLIDE_SHAPES")
        spellings: dict[str, Callable[[Any], str]] = {
            **dict.fromkeys(
                ("material_mu", "material_restitution", "gap", "margin"), lambda each: literal(float(each))
            ),
            "material_friction_mode": lambda mode: f"newton.ShapeFrictionMode.{newton.ShapeFrictionMode(mode).name}",
            "collision_group": literal,
            "scale": _vector,
            "transform": transform,
        }
        for (name, spell), (other, own) in itertools.product(spellings.items(), matched.items()):
            if not (name in ("scale", "transform") and is_mesh(ours, own)) and not self._is_same_solid(
                name, own, other
            ):
                self._set(f"shape_{name}", own, other, self._at("shape", other), spell)

    def _is_same_solid(self, name: str, own: int, other: int) -> bool:
        """A round shape is the same however it is turned about its axis, and whichever end is up."""
        kind, round_kinds = self._ours.shape_type[own], (newton.GeoType.CAPSULE, newton.GeoType.CYLINDER)
        if name != "transform" or kind not in (newton.GeoType.SPHERE, *round_kinds):
            return False
        poses = np.array(self._ours.shape_transform[own]), np.array(self._theirs.shape_transform[other])
        axes = [rotate(pose[3:], (0, 0, 1)) for pose in poses]
        is_aligned = kind not in round_kinds or np.linalg.norm(np.cross(axes[0], axes[1])) < 1e-5
        return bool(is_aligned and np.allclose(poses[0][:3], poses[1][:3], atol=1e-6))

    def _filters(self) -> None:
        writer, theirs, shapes = self._writer, self._theirs, self._places.shapes
        wanted = {
            frozenset((shapes[a], shapes[b]))
            for a, b in self._ours.shape_collision_filter_pairs
            if a in shapes and b in shapes
        }
        present = set(map(frozenset, theirs.shape_collision_filter_pairs))
        for heading, pairs, action in (
            ("Pairs of shapes that never collide.", wanted - present, "builder.add_shape_collision_filter_pair(*pair)"),
            ("Pairs that do collide, although Newton's importer keeps them apart.", present - wanted, _UNFILTER),
        ):
            writer.heading(heading)
            if rows := sorted(sorted(pair) for pair in pairs if len(pair) == 2 and self._could_meet(*pair)):
                lines = "".join(f"    ({', '.join(writer.named('shape', at) for at in pair)}),\n" for pair in rows)
                writer.write(f"for pair in [\n{lines}]:\n    {action}")

    def _could_meet(self, first: int, second: int) -> bool:
        theirs = self._theirs
        groups = theirs.shape_collision_group[first], theirs.shape_collision_group[second]
        groups_meet = 0 not in groups and (groups[0] == groups[1]) == (min(groups) > 0)
        are_apart = theirs.shape_body[first] != theirs.shape_body[second]
        return groups_meet and are_apart and collides(theirs, first) and collides(theirs, second)

    def _hulls(self) -> None:
        """Last, because a decomposition adds shapes."""
        ours, theirs = self._ours, self._theirs
        parts = Counter(
            other
            for own, other in self._places.shapes.items()
            if ours.shape_type[own] == newton.GeoType.CONVEX_MESH and theirs.shape_type[other] == newton.GeoType.MESH
        )
        self._writer.heading(
            "Meshes that collide as convex hulls. Newton makes its own, with at most 64 vertices each."
        )
        for method, is_split in (("convex_hull", False), ("coacd", True)):
            if shapes := [self._writer.named("shape", at) for at, count in parts.items() if (count > 1) == is_split]:
                lines = "".join(f"        {each},\n" for each in shapes)
                self._writer.write(
                    f'builder.approximate_meshes(\n    "{method}",\n    shape_indices=[\n{lines}    ],\n)'
                )
