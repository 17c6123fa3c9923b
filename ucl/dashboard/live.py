"""Showing background work while it runs."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import streamlit as st

from ucl.dashboard import text
from ucl.dashboard.jobs import CACHE, Job
from ucl.dashboard.state import session
from ucl.datasets.record import Dataset, content_key
from ucl.experiments.cells import Outcome, compute, plan_cells
from ucl.experiments.methods import COSTLY_SECONDS, describe_seconds, estimate_seconds
from ucl.experiments.preparation import prepare
from ucl.experiments.studies import Run
from ucl.experiments.trial import FoldResult, Trial
from ucl.stages.context import working_with


def follow(draw: Callable[[], None], *jobs: Job[Any], every: float = 0.5) -> None:
    """Call `draw` now and again, alone, until the jobs have ended; then redraw the page, which stops the timer."""
    was_running, revision = any(job.is_running for job in jobs), session().revision
    calls = 0

    @st.fragment(run_every=every if was_running else None)
    def panel() -> None:
        nonlocal calls
        calls += 1
        if calls > 1 and (revision != session().revision or was_running != any(job.is_running for job in jobs)):
            st.rerun()
        with working_with(CACHE):
            draw()

    panel()


def progress(job: Job[Any], unit: str = "fits", fraction: float | None = None, label: str = "") -> None:
    """A bar with Cancel while the job runs, and Resume once it has been cancelled."""
    with st.container(horizontal=True, vertical_alignment="center", key=f"progress-{unit}"):
        done = f"{len(job.results):,} of {job.total:,} {unit}"
        if job.is_running:
            st.progress(min(len(job.results) / max(job.total, 1) if fraction is None else fraction, 1.0), label or done)
            st.button("Cancel", key=f"cancel-{unit}", on_click=job.cancel)
        elif not job.is_complete:
            text.notice(job.error or f"Stopped after {done}.", "error" if job.error else "info")
            st.button("Try again" if job.error else "Resume", key=f"resume-{unit}", on_click=_restart, args=(job,))


def _restart(job: Job[Any]) -> None:
    session().jobs.discard(job)
    session().revision += 1


def is_approved(name: str, signature: Any, seconds: float, what: str = "This", always_asks: bool = False) -> bool:
    """Cheap work starts by itself. Costly work says how long it will take, and waits for a click."""
    memory = session().memory
    if (seconds <= COSTLY_SECONDS and not always_asks) or memory.get(f"approved {name}") == signature:
        return True
    with st.container(horizontal=True, vertical_alignment="center"):
        text.notice(f"{what} would take {describe_seconds(seconds)} on this data, so it has not started.")
        st.button("Run it", key=f"approve-{name}", on_click=memory.__setitem__, args=(f"approved {name}", signature))
    return False


def cross_validation(trial: Trial, name: str = "cross-validation") -> Job[FoldResult]:
    folds = range(len(trial.folds))
    signature = (trial.key, trial.settings.n_folds, trial.settings.seed)
    return session().jobs.ensure(
        name, signature, lambda: map(trial.fold, folds), len(folds), is_ready=lambda: all(map(trial.has_fold, folds))
    )


def study_seconds(runs: Sequence[Run], source: Dataset) -> float:
    return sum(run.settings.n_folds * estimate_seconds(run.settings, prepare(source, runs[0].settings)) for run in runs)


def study(name: str, plans: Sequence[tuple[list[Run], Dataset]], ask: bool = True) -> Job[Outcome] | None:
    """Cross-validate each dataset's runs in the background; None while that waits for approval."""
    signature = tuple((tuple(runs), content_key(source)) for runs, source in plans)
    if job := session().jobs.find(name, signature):
        return job
    if ask and not is_approved(name, signature, sum(study_seconds(*plan) for plan in plans)):
        session().jobs.forget(name)
        return None
    cells = sorted((cell for plan in plans for cell in plan_cells(*plan)), key=lambda cell: cell.fold)

    def steps() -> Iterator[Outcome]:
        return map(compute, cells)

    return session().jobs.ensure(name, signature, steps, len(cells))
