"""Notes: what is worth knowing about a run, and is no fault."""

from collections.abc import Iterable
from typing import Literal, Self

NoteKind = Literal[
    "file",  # What an import lost or made up. The subject is the robot.
    "scene",  # How something in the scene is run.
    "idle",  # A setting that has no effect. The subject is its key.
    "ignored",  # What the scene declares and a setting leaves off. The subject is that setting.
    "translation",  # What became of Steel's settings on another engine. The subject is that engine.
    "engine",  # Where the engine departs from the scene, or has a stand-in. The subject is the engine or a setting.
    "inertia",  # Newton altered an inertia.
    "newton",  # Any other warning of Newton's.
    "overflow",  # Contacts or rows were dropped. The subject is the capacity.
    "blow_up",  # The subject is the first body whose pose is not finite.
    "speed",  # The run is slower than it needs to be. The subject is the setting that would help.
    "caution",  # From the health checks: what may yet go wrong.
    "draws",  # What the sick worlds have drawn in common. The subject is the random field.
    "tolerated",  # A finding that the user has said does not count.
    "unchecked",  # What was not looked at. The subject is the setting that is the reason.
]


class Note(str):
    """It reads, compares and saves as its text. Code decides by `kind` and `subject`, and never by the wording."""

    __slots__ = ("kind", "subject")
    kind: NoteKind
    subject: str | None

    def __new__(cls, kind: NoteKind, subject: str | None, text: str) -> Self:
        note = super().__new__(cls, text)
        note.kind, note.subject = kind, subject
        return note

    def __reduce__(self) -> tuple[type[Self], tuple[NoteKind, str | None, str]]:
        return type(self), (self.kind, self.subject, str(self))


def notes_of(kind: NoteKind, subject: str | None, texts: Iterable[str]) -> list[Note]:
    return [Note(kind, subject, text) for text in texts]


def newton_note(subject: str | None, text: str) -> Note:
    """Newton's warnings have only their words, so here alone those decide."""
    return Note("inertia" if "inertia" in text.lower() else "newton", subject, text)
