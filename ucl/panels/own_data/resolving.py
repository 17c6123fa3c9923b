"""What the Results page resolves and by which method, and the fit that follows the visitor's checks."""

from collections.abc import Set
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from ucl._runtime.environment import cached, digest
from ucl._runtime.jobs import Job
from ucl.datasets.readers.label_text import class_name
from ucl.datasets.readers.reading import Check
from ucl.datasets.readers.text import are_same_bytes
from ucl.datasets.record import UNKNOWN, Dataset, content_key, later_question
from ucl.models.jury import FEATURES_TELL_NOTHING
from ucl.panels import progress
from ucl.panels.choices import Choices, OwnData, Review
from ucl.panels.frame import captions
from ucl.panels.panel import Step, View, panel
from ucl.panels.progress import SoFar
from ucl.panels.values import Caption, Notice, Value
from ucl.review.assessment import Assessment, assess
from ucl.review.resolution import Problem, describe, problem_of
from ucl.stages.strategies import PAPERS_STRATEGY
from ucl.trials.costs import describe_seconds
from ucl.trials.methods import METHODS, RESOLVER
from ucl.trials.settings import UPLOAD, Settings, title_of
from ucl.trials.specs import CANDIDATE_SETTINGS

_JOB = "resolving"
_OF_PROBLEM = Step.DATA - {"imbalance"} | {"results_makes_candidates"}


def chosen_method(choices: Choices) -> str:
    """Return the usual resolver, unless the visitor has picked a method here or in the sidebar."""
    in_sidebar = str(choices.settings.method)
    return choices.results_method or (RESOLVER.name if in_sidebar == Settings.method else in_sidebar)


def problem_reads(choices: Choices, *_: object) -> Set[str]:
    """Return what a resolution reads. UCL's sliders are among that only for a method that has UCL's stages."""
    method = METHODS[chosen_method(choices)]
    of_method = Step.CLASSIFIER if method.has_stages else {"solver", *(switch.name for switch in method.switches)}
    return _OF_PROBLEM | of_method - {"imbalance"} | {"method", "results_method", "reviews"}


def can_make_candidates(view: View) -> bool:
    """Return whether the visitor decides if false candidates are added: she does for an upload that has only labels."""
    return view.settings.dataset == UPLOAD and view.source.candidates is None


def makes_candidates(view: View) -> bool:
    said = view.choices.results_makes_candidates
    has_asked = any(getattr(view.settings, name) != getattr(Settings, name) for name in CANDIDATE_SETTINGS)
    return not can_make_candidates(view) or (has_asked if said is None else said)


def resolving_settings(view: View) -> Settings:
    method = METHODS[chosen_method(view.choices)]
    if method.has_stages:
        return view.blind_trial.settings.with_changes(method=method.name)
    # The page has no sliders for such a method, so none may act on it.
    return view.settings.with_changes(method=method.name, partition=PAPERS_STRATEGY.name, ridge=Settings.ridge)


def problem_in(view: View) -> Problem:
    return problem_of(view.source, resolving_settings(view), makes_candidates(view))


@panel(reads=_OF_PROBLEM)
def task(view: View) -> Caption:
    return Caption(describe(problem_of(view.source, view.settings, makes_candidates(view))))


@panel(reads=problem_reads)
def oracle_notice(view: View) -> Value:
    return captions.no_oracle(view) if METHODS[chosen_method(view.choices)].has_stages else None


def upload_key(upload: OwnData, data: Dataset) -> str:
    """Name an upload's items. Unlabelled ones at its end may have been read as a footer when its checks were stored."""
    name = f"{upload.digest} {upload.options.get('sheet', '')}{later_question(data)}"
    stored_name, _, n_stored = upload.stored_key.rpartition(" ")
    if stored_name == name and n_stored.isdecimal() and int(n_stored) < len(data.X):
        is_unlabelled = np.asarray(data.y) == UNKNOWN if data.candidates is None else data.candidates.all(axis=1)
        if np.asarray(is_unlabelled)[int(n_stored) :].all():
            return upload.stored_key
    return f"{name} {len(data.X)}"


