"""Running a study in the background while its page shows the fits so far."""

import math
from collections.abc import Hashable, Sequence
from dataclasses import dataclass

import pandas as pd
import streamlit as st

from ucl.dashboard.state.session import session
from ucl.dashboard.widgets import progress, text
from ucl.datasets.record import content_key
from ucl.experiments.results.records import FitRecord, to_table
from ucl.experiments.results.summaries import failures
from ucl.experiments.results.wording import describe_design
from ucl.experiments.setup.costs import describe_seconds
from ucl.experiments.setup.preparation import Splitting
from ucl.experiments.setup.settings import Settings
from ucl.experiments.studies.cross_validation import PlannedFit, can_be_repeated, plan_fits, seconds_for, usual_repeats
from ucl.experiments.studies.tasks import Plan, run_task
from ucl.experiments.trials.held_out import FoldResult
from ucl.experiments.trials.trial import Trial

_UNASKED_SECONDS = 36
"""What a study may spend on repeats that nobody asked for."""


@dataclass(frozen=True, eq=False)
class StudySoFar:
    done: list[tuple[PlannedFit, FitRecord]]
    fits: pd.DataFrame
    """With the column `plan`, the position of each fit's plan."""
    is_final: bool

    def predictions(self, settings: Settings) -> list[FoldResult]:
        """Of the first plan's first repeat. A study keeps only scores, so these come from the cache."""
        tasks = [step.task for step, record in self.done if not (step.plan or step.repeat or record.measured.error)]
        return [
            Trial(task.source, task.run.settings).fold(task.fold, task.run.timed)
            for task in tasks
            if task.run.settings == settings and not (task.splitting is Splitting.DRAWS and task.fold)
        ]


def stream(name: str, plans: Sequence[Plan], ask: bool = True) -> StudySoFar:
    """Run the plans, and show the progress. With `ask`, a costly study waits for a click."""
    signature = tuple((tuple(runs), content_key(source)) for runs, source in plans)
    usual = usual_repeats(plans, _UNASKED_SECONDS)
    asked_for, wanted = session().repeats.get(name, (None, 0))
    repeats, seconds = wanted if asked_for == signature else usual, sum(map(seconds_for, plans))
    with st.container(key="study-status"):
        job = session().jobs.find(name, (signature, repeats))
        if job is None:
            if ask and not progress.is_approved(name, signature, usual * seconds):
                return _so_far([], is_final=False)
            steps = plan_fits(plans, repeats)
            results = ((step, run_task(step.task)) for step in steps)
            job = session().jobs.ensure(name, (signature, repeats), lambda: results, len(steps))
        n_runs = sum(len(plan.runs) for plan in plans)
        progress.watch_study(job, n_runs)
        progress.show(job, label=f"{len(job.results):,} of {job.total:,} fits; the intervals narrow as more come in")
        is_final, done = job.is_complete, job.results[:]
        study = _so_far(done if is_final else _whole_rounds(done, n_runs), is_final)
        if is_final and done:
            _offer_repeat(name, signature, math.floor(repeats) + 1, seconds if can_be_repeated(plans) else 0, study)
        for failure in failures(study.fits):
            text.notice(failure, "error")
    return study


def _whole_rounds(done: list[tuple[PlannedFit, FitRecord]], n_runs: int) -> list[tuple[PlannedFit, FitRecord]]:
    """Runs are comparable only on the splits that all of them have finished. The first is shown as it comes."""
    splits = [(step.repeat, step.fold) for step, _ in done]
    n_newest = splits.count(splits[-1]) if splits else 0
    return done if n_newest in (n_runs, len(done)) else done[:-n_newest]


def _so_far(done: list[tuple[PlannedFit, FitRecord]], is_final: bool) -> StudySoFar:
    fits = to_table(record for _, record in done).assign(plan=[step.plan for step, _ in done])
    return StudySoFar(done, fits, is_final)


def _offer_repeat(name: str, signature: Hashable, repeats: int, seconds: float, study: StudySoFar) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        text.caption(describe_design(study.fits))
        if seconds:
            st.button(
                f"More repeats ({describe_seconds(seconds)})",
                key=f"repeat-{name}",
                on_click=session().repeats.__setitem__,
                args=(name, (signature, repeats)),
            )


def show_verdict(sentence: str, is_final: bool) -> None:
    text.notice(sentence if is_final else f"Unfinished. {sentence}", "verdict")
