"""Why a held-out row is classified wrongly, by the very model that was tested on it."""

from dataclasses import replace

import numpy as np

from ucl._formats.words import counted
from ucl._numerics.arrays import IntArray
from ucl._numerics.distances import distances
from ucl.datasets.record import UNKNOWN, row_name
from ucl.figures.style import shortened
from ucl.panels import galleries
from ucl.panels.panel import SELECTION, Step, panel
from ucl.panels.phrases import first_few
from ucl.panels.values import Caption, Heading, Notice, Value
from ucl.panels.view import View
from ucl.stages.regions import Region
from ucl.trials.live import LiveTrial, beliefs
from ucl.trials.settings import method_of

_N_NEAREST = 5
_FEW_PROTOTYPES = 0.6
"""A class has few positive prototypes at this share of the median class's number, or less."""


def _tested_row(view: View) -> int | None:
    """Return the selected row of the pool. With folds, the followed row is tested too."""
    if view.item is not None or view.has_draws or view.group is not None:
        return view.item
    return view.sample


@panel(reads=Step.STUDY | SELECTION)
def mistake_reason(view: View) -> Value:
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
