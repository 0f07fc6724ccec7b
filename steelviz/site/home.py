"""The generated parts of the home page, by the name under which `index.md` includes them."""

import html
from collections.abc import Sequence

from steelviz.course.catalog import LessonFile
from steelviz.course.topics import symptom_words
from steelviz.lessons.links import chapters, treating
from steelviz.site.assets import card, player, raw
from steelviz.site.pages import first_sentence
from steelviz_solver.health.registry import SYMPTOMS

_ON_SHOW = "18"


def home_parts(lessons: Sequence[LessonFile]) -> dict[str, str]:
    shown = next(lesson for lesson in lessons if lesson.number == _ON_SHOW)
    symptoms = "".join(_symptom(name, lessons) for name in symptom_words() if treating(name, lessons))
    gallery, contents = [], []
    for chapter, members in chapters(lessons).items():
        cards = [card(_page(each), _picture(each), each.title, first_sentence(each.text)) for each in members]
        gallery += [f"### {chapter}", raw(f'<div class="cards">{"".join(cards)}</div>')]
        pages = "\n".join(f"lessons/{lesson.stem}" for lesson in members)
        contents.append(f"```{{toctree}}\n:hidden:\n:caption: {chapter}\n\n{pages}\n```")
    return {
        "player": raw(player(f"data/{shown.stem}", shown.recording(), plain=True)),
        "symptoms": raw(f'<div class="cards">{symptoms}</div>'),
        "gallery": "\n\n".join(gallery),
        "contents": "\n\n".join(contents),
    }


def _page(lesson: LessonFile) -> str:
    return f"lessons/{lesson.stem}.html"


def _picture(lesson: LessonFile) -> str:
    return f"data/{lesson.stem}.png"


def _symptom(name: str, lessons: Sequence[LessonFile]) -> str:
    found, first_lessons = treating(name, lessons), {each.name: each.lesson for each in SYMPTOMS.values()}
    # Two symptoms may have one lesson, and should not have one picture.
    own = first_lessons.get(name) if name not in ("start_overlap", "never_sleeps") else None
    others = [each for each in found if int(each.number) not in first_lessons.values()]
    first = next((each for each in found if int(each.number) == own), (others or found)[0])
    links = [f'<a href="{_page(each)}" title="{html.escape(each.title)}">{each.number}</a>' for each in found]
    doctor = ' · <a href="doctor.html">ask the doctor</a>' if name in first_lessons else ""
    picture = f'<img src="{_picture(first)}" alt="" loading="lazy">'
    title = f'<a href="{_page(first)}">{picture}<b>{symptom_words()[name]}</b></a>'
    return f'<div class="card">{title}<span>Lesson{"s" * (len(found) > 1)} {", ".join(links)}{doctor}</span></div>'
