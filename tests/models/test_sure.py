import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.optimize import minimize
from sklearn.preprocessing import normalize, scale

from tests.benchmarks import plain
from tests.benchmarks.common import synthetic
from ucl import SURE, UCL
from ucl._numerics.candidates import project_to_candidates
from ucl._numerics.distances import gaussian_kernel
from ucl._numerics.lowrank import inverse_root
from ucl._numerics.ridge import ExactRidge, LandmarkRidge, RowCounts
from ucl._runtime.environment import working_with
from ucl.models import regressions, sure
from ucl.stages.features import LabelSpecificFeatures


@pytest.mark.parametrize("seed", range(5))
def test_the_projection_solves_the_quadratic_program(seed):
    values, mask = np.random.default_rng(seed).normal(size=5), np.array([True, False, True, True, True])
    solved = minimize(
        lambda t: ((t - values) ** 2).sum(),
        mask / 4,
        bounds=[(0, int(chosen)) for chosen in mask],
        constraints={"type": "eq", "fun": lambda t: t.sum() - 1},
        tol=1e-12,
    )
    assert_allclose(project_to_candidates(values[None], mask[None])[0], solved.x, atol=1e-6)


def test_the_candidate_block_equals_the_full_regression(blobs):
    kernel, rows = gaussian_kernel(blobs[0], blobs[0], 4.0), np.arange(3, 90, 4)
    targets = np.zeros(90)
    targets[rows] = np.linspace(0, 1, len(rows))
    system = np.block([[kernel + 0.05 * np.eye(90), np.ones((90, 1))], [np.ones((1, 90)), np.zeros((1, 1))]])
    *coefficients, bias = np.linalg.solve(system, np.append(targets, 0))
    expected, single = kernel @ coefficients + bias, kernel.astype(np.float32)
    blocks = np.split(single[[*rows, *np.setdiff1d(range(90), rows)]], [10, 50])
    for ridge, tolerance in (
        (ExactRidge(kernel, 0.05, rows), 1e-9),
        (LandmarkRidge(inverse_root(single, 1e-4), single.mean(axis=0), blocks, 0.05, RowCounts(90, len(rows))), 5e-3),
    ):
        assert_allclose(ridge.outputs(targets[rows]), expected[rows], atol=tolerance)
        found, offset = ridge.solve(targets[rows])
        assert_allclose(kernel @ found + offset, expected, atol=tolerance)


def test_alone_it_matches_the_plain_implementation(blobs):
    X, candidates, _ = blobs
    assert_allclose(
        SURE().fit(X, candidates).class_scores(X + 0.5),
        plain.sure_scores([X] * 3, candidates, [X + 0.5] * 3),
        atol=1e-6,
    )


def test_matches_the_authors_scores_on_their_prototypes(lost, shared):
    reference, X, train = np.load(shared / "reference/lost-fold0.npz"), normalize(scale(lost.X)), lost.folds != 0
    owners = [reference["prototype_class"] == label for label in np.unique(reference["prototype_class"])]
    features = LabelSpecificFeatures(
        [reference["prototypes"][chosen] for chosen in owners],
        [reference["prototype_weight"][chosen] for chosen in owners],
    )
    model = SURE(solver="exact")
    model._fit_per_class(features, X[train], lost.candidates[train])
    assert_allclose(model._scores(X[~train]), reference["scores"], atol=1e-6, rtol=0)


def test_landmarks_stay_close_to_the_exact_solver_and_say_so():
    data = synthetic(700, 6, 4)
    fast, exact = (UCL(classifier=SURE(solver=solver)).fit(data.X, data.candidates) for solver in ("auto", "exact"))
    assert np.mean(fast.predict(data.X) == exact.predict(data.X)) > 0.98
    assert "128 landmark" in fast.notes_[-1]
    assert UCL(solver="exact").fit(data.X, data.candidates).notes_ == []


def test_a_seed_repeats_and_another_differs():
    data = synthetic(600, 6, 4)
    first, again, other = (
        UCL(random_state=seed).fit(data.X, data.candidates).class_scores(data.X) for seed in (1, 1, 2)
    )
    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)


def test_a_weighted_sample_of_the_other_rows_gives_nearly_the_same_scores(monkeypatch):
    data = synthetic(2000, 5, 6)
    whole = UCL().fit(data.X, data.candidates)
    monkeypatch.setattr(regressions, "_FEWEST_SAMPLED_ROWS", 0)
    sampled = UCL().fit(data.X, data.candidates)
    assert [any("weighted sample" in note for note in model.notes_) for model in (whole, sampled)] == [False, True]
    differences = sampled.class_scores(data.X) - whole.class_scores(data.X)
    assert abs(differences.mean()) < 0.005  # without the weights, every score would be too high
    assert differences.std() < 0.05


def test_the_projection_survives_values_too_large_to_subtract_one_from():
    values = np.array([[1e20, 0, 0], [0.9, 0.8, -1]])
    projected = project_to_candidates(values, np.ones((2, 3), bool))
    assert np.isfinite(projected).all()
    assert_allclose(projected[1], [0.55, 0.45, 0])


@pytest.mark.parametrize(("solver", "stops_early"), [("auto", True), ("exact", False)])
def test_only_a_fit_on_landmarks_stops_once_its_targets_have_settled(monkeypatch, solver, stops_early):
    data, stages = synthetic(400, 6, 4), []
    model = UCL(classifier=SURE(solver=solver, n_rounds=300))
    with working_with(observer=lambda stage, _: stages.append(stage)):
        scores = model.fit(data.X, data.candidates).class_scores(data.X)
    assert (stages.count("retraining") < 300) == stops_early
    monkeypatch.setattr(sure, "_SETTLED", 0)
    assert_allclose(scores, model.fit(data.X, data.candidates).class_scores(data.X), atol=0.01)
