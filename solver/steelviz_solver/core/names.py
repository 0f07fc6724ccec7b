"""Finding things by name. `robot/link` also answers to `link`, while only one thing does."""

import fnmatch
import itertools
from collections.abc import Collection, Container, Iterable
from unicodedata import normalize

from steelviz_replay.errors import did_you_mean, shown
from steelviz_solver.core.errors import SceneError

_MOST_LISTED = 30


def full_name(name: str, names: Collection[str], what: str) -> str:
    """The one of `names` that `name` means. `what` is a noun for the error, such as "joint"."""
    if isinstance(name, str) and name in names:
        return name
    matches = ending_in(name, names)
    if len(matches) == 1:
        return matches[0]
    if matches:
        raise SceneError(f"More than one {what} is called {shown(name)}. Say which: {listed(matches)}.")
    hint = did_you_mean(name, [*names, *(full.rpartition("/")[2] for full in names)])
    choices = f"The choices are {listed(names)}." if names else "There are none."
    raise SceneError(f"No {what} is named {shown(name)}.{hint} {choices}")


def ending_in(name: str, names: Iterable[str]) -> list[str]:
    """Those of `names` that are `name`, or that have it after a `/`."""
    # An accent can be stored as one character or as two, and macOS stores file names as two.
    wanted = normalize("NFC", f"/{name}")
    return [full for full in names if normalize("NFC", f"/{full}").endswith(wanted)]


def fits(pattern: str, name: str) -> bool:
    """Whether a glob matches `name`, or what follows a `/` in it."""
    pattern, name = normalize("NFC", pattern), normalize("NFC", name)
    return fnmatch.fnmatchcase(name, pattern) or fnmatch.fnmatchcase(name, f"*/{pattern}")


def unused(name: str, taken: Container[str | None]) -> str:
    """`name`, or the first of `name_2`, `name_3` and so on that is free."""
    candidates = itertools.chain([name], (f"{name}_{count}" for count in itertools.count(2)))
    return next(candidate for candidate in candidates if candidate not in taken)


def unique(names: Iterable[str]) -> list[str]:
    """With a number after each repeat."""
    seen: dict[str, None] = {}
    for name in names:
        seen[unused(name, seen)] = None
    return list(seen)


def listed(names: Collection[str]) -> str:
    first = ", ".join(map(shown, list(names)[:_MOST_LISTED]))
    return first + (f" and {len(names) - _MOST_LISTED:,} more" if len(names) > _MOST_LISTED else "")
