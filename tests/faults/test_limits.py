"""Files past the limits are refused by a process that has little memory and little processor time."""

import json
from pathlib import Path

import pytest

from tests.faults.oversized import REPLAYS, SCENES, SETTINGS
from tests.faults.replays import recorded
from tests.support import python

pytestmark = pytest.mark.slow

# The time is the processor's and not the clock's, so that a busy machine changes nothing.
CAPPED = """
import gc, json, resource
from pathlib import Path
import steelviz as sv
import steelviz_solver.importers.mjcf
import steelviz_solver.importers.usd  # Newton reserves more addresses than the cap allows.

in_use = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_AS, (in_use + 400 * 2**20,) * 2)
resource.setrlimit(resource.RLIMIT_CPU, (60, 60))
for read, folder in [(sv.load, "replays"), (sv.Scene.load, "scenes"), (sv.Settings.load, "settings")]:
    for path in Path(folder).iterdir():
        try:
            message = repr(read(path))
        except sv.SteelvizError as error:
            message = str(error)
        print(json.dumps([f"{folder}/{path.name}", message]), flush=True)
gc.freeze()  # For a quick exit.
"""
FILES = {
    f"{folder}/{name}": case
    for folder, cases in {"replays": REPLAYS, "scenes": SCENES, "settings": SETTINGS}.items()
    for name, case in cases.items()
} | {
    "replays/an ordinary one": (lambda: json.dumps(recorded()), "<Replay of 'run'>"),
    "replays/empty lists": (lambda: "[" + "[]," * 12_000_000 + "0]", "more than fits in memory"),
}


@pytest.mark.skipif(not Path("/proc/self/statm").exists(), reason="Only Linux enforces the cap.")
def test_files_past_the_limits_are_refused_under_a_memory_cap(tmp_path):
    for name, (text, _) in FILES.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text())
    done = python("-c", CAPPED, cwd=tmp_path)
    assert done.returncode == 0, done.stdout + done.stderr
    messages = dict(map(json.loads, done.stdout.splitlines()))
    assert {name: messages[name] for name, (_, words) in FILES.items() if words not in messages[name]} == {}
