"""What the search page needs beside Sphinx's index: each page's prose, and what users call each symptom."""

from collections.abc import Sequence
from typing import Any

from steelviz.course.catalog import LessonFile
from steelviz.course.topics import symptom_words
from steelviz.course.ways_in import USERS_WORDS
from steelviz.lessons.links import treating
from steelviz.site.assets import data_script
from steelviz.site.pages import first_sentence


class SearchData:
    def __init__(self) -> None:
        self._paragraphs: dict[str, list[str]] = {}

    def add_page(self, _sphinx: Any, tree: Any, name: str) -> None:
        """For Sphinx's event `doctree-resolved`."""
        texts = []
        for paragraph in tree.findall(lambda node: node.tagname == "paragraph"):
            words = (each.astext() for each in paragraph.children if each.tagname != "raw")
            texts.append(" ".join("".join(words).split()))
        self._paragraphs[f"{name}.html"] = texts

    def script(self, lessons: Sequence[LessonFile]) -> str:
        symptoms = [
            {
                "phrases": [words, name.replace("_", " "), *USERS_WORDS.get(name, "").split(", ")],
                "page": f"lessons/{first.stem}.html",
                "title": first.title,
                "excerpt": first_sentence(first.text),
            }
            for name, words in symptom_words().items()
            for first in treating(name, lessons)[:1]
        ]
        return data_script({"symptoms": symptoms, "paragraphs": self._paragraphs})
