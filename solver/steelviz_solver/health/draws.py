"""Which random draws the sick worlds have in common, where chance would not explain that."""

import math
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from steelviz_solver.core.notes import Note
from steelviz_solver.health.evidence import Evidence, Part
from steelviz_solver.health.parts import only
from steelviz_solver.health.registry import SYMPTOMS
from steelviz_solver.spec.contents import Contents
from steelviz_solver.spec.data import Randomization
from steelviz_solver.spec.randomness import parts_of

_CHANCE = 0.01  # That a run gets such a note although no draw has anything to do with its faults.
_FEWEST = 10  # Worlds or episodes. Among fewer, no split is as unlikely as that.
_MOST = 0.75  # Of the sick: the share that has to have it.
_MOST_NOTES = 3
Unit = tuple[int, float]  # A world, and when its episode began; or 0, for what it draws only once.


@dataclass(frozen=True)
class _Lead:
    """`sick` of `all_sick` have a draw beyond `bound`, as do `others` of `all_others`."""

    chance: float
    bound: float
    is_over: bool
    sick: int
    all_sick: int
    others: int
    all_others: int


def draw_notes(evidence: Evidence, found: Iterable[str], checked: Iterable[str]) -> list[Note]:
    """`found` are the symptoms that the run has, among those that were `checked`."""
    contents, found = evidence.contents, list(found)
    if not (found and contents.randomizations and evidence.layout.colliders):
        return []
    parts = evidence.parts
    if len({(world, each.began) for each in parts for world in each.worlds.tolist()}) < _FEWEST:
        return []
    with np.errstate(all="ignore"):
        groups = sick_episodes(parts, list(checked) if "non_finite" in found else found)
    if len(groups) > 1:
        groups["some finding"] = set().union(*groups.values())
    # Each field gets an even share of the chance, which its columns, both directions and all groups then divide.
    tests = 2 * len(contents.randomizations) * len(set(map(frozenset, groups.values())))
    columns = [
        (random, name, values, len(own))
        for random in contents.randomizations.values()
        for own in [list(_columns(contents, parts, random))]
        for name, values in own
    ]
    notes = []
    for random, name, values, siblings in columns:
        is_redrawn = random.when == "reset" and any(began for _, began in values)
        leads = [
            (lead, symptom)
            for symptom, sick in groups.items()
            for lead in _leads(values, {(world, began * is_redrawn) for world, began in sick})
            if lead.chance * tests * siblings < _CHANCE
        ]
        for lead, symptom in sorted(leads, key=lambda each: each[0].chance)[:1]:
            text = _worded(lead, symptom, name, "episodes" if is_redrawn else "worlds")
            notes.append((lead.chance, Note("draws", random.field, text)))
    return [note for _, note in sorted(notes)[:_MOST_NOTES]]


def sick_episodes(parts: list[Part], symptoms: list[str]) -> dict[str, set[Unit]]:
    sick: dict[str, set[Unit]] = {name: set() for name in symptoms if name != "dropped_rows"}  # That is no one world's.
    for part in parts:
        evidence, path = part.evidence, part.evidence.whole
        is_lost = ~np.isfinite(path.poses.sum(axis=(0, 2)) + path.twists.sum(axis=(0, 2)))
        lost = np.unique(np.maximum(evidence.layout.bodies.world_of[is_lost], 0))
        if len(lost):  # The checks stop where the first world blows up.
            sick["non_finite"] |= {(world, part.began) for world in lost.tolist()}
            if len(lost) == len(part.worlds):
                continue
            evidence = only(evidence, np.setdiff1d(part.worlds, lost))
        for name in sick:
            sick[name] |= {(world, part.began) for world in _sick_worlds(evidence, name)}
    return {name: units for name, units in sick.items() if units}


