"""What must be known of a scene's cloth, soft bodies and liquids before it is built."""

import math

from steelviz_replay.errors import shown
from steelviz_solver.core.errors import SceneError, SettingsError
from steelviz_solver.core.limits import MAX_SOFT_ITERATIONS
from steelviz_solver.core.names import listed
from steelviz_solver.core.notes import Note
from steelviz_solver.settings import Settings
from steelviz_solver.spec.accuracy import CLOTH, LIQUID, Effort
from steelviz_solver.spec.contents import Contents
from steelviz_solver.spec.deformable_data import Cloth, SoftBody
from steelviz_solver.spec.lattices import least_cell_of, point_count

_POINTS_A_BODY = 5  # Their record takes as much memory as a body's.
_FOR_EVERY_SOLVER = ("dt", "gravity", "sanity_check", "strict")
_CELLS_A_SUBSTEP, _ITERATIONS_A_CELL = 0.3, 5
# Seconds. In less, what gravity adds to a position a metre from the origin is lost in single precision.
_SHORTEST_SUBSTEP = 1 / 2400


def recorded_size(contents: Contents) -> int:
    """As a number of bodies."""
    spacing = LIQUID[contents.liquid_accuracy].spacing
    return sum(1 + point_count(each, spacing) // _POINTS_A_BODY for each in contents.deformables.values())


def effort_for(contents: Contents, dt: float) -> Effort:
    """Cloth and soft bodies share one solver, which works as hard as any of them needs."""
    efforts = [
        CLOTH[contents.cloth_accuracy] if isinstance(each, Cloth) else _soft_effort(each, dt)
        for each in contents.elastics()
    ]
    return Effort(*map(max, zip(*efforts, strict=True)))


def deformable_notes(contents: Contents) -> list[str]:
    elastics = contents.elastics()
    users = {
        "cloth": (contents.cloth_accuracy, any(isinstance(each, Cloth) for each in elastics)),
        "liquid": (contents.liquid_accuracy, bool(contents.liquids())),
    }
    return [
        f"{what}_accuracy has no effect, because the scene has no {what}."
        for what, (level, is_used) in users.items()
        if level != "default" and not is_used
    ]


def refuse_unrunnable(contents: Contents, settings: Settings, idle_notes: list[Note]) -> None:
    """Raise for what would pass through what, and for settings that would change nothing."""
    if not contents.deformables:
        return
    for body in contents.bodies.values():
        if any(geom.heights or geom.is_conveyor for geom in body.geoms):
            raise SceneError(
                f"{listed(contents.deformables)} cannot share a scene with {shown(body.name)}: the solvers of cloth, "
                "soft bodies and liquids are not run on terrain or conveyors. Use a static mesh or a kinematic body."
            )
    changed = [key for key, value in settings.explicit().items() if value != settings.declaration(key).default]
    steel_keys = [key for key in changed if key not in _FOR_EVERY_SOLVER]
    if steel_keys and not any(body.motion == "dynamic" for body in contents.bodies.values()):
        level = "cloth_accuracy" if contents.elastics() else "liquid_accuracy"
        raise SettingsError(
            f"Setting {steel_keys[0]!r} would have no effect: it is Steel's, and Steel moves nothing in this scene. "
            f"Leave it out. {listed(contents.deformables)} answer to dt, gravity and Scene({level}=...)."
        )
    for note in idle_notes:
        raise SettingsError(f"{note} Leave it out.")
    if contents.elastics():
        _refuse_for_elastics(contents, settings)


def _refuse_for_elastics(contents: Contents, settings: Settings) -> None:
    elastics = contents.elastics()
    effort_for(contents, settings.dt)
    if len({each.material.friction for each in elastics}) > 1:
        frictions = ", ".join(f"{shown(each.name)} has {each.material.friction:g}" for each in elastics)
        raise SceneError(
            f"SolverVBD has one friction for all cloth and soft bodies, and {frictions}. Give each the same friction=."
        )
    if settings.enable_sleeping:
        raise SettingsError(
            f"A sleeping body would not feel {shown(elastics[0].name)}. Leave enable_sleeping off in this scene."
        )
    supports = [each.name for each in elastics if isinstance(each, SoftBody) or each.pinned]
    roots = {contents.root_of(child) for child in contents.carrier}
    held = {*contents.carrier, *(joint.child for joint in contents.joints.values() if joint.parent is None)}
    for root in sorted(roots - held) if supports else ():
        if contents.bodies[root].motion == "dynamic":
            raise SceneError(
                f"{shown(root)} could fall through {shown(supports[0])}: rods and jointed bodies push cloth and soft "
                "bodies, but do not feel them. Clamp it, join it to the world, or make it one rigid body."
            )


def _soft_effort(body: SoftBody, dt: float) -> Effort:
    """A solve that has not converged loses momentum. It takes the square of the cells that sound crosses in it."""
    shear, first = body.material.lame
    cell = least_cell_of(body) / (math.sqrt(3) if body.shape == "sphere" else 1)  # A ball is a cube, pressed round.
    crossed = dt * math.sqrt((first + 2 * shear) / body.material.density) / cell
    substeps = 2 * max(1, round(min(crossed / _CELLS_A_SUBSTEP, dt / _SHORTEST_SUBSTEP) / 2))
    iterations = math.ceil(2 + _ITERATIONS_A_CELL * (crossed / substeps) ** 2)
    if substeps * iterations > MAX_SOFT_ITERATIONS:
        raise SceneError(
            f"Soft body {shown(body.name)} is so stiff for its size that a step takes {substeps * iterations:,} "
            f"iterations, past the limit of {MAX_SOFT_ITERATIONS:,}. Use a softer material, or a rigid body."
        )
    return Effort(substeps, iterations)
