"""One browser tab's state. Every change of a choice goes through `Session.change`."""

import secrets
import threading
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any
from urllib.parse import urlencode

import streamlit as st

from ucl._runtime.jobs import Job, JobBoard, State
from ucl.dashboard.background.workplace import LAYOUTS, WORKERS, Workplace
from ucl.dashboard.state import address
from ucl.dashboard.state.arrangement import Arrangement, Drawn
from ucl.dashboard.state.contents import Upload
from ucl.dashboard.state.started_with import starting_choices, user_code
from ucl.dashboard.state.storage.database import Memory
from ucl.dashboard.state.workspace import Workspace
from ucl.datasets.readers.options import Question
from ucl.panels.choices import Choices, find_upload
from ucl.panels.panel import Host, View
from ucl.trials.settings import UPLOAD

_SHORTEST_REST = 0.5
"""Seconds. Settings that were passed through more quickly are not what a move is measured from."""
_DELAY_IN_A_DRAG = 0.3
"""Seconds. A job that is started during a drag will most likely be stale before this has passed."""


@dataclass(slots=True, eq=False)
class OfferedFile:
    """A file that is being read, or was refused. It is kept so that it can be read again with corrections."""

    name: str
    content: bytes
    options: dict[str, Any] = field(default_factory=dict)
    roles: Mapping[str, str] = field(default_factory=dict)
    error: str = ""
    question: Question | None = None
    """The reader's, if that is why the file was refused."""
    is_at_fault: bool = True
    """False if the error is the server's, such as a full disk, so that the same file can be tried again."""
    is_corrected: bool = False
    """Whether the visitor chose `options` herself. If not, they may be taken from an earlier upload."""
    attempt: int = field(default_factory=time.monotonic_ns)
    """Different for each attempt to read it, so that each gets a fresh form of corrections."""


@dataclass(eq=False)
class Session:
    page: str | None = None
    workspace: Workspace = field(default_factory=lambda: Workspace(Memory()))
    offered_file: OfferedFile | None = None
    new_rows_file: OfferedFile | None = None

    arrangement: Arrangement | None = None
    """That of the last script that ran to its end."""
    is_arranging: Callable[[], bool] = lambda: False
    drawn: dict[str, Drawn] = field(default_factory=dict)

    token: str = field(default_factory=secrets.token_urlsafe)
    """The secret with which the browser opens the channel to this session."""
    file_key: str = field(default_factory=secrets.token_urlsafe)
    """The secret in the addresses of the panels' files. Addresses end up in logs, so it is not the token."""
    confirmed: tuple[str, int] = ("", 0)
    """The name that the browser gave itself, and the number of its last action that has been applied."""
    refusals: tuple[tuple[int, str], ...] = ()
    """The number and the reason of each of that browser's last decisions that were not stored."""
    is_dragging: bool = False
    wake: Callable[[], None] = lambda: None
    """Tells the open channel that there may be something to draw."""
    hang_up: Callable[[], None] = lambda: None

    workplace: Workplace = field(default_factory=Workplace)
    _choices: Choices = field(default_factory=starting_choices)
    _changed_at: float = 0.0
    _lock: threading.RLock = field(default_factory=threading.RLock)

    def __post_init__(self) -> None:
        self.jobs = JobBoard(self._launch)

    @property
    def upload(self) -> Upload | None:
        return find_upload(self.workspace.contents.uploads_of_kind(is_multi_label=False), self._choices.upload_id)

    @property
    def choices(self) -> Choices:
        contents = self.workspace.contents
        uploads = contents.uploads_of_kind(is_multi_label=False)
        return replace(
            self._choices,
            uploads=uploads,
            upload=find_upload(uploads, self._choices.upload_id),
            multi_label_upload=find_upload(contents.uploads_of_kind(is_multi_label=True), ""),
            result_file=self.workspace.result_files.get(self._choices.result_id),
            pins=tuple(contents.pins),
            reviews=contents.reviews,
        )

    def view(self) -> View:
        return View(self.choices, Host(LAYOUTS, self.jobs, user_code(), self.token, self._link_to, self.is_hurried))

    def is_hurried(self) -> bool:
        return self.is_dragging or WORKERS.is_crowded

    def _link_to(self, choices: Choices) -> str:
        page = self.page or ""
        return f"/{page}?{urlencode(address.to_query(choices, page))}"

    def change(self, **changes: Any) -> None:
        with self._lock:
            old, new = self._choices, self._choices.with_changes(**changes)
            if new.settings != old.settings:
                has_rested = not self.is_dragging and time.monotonic() - self._changed_at > _SHORTEST_REST
                if has_rested and "settings_before" not in changes:
                    new = replace(new, settings_before=old.settings)
                self._changed_at = time.monotonic()
                self.jobs.forget_all(lambda job: job.state is State.RUNNING and not job.outlives_moves)
            self._choices = new
            if new.settings.dataset == UPLOAD and not new.upload_id and (upload := self.upload):
                # From now on, a file that another tab uploads must not take the place of this tab's.
                self._choices = replace(new, upload_id=upload.id)

    def pause(self) -> None:
        """Stop all work while the visitor is away. Her panels start it again when she returns."""
        self.hang_up()
        self.jobs.forget_all(lambda job: job.state is State.RUNNING)

    def forget_own_data(self) -> None:
        """Drop all that was computed from the visitor's files."""
        self.offered_file = self.new_rows_file = None
        self.drawn.clear()
        self.jobs.forget_all()
        self.workplace.clear()
        LAYOUTS.forget(self.token)

    def _launch(self, job: Job[Any]) -> None:
        self.workplace.launch(job, _DELAY_IN_A_DRAG if self.is_dragging else 0, lambda: self.wake())


def session() -> Session:
    """Return the session of the script that is running."""
    if "session" not in st.session_state:
        st.session_state["session"] = Session()
    return st.session_state["session"]
