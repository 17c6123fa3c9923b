"""Review: checking the doubtful items, and what the checks say of the rest."""

from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
import streamlit as st

from ucl._formats.words import counted
from ucl._numerics.arrays import BoolArray, IntArray
from ucl._runtime.cache import digest
from ucl._runtime.environment import cached
from ucl.dashboard.state.page_context import PageContext
from ucl.dashboard.state.records import ReviewProgress
from ucl.dashboard.views import resolved, resolving, review_queue
from ucl.dashboard.widgets import controls, text
from ucl.dashboard.widgets.chart import chart
from ucl.datasets.record import UNKNOWN, Dataset, content_key, row_name, rows_in_file, take_rows
from ucl.experiments.resolving.assessment import Assessment
from ucl.experiments.resolving.estimates import FEWEST_CHECKS, Contest
from ucl.experiments.resolving.problem import Checks, Problem
from ucl.experiments.resolving.tables import majority, names_of
from ucl.experiments.setup.preparation import subsample_rows
from ucl.figures import maps
from ucl.figures.canvas import describe_rows
from ucl.figures.style import shortened

_MOST_CHANGES_SHOWN = 8


def show(context: PageContext, problem: Problem) -> None:
    with st.container(key="review-progress"):
        assessment = resolving.latest_assessment(problem)
    if assessment is None:
        return
    review, checks = resolving.review_of(problem), resolving.checks_of(problem)
    queue, summary = st.columns([3, 2], gap="medium")
    with queue:
        among = _narrow_down(assessment, review)
        review_queue.show(problem, assessment, checks, review, among)
    with summary:
        _show_standing(assessment, checks)
        resolved.own_table_button(problem)
        _show_map(context, assessment, review, among)
        _show_changes(review, is_refitting=assessment.checks != checks)


def _narrow_down(assessment: Assessment, review: ReviewProgress) -> BoolArray | None:
    """The rows that the visitor has picked out, if she has."""
    source, n_flagged = assessment.problem.source, int(assessment.is_flagged.sum())

    def bound(name: str) -> controls.Binding:
        return controls.Binding(f"review-{name}", getattr(review, name), partial(setattr, review, name))

    with st.container(horizontal=True, vertical_alignment="center", key="review-filters"):
        controls.words("Search", bound("search"), placeholder="Search names and texts", label_visibility="collapsed")
        classes = {UNKNOWN: "All classes"} | dict(enumerate(source.class_names))
        controls.select("Only the class", classes, bound("label"), label_visibility="collapsed")
        explanation = "Items whose candidates are probably all wrong, going by the other items."
        controls.toggle(f"{n_flagged:,} flagged", bound("only_flagged"), help=explanation)
    filters = [_matching(source, review.search)] if review.search.strip() else []
    if review.label != UNKNOWN:
        filters.append(assessment.labels == review.label)
    if review.only_flagged:
        filters.append(assessment.is_flagged)
    if review.lassoed is not None:
        filters.append(np.isin(np.arange(len(source.X)), review.lassoed))
    among = np.all(filters, axis=0) if filters else None
    with st.container(horizontal=True, vertical_alignment="center"):
        if among is not None:
            text.caption(f"Showing only {counted(among.sum(), 'item')}. No random checks are mixed in meanwhile.")
            st.button("Show all", type="tertiary", on_click=_show_all, args=(review,))
        if review.skipped:
            st.button(f"Bring back {len(review.skipped):,} skipped", type="tertiary", on_click=review.skipped.clear)
    return among


def _show_all(review: ReviewProgress) -> None:
    review.search, review.label, review.only_flagged, review.lassoed = "", UNKNOWN, False, None


def _matching(data: Dataset, words: str) -> BoolArray:
    def search() -> BoolArray:
        names = data.row_names or [f"row {number}" for number in rows_in_file(data)]
        columns = (pd.Series(cells, dtype=str) for cells in (names, data.texts) if len(cells))
        return np.any([cells.str.contains(words.strip(), case=False, regex=False) for cells in columns], axis=0)

    return cached(("search", content_key(data), words), search)


