"""Small replays that use every key of the format, and damaged copies of them."""

import base64
import json

import numpy as np

from steelviz_replay.states import deflated
from tests.faults.mutation import garbled, mutated
from tests.support import SAMPLES

_HERE = [0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 1.0]
_TETRAHEDRON = {"v": [0.0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0, 1], "i": [0, 2, 1, 0, 1, 3, 0, 3, 2, 1, 2, 3]}


def packed(numbers):
    return base64.b64encode(np.asarray(numbers, "<f4").tobytes()).decode()


def recorded():
    """One of our own runs, with states, steps and findings."""
    replay = json.loads((SAMPLES / "replay_format_1.json").read_text())
    (run,) = replay["variants"]
    run["settings"] = {key: run["settings"][key] for key in ("dt", "iterations", "free_body_constraint_max")}
    run["steps"] |= {"time": run["states"]["time"], "analytic": {"energy": packed([1])}}
    run["events"] += [{"time": 0.1, "label": kind, "symptom": kind} for kind in ("dropped_rows", "sinking", "jitter")]
    run |= {"parameters": {"height": 0.5}, "notes": ["A note."], "scene": "drop"}
    return replay | {"claims": [{"stated": 1.0}]}


def bare():
    """Only frames, as a plain loop records them: every shape, a rod, particles, two worlds and a ghost."""
    places = [[[0.3 * body, 0, 0.2 - 0.08 * frame, 0, 0, 0, 1] for body in range(3)] for frame in range(4)]
    shapes = [{"b": -1, "t": 1, "s": [0.0, 0.0], "x": _HERE}, {"b": -1, "t": 1, "s": [1.0, 1.0], "x": _HERE, "w": 1}]
    shapes += [{"b": body, "t": kind, "s": [0.05] * 3, "x": _HERE} for body, kind in enumerate([4, 4, 7])]
    shapes += [{"b": 2, "t": kind, "s": [0.05] * 3, "x": _HERE, "c": "#aa3300"} for kind in (3, 5, 6, 9)]
    shapes += [{"b": 2, "t": kind, "s": [0.1] * 3, "x": _HERE, **_TETRAHEDRON} for kind in (8, 10)]
    cloud = {"count": 3, "frames": packed(np.tile(np.eye(3) / 4, (4, 1))), "radius": 0.01}
    run = {"label": "bare", "fps": 30, "ghost": False, "slot": 0, "bodies": 3, "frames": 4, "poses": packed(places)}
    run |= {"shapes": shapes, "metric": [{"z": 0.1 * frame} for frame in range(4)], "wall_s": 0.1, "overflow": True}
    run |= {"awake": [[1, 1, 0]] * 4, "rods": [{"name": "rod", "bodies": [0, 1]}], "body_masses": [1.0, 2.0, None]}
    run |= {"settings": {"dt": 0.01, "iterations": 4, "contact_gap": 0.1, "free_body_constraint_max": 8}}
    cloth = cloud | {"tris": [0, 1, 2], "groups": [{"name": "towel", "kind": "cloth", "count": 3, "c": "#0033aa"}]}
    joints = {"names": ["hinge"], "bodies": [1], "linear": [False], "limits": packed([-1, 1])}
    run |= {
        "joints": joints | dict.fromkeys(("positions", "velocities"), packed([0, 1, 2, 3])),
        "body_worlds": [0, 0, None],
    }
    states = {"time": packed([0, 0.1]), "bodies": deflated(np.ones((2, 3, 18))), "contact_counts": [1, 0]}
    states |= {"contacts": deflated(np.ones((1, 10))), "slips": deflated(np.ones(1))}
    links = [[body - 1, body + 1, *_HERE, *_HERE, 0, 0, 0, 1, 1, 1, 0, 0, 0] for body in range(3)]
    axes = [[2, 0, slides, 0, 1, 0, -1, 1, -5, 5, np.inf] for slides in (1, 0)]
    structure = {"bodies": deflated(np.array(links)), "axis_count": 2, "axes": deflated(np.array(axes)), "names": ["j"]}
    series = dict.fromkeys(("position", "target", "effort"), deflated(np.eye(2)))
    structure |= {"time": states["time"], "series": series, "unenforced": ["limits"]}
    opening = {"world": 0, "time": 0.05, "caption": "Look here."}
    variants = [
        run | {"particles": cloth, "frame_states": states, "structure": structure},
        run | {"label": "ghost", "ghost": True, "particles": cloud},
    ]
    return json.loads(json.dumps(recorded() | {"variants": variants, "opening": opening}))


def damaged_replay(chance):
    """A file's bytes, and what was done to it."""
    sample = chance.choice([recorded, bare])()
    if chance.random() < 0.1:
        return garbled(json.dumps(sample).encode(), chance), "garbled"
    document, changes = mutated(sample, chance)
    return json.dumps(document).encode(), changes
