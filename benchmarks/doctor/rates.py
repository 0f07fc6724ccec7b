"""One draw of each kind, judged."""

import zlib
from dataclasses import dataclass

import numpy as np

import steelviz as sv
from benchmarks.doctor.faults import FAULTS
from benchmarks.doctor.healthy import HEALTHY, Case
from benchmarks.doctor.machines import Rng

_MOST_DRAWS = 10


@dataclass(frozen=True)
class Outcome:
    is_named: bool
    is_fixed: bool
    report: str


def _rng(kind: str, seed: int) -> Rng:
    return np.random.default_rng([zlib.crc32(kind.encode()), seed])


def alarms(kind: str, seed: int) -> list[str]:
    """The findings on a machine that does its job. One that does not is drawn again."""
    rng = _rng(kind, seed)
    for _ in range(_MOST_DRAWS):
        case = HEALTHY[kind](rng)
        if case.is_right(run := sv.simulate(case.scene, **case.arguments)):
            return list(map(str, run.health.findings))
    raise RuntimeError(f"No {kind} does its job.")


def treated(kind: str, seed: int) -> Outcome:
    """A fault is fixed if a fresh run of `fix.scene` has no finding, and the machine then does its job."""
    (plant, symptom), rng = FAULTS[kind], _rng(kind, seed)
    for _ in range(_MOST_DRAWS):
        case = plant(rng)
        report = sv.doctor(case.scene, **case.arguments)
        if not _is_right(case, report.before):  # Or else the fault did no harm.
            run = sv.simulate(report.fix.scene, **case.arguments) if report.fix else None
            is_fixed = run is not None and run.health.ok and _is_right(case, run)
            return Outcome(symptom in report.health.symptoms, is_fixed, repr(report))
    raise RuntimeError(f"No {kind} does any harm.")


def _is_right(case: Case, run: object) -> bool:
    assert isinstance(run, sv.Run)
    with np.errstate(all="ignore"):
        return bool(case.is_right(run))
