import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.optimize import minimize
from sklearn.preprocessing import scale

from ucl import AGGD, CENDA, DELIN, IPAL, PLKNN, PLLE, PLSVM, UCL
from ucl._numerics.reconstruction import convex_weights
from ucl.models import plsvm
from ucl.models.baselines.delin import _vote
from ucl.models.baselines.reducer import rank_vote


def test_plknn_weights_by_distance():
    X, candidates = [[0], [1], [9]], np.array([[1, 1, 0], [0, 1, 1], [0, 0, 1]])
    assert_allclose(PLKNN(n_neighbors=2).fit(X, candidates).class_scores([[0.25]]), [[0.75, 1, 0.25]])
    assert_allclose(PLKNN(n_neighbors=1).fit(X, candidates).class_scores([[0.25]]), [[1, 1, 0]])


def test_plsvm_finds_the_smallest_weights_with_unit_margin():
    assert_allclose(np.ravel(PLSVM().fit([[1.0], [-1.0]], [0, 1]).coef_), [0.5, -0.5], atol=0.02)


def test_plsvm_gives_the_same_from_a_temporary_file(blobs, monkeypatch):
    X, candidates, _ = blobs
    model = UCL(classifier=PLSVM(max_iter=20))
    in_memory = model.fit(X, candidates).class_scores(X)
    monkeypatch.setattr(plsvm, "_IN_MEMORY_BYTES", 0)
    assert_allclose(model.fit(X, candidates).class_scores(X), in_memory, atol=1e-4)


def test_ipal_scores_are_reconstruction_errors():
    model = IPAL().fit([[2, 0], [0, 5]], [0, 1])
    assert_allclose(model.class_scores([[3, 4]]), [[-0.8, -0.6]])
    assert model.predict([[-1, -0.1]]) == 1  # every weight is zero, so the nearest row decides


def test_ipal_restores_class_masses(blobs):
    X, candidates, _ = blobs
    model = IPAL().fit(X, candidates)
    factor = (candidates / 2).sum(axis=0) / model.confidence_.sum(axis=0)
    assert np.array_equal(model.labels_, (model.confidence_ * factor).argmax(axis=1))


def test_convex_weights_solve_the_simplex_problem():
    differences = np.random.default_rng(1).normal(size=(4, 6))
    constraint = {"type": "eq", "fun": lambda w: w.sum() - 1}
    solved = minimize(
        lambda w: ((w @ differences) ** 2).sum(),
        np.full(4, 0.25),
        bounds=[(0, 1)] * 4,
        constraints=constraint,
        tol=1e-14,
    )
    assert_allclose(convex_weights(differences), solved.x, atol=1e-5)


@pytest.mark.parametrize(
    "model", [AGGD(n_rounds=8), AGGD(n_rounds=8, label_weight=3, feature_weight=0.5), PLLE()], ids=repr
)
def test_objectives_never_rise(blobs, model):
    objective = model.fit(scale(blobs[0]), blobs[1]).objective_
    assert (np.diff(objective) <= 1e-8).all()
    assert objective[-1] < objective[0]


def test_plle_enhancement_on_two_rows():
    link = 0.5 * np.exp(-0.5)
    model = PLLE(smoothing=0.5).fit([[0.0], [1.0]], [0, 1])
    assert_allclose(model.enhanced_, np.tanh(np.array([[1, -1], [-1, 1]]) / (1 + 2 * link)))


def test_rank_vote_counts_nearer_neighbours_more():
    confidence = np.array([[0.5, 0.5], [1, 0], [0, 1.0]])
    assert rank_vote(confidence, np.array([[1, 2], [0, 2], [0, 1]]), confidence > 0).tolist() == [
        [2, 1],
        [1, 0],
        [0, 1],
    ]


def test_delin_gives_the_winner_its_share_of_backers():
    confidence = np.array([[1 / 3] * 3, [1, 0, 0], [0, 1, 0]])
    voted = _vote(confidence, np.array([[1, 2], [0, 2], [0, 1]]), confidence > 0)
    assert_allclose(voted, [[0.5, 0.25, 0.25], [1, 0, 0], [0, 1, 0]])


def test_delin_whitens_the_within_class_scatter(blobs):
    X, _, y = blobs
    projected = DELIN().fit(X, y).transform(X)
    residuals = projected - np.array([projected[y == label].mean(axis=0) for label in range(3)])[y]
    assert_allclose(residuals.T @ residuals, np.eye(2), atol=1e-5)


def test_cenda_meets_its_constraint(blobs):
    X, candidates, _ = blobs
    projection = CENDA(mu=0.3).fit(X, candidates).projection_
    assert_allclose(projection.T @ (0.3 * scale(X).T @ scale(X) + 0.7 * np.eye(4)) @ projection, np.eye(2), atol=1e-9)
