"""From a dataset and the settings to what a fit sees: candidates, a subsample, folds and preprocessing."""

from dataclasses import replace
from typing import Any

import numpy as np
from sklearn.impute import SimpleImputer
from sklearn.model_selection import KFold, PredefinedSplit
from sklearn.preprocessing import Normalizer, StandardScaler

from ucl._numerics.arrays import FloatArray, IntArray
from ucl._numerics.sampling import sample_rows
from ucl._runtime.context import cached
from ucl.datasets.catalog import CATALOG, load_dataset
from ucl.datasets.partial import make_partial
from ucl.datasets.record import Dataset, DatasetError, content_key, take_rows
from ucl.experiments.setup.settings import Settings

SUBSAMPLE_ROWS = 2000
LIVE_ROWS = 6000
_LIVE_CELLS = 150_000
# Unit rows would leave low-dimensional data little more than its angle.
_UNIT_ROWS_FROM = 8


def load_built_in(settings: Settings) -> Dataset:
    """Never downloads."""
    name = settings.dataset
    overlap, seed = (settings.overlap, settings.seed) if CATALOG[name].generate else (Settings.overlap, 0)
    key = ("dataset", name, overlap, seed)
    return cached(key, lambda: load_dataset(name, overlap=overlap, random_state=seed, download=False))


def is_too_large_to_be_live(data: Dataset) -> bool:
    n_rows = len(data.X)
    return n_rows > LIVE_ROWS or (n_rows > SUBSAMPLE_ROWS and n_rows * len(data.class_names) > _LIVE_CELLS)


def partial_label_arguments(data: Dataset, settings: Settings) -> dict[str, Any]:
    n_classes = len(data.class_names)
    r = min(settings.r, n_classes - 1)
    return {"p": settings.p, "r": r, "epsilon": settings.epsilon, "n_classes": n_classes, "random_state": settings.seed}


def prepare(source: Dataset, settings: Settings) -> Dataset:
    """The dataset with candidates, cut down if it is large and the settings allow."""
    data = source
    if source.candidates is None:
        labels = source.y
        if labels is None:
            raise DatasetError(
                f"{source.name} has neither candidates nor single true labels. Multi-label data belongs on the LIFT "
                "page; if its label sets are candidates, give them that role."
            )
        arguments = partial_label_arguments(source, settings)
        key = ("candidates", content_key(source), *arguments.values())
        data = cached(key, lambda: replace(source, candidates=make_partial(labels, **arguments)))
    if not settings.truth and data.y is not None:
        data = cached(("hidden truth", content_key(data)), lambda: replace(data, y=None))
    if settings.subsample and is_too_large_to_be_live(data):
        key = ("subsample", content_key(data), settings.seed)
        return cached(key, lambda: take_rows(data, sample_rows(len(data.X), SUBSAMPLE_ROWS, settings.seed)))
    return data


def make_splitter(data: Dataset, n_folds: int, seed: int) -> KFold | PredefinedSplit:
    """The data's own folds, or shuffled ones: real files are ordered by class."""
    if data.folds is not None and data.folds.max() >= 0 and len(np.unique(data.folds)) > 1:
        return PredefinedSplit(data.folds)
    return KFold(min(n_folds, len(data.X)), shuffle=True, random_state=seed)


def make_folds(data: Dataset, n_folds: int, seed: int) -> list[tuple[IntArray, IntArray]]:
    return cached(
        ("folds", content_key(data), n_folds, seed), lambda: list(make_splitter(data, n_folds, seed).split(data.X))
    )


def resolve_preprocessing(choice: str, data: Dataset) -> str:
    if choice != "auto":
        return choice
    return "unit" if data.X.shape[1] >= _UNIT_ROWS_FROM else "standardize"


def preprocessing_steps(choice: str, data: Dataset) -> list[Any]:
    choice = resolve_preprocessing(choice, data)
    steps = [SimpleImputer(keep_empty_features=True)] if np.isnan(data.X).any() else []
    return steps + {"none": [], "standardize": [StandardScaler()], "unit": [StandardScaler(), Normalizer()]}[choice]


def preprocess(steps: list[Any], train: FloatArray, *others: FloatArray) -> list[FloatArray]:
    """Fit the steps on the training rows alone, and apply them to all."""
    parts = [train, *others]
    for step in steps:
        step.fit(parts[0])
        parts = [step.transform(part) for part in parts]
    return [np.ascontiguousarray(part, dtype=float) for part in parts]
