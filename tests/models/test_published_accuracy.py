"""Ten-fold accuracy on the real datasets, against the paper and independent implementations."""

import numpy as np
import pytest
from sklearn.preprocessing import scale

from ucl import PLKNN
from ucl.datasets import load_dataset
from ucl.experiments.setup.settings import Settings
from ucl.experiments.trials.trial import Trial


def accuracy(data, **changes):
    trial = Trial(data, Settings(**changes))
    return np.mean([trial.fold(fold).metrics["accuracy"] for fold in range(10)])


def test_plknn_gives_the_published_figure(lost):
    X, tests = scale(lost.X), [lost.folds == fold for fold in range(10)]
    scores = [PLKNN().fit(X[~test], lost.candidates[~test]).score(X[test], lost.y[test]) for test in tests]
    assert (round(np.mean(scores), 4), round(np.std(scores, ddof=1), 4)) == (0.3877, 0.0317)


@pytest.mark.parametrize(
    ("name", "method", "floor"), [("lost", "ucl", 0.79), ("msrcv2", "ucl", 0.51), ("lost", "ucl-plus", 0.8084)]
)
def test_ucl_over_three_seeds(shared, name, method, floor):
    data = load_dataset(name, download=False)
    assert np.mean([accuracy(data, method=method, seed=seed) for seed in range(3)]) >= floor


@pytest.mark.parametrize(
    ("method", "reference"),
    {
        "sure": 0.7861,
        "pl-svm": 0.732,
        "ipal": 0.7264,
        "aggd": 0.7834,
        "pl-le": 0.6444,
        "sure-delin": 0.7790,
        "sure-cenda": 0.8128,
        "ucl-knn": 0.517,
        "ucl-svm": 0.790,
    }.items(),
)
def test_baselines_on_lost(lost, method, reference):
    preprocessing = "unit" if method.startswith("ucl") else "standardize"
    assert accuracy(lost, method=method, preprocessing=preprocessing) >= reference - 0.015
