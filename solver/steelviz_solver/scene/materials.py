"""Built-in materials. Densities are handbook figures; friction and restitution are rough, typical values."""

from steelviz_replay.errors import did_you_mean, shown
from steelviz_solver.errors import SceneError
from steelviz_solver.names import listed
from steelviz_solver.scene.contents import Contents
from steelviz_solver.scene.data import Material

# Density [kg/m³], friction, restitution.
BUILT_IN = {
    "default": (1000, 1.0, 0.0),
    "aluminium": (2700, 0.5, 0.2),
    "cardboard": (700, 0.5, 0.05),
    "ceramic": (2400, 0.5, 0.3),
    "concrete": (2400, 0.8, 0.1),
    "foam": (40, 0.9, 0.1),
    "glass": (2500, 0.4, 0.5),
    "ice": (917, 0.03, 0.1),
    "plastic": (1050, 0.35, 0.3),
    "ptfe": (2200, 0.05, 0.2),
    "rubber": (1100, 1.0, 0.8),
    "steel": (7850, 0.5, 0.4),
    "wood": (600, 0.45, 0.3),
}


def find_material(contents: Contents, name: object, subject: str) -> Material:
    """The scene's own material of that name, or else a built-in one."""
    if isinstance(name, str) and name in contents.materials:
        return contents.materials[name]
    values = BUILT_IN.get(str(name).lower().replace("aluminum", "aluminium"))
    if values is None:
        names = [*contents.materials, *BUILT_IN]
        raise SceneError(
            f"{subject}: there is no material {shown(name)}.{did_you_mean(name, names)} There are {listed(names)}."
        )
    return Material(density=values[0], friction=values[1], restitution=values[2])
