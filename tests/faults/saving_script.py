"""Runs each writer over an old file, in a process that may write only 16 bytes. Prints how each one ended."""

import json
import os
import resource
import signal
import sys
from pathlib import Path

import steelviz as sv
from steelviz.cli.publishing import view
from steelviz.owned_folder import OwnedFolder
from tests.support import SAMPLES, one_box

REPLAY = SAMPLES / "replay_format_1.json"


def into_owned_folder(path):
    with OwnedFolder(path.parent) as folder:
        folder.write(path.name, os.urandom(100))


def outcome(write, path, on_limit):
    """Where SIGXFSZ is ignored, the write fails as on a full disk. Otherwise the process is killed in mid-write."""
    if not (child := os.fork()):
        signal.signal(signal.SIGXFSZ, on_limit)
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_FSIZE, (16, 16))
        try:
            write(path)
        except sv.SteelvizError as error:
            os._exit(2 if f"Cannot write {path}" in str(error) else 1)
        finally:
            os._exit(0)
    code = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    return {2: "refused", -signal.SIGXFSZ: "killed"}.get(code, code)


def main(folder):
    run = sv.simulate(one_box(), seconds=0.01, engine="mujoco")
    settings = sv.Settings(baumgarte=0.1, iterations=4)
    writers = {
        "replay.json": sv.load(REPLAY).save,
        "run.json": run.save,
        "comparison.json": sv.Comparison({"a": run}).save,
        "scene.json": one_box().save,
        "settings.toml": settings.save,
        "settings.json": settings.save,
        "translation.toml": sv.translate(settings, "steel", "jolt").save,
        "table.csv": lambda path: sv.export(run, path),
        "still.png": lambda path: sv.export(run, path, width=64),
        "motion.gif": lambda path: sv.export(run, path, width=64),
        "page.html": lambda path: sv.export(run, path),
        "view.html": lambda path: view(REPLAY, path),
        "notebook.ipynb": into_owned_folder,
    }
    results = {}
    for name, write in writers.items():
        write(path := folder / name)
        old, before = path.read_bytes(), set(folder.iterdir())
        full = outcome(write, path, signal.SIG_IGN)
        is_tidy = set(folder.iterdir()) == before
        results[name] = [full, is_tidy, outcome(write, path, signal.SIG_DFL), path.read_bytes() == old]
    print(json.dumps(results))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
