"""X and y as people have them."""

import warnings
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import sparse
from sklearn.base import clone
from sklearn.exceptions import ConvergenceWarning
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler, normalize

from tests.benchmarks.common import memory_growth
from tests.models.test_common import MODELS
from ucl import (
    AGGD,
    CENDA,
    DELIN,
    IPAL,
    LIFT,
    PLKNN,
    PLLE,
    PLSVM,
    SURE,
    UCL,
    Jury,
    PLNet,
    UCLPlus,
    covering_scorer,
)
from ucl._numerics import inputs
from ucl.datasets import load_dataset, make_partial

NAMES = np.array(["owl", "hawk", "crow"])


def word_counts(n_rows, n_words):
    """Rows of twenty words, half of them from their class's thirty; their candidates; and their classes."""
    rng, y = np.random.default_rng(0), np.arange(n_rows) % 3
    words = np.hstack([30 * y[:, None] + rng.integers(30, size=(n_rows, 10)), rng.integers(n_words, size=(n_rows, 10))])
    places = (np.repeat(np.arange(n_rows, dtype=np.int32), 20), words.ravel().astype(np.int32))
    return normalize(sparse.csr_array((np.ones(words.size), places), (n_rows, n_words))), make_partial(y), y


@pytest.mark.filterwarnings("ignore::PendingDeprecationWarning")
@pytest.mark.parametrize("form", [sparse.csr_matrix, sparse.coo_array, np.matrix])
@pytest.mark.parametrize("model", [*MODELS, LIFT()], ids=repr)
def test_other_matrix_types_give_the_arrays_result(blobs, model, form):
    X, candidates, _ = blobs
    expected = clone(model).fit(X, candidates).predict_proba(X)
    assert_allclose(clone(model).fit(form(X), form(candidates)).predict_proba(form(X)), expected, atol=1e-9)


def test_a_tf_idf_pipeline_learns_from_sets_of_names():
    topics = {"bird": "wing feather nest egg", "fish": "fin gill scale reef", "tree": "leaf bark root twig"}
    rng, labels = np.random.default_rng(0), list(topics) * 20
    texts = [" ".join(rng.choice(topics[label].split(), 3)) + " and so on" for label in labels]
    sets = [{label, str(rng.choice(list(topics)))} for label in labels]
    model = make_pipeline(TfidfVectorizer(), UCL()).fit(texts, sets)
    assert model.predict(["a gill and a fin", "bark"]).tolist() == ["fish", "tree"]
    assert cross_val_score(model, texts, sets, cv=3).min() > 0.9


@pytest.mark.parametrize(
    "model",
    [
        UCL(),
        UCLPlus(),
        UCL(clustering="kmeans", classifier=PLKNN()),
        SURE(),
        PLKNN(),
        PLSVM(max_iter=50),
        IPAL(),
        AGGD(n_rounds=2),
        PLLE(),
        PLNet(n_steps=30),
    ],
    ids=repr,
)
def test_wide_sparse_data_is_never_made_dense(model):
    X, candidates, y = word_counts(900, 100_000)
    with memory_growth() as grown:
        accuracy = model.fit(X[:750], candidates[:750]).score(X[750:], y[750:])
    assert accuracy > 0.95
    assert grown() < 750 * 100_000 * 8 / 2
    assert np.array_equal(model.predict(X[:5].toarray()), model.predict(X[:5]))


def test_the_sparse_path_computes_what_the_dense_one_does(blobs, monkeypatch):
    X, candidates = np.hstack([blobs[0], np.zeros((90, 20))]), blobs[1]
    dense = UCL(solver="exact").fit(X, candidates)
    monkeypatch.setattr(inputs, "SMALL_CELLS", 0)
    model = UCL(solver="exact").fit(sparse.csr_array(X), candidates)
    assert_allclose(model.prototypes_[0].toarray(), dense.prototypes_[0], atol=1e-9)
    assert_allclose(model.class_scores(X), dense.class_scores(X), atol=1e-5)


@pytest.mark.parametrize(
    "model",
    [IPAL(), AGGD(n_rounds=3), PLLE(), PLNet(n_steps=20), PLNet(hidden_units=4, n_steps=20, batch_size=32)],
    ids=repr,
)
def test_the_baselines_score_sparse_rows_as_dense_ones(model, blobs, monkeypatch):
    X = np.hstack([blobs[0], np.random.default_rng(0).random((90, 20)), np.zeros((90, 200))])
    dense = clone(model).fit(X[10:], blobs[1][10:]).class_scores(X[:10])
    monkeypatch.setattr(inputs, "SMALL_CELLS", 0)
    assert_allclose(model.fit(sparse.csr_array(X[10:]), blobs[1][10:]).class_scores(X[:10]), dense, atol=1e-3)


