"""Newton's collision pipeline and solver: one pair for each shard of the model, which the stepper sees as one."""

import math
from collections.abc import Sequence
from typing import Any

import newton
import warp as wp

from steelviz_solver.engines.steel import kernels
from steelviz_solver.engines.steel.cuda import largest_capacities
from steelviz_solver.engines.steel.shards import Shard
from steelviz_solver.settings import Settings
from steelviz_solver.settings.to_newton import PAIRS_A_CONTACT, pipeline_arguments, solver_arguments


class ShardPhysics:
    """Attributes:
    peaks: The most pairs of shapes, and of triangles, that a collision pass has had to look at.
    pair_room: How many of each it can.
    """

    def __init__(self, shard: Shard, settings: Settings, *, has_joints: bool, is_crowded: bool) -> None:
        self.shard, model, self._is_crowded = shard, shard.model, is_crowded
        assert settings.rigid_contact_max is not None
        room = math.ceil(settings.rigid_contact_max * len(shard.worlds) / shard.all_worlds)
        self._settings = settings if shard.is_whole else settings.replace(rigid_contact_max=room)
        self.pipeline = self.new_pipeline()
        self.contacts, self.peaks = self.pipeline.contacts(), wp.zeros(2, dtype=int)
        self.pair_room = self.pipeline.shape_pairs_max, self.pipeline.narrow_phase.max_triangle_pairs
        # Overflow is found through the watermarks and told by us, so Newton's kernels need not print it.
        arguments = solver_arguments(settings) | {"row_watermark": True, "warn_constraint_overflow": False}
        if not model.device.is_cuda:
            arguments.pop("enable_joint_friction", None)
        self.solver = newton.solvers.SolverSteel(model, **_with_warp_enums(arguments))
        wanted = {"contact_f": True, "body_awake": settings.enable_sleeping, "body_parent_f": has_joints}
        self.observed = self.solver.observables({kind for kind in wanted if wanted[kind]}, contacts=self.contacts)

    def new_pipeline(self) -> Any:
        return new_pipeline(self.shard.model, self._settings, is_crowded=self._is_crowded)

    def collide(self, state: Any) -> None:
        self.pipeline.collide(state, self.contacts)
        # Newton drops the pairs that it has no room for, and only prints that.
        counts = self.pipeline.broad_phase_pair_count, self.pipeline.narrow_phase.triangle_pairs_count
        for place, count in enumerate(counts):
            if count is not None and (place or self._is_crowded):
                wp.launch(kernels.keep_peak, dim=1, inputs=[count, place], outputs=[self.peaks])

    def watermarks(self) -> dict[str, int]:
        marks: dict[str, int] = self.solver.constraint_row_watermarks()
        pairs, triangles = self.peaks.numpy().tolist()
        if pairs > self.pair_room[0]:  # Their room follows that for contacts.
            marks["contact_high_water"] = max(marks["contact_high_water"], math.ceil(pairs / PAIRS_A_CONTACT))
        return marks | ({"dropped_triangles": triangles - room} if triangles > (room := self.pair_room[1]) else {})


class Physics:
    def __init__(self, shards: Sequence[Shard], settings: Settings, *, has_joints: bool, is_crowded: bool) -> None:
        self.parts = [ShardPhysics(each, settings, has_joints=has_joints, is_crowded=is_crowded) for each in shards]
        self.largest = largest_capacities(shards[0].model) if shards[0].model.device.is_cuda else {}

    @property
    def contact_room(self) -> int:
        return sum(each.contacts.rigid_contact_max for each in self.parts)

    def notify_model_changed(self, flags: int, world_mask: Any = None) -> None:
        for each in self.parts:
            each.solver.notify_model_changed(flags, world_mask=each.shard.mask(world_mask))

    def notify_state_changed(self, state: Any) -> None:
        for each in self.parts:
            each.solver.notify_state_changed(each.shard.view(state))

    def reset(self, state: Any, world_mask: Any = None) -> None:
        for each in self.parts:
            each.solver.reset(each.shard.view(state), world_mask=each.shard.mask(world_mask))

    def reset_contact_matching(self, world_mask: Any = None) -> None:
        for each in self.parts:
            each.pipeline.reset_contact_matching(each.shard.mask(world_mask))

    def check_constraint_capacity(self) -> None:
        for each in self.parts:
            each.solver.check_constraint_capacity()

    def watermarks(self) -> dict[str, int]:
        """As one solver of all worlds would have them. The shards' contacts may have peaked at different times."""
        by_shard, marks = [each.watermarks() for each in self.parts], {}
        for key in dict.fromkeys(key for each in by_shard for key in each):
            is_total = key.endswith("world_steps") or key == "contact_high_water"
            marks[key] = (sum if is_total else max)([each.get(key, 0) for each in by_shard])
        for part, own in zip(self.parts, by_shard, strict=True):
            if (need := own["contact_high_water"]) >= (room := part.contacts.rigid_contact_max):
                # All shards have the same share of the room, so the fullest sets it.
                marks["contact_high_water"] = max(marks["contact_high_water"], -(-need * self.contact_room // room))
        return marks


def new_pipeline(model: Any, settings: Settings, *, is_crowded: bool) -> Any:
    arguments = _with_warp_enums(pipeline_arguments(settings, is_crowded=is_crowded))
    return newton.CollisionPipeline(model, verify_buffers=False, include_static_kinematic_pairs=False, **arguments)


def _with_warp_enums(arguments: dict[str, Any]) -> dict[str, Any]:
    mode = arguments.get("deterministic")
    return arguments | {"deterministic": wp.DeterministicMode[mode.upper()]} if mode else arguments
