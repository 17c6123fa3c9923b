import numpy as np
import pytest

from ucl.datasets import make_partial


def test_make_partial_follows_p_and_r():
    y = np.arange(1000) % 5
    candidates = make_partial(y, p=0.3, r=2)
    assert candidates[np.arange(1000), y].all()
    assert np.bincount(candidates.sum(axis=1)).tolist() == [0, 700, 0, 300]
    assert np.array_equal(candidates, make_partial(y, p=0.3, r=2))
    assert not np.array_equal(candidates, make_partial(y, p=0.3, r=2, random_state=1))


@pytest.mark.parametrize("epsilon", [0, 0.7, 1])
def test_make_partial_picks_the_partner_with_probability_epsilon(epsilon):
    y = np.arange(5000) % 5
    candidates = make_partial(y, epsilon=epsilon)
    assert (candidates.sum(axis=1) == 2).all()
    assert candidates[np.arange(5000), (y + 1) % 5].mean() == pytest.approx(epsilon, abs=0.02)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ({"r": 3}, "from 0 to 2"),
        ({"p": 2}, "probabilities"),
        ({"r": 2, "epsilon": 0.5}, "r=1"),
        ({"noise": 2}, "share"),
        ({"look_alike": [[0], [1]]}, "has 2 rows"),
        ({"epsilon": 1, "look_alike": np.eye(3)}, "Leave one out"),
    ],
)
def test_make_partial_refuses(arguments, words):
    with pytest.raises(ValueError, match=words):
        make_partial([0, 1, 2], **arguments)


def test_look_alike_candidates_are_the_nearest_wrong_classes():
    y = np.repeat(np.arange(4), 10)
    X = np.array([0, 1, 10, 12])[y, None] + np.random.default_rng(0).normal(scale=0.05, size=(40, 1))
    assert make_partial(y, look_alike=X)[::10].astype(int).tolist() == [[1, 1, 0, 0]] * 2 + [[0, 0, 1, 1]] * 2


@pytest.mark.parametrize("arguments", [{"r": 2}, {"p": 0.5}, {"epsilon": 0.8}], ids=str)
def test_noise_takes_true_labels_away_and_keeps_the_sets_sizes(arguments):
    y = np.arange(1000) % 5
    clean, noisy = (make_partial(y, noise=noise, **arguments) for noise in (0, 0.3))
    is_kept = noisy[np.arange(1000), y]
    assert is_kept.sum() == 700
    assert np.array_equal(clean.sum(axis=1), noisy.sum(axis=1))
    assert np.array_equal(clean[is_kept], noisy[is_kept])
