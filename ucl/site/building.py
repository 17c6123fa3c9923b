"""Computing every state of every page, and writing the site as files or as a SCORM 1.2 package."""

import io
import json
from collections.abc import Callable, Hashable, Mapping, Sequence
from html import escape
from importlib import resources
from typing import Any
from urllib.parse import quote
from zipfile import ZIP_DEFLATED, ZipFile

from ucl._runtime.jobs import Job, JobBoard
from ucl.embedding.layout_store import Layouts
from ucl.figures.plotly_script import plotly_script
from ucl.lessons.lesson import Lesson
from ucl.panels import standalone
from ucl.panels.choices import Choices
from ucl.panels.markup import Rendered
from ucl.panels.panel import Host, Panel, View
from ucl.panels.presenting import present
from ucl.paths import cache_directory
from ucl.site import frame, pages
from ucl.site.frame import TITLE
from ucl.site.pages import lesson_page
from ucl.site.states import Page, states_of

MARKS, LAUNCHER = "marks", "scorm"
"""The pages that keep a student's marks: in her browser, and on a learning platform."""
_LICENCE = "fashion-LICENSE.txt"
_MANIFEST = """<?xml version="1.0" encoding="UTF-8"?>
<manifest identifier="ucl-course" version="1" xmlns="http://www.imsproject.org/xsd/imscp_rootv1p1p2"
  xmlns:adlcp="http://www.adlnet.org/xsd/adlcp_rootv1p2">
<metadata><schema>ADL SCORM</schema><schemaversion>1.2</schemaversion></metadata>
<organizations default="course"><organization identifier="course"><title>{title}</title>
<item identifier="lessons" identifierref="site" isvisible="true"><title>{title}</title></item>
</organization></organizations>
<resources><resource identifier="site" type="webcontent" adlcp:scormtype="sco" href="{launcher}">
{files}</resource></resources>
</manifest>
"""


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


def package(site: Mapping[str, str], every: Sequence[Lesson]) -> bytes:
    """Return the site as a SCORM package. Its one unit frames the course, and scorm.js reports the marks."""
    answers = escape(json.dumps([[lesson.slug, lesson.answer] for lesson in every]))
    style = "position:fixed;inset:0;width:100%;height:100%;border:0"
    attributes = f'name="ucl-scorm" title="{TITLE}" data-answers="{answers}" style="{style}" allow="fullscreen"'
    frame = f"<iframe {attributes}></iframe>"
    files = {**site, f"{LAUNCHER}.html": standalone.script_alone(TITLE, "scorm.js", frame)}
    listed = "".join(f'<file href="{quote(name)}"/>\n' for name in files)
    files["imsmanifest.xml"] = _MANIFEST.format(title=TITLE, launcher=f"{LAUNCHER}.html", files=listed)
    with ZipFile(content := io.BytesIO(), "w", ZIP_DEFLATED) as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return content.getvalue()
