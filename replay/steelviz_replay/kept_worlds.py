"""Recording only some of a model's worlds."""

import numbers
from collections.abc import Iterable
from dataclasses import replace
from types import SimpleNamespace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from steelviz_replay.arrays import Floats
from steelviz_replay.errors import SteelvizError, shown
from steelviz_replay.newton_model import coordinates_from_bodies
from steelviz_replay.snapshots import ContactsCopy, StateCopy

Worlds = int | Iterable[int] | None
_BY_JOINT = ("joint_type", "joint_label", "joint_X_p", "joint_X_c", "joint_dof_dim")  # The others are by axis.
_MOST_NAMED = 40


def checked_worlds(worlds: Worlds) -> list[int] | range | None:
    """A count stands for the first so many."""

    def is_whole(value: object, least: int) -> bool:
        return isinstance(value, numbers.Integral) and not isinstance(value, bool) and int(value) >= least

    if worlds is None:
        return None
    if not isinstance(worlds, Iterable):
        if is_whole(worlds, 1):
            return range(worlds)
    elif (listed := list(worlds)) and all(is_whole(world, 0) for world in listed):
        return sorted(set(map(int, listed)))
    raise SteelvizError(f"worlds must be how many to keep, or a list of their numbers; got {shown(worlds)}.")


class AllWorlds:
    """What a recording keeps of a model, and of the arrays of each frame. This keeps everything."""

    def __init__(self, model: Any) -> None:
        self.model = model
        self.notes: list[str] = []

    def rows(self, kind: str, array: Any) -> Any:
        """Of an array with one row for each body, particle, coordinate or dof."""
        return array

    def commands(self, array: Any) -> Any:
        return array

    def state(self, state: Any) -> StateCopy:
        return StateCopy.of(state)

    def contacts(self, state: Any, contacts: Any, observables: Any) -> ContactsCopy:
        return ContactsCopy.of(self.model, state, contacts, observables)

    def coordinates_from_bodies(self, poses: Floats, twists: Floats) -> tuple[Floats, Floats]:
        return coordinates_from_bodies(self.model, poses, twists)


def kept_of(model: Any, worlds: list[int] | range | None) -> AllWorlds:
    count = max(1, model.world_count)
    if isinstance(worlds, list) and worlds[-1] >= count:
        raise SteelvizError(f"worlds has {worlds[-1]}, but the model's last world is {count - 1}.")
    return AllWorlds(model) if worlds is None or len(worlds[:count]) == count else SomeWorlds(model, list(worlds))


