"""The held-out predictions one by one: their confusion matrix, and the confident mistakes."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from ucl._numerics.arrays import BoolArray, FloatArray, IntArray
from ucl.dashboard.state.page_context import Visit
from ucl.dashboard.state.session import Group, select_group
from ucl.dashboard.widgets import text
from ucl.dashboard.widgets.chart import Event, chart
from ucl.datasets.record import row_name
from ucl.experiments.trials.trial import FoldResult, Trial
from ucl.figures import maps, stages


def gather(trial: Trial, results: Sequence[FoldResult]) -> tuple[IntArray, FloatArray]:
    """Each row's held-out prediction (−1 until its fold is done) and its margin."""
    predicted, margin = np.full(len(trial.data.X), -1), np.zeros(len(trial.data.X))
    for result in results:
        predicted[result.rows], margin[result.rows] = result.predicted, result.margin
    return predicted, margin


def acceptable(trial: Trial) -> BoolArray:
    """(n, L): the predictions that would count as right. A row whose true label is unknown has none."""
    y = trial.data.y
    return trial.candidates if y is None else y[:, None] == np.arange(trial.candidates.shape[1])


def judge(trial: Trial, predicted: IntArray) -> tuple[BoolArray, BoolArray]:
    """The rows predicted rightly, and those predicted wrongly."""
    accepted = acceptable(trial)
    is_judged, is_right = (predicted >= 0) & accepted.any(axis=1), accepted[np.arange(len(predicted)), predicted]
    return is_judged & is_right, is_judged & ~is_right


def show_confusion(visit: Visit, predicted: IntArray, height: int) -> None:
    names, accepted = visit.data.class_names, acceptable(visit.trial)
    kind = "candidate" if visit.data.y is None else "true"
    rows, labels = np.nonzero(accepted & (predicted >= 0)[:, None])
    counts = np.zeros((len(names), len(names)), dtype=int)
    np.add.at(counts, (labels, predicted[rows]), 1)

    def select(event: Event) -> None:
        title = f"{kind.capitalize()} “{names[event['y']]}”, predicted “{names[event['x']]}”"
        select_group(Group(title, np.flatnonzero(accepted[:, event["y"]] & (predicted == event["x"]))))

    reading = f"Held-out rows by {kind} class and prediction, shaded within each row. Click a cell to see its rows."
    chart(
        stages.class_matrix(counts, names, (kind, "predicted"), "rows", "cell"),
        "confusion",
        reading,
        height,
        cell=select,
    )


def show_map(visit: Visit, predicted: IntArray, height: int) -> None:
    title = "outside its candidates" if visit.data.y is None else "wrong"
    figure = maps.outcome_map(visit.canvas, {}, {title: judge(visit.trial, predicted)[1]}, "the rest")
    chart(figure, "mistakes", "Where the held-out mistakes lie. Click one to follow it.", height)


def confident_mistakes(visit: Visit, predicted: IntArray, margin: FloatArray) -> None:
    data, wrong = visit.data, np.flatnonzero(judge(visit.trial, predicted)[1])
    rows, names = wrong[np.argsort(-margin[wrong])[:10]], np.array(data.class_names, dtype=object)
    if not len(rows):
        text.caption("There are none so far.")
        return
    table = pd.DataFrame(
        {
            "Row": [row_name(data, row) for row in rows],
            "Predicted": names[predicted[rows]],
            "Lead over the runner-up": margin[rows],
        }
    )
    if data.y is not None:
        table["True label"] = names[data.y[rows]]
    table["Candidates"] = [", ".join(names[own]) for own in visit.trial.candidates[rows]]
    text.table(table, "confident-mistakes")
