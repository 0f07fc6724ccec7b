"""Writing the lessons as signed notebooks, without ever overwriting a user's work."""

import re
from pathlib import Path
from typing import Any

import nbformat
from nbformat.sign import NotebookNotary

from steelviz.lessons.catalog import LessonFile, all_lessons
from steelviz.notebook.outputs import Output
from steelviz.owned_folder import OwnedFolder

_SHOWS = re.compile(r"^\w+\.show\(\)", re.MULTILINE)


def notebook_of(lesson: LessonFile) -> Any:
    """The lesson's cells, with its committed recording as the output of `lesson.show()`."""
    notebook = lesson.notebook()
    notebook.nbformat_minor = 5
    notebook.metadata = {
        "kernelspec": {"name": "python3", "display_name": "Python 3 (ipykernel)", "language": "python"},
        "language_info": {"name": "python"},
    }
    for index, cell in enumerate(notebook.cells):
        cell.id = f"cell-{index}"  # Not random, so that the same lesson gives the same file.
        cell.metadata.pop("lines_to_next_cell", None)
        if cell.cell_type == "code" and _SHOWS.search(cell.source):
            shown = Output.of(lesson.recording(), "recording").mime_bundle(carries_player=True)
            cell.outputs = [nbformat.v4.new_output("display_data", shown)]
    return notebook


def write_notebooks(folder: Path) -> dict[Path, bool]:
    """Write every lesson into `folder`. Returns each path, and False where the user's edits were kept."""
    written = {}
    with OwnedFolder(folder) as owned:
        notary = NotebookNotary()
        try:
            for lesson in all_lessons():
                name, text = f"{lesson.stem}.ipynb", nbformat.writes(notebook_of(lesson)) + "\n"
                written[folder / name] = owned.write(name, text.encode())
                # Jupyter runs an output's script only in a notebook whose content this user has signed.
                notary.sign(nbformat.reads(text, as_version=4))
        finally:
            notary.store.close()
    return written
