"""Running one of Newton's importers, and turning what it says into notes and errors."""

import contextlib
import logging
import warnings
from collections.abc import Iterator
from typing import Any

from pydantic import ValidationError

from steelviz_replay.errors import SteelvizError
from steelviz_replay.reader import first_fault
from steelviz_solver.engines.steel.model import new_builder
from steelviz_solver.engines.steel.quiet_warp import exclusive_and_quiet
from steelviz_solver.errors import SceneError
from steelviz_solver.extras import needs_extra

# No file has this gap, so a shape that ends up with it did not set its own.
UNSET_GAP = 0.123456789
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
    with exclusive_and_quiet(), warnings.catch_warnings(record=True) as said:
        warnings.simplefilter("always")
        logger.addHandler(collector)
        try:
            builder = new_builder()
            builder.rigid_gap = UNSET_GAP
            yield builder
        except SteelvizError:
            raise
        except ValidationError as error:
            part, fault = _PARTS.get(error.title, error.title.lower()), first_fault(error).replace("'' ", "it ", 1)
            raise SceneError(f"{source} has a {part} that cannot be run: {fault}. Correct its numbers.") from None
        except ImportError as error:
            raise SceneError(f"A package is missing ({error}). {source} {needs_extra('import')}") from error
        except Exception as error:  # The importers raise whatever a bad file leads them into.
            reason = " ".join(str(error).split())[:1000].rstrip(".")
            raise SceneError(
                f"Newton cannot import {source}: {type(error).__name__}: {reason}. "
                "Check the file in the program that it was written for."
            ) from error
        finally:
            logger.removeHandler(collector)
    notes += [f"Newton: {each.message}" for each in said if not issubclass(each.category, DeprecationWarning)]
    notes[:] = dict.fromkeys(notes)
