"""The panel under every page for the selected sample or group."""

from html import escape

import numpy as np
import pandas as pd
import streamlit as st

from ucl._formats.words import counted
from ucl.dashboard.state.page_context import PageContext
from ucl.dashboard.state.records import Group
from ucl.dashboard.state.session import select_group
from ucl.dashboard.views import equations, galleries
from ucl.dashboard.widgets import text
from ucl.dashboard.widgets.chart import chart
from ucl.datasets.record import UNKNOWN, candidates_of, row_name
from ucl.experiments.trials.metrics import top_classes
from ucl.figures import charts
from ucl.figures.style import REGION_MARKS, shortened
from ucl.stages.regions import Region

_MOST_LISTED_ROWS = 20


def show_selection(context: PageContext) -> None:
    if context.sample is not None:
        _pointer(f"Following {shortened(row_name(context.data, context.sample))}")
        with st.container(border=True, key="selection"):
            _show_sample(context, context.sample)
    elif context.group is not None:
        _pointer(f"{counted(len(context.group.rows), 'row')} selected")
        with st.container(border=True, key="selection"):
            (_show_held_out if context.group.is_held_out else _show_group)(context, context.group)


def _pointer(words: str) -> None:
    """Floats in a corner, since the panel itself may be below the fold."""
    with st.container(horizontal=True, vertical_alignment="center", key="pointer", width="content"):
        st.html(f'<span>{escape(words)} · <a href="#selection">details ↓</a></span>', width="content")
        st.button("Clear", type="tertiary", on_click=select_group, args=(None,))


def _title(title: str, detail: str) -> None:
    st.html(f'<h2 id="selection" class="ucl-heading">{escape(title)} <span>{escape(detail)}</span></h2>')


def _show_sample(context: PageContext, row: int) -> None:
    trial, data, stages = context.trial, context.data, context.trial.stages
    labels = np.flatnonzero(trial.candidates[row])
    detail = "candidates: " + text.first_few([data.class_names[label] for label in labels], 8)
    if data.y is not None and data.y[row] != UNKNOWN:
        detail += f" · true label: {data.class_names[data.y[row]]}"
    _title(row_name(data, row), detail)
    left, right = st.columns([2, 3], gap="medium")
    with left:
        if galleries.can_show(data):
            galleries.show_rows(data, [row], lambda _: [""], is_large=True)
        else:
            values = [f"{name} {value:.4g}" for name, value in zip(data.feature_names, data.X[row], strict=False)]
            text.caption(text.first_few(values, 9))
        history = stages.propagation.history[:, trial.candidates[:row].sum() + np.arange(len(labels))]
        figure = charts.confidence_by_round(history[:, :12], labels[:12], data.class_names)
        chart(
            figure,
            "sample-rounds",
            "Its confidence in each candidate, round by round. "
            "On the maps, lines lead to its neighbours, thicker for more weight.",
            220,
        )
    with right:
        scores = trial.scores(data.X[[row]])[0]
        order = np.lexsort((-scores, ~trial.candidates[row]))
        text.table(
            pd.DataFrame([_class_row(context, row, label, scores[label]) for label in order]),
            marked=int(np.argmax(order == scores.argmax())),
        )
        text.caption(
            "The highlighted class has the top score from the model fitted on the map's rows, this one included."
        )
    if galleries.can_show(data):
        galleries.show_neighbours(context, row)
    equations.show(context, row, context.focus if trial.candidates[row, context.focus] else int(order[0]))


def _class_row(context: PageContext, row: int, label: int, score: float) -> dict[str, object]:
    stages = context.trial.stages
    prototypes = stages.prototypes.by_class[label]
    distances = np.linalg.norm(prototypes.centres - stages.X[row], axis=1)
    return {
        "Class": context.data.class_names[label],
        "Candidate": "yes" if stages.candidates[row, label] else "no",
        "Confidence": float(stages.confidence[row, label]),
        "Region": REGION_MARKS[Region(stages.regions[row, label])].title,
        "Nearest prototype": (
            f"{REGION_MARKS[Region(prototypes.regions[distances.argmin()])].title}, {distances.min():.2f} away"
        ),
        "Score": float(score),
    }


def _show_group(context: PageContext, group: Group) -> None:
    trial, data, rows = context.trial, context.data, group.rows
    stages, n_classes = trial.stages, len(data.class_names)
    regions = stages.regions[rows, context.focus]
    split = ", ".join(
        f"{(regions == region).sum():,} {mark.title}" for region, mark in REGION_MARKS.items() if region in regions
    )
    _title(group.title, f"{len(rows):,} rows · for “{context.focus_name}”: {split}")
    if galleries.can_show(data):
        top = stages.confidence.argmax(axis=1)
        galleries.show_rows(
            data, rows, lambda row: [f"believes {data.class_names[top[row]]}", *galleries.truth_line(data, row)]
        )
    offers, means = trial.candidates[rows].sum(axis=0), stages.confidence[rows].mean(axis=0)
    table = pd.DataFrame(
        {
            "Class": data.class_names,
            "Candidate of": offers,
            "Top candidate of": top_classes(stages.confidence[rows]).sum(axis=0),
            "Mean confidence": means,
        }
    )
    if data.y is not None:
        table["True label of"] = (data.y[rows, None] == np.arange(n_classes)).sum(axis=0)
    text.table(table.iloc[[label for label in np.argsort(-means) if offers[label]]], "selected-rows")
    text.caption("Rows: " + text.first_few([row_name(data, row) for row in rows], 30))


def _show_held_out(context: PageContext, group: Group) -> None:
    """Rows that the stages never saw have no confidences or regions."""
    trial, rows = context.trial, group.rows[:_MOST_LISTED_ROWS]
    pool, names = trial.pool, np.array(trial.pool.class_names, dtype=object)
    shown = f"the first {len(rows)} of {len(group.rows):,}; " if len(rows) < len(group.rows) else ""
    _title(group.title, f"{shown}predicted by the model on the maps")
    predicted = names[trial.scores(pool.X[rows]).argmax(axis=1)]
    if galleries.can_show(pool):
        galleries.show_predictions(pool, rows, predicted.tolist())
    table = pd.DataFrame({"Row": [row_name(pool, row) for row in rows], "Predicted": predicted})
    if pool.y is not None:
        table["True label"] = np.where(pool.y[rows] == UNKNOWN, "", names[pool.y[rows]])
    table["Candidates"] = [", ".join(names[offered]) for offered in candidates_of(pool)[rows]]
    text.table(table, "selected-rows")
