import numpy as np
from numpy.testing import assert_allclose

from ucl import SURE, UCL, UCLPlus
from ucl._numerics.candidates import uniform_confidence
from ucl.models.cooccurrence import explanation_shares


def test_without_its_additions_it_is_ucl(blobs):
    X, candidates, _ = blobs
    plus = UCLPlus(blend=False, cooccurrence=False).fit(X, candidates)
    assert np.array_equal(plus.class_scores(X), UCL().fit(X, candidates).class_scores(X))


def test_on_ordinary_labels_the_blend_is_the_mean_of_both_models(blobs):
    X, _, y = blobs
    plus, specific, plain = (model.fit(X, y).class_scores(X) for model in (UCLPlus(), UCL(), SURE()))
    assert_allclose(plus, (specific + plain) / 2, atol=1e-9)


def test_a_cow_explains_grass_better_than_grass_a_cow():
    cow_and_grass, sheep_and_grass, grass = [1, 0, 1], [0, 1, 1], [0, 0, 1]
    candidates = np.array([cow_and_grass, sheep_and_grass, grass] * 20, dtype=bool)
    shares = explanation_shares(uniform_confidence(candidates), candidates)
    assert shares[0, 0] > 0.7
    assert shares[2].tolist() == [0, 0, 1]


def test_evenly_drawn_false_labels_favour_nobody():
    candidates = np.tile(~np.eye(3, dtype=bool), (10, 1))
    assert_allclose(explanation_shares(uniform_confidence(candidates), candidates), candidates / 2)
