"""Tuning without true labels, and how well that works."""

from collections.abc import Hashable
from functools import partial

import streamlit as st

from ucl._formats.tables import Column, Unit
from ucl.dashboard.state.page_context import PageContext
from ucl.dashboard.state.session import adopt, session
from ucl.dashboard.views import strategies
from ucl.dashboard.widgets import progress, text
from ucl.experiments.results.pairing import split_noun
from ucl.experiments.results.significance import Difference
from ucl.experiments.setup.costs import estimate_seconds
from ucl.experiments.studies import suggestion
from ucl.experiments.trials.metrics import METRICS
from ucl.experiments.trials.trial import Trial
from ucl.export.reports import INTERVAL


def show(context: PageContext) -> None:
    # The search starts from the defaults, so moving a slider, or accepting, does not restart it.
    settings = strategies.without_oracle(context.trial).with_stages.settings
    trial = Trial(context.trial.source, suggestion.with_defaults(settings, {}))
    signature = (trial.key, trial.settings)
    seconds = suggestion.SEARCH_FITS * estimate_seconds(trial.settings, trial.data)
    left, right = st.columns(2, gap="large")
    with left:
        text.heading("The search", "uses no true label")
        text.caption(
            "It moves each of the seven parameters to either side of its default, then combines the moves "
            "that raised the cross-validated covering rate by more than one standard error."
        )
        if progress.is_approved("suggest", signature, seconds, "The search"):
            _show_search(trial, signature)
    with right:
        text.heading("Does it help?", "by searching inside each split")
        text.paragraph(
            "Expect little: on six benchmark datasets its picks were no better than the defaults, around which UCL is "
            "flat. The check repeats the whole search on each training set, and scores its pick on unseen rows."
        )
        if trial.data.y is None:
            text.notice("The check needs true labels, so it can't run on this data.")
        elif progress.is_approved("nested", signature, seconds * len(trial.folds), "The check", always_asks=True):
            _show_check(trial, signature)


def _gain_column(gains: list[Difference]) -> Column:
    return Column("Gain", [gain.mean for gain in gains], Unit.POINTS, [gain.half_width for gain in gains], INTERVAL)


def _show_search(trial: Trial, signature: Hashable) -> None:
    search = partial(suggestion.search, trial.data, trial.settings)
    job = progress.start("suggest", signature, search, suggestion.SEARCH_STEPS, outlives_moves=True)
    tried = job.results[:]
    progress.show(job, "settings")
    chosen = suggestion.best(tried) if job.is_complete else None
    if chosen is not None:
        _offer(chosen)
    # The combination of the convincing moves may be one that was already tried alone.
    distinct = {frozenset(option.changes.items()): option for option in tried}
    ranked = sorted(distinct.values(), key=lambda option: -option.gain.mean)
    table = [
        Column("Setting", [suggestion.describe_changes(option.changes) for option in ranked]),
        Column(METRICS["covering"].title, [option.covering for option in ranked], Unit.SHARE),
        _gain_column([option.gain for option in ranked]),
    ]
    text.table(table, "suggestion", [option.changes for option in ranked].index(chosen.changes) if chosen else None)


def _offer(chosen: suggestion.ScoredChanges) -> None:
    sentence = "Keep the defaults: nothing beats them by more than its own noise."
    if chosen.changes:
        sentence = (
            f"Suggested: {suggestion.describe_changes(chosen.changes)}, for {text.points(chosen.gain)} of covering."
        )
    accepted = suggestion.with_defaults(session().settings, chosen.changes)
    with st.container(horizontal=True, vertical_alignment="center"):
        text.notice(sentence, "verdict")
        st.button("Accept", type="primary", on_click=adopt, args=(accepted,), disabled=accepted == session().settings)


def _show_check(trial: Trial, signature: Hashable) -> None:
    job = progress.start(
        "nested", signature, partial(suggestion.nested_check, trial), len(trial.folds), outlives_moves=True
    )
    progress.show(job, split_noun(trial.splitting))
    if job.results:
        rows = suggestion.nested_summary(job.results[:], trial)
        table = [
            Column("Setting", [row.title for row in rows]),
            Column(METRICS["accuracy"].title, [row.accuracy for row in rows], Unit.SHARE),
            _gain_column([row.gain for row in rows]),
        ]
        text.table(table, "nested-check")
        text.caption("Hindsight picks among the single moves by the test rows' true labels, so it flatters.")
