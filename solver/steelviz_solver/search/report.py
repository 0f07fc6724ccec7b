"""A diagnosis in words: the fault that matters most first, and one line for the parts that share a fault."""

import itertools
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass

from steelviz_solver.core.notes import Note
from steelviz_solver.health.axes import without_side
from steelviz_solver.health.edits import Edit, spelt_change
from steelviz_solver.health.findings import Finding, Health, symptoms_of

_MOST_NAMED, _MOST_LINES = 4, 8


@dataclass(frozen=True)
class Line:
    text: str
    lesson: int | None = None

    def __str__(self) -> str:
        return self.text + (f" (lesson {self.lesson})" if self.lesson else "")


@dataclass(frozen=True)
class Report:
    """Attributes:
    lead: The one thing that matters most.
    sections: By heading. None of them is empty.
    worst: The finding that matters most.
    notes: These are folded away. A note of what was not looked at is in a section.
    """

    headline: str
    lead: Line | None
    sections: dict[str, list[Line]]
    notes: tuple[str, ...]
    worst: Finding | None

    def text(self, *, with_notes: bool = False) -> str:
        sections = self.sections | ({"Notes": list(map(Line, self.notes))} if with_notes and self.notes else {})
        blocks = ["\n".join([self.headline, *([str(self.lead)] if self.lead else [])])]
        blocks += ["\n  ".join([f"{heading}:", *map(str, lines)]) for heading, lines in sections.items()]
        if self.notes and not with_notes:
            count = "1 note is" if len(self.notes) == 1 else f"{len(self.notes)} notes are"
            blocks.append(f"{count} not shown. See report.notes, or give the command --notes.")
        return "\n\n".join(blocks)


def report_for(
    health: Health, status: str, sections: Mapping[str, Sequence[str]], lead: str | None = None, opening: str = ""
) -> Report:
    """`lead` is the symptom that matters most; the default is the earliest. `opening` comes before all findings."""
    lead = lead or next(iter(by_onset(health.findings)), None)
    groups = sorted(grouped(health.findings), key=lambda group: group[0].symptom != lead)
    lines = [Line(opening)] * bool(opening) + list(map(line_of, groups))
    unseen, draws = (_of_kind(health, kind) for kind in ("unchecked", "draws"))
    every = {"Also found" if not opening else "Found": lines[1:], "The sick worlds": list(map(Line, draws))}
    every |= {heading: list(map(Line, texts)) for heading, texts in {**sections, "Not looked at": unseen}.items()}
    what = ", ".join(sorted(health.symptoms, key=lambda symptom: symptom != lead))
    if _of_kind(health, "tolerated") and status == "ok":
        what = "nothing was found but what you tolerate"
    return Report(
        f"{status}: {what or ('nothing was found' if status == 'ok' else 'the task fails')}",
        lines[0] if lines else None,
        {heading: own for heading, own in every.items() if own},
        tuple(note for note in health.notes if note not in (*unseen, *draws)),
        groups[0][0] if groups else None,
    )


def _of_kind(health: Health, kind: str) -> list[str]:
    """A replay's notes are plain text, and have none."""
    return [note for note in health.notes if isinstance(note, Note) and note.kind == kind]


def without(health: Health, symptoms: Collection[str]) -> Health:
    """Their findings become notes."""
    lines = (line_of(group) for group in grouped([each for each in health.findings if each.symptom in symptoms]))
    notes = [Note("tolerated", None, f"Tolerated: {line}") for line in lines]
    return Health(tuple(each for each in health.findings if each.symptom not in symptoms), (*notes, *health.notes))


def by_onset(findings: Iterable[Finding]) -> list[str]:
    """Their symptoms, in the order in which they first show. What comes later is often only a result."""
    return symptoms_of(sorted(findings, key=lambda finding: finding.time))


def grouped(findings: Sequence[Finding]) -> list[list[Finding]]:
    """By symptom, the worst first. What a run leaves out is no one fault, and limits that are off are told once."""
    is_told = any(each.symptom == "joint_limit" and each.time > 0 for each in findings)
    groups: dict[tuple[str, str | None], list[Finding]] = {}
    for each in findings:
        twins = (other for other in findings if other.symptom == "joint_limit" and other.value == each.value)
        if not (is_told and each.symptom == "ignored" and any(other.joint == each.joint for other in twins)):
            groups.setdefault((each.symptom, each.cause if each.symptom == "ignored" else None), []).append(each)
    return list(groups.values())


def line_of(group: Sequence[Finding]) -> Line:
    worst, *others = group
    names = [name for each in others if (name := each.joint or each.body) and name != (worst.joint or worst.body)]
    also = f"Likewise {_some(names)}." if names else ""
    words = " ".join(filter(None, [worst.message, worst.cause, also]))
    return Line(f"{worst.symptom} at {worst.time:.3g} s: {words}", worst.lesson)


def _some(names: Iterable[str]) -> str:
    *first, last = (repr(name) for name in dict.fromkeys(names))
    if len(first) >= _MOST_NAMED:
        return f"{', '.join(first[: _MOST_NAMED - 1])} and {len(first) + 2 - _MOST_NAMED} more"
    return f"{', '.join(first)} and {last}" if first else last


def edit_lines(edits: Iterable[Edit]) -> list[str]:
    """One line for each part, or for the parts that get the same."""
    changes: dict[str, list[str]] = {}
    for edit in (edit for edit in edits if edit.old != edit.new):
        changes.setdefault(edit.target, []).append(spelt_change(edit))
    targets: dict[str, list[str]] = {}
    for target in sorted(changes, key=without_side):
        targets.setdefault(", ".join(changes[target]), []).append(target)
    return abridged([f"{_some(names)}: {change}" for change, names in targets.items()], "fix.edits")


def abridged(lines: Sequence[str], rest: str) -> list[str]:
    if len(lines) <= _MOST_LINES + 1:
        return list(lines)
    return [*itertools.islice(lines, _MOST_LINES), f"And {len(lines) - _MOST_LINES} more, in {rest}."]
