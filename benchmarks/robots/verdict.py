"""What a check says of one file."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Verdict:
    faults: tuple[str, ...]
    notes: tuple[str, ...] = ()
    remark: str | None = None  # What can be said of several files, such as "differ only because ...".

    @property
    def passed(self) -> bool:
        return not self.faults

    def __str__(self) -> str:
        lines = [*self.faults, *([f"It is among those that {self.remark}."] if self.remark else [])]
        return "\n".join([*(f"    {line}" for line in lines), *(f"      note: {note}" for note in self.notes)])
