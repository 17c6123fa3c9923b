"""Tuning without true labels, and how well that works."""

import pandas as pd
import streamlit as st

from ucl.dashboard.state.page_context import current
from ucl.dashboard.state.session import adopt, session
from ucl.dashboard.widgets import progress, text
from ucl.experiments.setup.costs import estimate_seconds
from ucl.experiments.studies import suggestion
from ucl.experiments.trials.trial import Trial

source = current().trial.source
# The search starts from the defaults, so moving a slider, or accepting, does not restart it.
trial = Trial(source, suggestion.with_defaults(current().trial.settings, {}))
signature = (trial.key, trial.settings)
seconds = suggestion.SEARCH_FITS * estimate_seconds(trial.settings, trial.data)


def show_search() -> None:
    job = progress.start(
        "suggest",
        signature,
        lambda: suggestion.search(trial.data, trial.settings),
        suggestion.SEARCH_STEPS,
        outlives_moves=True,
    )

    tried = job.results[:]
    progress.show(job, "settings")
    chosen = suggestion.best(tried) if job.is_complete else None
    if chosen is not None:
        with st.container(horizontal=True, vertical_alignment="center"):
            gain = (
                f"Suggested: {suggestion.describe_changes(chosen.changes)}, "
                f"which covers {100 * chosen.gain:.1f} points more."
            )
            text.notice(
                gain if chosen.changes else "Keep the defaults: nothing beats them by more than its own noise.",
                "verdict",
            )
            accepted = suggestion.with_defaults(session().settings, chosen.changes)
            st.button(
                "Accept", type="primary", on_click=adopt, args=(accepted,), disabled=accepted == session().settings
            )
    # The combination of the convincing moves may be one that was already tried alone.
    distinct = {frozenset(option.changes.items()): option for option in tried}
    ranked = sorted(distinct.values(), key=lambda option: -option.gain)
    table = pd.DataFrame(
        [
            (suggestion.describe_changes(option.changes), option.covering, option.gain, option.error)
            for option in ranked
        ],
        columns=["Setting", "Covering rate", "Gain", "Standard error"],
    )
    text.table(
        table, "suggestion", marked=[option.changes for option in ranked].index(chosen.changes) if chosen else None
    )


def show_check() -> None:
    job = progress.start(
        "nested", signature, lambda: suggestion.nested_check(trial), len(trial.folds), outlives_moves=True
    )
    progress.show(job, "folds")
    if job.results:
        table = suggestion.nested_summary(job.results[:])
        text.table(table.set_axis(["Setting", "Held-out accuracy", "Gain", "Standard error"], axis=1), "nested-check")
        text.caption(
            "Hindsight picks among the single moves by the test rows' true labels, so it is an optimistic ceiling."
        )


left, right = st.columns(2, gap="large")
with left:
    text.heading("The search", "uses no true label")
    text.caption(
        "It moves each of the seven parameters to either side of its default, then combines the moves "
        "that raised the cross-validated covering rate by more than one standard error."
    )
    if progress.is_approved("suggest", signature, seconds, "The search"):
        show_search()
with right:
    text.heading("Does it help?", "by nested cross-validation")
    text.paragraph(
        "Expect little: on six benchmark datasets its picks were no better than the defaults, around which UCL is "
        "flat. The check repeats the whole search inside each fold, and scores its pick on rows that it never saw."
    )
    if trial.data.y is None:
        text.notice("The check needs true labels, so it can't run on this data.")
    elif progress.is_approved("nested", signature, seconds * len(trial.folds), "The check", always_asks=True):
        show_check()
