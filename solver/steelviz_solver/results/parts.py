"""Finding a model's shapes and sites by name."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

import numpy as np

from steelviz_replay.errors import did_you_mean, shown
from steelviz_solver.core.arrays import Array
from steelviz_solver.core.errors import SceneError
from steelviz_solver.core.names import ending_in, fits, listed
from steelviz_solver.core.rotations import IDENTITY_POSE, relative
from steelviz_solver.spec.contents import Contents
from steelviz_solver.spec.data import Body, GeomReference, Site
from steelviz_solver.spec.measures import shape_bounds, unscaled_points


@dataclass(frozen=True)
class PlacedSite:
    body: str
    pose: Sequence[float]
    shape: int | None = None  # The collider that it marks.


@dataclass(frozen=True)
class Parts:
    """The shapes are numbered within one world. The model has `copies` of them, one after another."""

    owners: list[str]  # For each shape: its body's name, whether that moves or not,
    names: list[str | None]  # and its own.
    sites: dict[str, PlacedSite]
    copies: int
    world: Array  # For each of the model's shapes. What all worlds share counts to world 0.
    _found: dict[str, Array] = field(default_factory=dict)

    def shapes(self, name: str, bodies: Iterable[str]) -> Array:
        """For each of the model's shapes, whether `name` means it. `bodies` include those that have no shape."""
        if not isinstance(name, str):
            raise SceneError(f"Expected the name of a body, a shape or a site; got {shown(name)}.")
        if name not in self._found:
            self._found[name] = np.tile(self._find(name, list(dict.fromkeys([*bodies, *self.owners]))), self.copies)
        return self._found[name]

    def _find(self, name: str, bodies: list[str]) -> Array:
        """A whole name wins over the end of one, and then a body over a shape, and a shape over a site."""
        named = list(dict.fromkeys(filter(None, self.names)))
        tiers = {"body": bodies, "shape": named, "site": list(self.sites)}
        found = [(what, [name]) for what, names in tiers.items() if name in names]
        found += [("body", [each for each in bodies if each.startswith(f"{name}/")])]
        for what, matches in found:
            if matches:
                return self._of(what, matches)
        for what, names in tiers.items():
            if len(matches := ending_in(name, names)) > 1:
                raise SceneError(f"More than one {what} is called {shown(name)}. Say which: {listed(matches)}.")
            if matches:
                return self._of(what, matches)
        known = [*bodies, *named]
        if matches := [each for each in known if fits(name, each)]:
            return np.asarray(self._of("body", matches) | self._of("shape", matches))
        known += self.sites
        hint = did_you_mean(name, [*known, *(each.rpartition("/")[2] for each in known)])
        raise SceneError(f"No body, shape or site is named {shown(name)}.{hint} The choices are {listed(known)}.")

    def _of(self, what: str, names: list[str]) -> Array:
        if what != "site":
            wanted = set(names)
            return np.array([each in wanted for each in (self.owners if what == "body" else self.names)], bool)
        if (site := self.sites[names[0]]).shape is None:
            raise SceneError(
                f"The site {shown(names[0])} lies on none of its body's colliders, so it has no contacts. "
                f"Name a shape, or the body {shown(site.body)}."
            )
        return np.asarray(np.arange(len(self.owners)) == site.shape)


def parts_of(contents: Contents, shapes: Sequence[GeomReference]) -> Parts:
    """`shapes` are those that an engine has made of one world, in its order."""
    numbers = {shape: number for number, shape in enumerate(shapes)}
    return Parts(
        owners=[body for body, _ in shapes],
        names=[(own := contents.geom(shape).name) and _with_robot(shape[0], own) for shape in shapes],
        sites={
            _with_robot(body.name, site.name): PlacedSite(body.name, site.pose, numbers.get(_marked(body, site)))
            for body in contents.moving()
            for site in body.sites
        },
        copies=contents.worlds,
        world=np.repeat(np.arange(contents.worlds), len(shapes)),
    )


def _with_robot(body: str, name: str) -> str:
    return f"{body.partition('/')[0]}/{name}"


def _marked(body: Body, site: Site) -> GeomReference:
    """Of the colliders whose own boxes the site reaches into, the one whose middle is nearest. Or else place −1."""
    distances = {}
    for place, geom in enumerate(body.geoms):
        low, high = shape_bounds(geom.kind, geom.size, np.array(IDENTITY_POSE), unscaled_points(geom))
        point = relative(geom.pose, site.pose)[:3]
        if geom.collides and np.linalg.norm(point - np.clip(point, low, high)) <= site.radius + 1e-9:
            distances[place] = float(np.linalg.norm(point - (low + high) / 2))
    return body.name, min(distances, key=distances.__getitem__, default=-1)
