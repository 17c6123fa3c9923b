"""Fits too slow to be live. Large data gets a subsample, a slow fit shows its progress, and a costly one asks."""

from collections.abc import Callable, Hashable, Iterator

import streamlit as st

from ucl._parameters import SOLVER
from ucl.dashboard.state.page_context import PageContext
from ucl.dashboard.state.session import change, session
from ucl.dashboard.widgets import progress, text
from ucl.datasets.record import content_key
from ucl.experiments.setup.costs import describe_seconds, estimate_seconds
from ucl.experiments.setup.preparation import is_too_large_to_be_live
from ucl.experiments.trials.trial import Trial

_JOB = "slow fit"
_FITS_A_PAGE = 2  # the maps' and the first held-out fold's
# Each stage's rough place in a large fit's time.
_STAGE_SPANS = {
    "neighbours": (0, 0.35),
    "propagation": (0.35, 0.4),
    "prototypes": (0.4, 0.6),
    "classifier": (0.6, 0.95),
    "retraining": (0.95, 1),
    "scores": (1, 1),
}


def is_quick(trial: Trial) -> bool:
    """Whether a page may simply wait for it."""
    return trial.with_stages.seconds < progress.LONGEST_SILENT_WAIT and not _is_all_of_large_data(trial)


def _is_all_of_large_data(trial: Trial) -> bool:
    return not trial.settings.subsample and is_too_large_to_be_live(trial.source)


def once_fitted(context: PageContext) -> PageContext | None:
    """The context to draw, under a banner if its data is large; None until a slow fit is done."""
    trial, n_rows = context.trial, len(context.trial.source.X)
    if trial.settings.subsample and is_too_large_to_be_live(trial.source):
        duration = describe_seconds(_FITS_A_PAGE * estimate_seconds(trial.with_stages.settings, trial.source))
        rows = f"{len(trial.data.X):,} of {n_rows:,} rows"
        sentence = f"Subsample: you are exploring {rows}, and every figure is for those alone."
        _banner(sentence, f"Fit all rows ({duration})", lambda: _fit_all_rows(trial))
    if is_quick(trial):
        return context
    if not _is_fitted(trial):
        return None
    if _is_all_of_large_data(trial):
        duration = describe_seconds(_FITS_A_PAGE * trial.with_stages.seconds)
        _banner(
            f"All {n_rows:,} rows. A move refits them, which takes up to {duration}.",
            "Back to the subsample",
            _back_out,
        )
    return context


def _is_fitted(trial: Trial) -> bool:
    """If not, this shows why."""
    seconds = _FITS_A_PAGE * trial.with_stages.seconds
    if not progress.is_approved(_JOB, _consent(trial), seconds, "Fitting with these settings"):
        _offer_way_back(trial)
        return False
    job = session().jobs.ensure(_JOB, (trial.key, trial.settings), lambda: _fit(trial), 2)
    if job.is_complete and not trial.are_stages_cached:  # the cache has had to drop it
        session().jobs.discard(job)
        return _is_fitted(trial)
    if job.is_complete:
        return True
    stage, fraction = progress.watch(job, shows_progress=True).progress
    start, end = _STAGE_SPANS.get(stage, (0, 0))
    done = (bool(job.results) + start + fraction * (end - start)) / 2
    part = "the held-out fold" if job.results else f"{len(trial.data.X):,} rows"
    progress.show(job, "steps", done, f"Fitting {part} ({describe_seconds(seconds)} in all): {stage or 'starting'}")
    _offer_way_back(trial)
    return False


def _fit(trial: Trial) -> Iterator[None]:
    """All that pages wait for. The results stay in the cache, and so within its budget."""
    _ = trial.stages.features
    if not trial.are_stages_cached:
        raise ValueError("This fit is too large for the dashboard's cache. Use the subsample, or the command line.")
    yield None
    trial.fold(0)
    yield None


def _consent(trial: Trial) -> Hashable:
    """Having agreed once, the visitor is not asked again at every move."""
    return (content_key(trial.source), trial.settings.solver)


def _fit_all_rows(trial: Trial) -> None:
    session().approved[_JOB] = _consent(trial)
    change(subsample=False)


def _offer_way_back(trial: Trial) -> None:
    if _is_all_of_large_data(trial):
        st.button("Back to the subsample", on_click=_back_out)
    elif trial.settings.solver != SOLVER.default:
        st.button("Use the automatic solver", on_click=lambda: change(solver=SOLVER.default))


def _back_out() -> None:
    change(subsample=True)


def _banner(sentence: str, action: str, on_click: Callable[[], None]) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        text.notice(sentence)
        st.button(action, on_click=on_click)
