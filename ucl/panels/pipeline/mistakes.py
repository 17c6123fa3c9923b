"""The panels of the held-out predictions one by one: where they are wrong, and how sure they were."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ucl._numerics.arrays import BoolArray, FloatArray, IntArray
from ucl.datasets.record import candidates_of, row_name
from ucl.experiments.trials import metrics
from ucl.experiments.trials.held_out import FoldResult
from ucl.experiments.trials.trial import Trial
from ucl.figures import charts, maps
from ucl.figures.experiments import reliability_curves
from ucl.figures.style import height_for
from ucl.panels import galleries, picks
from ucl.panels.canvases import held_out_canvas
from ucl.panels.choices import Changes, Group
from ucl.panels.downloads import table_to_keep
from ucl.panels.panel import SELECTION, Step, panel
from ucl.panels.phrases import percent
from ucl.panels.pipeline.scores import counterpart_scores, own_scores, side_title
from ucl.panels.values import Caption, Chart, Heading, Value
from ucl.panels.view import View

_MOST_MISTAKES_SHOWN = 10


@dataclass(frozen=True, eq=False)
class Outcomes:
    """The held-out predictions for every row of a trial's pool."""

    predicted: IntArray
    """−1 for a row that has not been tested."""
    probability: FloatArray
    accepted: BoolArray
    """(n, L): the predictions that count as right. A row whose true label is unknown has none."""

    @classmethod
    def of(cls, trial: Trial, folds: Sequence[FoldResult]) -> "Outcomes":
        y, candidates = trial.pool.y, candidates_of(trial.pool)
        predicted, probability = np.full(len(candidates), -1), np.zeros(len(candidates))
        for fold in folds:
            predicted[fold.rows], probability[fold.rows] = fold.predicted, fold.probability
        return cls(predicted, probability, candidates if y is None else y[:, None] == np.arange(candidates.shape[1]))

    @property
    def is_judged(self) -> BoolArray:
        return (self.predicted >= 0) & self.accepted.any(axis=1)

    @property
    def is_right(self) -> BoolArray:
        return self.is_judged & self.accepted[np.arange(len(self.predicted)), self.predicted]

    @property
    def is_wrong(self) -> BoolArray:
        return self.is_judged & ~self.is_right


def pick_tested_rows(view: View) -> Callable[[picks.Pick], Changes]:
    """Return the handler of picks on `held_out_canvas`."""
    return picks.select_held_out if view.has_draws else picks.select


def _own_outcomes(view: View) -> tuple[Outcomes, str]:
    """Return the outcomes, and words on which of the splits they are of."""
    own = own_scores(view)
    so_far = "" if own.so_far.is_complete else f"{len(own.predictions)} of {own.n_splits} folds so far"
    return Outcomes.of(view.trial, own.predictions), "in the first draw" if view.has_draws else so_far


def _height(view: View) -> int:
    return max(340, height_for(view.data.class_names) + 40)


@panel(reads=Step.CLASSIFIER)
def confusion(view: View) -> Value:
    (outcomes, which), names, has_draws = _own_outcomes(view), view.data.class_names, view.has_draws
    kind = "true" if view.has_truth else "candidate"
    rows, labels = np.nonzero(outcomes.accepted & (outcomes.predicted >= 0)[:, None])
    counts = np.zeros((len(names), len(names)), dtype=int)
    np.add.at(counts, (labels, outcomes.predicted[rows]), 1)

    def select_cell(cell: picks.Pick) -> Changes:
        assert isinstance(cell, picks.CellClicked)
        title = f"{kind.capitalize()} “{names[cell.row]}”, predicted “{names[cell.column]}”"
        chosen = np.flatnonzero(outcomes.accepted[:, cell.row] & (outcomes.predicted == cell.column))
        return picks.select_group(Group(title, chosen, is_held_out=has_draws, is_of_one_fit=True))

    figure = charts.class_matrix(counts, names, (kind, "predicted"), "rows", is_clickable=True)
    reading = f"Held-out rows by {kind} class and prediction, shaded within each row. Click a cell to see its rows."
    return [Heading("Confusion", which), Chart(figure, reading, height=_height(view), on_pick=select_cell)]


@panel(reads=Step.CLASSIFIER | SELECTION)
def mistakes(view: View) -> Value:
    outcomes, which = _own_outcomes(view)
    title = "wrong" if view.has_truth else "outside its candidates"
    figure = maps.outcome_map(held_out_canvas(view), {}, {title: outcomes.is_wrong}, "the rest")
    reading = "Where the held-out mistakes lie. Click one to see it."
    chart = Chart(figure, reading, height=_height(view), on_pick=pick_tested_rows(view))
    return [Heading("Mistakes on the map", which), chart]


@panel(reads=Step.CLASSIFIER)
def confident_mistakes(view: View) -> Value:
    (outcomes, which), data = _own_outcomes(view), view.trial.pool
    wrong, names = np.flatnonzero(outcomes.is_wrong), np.array(data.class_names, dtype=object)
    rows = wrong[np.argsort(-outcomes.probability[wrong])[:_MOST_MISTAKES_SHOWN]]
    predicted, probability = names[outcomes.predicted[rows]], outcomes.probability[rows]
    heading = Heading("The most confident mistakes", which)
    if not len(rows):
        return [heading, Caption("There are none so far.")]
    if galleries.can_show(data):
        said = [f"{name} ({share:.0%})" for name, share in zip(predicted, probability, strict=True)]
        return [heading, galleries.of_predictions(data, rows, said)]
    table = pd.DataFrame({"Row": [row_name(data, row) for row in rows], "Predicted": predicted})
    table["Its probability"] = list(map(percent, probability))
    if data.y is not None:
        table["True label"] = names[data.y[rows]]
    table["Candidates"] = [", ".join(names[offered]) for offered in candidates_of(data)[rows]]
    return [heading, table_to_keep(table, "confident-mistakes")]


@panel(reads=Step.STUDY)
def reliability(view: View) -> Value:
    if not view.has_truth:
        return Caption("This needs true labels.")
    curves = {}
    for side in (own_scores(view), counterpart_scores(view)):
        outcomes = Outcomes.of(side.trial, side.predictions)
        if (judged := outcomes.is_judged).any():
            curves[side_title(side.trial)] = metrics.reliability(
                outcomes.probability[judged], outcomes.is_right[judged]
            )
    reading = (
        "Predictions grouped by the probability that the method gave them; larger dots hold more. On the diagonal, "
        "that probability can be taken at its word. Only Jury calibrates its probabilities."
    )
    return Chart(reliability_curves(curves), reading)
