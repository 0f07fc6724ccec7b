"""What a check says of one file."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Verdict:
    faults: tuple[str, ...]
    notes: tuple[str, ...] = ()
    cause: str | None = None  # Of the faults, if a run without it has none.

    @property
    def passed(self) -> bool:
        return not self.faults

    def __str__(self) -> str:
        lines = [*self.faults, *([f"They agree but for this: {self.cause}."] if self.cause else [])]
        return "\n".join([*(f"    {line}" for line in lines), *(f"      note: {note}" for note in self.notes)])
