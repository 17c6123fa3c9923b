"""Starting background work from a page, and showing its progress."""

import time
from collections.abc import Callable, Hashable, Iterator
from typing import Any, TypeVar

import streamlit as st

from ucl.dashboard.background.jobs import Job
from ucl.dashboard.background.pool import WAITING
from ucl.dashboard.state.drawing import NeedsPage, drawing, ticker
from ucl.dashboard.state.session import session
from ucl.dashboard.widgets import text
from ucl.experiments.results.pairing import split_noun
from ucl.experiments.setup.costs import COSTLY_SECONDS, describe_seconds, estimate_seconds
from ucl.experiments.setup.methods import title_of
from ucl.experiments.trials.held_out import FoldResult
from ucl.experiments.trials.trial import Trial

T = TypeVar("T")
LONGEST_SILENT_WAIT = 3
_LONGEST_WAIT = 5
"""Seconds for which a study's page may lag behind its results."""


def start(name: str, signature: Hashable, steps: Callable[[], Iterator[T]], total: int, **options: Any) -> Job[T]:
    """The visitor's job of this name and signature. The page is redrawn as its results come in."""
    return watch(session().jobs.ensure(name, signature, steps, total, **options))


def watch(job: Job[T], shows_progress: bool = False) -> Job[T]:
    """With `shows_progress`, also for the progress within a step."""

    def state() -> Hashable:
        return job.is_running and (len(job.results), shows_progress and job.progress)

    if seen := state():
        ticker().watch(state, seen)
    return job


def watch_study(job: Job[T], round_size: int) -> Job[T]:
    """Redraw at the end of a round of results, ever less often: drawing holds the work up, and each round adds less."""
    started, n_drawn, note = time.monotonic(), len(job.results), queue_note(job)
    n_rounds = n_drawn // round_size
    n_due = round_size * (n_rounds + 1 + n_rounds // 6)

    def is_due() -> bool:
        has_news = len(job.results) > n_drawn or queue_note(job) != note
        has_waited = has_news and time.monotonic() - started > _LONGEST_WAIT
        return not job.is_running or len(job.results) >= n_due or has_waited

    if job.is_running:
        ticker().watch(is_due, seen=False)
    return job


def queue_note(job: Job[Any]) -> str:
    stage = job.progress[0]
    return stage if job.is_running and stage.startswith(WAITING) else ""


def show(job: Job[Any], unit: str = "fits", fraction: float | None = None, label: str = "") -> None:
    """A bar with Cancel while the job runs, and Resume once it has been cancelled."""
    with st.container(horizontal=True, vertical_alignment="center", key=f"progress-{job.name}"):
        done = f"{len(job.results):,} of {job.total:,} {unit}"
        if job.is_running:
            share = len(job.results) / max(job.total, 1) if fraction is None else fraction
            st.progress(min(share, 1.0), queue_note(job).capitalize() or label or done)
            st.button("Cancel", key=f"cancel-{job.name}", on_click=job.cancel)
        elif not job.is_complete:
            text.notice(job.error or f"Stopped after {done}.", "error" if job.error else "info")
            action = "Try again" if job.error else "Resume"
            st.button(action, key=f"resume-{job.name}", on_click=session().jobs.discard, args=(job,))


def is_approved(name: str, signature: Hashable, seconds: float, what: str = "This", always_asks: bool = False) -> bool:
    """Cheap work starts by itself. Costly work says how long it will take, and waits for a click."""
    approved = session().approved
    if (seconds <= COSTLY_SECONDS and not always_asks) or approved.get(name) == signature:
        return True
    if not drawing().is_page:
        raise NeedsPage
    drawing().is_all_parts = False
    session().jobs.forget(name)
    with st.container(horizontal=True, vertical_alignment="center"):
        text.notice(f"{what} would take {describe_seconds(seconds)} on this data, so it has not started.")
        st.button("Run it", key=f"approve-{name}", on_click=approved.__setitem__, args=(name, signature))
    return False


def cross_validation(trial: Trial, name: str = "cross-validation") -> Job[FoldResult]:
    """All folds, or only the first while the rest wait for approval."""
    signature = (trial.key, trial.splits_key)
    seconds = len(trial.folds) * estimate_seconds(trial.settings, trial.pool)
    what = f"Testing {title_of(trial.settings)} on every {split_noun(trial.splitting, 1)}"
    is_wanted = len(trial.folds) == 1 or is_approved(f"all of {name}", signature, seconds, what)
    folds = range(len(trial.folds) if is_wanted else 1)

    def is_ready() -> bool:
        return all(map(trial.has_fold, folds))

    return start(name, (signature, folds), lambda: map(trial.fold, folds), len(folds), is_ready=is_ready)
