"""Checks public robots, and prints what differs for each that fails. Exits with 1 if that has no confirmed cause."""

import argparse
import logging
import sys
import time
from collections import Counter
from collections.abc import Callable
from pathlib import Path

from benchmarks.robots.air import air_test
from benchmarks.robots.catalog import REFUSED_BY_MUJOCO, RobotFile, robot_files
from benchmarks.robots.ground import ground_test
from benchmarks.robots.masses import has_links, mass_test
from benchmarks.robots.reference import compiled, has_mechanism
from benchmarks.robots.verdict import Verdict
from steelviz_replay.errors import SteelvizError

# By option: the check, the formats that it takes, and what a file that passes does.
CHECKS: dict[str, tuple[Callable[[Path], Verdict], tuple[str, ...], str]] = {
    "air": (air_test, ("MJCF",), "move in the air as in MuJoCo"),
    "mass": (mass_test, ("URDF",), "load with their file's total mass"),
    "ground": (ground_test, ("MJCF", "URDF", "USD"), "run for a second on the ground with no false finding"),
}


def main() -> int:
    parser = argparse.ArgumentParser("python -m benchmarks.robots", description=__doc__)
    parser.add_argument("patterns", nargs="*", default=["*"], help="files, or parts of names, such as go1 or 'ur*e'")
    for name, (_, formats, claim) in CHECKS.items():
        parser.add_argument(f"--{name}", action="store_true", help=f"only whether {', '.join(formats)} files {claim}")
    options = parser.parse_args()
    for logger in ("steelviz", "steelviz.progress"):  # Notes are printed with the failures.
        logging.getLogger(logger).setLevel(logging.ERROR)
    if not (files := robot_files(options.patterns)):
        parser.error(f"no MJCF, URDF or USD file matches {' '.join(options.patterns)}")

    chosen = {name: check for name, check in CHECKS.items() if getattr(options, name)} or CHECKS
    verdicts: dict[str, list[Verdict]] = {name: [] for name in chosen}
    for file in files:
        names = [name for name, (_, formats, _) in chosen.items() if file.format in formats]
        if names and (reason := _why_left_out(file)):
            print(f"left out     {file.name}: {reason}", flush=True)
            continue
        for name in names:
            if not (name == "air" and file.name.endswith(REFUSED_BY_MUJOCO)):
                verdicts[name].append(_checked(name, file))

    print()
    for name, (_, formats, claim) in chosen.items():
        passed, count = sum(verdict.passed for verdict in verdicts[name]), len(verdicts[name])
        print(f"{passed} of {count} {', '.join(formats)} robots {claim}")
        for remark, some in Counter(verdict.remark for verdict in verdicts[name] if verdict.remark).items():
            print(f"  {some} {remark}")
    return 0 if all(each.passed or each.remark for some in verdicts.values() for each in some) else 1


def _why_left_out(file: RobotFile) -> str | None:
    if file.format == "URDF" and not has_links(file.path):
        return "it has no links"
    if file.name.endswith(REFUSED_BY_MUJOCO):
        return None
    try:
        return "it has no joints" if file.format == "MJCF" and not has_mechanism(compiled(file.path)) else None
    except ValueError as error:
        return f"MuJoCo refuses it: {str(error).splitlines()[0]}"


def _checked(name: str, file: RobotFile) -> Verdict:
    started = time.perf_counter()
    try:
        verdict = CHECKS[name][0](file.path)
    except SteelvizError as error:
        verdict = Verdict((f"it is refused: {error}",))
    except Exception as error:  # One robot's crash must not hide how the others do.
        verdict = Verdict((f"it crashes: {error!r}",))
    print(f"{'ok' if verdict.passed else 'FAILS':5} {name:6} {file.name} ({time.perf_counter() - started:.1f} s)")
    print("" if verdict.passed else f"{verdict}\n", end="", flush=True)
    return verdict


if __name__ == "__main__":
    sys.exit(main())