class SomeWorlds(AllWorlds):
    """Those worlds and what all share. `model` reads as a `newton.Model` that has only them, numbered from 0."""

    def __init__(self, model: Any, worlds: list[int]) -> None:
        self._whole = model
        world_numbers = _renumbering(np.isin(np.arange(model.world_count), worlds))
        self._masks = {
            kind: np.isin(_array(model, f"{kind}_world"), [-1, *worlds]) for kind in ("body", "shape", "particle")
        }
        self._body_numbers = _renumbering(self._masks["body"])
        has_body = np.append(self._masks["body"], True)
        self._masks["shape"] &= has_body[_array(model, "shape_body")]
        joints = self._masks["joint"] = has_body[_array(model, "joint_child")] & has_body[_array(model, "joint_parent")]
        arrays = {
            f"{kind}_{name}": numbers[_array(model, f"{kind}_{name}")[self._masks[kind]]]
            for numbers, names in (
                (world_numbers, (("body", "world"), ("shape", "world"))),
                (self._body_numbers, (("shape", "body"), ("joint", "parent"), ("joint", "child"))),
            )
            for kind, name in names
        }
        for kind, name in (("coordinate", "joint_q_start"), ("dof", "joint_qd_start")):
            sizes = np.diff(_array(model, name))
            self._masks[kind], arrays[name] = joints.repeat(sizes), np.cumsum([0, *sizes[joints]])
        triangles = _renumbering(self._masks["particle"])[_array(model, "tri_indices").reshape(-1, 3)]
        arrays["tri_indices"] = triangles[(triangles >= 0).all(axis=1)]
        super().__init__(_Model(model, self._masks, arrays, len(worlds)))
        listed = ", ".join(map(str, worlds[:_MOST_NAMED])) + ", …" * (len(worlds) > _MOST_NAMED)
        which = "the first" if worlds[-1] == len(worlds) - 1 else f"those numbered {listed}, which count from 0 here"
        self.notes = [f"Only {len(worlds):,} of the program's {model.world_count:,} worlds were recorded: {which}."]

    def rows(self, kind: str, array: Any) -> Any:
        """An array of another length is left as it is, for the recording to check."""
        if array is None or len(array) != len(self._masks[kind]):
            return array
        return np.asarray(array.numpy() if hasattr(array, "numpy") else array)[self._masks[kind]]

    def commands(self, array: Any) -> Any:
        """Position targets may be laid out as the coordinates. All else is by dof."""
        return self.rows("coordinate" if len(array) == len(self._masks["coordinate"]) else "dof", array)

    def state(self, state: Any) -> StateCopy:
        kinds = {"body_q": "body", "body_qd": "body", "joint_q": "coordinate", "joint_qd": "dof"}
        kept = {name: self.rows(kind, getattr(state, name, None)) for name, kind in kinds.items()}
        return StateCopy.of(SimpleNamespace(**kept))

    def contacts(self, state: Any, contacts: Any, observables: Any) -> ContactsCopy:
        whole = ContactsCopy.of(self._whole, state, contacts, observables, self._masks["body"])
        whole.table[:, -1] = self._body_numbers[whole.table[:, -1].astype(int)]
        return replace(whole, **{name: self.rows("body", getattr(whole, name)) for name in ("forces", "penetrations")})

    def coordinates_from_bodies(self, poses: Floats, twists: Floats) -> tuple[Floats, Floats]:
        """Newton works on the whole model, whose other bodies stay where they started."""
        all_poses, all_twists, frames = self._whole.body_q.numpy().copy(), self._whole.body_qd.numpy().copy(), []
        for pose, twist in zip(poses, twists, strict=True):
            all_poses[self._masks["body"]], all_twists[self._masks["body"]] = pose, twist
            (positions,), (velocities,) = coordinates_from_bodies(self._whole, all_poses[None], all_twists[None])
            frames.append((self.rows("coordinate", positions), self.rows("dof", velocities)))
        return np.array([each for each, _ in frames]), np.array([each for _, each in frames])


class _Model:
    """`arrays` are those whose values are indices. Any other is cut to its kind's mask when it is asked for."""

    def __init__(
        self, whole: Any, masks: dict[str, NDArray[np.bool_]], arrays: dict[str, NDArray[Any]], worlds: int
    ) -> None:
        self._whole, self._masks = whole, masks
        self.device, self.world_count, self.tri_count = whole.device, worlds, len(arrays["tri_indices"])
        vars(self).update({f"{kind}_count": int(mask.sum()) for kind, mask in masks.items()})
        vars(self).update({name: _as_warps(array) for name, array in arrays.items()})

    def __getattr__(self, name: str) -> Any:
        kind, value = name.partition("_")[0], getattr(self._whole, name)
        mask = self._masks["dof" if kind == "joint" and name not in _BY_JOINT else kind]
        if isinstance(value, list):
            value = [value[row] for row in np.flatnonzero(mask)]
        elif value is not None:
            value = _as_warps(value.numpy()[mask])
        setattr(self, name, value)
        return value


def _as_warps(array: NDArray[Any]) -> SimpleNamespace:
    return SimpleNamespace(numpy=lambda: array)


def _array(model: Any, name: str) -> NDArray[Any]:
    """A model that has none of a kind may lack its arrays."""
    array = getattr(model, name)
    return np.zeros(0, int) if array is None else np.asarray(array.numpy())


def _renumbering(is_kept: NDArray[np.bool_]) -> NDArray[np.intp]:
    """The new number of each, and −1 for the others and for −1 itself."""
    return np.append(np.where(is_kept, np.cumsum(is_kept) - 1, -1), -1)
