"""One visitor's state. Widgets and charts call `change`; the URL and every page follow from the result."""

import secrets
import threading
import time
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

import streamlit as st

from ucl.dashboard.background.jobs import JobBoard
from ucl.dashboard.lessons.course import Lesson
from ucl.dashboard.lessons.panels import for_the_address, staged
from ucl.dashboard.state import address
from ucl.dashboard.state.address import View
from ucl.dashboard.state.drawing import Drawing, Snapshot
from ucl.dashboard.state.records import (
    Group,
    LastMove,
    LessonProgress,
    OfferedFile,
    OpenedResults,
    ReviewProgress,
    Selectors,
)
from ucl.dashboard.state.workspace import Workspace
from ucl.datasets.record import Dataset
from ucl.experiments.setup.preparation import can_be_drawn, usual_settings, with_dataset
from ucl.experiments.setup.settings import Settings

if TYPE_CHECKING:
    from ucl.dashboard.state.page_context import PageContext


@dataclass
class Session:
    settings: Settings = address.START
    view: View = field(default_factory=View)
    group: Group | None = None
    notices: list[str] = field(default_factory=list)
    """Shown until the settings next change."""
    is_staged: bool = False
    """Whether the settings are a lesson's or a scenario's, which must not follow the visitor to other data."""
    page: str | None = None
    query: dict[str, str] = field(default_factory=dict)
    """The address as last written."""
    move: int = 0
    """The number of the browser's last move that the settings include."""

    workspace: Workspace = field(default_factory=Workspace)
    offered_file: OfferedFile | None = None
    new_rows_file: OfferedFile | None = None
    review: ReviewProgress = field(default_factory=ReviewProgress)
    opened_results: OpenedResults | None = None
    results_error: str = ""
    confirmed: dict[str, tuple[str, int]] = field(default_factory=dict)
    """For each of the browser's outboxes: its name for itself, and the number of its last message that has arrived."""
    lessons: LessonProgress = field(default_factory=LessonProgress)
    selectors: Selectors = field(default_factory=Selectors)

    jobs: JobBoard = field(default_factory=JobBoard)
    approved: dict[str, Hashable] = field(default_factory=dict)
    """For each costly job, the signature under which the visitor let it run."""
    repeats: dict[str, tuple[Hashable, float]] = field(default_factory=dict)
    """For each study, the signature under which the visitor asked for more repeats, and how many."""

    # These are set by every drawing of the page.
    being_drawn: Drawing | None = None
    drawn: Drawing | None = None
    """The last whole page."""
    source: Dataset | None = None
    context: "PageContext | None" = None
    last_move: LastMove | None = None
    chart_handlers: dict[str, Callable[[Any], None]] = field(default_factory=dict)

    token: str = field(default_factory=secrets.token_urlsafe)
    """With this secret, the browser opens the live channel to this session."""
    channel: threading.Event | None = None
    """While that is open, setting this wakes it."""
    lock: threading.RLock = field(default_factory=threading.RLock)
    _snapshot: Snapshot | None = None

    def snapshot(self) -> Snapshot:
        with self.lock:
            now = Snapshot(self.page or "", self.settings, self.view, self.group, self.move, time.time())
            if self._snapshot is None:
                self._snapshot = now
            elif now != self._snapshot:
                self._snapshot = replace(now, revision=max(now.revision, self._snapshot.revision + 1e-6))
            return self._snapshot


_acting_for: ContextVar[Session | None] = ContextVar("session", default=None)


def session() -> Session:
    if visitor := _acting_for.get():
        return visitor
    if "session" not in st.session_state:
        st.session_state["session"] = Session()
    return st.session_state["session"]


@contextmanager
def acting_for(visitor: Session) -> Iterator[None]:
    """For code that runs outside Streamlit's script."""
    token = _acting_for.set(visitor)
    try:
        yield
    finally:
        _acting_for.reset(token)


def change(**changes: Any) -> None:
    """Change fields of the settings or of the view."""
    visitor = session()
    view_changes = {name: changes.pop(name) for name in vars(visitor.view) if name in changes}
    with visitor.lock:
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
        if visitor.group is not None and visitor.group.is_of_one_fit:
            visitor.group = None
    visitor.settings, visitor.notices = settings, [notice] if notice else []


def _drawn_rows(settings: Settings) -> Hashable:
    return (settings.train_size, settings.seed) if can_be_drawn(settings.dataset) else None


def choose_dataset(name: str) -> None:
    if session().is_staged:
        reset()
    adopt(with_dataset(session().settings, name))


def reset() -> None:
    """All that changes a result. Whether true labels show is the visitor's own choice, and stays."""
    visitor, old = session(), session().settings
    adopt(usual_settings(old.dataset).with_changes(truth=old.truth, subsample=old.subsample))
    visitor.is_staged = False


def adopt_for_teaching(settings: Settings, notice: str = "") -> None:
    """Adopt a lesson's or a scenario's settings. Whether true labels show is still the visitor's choice."""
    adopt(settings.with_changes(truth=session().settings.truth), notice)
    session().is_staged = True


def start_lesson(lesson: Lesson, is_revealed: bool = False) -> None:
    visitor = session()
    if not visitor.view.lesson:
        visitor.lessons.settings_before = visitor.settings
    if not is_revealed:
        visitor.lessons.guesses.pop(lesson.slug, None)
    adopt_for_teaching(for_the_address(staged(lesson, is_revealed)))
    visitor.group = None
    change(lesson=lesson.slug, revealed=is_revealed, focus=None, sample=None)


def leave_lessons() -> None:
    visitor = session()
    before, visitor.lessons.settings_before = visitor.lessons.settings_before, None
    reset()
    if before is not None:
        adopt(before.with_changes(truth=visitor.settings.truth))
    change(lesson="", revealed=False)


def select_group(group: Group | None) -> None:
    session().group = group
    change(sample=None)


def forget_selection() -> None:
    select_group(None)
    change(focus=None)
