"""Data too large to be live: a labelled subsample by default, and the full fit on request."""

from collections.abc import Iterator

import streamlit as st

from ucl.dashboard.state.page_context import PageContext
from ucl.dashboard.state.session import change, session
from ucl.dashboard.widgets import progress, text
from ucl.experiments.setup.costs import describe_seconds, estimate_seconds
from ucl.experiments.setup.preparation import is_too_large_to_be_live
from ucl.experiments.trials.trial import Trial

# Each stage's rough place in a large fit's time.
_STAGE_SPANS = {
    "neighbours": (0, 0.35),
    "propagation": (0.35, 0.4),
    "prototypes": (0.4, 0.6),
    "classifier": (0.6, 0.95),
    "retraining": (0.95, 1),
    "scores": (1, 1),
}


def once_fitted(context: PageContext) -> PageContext | None:
    """The context to draw, under a banner if its data is large; None while the fit of all rows is still running."""
    trial = context.trial
    if not is_too_large_to_be_live(trial.source):
        return context
    n_rows, duration = len(trial.source.X), describe_seconds(2 * estimate_seconds(trial.settings, trial.source))
    if trial.settings.subsample:
        _banner(
            f"Subsample: you are exploring {len(trial.data.X):,} of "
            f"{n_rows:,} rows, and every figure is for those alone.",
            f"Fit all rows ({duration})",
        )
        return context

    def steps() -> Iterator[Trial]:
        yield trial.computed()
        trial.fold(0)  # the pages' held-out figure
        yield trial

    job = progress.start("full fit", (trial.key, trial.settings), steps, 2)
    if job.is_complete:
        _banner(f"All {n_rows:,} rows. A move refits them, which takes up to {duration}.", "Back to the subsample")
        return PageContext(job.results[0])

    stage, fraction = job.progress
    start, end = _STAGE_SPANS.get(stage, (0, 0))
    done = (len(job.results) + start + fraction * (end - start)) / job.total
    part = "the held-out fold" if job.results else f"all {n_rows:,} rows"
    if job.is_running:
        session().ticker.watch(lambda: job.progress, (stage, fraction))
    if job.error:
        text.notice(job.error, "error")
    else:
        st.progress(min(done, 1.0), f"Fitting {part} ({duration} in all): {stage or 'starting'}")
    st.button("Cancel", on_click=lambda: change(subsample=True))
    return None


def _banner(sentence: str, action: str) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        text.notice(sentence)
        st.button(action, on_click=lambda: change(subsample=not session().settings.subsample))
