"""A run's single contacts: all of them while there is room, and from then on the worst of each world."""

import numpy as np

from steelviz_solver.core.arrays import Array
from steelviz_solver.core.limits import CONTACTS_A_BODY, CONTACTS_A_RUN
from steelviz_solver.results.history import History
from steelviz_solver.results.trajectory import Contacts

# The columns of a table of contacts. The normal points from the first collider to the second, which gets the force.
COLLIDERS, POINT, NORMAL, FORCE, DISTANCE = slice(0, 2), slice(2, 5), slice(5, 8), slice(8, 11), 11
CONTACT_COLUMNS = 12


def room_for_contacts(bodies: int) -> int:
    least, most = CONTACTS_A_RUN
    return min(max(CONTACTS_A_BODY * bodies, least), most)


class ContactHistory:
    """Those of each step that starts from a sample that is kept."""

    def __init__(self, shape_body: Array, world_of: Array, every: int) -> None:
        self._shape_body, self._world_of, self._every = shape_body, np.append(world_of, -1), every
        self._room, self._steps_seen = room_for_contacts(len(world_of)), 0
        self._is_starting = np.zeros(len(self._world_of), bool)
        self._steps = History({"counts": np.zeros(0, np.intp), "is_whole": np.zeros(0, bool)}, 0)
        self._contacts = History({"table": np.zeros((0, CONTACT_COLUMNS), np.float32)}, 0)

    def start_again(self, bodies: Array) -> None:
        """Their next step is an episode's first, so every overlap of theirs is kept."""
        self._is_starting[:-1][bodies] = True

    def add(self, found: Array, table: Array) -> None:
        """The next steps, which `found` so many each of the rows of `table`."""
        is_due = (self._steps_seen + np.arange(len(found))) % self._every == 0
        self._steps_seen += len(found)
        wanted = is_due * found
        has_room = self._contacts.length + np.cumsum(wanted) - wanted < self._room
        kept = wanted
        if not (is_due & has_room).all():
            is_kept, ends = np.repeat(is_due & has_room, found), np.cumsum(found)
            for step in np.flatnonzero(wanted * ~has_room).tolist():
                rows = slice(ends[step] - found[step], ends[step])
                is_kept[rows] = self._is_worst(table[rows], is_first=step == 0)
                kept[step] = np.count_nonzero(is_kept[rows])
            table = table[is_kept]
        self._is_starting[:] = False
        self._steps.extend({"counts": kept[is_due], "is_whole": (kept == found)[is_due]})
        self._contacts.extend({"table": table})

    def _is_worst(self, table: Array, *, is_first: bool) -> Array:
        bodies, distances = self._shape_body[table[:, COLLIDERS].astype(int)], table[:, DISTANCE]
        worlds = self._world_of[bodies].max(axis=1)
        least = np.zeros(worlds.max() + 2, distances.dtype)
        np.fmin.at(least, worlds, distances)
        deepest = np.flatnonzero((distances == least[worlds]) & (distances < 0))
        is_worst: Array = is_first & (distances < 0) & self._is_starting[bodies].any(axis=1)
        is_worst[deepest[np.unique(worlds[deepest], return_index=True)[1]]] = True
        return is_worst

    def so_far(self) -> Contacts:
        table = self._contacts.filled()["table"]
        return Contacts(
            **self._steps.filled(),
            shapes=table[:, COLLIDERS].astype(np.int32),
            points=table[:, POINT],
            normals=table[:, NORMAL],
            forces=table[:, FORCE],
            distances=table[:, DISTANCE],
        )
