"""The methods of `Scene` that add solids and materials."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal, Unpack

from numpy.typing import ArrayLike

from steelviz_replay.errors import shown
from steelviz_replay.files import PathLike
from steelviz_solver.core.errors import SceneError
from steelviz_solver.scene.base import SceneBase
from steelviz_solver.scene.containers import open_box, open_cylinder
from steelviz_solver.scene.keywords import Keywords, choices_of
from steelviz_solver.scene.materials import find_material
from steelviz_solver.scene.placing import place_body
from steelviz_solver.scene.soft_bodies import place_soft_body
from steelviz_solver.spec import kinds
from steelviz_solver.spec.data import ZERO, Body, Geom, GeomKind
from steelviz_solver.spec.kinds import subject_of

_GROUND_KEYWORDS = ("material", "friction", "restitution", "contact_gap")


class SolidMethods(SceneBase):
    """Each method returns the name that it was given. `pos` is the middle of the shape, and round shapes stand on z."""

    def add_ground(self, name: str = "ground", *, z: float = 0.0, **surface: Any) -> str:
        """An endless plane at height `z`. It takes `material`, `friction`, `restitution` and `contact_gap`."""
        subject = subject_of("Ground", name)
        choices_of(surface, subject, self._contents, _GROUND_KEYWORDS)
        place = {"pos": (0, 0, kinds.NUMBER.check(z, subject, "z")), "static": True}
        return self._add(Body(name=name, geoms=(Geom(kind="plane", size=ZERO),)), subject, surface | place)

    def add_box(
        self,
        name: str,
        size: ArrayLike | None = None,
        *,
        half_extents: ArrayLike | None = None,
        rigid: bool = True,
        **keywords: Unpack[Keywords],
    ) -> str:
        """A box with edges of `size`, or twice `half_extents`. With `rigid=False` it is a soft body."""
        subject = subject_of("Box", name)
        half = _halves(kinds.LENGTHS, subject, size=size, half_extents=half_extents)
        if not kinds.SWITCH.check(rigid, subject, "rigid"):
            return place_soft_body(self._contents, name, "box", [2 * each for each in half], keywords)
        return self._add_primitive(name, "box", half, subject, keywords)

    def add_sphere(self, name: str, radius: float, *, rigid: bool = True, **keywords: Unpack[Keywords]) -> str:
        """With `rigid=False` it is a soft body."""
        subject = subject_of("Sphere", name)
        radius = kinds.LENGTH.check(radius, subject, "radius")
        if not kinds.SWITCH.check(rigid, subject, "rigid"):
            return place_soft_body(self._contents, name, "sphere", [2 * radius] * 3, keywords)
        return self._add_primitive(name, "sphere", (radius, 0, 0), subject, keywords)

    def add_ellipsoid(self, name: str, radii: ArrayLike, **keywords: Unpack[Keywords]) -> str:
        subject = subject_of("Ellipsoid", name)
        return self._add_primitive(name, "ellipsoid", kinds.LENGTHS.check(radii, subject, "radii"), subject, keywords)

    def add_cylinder(
        self,
        name: str,
        radius: float,
        height: float | None = None,
        *,
        half_height: float | None = None,
        **keywords: Unpack[Keywords],
    ) -> str:
        return self._add_round(name, "cylinder", radius, height, half_height, keywords)

    def add_capsule(
        self,
        name: str,
        radius: float,
        height: float | None = None,
        *,
        half_height: float | None = None,
        **keywords: Unpack[Keywords],
    ) -> str:
        """`height` is that of the straight part, between the centres of the two caps."""
        return self._add_round(name, "capsule", radius, height, half_height, keywords)

    def add_cone(
        self,
        name: str,
        radius: float,
        height: float | None = None,
        *,
        half_height: float | None = None,
        **keywords: Unpack[Keywords],
    ) -> str:
        """Its point is up, and `pos` is halfway between base and point."""
        return self._add_round(name, "cone", radius, height, half_height, keywords)

    def add_open_box(
        self, name: str, size: ArrayLike, *, thickness: float = 0.005, **keywords: Unpack[Keywords]
    ) -> str:
        """A bin: a floor and four walls. `size` is measured outside."""
        subject = subject_of("Open box", name)
        return self._add(open_box(name, size, thickness, subject), subject, keywords)

    def add_open_cylinder(
        self,
        name: str,
        radius: float,
        height: float,
        *,
        thickness: float = 0.005,
        segments: int = 16,
        **keywords: Unpack[Keywords],
    ) -> str:
        """A cup: a round floor, and a wall of `segments` flat staves. `radius` and `height` are measured outside."""
        subject = subject_of("Open cylinder", name)
        return self._add(open_cylinder(name, radius, height, thickness, segments, subject), subject, keywords)

    def add_mesh(
        self,
        name: str,
        path: PathLike | None = None,
        *,
        vertices: ArrayLike | None = None,
        faces: ArrayLike | None = None,
        scale: float | Sequence[float] = 1.0,
        collision: Literal["convex", "decompose", "mesh", "sdf"] = "convex",
        **keywords: Unpack[Keywords],
    ) -> str:
        """A mesh from a file, such as an STL, or from `vertices` and triangular `faces`. `pos` is the mesh's origin.

        It collides as its convex hull, as convex parts from CoACD, triangle by triangle, or (on CUDA) as a
        signed distance field. Its mass is that of the mesh itself if that is closed, and else of its hull.
        """
        from steelviz_solver.scene.meshes import mesh_body, size_notes

        subject = subject_of("Mesh", name)
        choices = choices_of(keywords, subject, self._contents)  # Before the slow part.
        self._contents.require_unused(name)
        body = mesh_body(name, path, vertices, faces, scale, collision, subject, is_static=choices.motion == "static")
        place_body(self._contents, body, choices)
        self._contents.notes += size_notes(self._contents.bodies[name])
        return name

    def add_material(
        self,
        name: str,
        *,
        density: float | None = None,
        friction: float | None = None,
        restitution: float | None = None,
        youngs_modulus: float | None = None,
        poisson_ratio: float | None = None,
        like: str = "default",
    ) -> str:
        """A material for later objects: the material `like`, with the given values changed.

        Only rods, cloth and soft bodies have use for `youngs_modulus` [Pa] and `poisson_ratio`.
        """
        subject = subject_of("Material", name)
        if name in self._contents.materials:
            raise SceneError(f"The scene already has a material named {shown(name)}. Choose another name.")
        given = {"density": density, "friction": friction, "restitution": restitution}
        choices = choices_of(given, subject, self._contents)
        changes = choices.surface | ({"density": choices.density} if choices.density else {})
        if youngs_modulus is not None:
            changes["youngs_modulus"] = kinds.POSITIVE.check(youngs_modulus, subject, "youngs_modulus")
        if poisson_ratio is not None:
            changes["poisson_ratio"] = kinds.POISSON_RATIO.check(poisson_ratio, subject, "poisson_ratio")
        self._contents.materials[name] = find_material(self._contents, like, subject).but(**changes)
        return name

    def _add_round(
        self, name: str, kind: GeomKind, radius: float, height: float | None, half: float | None, keywords: Keywords
    ) -> str:
        subject = subject_of(kind.capitalize(), name)
        size = (
            kinds.LENGTH.check(radius, subject, "radius"),
            _halves(kinds.LENGTH, subject, height=height, half_height=half),
            0,
        )
        return self._add_primitive(name, kind, size, subject, keywords)

    def _add_primitive(self, name: str, kind: GeomKind, size: Any, subject: str, keywords: Keywords) -> str:
        return self._add(Body(name=name, geoms=(Geom(kind=kind, size=size),)), subject, keywords)

    def _add(self, body: Body, subject: str, keywords: Mapping[str, Any]) -> str:
        return place_body(self._contents, body, choices_of(keywords, subject, self._contents))


def _halves(kind: kinds.Kind, subject: str, **whole_then_half: Any) -> Any:
    (whole_key, whole), (half_key, half) = whole_then_half.items()
    if (whole is None) == (half is None):
        raise SceneError(f"{subject} needs either {whole_key} or {half_key}. Give one of them.")
    if whole is None:
        return kind.check(half, subject, half_key)
    checked = kind.check(whole, subject, whole_key)
    return tuple(length / 2 for length in checked) if isinstance(checked, tuple) else checked / 2
