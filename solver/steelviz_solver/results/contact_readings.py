"""Reading contacts by body, by shape and by pair, and reading sites."""

import functools

import numpy as np

from steelviz_replay.errors import shown
from steelviz_solver.core.arrays import Array
from steelviz_solver.core.errors import SceneError
from steelviz_solver.core.names import ending_in, full_name
from steelviz_solver.core.rotations import compose, rotate
from steelviz_solver.results.deformable_readings import DeformableReadings
from steelviz_solver.results.pair_contacts import unpacked
from steelviz_solver.results.parts import Parts, PlacedSite
from steelviz_solver.results.trajectory import WorldIndex


class ContactReadings(DeformableReadings):
    def contact_force(self, body: str, world: WorldIndex = 0, *, against: str | None = None) -> Array:
        """The sum [N] of the contact forces on `body`, in the world's frame, in the step that has just ended.

        With `against`, only its contacts with that count. Each of the two names a body, static or not; a shape;
        an MJCF site, which stands for the shape that it lies on; a whole robot; or a glob of bodies and shapes.
        """
        self._require_rigid(body, "contact force")
        if against is None and self._is_moving_body(body):
            return np.array(self._trajectory.contact_forces[:, self._layout.bodies.find(body, world)][self._samples])
        return self._between(body, against, world)[0]

    def touching(self, body: str, world: WorldIndex = 0, *, against: str | None = None) -> Array:
        """Whether `body` pressed on or overlapped anything else, or only `against`, in the step that has just ended.

        The names are as for `contact_force`. The parts of `body` do not count as touching each other.
        """
        self._require_rigid(body, "contact")
        return self._between(body, against, world)[1]

    @functools.cached_property
    def _pairs(self) -> tuple[Array, Array]:
        return unpacked(self._trajectory.pair_contacts)

    @property
    def _parts(self) -> Parts:
        assert self._layout.parts is not None
        return self._layout.parts()

    def _is_moving_body(self, name: str) -> bool:
        names = self._layout.bodies.by_name
        return not isinstance(name, str) or name in names or bool(ending_in(name, names))

    def _between(self, name: str, against: str | None, world: WorldIndex) -> tuple[Array, Array]:
        """The forces, and whether there is any contact."""
        bodies, parts, (rows, samples) = self._layout.bodies, self._parts, self._pairs
        world = bodies.checked(world)
        own = parts.shapes(name, bodies.by_name)
        other = np.ones_like(own) if against is None else parts.shapes(against, bodies.by_name)
        if against is not None and own.any() and np.array_equal(own, other):
            raise SceneError(f"{shown(name)} and {shown(against)} are the same shapes. Name two different things.")
        first, second = rows["shapes"].T
        signs = (own[second] & other[first]).astype(int) - (own[first] & other[second])
        worlds = np.maximum(parts.world[first], parts.world[second])
        chosen = np.flatnonzero((signs != 0) & (world == "all" or worlds == world))
        places = samples[chosen], worlds[chosen] * (world == "all")
        forces = np.zeros((len(self._trajectory.time), bodies.worlds if world == "all" else 1, 3), np.float32)
        touches = np.zeros(forces.shape[:2], bool)
        np.add.at(forces, places, rows["force"][chosen] * signs[chosen, None].astype(np.float32))
        touches[places] = True
        if self._layout.deformables:
            reactions = self._from_deformables(name, own, against)
            forces[:, 0] += reactions
            touches[:, 0] |= reactions.any(axis=1)
        which = slice(None) if world == "all" else 0
        return np.asarray(forces[:, which][self._samples]), np.asarray(touches[:, which][self._samples])

    def _from_deformables(self, name: str, own: Array, against: str | None) -> Array:
        """Their solvers give only one sum for each moving body, so anything finer would come out short."""
        layout, reactions = self._layout, self._trajectory.point_reactions
        if against is not None and against not in layout.deformables:
            return np.zeros((len(reactions), 3), np.float32)
        owners = np.unique(layout.shape_body[own])
        is_whole = np.array_equal(own, np.isin(layout.shape_body, owners))
        is_one_of_several = against is not None and len(layout.deformables) > 1
        if -1 in owners or ((is_one_of_several or not is_whole) and reactions[:, owners].any()):
            raise SceneError(
                f"The force of cloth, soft bodies and liquids on {shown(name)} is not known: there is only their sum "
                "on each whole body that moves. Read such a body, or name something rigid as against=."
            )
        return np.asarray(reactions[:, owners].sum(axis=1))

    def _site(self, name: str) -> PlacedSite | None:
        """None if a moving body has that name, or if no site has."""
        if self._is_moving_body(name) or not self._layout.parts or not ending_in(name, sites := self._parts.sites):
            return None
        return sites[full_name(name, sites, "site")]

    def _frame(self, name: str, world: WorldIndex) -> Array:
        """The poses of a body or a site."""
        site = self._site(name)
        poses = self._trajectory.poses[:, self._layout.bodies.find(site.body if site else name, world)][self._samples]
        return compose(poses, site.pose).astype(np.float32) if site else poses

    def _twist(self, name: str, world: WorldIndex) -> Array:
        """Those of a body's centre of mass, or of a site."""
        site = self._site(name)
        body = self._layout.bodies.find(site.body if site else name, world)
        twists = np.array(self._trajectory.twists[:, body][self._samples])
        if site:
            turns = self._trajectory.poses[:, body][self._samples][..., 3:]
            arms = rotate(turns, np.subtract(site.pose[:3], self._layout.center_of_mass[body]))
            twists[..., :3] += np.cross(twists[..., 3:], arms)
        return twists
