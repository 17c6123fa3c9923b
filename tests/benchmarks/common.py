"""What the benchmarks share."""

import resource
import sys
import threading
import time
from collections import Counter
from contextlib import contextmanager

import numpy as np
import psutil

from ucl._numerics.neighbours import is_slow_to_search
from ucl._runtime.environment import working_with
from ucl.datasets import Dataset
from ucl.models.regressions import _others_to_sample
from ucl.trials.preparation import make_folds, preprocess, preprocessing_steps

STAGES = ("neighbours", "propagation", "prototypes", "classifier", "retraining", "scores")


def timed(function):
    start = time.perf_counter()
    result = function()
    return time.perf_counter() - start, result


def peak_gigabytes():
    """The most memory that this process has held. macOS counts it in bytes, and Linux in kibibytes."""
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e9


@contextmanager
def memory_growth():
    """Yields a function that gives how far the process's own memory rose. That includes Arrow's and BLAS's."""
    process, is_over = psutil.Process(), threading.Event()
    sizes = [process.memory_info().rss]

    def watch():
        while not is_over.wait(0.001):
            sizes.append(process.memory_info().rss)

    threading.Thread(target=watch, daemon=True).start()
    try:
        yield lambda: max(sizes) - sizes[0]
    finally:
        sizes.append(process.memory_info().rss)
        is_over.set()


def multiply_rate():
    a, b = np.random.default_rng(0).random((2, 3000, 3000), dtype=np.float32)
    return 2 * 3000**3 / min(timed(lambda: a @ b)[0] for _ in range(4))


def dense_operations(model, X):
    """Count the floating-point operations of an exact neighbour search and of the classifier's matrix products."""
    n, d = X.shape
    total = 0 if is_slow_to_search(X) else 2 * n * n * d
    for centres, regressor in zip(model.prototypes_, model.classifier_._regressors, strict=True):
        landmarks, own = regressor.kernel.support.shape[0], model._candidates[:, regressor.labels].sum()
        seen = min(n, own + _others_to_sample(own))
        total += 2 * (seen + landmarks) * len(centres) * (d + landmarks) + 2 * (seen + own) * landmarks**2
    return total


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
