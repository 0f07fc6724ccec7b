"""Names for the parts of an imported file."""

from collections.abc import Iterable


def unique(names: Iterable[str]) -> list[str]:
    seen: dict[str, None] = {}
    for name in names:
        candidates = (name if count == 1 else f"{name}_{count}" for count in range(1, len(seen) + 2))
        seen[next(candidate for candidate in candidates if candidate not in seen)] = None
    return list(seen)
