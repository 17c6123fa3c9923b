"""One visitor's state. Widgets and charts call `change`; the URL and every page follow from the result."""

from dataclasses import asdict, dataclass, field, replace
from typing import Any

import streamlit as st

from ucl._numerics.arrays import IntArray
from ucl.dashboard.background.jobs import JobBoard
from ucl.dashboard.background.ticker import Ticker
from ucl.dashboard.lessons import course
from ucl.dashboard.state import address
from ucl.dashboard.state.address import View
from ucl.datasets.record import Dataset
from ucl.experiments.setup.settings import UPLOAD, Settings


@dataclass(frozen=True, eq=False)
class Group:
    """Rows picked by a lasso, a prototype or a confusion cell."""

    title: str
    rows: IntArray


@dataclass(frozen=True)
class Upload:
    data: Dataset
    options: dict[str, Any]
    """The arguments that `read_dataset` was given."""


@dataclass
class Session:
    settings: Settings = field(default_factory=Settings)
    view: View = field(default_factory=View)
    group: Group | None = None
    upload: Upload | None = None
    notices: list[str] = field(default_factory=list)
    """Shown until the settings next change."""
    jobs: JobBoard = field(default_factory=JobBoard)
    memory: dict[str, Any] = field(default_factory=dict)
    """What pages keep while the visitor is elsewhere; Streamlit forgets the widgets that it does not draw."""
    query: dict[str, str] | None = None
    ticker: Ticker = field(default_factory=Ticker)
    """Replaced by every drawing of the page."""


def session() -> Session:
    if "session" not in st.session_state:
        st.session_state["session"] = Session()
    return st.session_state["session"]


def change(**changes: Any) -> None:
    """Change fields of the settings or of the view."""
    own = session()
    looks = {name: changes.pop(name) for name in asdict(own.view) if name in changes}
    if changes:
        adopt(own.settings.with_changes(**changes))
    own.view = replace(own.view, **looks)


def adopt(settings: Settings, notice: str = "") -> None:
    own = session()
    if (settings.dataset, settings.subsample) != (own.settings.dataset, own.settings.subsample):
        forget_selection()
    if settings != own.settings:
        own.jobs.cancel_stale()
    own.settings, own.notices = settings, [notice] if notice else []


def set_up(settings: Settings, notice: str = "") -> None:
    """Adopt a lesson's or a scenario's settings. Whether true labels show is still the visitor's choice."""
    adopt(settings.with_changes(truth=session().settings.truth), notice)


def select_group(group: Group | None) -> None:
    session().group = group
    change(sample=None)


def forget_selection() -> None:
    select_group(None)
    change(focus=None)


def read_address() -> None:
    """Take the state from the URL on arrival and on Back. Changing page empties the query, and changes nothing."""
    own, query = session(), st.query_params.to_dict()
    if not query or query == own.query:
        return
    # A bare link to a lesson brings the lesson's own settings.
    lesson = None if "v" in query else course.find_lesson(query.get("lesson", ""))
    settings, view, notices = address.from_query(query, lesson.settings if lesson else Settings())
    if settings.dataset == UPLOAD and own.upload is None:
        settings, view = settings.with_changes(dataset=Settings.dataset), View()
        notices.append(
            "This link was made with an uploaded file, which a link can't carry. Its settings are shown on the default "
            "dataset; upload the file on the Data page to see the same results."
        )
    adopt(settings)
    own.view, own.notices, own.query = view, notices, query


def write_address() -> None:
    own = session()
    own.query = address.to_query(own.settings, own.view)
    if st.query_params.to_dict() != own.query:
        st.query_params.from_dict(own.query)
