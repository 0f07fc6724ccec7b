"""What a check says of one file."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Verdict:
    faults: tuple[str, ...]
    notes: tuple[str, ...] = ()

    @property
    def passed(self) -> bool:
        return not self.faults

    def __str__(self) -> str:
        return "\n".join([*(f"    {fault}" for fault in self.faults), *(f"      note: {note}" for note in self.notes)])
