"""Runs every benchmark. Exits with 1 if one misses its goal."""

import logging
import os
import sys

import newton
import warp as wp

from benchmarks import driven_robot, lesson_18, worlds

if __name__ == "__main__":
    wp.config.log_level = wp.LOG_WARNING
    logging.getLogger("steelviz").setLevel(logging.ERROR)  # The robot's notes would repeat in every round.
    print(f"{wp.get_device().name}, {os.cpu_count()} cores, Newton {newton.__version__}, Warp {wp.__version__}")
    met = [benchmark.measure() for benchmark in (lesson_18, driven_robot, worlds)]
    sys.exit(0 if all(met) else 1)
