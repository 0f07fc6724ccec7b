"""What cloth, soft bodies and liquids can be, and be with. The `add_*` methods and the file reader share these."""

from steelviz_replay.errors import shown
from steelviz_solver.core.errors import SceneError
from steelviz_solver.core.limits import MAX_ELASTIC_POINTS, MAX_PARTICLES, MAX_SOFT_MODULUS
from steelviz_solver.spec.accuracy import LIQUID
from steelviz_solver.spec.contents import Contents
from steelviz_solver.spec.deformable_data import Cloth, Deformable, Liquid, Pour, SoftBody
from steelviz_solver.spec.lattices import least_cell_of, point_count, volume_of

_LEAST_PARTICLES = 27  # One cell of the grid.


def add_deformable(contents: Contents, thing: Deformable) -> str:
    contents.require_unused(thing.name)
    if problem := _problem_with_company(contents, thing) or _problem_with(contents, thing):
        raise SceneError(f"{thing.kind.capitalize()} {shown(thing.name)}: {problem}")
    contents.deformables[thing.name] = thing
    return thing.name


def _problem_with_company(contents: Contents, thing: Deformable) -> str | None:
    if contents.worlds > 1:
        return f"only rigid bodies and rods run in several worlds, and the scene has {contents.worlds}. Use worlds=1."
    for other in contents.deformables.values():
        if isinstance(thing, Liquid | Pour) != isinstance(other, Liquid | Pour):
            return (
                f"it would pass through the {other.kind} {shown(other.name)}, because liquid meets only rigid bodies "
                "and rods. Put the two in separate scenes."
            )
        if any(isinstance(each, Cloth) and not each.self_contact for each in (thing, other)):
            return (
                f"it would pass through the {other.kind} {shown(other.name)}, because self-contact is also what keeps "
                "two such things apart. Leave self_contact=True."
            )
    return None


def _problem_with(contents: Contents, thing: Deformable) -> str | None:
    spacing = LIQUID[contents.liquid_accuracy].spacing
    total = sum(point_count(each, spacing) for each in (thing, *contents.deformables.values()))
    if isinstance(thing, Cloth | SoftBody):
        if (modulus := thing.material.youngs_modulus) > MAX_SOFT_MODULUS:
            return (
                f"its material's Young's modulus of {modulus:g} Pa is past the limit of {MAX_SOFT_MODULUS:g}. "
                'Use a soft one, such as "cotton", "foam" or "rubber", or a rigid body.'
            )
        if isinstance(thing, Cloth) and thing.thickness > (cell := least_cell_of(thing)):
            return f"it is thicker than its cells of {cell:.3g} m are wide. Lower its thickness or its resolution."
        if total > MAX_ELASTIC_POINTS:
            return f"{total:,} vertices are past the limit of {MAX_ELASTIC_POINTS:,}. Lower the resolution."
        return None
    if total > MAX_PARTICLES:
        return (
            f"its {1000 * volume_of(thing):g} litres bring the scene to {total:,} particles, past the limit of "
            f"{MAX_PARTICLES:,}. Use less liquid; volumes are in m³, so 200 ml is 2e-4."
        )
    if point_count(thing, spacing) < _LEAST_PARTICLES or (isinstance(thing, Liquid) and min(thing.size) < spacing):
        finer = ', or Scene(liquid_accuracy="super")' * (contents.liquid_accuracy == "default")
        return f"it is too small or too thin for particles that are {1000 * spacing:.2g} mm apart. Use more{finer}."
    return None
