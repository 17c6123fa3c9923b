import pickle
from functools import partial

import numpy as np
import pytest

from ucl import UCL, UCLPlus
from ucl.datasets import make_partial
from ucl.stages import STRATEGIES, Region, partition
from ucl.stages.strategies import as_strategy, with_true_labels

P, N, U = Region.POSITIVE, Region.NEGATIVE, Region.UNCERTAIN
CONFIDENCE = np.array([[0.19, 1 - 0.8, 0.6, 0.61]])
CANDIDATES = np.ones((1, 4), dtype=bool)


def top_is_positive(confidence, candidates):
    """The best candidate is P, and its rivals are U.

    This paragraph is not shown.
    """
    return np.select([confidence == confidence.max(axis=1, keepdims=True), candidates], [P, U], N)


def above(confidence, candidates, tau_high):
    return np.where(confidence > tau_high, P, N)


def test_both_cuts_belong_to_the_uncertain_region():
    assert partition(CONFIDENCE, CANDIDATES).tolist() == [[N, U, U, P]]
    assert partition(CONFIDENCE, CANDIDATES, "pn").tolist() == [[N, N, N, P]]


@pytest.mark.parametrize("name", ["np", "PUN", "", None, 3])
def test_an_unknown_name_is_an_error(name):
    with pytest.raises(ValueError, match=r"one of .*'pun'.* or a function"):
        partition(CONFIDENCE, CANDIDATES, name)


@pytest.mark.parametrize("estimator", [UCL, UCLPlus])
def test_a_function_partitions_a_fit(blobs, estimator):
    X, candidates, y = blobs
    model = pickle.loads(pickle.dumps(estimator(partition=top_is_positive).fit(X, candidates)))
    assert np.array_equal(model.regions_, top_is_positive(model.confidence_, candidates))
    assert model.score(X, y) > 0.95


def test_a_function_that_copies_a_strategy_gives_its_result(blobs):
    X, candidates, _ = blobs
    copied, named = (UCL(partition=rule, tau_high=0.9).fit(X, candidates) for rule in (above, "pn"))
    assert np.array_equal(copied.class_scores(X), named.class_scores(X))


def test_a_cut_that_the_rule_has_set_itself_is_left_alone():
    assert partition(CONFIDENCE, CANDIDATES, partial(above, tau_high=0.1)).tolist() == [[P] * 4]


def test_a_function_is_presented_by_its_name_and_docstring():
    strategy = as_strategy(partial(top_is_positive))
    assert (strategy.title, strategy.explanation) == (
        "top_is_positive",
        "The best candidate is P, and its rivals are U.",
    )


def test_a_rule_may_write_to_its_arguments(blobs):
    def careless(confidence, candidates):
        regions = top_is_positive(confidence, candidates)
        confidence[:], candidates[:] = 0, True
        return regions

    X, candidates, _ = blobs
    first, second = (UCL(partition=rule).fit(X, candidates) for rule in (careless, top_is_positive))
    assert np.array_equal(first.confidence_, second.confidence_)
    assert np.array_equal(first.class_scores(X), second.class_scores(X))


@pytest.mark.parametrize(
    ("result", "words"),
    [
        (None, "returned None"),
        ([P, N, N, N], r"shape \(4,\), where shape \(1, 4\)"),
        (CONFIDENCE > 0.5, "booleans"),
        (CONFIDENCE, "0.19, which is not a region"),
        ([[1, 0, -1, 0]], "-1, which is not a region"),
        ([["P", "N", "U", "N"]], "'P', which is not a region"),
        ([[P, N, Region.ALL, N]], "ALL beside other regions"),
    ],
)
def test_what_is_not_a_partition_is_refused(result, words):
    with pytest.raises(ValueError, match=words):
        partition(CONFIDENCE, CANDIDATES, lambda confidence, candidates: result)


def test_the_oracle_is_a_rule_that_must_be_handed_the_truth(blobs):
    with pytest.raises(ValueError, match="needs true labels"):
        UCL(partition="oracle").fit(*blobs[:2])
    oracle = with_true_labels(STRATEGIES["oracle"], np.array([1, -1]))
    assert partition([[0.9, 0.1], [0.9, 0.1]], np.ones((2, 2)), oracle).tolist() == [[N, P], [P, N]]


def test_a_rule_that_marks_positives_with_one_is_warned_of():
    with pytest.warns(UserWarning, match="POSITIVE is 0"):
        partition([[0.9, 0.1, 0]], [[1, 1, 0]], lambda confidence, candidates: (confidence > 0.6).astype(int))


D = Region.DROPPED
DOUBTS = np.array([[0.9, 0.1, 0], [0.5, 0.3, 0.2], [0.05, 0.7, 0.25]])


@pytest.mark.parametrize(
    ("name", "expected"),
    {
        "u-joins-p": [[P, N, N], [P, P, P], [N, P, P]],
        "u-dropped": [[P, N, N], [D, D, D], [N, P, D]],
        "top": [[P, N, N], [P, N, N], [N, P, N]],
        "candidates": [[P, P, N], [P, P, P], [P, P, P]],
        "quantile": [[P, N, N], [U, U, N], [N, P, P]],
        "histogram": [[P, N, N], [U, U, N], [N, P, P]],
    }.items(),
)
def test_each_rule(name, expected):
    assert partition(DOUBTS, DOUBTS > 0, name).tolist() == expected


def test_histogram_cuts_find_the_gaps_wherever_they_are():
    confidence = np.repeat([0.01, 0.15, 0.4], [50, 10, 20]) + np.linspace(0, 0.02, 80)
    regions = partition(confidence[:, None], np.ones((80, 1)), "histogram")
    assert regions[:, 0].tolist() == [N] * 50 + [U] * 10 + [P] * 20


def test_the_control_keeps_each_regions_size_and_follows_the_seed():
    confidence = np.random.default_rng(0).dirichlet(np.ones(3), 200)
    papers, first, again, other = (
        partition(confidence, confidence > 0, name, seed=seed)
        for name, seed in (("pun", 0), ("shuffled", 0), ("shuffled", 0), ("shuffled", 1))
    )
    assert np.array_equal(np.sort(first, axis=0), np.sort(papers, axis=0))
    assert (first == again).all() and (first == other).mean() < 0.6 and (first == papers).mean() < 0.6


def test_dropping_u_is_alpha_zero(glass):
    X, candidates = glass.X, make_partial(glass.y, r=2)
    dropped, silenced = UCL(partition="u-dropped").fit(X, candidates), UCL(alpha=0).fit(X, candidates)
    np.testing.assert_allclose(dropped.class_scores(X), silenced.class_scores(X), atol=1e-6)
