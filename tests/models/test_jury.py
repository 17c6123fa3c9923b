import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from ucl import UCL, Jury
from ucl._numerics.calibration import calibrate
from ucl._numerics.candidates import softmax_within
from ucl._numerics.distances import gaussian_kernel
from ucl._numerics.ridge import ExactRidge
from ucl.datasets import load_dataset, make_partial
from ucl.models.cooccurrence import company_dispersion
from ucl.models.feature_maps import PlainFeatures
from ucl.models.jury import Bench
from ucl.models.regressions import Recipe
from ucl.trials.live import LiveTrial
from ucl.trials.metrics import reliability
from ucl.trials.settings import Settings


def resolved(model, y):
    return np.mean(model.confidence_.argmax(axis=1) == y)


def test_a_rows_scores_are_those_of_a_regression_without_it(blobs):
    X, candidates, _ = blobs
    (bench,) = Bench.one_for_each([Recipe(PlainFeatures(), 0.05, 90, 0)], X, candidates, np.arange(90))
    labels = candidates / 2
    kernel = gaussian_kernel(X, X, bench.regressors(labels)[0].kernel.bandwidth)
    coefficients, bias = ExactRidge(kernel[1:, 1:], 0.05).solve(labels[1:])
    assert np.allclose(bench.scores(labels)[0], kernel[0, 1:] @ coefficients + bias)
    assert not np.allclose(bench.scores(labels, leave_out=False)[0], bench.scores(labels)[0], atol=0.01)


def test_on_lost_it_is_accurate_and_calibrated(lost):
    trial = LiveTrial(lost, Settings(method="jury"))
    folds = [trial.fold(fold) for fold in range(10)]
    is_right = np.concatenate([fold.predicted == lost.y[fold.rows] for fold in folds])
    assert is_right.mean() >= 0.85
    assert reliability(np.concatenate([fold.probability for fold in folds]), is_right).error <= 0.06
    confidence = trial.model.confidence_
    assert reliability(confidence.max(axis=1), confidence.argmax(axis=1) == lost.y).error <= 0.06


@pytest.mark.parametrize(
    ("name", "switch", "gain"),
    [("lost", "leave_out", 0.03), ("msrcv2", "balance", 0.05), ("spirals", "adapt_kernel", 0.1)],
)
def test_each_idea_earns_its_place(shared, name, switch, gain):
    whole = LiveTrial(load_dataset(name), Settings(method="jury", r=2))
    without = whole.with_settings(**{switch: False})
    assert resolved(whole.model, whole.data.y) > resolved(without.model, whole.data.y) + gain


def test_company_is_told_from_chance():
    y = np.arange(2000) % 8
    at_random, in_pairs = make_partial(y, r=2), make_partial(y, epsilon=0.7)
    assert 0.5 < company_dispersion(np.eye(8)[y], at_random) < 2 < 50 < company_dispersion(np.eye(8)[y], in_pairs)


def test_calibration_finds_the_sharpness_that_drew_the_labels():
    rng = np.random.default_rng(0)
    scores = rng.random((4000, 5))
    y = (9 * scores + rng.gumbel(size=scores.shape)).argmax(axis=1)
    assert calibrate(scores, make_partial(y)).sharpness == pytest.approx(9, rel=0.08)


def test_a_softmax_within_nothing_is_zero():
    shares = softmax_within(np.array([[1e4, 0, 0], [1.0, 2, 3]]), np.array([[False, True, True], [False] * 3]))
    assert shares.tolist() == [[0, 0.5, 0.5], [0, 0, 0]]


def test_many_votes_overrule_the_features_and_few_do_not(blobs):
    X, _, y = blobs
    votes = 3 * np.eye(3)[y]
    votes[0], votes[3] = (1, 2, 0), (10, 40, 0)
    model = Jury().fit(X, votes > 0, votes=votes)
    assert model.confidence_[[0, 3]].argmax(axis=1).tolist() == [0, 1]
    sets, table = pd.DataFrame(votes > 0, columns=list("abc")), pd.DataFrame(votes, columns=list("abc"))
    assert np.allclose(Jury().fit(X, sets, votes=table[list("cab")]).confidence_, model.confidence_)
    assert np.allclose(Jury().fit(X, sets, votes=sparse.csr_array(votes)).confidence_, model.confidence_)


@pytest.mark.parametrize(
    ("votes", "words"),
    [(np.ones((90, 2)), "each row and class"), (-np.ones((90, 3)), "negative"), (np.ones(90), "shape")],
)
def test_bad_votes_are_refused(blobs, votes, words):
    with pytest.raises(ValueError, match=words):
        Jury().fit(*blobs[:2], votes=votes)


@pytest.mark.slow
def test_landmarks_agree_with_the_exact_solver_on_any_number_of_threads():
    data = load_dataset("fashion")
    X, candidates = data.X[:2100], make_partial(data.y[:2100], r=2)
    quick, exact = Jury().fit(X, candidates), Jury(solver="exact").fit(X, candidates)
    assert ("landmark" in quick.notes_[0], exact.notes_) == (True, [])
    assert np.mean(quick.predict(data.X[2100:]) == exact.predict(data.X[2100:])) > 0.96
    assert np.array_equal(Jury(n_jobs=1).fit(X, candidates).confidence_, quick.confidence_)


def test_as_ucls_classifier_it_is_calibrated_too(glass):
    model = UCL(classifier=Jury(), solver="exact").fit(glass.X, make_partial(glass.y))
    assert model.classifier_.solver == "exact"
    assert np.allclose(model.predict_proba(glass.X), model.classifier_.predict_proba(glass.X))


def test_a_row_gets_the_same_probabilities_alone_as_among_others(blobs):
    X, candidates, _ = blobs
    model = Jury().fit(X, candidates)
    alone = np.vstack([model.predict_proba(row[None]) for row in X + 0.5])
    np.testing.assert_allclose(alone, model.predict_proba(X + 0.5), rtol=1e-9)


def test_random_features_are_reported_and_give_no_confidence():
    X = np.random.default_rng(0).normal(size=(40, 4))
    for candidates in (np.ones((40, 3)), make_partial(np.arange(40) % 3, r=1)):
        model = Jury().fit(X, candidates)
        assert "no link" in model.notes_[0]
        assert np.allclose(model.confidence_, candidates / candidates.sum(axis=1, keepdims=True), atol=0.03)
        assert model.predict_proba(X).max() < 0.7