def review_key(view: View) -> str:
    """Name the dataset's rows, so that checks outlast a change of roles or of settings."""
    source, upload = view.source, view.choices.upload
    if view.settings.dataset == UPLOAD and upload is not None:
        return upload_key(upload, source)
    return f"{view.settings.dataset} {cached(('rows', content_key(source)), lambda: digest(source.X.round(3)))}"


def brought_review(data: Dataset) -> Review:
    """Return the checks that are marked in the file itself."""
    brought = data.reading.checks if data.reading else {}
    return {row: (data.class_names[check.label], check.is_random) for row, check in brought.items()}


def review_in(view: View) -> Review:
    """Return the stored checks; or until there are any, those that the file brought."""
    stored = view.choices.reviews.get(review_key(view))
    return brought_review(view.source) if stored is None else stored


def as_spelled_in(data: Dataset, review: Review) -> Review:
    """Return the checks under the data's names for their classes, which change with the way that it is read."""
    renamed = {
        name: next((own for own in data.class_names if own == class_name(name) or are_same_bytes(name, own)), name)
        for name in {name for name, _ in review.values()} - set(data.class_names)
    }
    return {row: (renamed.get(name, name), is_random) for row, (name, is_random) in review.items()}


def checks_in(view: View) -> dict[int, Check]:
    return usable_checks(view.source, review_in(view))


def usable_checks(data: Dataset, review: Review) -> dict[int, Check]:
    """Return the checks that can be used, which are those of a row and a class that the data has."""
    number, rows = {name: label for label, name in enumerate(data.class_names)}, range(len(data.X))
    checks = as_spelled_in(data, review).items()
    return {row: Check(number[name], is_random) for row, (name, is_random) in checks if name in number and row in rows}


def describe_fit(problem: Problem) -> str:
    return f"Fitting {title_of(problem.settings)} on all {len(problem.known):,} rows"


def fit_status(view: View, so_far: SoFar[Any], problem: Problem, seconds: float) -> Value:
    stage, share = progress.stage_of(view, so_far)
    label = f"{describe_fit(problem)} ({describe_seconds(seconds)}): {stage or 'starting'}"
    return progress.status(view, so_far, "fits", label, share)


class Refits(NamedTuple):
    latest: Assessment | None
    """It may not know the newest checks yet."""
    before: Assessment | None
    status: Value


def refits(view: View) -> Refits:
    """Return the newest two assessments. A refit is never stopped for a newer check, or a quick hand would get none."""
    problem, checks = problem_in(view), checks_in(view)
    fit_key, seconds = problem.trial.key, 2 * problem.trial.seconds
    if request := progress.request_if_costly(view, _JOB, fit_key, seconds, describe_fit(problem)):
        return Refits(None, None, request)

    def refit(earlier: list[Assessment]) -> SoFar[Assessment]:
        source = progress.once(partial(assess, problem, checks))
        return progress.follow(view, Job(_JOB, fit_key, source, len(earlier) + 1, results=earlier))

    so_far = refit([])
    if so_far.is_complete and so_far.results[-1].checks != checks:
        view.host.jobs.forget(_JOB)
        so_far = refit(so_far.results[-2:])
    before, latest = [None, None, *so_far.results][-2:]
    is_silent = latest is not None and so_far.is_running and seconds <= progress.LONGEST_SILENT_WAIT
    return Refits(latest, before, None if is_silent else fit_status(view, so_far, problem, seconds))


@panel(reads=problem_reads)
def refit_status(view: View) -> Value:
    return refits(view).status


@panel(reads=problem_reads)
def useless_features(view: View) -> Value:
    assessment = refits(view).latest
    return (
        Notice(FEATURES_TELL_NOTHING, "warning") if assessment and assessment.resolution.features_tell_nothing else None
    )
