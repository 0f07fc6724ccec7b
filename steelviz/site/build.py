"""Building the site: Sphinx over the manual and the generated pages, with the files that those load."""

import importlib.util
import re
import shutil
import sys
import tempfile
import warnings
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import nbformat

from steelviz.course.catalog import LessonFile, all_lessons
from steelviz.lessons.lesson import plan_of
from steelviz.lessons.notebooks import notebook_of
from steelviz.owned_folder import OwnedFolder
from steelviz.resources import MANUAL, bundled
from steelviz.site.assets import write_download, write_replay
from steelviz.site.engine_tables import engine_tables
from steelviz.site.gallery import write_gallery
from steelviz.site.grids import grids_of
from steelviz.site.home import home_parts
from steelviz.site.pages import GridOnPage, Outputs, first_sentence, lesson_markdown, lesson_page
from steelviz.site.reference import reference_pages
from steelviz.site.reports import report_markup
from steelviz.site.search import SearchData
from steelviz_replay.errors import SteelvizError
from steelviz_replay.files import write_atomically
from steelviz_solver.core.errors import MissingEngineError
from steelviz_solver.core.extras import needs_extra
from steelviz_solver.core.progress import TaskProgress

_RECORDING_BYTES = 420_000  # With the player, the fonts and one cell of a grid, a page stays under 1.5 MB.


def build_site(
    folder: Path, commands: Mapping[str, Any], *, replays: Path | None = None, with_grids: bool = True
) -> list[Path]:
    """The course, or a gallery of the folder `replays`. Returns the user's files that were left as they are.

    `commands` are the command line's, by name, for its reference page.
    """
    if replays is None and not all(map(importlib.util.find_spec, ("sphinx", "furo", "myst_parser", "sphinxcontrib"))):
        raise SteelvizError(f"Building the site {needs_extra('site')}")
    with OwnedFolder(folder) as owned, tempfile.TemporaryDirectory() as scratch:
        source, html = Path(scratch) / "source", Path(scratch) / "html"
        if replays is None:
            _gather_sources(source, html, commands, with_grids)
            _run_sphinx(source, html)
        else:
            write_gallery(replays, html)
        pages = sorted(path.relative_to(html) for path in html.rglob("*") if path.is_file())
        return [folder / page for page in pages if not owned.write(page.as_posix(), (html / page).read_bytes())]


def _gather_sources(source: Path, html: Path, commands: Mapping[str, Any], with_grids: bool) -> None:
    _copy_tree(MANUAL, source)
    _copy_tree(bundled("katex"), source / "static" / "katex")
    shutil.copyfile(bundled("site.js"), source / "static" / "site.js")
    lessons = all_lessons()
    with TaskProgress("Building") as progress:
        for lesson in lessons:
            progress.show(f"lesson {lesson.number} of {lessons[-1].number}")
            _add_lesson(lesson, source, html, with_grids)
    for name, text in (home_parts(lessons) | {"engine-tables": engine_tables()}).items():
        write_atomically(source / f"{name}.txt", text)
    for name, text in reference_pages(lessons, commands).items():
        write_atomically(source / "reference" / f"{name}.md", text)
    _write_plain_text(lessons, source, html)
    write_atomically(html / ".nojekyll", "")  # Or GitHub Pages would leave out _static.


def _add_lesson(lesson: LessonFile, source: Path, html: Path, with_grids: bool) -> None:
    recording = lesson.recording()
    write_replay(html / "data", lesson.stem, recording, _RECORDING_BYTES)
    downloads = {
        "py": lesson.source,
        "ipynb": nbformat.writes(notebook_of(lesson)),
        "md": lesson_markdown(lesson),
        "json": lesson.recording_path.read_text("utf-8"),
    }
    for suffix, text in downloads.items():
        write_download(html / "files" / f"{lesson.stem}.{suffix}", text)
    outputs = _outputs_of(lesson, html) if with_grids else Outputs()
    write_atomically(source / "lessons" / f"{lesson.stem}.md", lesson_page(lesson, recording, outputs))


def _outputs_of(lesson: LessonFile, html: Path) -> Outputs:
    plan, outputs = plan_of(lesson), Outputs()
    try:
        for number, make in enumerate(plan.reports):
            outputs.reports.append(report_markup(make(), html, f"data/{lesson.stem}/report-{number}"))
        for number, (grid, cells) in enumerate(grids_of(lesson, plan)):
            place = f"data/{lesson.stem}/{number}"
            _copy_tree(cells, html / place, "*.js")
            outputs.grids.append(GridOnPage(f"../{place}", grid, plan.explorations[number].questions))
    except MissingEngineError as error:
        print(f"Lesson {lesson.number} lacks some of its runs. {error}", file=sys.stderr)
    return outputs


def _write_plain_text(lessons: Sequence[LessonFile], source: Path, html: Path) -> None:
    """llms.txt, and the Markdown that it links."""

    def entry(name: str, text: str) -> str:
        heading = text.partition("\n")[0].lstrip("# ")
        return f"- [{heading}](files/{name}): {first_sentence(text)}"

    lines = ["# steelviz", "", f"> {first_sentence((source / 'index.md').read_text('utf-8'))}", "", "## Manual", ""]
    for path in [*sorted(source.glob("*.md")), *sorted(source.glob("reference/*.md"))]:
        if path.stem not in ("index", "open"):
            name, text = path.relative_to(source).as_posix(), re.sub(r"(?m)^\{\.\w+\}\n", "", path.read_text("utf-8"))
            text = re.sub(r"```\{include\} (.+)\n```", lambda found: (source / found[1]).read_text("utf-8"), text)
            write_atomically(html / "files" / name, _with_links_from_files(text))
            lines.append(entry(name, text))
    lines += ["", "## Lessons", "", *(entry(f"{lesson.stem}.md", lesson.text) for lesson in lessons)]
    write_atomically(html / "llms.txt", "\n".join(lines) + "\n")


def _with_links_from_files(markdown: str) -> str:
    """The home page and the Open page are of no use as text, so links go to the pages themselves."""
    markdown = re.sub(r"\]\(((?:\.\./)?(?:index|open))\.md", r"](../\1.html", markdown)
    return markdown.replace("](../lessons/", "](../").replace("](lessons/", "](").replace("](static/", "](../_static/")


def _copy_tree(origin: Path, target: Path, pattern: str = "*") -> None:
    """Content only: an install's read-only modes must not come along."""
    for path in (path for path in origin.rglob(pattern) if path.is_file()):
        copy = target / path.relative_to(origin)
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(path, copy)


def _run_sphinx(source: Path, html: Path) -> None:
    from sphinx.application import Sphinx
    from sphinx.util.docutils import docutils_namespace

    with docutils_namespace(), warnings.catch_warnings():
        warnings.simplefilter("ignore", PendingDeprecationWarning)  # Sphinx's, about its own extensions.
        sphinx = Sphinx(source, source, html, source.parent / "doctrees", "html", status=None, warning=sys.stderr)
        search = SearchData()
        sphinx.connect("doctree-resolved", search.add_page)
        sphinx.build()
    write_atomically(html / "data" / "search.js", search.script(all_lessons()))
