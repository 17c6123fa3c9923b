"""How long fits will take, so that nothing slow starts unannounced."""

import math

from ucl._parameters import AUTO, SOLVER
from ucl.datasets.record import Dataset
from ucl.trials.specs import ModelSpec

COSTLY_SECONDS = 60
INNER_FOLDS = 3
"""Those within a training set, on which a tuned method tries each of its arguments."""
_FITS_FOR_AN_AUTOMATIC_RIDGE = 2
_HOLDING_SQUARES = ("aggd", "pl-le")


def estimate_seconds(model: ModelSpec, data: Dataset, train_size: int = 0) -> float:
    """Return the time of one fit, to within a factor of about three."""
    n_train, given = _training_rows(data, train_size), dict(model.parameters)
    n_rows = n_train + (len(data.X) - n_train) / 3  # a row costs less to test than to train on
    thousands, n_features, n_classes = n_rows / 1000, data.X.shape[1], len(data.class_names)
    is_exact = given.get(SOLVER.name) == "exact" and model.method.has_stages
    exact_solves = thousands**3 * 0.15 * n_classes if is_exact else 0
    sizes = [len(values) for _, values in model.tuning]
    n_tried = 1 + sum(sizes) - len(sizes) if model.tunes_in_turn else math.prod(sizes)
    n_fits = 1 + INNER_FOLDS * n_tried if sizes else 1
    if AUTO in given.values():
        n_fits *= _FITS_FOR_AN_AUTOMATIC_RIDGE
    return n_fits * (model.method.seconds(thousands, n_features, n_classes) + exact_solves)


def estimate_bytes(model: ModelSpec, data: Dataset, train_size: int = 0) -> int:
    """Return one fit's peak, roughly: copies of the rows, arrays of rows by classes or by landmarks, and any of n×n."""
    n_train, (n_rows, n_features) = _training_rows(data, train_size), data.X.shape
    has_squares = "exact" in dict(model.parameters).values() or model.method.name in _HOLDING_SQUARES
    per_row = 32 * n_features + 64 * len(data.class_names) + 8000
    return n_rows * per_row + (64 * n_train**2 if has_squares else 0)


def _training_rows(data: Dataset, train_size: int) -> int:
    return (train_size or data.train_size) if data.train_size else len(data.X)


def describe_seconds(seconds: float) -> str:
    if seconds < 90:
        return f"about {max(round(seconds), 1)} s"
    return f"about {seconds / 60:.0f} min" if seconds < 5400 else f"about {seconds / 3600:.0f} h"
