"""What the Results page resolves and by which method, and the fit that follows the visitor's checks."""

from collections.abc import Callable, Hashable, Iterator
from functools import partial
from typing import TypeVar

import streamlit as st

from ucl._runtime.cache import digest
from ucl._runtime.environment import cached
from ucl.dashboard.background.jobs import Job
from ucl.dashboard.state.records import ReviewProgress
from ucl.dashboard.state.session import session
from ucl.dashboard.widgets import controls, progress, text
from ucl.datasets.readers.reading import Check
from ucl.datasets.record import content_key
from ucl.experiments.resolving.assessment import Assessment, assess
from ucl.experiments.resolving.problem import Problem, describe, problem_of
from ucl.experiments.setup.costs import describe_seconds
from ucl.experiments.setup.known_methods import JURY
from ucl.experiments.setup.methods import LIVE_METHOD, title_of
from ucl.experiments.setup.settings import CANDIDATE_SETTINGS, UPLOAD, Settings
from ucl.experiments.trials.trial import Trial

T = TypeVar("T")
_JOB = "resolving"
TAB_KEY, TABS_OF_RUNS = "results-tab", ("Pinned runs", "Show as Python")


def chosen_method() -> str:
    """Jury serves unless the visitor has picked a method, here or in the sidebar."""
    visitor = session()
    in_sidebar = str(visitor.settings.method)
    return visitor.selectors.results_method or (JURY.name if in_sidebar == Settings.method else in_sidebar)


def choose_problem(trial: Trial) -> Problem:
    """This shows the controls that decide it, and says what it is."""
    settings, source, selectors = trial.settings, trial.source, session().selectors
    has_asked = any(getattr(settings, name) != getattr(Settings, name) for name in CANDIDATE_SETTINGS)
    with st.container(horizontal=True, vertical_alignment="center", key="resolving"):
        sentence = st.container(width="stretch")
        makes_candidates = True
        if settings.dataset == UPLOAD and source.candidates is None:
            said = selectors.results_makes_candidates
            binding = controls.selector("results_makes_candidates")._replace(value=has_asked if said is None else said)
            explanation = "To test the method: your labels are hidden among false ones, by the Data page's p, r and ε."
            makes_candidates = controls.toggle("Add false candidates", binding, help=explanation)
        binding = controls.selector("results_method")._replace(value=chosen_method())
        method = controls.segments("Resolve with", LIVE_METHOD.options, binding, label_visibility="collapsed")
    settings = settings.with_changes(method=method)
    problem = problem_of(source, settings, makes_candidates)
    with sentence:
        text.caption(describe(problem))
    return problem


def review_of(problem: Problem) -> ReviewProgress:
    """Its key names the rows, so that checks outlast a change of roles or of settings."""
    visitor, source, upload = session(), problem.source, session().workspace.upload
    if problem.settings.dataset == UPLOAD and upload is not None:
        key = f"{upload.digest} {upload.options.get('sheet', '')} {len(source.X)}"
    else:
        key = f"{problem.settings.dataset} {cached(('rows', content_key(source)), lambda: digest(source.X.round(3)))}"
    if visitor.review.key != key:
        visitor.review = ReviewProgress(key)
    return visitor.review


def checks_of(problem: Problem) -> dict[int, Check]:
    return session().workspace.checks(review_of(problem).key, problem.source)


def _start(name: str, signature: Hashable, work: Callable[[], T]) -> Job[T]:
    def steps() -> Iterator[T]:
        yield work()

    return session().jobs.ensure(name, signature, steps, 1)


def _show_progress(job: Job[T], problem: Problem, seconds: float) -> None:
    stage, fraction = progress.watch(job, shows_progress=True).progress
    progress.show(job, "steps", fraction, f"{_fitting(problem)} ({describe_seconds(seconds)}): {stage or 'starting'}")


def _fitting(problem: Problem) -> str:
    return f"Fitting {title_of(problem.settings)} on all {len(problem.known):,} rows"


def fitted(name: str, signature: Hashable, problem: Problem, seconds: float, work: Callable[[], T]) -> T | None:
    """The work's result; until there is one, this shows how long it will take and how to stop it."""
    if not progress.is_approved(name, signature, seconds, _fitting(problem)):
        return None
    job = _start(name, signature, work)
    if job.is_complete:
        return job.results[0]
    _show_progress(job, problem, seconds)
    return None


def latest_assessment(problem: Problem) -> Assessment | None:
    """It may lag behind the checks. A refit is never stopped for a newer check, or a quick hand would get none."""
    review, checks, seconds = review_of(problem), checks_of(problem), 2 * problem.trial.seconds
    if review.fit_key != problem.trial.key:
        review.fit_key, review.latest, review.before, review.refitting = problem.trial.key, None, None, None
    if not progress.is_approved(_JOB, review.fit_key, seconds, _fitting(problem)):
        return None
    while review.latest is None or review.latest.checks != checks:
        if review.refitting is None:
            review.refitting = checks
        job = _start(
            _JOB, (review.fit_key, tuple(review.refitting.items())), partial(assess, problem, review.refitting)
        )
        if not job.is_complete:
            if review.latest is None or not job.is_running or seconds > progress.LONGEST_SILENT_WAIT:
                _show_progress(job, problem, seconds)
            progress.watch(job)
            break
        review.before, review.latest, review.refitting = review.latest, job.results[0], None
    return review.latest
