"""Writing the lessons as signed notebooks, without ever overwriting a user's work."""

import itertools
import re
from pathlib import Path
from typing import Any

import nbformat
from nbformat.sign import NotebookNotary

from steelviz.course.catalog import LessonFile, all_lessons, find_lesson
from steelviz.lessons.links import chapters, link_to, neighbours, path_list, relinked, symptom_table, treats
from steelviz.notebook.outputs import Output
from steelviz.owned_folder import OwnedFolder
from steelviz.resources import TUTORIALS
from steelviz_replay.format import Replay
from steelviz_solver.core.progress import TaskProgress

_SHOWS = re.compile(r"^\w+\.show\(", re.MULTILINE)
_LONGEST_OPEN_CELL = 12  # Lines. Under more code than that, the picture is off the first screen.
_FOLDED = "# Click here to read or change the scene."  # A folded cell shows its first line.
_HOW_TO_START = "To get the sliders, choose *Run ▸ Run All Cells*."
START = "00_start.ipynb"


def notebook_of(lesson: LessonFile) -> Any:
    """The lesson's cells, with its committed recording as the output of `lesson.show()`."""
    notebook = lesson.notebook()
    notebook.cells[0].source += f"\n\n{treats(lesson)}"
    for cell in notebook.cells:
        cell.source = cell.source.replace("## Try changing\n", f"## Try changing\n\n{_HOW_TO_START}\n")
    footer = f"---\n\n[Start]({START}) | {neighbours(lesson, all_lessons(), '.ipynb')}"
    return _finished(notebook, [footer], lesson.recording())


def start_notebook() -> Any:
    """The tour, whose scene is lesson 56's, and the ways into the course."""
    lessons = all_lessons()
    listed = [
        f"- **{name}:** {', '.join(link_to(lesson, '.ipynb') for lesson in members)}"
        for name, members in chapters(lessons).items()
    ]
    more = [
        f"## Three short paths\n\n{path_list(lessons, '.ipynb')}",
        f"## What is going wrong?\n\n{symptom_table(lessons, '.ipynb')}",
        "\n".join(["## The course\n", *listed]),
    ]
    return _finished(LessonFile(TUTORIALS / "start.py").notebook(), more, find_lesson("56").recording())


def _finished(notebook: Any, more_text: list[str], recording: Replay) -> Any:
    notebook.cells += map(nbformat.v4.new_markdown_cell, more_text)
    notebook.nbformat_minor = 5
    notebook.metadata = {
        "kernelspec": {"name": "python3", "display_name": "Python 3 (ipykernel)", "language": "python"},
        "language_info": {"name": "python"},
    }
    for index, cell in enumerate(notebook.cells):
        cell.id = f"cell-{index}"  # Not random, so that the same lesson gives the same file.
        cell.metadata.pop("lines_to_next_cell", None)
        if cell.cell_type == "markdown":
            cell.source = relinked(cell.source, ".ipynb")
        elif _SHOWS.search(cell.source):
            shown = Output.of(recording, "recording").mime_bundle(carries_player=True)
            cell.outputs = [nbformat.v4.new_output("display_data", shown)]
            if len(cell.source.splitlines()) > _LONGEST_OPEN_CELL:
                cell.source, cell.metadata["jupyter"] = f"{_FOLDED}\n{cell.source}", {"source_hidden": True}
    return notebook


def write_notebooks(folder: Path) -> dict[Path, bool]:
    """Write the start and every lesson into `folder`. Returns each path, and False where the user's edits were kept."""
    written = {}
    with OwnedFolder(folder) as owned, TaskProgress("Writing") as progress:
        notary = NotebookNotary()
        try:
            lessons = ((f"{lesson.stem}.ipynb", notebook_of(lesson)) for lesson in all_lessons())
            for name, notebook in itertools.chain([(START, start_notebook())], lessons):
                progress.show(name)
                text = nbformat.writes(notebook) + "\n"
                written[folder / name] = owned.write(name, text.encode())
                # Jupyter runs an output's script only in a notebook whose content this user has signed.
                notary.sign(nbformat.reads(text, as_version=4))
        finally:
            notary.store.close()
    return written
