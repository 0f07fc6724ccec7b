"""Running Newton's USD importer, and turning what it says into notes and errors."""

import contextlib
import logging
import math
import re
import warnings
from collections.abc import Iterator
from typing import Any

from pydantic import ValidationError

from steelviz_replay.errors import SteelvizError
from steelviz_replay.reader import first_fault
from steelviz_solver.core.errors import SceneError
from steelviz_solver.engines.steel.model import new_builder
from steelviz_solver.engines.steel.warp_internals.log import warp_lock
from steelviz_solver.importers.newton_lists import UNSET_GAP

_SETTLED = re.compile("non-unit (mass|linear) units are not supported")  # By units.py.
_USD_SOURCE = re.compile(r"Error in '[^']*' at line \d+ in file \S+ : ")  # The place in USD's own C++.
_USD_SYNTAX = re.compile(r" : '(.+?):(\d+):(\d+): ")
_PARTS = {"Geom": "shape", "Axis": "joint", "Inertial": "body", "Mimic": "mimic joint"}


class _Collector(logging.Handler):
    def __init__(self, notes: list[str]) -> None:
        super().__init__(logging.WARNING)
        self._notes = notes

    def emit(self, record: logging.LogRecord) -> None:
        self._notes.append(f"Newton: {record.getMessage()}")


@contextlib.contextmanager
def parsing(source: str, notes: list[str]) -> Iterator[Any]:
    """Gives a `newton.ModelBuilder` to import `source` into."""
    collector, logger = _Collector(notes), logging.getLogger("newton")
    with warp_lock(), warnings.catch_warnings(record=True) as said:
        warnings.simplefilter("always")
        logger.addHandler(collector)
        try:
            builder = new_builder()
            builder.rigid_gap = UNSET_GAP
            # Newton's stand-ins for no limit would pass for real ones, once they are scaled from centimetres.
            builder.default_joint_cfg.effort_limit = builder.default_joint_cfg.velocity_limit = math.inf
            yield builder
        except SteelvizError:
            raise
        except ValidationError as error:
            part, fault = _PARTS.get(error.title, error.title.lower()), first_fault(error).replace("'' ", "it ", 1)
            raise SceneError(f"{source} has a {part} that cannot be run: {fault}. Correct its numbers.") from None
        except Exception as error:  # The importer raises whatever a bad file leads it into.
            raise SceneError(f"{source} cannot be imported: {_cause(error)}") from error
        finally:
            logger.removeHandler(collector)
    notes += [f"Newton: {each.message}" for each in said if not issubclass(each.category, DeprecationWarning)]
    notes[:] = dict.fromkeys(note for note in notes if not _SETTLED.search(note))


def _cause(error: Exception) -> str:
    if isinstance(error, ModuleNotFoundError) and error.name:
        return f"Newton needs the Python module {error.name!r} for something in it. Install the package that has it."
    if place := _USD_SYNTAX.search(str(error)):
        return f"{place[1]}, line {place[2]}, column {place[3]} is not valid USD. Correct the text there."
    reason = _USD_SOURCE.sub("", " ".join(str(error).split()))[:1000].strip("' .")
    if not reason or isinstance(error, LookupError | AttributeError | TypeError):  # Their words are not about the file.
        reason = "Newton's importer met something in it that it does not expect" + (f" ({reason})" if reason else "")
    return f"{reason}. Check the file with `usdchecker`, or in the program that it was written for."
