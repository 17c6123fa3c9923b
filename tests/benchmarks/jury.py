"""Jury's calibration, speed and scale: python -m tests.benchmarks.jury"""

import time
from concurrent.futures import ProcessPoolExecutor

import numpy as np

from tests.benchmarks.common import first_fold, peak_gigabytes, synthetic
from ucl import UCL, Jury, PLNet
from ucl.datasets import load_dataset
from ucl.trials.live import LiveTrial
from ucl.trials.metrics import reliability
from ucl.trials.settings import Settings


def calibration_errors(name):
    """Of `predict_proba` over ten folds, and of `confidence_` on the rows that have a choice."""
    trial = LiveTrial(load_dataset(name), Settings(dataset=name, method="jury"))
    folds, y = [trial.fold(fold) for fold in range(10)], trial.data.y
    held_out = reliability(
        np.concatenate([fold.probability for fold in folds]),
        np.concatenate([fold.predicted == y[fold.rows] for fold in folds]),
    )
    has_choice = trial.candidates.sum(axis=1) > 1
    confidence = trial.model.confidence_[has_choice]
    return held_out.error, reliability(confidence.max(axis=1), confidence.argmax(axis=1) == y[has_choice]).error


def seconds_a_fold(models):
    """They take turns, so that a change in the machine's speed meets all."""
    X, candidates, X_new, _ = first_fold(load_dataset("lost"))
    seconds = {name: [] for name in models}
    for _ in range(15):
        for name, model in models.items():
            start = time.perf_counter()
            model.fit(X, candidates).predict(X_new)
            seconds[name].append(time.perf_counter() - start)
    return {name: round(float(np.median(times)), 3) for name, times in seconds.items()}


def at_scale(n_rows):
    data, start = synthetic(n_rows, 50, 10), time.perf_counter()
    model = Jury().fit(data.X, data.candidates)
    seconds = time.perf_counter() - start
    peak = peak_gigabytes()
    return f"{data}: {seconds:.1f} s, {peak:.2f} GB, {np.mean(model.confidence_.argmax(axis=1) == data.y):.3f} right"


if __name__ == "__main__":
    print("A Lost fold:", seconds_a_fold({"UCL": UCL(), "Jury": Jury(), "CC": PLNet("cc"), "PRODEN": PLNet()}))
    for name in ("lost", "birdsong", "msrcv2"):
        print("{}: calibration error {:.3f} on new rows, {:.3f} on its own".format(name, *calibration_errors(name)))
    with ProcessPoolExecutor(1, max_tasks_per_child=1) as pool:
        for line in pool.map(at_scale, (100_000, 1_000_000)):
            print(line, flush=True)
