"""The panels of the row that is being followed, or of the selected group of rows."""

import numpy as np
import pandas as pd

from ucl._formats.words import counted
from ucl.datasets.record import UNKNOWN, candidates_of, row_name
from ucl.experiments.trials.metrics import top_classes
from ucl.figures import charts
from ucl.figures.style import REGION_MARKS, shortened
from ucl.panels import galleries
from ucl.panels.choices import NO_SELECTION, Group
from ucl.panels.downloads import table_to_keep
from ucl.panels.panel import MAP, SELECTION, Step, panel
from ucl.panels.phrases import first_few
from ucl.panels.pipeline.equations import equations_of
from ucl.panels.values import Button, Caption, Chart, Heading, Line, Row, Table, Value
from ucl.panels.view import View
from ucl.stages.regions import Region

_ANCHOR = "selection"
_MOST_LISTED_ROWS = 20
_MOST_CURVES = 12


@panel(reads=Step.DATA | SELECTION)
def pointer(view: View) -> Value:
    """Say what is selected. This floats in a corner, since the details may be below the fold."""
    if view.sample is not None:
        words = f"Following {shortened(row_name(view.data, view.sample))}"
    elif view.group is not None:
        words = f"{counted(len(view.group.rows), 'row')} selected"
    else:
        return None
    return Line([Caption(words, ("details ↓", _ANCHOR)), Button("Clear", NO_SELECTION, "tertiary")])


@panel(reads=Step.CLASSIFIER | MAP)
def selection(view: View) -> Value:
    if view.sample is not None:
        return _of_sample(view, view.sample)
    if view.group is not None:
        return (_of_held_out_group if view.group.is_held_out else _of_group)(view, view.group)
    return None


def _of_sample(view: View, row: int) -> Value:
    data, is_candidate = view.data, view.candidates[row]
    labels = np.flatnonzero(is_candidate)
    detail = "candidates: " + first_few([data.class_names[label] for label in labels], 8)
    if data.y is not None and data.y[row] != UNKNOWN:
        detail += f" · true label: {data.class_names[data.y[row]]}"
    scores = view.trial.scores(data.X[[row]])[0]
    order = np.lexsort((-scores, ~is_candidate))
    table = pd.DataFrame([_class_row(view, row, label, scores[label]) for label in order])
    by_class: Value = [
        Table(table, marked=int(np.argmax(order == scores.argmax()))),
        Caption("The highlighted class has the top score from the model fitted on the map's rows, this one included."),
    ]
    return [
        Heading(row_name(data, row), detail, _ANCHOR),
        Row([[_look_of(view, row), _rounds_of(view, row)], by_class], [2, 3]),
        _neighbours_of(view, row) if galleries.can_show(data) else None,
        equations_of(view, row, view.focus if is_candidate[view.focus] else int(order[0])),
    ]


def _look_of(view: View, row: int) -> Value:
    data = view.data
    if galleries.can_show(data):
        return galleries.of_rows(data, [row], lambda _: [""], is_large=True)
    values = [f"{name} {value:.4g}" for name, value in zip(data.feature_names, data.X[row], strict=False)]
    return Caption(first_few(values, 9))


def _rounds_of(view: View, row: int) -> Chart:
    labels = np.flatnonzero(view.candidates[row])[:_MOST_CURVES]
    history = view.stages.propagation.history[:, view.candidates[:row].sum() + np.arange(len(labels))]
    reading = (
        "Its confidence in each candidate, round by round. "
        "On the maps, lines lead to its neighbours, thicker for more weight."
    )
    figure = charts.confidence_by_round(history, labels, view.data.class_names)
    return Chart(figure, reading, name="sample-rounds", height=220)


def _neighbours_of(view: View, row: int) -> Value:
    data, stages = view.data, view.stages
    weights = dict(zip(stages.graph.neighbours[row].tolist(), stages.graph.weights[row].tolist(), strict=True))

    def lines_of(other: int) -> list[str]:
        belief = data.class_names[stages.confidence[other].argmax()]
        return [f"believes {belief}", f"{weights[other]:.0%} of the say", *galleries.truth_line(data, other)]

    return [Heading("Its neighbours", "whose confidences it listens to"), galleries.of_rows(data, weights, lines_of)]


def _class_row(view: View, row: int, label: int, score: float) -> dict[str, object]:
    stages = view.stages
    prototypes = stages.prototypes.by_class[label]
    distances = np.linalg.norm(prototypes.centres - stages.X[row], axis=1)
    nearest = REGION_MARKS[Region(prototypes.regions[distances.argmin()])]
    return {
        "Class": view.data.class_names[label],
        "Candidate": "yes" if stages.candidates[row, label] else "no",
        "Confidence": float(stages.confidence[row, label]),
        "Region": REGION_MARKS[Region(stages.regions[row, label])].title,
        "Nearest prototype": f"{nearest.title}, {distances.min():.2f} away",
        "Score": float(score),
    }


def _of_group(view: View, group: Group) -> Value:
    data, rows, confidence = view.data, group.rows, view.stages.confidence
    regions = view.regions[rows, view.focus]
    split = ", ".join(
        f"{(regions == region).sum():,} {mark.title}" for region, mark in REGION_MARKS.items() if region in regions
    )
    offers, means = view.candidates[rows].sum(axis=0), confidence[rows].mean(axis=0)
    table = pd.DataFrame(
        {
            "Class": data.class_names,
            "Candidate of": offers,
            "Top candidate of": top_classes(confidence[rows]).sum(axis=0),
            "Mean confidence": means,
        }
    )
    if data.y is not None:
        table["True label of"] = (data.y[rows, None] == np.arange(len(data.class_names))).sum(axis=0)

    def lines_of(row: int) -> list[str]:
        return [f"believes {data.class_names[confidence[row].argmax()]}", *galleries.truth_line(data, row)]

    return [
        Heading(group.title, f"{len(rows):,} rows · for “{view.focus_name}”: {split}", _ANCHOR),
        galleries.of_rows(data, rows, lines_of) if galleries.can_show(data) else None,
        table_to_keep(table.iloc[[label for label in np.argsort(-means) if offers[label]]], "selected-rows"),
        Caption("Rows: " + first_few([row_name(data, row) for row in rows], 30)),
    ]


def _of_held_out_group(view: View, group: Group) -> Value:
    """Show only predictions, since rows that the stages never saw have no confidences or regions."""
    pool, rows = view.trial.pool, group.rows[:_MOST_LISTED_ROWS]
    names = np.array(pool.class_names, dtype=object)
    predicted = names[view.trial.scores(pool.X[rows]).argmax(axis=1)]
    table = pd.DataFrame({"Row": [row_name(pool, row) for row in rows], "Predicted": predicted})
    if pool.y is not None:
        table["True label"] = np.where(pool.y[rows] == UNKNOWN, "", names[pool.y[rows]])
    table["Candidates"] = [", ".join(names[offered]) for offered in candidates_of(pool)[rows]]
    shown = f"the first {len(rows)} of {len(group.rows):,}; " if len(rows) < len(group.rows) else ""
    return [
        Heading(group.title, f"{shown}predicted by the model on the maps", _ANCHOR),
        galleries.of_predictions(pool, rows, predicted.tolist()) if galleries.can_show(pool) else None,
        table_to_keep(table, "selected-rows"),
    ]
