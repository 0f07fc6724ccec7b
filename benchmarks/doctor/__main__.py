"""Counts the doctor's false alarms on random healthy machines, and the planted faults that it names and fixes."""

import argparse
import logging
import sys
import textwrap

from benchmarks.doctor.faults import FAULTS
from benchmarks.doctor.healthy import HEALTHY
from benchmarks.doctor.rates import alarms, treated

GOAL = 0.9


def main() -> int:
    parser = argparse.ArgumentParser("python -m benchmarks.doctor", description=__doc__)
    parser.add_argument("kinds", nargs="*", default=[""], help="parts of the kinds' names, such as grip")
    parser.add_argument("--draws", type=int, default=10, help="of each kind")
    parser.add_argument("--first", type=int, default=2000, help="the first seed; the tests use lower ones")
    options = parser.parse_args()
    for logger in ("steelviz", "steelviz.progress"):
        logging.getLogger(logger).setLevel(logging.ERROR)
    seeds = range(options.first, options.first + options.draws)
    healthy, faults = (
        [kind for kind in table if any(part in kind for part in options.kinds)] for table in (HEALTHY, FAULTS)
    )
    false = named = fixed = 0
    for kind in healthy:
        found = {seed: alarm for seed in seeds if (alarm := alarms(kind, seed))}
        false += len(found)
        print(f"{kind}: {len(found)} of {len(seeds)} get a finding", flush=True)
        for seed, alarm in found.items():
            print(f"    seed {seed}: {alarm[0]}")
    for kind in faults:
        outcomes = {seed: treated(kind, seed) for seed in seeds}
        own = (
            sum(each.is_named for each in outcomes.values()),
            sum(e.is_named and e.is_fixed for e in outcomes.values()),
        )
        named, fixed = named + own[0], fixed + own[1]
        print(f"{kind}: {own[0]} of {len(seeds)} are named, and {own[1]} fixed", flush=True)
        for seed, each in outcomes.items():
            if not (each.is_named and each.is_fixed):
                print(textwrap.indent(f"seed {seed}: {each.report}".replace("\n\n", "\n"), "    "))
    planted = len(faults) * len(seeds)
    print(f"\n{false} of {len(healthy) * len(seeds)} healthy machines get a finding (goal: none)")
    print(f"{named} of {planted} faults are named, and {fixed} are named and fixed (goal: {GOAL:.0%})")
    return 0 if not false and fixed >= GOAL * planted else 1


if __name__ == "__main__":
    sys.exit(main())
