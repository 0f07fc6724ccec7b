"""Debian's Firefox, which Playwright cannot drive, through WebDriver BiDi."""

import contextlib
import itertools
import json
import os
import re
import shutil
import subprocess
import threading

import websocket

PATIENCE_S = 180
PREFERENCES = {
    "network.dns.disabled": True,  # Its own services stay unasked.
    "ui.prefersReducedMotion": 1,
    "webgl.force-enabled": True,  # Also with a driver that draws in software.
}


def executable():
    return shutil.which("firefox-esr") or shutil.which("firefox")


class Firefox:
    """One tab. `errors` gathers what its scripts threw or logged as an error."""

    def __init__(self, connection):
        self._connection, self._ids, self.errors = connection, itertools.count(), []
        self._call("session.new", capabilities={})
        self._call("session.subscribe", events=["log.entryAdded"])
        self._tab = self._call("browsingContext.getTree")["contexts"][0]["context"]
        self._call("browsingContext.setViewport", context=self._tab, viewport={"width": 1100, "height": 900})

    def _call(self, method, **params):
        number = next(self._ids)
        self._connection.send(json.dumps({"id": number, "method": method, "params": params}))
        while (message := json.loads(self._connection.recv())).get("id") != number:
            if message["params"].get("level") == "error":
                self.errors.append(message["params"]["text"])
        assert message["type"] == "success", message
        return message["result"]

    def open(self, url):
        self._call("browsingContext.navigate", context=self._tab, url=url, wait="complete")

    def evaluate(self, expression):
        code = f"(async () => JSON.stringify(await ({expression}) ?? null))()"
        answer = self._call("script.evaluate", expression=code, target={"context": self._tab}, awaitPromise=True)
        assert answer["type"] == "success", answer["exceptionDetails"]["text"]
        return json.loads(answer["result"]["value"])

    def wait_for(self, condition):
        self.evaluate(f"(async () => {{ while (!({condition})) await new Promise(requestAnimationFrame) }})()")

    def press(self, key):
        keys = {"type": "key", "id": "keys", "actions": [{"type": kind, "value": key} for kind in ("keyDown", "keyUp")]}
        self._call("input.performActions", context=self._tab, actions=[keys])


@contextlib.contextmanager
def _started(command, announcement, **variables):
    """Yields the first match of `announcement` in what it prints. The rest is read too, so that it never blocks."""
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    with subprocess.Popen(command, env=os.environ | variables, text=True, errors="replace", **pipes) as process:
        watchdog = threading.Timer(3 * PATIENCE_S, process.kill)
        reader = threading.Thread(target=process.stdout.read)
        watchdog.start()
        try:
            announced = next(found[0] for line in process.stdout if (found := re.search(announcement, line)))
            reader.start()
            yield announced
        finally:
            process.terminate()
            process.wait()
            watchdog.cancel()
            if reader.is_alive():
                reader.join()


@contextlib.contextmanager
def firefox(home):
    """Even when headless, it has WebGL only with an X server."""
    (profile := home / "profile").mkdir()
    lines = (f"user_pref({json.dumps(name)}, {json.dumps(value)});\n" for name, value in PREFERENCES.items())
    (profile / "user.js").write_text("".join(lines))
    command = [executable(), "--headless", "--no-remote", "--profile", profile, "--remote-debugging-port=0"]
    with (
        _started(["Xvfb", "-displayfd", "1", "-nolisten", "tcp"], r"^\d+$") as display,
        _started(command, r"ws://\S+", DISPLAY=f":{display}", HOME=str(home)) as address,
        contextlib.closing(websocket.create_connection(f"{address}/session", PATIENCE_S, suppress_origin=True)) as link,
    ):
        yield Firefox(link)
