"""Runs the benchmarks that are named, or all. Exits with 1 if one misses its goal."""

import importlib
import logging
import os
import sys

import newton
import warp as wp

NAMES = (
    "lesson_18",
    "pyramid",
    "driven_robot",
    "real_robots",
    "visuals",
    "worlds",
    "threads",
    "episodes",
    "scaling",
    "watching",
    "first_use",
    "deformables",
    "notebook",
    "exports",
    "sliders",
    "crowds",
    "searches",
    "doctor.robots",
    "lessons",
)

if __name__ == "__main__":
    wp.config.log_level = wp.LOG_WARNING
    for logger in ("steelviz", "steelviz.progress"):  # Notes and progress would repeat in every round.
        logging.getLogger(logger).setLevel(logging.ERROR)
    print(f"{wp.get_device().name}, {os.cpu_count()} cores, Newton {newton.__version__}, Warp {wp.__version__}")
    met = [importlib.import_module(f"benchmarks.{name}").measure() for name in sys.argv[1:] or NAMES]
    sys.exit(0 if all(met) else 1)
