"""One visitor's state. Widgets and charts call `change`; the URL and every page follow from the result."""

from collections.abc import Hashable
from dataclasses import asdict, dataclass, field, replace
from typing import TYPE_CHECKING, Any

import streamlit as st

from ucl.dashboard.background.jobs import JobBoard
from ucl.dashboard.background.ticker import Ticker
from ucl.dashboard.lessons import course
from ucl.dashboard.state import address
from ucl.dashboard.state.address import View
from ucl.dashboard.state.records import (
    Group,
    LastMove,
    LessonProgress,
    OfferedFile,
    OpenedResults,
    Pin,
    Selectors,
    Upload,
)
from ucl.datasets.record import Dataset
from ucl.experiments.setup.preparation import can_be_drawn, with_dataset
from ucl.experiments.setup.settings import UPLOAD, Settings

if TYPE_CHECKING:
    from ucl.dashboard.state.page_context import PageContext


@dataclass
class Session:
    settings: Settings = address.START
    view: View = field(default_factory=View)
    group: Group | None = None
    notices: list[str] = field(default_factory=list)
    """Shown until the settings next change."""
    query: dict[str, str] | None = None
    """The address as last read or written."""

    upload: Upload | None = None
    multi_label_upload: Dataset | None = None
    offered_file: OfferedFile | None = None
    opened_results: OpenedResults | None = None
    results_error: str = ""
    pins: list[Pin] = field(default_factory=list)
    lessons: LessonProgress = field(default_factory=LessonProgress)
    selectors: Selectors = field(default_factory=Selectors)

    jobs: JobBoard = field(default_factory=JobBoard)
    approved: dict[str, Hashable] = field(default_factory=dict)
    """For each costly job, the signature under which the visitor let it run."""
    repeats: dict[str, tuple[Hashable, float]] = field(default_factory=dict)
    """For each study, the signature under which the visitor asked for more repeats, and how many."""

    # These are set by every drawing of the page.
    ticker: Ticker = field(default_factory=Ticker)
    source: Dataset | None = None
    context: "PageContext | None" = None
    drawn_settings: Settings | None = None
    last_move: LastMove | None = None


def session() -> Session:
    if "session" not in st.session_state:
        st.session_state["session"] = Session()
    return st.session_state["session"]


def change(**changes: Any) -> None:
    """Change fields of the settings or of the view."""
    visitor = session()
    view_changes = {name: changes.pop(name) for name in asdict(visitor.view) if name in changes}
    if changes:
        adopt(visitor.settings.with_changes(**changes))
    visitor.view = replace(visitor.view, **view_changes)


def adopt(settings: Settings, notice: str = "") -> None:
    visitor = session()
    if (settings.dataset, settings.subsample) != (visitor.settings.dataset, visitor.settings.subsample):
        forget_selection()
    elif _drawn_rows(settings) != _drawn_rows(visitor.settings):
        select_group(None)
    if settings != visitor.settings:
        visitor.jobs.cancel_stale()
    visitor.settings, visitor.notices = settings, [notice] if notice else []


def _drawn_rows(settings: Settings) -> Hashable:
    return (settings.train_size, settings.seed) if can_be_drawn(settings.dataset) else None


def choose_dataset(name: str) -> None:
    adopt(with_dataset(session().settings, name))


def adopt_for_teaching(settings: Settings, notice: str = "") -> None:
    """Adopt a lesson's or a scenario's settings. Whether true labels show is still the visitor's choice."""
    adopt(settings.with_changes(truth=session().settings.truth), notice)


def select_group(group: Group | None) -> None:
    session().group = group
    change(sample=None)


def forget_selection() -> None:
    select_group(None)
    change(focus=None)


def read_address(page: str) -> None:
    """Take the state from the URL on arrival and on Back. Changing page empties the query, and changes nothing."""
    visitor, query = session(), st.query_params.to_dict()
    if not query or query == visitor.query:
        return
    # A bare link to a lesson brings the lesson's own settings.
    lesson = None if "v" in query else course.find_lesson(query.get("lesson", ""))
    settings, view, choices, notices = address.from_query(query, lesson.settings if lesson else None)
    if settings.dataset == UPLOAD and visitor.upload is None:
        settings, view = with_dataset(settings, address.START.dataset), View()
        notices.append(
            "This link was made with an uploaded file, which a link can't carry. Its settings are shown on the default "
            "dataset; upload the file on the Data page to see the same results."
        )
    adopt(settings)
    visitor.view, visitor.notices, visitor.query = view, notices, query
    for name, value in (address.choices_of(page) | choices).items():
        setattr(visitor.selectors, name, value)


def write_address(page: str) -> None:
    visitor = session()
    choices = {name: getattr(visitor.selectors, name) for name in address.choices_of(page)}
    visitor.query = address.to_query(visitor.settings, visitor.view, choices)
    if st.query_params.to_dict() != visitor.query:
        st.query_params.from_dict(visitor.query)
