"""Ten-fold accuracy on the real datasets, against the paper and independent implementations."""

from functools import cache

import numpy as np
import pytest
from sklearn.preprocessing import scale

from ucl import PLKNN
from ucl.datasets import load_dataset
from ucl.trials.live import LiveTrial
from ucl.trials.settings import Settings

pytestmark = pytest.mark.slow

# Another processor or BLAS clusters as another seed would. UCL's references are means over nine seeds, around which a
# mean over three has a deviation of 0.004.
ROOM = 0.015


@cache
def accuracy(name, seeds=1, **changes):
    data = load_dataset(name, download=False)
    trials = [LiveTrial(data, Settings(seed=seed, **changes)) for seed in range(seeds)]
    return np.mean([trial.fold(fold).metrics.accuracy for trial in trials for fold in range(10)])


def test_plknn_gives_the_published_figure(lost):
    X, tests = scale(lost.X), [lost.folds == fold for fold in range(10)]
    scores = [PLKNN().fit(X[~test], lost.candidates[~test]).score(X[test], lost.y[test]) for test in tests]
    assert (round(np.mean(scores), 4), round(np.std(scores, ddof=1), 4)) == (0.3877, 0.0317)


@pytest.mark.parametrize(
    ("name", "method", "reference"), [("lost", "ucl", 0.795), ("msrcv2", "ucl", 0.513), ("lost", "ucl-plus", 0.824)]
)
def test_ucl_over_three_seeds(shared, name, method, reference):
    assert accuracy(name, seeds=3, method=method) == pytest.approx(reference, abs=ROOM)


def test_the_uncertain_region_gives_ucl_its_lead_over_pn_on_lost(shared):
    """Plain SURE scores what UCL does on Lost, but it has no partition to gain from."""
    lead = accuracy("lost", seeds=3, method="ucl") - accuracy("lost", seeds=3, method="ucl", partition="pn")
    assert lead == pytest.approx(0.07, abs=2 * ROOM)


def test_label_specific_features_untangle_spirals_where_plain_sure_can_not():
    lead = accuracy("spirals", seeds=3, method="ucl") - accuracy("spirals", seeds=3, method="sure")
    assert lead == pytest.approx(0.14, abs=2 * ROOM)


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
def test_baselines_on_lost(shared, method, reference):
    preprocessing = "unit" if method.startswith("ucl") else "standardize"
    # Those on UCL's features have one clustering seed here, and so had the reference.
    room = 2 * ROOM if method.startswith("ucl") else ROOM
    assert accuracy("lost", method=method, preprocessing=preprocessing) == pytest.approx(reference, abs=room)
