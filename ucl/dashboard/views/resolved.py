"""Resolved labels and predictions, as tables to take away."""

from collections.abc import Callable, Hashable, Iterator
from functools import partial

import pandas as pd
import streamlit as st

from ucl._runtime.offloading import offload
from ucl.dashboard.state.session import session
from ucl.dashboard.widgets import progress, text
from ucl.datasets.readers.dispatch import reading
from ucl.datasets.readers.options import ReadOptions, listed
from ucl.datasets.record import DatasetError, content_key
from ucl.experiments.resolving import resolution, tables
from ucl.experiments.resolving.problem import Problem, describe, problem_of
from ucl.experiments.resolving.resolution import Resolution
from ucl.experiments.setup.costs import describe_seconds
from ucl.experiments.setup.methods import title_of
from ucl.experiments.setup.settings import CANDIDATE_SETTINGS, UPLOAD, Settings
from ucl.experiments.trials.trial import Trial

_SHOWN_ROWS = 200


def problem_for(trial: Trial) -> Problem:
    settings = trial.settings
    has_asked = any(getattr(settings, name) != getattr(Settings, name) for name in CANDIDATE_SETTINGS)
    return problem_of(trial.source, settings, makes_candidates=settings.dataset != UPLOAD or has_asked)


def fitted(
    name: str, signature: Hashable, problem: Problem, seconds: float, fit: Callable[[], Resolution]
) -> Resolution | None:
    """The fit's result; until there is one, this shows how long it will take and how to stop it."""
    what = f"Fitting {title_of(problem.settings)} on all {len(problem.known):,} rows"
    if not progress.is_approved(name, signature, seconds, what):
        return None

    def steps() -> Iterator[Resolution]:
        yield fit()

    job = session().jobs.ensure(name, signature, steps, 1)
    if job.is_complete:
        return job.results[0]
    stage, fraction = progress.watch(job, shows_progress=True).progress
    progress.show(job, "steps", fraction, f"{what} ({describe_seconds(seconds)}): {stage or 'starting'}")
    return None


def _preview(table: pd.DataFrame, name: str) -> None:
    text.downloads(table, name)
    text.table(table.head(_SHOWN_ROWS).rename(columns=_heading))
    if len(table) > _SHOWN_ROWS:
        text.caption(f"The first {_SHOWN_ROWS} of {len(table):,} rows; the downloads have them all.")


def _heading(column: str) -> str:
    return column.replace("runner_up", "runner-up").replace("_", " ").capitalize()


def show_labels(problem: Problem) -> None:
    text.paragraph(f"{describe(problem)} The least certain come first.")
    result = fitted("resolve", problem.trial.key, problem, problem.trial.seconds, partial(resolution.resolve, problem))
    if result is not None:
        _preview(tables.resolved_table(problem, result.probabilities), "resolved-labels")


def show_predictions(problem: Problem) -> None:
    file = st.file_uploader("A file of new rows with the same feature columns. It needs no labels.")
    text.caption(f"The model's features: {listed(problem.source.feature_names)}.")
    if file is None:
        return
    try:
        rows = offload(reading(file.getvalue(), file.name, ReadOptions(), problem.source))
    except DatasetError as error:
        text.notice(str(error), "error")
        return
    signature, seconds = (problem.trial.key, content_key(rows)), resolution.seconds_to_predict(problem)
    if result := fitted("predict", signature, problem, seconds, partial(resolution.predict, problem, rows.X)):
        _preview(tables.predicted_table(rows, result.probabilities), "predictions")
