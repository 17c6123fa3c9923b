"""Choosing an estimator's arguments on its training rows alone, without true labels."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from sklearn.model_selection import KFold, ParameterGrid

from ucl._numerics.arrays import BoolArray, FloatArray
from ucl._runtime.environment import checkpoint
from ucl.experiments.setup.costs import INNER_FOLDS
from ucl.experiments.trials.metrics import is_covered
from ucl.models.foreign import fit_and_predict, set_arguments


def best_arguments(
    new_model: Callable[[], Any], grid: Mapping[str, Sequence[Any]], X: FloatArray, candidates: BoolArray, seed: int
) -> dict[str, Any]:
    """The combination with the highest cross-validated covering rate.

    This is not `GridSearchCV`, because a user's estimator need not be one that scikit-learn can clone.
    """
    folds = list(KFold(min(INNER_FOLDS, len(X)), shuffle=True, random_state=seed).split(X))

    def rows_covered(arguments: dict[str, Any]) -> int:
        covered = 0
        for train, test in folds:
            checkpoint("tuning")
            predicted = fit_and_predict(
                set_arguments(new_model(), arguments), X[train], candidates[train], X[test], seed
            )
            covered += int(is_covered(predicted, candidates[test]).sum())
        return covered

    return max(ParameterGrid({name: list(values) for name, values in grid.items()}), key=rows_covered)
