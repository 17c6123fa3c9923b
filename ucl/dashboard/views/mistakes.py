"""The held-out predictions one by one: their confusion matrix, and the confident mistakes."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from ucl._numerics.arrays import BoolArray, FloatArray, IntArray
from ucl.dashboard.state.page_context import PageContext
from ucl.dashboard.state.records import Group
from ucl.dashboard.state.session import select_group
from ucl.dashboard.views import galleries
from ucl.dashboard.widgets import text
from ucl.dashboard.widgets.chart import chart
from ucl.dashboard.widgets.chart_events import CellClicked
from ucl.datasets.record import candidates_of, row_name
from ucl.experiments.setup.preparation import Splitting
from ucl.experiments.trials.held_out import FoldResult
from ucl.experiments.trials.metrics import reliability
from ucl.experiments.trials.trial import Trial
from ucl.figures import charts, maps
from ucl.figures.experiments import reliability_curves


def held_out_predictions(trial: Trial, results: Sequence[FoldResult]) -> tuple[IntArray, FloatArray]:
    """Each row's held-out prediction (−1 until its fold is done) and the probability given to it.

    Draws test the same rows over and over, so only the first counts here.
    """
    predicted, probability = np.full(len(trial.pool.X), -1), np.zeros(len(trial.pool.X))
    for result in results[:1] if trial.splitting is Splitting.DRAWS else results:
        predicted[result.rows], probability[result.rows] = result.predicted, result.probability
    return predicted, probability


def acceptable(trial: Trial) -> BoolArray:
    """(n, L): the predictions that would count as right. A row whose true label is unknown has none."""
    y, candidates = trial.pool.y, candidates_of(trial.pool)
    return candidates if y is None else y[:, None] == np.arange(candidates.shape[1])


def right_and_wrong(trial: Trial, predicted: IntArray) -> tuple[BoolArray, BoolArray]:
    """The rows predicted rightly, and those predicted wrongly."""
    accepted = acceptable(trial)
    is_judged, is_right = (predicted >= 0) & accepted.any(axis=1), accepted[np.arange(len(predicted)), predicted]
    return is_judged & is_right, is_judged & ~is_right


def show_confusion(context: PageContext, predicted: IntArray, height: int) -> None:
    names, accepted = context.data.class_names, acceptable(context.trial)
    kind = "candidate" if context.data.y is None else "true"
    rows, labels = np.nonzero(accepted & (predicted >= 0)[:, None])
    counts = np.zeros((len(names), len(names)), dtype=int)
    np.add.at(counts, (labels, predicted[rows]), 1)

    def select(event: CellClicked) -> None:
        title = f"{kind.capitalize()} “{names[event.row]}”, predicted “{names[event.column]}”"
        chosen = np.flatnonzero(accepted[:, event.row] & (predicted == event.column))
        select_group(Group(title, chosen, is_held_out=context.is_drawn, is_of_one_fit=True))

    reading = f"Held-out rows by {kind} class and prediction, shaded within each row. Click a cell to see its rows."
    chart(
        charts.class_matrix(counts, names, (kind, "predicted"), "rows", is_clickable=True),
        "confusion",
        reading,
        height,
        on_cell=select,
    )


def show_map(context: PageContext, predicted: IntArray, height: int) -> None:
    title = "outside its candidates" if context.data.y is None else "wrong"
    figure = maps.outcome_map(
        context.held_out_canvas, {}, {title: right_and_wrong(context.trial, predicted)[1]}, "the rest"
    )
    chart(
        figure,
        "mistakes",
        "Where the held-out mistakes lie. Click one to see it.",
        height,
        is_held_out=context.is_drawn,
    )


def confident_mistakes(context: PageContext, predicted: IntArray, probability: FloatArray) -> None:
    data, wrong = context.trial.pool, np.flatnonzero(right_and_wrong(context.trial, predicted)[1])
    rows, names = wrong[np.argsort(-probability[wrong])[:10]], np.array(data.class_names, dtype=object)
    if not len(rows):
        text.caption("There are none so far.")
        return
    if galleries.can_show(data):
        galleries.show_predictions(data, rows, [f"{names[predicted[row]]} ({probability[row]:.0%})" for row in rows])
        return
    table = pd.DataFrame(
        {
            "Row": [row_name(data, row) for row in rows],
            "Predicted": names[predicted[rows]],
            "Its probability": list(map(text.percent, probability[rows])),
        }
    )
    if data.y is not None:
        table["True label"] = names[data.y[rows]]
    table["Candidates"] = [", ".join(names[offered]) for offered in candidates_of(data)[rows]]
    text.table(table, "confident-mistakes")


def show_reliability(sides: dict[str, tuple[Trial, Sequence[FoldResult]]], height: int) -> None:
    """For each title's held-out predictions, how often those with a given probability are right."""
    curves = {}
    for title, (trial, results) in sides.items():
        predicted, probability = held_out_predictions(trial, results)
        right, wrong = right_and_wrong(trial, predicted)
        if (right | wrong).any():
            curves[title] = reliability(probability[right | wrong], right[right | wrong])
    reading = (
        "Predictions grouped by the probability that the method gave them; larger dots hold more. On the diagonal, "
        "that probability can be taken at its word. Only Jury calibrates its probabilities."
    )
    chart(reliability_curves(curves), "reliability", reading, height)
