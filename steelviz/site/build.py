"""Running Sphinx over the manual and the generated pages."""

import importlib.util
import shutil
import sys
import tempfile
from pathlib import Path

from steelviz.lessons.catalog import all_lessons
from steelviz.owned_folder import OwnedFolder
from steelviz.resources import MANUAL, bundled
from steelviz.site.engine_tables import engine_tables
from steelviz.site.pages import lesson_list, lesson_page
from steelviz_replay.errors import SteelvizError
from steelviz_replay.files import write_atomically


def build_site(folder: Path) -> list[Path]:
    """Build into `folder`, from the recordings alone. Returns the user's files that were left as they are."""
    _require_extra()
    with OwnedFolder(folder) as owned, tempfile.TemporaryDirectory() as scratch:
        source, html = Path(scratch) / "source", Path(scratch) / "html"
        _gather_sources(source)
        _run_sphinx(source, html)
        pages = sorted(path.relative_to(html) for path in html.rglob("*") if path.is_file())
        return [folder / page for page in pages if not owned.write(page.as_posix(), (html / page).read_bytes())]


def _require_extra() -> None:
    if not all(map(importlib.util.find_spec, ("sphinx", "furo", "myst_parser", "sphinxcontrib"))):
        raise SteelvizError('Building the site needs the extra "site". In the checkout: pip install ".[site]"')


def _gather_sources(source: Path) -> None:
    trees = {MANUAL: source, bundled("katex"): source / "static" / "katex"}
    files = {bundled("player.js"): source / "static" / "player.js"}
    for origin, target in trees.items():
        files |= {path: target / path.relative_to(origin) for path in origin.rglob("*") if path.is_file()}
    for origin, target in files.items():  # Content only: an install's read-only modes must not come along.
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(origin, target)
    lessons = all_lessons()
    write_atomically(source / "lesson-list.txt", lesson_list(lessons))
    write_atomically(source / "engine-tables.txt", engine_tables())
    for lesson in lessons:
        write_atomically(source / "lessons" / f"{lesson.stem}.md", lesson_page(lesson))


def _run_sphinx(source: Path, html: Path) -> None:
    from sphinx.application import Sphinx
    from sphinx.util.docutils import docutils_namespace

    with docutils_namespace():
        sphinx = Sphinx(source, source, html, source.parent / "doctrees", "html", status=None, warning=sys.stderr)
        sphinx.build()
