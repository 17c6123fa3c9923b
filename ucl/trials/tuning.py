"""Choosing a model's parameters within its training rows: which values are tried, and how each is judged."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from ucl._numerics.arrays import BoolArray, FloatArray, IntArray
from ucl._parameters import AUTO, BETA, RHO, RIDGE
from ucl._runtime.environment import checkpoint
from ucl.stages.strategies import RULE_PREFIX
from ucl.trials.axes import used_axes, value_in
from ucl.trials.costs import INNER_FOLDS
from ucl.trials.methods import METHODS
from ucl.trials.specs import (
    CLASSIFIER_PREFIX,
    RIDGES_TO_TRY,
    ModelSpec,
    is_tuned_by_oracle,
    path_of,
    tuning_of,
    values_of,
)

_OF_STAGES = {BETA.name: (0.7, 0.95), RHO.name: (0.1, 0.2, 0.4)}


def tuned(model: ModelSpec) -> ModelSpec:
    """Return the model that settles its parameters one after another, each among its usual values.

    A classifier is given the same values to try whether it stands alone or on UCL's features.
    """
    method, axes = model.method.like or model.method, used_axes(model)
    grid: dict[str, tuple[Any, ...]] = {RIDGE.name: RIDGES_TO_TRY} if method.has_ridge else {}
    grid |= {name: axis.values for name, axis in axes.items() if name.startswith(RULE_PREFIX)}
    grid |= {name: tried for name, tried in _OF_STAGES.items() if method.has_stages and name in axes}
    prefix, classifier = (CLASSIFIER_PREFIX, METHODS[method.classifier]) if method.has_stages else ("", method)
    grid |= {prefix + axis.name: axis.values for axis in classifier.axes if axis.name != RIDGE.name}
    present = {name: value_in(model, name) for name in grid if path_of(model, name) in values_of(model)}
    tuning = [(name, tuple(dict.fromkeys([value, *grid[name]]))) for name, value in present.items() if value != AUTO]
    if not present:
        raise ValueError(f"There are no usual values to try for {method.title}. Name its arguments and their values.")
    return replace(model, tuning=tuple(tuning), tunes_in_turn=True)


def best_values(
    model: ModelSpec,
    new_estimator: Callable[[], Any],
    X: FloatArray,
    candidates: BoolArray,
    true_labels: IntArray | None,
    seed: int,
) -> dict[str, Any]:
    """Return the values with the highest cross-validated score. The earliest wins a tie.

    No estimator is given `true_labels`; only the oracle's score reads them. This is not `GridSearchCV`, because a
    user's estimator need not be one that scikit-learn can clone.
    """
    # These are imported here, so that the command line starts without scikit-learn.
    from sklearn.model_selection import KFold, ParameterGrid

    from ucl.models.foreign import class_shares, fitted, predict_columns, set_arguments

    grid, accepted = tuning_of(model), _accepted_classes(model, candidates, true_labels)
    folds, scores = list(KFold(min(INNER_FOLDS, len(X)), shuffle=True, random_state=seed).split(X)), {}

    def credit(arguments: dict[str, Any], train: IntArray, test: IntArray) -> float:
        checkpoint("tuning")
        estimator, rows = set_arguments(new_estimator(), arguments), np.arange(len(test))
        with fitted(estimator, X[train], candidates[train], seed):
            predicted = predict_columns(estimator, X[test], candidates.shape[1])
            if model.select_by != "approximated":
                return accepted[test, predicted].sum()
            shares = class_shares(estimator, X[test], candidates.shape[1]) * candidates[test]
        return (shares[rows, predicted] / np.maximum(shares.sum(axis=1), np.finfo(float).tiny)).sum()

    def score(positions: dict[str, int]) -> float:
        if (key := tuple(positions.values())) not in scores:
            scores[key] = sum(credit({name: grid[name][at] for name, at in positions.items()}, *fold) for fold in folds)
        return scores[key]

    best = dict.fromkeys(grid, 0)
    for names in [[name] for name in grid] if model.tunes_in_turn else [list(grid)]:
        best = max([best | each for each in ParameterGrid({name: range(len(grid[name])) for name in names})], key=score)
    return {name: grid[name][at] for name, at in best.items()}


def _accepted_classes(model: ModelSpec, candidates: BoolArray, true_labels: IntArray | None) -> BoolArray:
    if not is_tuned_by_oracle(model):
        return candidates
    if true_labels is None:
        raise ValueError('The oracle needs true labels, and this dataset has none. Select by "covering" instead.')
    return true_labels[:, None] == np.arange(candidates.shape[1])
