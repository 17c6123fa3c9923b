"""Running a study in the background while its page shows the fits so far."""

from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd
import streamlit as st

from ucl.dashboard.state.session import session
from ucl.dashboard.widgets import progress, text
from ucl.datasets.record import content_key
from ucl.experiments.results.records import to_table
from ucl.experiments.results.summaries import failures
from ucl.experiments.setup.costs import estimate_seconds
from ucl.experiments.setup.preparation import prepare
from ucl.experiments.studies.tasks import Outcome, Plan, plan_tasks, run_task


@dataclass(frozen=True, eq=False)
class StudySoFar:
    outcomes: list[Outcome]
    fits: pd.DataFrame
    is_final: bool


def seconds_for(plan: Plan) -> float:
    data = prepare(plan.source, plan.runs[0].settings) if plan.runs else plan.source
    return sum(run.settings.n_folds * estimate_seconds(run.settings, data) for run in plan.runs)


def stream(name: str, plans: Sequence[Plan], ask: bool = True) -> StudySoFar:
    """Cross-validate each dataset's runs, and show the progress. With `ask`, a costly study waits for a click."""
    signature = tuple((tuple(runs), content_key(source)) for runs, source in plans)
    with st.container(key="study-status"):
        job = session().jobs.find(name, signature)
        if job is None:
            if ask and not progress.is_approved(name, signature, sum(map(seconds_for, plans))):
                return StudySoFar([], to_table([]), is_final=False)
            tasks = sorted((task for plan in plans for task in plan_tasks(*plan)), key=lambda task: task.fold)
            job = session().jobs.ensure(name, signature, lambda: map(run_task, tasks), len(tasks))
        progress.show(progress.watch(job))
        outcomes: list[Outcome] = job.results[:]
        is_final = len(outcomes) == job.total
        if not is_final:
            text.caption("Unfinished: the figures below are for the folds done so far, and will change.")
            # Runs are comparable only on folds that all of them have finished.
            outcomes = [done for done in outcomes if done.record.fold < outcomes[-1].record.fold] or outcomes
        fits = to_table(outcome.record for outcome in outcomes)
        for failure in failures(fits):
            text.notice(failure, "error")
    return StudySoFar(outcomes, fits, is_final)


def show_verdict(sentence: str, is_final: bool) -> None:
    text.notice(sentence if is_final else "The verdict follows when all folds are in.", "verdict")
