"""Paths and helpers that tests share."""

import importlib.util
import os
import subprocess
import sys
from pathlib import Path

import numpy as np

import steelviz as sv

ROOT = Path(__file__).parents[1]
SAMPLES = ROOT / "tests" / "samples"
OLD_REPLAYS = [SAMPLES / f"{name}.json" for name in ("overlap", "shapes", "sleep", "cloth")]
LESSON_18 = ROOT / "tutorials" / "18_depenetration_velocity.py"
RECORDING_18 = ROOT / "tutorials" / "recordings" / "18_depenetration_velocity.json"
SCENES = SAMPLES / "scenes"
ROBOTS = SAMPLES / "robots"
G = 9.81
DT = 1 / 240
HOSTILE = "</script><script>window.injected = 1</script><img src=x onerror='window.injected = 1'> {x} `é`"

# The ways in which editors and shells save one and the same text.
SAVED_AS = {
    "bom": lambda text: text.encode("utf-8-sig"),
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "powershell": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "utf16-no-bom": lambda text: text.encode("utf-16-be"),
}


def one_box(*, ground=True, settings=None, **box):
    """A 10 cm cube of 1 kg named "box", by default at rest on the ground."""
    scene = sv.Scene(settings)
    if ground:
        scene.add_ground(friction=box.get("friction", 1.0), restitution=box.get("restitution", 0.0))
    scene.add_box("box", **{"size": (0.1, 0.1, 0.1), "pos": (0, 0, 0.05)} | box)
    return scene


def poses_of(run):
    """(steps + 1, bodies, 7), as a plain loop has them."""
    return np.stack([np.hstack([run.position(name), run.orientation(name)]) for name in run.names], axis=1)


def bundled(name):
    """One of the robots that come with Newton."""
    return Path(importlib.util.find_spec("newton").origin).parent / "examples" / "assets" / name


def python(*arguments, cwd=None, env=None, executable=sys.executable):
    command = [str(executable), *map(str, arguments)]
    return subprocess.run(command, cwd=cwd, env=os.environ | (env or {}), capture_output=True, text=True, timeout=900)


OTHER_ENGINES = ("rapier", "jolt", "mujoco")
ENGINES = ("steel", *OTHER_ENGINES)


def overlapping_stack():
    """Lesson 18's scene."""
    scene = sv.Scene()
    scene.add_ground()
    for name, z in [("bottom", 0.03), ("middle", 0.10), ("top", 0.17)]:
        scene.add_box(name, size=(0.16, 0.16, 0.10), pos=(0, 0, z))
    return scene
