"""Setting the ridge of any estimator that has one, wherever among its parts that lies."""

import math
from numbers import Real
from typing import Any

from ucl._parameters import AUTO, RIDGE
from ucl.models.foreign import arguments_of, final_step, set_arguments
from ucl.models.sure import SURE


def with_ridge(estimator: Any, ridge: float | str) -> Any:
    """Only a SURE takes "auto". Any other part keeps its ridge then, and is among the `ridges_to_tune`."""
    names = [name for name, is_of_sure in _ridges(estimator).items() if is_of_sure or ridge != AUTO]
    return set_arguments(estimator, dict.fromkeys(names, ridge))


def ridges_to_tune(estimator: Any) -> list[str]:
    return [name for name, is_of_sure in _ridges(estimator).items() if not is_of_sure]


def _ridges(estimator: Any) -> dict[str, bool]:
    """Return the full name of each ridge, and whether it is a SURE's. UCL's default classifier stands as None."""
    arguments = arguments_of(estimator)
    return {
        name: isinstance(arguments.get(name.rpartition("__")[0], estimator), SURE | None)
        for name, value in arguments.items()
        if name.rpartition("__")[2] == RIDGE.name and isinstance(value, Real | str)
    }


def classifier_of(model: Any) -> Any:
    """Return the part of a fitted model that gives the scores."""
    last = final_step(model)
    return getattr(last, "classifier_", last)


def fitted_ridge(classifier: Any) -> float:
    """Return NaN for a classifier that has none."""
    ridge = getattr(classifier, "ridge_", getattr(classifier, "ridge", None))
    return float(ridge) if isinstance(ridge, Real) else math.nan
