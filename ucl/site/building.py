"""Computing every state of every lesson, and writing the site."""

import json
from collections.abc import Callable, Hashable, Sequence
from importlib import resources
from pathlib import Path
from typing import Any

from ucl._formats.files import write_atomically
from ucl._runtime.cache import StageCache
from ucl._runtime.environment import CACHE_BYTES, working_with
from ucl._runtime.jobs import Job, JobBoard
from ucl.datasets.downloads import cache_directory
from ucl.embedding.layout_store import Layouts
from ucl.figures.plotly_script import plotly_script
from ucl.lessons.lesson import Lesson
from ucl.panels import lessons, standalone
from ucl.panels.choices import Choices
from ucl.panels.markup import Rendered, render
from ucl.panels.panel import Panel
from ucl.panels.presenting import present
from ucl.panels.view import Host, View
from ucl.site import pages, states

_LICENCE = "fashion-LICENSE.txt"


def build_site(every: Sequence[Lesson], folder: Path, on_state: Callable[[Lesson], None] = lambda _: None) -> None:
    """No file is written until all lessons are computed, so that a failure leaves an earlier site as it was."""
    names = [lesson.slug.casefold() for lesson in every] + [pages.INDEX]
    if clash := next((lesson for lesson in every if names.count(lesson.slug.casefold()) > 1), None):
        raise ValueError(f"The lesson {clash.slug} would have the same file name as another page. Rename its file.")
    folder.mkdir(parents=True, exist_ok=True)
    host = Host(Layouts(cache_directory() / "layouts", JobBoard()), JobBoard(_run_or_raise), is_live=False)
    files = {pages.file_name(lesson.slug): _page_of(lesson, every, host, on_state) for lesson in every}
    files |= {standalone.VIEWER: standalone.viewer_script(), standalone.PLOTLY: plotly_script()}
    files[_LICENCE] = (resources.files("ucl.datasets") / "tables" / _LICENCE).read_text(encoding="utf-8")
    files[pages.file_name(pages.INDEX)] = pages.index_page(every)
    for name, text in files.items():
        write_atomically(folder / name, text.encode())


def _run_or_raise(job: Job[Any]) -> None:
    job.run()
    if job.error:
        raise ValueError(job.error)


def _page_of(lesson: Lesson, every: Sequence[Lesson], host: Host, on_state: Callable[[Lesson], None]) -> str:
    prepared, known, first = standalone.Prepared(), dict[Hashable, Rendered](), None

    def rendered(choices: Choices, name: str, panel: Panel, arguments: tuple[Any, ...]) -> Rendered:
        key = (name, *map(choices.value_of, sorted(panel.names_read(choices, *arguments))))
        if key not in known:
            view = View(choices, host, follows_sliders=False)
            known[key] = present(panel, view, name, *arguments)
            prepared.add_files(view.needs.files)
        return known[key]

    with working_with(cache=StageCache(CACHE_BYTES)):
        for choices in states.states_of(lesson):
            try:
                panels = {name: rendered(choices, name, *placed) for name, placed in _panels(choices, lesson).items()}
            except ValueError as error:
                raise ValueError(f"The lesson {lesson.slug} can't be computed. {error}") from error
            first = first or panels
            prepared.add_state(
                panels,
                isRevealed=choices.revealed,
                values={name: choices.value_of(name) for name in lesson.controls},
                offered=lessons.controls_on_offer(choices, lesson),
            )
            on_state(lesson)
        controls = [states.control_of(lesson, name) for name in dict.fromkeys(lesson.controls)]
    verdicts = {json.dumps(mark): render(lessons.verdict(lesson, mark)).html for mark in lessons.MARKS}
    element = prepared.as_element(slug=lesson.slug, answer=lesson.answer, controls=controls, verdicts=verdicts)
    return pages.lesson_page(lesson, every, first or {}, element)


def _panels(choices: Choices, lesson: Lesson) -> dict[str, tuple[Panel, tuple[Any, ...]]]:
    """Return each panel that a state shows, with its arguments, by the name of its place."""
    texts = {"lesson-text": lesson.text} | ({"lesson-answer": lesson.reveal} if choices.revealed else {})
    panels: dict[str, tuple[Panel, tuple[Any, ...]]] = {
        name: (lessons.lesson_text, (lesson, text)) for name, text in texts.items()
    }
    for side in lessons.sides_on_show(choices, lesson):
        panels |= {f"{part}-{side}": (panel, (lesson, side == "start")) for part, panel in lessons.OF_A_SIDE.items()}
    return panels
