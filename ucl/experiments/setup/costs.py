"""How long fits will take, so that nothing slow starts unannounced."""

import math
from collections.abc import Iterable

from ucl.datasets.record import Dataset
from ucl.experiments.setup.methods import method_of, title_of
from ucl.experiments.setup.settings import Settings
from ucl.experiments.trials.tuning import INNER_FOLDS

COSTLY_SECONDS = 60


def estimate_seconds(settings: Settings, data: Dataset) -> float:
    """One fit, to within a factor of about three."""
    n_train = (settings.train_size or data.train_size) if data.train_size else len(data.X)
    n_rows = n_train + (len(data.X) - n_train) / 3  # a row costs less to test than to train on
    thousands, n_features, n_classes = n_rows / 1000, data.X.shape[1], len(data.class_names)
    method = method_of(settings)
    exact_solves = thousands**3 * 0.15 * n_classes if settings.solver == "exact" and method.partitions else 0
    n_fits = 1 + INNER_FOLDS * math.prod(len(values) for _, values in settings.tuning) if settings.tuning else 1
    return n_fits * (method.seconds(thousands, n_features, n_classes) + exact_solves)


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
