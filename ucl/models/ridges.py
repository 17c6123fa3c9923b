"""The ridge of any estimator that has one, wherever among its parts that lies."""

import math
from numbers import Real
from typing import Any

from ucl.models.foreign import arguments_of, final_step
from ucl.models.sure import SURE


def can_choose_ridge(estimator: Any, path: str) -> bool:
    """Only a SURE takes "auto". UCL's default classifier, which is one, stands as None."""
    return isinstance(arguments_of(estimator).get(path.rpartition("__")[0], estimator), SURE | None)


def classifier_of(model: Any) -> Any:
    """Return the part of a fitted model that gives the scores."""
    last = final_step(model)
    return getattr(last, "classifier_", last)


def fitted_ridge(classifier: Any) -> float:
    """Return NaN for a classifier that has none."""
    ridge = getattr(classifier, "ridge_", getattr(classifier, "ridge", None))
    return float(ridge) if isinstance(ridge, Real) else math.nan
