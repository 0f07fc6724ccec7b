"""A real JupyterLab under a headless Chromium, for the benchmarks, the tests and the README's picture."""

import contextlib
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import nbformat
from playwright.sync_api import Browser, Locator, Page, sync_playwright

PATIENCE_MS = 300_000  # A cold machine compiles kernels meanwhile.
OPTIONS = [
    "--no-browser",
    "--port=0",
    "--LabApp.expose_app_in_browser=True",
    "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
    "--LabApp.extension_manager=readonly",
    "--LabApp.news_url=None",
]
_PLAIN = ["-m", "jupyterlab", "--ip=127.0.0.1", "--allow-root"]
_PANEL = "window.jupyterapp?.shell.currentWidget"


@contextlib.contextmanager
def chromium() -> Iterator[Browser]:
    on_path = filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome")))
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=os.environ.get("STEELVIZ_CHROMIUM") or next(on_path, None))
        yield browser
        browser.close()


@dataclass(frozen=True)
class Server:
    folder: Path
    url: str
    token: str
    hostname: str
    log: Path


@contextlib.contextmanager
def serving(folder: Path, command: Sequence[str] = _PLAIN) -> Iterator[Server]:
    """`command` is Python's arguments. Signatures and workspaces stay out of the developer's own."""
    with tempfile.TemporaryDirectory() as scratch, (log := Path(scratch) / "log").open("w") as output:
        own = {name: f"{scratch}/{name}" for name in ("JUPYTER_DATA_DIR", "JUPYTER_CONFIG_DIR", "JUPYTER_RUNTIME_DIR")}
        arguments = [sys.executable, *command, *OPTIONS]
        with subprocess.Popen(arguments, cwd=folder, env=os.environ | own, stdout=output, stderr=output) as process:
            try:
                deadline = time.monotonic() + 180
                while "is running at" not in log.read_text():
                    if process.poll() is not None or time.monotonic() > deadline:
                        raise RuntimeError(log.read_text())
                    time.sleep(0.2)
                info = json.loads(next(Path(own["JUPYTER_RUNTIME_DIR"]).glob("jpserver-*.json")).read_text())
                yield Server(folder, info["url"], info["token"], info["hostname"], log)
            finally:
                process.terminate()


class Notebook:
    """A notebook in a page that may reach nothing but the server. `faults` gathers what it tries, and its errors."""

    def __init__(self, browser: Browser, server: Server, **page_options: Any) -> None:
        self._server = server
        self.faults: list[str] = []
        page_options.setdefault("viewport", {"width": 1250, "height": 1100})
        self.page: Page = browser.new_page(**page_options)
        self.page.set_default_timeout(90_000)
        self.page.on("pageerror", self._note)
        self.page.route(lambda url: not url.startswith((server.url, "blob:")), self._refuse)

    def _note(self, error: Any) -> None:
        """JupyterLab has errors of its own in a notebook without a kernel. Ours come from evaluated code."""
        origin = "".join((error.stack or "").splitlines()[1:2])
        if "eval" in origin or "/static/" not in origin:
            self.faults.append(str(error))

    def _refuse(self, route: Any) -> None:
        self.faults.append(route.request.url)
        route.abort()

    def create(self, name: str, *cells: str) -> None:
        notebook = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, cells)))
        notebook.metadata.kernelspec = {"name": "python3", "display_name": "Python 3", "language": "python"}
        nbformat.write(notebook, self._server.folder / name)
        self.open(name)

    def open(self, name: str, *, with_kernel: bool = True) -> None:
        self.page.goto(f"{self._server.url}lab?reset&token={self._server.token}")
        self.page.wait_for_function("window.jupyterapp?.restored")
        preference = {"shouldStart": with_kernel, "canStart": with_kernel}
        self.command("docmanager:open", path=name, kernelPreference=preference)
        self.page.evaluate(f"async () => {{ await {_PANEL}.revealed; window.jupyterapp.shell.collapseLeft() }}")
        if with_kernel:
            self.wait_for_kernel()

    def wait_for_kernel(self) -> None:
        self.page.wait_for_function(f"{_PANEL}?.sessionContext?.session?.kernel?.status === 'idle'")

    def command(self, name: str, **arguments: Any) -> None:
        self.page.evaluate(
            "async ([name, args]) => { await jupyterapp.commands.execute(name, args) }", [name, arguments]
        )

    def select(self, cell: int) -> Locator:
        """Make it the active cell, and bring it into view."""
        self.page.evaluate(
            f"async n => {{ const notebook = {_PANEL}.content; notebook.activeCellIndex = n;"
            "await notebook.scrollToItem(n, 'start') }",
            cell,
        )
        return self.page.locator(".jp-Cell.jp-mod-active")

    def run(self, cell: int) -> Locator:
        active = self.select(cell)
        self.command("notebook:run-cell")
        for error in active.locator(
            "[data-mime-type='application/vnd.jupyter.error'], .jp-RenderedText .ansi-red-fg"
        ).all():
            raise RuntimeError(active.inner_text() + error.inner_text())
        return active

    def save_and_close(self) -> None:
        """The kernel goes too."""
        self.command("docmanager:save")
        self.page.evaluate(f"async () => {{ await {_PANEL}.sessionContext.shutdown() }}")
        self.command("application:close-all")
