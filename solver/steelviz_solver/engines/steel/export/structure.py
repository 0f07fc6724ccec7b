"""The code that makes a scene's bodies, shapes and joints: an import call for a robot, and plain calls for the rest."""

from collections.abc import Mapping
from typing import Any

import newton
import numpy as np

from steelviz_replay.errors import shown
from steelviz_solver.core.names import listed
from steelviz_solver.core.rotations import IDENTITY_POSE
from steelviz_solver.engines.steel.export import matching
from steelviz_solver.engines.steel.export.matching import Places
from steelviz_solver.engines.steel.export.surfaces import is_written_out, write_source
from steelviz_solver.engines.steel.export.writer import Writer, call, literal, numbers, transform
from steelviz_solver.engines.steel.model import BuiltWorld
from steelviz_solver.spec.articulations import articulations_of
from steelviz_solver.spec.contents import Contents, Source

_WHOLE = "scene.to_builder() has it as it was run."


class NotImportedError(Exception):
    """Its arguments are a robot, and why it must be written out. The writer's builder is then of no more use."""


class Structure:
    def __init__(self, writer: Writer, contents: Contents, world: BuiltWorld, unimported: Mapping[str, str]) -> None:
        self._unimported = unimported
        self._writer, self._contents, self._world, self._ours = writer, contents, world, world.builder
        self.places = Places()

    def write(self) -> None:
        """In the scene's order, on which that of the contacts depends."""
        contents, done = self._contents, set[str]()
        waiting = {name: robot for robot in contents.sources for name in contents.groups.get(robot, ())}
        mechanisms = {name: members for members in articulations_of(contents) for name in members}
        for name in contents.bodies:
            if robot := waiting.get(name):
                waiting = {part: owner for part, owner in waiting.items() if owner != robot}
                done |= set(contents.groups[robot] if self._import(robot, contents.sources[robot]) else ())
            if name not in done:
                members = mechanisms.get(name, [name])
                own = [each for each in members if each not in done and each not in waiting]
                self._write_out(own, is_whole=own == members)
                done |= set(own)
        self._tie()

    def _import(self, robot: str, source: Source) -> bool:
        writer, names = self._writer, self._contents.groups[robot]
        writer.heading(f"Your own import of {shown(robot)}.")
        if robot in self._unimported:
            writer.comment(f"Newton's add_{source.format} {self._unimported[robot]}, so it is written out below.")
            return False
        before = writer.builder.body_count, writer.builder.shape_count, writer.builder.articulation_count
        try:
            writer.run(call(f"builder.add_{source.format}", [literal(str(source.file)), *self._options(names, source)]))
        except Exception as error:  # The importers raise whatever a file leads them into.
            raise NotImportedError(robot, f"fails on its file ({type(error).__name__}: {str(error)[:200]})") from None
        mechanisms = sum(members[0] in names for members in articulations_of(self._contents))
        has_meshes = any(geom.mesh and geom.collides for name in names for geom in self._contents.bodies[name].geoms)
        if writer.builder.articulation_count - before[2] > mechanisms and not has_meshes:
            raise NotImportedError(robot, "makes several articulations of what its equalities tie into one")
        theirs = writer.builder
        bodies, shapes = range(before[0], theirs.body_count), range(before[1], theirs.shape_count)
        matching.match_bodies(self._world, names, theirs, bodies, self.places)
        unlike = matching.match_joints(self._contents, self._world, names, theirs, self.places)
        matching.match_shapes(self._contents, self._world, names, theirs, shapes, self.places)
        where = self._world.where
        lacking = [name for name in names if name in where.bodies and where.bodies[name] not in self.places.bodies]
        if unlike or lacking:
            writer.comment(
                f"Newton's importer lacks {listed(unlike + lacking)}, or joins them otherwise than the run did, so "
                f"the robot may move differently. {_WHOLE}"
            )
        for name in (name for name in names if name not in lacking):
            self._add_shapes(name)
        return True

    def _options(self, names: list[str], source: Source) -> list[str]:
        options = dict(source.newton_options)
        spelt = {} if source.frame == IDENTITY_POSE else {"xform": transform(source.frame)}
        where, carriers = self._world.where, [self._contents.carrier.get(name) for name in names]
        for joint in (each for each in carriers if each and each.parent not in names):
            if (parent := self.places.bodies.get(where.bodies.get(joint.parent or "", -1))) is not None:
                spelt, options["floating"] = {"parent_body": self._writer.named("body", parent)}, False
        return [
            f"{key}={text}" for key, text in (spelt | {key: literal(each) for key, each in options.items()}).items()
        ]

    def _write_out(self, names: list[str], *, is_whole: bool) -> None:
        writer, ours, where = self._writer, self._ours, self._world.where
        writer.heading(f"{shown(names[0])}{' and what it carries' * (len(names) > 1)}.")
        if not is_whole:
            writer.comment(f"Code cannot add {listed(names)} to an articulation that was imported. {_WHOLE}")
            return
        for name in names:
            if (body := where.bodies.get(name)) is not None:
                kinematic = ["is_kinematic=True"] * (self._contents.bodies[name].motion == "kinematic")
                writer.run(
                    call(
                        "builder.add_link",
                        [f"xform={transform(ours.body_q[body])}", *kinematic, f"label={literal(name)}"],
                    )
                )
                self.places.bodies[body] = writer.builder.body_count - 1
            self._add_shapes(name)
        if names[0] in where.bodies:
            for name in names:
                carrier = self._contents.carrier.get(name)
                self._add_joint(where.joints[carrier.name] if carrier else where.root_joint(name))
            writer.run(
                f"builder.add_articulation(list(range(builder.joint_count - {len(names)}, builder.joint_count)))"
            )

    def _add_shapes(self, name: str) -> None:
        """Those that the builder lacks."""
        writer, ours, body = self._writer, self._ours, self._contents.bodies[name]
        link = self._world.where.bodies.get(name)
        for place, (shape, geom) in enumerate(zip(self._world.where.shapes[name], body.geoms, strict=True)):
            if shape in self.places.shapes or not (geom.collides or geom.density):
                continue
            if (geom.mesh or geom.heights) and not is_written_out(geom):
                writer.comment(
                    f"A {'mesh' if geom.mesh else 'height field'} of {shown(name)} is too long for code. {_WHOLE}"
                )
                continue
            source = [f"src={write_source(writer, geom, shape)}"] if is_written_out(geom) else []
            arguments = [
                f"body={-1 if link is None else writer.named('body', self.places.bodies[link])}",
                f"type=newton.GeoType.{newton.GeoType(ours.shape_type[shape]).name}",
                f"xform={transform(ours.shape_transform[shape])}",
                f"scale=wp.vec3({numbers(ours.shape_scale[shape])})",
                *source,
                f"cfg=newton.ModelBuilder.ShapeConfig(density={literal(geom.density)})",
                *["is_static=True"] * (link is None),
                f"label={literal(name if len(body.geoms) == 1 else f'{name}/{geom.name or place}')}",
            ]
            writer.run(call("builder.add_shape", arguments))
            self.places.shapes[shape] = writer.builder.shape_count - 1

    def _add_joint(self, joint: int) -> None:
        writer, ours = self._writer, self._ours
        parent, child = (
            "-1" if body < 0 else writer.named("body", self.places.bodies[body])
            for body in (ours.joint_parent[joint], ours.joint_child[joint])
        )
        kind, (linear, angular), start = (
            newton.JointType(ours.joint_type[joint]),
            ours.joint_dof_dim[joint],
            ours.joint_qd_start[joint],
        )
        axes = [
            f"newton.ModelBuilder.JointDofConfig(axis=wp.vec3({numbers(each)}))"
            for each in ours.joint_axis[start : start + linear + angular]
        ]
        arguments = [
            f"newton.JointType.{kind.name}",
            parent,
            child,
            *(
                f"{key}_axes=[{', '.join(own)}]"
                for key, own in (("linear", axes[:linear]), ("angular", axes[linear:]))
                if own
            ),
            f"parent_xform={transform(ours.joint_X_p[joint])}",
            f"child_xform={transform(ours.joint_X_c[joint])}",
            "collision_filter_parent=False",
            f"label={literal(ours.joint_label[joint])}",
        ]
        if kind in (newton.JointType.FREE, newton.JointType.DISTANCE):
            writer.run(
                f"builder.add_joint_free({child}, label={literal(f'{ours.body_label[ours.joint_child[joint]]}_free')})"
            )
        else:
            writer.run(call("builder.add_joint", arguments))
            self.places.axes |= {start + axis: (writer.builder.joint_count - 1, axis) for axis in range(len(axes))}
        self.places.joints[joint] = writer.builder.joint_count - 1

    def _tie(self) -> None:
        writer, ours, places, where = self._writer, self._ours, self.places, self._world.where
        writer.heading("Loop closures and mimic joints.")
        for name in (joint.name for joint in self._contents.joints.values() if joint.closes_loop):
            ends = [ours.joint_parent[where.joints[name]], ours.joint_child[where.joints[name]]]
            if not self._can_tie(ends):
                writer.comment(f"Newton's importer puts the ends of {shown(name)} in two articulations. {_WHOLE}")
            elif not self._is_tied(ends):
                self._add_joint(where.joints[name])
        for mimic in self._contents.mimics.values():
            own = [where.joints[name] for name in (mimic.follower, mimic.leader)]
            if not (all(at in places.joints for at in own) and self._can_tie([ours.joint_child[at] for at in own])):
                writer.comment(
                    f"Newton's importer puts the joints of {shown(mimic.name)} in two articulations. {_WHOLE}"
                )
                continue
            (follower, leader), theirs = (places.joints[at] for at in own), writer.builder
            coefficients = (mimic.offset, mimic.ratio)
            if theirs.joint_mimic_joint[follower] != leader or not np.allclose(
                theirs.joint_mimic_coeffs[follower], coefficients
            ):
                joints = [writer.named("joint", at) for at in (follower, leader)]
                writer.run(call("builder.set_joint_mimic", [*joints, f"coeffs=({numbers(coefficients)})"]))

    def _can_tie(self, bodies: list[int]) -> bool:
        theirs: Any = self._writer.builder
        if not all(body < 0 or body in self.places.bodies for body in bodies):
            return False
        dynamic = [
            self.places.bodies[at]
            for at in bodies
            if at >= 0 and not self._ours.body_flags[at] & newton.BodyFlags.KINEMATIC
        ]
        return len({theirs.joint_articulation[theirs.joint_child.index(body)] for body in dynamic}) < 2

    def _is_tied(self, bodies: list[int]) -> bool:
        """Whether the importer has made this closure already, as it does a USD's."""
        theirs, ends = self._writer.builder, {self.places.bodies.get(body, -1) for body in bodies}
        ours = set(self.places.joints.values())
        loops = [at for at in range(theirs.joint_count) if theirs.joint_articulation[at] < 0 and at not in ours]
        return any({theirs.joint_parent[at], theirs.joint_child[at]} == ends for at in loops)
