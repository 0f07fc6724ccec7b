"""Ctrl-C and kills. Ctrl-C in a sweep is tested in `tests/solver/search`."""

import contextlib
import os
import select
import signal
import subprocess
import sys

import pytest

from tests.support import ENGINES, ROOT

pytestmark = [pytest.mark.slow, pytest.mark.skipif(os.name == "nt", reason="It needs POSIX's process groups.")]

# As a terminal does, it interrupts its whole group. A run that went on would pass the limit on processor time.
RUNS = """
import os, resource, signal, sys, threading, time
import steelviz as sv
from steelviz.cli import main
from tests.support import ENGINES, SCENES

def press_until(ended):
    time.sleep(0.3)
    os.killpg(0, signal.SIGINT)
    while not ended.wait(15):  # Python drops an interrupt that lands in a finalizer.
        os.killpg(0, signal.SIGINT)

usual = resource.getrlimit(resource.RLIMIT_CPU)
for engine in ENGINES:
    sv.simulate(SCENES / "ok_rest.xml", seconds=0.01, engine=engine)
    sys.argv = ["steelviz", "run", str(SCENES / "ok_rest.xml"), "--seconds", "20000", "--engine", engine]
    resource.setrlimit(resource.RLIMIT_CPU, (int(time.process_time()) + 40, usual[1]))
    ended = threading.Event()
    try:
        threading.Thread(target=press_until, args=[ended], daemon=True).start()
        main()
    except SystemExit as stop:
        print(engine, stop.code)
    except KeyboardInterrupt:  # Before the command had begun.
        print(engine, 130)
    ended.set()
    resource.setrlimit(resource.RLIMIT_CPU, usual)
"""
SWEEP = """
import os, signal, time
import steelviz as sv
from tests.support import one_box

def measure(run, parent=os.getpid()):
    if os.getpid() != parent:
        os.kill(parent, signal.SIGKILL)
    if run.settings.iterations > 1:
        time.sleep(600)
    return 0

sv.sweep(one_box, {"iterations": range(1, 9)}, seconds=0.01, engine="mujoco", metrics={"m": measure}, workers=2)
"""
# Each process that the script starts inherits this end of a pipe, which so stays open while any of them lives.
PASS_ON = """
import subprocess
start = subprocess.Popen.__init__
subprocess.Popen.__init__ = lambda self, *args, **options: start(self, *args, **options | {"pass_fds": [%d]})
"""


def finished(script):
    """Returns once the script and every process that it started have ended."""
    reading, writing = os.pipe()
    command = [sys.executable, "-c", PASS_ON % writing + script]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True, "pass_fds": [writing]}
    with (
        subprocess.Popen(command, cwd=ROOT, start_new_session=True, **pipes) as process,
        os.fdopen(reading) as lifeline,
    ):
        os.close(writing)
        try:
            out, err = process.communicate(timeout=400)
            assert select.select([lifeline], [], [], 120)[0]
        finally:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
    return process.returncode, out, err


def test_ctrl_c_ends_a_run_on_each_engine_and_leaves_no_process():
    status, out, err = finished(RUNS)
    assert (status, out.splitlines()) == (0, [f"{engine} 130" for engine in ENGINES]), err


def test_the_workers_of_a_sweep_that_is_killed_end_too():
    assert finished(SWEEP)[0] == -signal.SIGKILL