def test_lift_learns_from_sparse_rows():
    X, _, y = word_counts(900, 100_000)
    labels = y[:, None] == np.unique(y)
    assert LIFT().fit(X[:750], labels[:750]).score(X[750:], labels[750:]) > 0.85


@pytest.mark.parametrize("reducer", [DELIN(max_rounds=1), CENDA(n_rounds=2)], ids=repr)
def test_a_reducer_finds_the_same_in_the_span_of_wide_rows(reducer, blobs):
    narrow = clone(reducer).fit(blobs[0], blobs[1]).transform(blobs[0])
    X = np.hstack([blobs[0], np.zeros((90, 30_000))])
    assert_allclose(np.abs(reducer.fit(X, blobs[1]).transform(X)), np.abs(narrow), atol=1e-5)


def test_a_kernel_that_would_not_fit_is_refused_by_its_size(monkeypatch):
    monkeypatch.setattr("psutil.virtual_memory", lambda: SimpleNamespace(available=10**9))
    with pytest.raises(ValueError, match=r"needs 3\.2 GB"):
        AGGD().fit(np.arange(20_000.0)[:, None], np.arange(20_000) % 2)


def test_a_dense_method_refuses_what_would_not_fit_in_memory():
    X, candidates, _ = word_counts(900, 1_000_000)
    with pytest.raises(ValueError, match=r"7 GB.*TruncatedSVD"):
        DELIN().fit(X, candidates)


@pytest.mark.parametrize("collect", [set, frozenset, list, tuple, np.array])
@pytest.mark.parametrize("column", [list, pd.Series])
def test_sets_of_labels(blobs, collect, column):
    X, candidates, y = blobs
    sets = column([collect(NAMES[row].tolist()) for row in candidates])
    model = UCL().fit(X, sets)
    assert model.classes_.tolist() == sorted(NAMES)
    assert model.score(X, NAMES[y]) == np.mean(model.predict(X) == NAMES[y]) > 0.95
    assert model.score(X, sets) > 0.95
    assert model.score(X, [{"dove"}] * 90) == 0


def test_sets_of_numbers_keep_their_numbers_and_a_lone_label_is_a_set():
    model = PLKNN(n_neighbors=1).fit([[0], [1], [9]], [{10}, [10, 30], 30])
    assert model.predict([[0], [9]]).tolist() == [10, 30]


@pytest.mark.parametrize(
    ("y", "words"),
    [
        ([{"a"}, set(), {"b"}], "Row 1 of y has no candidate"),
        (pd.Series([{"a"}, None, {"b"}]), "Row 1 of y has no candidate"),
        ([{"a"}, {1}, {"b"}], "mix kinds"),
        ([[0, 2], [1, 2], [0, 1]], "a set of labels for each row"),
        (pd.Series([[1, 0, 0], [0, 1, 1], [0, 0, 1]]), "Stack such rows"),
    ],
)
def test_unclear_targets_are_refused(y, words):
    with pytest.raises(ValueError, match=words):
        SURE().fit([[0], [1], [9]], y)


@pytest.mark.parametrize("model", [UCL(), make_pipeline(DELIN(), SURE()), LIFT()], ids=repr)
def test_a_data_frame_is_matched_by_its_headings(blobs, model):
    X, _, y = blobs
    frame = pd.DataFrame(np.eye(3, dtype=int)[y], columns=NAMES)
    model.fit(X, frame)
    assert model.score(X, frame[NAMES[::-1]]) == model.score(X, frame) == model.score(X, frame.to_numpy()) > 0.95
    assert model.score(X[y > 0], frame.loc[y > 0, ["crow", "hawk"]]) > 0.95
    with pytest.raises(ValueError, match="same heading in both"):
        model.score(X, frame.rename(columns={"owl": "Owl"}))
    with pytest.warns(UserWarning, match="taken in their order"):
        assert model.score(X, pd.DataFrame(frame.to_numpy())) > 0.95


def test_after_a_data_frame_predict_still_gives_column_numbers(blobs):
    X, candidates, y = blobs
    model = UCL().fit(X, pd.DataFrame(candidates, columns=NAMES))
    assert np.array_equal(model.predict(X), UCL().fit(X, candidates).predict(X))
    assert model.score(X, NAMES[y]) == model.score(X, y) == model.score(X, [{name} for name in NAMES[y]]) > 0.95


