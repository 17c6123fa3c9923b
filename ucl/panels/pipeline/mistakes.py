"""The held-out predictions one by one: where they are wrong, how sure they were, and why one of them is wrong."""

from dataclasses import replace

import numpy as np

from ucl._formats.words import counted
from ucl._numerics.arrays import IntArray
from ucl._numerics.distances import distances
from ucl.datasets.record import UNKNOWN, row_name
from ucl.figures import charts, maps
from ucl.figures.findings import reliability_curves
from ucl.figures.style import height_for, shortened
from ucl.panels import galleries, picks, studies
from ucl.panels.canvases import held_out_canvas
from ucl.panels.choices import Changes, Group
from ucl.panels.outcomes import FLIP_READING, Outcomes, flips_between
from ucl.panels.panel import SELECTION, Step, View, panel
from ucl.panels.phrases import first_few
from ucl.panels.pipeline import changes
from ucl.panels.pipeline.scores import MOVE, counterpart_scores, of_the_move, own_scores, side_title
from ucl.panels.values import Caption, Chart, Heading, Notice, Value
from ucl.stages.regions import Region
from ucl.trials import metrics
from ucl.trials.live import LiveTrial, beliefs
from ucl.trials.settings import method_of

_MOST_MISTAKES_SHOWN = 10
_OF_A_MOVE = Step.STUDY | changes.BASELINE
_N_NEAREST = 5
_FEW_PROTOTYPES = 0.6
"""A class has few positive prototypes at this share of the median class's number, or less."""


def _own_outcomes(view: View) -> tuple[Outcomes, str]:
    """Return the outcomes, and words on which of the splits they are of."""
    own = own_scores(view)
    so_far = "" if own.so_far.is_complete else f"{len(own.predictions)} of {own.n_splits} folds so far"
    return Outcomes.of(view.trial, own.predictions), "in the first test" if view.has_draws else so_far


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
    height = f"max(var(--height), {height_for(names) + 40}px)"
    chart = Chart(figure, "Click a cell to see its rows.", label=reading, height=height, on_pick=select_cell)
    return [Heading("Confusion", which), chart]


@panel(reads=lambda choices: SELECTION | {"changes"} | (_OF_A_MOVE if choices.changes else Step.CLASSIFIER))
def mistakes(view: View) -> Value:
    canvas, on_pick = held_out_canvas(view), picks.of_tested_rows(view.has_draws)
    before = changes.baseline_on_show(view)
    if before and (flips := flips_between(studies.follow(view, MOVE, of_the_move(view, before)).results, 0, 1)):
        about = f"Held-out predictions, against those at {changes.describe_baseline(view, before)}. {FLIP_READING}"
        return [Heading("Fixed and broken"), Chart(flips.map(canvas), "", label=about, on_pick=on_pick)]
    outcomes, which = _own_outcomes(view)
    title = "wrong" if view.has_truth else "outside its candidates"
    figure = maps.outcome_map(canvas, {}, {title: outcomes.is_wrong}, "the rest")
    reading = changes.NO_BASELINE if view.choices.changes and not before else "Click one to see why."
    about = "Where the held-out mistakes lie. Click one to see why."
    return [Heading("Mistakes", which), Chart(figure, reading, label=about, on_pick=on_pick)]


@panel(reads=Step.CLASSIFIER)
def confident_mistakes(view: View) -> Value:
    (outcomes, which), data = _own_outcomes(view), view.trial.pool
    wrong, names = np.flatnonzero(outcomes.is_wrong), np.array(data.class_names, dtype=object)
    rows = wrong[np.argsort(-outcomes.probability[wrong])[:_MOST_MISTAKES_SHOWN]]
    predicted, probability = names[outcomes.predicted[rows]], outcomes.probability[rows]
    heading = Heading("The most confident mistakes", which)
    if not len(rows):
        return [heading, Caption("There are none so far.")]
    said = [f"{name} ({share:.0%})" for name, share in zip(predicted, probability, strict=True)]
    return [heading, galleries.of_predictions(data, rows, said, picks.of_tested_rows(view.has_draws))]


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
    return Chart(reliability_curves(curves), f"{reading}{' These are of the first draw.' if view.has_draws else ''}")


def _tested_row(view: View) -> int | None:
    """Return the selected row of the pool. With folds, the followed row is tested too."""
    if view.item is not None or view.has_draws or view.group is not None:
        return view.item
    return view.sample


@panel(reads=Step.STUDY | SELECTION)
def mistake_reason(view: View) -> Value:
    """Explain a wrong prediction by the very model that was tested on the row."""
    row, pool = _tested_row(view), view.trial.pool
    if row is None or pool.y is None or pool.y[row] == UNKNOWN:
        return None
    (trial, trained_on), features, truth = view.trial.without(row), pool.X[[row]], int(pool.y[row])
    said, names = int(trial.scores(features).argmax()), np.array(pool.class_names, dtype=object)
    if said == truth or row in trained_on:
        return None
    nearest = np.argsort(distances(trial.transform(features), trial.X)[0], kind="stable")[:_N_NEAREST]
    resolved = beliefs(trial).argmax(axis=1)

    def lines_of(other: int) -> list[str]:
        offered = f"among {first_few(names[trial.candidates[other]].tolist(), 5)}"
        is_right = trial.data.y is not None and trial.data.y[other] == resolved[other]
        return [names[resolved[other]], offered, *([] if is_right else galleries.truth_line(trial.data, other))]

    reasons = [_wrong_neighbours(trial, nearest, resolved), _few_prototypes(trial, truth)]
    if _oracle_of(trial).scores(features).argmax() != truth:
        reasons.insert(0, "The same model errs here even as an oracle, trained on the true labels.")
    elif not any(reasons):
        reasons = ["An oracle, trained on the true labels, gets it right, so false candidates farther away tipped it."]
    return [
        Heading(f"Said “{shortened(names[said])}”, truly “{shortened(names[truth])}”", shortened(row_name(pool, row))),
        Notice(" ".join(filter(None, reasons)), "verdict"),
        Caption("Its nearest training rows, and what each was resolved as:"),
        galleries.of_rows(trial.data, nearest, lines_of),
    ]


def _wrong_neighbours(trial: LiveTrial, nearest: IntArray, resolved: IntArray) -> str:
    assert trial.data.y is not None
    truths = trial.data.y[nearest]
    n_wrong = int(((truths != UNKNOWN) & (truths != resolved[nearest])).sum())
    verb = "was" if n_wrong == 1 else "were"
    return f"{n_wrong} of its {len(nearest)} nearest training rows {verb} resolved wrongly." if n_wrong else ""


def _few_prototypes(trial: LiveTrial, label: int) -> str:
    if not method_of(trial.settings).has_stages:
        return ""
    counts = [int((each.regions == Region.POSITIVE).sum()) for each in trial.stages.prototypes.by_class]
    usual = float(np.median(counts))
    if not usual or counts[label] > _FEW_PROTOTYPES * usual:
        return ""
    return f"Its class has {counted(counts[label], 'positive prototype')}, where the median class has {usual:g}."


def _oracle_of(trial: LiveTrial) -> LiveTrial:
    """Return the same model on the same rows, each with its true label as its one candidate where that is known."""
    data = trial.data
    assert data.y is not None
    is_true = data.y[:, None] == np.arange(len(data.class_names))
    candidates = np.where(is_true.any(axis=1, keepdims=True), is_true, trial.candidates)
    truthful = replace(data, candidates=candidates, votes=None, answers=None, folds=None, train_size=None)
    return LiveTrial(truthful, trial.settings.with_changes(preprocessing=trial.preprocessing, subsample=False))
