"""From what users give for a value over time to a `Track`, and from a track to values."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from steelviz_replay.errors import shown
from steelviz_solver.core.arrays import Array
from steelviz_solver.core.errors import SceneError
from steelviz_solver.core.limits import MAX_KEYFRAMES
from steelviz_solver.core.rotations import from_rotation_vector, inverse, multiply, to_rotation_vector
from steelviz_solver.spec import kinds
from steelviz_solver.spec.data import Track

OverTime = ArrayLike | Mapping[float, Any] | Sequence[tuple[float, Any]] | Callable[[float], Any]


def make_track(
    of: str, quantity: Any, given: OverTime, check: Callable[[Any], Any], subject: str, *, seconds: float, rate: float
) -> Track:
    """`given` is one value, keyframes as {time: value} or [(time, value), ...], or a function of time."""
    if callable(given):
        length, density = kinds.POSITIVE.check(seconds, subject, "seconds"), kinds.POSITIVE.check(rate, subject, "rate")
        _require_few_enough(length * density + 1, subject)
        times = np.linspace(0, length, max(1, round(length * density)) + 1).tolist()
        values = [check(given(time)) for time in times]
    else:
        pairs = _pairs_of(given)
        _require_few_enough(len(pairs), subject)
        by_time = {kinds.NON_NEGATIVE.check(time, subject, "a keyframe's time"): check(value) for time, value in pairs}
        if len(by_time) != len(pairs) or not pairs:
            raise SceneError(f"{subject} needs one keyframe or more, each at a time of its own; got {shown(given)}.")
        times = sorted(by_time)
        values = [by_time[time] for time in times]
    rows = tuple(value if isinstance(value, tuple) else (value,) for value in values)
    return Track.model_construct(of=of, quantity=quantity, times=tuple(times), values=rows, sampled=callable(given))


def _pairs_of(given: Any) -> list[Any]:
    if isinstance(given, Mapping):
        return list(given.items())
    items: list[Any] = list(given) if isinstance(given, list | tuple | zip) or np.ndim(given) else [0]
    are_pairs = all(isinstance(item, list | tuple | np.ndarray) and len(item) == 2 for item in items)
    return items if are_pairs else [(0.0, given)]


def _require_few_enough(count: float, subject: str) -> None:
    if count > MAX_KEYFRAMES:
        raise SceneError(f"{subject}: {count:,.0f} keyframes are past the limit of {MAX_KEYFRAMES:,}. Use fewer.")


def sampler_of(track: Track) -> Callable[[Array], Array]:
    """A function from times (n,) to values (n, width): straight lines, and for orientations steady turns."""
    times, values = np.array(track.times), np.array(track.values)
    places = np.arange(len(times), dtype=float)

    def sample(at: Array) -> Array:
        place = np.interp(at, times, places)
        before = place.astype(int)
        start, end, share = values[before], values[np.minimum(before + 1, len(times) - 1)], (place - before)[:, None]
        if track.quantity != "quat_xyzw":
            return np.asarray(start + share * (end - start))
        return multiply(from_rotation_vector(share * to_rotation_vector(multiply(end, inverse(start)))), start)

    return sample


def since(starts: Array, sample: Callable[[Array], Array], times: Array) -> Array:
    """(times, starts, width): a sampler's values, with time counted from each of `starts`."""
    if not starts.any():
        return np.repeat(sample(times)[:, None], len(starts), axis=1)
    return sample(np.subtract.outer(times, starts).ravel()).reshape(len(times), len(starts), -1)
