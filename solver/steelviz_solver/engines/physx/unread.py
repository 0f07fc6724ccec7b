"""The fields of Isaac Lab's PhysX configs that no rule reads."""

from typing import Any

from steelviz_solver.translation.shared_rules import NO_CCD

_OWN_SOLVER = (Ellipsis, "It tunes PhysX's own solver, and Steel has no such option.")
FROM_THE_SCENE = "It describes the asset, which comes from the scene that you run."
# How the keys of a configuration start that are not physics.
NOT_PHYSICS = (
    *("_", "func", "class_type", "launcher_type", "gpu_", "bvh_", "debug_", "use_cuda_graph", "load_visual_shapes"),
    *("enable_scene_query_support", "cooked_collider_cache_dir", "requires_grad", "device", "render_", "use_fabric"),
)

# Each has the value under which Steel does the same, and why any other is lost. `...` marks one that is part of how
# PhysX works, and that says nothing of the task.
UNREAD: dict[str, tuple[Any, str]] = {
    **dict.fromkeys(
        (
            *("solver_type", "solve_articulation_contact_last", "enable_external_forces_every_iteration"),
            *("friction_offset_threshold", "friction_correlation_distance", "enable_enhanced_determinism"),
            *("enable_stabilization", "stabilization_threshold", "retain_accelerations", "max_contact_impulse"),
            "deterministic",
        ),
        _OWN_SOLVER,
    ),
    "enable_ccd": (False, NO_CCD),
    "enable_gyroscopic_forces": (True, "Steel always has gyroscopic forces."),
    **dict.fromkeys(("torsional_patch_radius", "min_torsional_patch_radius"), (0, "A scene has no torsion radii.")),
    **dict.fromkeys(("rigid_body_enabled", "collision_enabled", "articulation_enabled"), (True, FROM_THE_SCENE)),
    **dict.fromkeys(("kinematic_enabled", "fix_root_link"), (False, FROM_THE_SCENE)),
}
