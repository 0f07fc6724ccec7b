"""Does a robot stand or lie on the ground for a second with no false finding?"""

from pathlib import Path

import steelviz as sv
from benchmarks.robots.verdict import Verdict

SECONDS = 1.0


def ground_test(path: Path) -> Verdict:
    """Joint limits are on, since without them every limp robot truly bends through its own."""
    run = sv.simulate(path, seconds=SECONDS, enable_joint_limits=True)
    return Verdict(tuple(map(str, run.health.findings)), run.notes)
