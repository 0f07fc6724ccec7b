"""Built-in materials. Densities are handbook figures; friction and restitution are rough, typical values."""

from steelviz_replay.errors import did_you_mean, shown
from steelviz_solver.core.errors import SceneError
from steelviz_solver.core.names import listed
from steelviz_solver.spec.contents import Contents
from steelviz_solver.spec.data import Material

# Density [kg/m³], friction, restitution.
BUILT_IN = {
    "default": (1000, 1.0, 0.0),
    "aluminium": (2700, 0.5, 0.2),
    "cardboard": (700, 0.5, 0.05),
    "ceramic": (2400, 0.5, 0.3),
    "concrete": (2400, 0.8, 0.1),
    "cotton": (300, 0.6, 0.0),
    "foam": (40, 0.9, 0.1),
    "glass": (2500, 0.4, 0.5),
    "ice": (917, 0.03, 0.1),
    "plastic": (1050, 0.35, 0.3),
    "ptfe": (2200, 0.05, 0.2),
    "rubber": (1100, 1.0, 0.8),
    "steel": (7850, 0.5, 0.4),
    "wood": (600, 0.45, 0.3),
}
# Young's modulus [Pa] and Poisson's ratio. Cotton's are those of a sheet that drapes as the woven fabric does.
ELASTICITY = {
    "default": (1e9, 0.3),
    "aluminium": (69e9, 0.33),
    "cardboard": (2e9, 0.3),
    "ceramic": (70e9, 0.2),
    "concrete": (30e9, 0.2),
    "cotton": (1e6, 0.3),
    "foam": (1e5, 0.3),
    "glass": (70e9, 0.22),
    "ice": (9e9, 0.33),
    "plastic": (2e9, 0.35),
    "ptfe": (0.5e9, 0.46),
    "rubber": (1e6, 0.45),
    "steel": (200e9, 0.3),
    "wood": (10e9, 0.35),
}


def find_material(contents: Contents, name: object, subject: str) -> Material:
    """The scene's own material of that name, or else a built-in one."""
    if isinstance(name, str) and name in contents.materials:
        return contents.materials[name]
    key = str(name).lower().replace("aluminum", "aluminium")
    if key not in BUILT_IN:
        names = [*contents.materials, *BUILT_IN]
        raise SceneError(
            f"{subject}: there is no material {shown(name)}.{did_you_mean(name, names)} There are {listed(names)}."
        )
    return Material(**dict(zip(Material.model_fields, (*BUILT_IN[key], *ELASTICITY[key]), strict=True)))
