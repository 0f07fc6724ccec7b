"""Telling, from a joint's recorded motion and efforts, the gains of a PD controller in the program's own loop.

Such an effort is `bias − kp × position − kd × velocity`, within a limit. The bias has the target and any feedforward
in it, and is unknown. It changes slowly or seldom, so the gains are those that explain most of how the effort changes
from one update to the next.
"""

from dataclasses import dataclass

import numpy as np

from steelviz_solver.core.arrays import Array

_QUIET = 0.02  # Of the largest change in effort. An oscillation is taken from where it last was this small.
_LARGEST = 1e11  # A scene takes no number much larger.
_FITS = 0.1  # The share of a typical change that a fit may leave unexplained.
_EXACT = 1e-4
_FEWEST = 4  # Efforts within the limit.


@dataclass(frozen=True)
class Pd:
    """Attributes:
    biases: For each update, as far as they can be told.
    is_exact: The fit leaves nothing but rounding over, so this is a PD beyond doubt.
    is_at_least: The efforts were nearly always at their limit, which larger gains might explain too.
    is_split_known: The motion tells `kp` from `kd`. If it only alternates, no more than kd + kp × dt / 2 is known.
    is_unstable: It keeps up an oscillation that a real spring and damper would put down.
    """

    kp: float
    kd: float
    limit: float | None
    biases: Array
    is_exact: bool
    is_at_least: bool
    is_split_known: bool
    is_unstable: bool


@dataclass(frozen=True)
class Controller:
    """It works its efforts out at step `first`, and then every `period` steps. `axes` are by degree of freedom."""

    first: int
    period: int
    axes: dict[int, Pd]

    @property
    def unstable(self) -> list[int]:
        return [dof for dof, pd in self.axes.items() if pd.is_unstable]


def identify(positions: Array, velocities: Array, efforts: Array, start: int, fault: int) -> Controller | None:
    """The arrays are (steps, axes), with NaN for an axis that has no position. The program may have changed its gains
    at any time after the step `start`, so an unstable controller is looked at only from where it set in."""
    with np.errstate(all="ignore"):
        changes = np.abs(np.diff(efforts[start:], axis=0))
        sizes = np.where(np.isfinite(changes), changes, 0).max(axis=1, initial=0)
        updates = start + 1 + np.flatnonzero(sizes)
        if len(updates) < _FEWEST - 1:
            return None
        period = int(np.gcd.reduce(np.diff(updates)))
        earliest = start + int(updates[0] - start) % period
        if earliest > fault:
            return None
        agitation = sizes[updates[updates <= fault] - start - 1]
        lately = np.array([agitation[max(0, at - 2) : at + 1].max() for at in range(len(agitation))])
        quiet = np.flatnonzero(lately < _QUIET * agitation.max(initial=0))
        onset = int(updates[quiet[-1] + 1]) if len(quiet) and quiet[-1] + 1 < len(agitation) else earliest
        onset = max(onset, earliest + period * _alternating_from(efforts[earliest : fault + 1 : period]))
        table = positions, velocities, efforts
        if (found := _controller(table, onset, period, fault)).unstable:
            return found
        found = _controller(table, earliest, period, fault)
    # Any smooth effort can pass for a PD with some target, so a sound controller needs an exact fit.
    exact = {dof: pd for dof, pd in found.axes.items() if pd.is_exact and not pd.is_unstable}
    return Controller(earliest, period, exact) if exact else None


def _alternating_from(efforts: Array) -> int:
    """Where the longest run of efforts begins that go up and down in turn until the end; 0 if none is long."""
    changes = np.diff(efforts.astype(float), axis=0)
    longest = int(np.cumprod((changes[1:] * changes[:-1] < 0)[::-1], axis=0).sum(axis=0).max(initial=0))
    return len(efforts) - longest - 1 if longest >= 4 * _FEWEST else 0


