"""Computing every state of every page, and the files of the site."""

from collections.abc import Callable, Hashable, Sequence
from importlib import resources
from typing import Any

from ucl._runtime.jobs import Job, JobBoard
from ucl.embedding.layout_store import Layouts
from ucl.figures.plotly_script import plotly_script
from ucl.lessons.lesson import Lesson
from ucl.panels import standalone
from ucl.panels.choices import Choices
from ucl.panels.markup import Rendered
from ucl.panels.panel import Panel
from ucl.panels.presenting import present
from ucl.panels.view import Host, View
from ucl.paths import cache_directory
from ucl.site import frame, pages
from ucl.site.lesson_pages import lesson_page
from ucl.site.states import Page, states_of

MARKS, LAUNCHER = "marks", "scorm"
"""The pages that keep a student's marks: in her browser, and on a learning platform."""
_LICENCE = "fashion-LICENSE.txt"


def _run_or_raise(job: Job[Any]) -> None:
    job.run()
    if job.error:
        raise ValueError(job.error)


def _host() -> Host:
    return Host(Layouts(cache_directory() / "layouts", JobBoard()), JobBoard(_run_or_raise), is_live=False)


def pages_of(every: Sequence[Lesson]) -> list[Page]:
    own = [pages.front_page(every, View(Choices(), _host())), *pages.explorers()]
    names = [*(lesson.slug.casefold() for lesson in every), *(page.name for page in own), MARKS, LAUNCHER]
    if clash := next((lesson for lesson in every if names.count(lesson.slug.casefold()) > 1), None):
        raise ValueError(f"The lesson {clash.slug} would have the same file name as another page. Rename its file.")
    return [*(lesson_page(lesson, every) for lesson in every), *own]


def site_files(every: Sequence[Page], on_state: Callable[[Page], None] = lambda _: None) -> dict[str, str]:
    host = _host()
    files = {f"{page.name}.html": _html_of(page, host, on_state) for page in every}
    files |= {standalone.VIEWER: standalone.viewer_script(), standalone.PLOTLY: plotly_script()}
    files[_LICENCE] = (resources.files("ucl.datasets") / "tables" / _LICENCE).read_text(encoding="utf-8")
    return files | {f"{MARKS}.html": standalone.script_alone("marks", "keeper.js")}


def _html_of(page: Page, host: Host, on_state: Callable[[Page], None]) -> str:
    prepared, known, first = standalone.Prepared(), dict[Hashable, Rendered](), None

    def rendered(choices: Choices, name: str, panel: Panel, *arguments: Any) -> Rendered:
        key = (name, *map(choices.value_of, sorted(panel.names_read(choices, *arguments))))
        if key not in known:
            view = View(choices, host, follows_sliders=False)
            known[key] = present(panel, view, name, *arguments)
            prepared.add_files(view.needs.files)
        return known[key]

    for state in states_of(page):
        try:
            panels = {name: rendered(state, name, *placed) for name, placed in page.panels(state).items()}
        except ValueError as error:
            raise ValueError(f"The page {page.name} can't be computed. {error}") from error
        first = first or panels
        values = {control["name"]: state.value_of(control["name"]) for control in page.controls}
        part = int(state.value_of(page.part)) if page.part else 0
        prepared.add_state(panels, part=part, values=values, offered=page.offered_in(state))
        on_state(page)
    element = prepared.as_element(partName=page.part, controls=page.controls, **page.about)
    return frame.framed(page.title, page.body(first or {}), element, page.script)
