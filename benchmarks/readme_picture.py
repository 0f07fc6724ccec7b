"""Takes the README's picture, of a lab on the tour's scene: `make picture`."""

import io
import tempfile
from pathlib import Path

from PIL import Image
from playwright.sync_api import expect

from benchmarks.jupyterlab import PATIENCE_MS, Notebook, chromium, serving
from steelviz.course.catalog import LessonFile
from steelviz.resources import TUTORIALS

PICTURE = Path(__file__).parents[1] / "site" / "static" / "lab.png"
_LAB = "sv.explore(pick_and_place, grip=[4.0, 5.5, 10.0, 20.0, 30.0], seconds=2.5)"

if __name__ == "__main__":
    scene = LessonFile(TUTORIALS / "start.py").notebook().cells[1].source.partition("\nruns = ")[0]
    with tempfile.TemporaryDirectory() as folder, serving(Path(folder)) as server, chromium() as browser:
        viewport = {"width": 1250, "height": 1300}
        notebook = Notebook(browser, server, reduced_motion="reduce", viewport=viewport, device_scale_factor=1.5)
        notebook.create("lab.ipynb", scene, _LAB)
        notebook.run(0)
        lab = notebook.run(1).locator(".steelviz-lab")
        lab.get_by_role("button", name="Pin this run").click()
        lab.locator(".noUi-target").evaluate("slider => slider.noUiSlider.set(3)")
        expect(lab.locator("figcaption", has_text="grip 20")).to_be_visible(timeout=PATIENCE_MS)
        expect(lab.locator("figcaption", has_text="pinned")).to_be_visible(timeout=PATIENCE_MS)
        expect(lab.get_by_role("button", name="Pin this run")).to_be_enabled(timeout=PATIENCE_MS)
        lab.get_by_label("Time", exact=True).evaluate(
            "bar => { bar.value = 1.55; bar.dispatchEvent(new Event('input')) }"
        )
        notebook.command("apputils:dismiss-notification")
        notebook.page.mouse.move(0, 0)
        notebook.page.wait_for_timeout(2000)
        whole, view = lab.bounding_box(), lab.locator(".view").last.bounding_box()
        assert whole is not None
        assert view is not None
        whole["height"] = view["y"] + view["height"] - whole["y"]  # So that the commands fit on the same screen.
        picture = Image.open(io.BytesIO(notebook.page.screenshot(clip=whole)))
        picture.convert("RGB").save(PICTURE, optimize=True)
