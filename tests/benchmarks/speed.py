"""Fit + predict on one fold, beside the plain implementation: python -m tests.benchmarks.speed [DATASET ...]"""

import sys

import numpy as np
from threadpoolctl import threadpool_limits

from tests.benchmarks import plain
from tests.benchmarks.common import STAGES, dense_operations, first_fold, multiply_rate, stage_times, timed
from ucl import UCL
from ucl.datasets import load_dataset


def measure(name, rate):
    """The two take turns, so that a change in the machine's speed meets both."""
    X, candidates, X_new, y_new = first_fold(load_dataset(name))
    runs, plain_seconds = [], {1: [], None: []}
    for _ in range(7 if len(X) < 2000 else 1):
        # Library threads can slow the plain code down, so it gets whichever suits it.
        for threads in (None, 1):
            with threadpool_limits(threads):
                seconds, plainly = timed(lambda: plain.fit_predict(X, candidates, X_new))
            plain_seconds[threads].append(seconds)
        for _ in range(5):
            with stage_times() as seconds:
                model = UCL().fit(X, candidates)
                predicted = model.predict(X_new)
            runs.append(seconds)
    total = np.median([sum(seconds.values()) for seconds in runs])
    print(f"{name}: accuracy {np.mean(predicted == y_new):.3f}, and {np.mean(plainly == y_new):.3f} for the plain code")
    print(f"  default: {total:.3f} s, {dense_operations(model, X) / total / rate:.0%} of the matrix-multiply rate")
    print("  " + ", ".join(f"{stage} {np.median([run[stage] for run in runs]):.3f}" for stage in STAGES))
    for threads, seconds in plain_seconds.items():
        label = "all cores" if threads is None else "one thread"
        print(f"  plain, {label}: {np.median(seconds):.1f} s ({np.median(seconds) / total:.1f}×)")


if __name__ == "__main__":
    rate = multiply_rate()
    print(f"float32 matrix multiply: {rate / 1e9:.0f} GFLOP/s")
    for name in sys.argv[1:] or ("lost", "birdsong"):
        measure(name, rate)
