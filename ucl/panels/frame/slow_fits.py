"""Fits too slow to wait for. Large data gets a subsample, a slow fit shows its progress, and a costly one asks."""

from collections.abc import Hashable, Iterator
from typing import NamedTuple

from ucl._parameters import SOLVER
from ucl._runtime.jobs import Job
from ucl.datasets.record import content_key
from ucl.panels import progress
from ucl.panels.choices import Changes
from ucl.panels.panel import Step, View, panel
from ucl.panels.values import Button, Line, Notice, Value
from ucl.trials.costs import describe_seconds, estimate_seconds
from ucl.trials.live import LiveTrial
from ucl.trials.preparation import is_too_large_to_be_live

_JOB = "slow fit"
_FITS_A_PAGE = 2  # that of the maps, and that of the first held-out fold
# Each stage's rough place in the time of a large fit.
_STAGE_SPANS = {
    "neighbours": (0, 0.35),
    "propagation": (0.35, 0.4),
    "prototypes": (0.4, 0.6),
    "classifier": (0.6, 0.95),
    "retraining": (0.95, 1),
    "scores": (1, 1),
}
_TO_SUBSAMPLE = Button("Back to the subsample", {"subsample": True})


class Readiness(NamedTuple):
    is_ready: bool
    """Whether a panel may ask for the stages, because they are quick to fit or fitted already."""
    status: Value = None


def _is_all_of_large_data(trial: LiveTrial) -> bool:
    return not trial.settings.subsample and is_too_large_to_be_live(trial.source)


def _consent(trial: LiveTrial) -> Hashable:
    """Return what the visitor agrees to. It leaves the sliders out, so that she is not asked again at every move."""
    return (content_key(trial.source), trial.settings.solver)


def readiness(view: View) -> Readiness:
    """Start the fit of the visitor's settings as a job if it is slow, and say how far it has come."""
    chosen = view.chosen_trial
    seconds, is_large = _FITS_A_PAGE * chosen.with_stages.seconds, _is_all_of_large_data(chosen)
    if chosen.with_stages.seconds < progress.LONGEST_SILENT_WAIT and not is_large:
        return Readiness(True)
    way_back = None
    if is_large:
        way_back = Line([_TO_SUBSAMPLE])
    elif chosen.settings.solver != SOLVER.default:
        way_back = Line([Button("Use the automatic solver", {"solver": SOLVER.default})])
    if request := progress.request_if_costly(view, _JOB, _consent(chosen), seconds, "Fitting with these settings"):
        return Readiness(False, [request, way_back])
    so_far = progress.follow(view, Job(_JOB, (chosen.key, chosen.settings), _fit(view), _FITS_A_PAGE))
    if so_far.is_complete and not view.trial.are_stages_cached:  # the cache has had to drop them
        view.host.jobs.forget(_JOB)
        return readiness(view)
    if so_far.is_complete:
        banner = f"All {len(view.source.X):,} rows. A move refits them, which takes up to {describe_seconds(seconds)}."
        return Readiness(True, Line([Notice(banner), _TO_SUBSAMPLE]) if is_large else None)
    stage, share = progress.stage_of(view, so_far)
    start, end = _STAGE_SPANS.get(stage, (0, 0))
    part = "the held-out fold" if so_far.results else f"{len(view.data.X):,} rows"
    label = f"Fitting {part} ({describe_seconds(seconds)} in all): {stage or 'starting'}"
    done = (len(so_far.results) + start + share * (end - start)) / _FITS_A_PAGE
    return Readiness(False, [progress.status(view, so_far, "fits", label, done), way_back])


def _fit(view: View) -> Iterator[None]:
    """Fit all that panels wait for. The results stay in the cache, and so within its budget."""
    _ = view.stages.features
    if not view.trial.are_stages_cached:
        raise ValueError("This fit is too large for the dashboard's cache. Use the subsample, or the command line.")
    yield None
    view.trial.fold(0)
    yield None


@panel(reads=Step.CLASSIFIER)
def slow_fit(view: View) -> Value:
    return readiness(view).status


@panel(reads=Step.DATA | {"method", "classifier", "solver"})
def subsample(view: View) -> Value:
    trial = view.chosen_trial
    if not (view.settings.subsample and is_too_large_to_be_live(view.source)):
        return None

    def fit_all_rows() -> Changes:
        view.host.jobs.approved[_JOB] = _consent(trial)
        return {"subsample": False}

    duration = describe_seconds(
        _FITS_A_PAGE * estimate_seconds(trial.with_stages.model_spec, view.source, view.settings.train_size)
    )
    rows = f"{len(view.data.X):,} of {len(view.source.X):,} rows"
    sentence = f"Subsample: you are exploring {rows}, and every figure is for those alone."
    return Line([Notice(sentence), Button(f"Fit all rows ({duration})", fit_all_rows)])
