"""A Node process that runs Jolt. It takes one line of JSON, and answers with one."""

import contextlib
import json
import os
import re
import subprocess
import tempfile
import weakref
from pathlib import Path
from typing import IO, Any

from steelviz_solver.core.errors import SceneError
from steelviz_solver.engines.jolt import package as jolt_package

_SERVER = Path(__file__).parent / "js" / "server.mjs"
# WebAssembly's memory is fixed and not collected, so a process is retired before what it has not freed adds up.
_MOST_WORLDS = 50
_MOST_IDLE = 2
_SECONDS_TO_END = 10
_idle: list["JoltProcess"] = []
if hasattr(os, "register_at_fork"):  # A forked worker must not talk through its parent's pipes.
    os.register_at_fork(after_in_child=_idle.clear)


class JoltProcess:
    """It holds one world at a time, and ends when nothing refers to it any more."""

    def __init__(self) -> None:
        self._worlds, self._is_in_sync = 0, True
        self._complaints = tempfile.TemporaryFile()  # noqa: SIM115
        command = [
            str(jolt_package.node()),
            str(_SERVER),
            (jolt_package.folder() / jolt_package.ENTRY).resolve().as_uri(),
        ]
        # In a session of its own, so that a notebook's interrupt does not end a process that is idle.
        self._node = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=self._complaints, start_new_session=True
        )
        weakref.finalize(self, _stop, self._node, self._complaints)

    @staticmethod
    def borrow() -> "JoltProcess":
        """Starting Node takes longer than most runs, so a process that is idle is used again."""
        while True:
            try:
                process = _idle.pop()
            except IndexError:
                return JoltProcess()
            if process._node.poll() is None:
                return process

    def give_back(self) -> None:
        self._worlds += 1
        if self._is_in_sync and self._worlds < _MOST_WORLDS and len(_idle) < _MOST_IDLE:
            _idle.append(self)

    def ask(self, command: str, **arguments: Any) -> Any:
        if not self._is_in_sync:
            raise SceneError("This run on Jolt was interrupted in a step. Start it again, or call reset().")
        assert self._node.stdin
        assert self._node.stdout
        self._is_in_sync = False  # Until the answer has been read whole.
        try:
            self._node.stdin.write(json.dumps({"command": command, **arguments}).encode() + b"\n")
            self._node.stdin.flush()
            answer = json.loads(self._node.stdout.readline())
        except (OSError, ValueError):
            raise SceneError(self._why_it_ended()) from None
        if "error" in answer:
            raise SceneError(f"Jolt cannot run this scene: {answer['error']}")
        self._is_in_sync = True
        return answer["result"]

    def _why_it_ended(self) -> str:
        try:
            status = self._node.wait(_SECONDS_TO_END)
        except subprocess.TimeoutExpired:
            return "Jolt's process gave an answer that cannot be read. Run it again."
        self._complaints.seek(0)
        said = self._complaints.read().decode(errors="replace").strip()[-300:]
        last_words = f" Its last words: {said}" if said else ""
        if status < 0:
            return (
                f"Jolt's process was killed by signal {-status}, as happens when the machine runs out of memory "
                f"or someone ends it. Run it again.{last_words}"
            )
        version = subprocess.run([str(jolt_package.node()), "--version"], capture_output=True, text=True).stdout.strip()
        if re.match(r"v1?\d\.", version):
            return f"Jolt needs Node.js 20 or later, and {jolt_package.node()} is {version}. Update it."
        return f"Jolt's process ended with status {status}.{last_words}"


def _stop(node: subprocess.Popen[bytes], complaints: IO[bytes]) -> None:
    node.kill()
    node.wait()
    for stream in filter(None, (node.stdin, node.stdout, complaints)):
        with contextlib.suppress(OSError):  # A message that was cut short cannot be flushed.
            stream.close()