def test_a_data_frame_is_matched_to_fitted_names_too(blobs):
    X, _, y = blobs
    assert SURE().fit(X, NAMES[y]).score(X, pd.DataFrame(np.eye(3)[y], columns=NAMES)) == 1


def test_names_are_not_scored_against_numbers(blobs):
    X, candidates, y = blobs
    with pytest.raises(ValueError, match="the model's classes are 0, 1, 2"):
        SURE().fit(X, candidates).score(X, NAMES[y])


@pytest.mark.parametrize("estimator", [UCL, SURE, Jury, PLKNN, PLSVM, IPAL, PLNet])
def test_minus_one_means_unlabelled(estimator):
    iris = load_dataset("iris")
    X, y = StandardScaler().fit_transform(iris.X), np.where(np.arange(150) % 5 < 3, -1, iris.y)
    model = estimator().fit(X, y)
    assert model.classes_.tolist() == [0, 1, 2] and model.score(X, iris.y) > 0.75
    assert np.array_equal(model.predict(X), estimator().fit(X, make_partial(y, r=0)).predict(X))
    assert model.score(X, y) == covering_scorer(model, X, y) == model.score(X[y >= 0], y[y >= 0])


@pytest.mark.parametrize(
    ("labels", "classes"),
    [
        (np.array(["owl", -1, "wren"], dtype=object), ["owl", "wren"]),
        (["owl", -1, "wren"], ["owl", "wren"]),
        ([1.0, -1.0, 2.0], [1, 2]),
        ([{0, 1}, {-1}, {2}], [0, 1, 2]),
        ([1, -1, 1], [-1, 1]),
        ([-2, -1, 2], [-2, -1, 2]),
        ([{-1, 0}, {0, 1}, {1}], [-1, 0, 1]),
    ],
)
def test_minus_one_in_other_forms_of_y(blobs, labels, classes):
    y = np.tile(labels, 30) if isinstance(labels, np.ndarray) else labels * 30
    with warnings.catch_warnings(action="error"):
        model = SURE().fit(blobs[0], y)
        assert model.classes_.tolist() == classes and model.score(blobs[0], y) > 0.9


def test_minus_one_beside_0_and_1_is_unlabelled_and_the_other_reading_is_named(blobs):
    with pytest.warns(UserWarning, match="pass y \\+ 1"):
        assert SURE().fit(blobs[0], blobs[2] - 1).classes_.tolist() == [0, 1]


def test_a_huge_constant_column_hides_nothing(blobs):
    X, candidates, y = blobs
    X = np.column_stack([X * 1e-3, np.full(90, 1e17 / 3)])
    assert UCL().fit(X, candidates).score(X, y) > 0.95


@pytest.mark.parametrize(("model", "factor", "shift"), [(LIFT(), 1e-25, 0), (PLSVM(), 1, 1e9), (PLSVM(), 1e9, 0)])
def test_a_method_that_depends_on_scale_says_that_it_rescaled(blobs, model, factor, shift):
    with pytest.warns(UserWarning, match="rescaled as a whole"):
        model.fit(blobs[0] * factor + shift, blobs[1])


def test_plsvm_says_when_unscaled_features_defeated_it():
    wine = load_dataset("wine")
    with pytest.warns(ConvergenceWarning, match="Standardize"):
        PLSVM().fit(wine.X, make_partial(wine.y))


def test_prototypes_and_features_keep_the_callers_units(blobs):
    X, candidates, _ = blobs
    tiny = 2.0**-500
    usual, rescaled = (UCL().fit(X * factor, candidates) for factor in (1, tiny))
    assert_allclose(rescaled.prototypes_[0] / tiny, usual.prototypes_[0])
    assert_allclose(rescaled.class_features(X * tiny, 0) / tiny, usual.class_features(X, 0), atol=1e-6)


def test_after_a_bare_matrix_a_data_frame_is_taken_in_its_order(blobs):
    X, candidates, _ = blobs
    frame = pd.DataFrame(candidates)[[2, 0, 1]]
    assert SURE().fit(X, frame.to_numpy()).score(X, frame) > 0.95


def test_numbers_that_only_the_headings_account_for_are_headings(blobs):
    X, _, y = blobs
    model = SURE().fit(X, pd.get_dummies(y + 1))
    assert model.score(X, y + 1) == model.score(X, y) == 1


def test_a_timestamp_among_sparse_columns_hides_nothing():
    X, candidates, y = word_counts(300, 30_000)
    X = sparse.hstack([X, np.full((300, 1), 1.7e9)], format="csr")
    assert UCL().fit(X, candidates).score(X, y) > 0.95
