"""The errors that bad input raises. Their messages name the cause and the way out."""

import difflib
import reprlib
from collections.abc import Iterable


class SteelvizError(ValueError):
    """Bad input: a setting, a scene, a file or an argument."""

    def _render_traceback_(self) -> list[str]:
        """What IPython shows in place of the traceback, whose frames are ours and would bury the message."""
        return [f"\x1b[31m{type(self).__name__}\x1b[39m: {self}"]


class ReplayError(SteelvizError):
    """A file that is not a whole, consistent replay."""


def did_you_mean(word: object, choices: Iterable[str]) -> str:
    """Return " Did you mean 'x'?" for the choice nearest to `word`, or "" if none is near."""
    by_folded = {choice.casefold(): choice for choice in choices}
    near = difflib.get_close_matches(str(word)[:200].casefold(), by_folded, n=1)
    return f" Did you mean {by_folded[near[0]]!r}?" if near else ""


def shown(value: object) -> str:
    """Quote a user's value in a message, cut short if it is long."""
    short = reprlib.Repr()
    short.maxstring = short.maxother = 70
    return short.repr(value)


def reason_of(error: BaseException) -> str:
    """Ours says it all. One from the user's own code needs its kind."""
    return str(error) if isinstance(error, SteelvizError) else f"{type(error).__name__}: {error}"
