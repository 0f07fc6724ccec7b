"""Takes the README's picture of the lab: `make picture`."""

import io
import tempfile
from pathlib import Path

from PIL import Image
from playwright.sync_api import expect

from benchmarks.jupyterlab import Notebook, chromium, serving
from benchmarks.sliders import LAB

PICTURE = Path(__file__).parents[1] / "site" / "static" / "lab.png"

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, serving(Path(folder)) as server, chromium() as browser:
        notebook = Notebook(browser, server, reduced_motion="reduce", viewport={"width": 1100, "height": 1300})
        notebook.create("lab.ipynb", LAB)
        lab = notebook.run(0).locator(".steelviz-lab")
        lab.locator(".noUi-target").first.evaluate("slider => slider.noUiSlider.set(8)")
        expect(lab.locator("figcaption").first).to_contain_text("0.2 m/s", timeout=60_000)
        for layer in ("Contacts", "Trails"):
            lab.get_by_role("button", name=layer).click()
        lab.get_by_label("Time", exact=True).evaluate(
            "bar => { bar.value = 0.3; bar.dispatchEvent(new Event('input')) }"
        )
        notebook.command("apputils:dismiss-notification")
        notebook.page.mouse.move(0, 0)
        notebook.page.wait_for_timeout(1000)
        Image.open(io.BytesIO(lab.screenshot())).convert("RGB").quantize(dither=Image.Dither.NONE).save(
            PICTURE, optimize=True
        )
