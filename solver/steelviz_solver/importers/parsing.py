"""Running one of Newton's importers, and turning what it says into notes and errors."""

import contextlib
import logging
import warnings
from collections.abc import Iterator
from typing import Any

from steelviz_replay.errors import SteelvizError
from steelviz_solver.engines.steel.model import new_builder
from steelviz_solver.engines.steel.quiet_warp import exclusive_and_quiet
from steelviz_solver.errors import SceneError
from steelviz_solver.extras import needs_extra

# No file has this gap, so a shape that ends up with it did not set its own.
UNSET_GAP = 0.123456789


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
        except ImportError as error:
            raise SceneError(f"A package is missing ({error}). {source} {needs_extra('import')}") from error
        except Exception as error:  # The importers raise whatever a bad file leads them into.
            raise SceneError(
                f"Newton cannot import {source}: {type(error).__name__}: {' '.join(str(error).split())}"
            ) from error
        finally:
            logger.removeHandler(collector)
    notes += [f"Newton: {each.message}" for each in said if not issubclass(each.category, DeprecationWarning)]
    notes[:] = dict.fromkeys(notes)
