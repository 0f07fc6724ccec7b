"""How many of the machine's cores to use."""

import os

from steelviz_solver.core.errors import SettingsError


def usable_cores() -> int:
    """Within a container's quota, and this process's affinity."""
    asked = os.environ.get("STEELVIZ_THREADS", "").strip()
    if not asked:
        import loky

        return int(loky.cpu_count())
    if not (asked.isdecimal() and int(asked)):
        raise SettingsError(f"STEELVIZ_THREADS is {asked!r}. Set it to a whole number from 1 up, or leave it unset.")
    return int(asked)