def _sick_worlds(evidence: Evidence, symptom: str) -> set[int]:
    """A check may name one world for many, so the worlds that it has not named are checked again without those."""
    named = {each.world for each in SYMPTOMS[symptom].findings(evidence) if each.world is not None}
    rest = np.setdiff1d(evidence.layout.bodies.world_of, [-1, *named])
    halves = [half for half in np.array_split(rest, 2) if len(half)] if named else []
    return named.union(*(_sick_worlds(only(evidence, half), symptom) for half in halves))


def _columns(contents: Contents, parts: list[Part], random: Randomization) -> Iterator[tuple[str, dict[Unit, float]]]:
    """Each number that the field draws: its name, and its values."""
    rows = {
        (world, each.began * (random.when == "reset")): row
        for each in parts
        for world, row in zip(each.worlds.tolist(), each.drawn[random.name, random.field], strict=True)
    }
    owners = [repr(random.name)]
    if random.each and random.name:
        owners = [_name_of(contents, random.field, part) for part in parts_of(contents, random.name, random.field, "")]
    fields = [f"{random.field} {axis}" for axis in "xyz"] if np.ndim(random.low) else [random.field]
    table = np.array(list(rows.values())).reshape(len(rows), -1)
    names = [f"{field} of {owner}" if random.name else field for owner in owners for field in fields]
    for name, column in zip(names, table.T, strict=True):
        if np.ptp(column):
            yield name, dict(zip(rows, column.tolist(), strict=True))


def _name_of(contents: Contents, field: str, part: str | tuple[str, int]) -> str:
    if isinstance(part, str):
        return repr(part)
    if field in ("friction", "restitution"):
        return repr(contents.geom(part).name or part[0])
    return repr(next((name for name, (joint, at) in contents.axes().items() if (joint.name, at) == part), part[0]))


def _leads(values: Mapping[Unit, float], sick: set[Unit]) -> Iterator[_Lead]:
    """From each end, the bound that all of the sick are beyond, and that which most of them are."""
    drawn, is_sick = np.array(list(values.values())), np.array([unit in sick for unit in values])
    count, total = int(is_sick.sum()), len(drawn)
    for sign in (1, -1) if count < total else ():
        order = np.argsort(-sign * drawn, kind="stable")
        ranks, ordered = np.flatnonzero(is_sick[order]), drawn[order]
        shares = dict.fromkeys([count, math.ceil(0.9 * count), math.ceil(_MOST * count)])
        for most in shares:
            beyond = int(ranks[most - 1]) + 1
            if beyond < total:
                # Half of the chance that is allowed goes to "all", and the other two share the rest.
                weight = 1 if len(shares) == 1 else 2 if most == count else 4
                chance = weight * _tail(most, count, beyond, total)
                bound = _between(ordered[beyond - 1], ordered[beyond])
                yield _Lead(chance, bound, sign > 0, most, count, beyond - most, total - count)


def _tail(at_least: int, sick: int, taken: int, total: int) -> float:
    """The chance that so many of the sick are among `taken` that are picked blindly: Fisher's exact test."""

    def log_ways(of: int, chosen: int) -> float:
        return math.lgamma(of + 1) - math.lgamma(chosen + 1) - math.lgamma(of - chosen + 1)

    return sum(
        math.exp(log_ways(sick, each) + log_ways(total - sick, taken - each) - log_ways(total, taken))
        for each in range(at_least, min(sick, taken) + 1)
    )


def _between(first: float, second: float) -> float:
    """The number of fewest digits that parts the two."""
    low, high = sorted((first, second))
    candidates = (float(f"{(low + high) / 2:.{digits}g}") for digits in range(1, 10))
    return next((each for each in candidates if low < each < high), (low + high) / 2)


def _worded(lead: _Lead, symptom: str, name: str, units: str) -> str:
    who = f"All {lead.sick}" if lead.sick == lead.all_sick else f"{lead.sick} of them"
    others = f"{lead.others or 'none'} of the other {lead.all_others}"
    return (
        f"{lead.all_sick} of {lead.all_sick + lead.all_others} {units} have {symptom}. {who} have {name} "
        f"{'over' if lead.is_over else 'under'} {lead.bound:.9g}, against {others}."
    )
