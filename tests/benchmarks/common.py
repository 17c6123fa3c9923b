"""What the benchmarks share."""

import time
from collections import Counter
from contextlib import contextmanager

import numpy as np

from ucl._runtime.environment import working_with
from ucl.datasets import Dataset
from ucl.experiments.setup.preparation import make_folds, preprocess, preprocessing_steps

STAGES = ("neighbours", "propagation", "prototypes", "classifier", "retraining", "scores")


def first_fold(data):
    train, test = make_folds(data, 10, 0)[0]
    X, X_new = preprocess(preprocessing_steps("unit", data), data.X[train], data.X[test])
    return X, data.candidates[train], X_new, data.y[test]


@contextmanager
def stage_times():
    """Yields a counter that is filled with each stage's seconds: the time from its checkpoints to the next."""
    seconds, events = Counter(), [("neighbours", time.perf_counter())]
    with working_with(observer=lambda stage, _: events.append((stage, time.perf_counter()))):
        yield seconds
    for (stage, start), (_, end) in zip(events, [*events[1:], ("", time.perf_counter())], strict=True):
        seconds[stage] += end - start


def synthetic(n_rows, n_features, n_classes, largest_share=None):
    """Gaussian classes with two candidates a row."""
    rng = np.random.default_rng(0)
    y = rng.integers(n_classes, size=n_rows)
    if largest_share:
        y[rng.random(n_rows) < largest_share] = 0
    X = rng.normal(size=(n_classes, n_features))[y] * 3 / np.sqrt(n_features) + rng.normal(size=(n_rows, n_features))
    candidates = np.eye(n_classes, dtype=bool)[y]
    candidates[np.arange(n_rows), (y + rng.integers(1, n_classes, size=n_rows)) % n_classes] = True
    return Dataset(name="synthetic", X=X, y=y, candidates=candidates, class_names=tuple(map(str, range(n_classes))))
