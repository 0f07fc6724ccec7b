import os
import signal
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest
from hypothesis import settings

from steelviz.cli import main

# The copy that `npm ci` installs, since each test has an empty cache.
os.environ.setdefault("STEELVIZ_JOLT", str(Path(__file__).parents[1] / "node_modules" / "jolt-physics"))
settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")
PATIENCE_MS = 90_000  # The browser draws in software, beside a second worker that may be compiling kernels.


@pytest.fixture(scope="session", autouse=True)
def _on_the_cpu():
    """The expected values are the CPU's, also on a machine with a GPU. GPU tests name their device."""
    import warp as wp

    wp.set_device("cpu")


@pytest.fixture(scope="session", autouse=True)
def _ctrl_c_as_in_a_terminal():
    """A shell's background job starts with Ctrl-C ignored, and so would every process that a test starts."""
    signal.signal(signal.SIGINT, signal.default_int_handler)


def pytest_runtest_setup(item):
    if item.get_closest_marker("gpu"):
        import warp as wp

        if not wp.is_cuda_available():
            pytest.skip("no CUDA device")


@pytest.fixture(autouse=True)
def _own_folders(tmp_path_factory, monkeypatch):
    """Signatures, workspaces and caches stay out of the developer's own."""
    home = tmp_path_factory.mktemp("jupyter")
    for name in ("JUPYTER_DATA_DIR", "JUPYTER_CONFIG_DIR", "JUPYTER_RUNTIME_DIR", "IPYTHONDIR", "STEELVIZ_CACHE"):
        monkeypatch.setenv(name, str(home / name.lower()))


@pytest.fixture
def cli(monkeypatch, capsys, tmp_path):
    """Runs `steelviz ...` in this process, in an empty folder."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["steelviz", *map(str, arguments)])
        with pytest.raises(SystemExit) as stop:
            main()
        out, err = capsys.readouterr()
        return SimpleNamespace(status=stop.value.code, out=out, err=err)

    return run


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import expect

    from benchmarks.jupyterlab import chromium

    expect.set_options(timeout=PATIENCE_MS)
    with chromium() as launched:
        yield launched


@pytest.fixture
def page(browser):
    """A page that fails its test on any script error, and on any request that is not for a file."""
    page = browser.new_page(viewport={"width": 1100, "height": 900})
    page.set_default_timeout(PATIENCE_MS)
    faults = []
    page.on("pageerror", lambda error: faults.append(str(error)))
    page.on("console", lambda message: message.type == "error" and faults.append(message.text))
    page.route(lambda url: not url.startswith("file:"), lambda route: (faults.append(route.request.url), route.abort()))
    yield page
    page.close()
    assert faults == []
