"""Fit + predict on one fold, beside the plain implementation: python -m tests.benchmarks.speed [DATASET ...]"""

import sys
import time

import numpy as np
from threadpoolctl import threadpool_limits

from tests.benchmarks import plain
from tests.benchmarks.common import STAGES, first_fold, stage_times
from ucl import UCL
from ucl.datasets import load_dataset


def timed(function):
    start = time.perf_counter()
    result = function()
    return time.perf_counter() - start, result


def multiply_rate():
    a, b = np.random.default_rng(0).random((2, 3000, 3000), dtype=np.float32)
    return 2 * 3000**3 / min(timed(lambda: a @ b)[0] for _ in range(4))


def dense_operations(model, X):
    """The floating-point operations of the neighbour search and the classifier, which are most of the fit's."""
    n, d = X.shape
    landmarks = model.classifier_._landmark_count(n, False, True)
    per_class = [
        2 * (n + landmarks) * len(centres) * (d + landmarks) + 3 * n * landmarks**2 + 4 * landmarks**3 / 3
        for centres in model.prototypes_
    ]
    return 2 * n * n * d + sum(per_class)


def measure(name, rate):
    X, candidates, X_new, y_new = first_fold(load_dataset(name))
    runs = []
    for _ in range(15 if len(X) < 2000 else 5):
        with stage_times() as seconds:
            model = UCL().fit(X, candidates)
            predicted = model.predict(X_new)
        runs.append(seconds)
    total = np.median([sum(seconds.values()) for seconds in runs])
    print(f"{name}: default {total:.3f} s, accuracy {np.mean(predicted == y_new):.3f}")
    print("  " + ", ".join(f"{stage} {np.median([run[stage] for run in runs]):.3f}" for stage in STAGES))
    print(f"  {dense_operations(model, X) / total / rate:.0%} of the matrix-multiply rate")
    # Library threads can slow the plain code down, so it gets whichever suits it.
    for threads in (1, None):
        with threadpool_limits(threads):
            tries = [timed(lambda: plain.fit_predict(X, candidates, X_new)) for _ in range(3 if len(X) < 2000 else 1)]
        seconds = np.median([seconds for seconds, _ in tries])
        label = "all cores" if threads is None else "one thread"
        print(
            f"  plain, {label}: {seconds:.1f} s ({seconds / total:.1f}×), accuracy {np.mean(tries[0][1] == y_new):.3f}"
        )


if __name__ == "__main__":
    rate = multiply_rate()
    print(f"float32 matrix multiply: {rate / 1e9:.0f} GFLOP/s")
    for name in sys.argv[1:] or ("lost", "birdsong"):
        measure(name, rate)