def _controller(table: tuple[Array, Array, Array], first: int, period: int, fault: int) -> Controller:
    positions, velocities, efforts = (each[first::period].astype(float) for each in table)
    fits = {
        dof: _fit(positions[:, dof], velocities[:, dof], efforts[:, dof], period, (fault - first) // period + 1)
        for dof in range(efforts.shape[1])
    }
    return Controller(first, period, {dof: pd for dof, pd in fits.items() if pd})


def _fit(q: Array, qd: Array, effort: Array, period: int, fault: int) -> Pd | None:
    count = int(np.cumprod(np.abs([q, qd, effort]).max(axis=0) < _LARGEST).sum())
    q, qd, effort = q[:count], qd[:count], effort[:count]
    if count < _FEWEST or not np.ptp(effort):
        return None
    is_clipped = np.abs(effort) >= (1 - 1e-6) * np.abs(effort).max()
    is_clipped &= is_clipped.sum() > 1
    free = np.flatnonzero(~is_clipped)
    fitted = _gains(q[free], qd[free], effort[free], free) if len(free) >= _FEWEST else None
    if fitted:
        kp, kd, unexplained, is_split_known = fitted
        biases = np.interp(np.arange(count), free, (effort + kp * q + kd * qd)[free])
    elif is_clipped.sum() >= _FEWEST and (least := _least_gains(q, qd, effort, is_clipped)):
        (kp, kd, biases), unexplained, is_split_known = least, _FITS, False
    else:
        return None
    needed = effort + kp * q + kd * qd
    # At its limit an effort says only that the bias went at least so far.
    biases = np.where(is_clipped & ((biases - needed) * effort > 0), biases, needed)
    limit = float(np.abs(effort).max()) if is_clipped.any() else None
    is_unstable = _is_unstable(q, qd, kp, kd, period, fault)
    # Once the speed is far past that of the fault, the least error in a gain swamps the bias.
    trusted = (
        max(1, int(np.cumprod(np.abs(qd) <= 3 * np.abs(qd[: fault + 1]).max()).sum()))
        if is_unstable and not limit
        else count
    )
    biases = np.clip(biases[:trusted], -_LARGEST, _LARGEST)
    return Pd(kp, kd, limit, biases, unexplained < _EXACT and is_split_known, not fitted, is_split_known, is_unstable)


def _gains(q: Array, qd: Array, effort: Array, updates: Array) -> tuple[float, float, float, bool] | None:
    """kp, kd, the share that they leave unexplained, and whether each is known by itself."""
    size = np.abs(effort[1:]) + np.abs(effort[:-1]) + np.quantile(np.abs(effort), 0.25) + 1e-30
    drift = [np.diff(updates)] if len(effort) >= 2 * _FEWEST else []  # Of a moving target.
    terms, wanted = np.stack([-np.diff(q), -np.diff(qd), *drift], axis=1) / size[:, None], np.diff(effort) / size
    values = _least_deviations(terms, wanted)
    if min(values[:2]) < 0:  # Neither gain can be, so the one that came out so is 0.
        used = np.arange(len(values)) != np.argmin(values[:2])
        values[~used], values[used] = 0, _least_deviations(terms[:, used], wanted)
    misses = np.sort(np.abs(terms @ values - wanted))[len(values) :]  # As many as it has terms are met exactly.
    typical = float(np.quantile(misses, 0.4))  # A target may jump at every other update.
    unexplained = typical / np.median(np.abs(wanted))
    if not (unexplained < _FITS and min(values[:2]) >= 0 and 0 < max(values[:2]) < _LARGEST):
        return None
    others = terms[:, 1:]
    own = np.linalg.norm(terms[:, 0] - others @ np.linalg.lstsq(others, terms[:, 0], rcond=None)[0])
    is_split_known = 4 * max(typical, 1e-7) * len(wanted) ** 0.5 < own * max(values[0], values[1])
    return float(values[0]), float(values[1]), float(unexplained), bool(is_split_known)


def _least_gains(q: Array, qd: Array, effort: Array, is_clipped: Array) -> tuple[float, float, Array] | None:
    """For efforts that are mostly at their limit: the least kp and kd with which the bias is calmest, and that bias."""
    from scipy import optimize, sparse

    count, limit = len(effort), np.abs(effort).max()
    motion = np.stack([q - np.median(q), qd], axis=1)
    scales = np.median(np.abs(motion), axis=0) + 1e-12
    # The unknowns are the two gains, the biases, and by how much each bias differs from the one before.
    made = sparse.hstack([-motion / scales, sparse.eye(count), sparse.csr_matrix((count, count - 1))])
    steps = sparse.hstack(
        [sparse.csr_matrix((count - 1, 2)), sparse.eye(count - 1, count, 1) - sparse.eye(count - 1, count)]
    )
    slack, wanted = sparse.eye(count - 1), effort / limit
    solved = optimize.milp(
        np.concatenate([[0.05, 0.05], np.zeros(count), np.ones(count - 1)]),
        constraints=[
            (
                made,
                np.where(is_clipped & (effort < 0), -np.inf, wanted),
                np.where(is_clipped & (effort > 0), np.inf, wanted),
            ),
            (sparse.hstack([steps, slack]), 0, np.inf),
            (sparse.hstack([-steps, slack]), 0, np.inf),
        ],
        bounds=(np.concatenate([[0, 0], np.full(count, -np.inf), np.zeros(count - 1)]), np.inf),
    )
    if not (solved.success and solved.x[:2].max() > 0 and solved.fun < 2 * _FITS * np.abs(np.diff(wanted)).sum()):
        return None
    kp, kd = np.maximum(solved.x[:2], 0) / scales * limit
    return float(kp), float(kd), solved.x[2 : 2 + count] * limit + kp * np.median(q)


def _least_deviations(terms: Array, wanted: Array) -> Array:
    """The least sum of absolute errors, by reweighted least squares. A jump of the target then spoils nothing."""
    scales, weights = np.linalg.norm(terms, axis=0) + 1e-300, np.ones(len(wanted))
    for _ in range(60):
        values = np.linalg.lstsq(terms / scales * weights[:, None], wanted * weights, rcond=1e-9)[0] / scales
        weights = np.maximum(np.abs(terms @ values - wanted), 1e-8) ** -0.5
    return np.asarray(values)


def _is_unstable(q: Array, qd: Array, kp: float, kd: float, period: int, fault: int) -> bool:
    swings = np.abs(np.diff(qd))
    reversals = np.diff(np.sign(np.diff(qd))) != 0
    # How light a link is depends on the pose, so a swing may grow and then stop. A blow makes no run of growing ones.
    grows = (swings[1:] > 1.1 * swings[:-1]) & reversals
    if (
        np.convolve(np.append(grows[max(0, fault - 6) : fault + 2], 0), np.ones(3)).max() >= 3
        and swings[: fault + 2].max() > 0.5 * np.abs(qd[: fault + 2]).max()
    ):
        return True
    # A sound controller rings too after a blow, but dies down.
    lasts = swings[-(len(swings) // 3 + 1) :].max() > 0.2 * swings[: fault + 1].max()
    if not lasts or reversals.sum() < 2 or swings.max() < 0.1 * np.abs(qd).max():
        return False
    if reversals.mean() > 0.5 and np.median(swings / (np.abs(qd[1:]) + np.abs(qd[:-1]) + 1e-30)) > 0.7:
        return True
    # A held effort lags, and can feed a slower swing: its spring then does more work than its damper takes.
    moves = np.diff(q)
    fed, taken = (1 - 1 / period) * kp * moves**2 / 2, kd * qd[:-1] * moves
    return bool(period > 1 and (fed - taken).sum() > 0)
