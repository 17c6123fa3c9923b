"""How long fits will take, so that nothing slow starts unannounced."""

import math
from collections.abc import Iterable

from ucl._parameters import AUTO
from ucl.datasets.record import Dataset
from ucl.experiments.setup.methods import method_of, title_of
from ucl.experiments.setup.settings import Settings

COSTLY_SECONDS = 60
INNER_FOLDS = 3
"""Those within a training set, on which a tuned method tries each of its arguments."""
_FITS_FOR_AN_AUTOMATIC_RIDGE = 2
_HOLDING_SQUARES = ("aggd", "pl-le")


def estimate_seconds(settings: Settings, data: Dataset) -> float:
    """One fit, to within a factor of about three."""
    n_train = _training_rows(settings, data)
    n_rows = n_train + (len(data.X) - n_train) / 3  # a row costs less to test than to train on
    thousands, n_features, n_classes = n_rows / 1000, data.X.shape[1], len(data.class_names)
    method = method_of(settings)
    exact_solves = thousands**3 * 0.15 * n_classes if settings.solver == "exact" and method.has_stages else 0
    n_fits = 1 + INNER_FOLDS * math.prod(len(values) for _, values in settings.tuning) if settings.tuning else 1
    if settings.ridge == AUTO and method.has_ridge:
        n_fits *= _FITS_FOR_AN_AUTOMATIC_RIDGE
    return n_fits * (method.seconds(thousands, n_features, n_classes) + exact_solves)


def estimate_bytes(settings: Settings, data: Dataset) -> int:
    """One fit's peak, roughly: copies of the rows, arrays of rows by classes or by landmarks, and any of n×n."""
    n_train, (n_rows, n_features) = _training_rows(settings, data), data.X.shape
    has_squares = settings.solver == "exact" or settings.method in _HOLDING_SQUARES
    per_row = 32 * n_features + 64 * len(data.class_names) + 8000
    return n_rows * per_row + (64 * n_train**2 if has_squares else 0)


def _training_rows(settings: Settings, data: Dataset) -> int:
    return (settings.train_size or data.train_size) if data.train_size else len(data.X)


def describe_seconds(seconds: float) -> str:
    if seconds < 90:
        return f"about {max(round(seconds), 1)} s"
    return f"about {seconds / 60:.0f} min" if seconds < 5400 else f"about {seconds / 3600:.0f} h"


def cost_warnings(runs: Iterable[Settings], data: Dataset) -> list[str]:
    """A sentence for each cross-validation that would take over a minute."""
    costs = ((title_of(settings), settings.n_folds * estimate_seconds(settings, data)) for settings in runs)
    return [
        f"{title} takes {describe_seconds(cost)} a run on {data.name}."
        for title, cost in costs
        if cost > COSTLY_SECONDS
    ]