def _show_standing(assessment: Assessment, checks: Checks) -> None:
    n_random, remaining = sum(check.is_random for check in checks.values()), assessment.remaining
    n_open, is_behind = int((assessment.problem.known == UNKNOWN).sum()), assessment.checks != checks
    with st.container(horizontal=True, key="review-standing"):
        text.stat("Checked", f"{len(checks):,}", f"{n_random:,} of them at random", name="checked")
        if not n_open:
            value, detail = "–", "every item has a known or checked label"
        elif remaining is None:
            value, detail = "?", f"needs {counted(max(FEWEST_CHECKS - n_random, 1), 'more random check')}"
        else:
            value, detail = (
                f"about {remaining.likely:,}",
                f"95% interval: {remaining.low:,} to {remaining.high:,}",
            )
        text.stat("Wrong labels left", value, detail, name="remaining", is_provisional=is_behind)
    sentences = [resolved.what_confidence_means(assessment)]
    if (votes := assessment.problem.source.votes) is not None:
        theirs = majority(votes)
        n_different = ((theirs != assessment.labels) & (theirs != UNKNOWN)).sum()
        sentences.append(f"The model differs from the majority on {counted(n_different, 'item')}.")
    if assessment.contest is not None:
        sentences.append(_verdict(assessment.contest))
    text.caption(" ".join(sentences))


def _verdict(contest: Contest) -> str:
    counts = (
        f"Of {contest.n_checks:,} random checks, the model had {contest.model_right:,} right "
        f"and the majority {round(contest.majority_right, 1):g}"
    )
    if abs(contest.model_right - contest.majority_right) < 0.05:
        return f"{counts}, which favours neither."
    leader = "the model" if contest.model_right > contest.majority_right else "the majority"
    return (
        f"{counts}, which clearly favours {leader}."
        if contest.is_clear
        else f"{counts}. That favours {leader}, but could be chance."
    )


def _show_map(context: PageContext, assessment: Assessment, review: ReviewProgress, among: BoolArray | None) -> None:
    problem, source = assessment.problem, assessment.problem.source
    shown = subsample_rows(source, context.trial.settings)

    def describe() -> np.ndarray | None:
        return describe_rows(take_rows(replace(source, candidates=problem.offered, y=None), shown))

    def pick(rows: IntArray) -> None:
        review.lassoed = shown[rows] if len(rows) else None

    hover = cached(("review hover", content_key(source), digest(problem.offered, shown)), describe)
    group = None if among is None else among[shown]
    canvas = replace(context.held_out_canvas, hover=hover, group=group, sample=None)
    figure = maps.class_map(canvas, assessment.labels[shown], source.class_names)
    figure["layout"]["dragmode"] = "lasso"
    part = f" It shows {len(shown):,} of the items." if len(shown) < len(source.X) else ""
    chart(
        figure, "review-map", f"The labels as they stand. Lasso or click to check those items.{part}", 260, on_rows=pick
    )


def _show_changes(review: ReviewProgress, is_refitting: bool) -> None:
    before, latest = review.before, review.latest
    if before is None or latest is None:
        return
    is_changed = before.labels != latest.labels
    is_changed[[*before.checks, *latest.checks]] = False
    rows, source = np.flatnonzero(is_changed), latest.problem.source
    text.heading(f"The last refit changed {counted(len(rows), 'other label')}", "refitting…" if is_refitting else "")
    if len(rows):
        first, names = rows[:_MOST_CHANGES_SHOWN], source.class_names
        items = [shortened(row_name(source, row), 40) for row in first]
        text.table(
            pd.DataFrame(
                {
                    "Item": items,
                    "Was": names_of(before.labels[first], names),
                    "Is now": names_of(latest.labels[first], names),
                }
            )
        )
        st.button("Check those", type="tertiary", on_click=setattr, args=(review, "lassoed", rows))
