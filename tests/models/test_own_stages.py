from functools import partial

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.base import clone
from sklearn.cluster import DBSCAN, AgglomerativeClustering, KMeans
from sklearn.mixture import GaussianMixture

from ucl import SURE, UCL, Jury, UCLPlus
from ucl._formats.names import name_of_value
from ucl._numerics.distances import gaussian_kernel, mean_distance
from ucl.datasets import load_dataset, make_partial
from ucl.stages import Region, neighbour_graph, partition, propagate


def lead(confidence, candidates, margin=0.2):
    return np.where(confidence >= confidence.max(axis=1, keepdims=True) - margin, Region.POSITIVE, Region.NEGATIVE)


@pytest.mark.parametrize("estimator", [UCL, UCLPlus])
def test_propagation_as_a_disambiguator_is_ucl_itself(blobs, estimator):
    X, candidates, _ = blobs
    own = estimator(disambiguator=lambda X, candidates: propagate(neighbour_graph(X), candidates)).fit(X, candidates)
    np.testing.assert_allclose(own.class_scores(X), estimator().fit(X, candidates).class_scores(X), atol=1e-9)


def test_an_estimator_can_disambiguate_and_is_left_unfitted(blobs):
    X, candidates, _ = blobs
    model = UCL(disambiguator=(jury := Jury())).fit(X, candidates)
    np.testing.assert_allclose(model.confidence_, Jury().fit(X, candidates).confidence_)
    assert not hasattr(jury, "confidence_")


def test_a_disambiguators_rows_are_rescaled_over_their_candidates(blobs):
    X, candidates, _ = blobs
    for weight in (0, 7):
        model = UCL(disambiguator=lambda X, offered, weight=weight: np.full(offered.shape, weight)).fit(X, candidates)
        assert np.array_equal(model.confidence_, candidates / 2)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ({"disambiguator": lambda X, candidates: None}, "gave None"),
        ({"disambiguator": lambda X, candidates: X}, r"shape \(90, 3\)"),
        ({"disambiguator": lambda X, candidates: -1.0 * candidates}, "negative or not finite"),
        ({"disambiguator": KMeans()}, "has no confidence_"),
        ({"disambiguator": "jury"}, "a function f"),
        ({"clustering": KMeans}, "an instance"),
        ({"classifier": SURE(ridge="best")}, "'auto' or a number"),
    ],
)
def test_errors_name_the_stage(blobs, arguments, words):
    with pytest.raises(ValueError, match=words):
        UCL(**arguments).fit(*blobs[:2])


@pytest.mark.parametrize("clusterer", [AgglomerativeClustering(), KMeans(n_init=1), GaussianMixture(reg_covar=0.1)])
def test_a_clusterer_makes_as_many_prototypes_as_rho_asks_for_and_repeats(blobs, clusterer):
    X, candidates, y = blobs
    first, second = (UCL(clustering=clusterer).fit(X, candidates) for _ in range(2))
    assert list(map(len, first.prototypes_)) == list(map(len, UCL(clustering="kmeans").fit(X, candidates).prototypes_))
    assert np.array_equal(first.class_scores(X), second.class_scores(X)) and first.score(X, y) > 0.95


@pytest.mark.parametrize(("eps", "words"), [(2, "its own number"), (1e-6, "noise")])
def test_a_clusterer_without_a_number_of_clusters_says_so(blobs, eps, words):
    model = UCL(clustering=DBSCAN(eps)).fit(*blobs[:2])
    assert words in " ".join(model.notes_) and model.score(blobs[0], blobs[2]) > 0.9


def test_a_rule_gets_a_copy_of_the_rows(blobs):
    X, candidates, _ = blobs

    def by_sign(confidence, candidates, X):
        signs, X[:] = X[:, :3] > 3, 0
        return np.where(signs, Region.POSITIVE, Region.NEGATIVE)

    model = UCL(partition=by_sign).fit(X, candidates)
    assert np.array_equal(model.regions_ == Region.POSITIVE, X[:, :3] > 3) and X.any()
    with pytest.raises(ValueError, match="needs the rows"):
        partition(model.confidence_, candidates, by_sign)


def test_set_params_reaches_a_rules_own_parameters(blobs):
    wide = clone(UCL(partition=lead).set_params(partition__margin=1)).fit(*blobs[:2])
    assert (wide.regions_ == Region.POSITIVE).all()
    with pytest.raises(ValueError, match="Its own are: margin"):
        UCL(partition=lead).set_params(partition__width=1)
    assert name_of_value(partial(lead, margin=0.3)) == "lead(margin=0.3)"


def test_a_frame_with_a_column_of_text_is_refused_by_that_columns_name(blobs):
    frame = pd.DataFrame(blobs[0], columns=list("abcd")).assign(species="owl")
    with pytest.raises(ValueError, match="its column 'species'"):
        UCL().fit(frame, blobs[1])


@pytest.mark.parametrize("ridge", [0.01, 1])
def test_the_effective_parameters_are_the_trace_of_the_hat_matrix(blobs, ridge):
    X, candidates, _ = blobs

    def trace(features):
        centring = np.eye(len(X)) - 1 / len(X)
        values = np.linalg.eigvalsh(centring @ gaussian_kernel(features, features, mean_distance(features)) @ centring)
        return 1 + (values / (values + ridge)).sum()

    assert SURE(ridge=ridge).fit(X, candidates).effective_parameters_ == pytest.approx(trace(X))
    model = UCL(classifier=SURE(ridge=ridge)).fit(X, candidates)
    traces = [trace(model.class_features(X, label)) for label in range(3)]
    assert model.classifier_.effective_parameters_ == pytest.approx(np.mean(traces))


def test_landmarks_give_about_the_same_effective_parameters():
    data = load_dataset("fashion")
    X, candidates = data.X[:400], make_partial(data.y[:400], r=4)
    quick, exact = (UCL(solver=name).fit(X, candidates).classifier_.effective_parameters_ for name in ("auto", "exact"))
    assert quick == pytest.approx(exact, rel=0.1)


@pytest.mark.parametrize("make", [lambda sure: sure, lambda sure: UCL(classifier=sure)], ids=["alone", "under UCL"])
@pytest.mark.parametrize(("name", "r", "noise"), [("fashion", 4, 0), ("fashion", 4, 0.2), ("spirals", 1, 0)])
def test_an_automatic_ridge_comes_near_the_best_fixed_one(make, name, r, noise):
    data = load_dataset(name, **({"n_samples": 3000} if name == "spirals" else {}))
    candidates = make_partial(data.y, r=r, noise=noise, random_state=5)
    draws = np.random.default_rng(5).permutation(3000).reshape(6, 500)

    def accuracy(ridge):
        models = (make(SURE(ridge=ridge)).fit(data.X[rows], candidates[rows]) for rows in draws[:4])
        return np.mean([model.score(data.X[draws[4:].ravel()], data.y[draws[4:].ravel()]) for model in models])

    assert accuracy("auto") > max(map(accuracy, (0.003, 0.05, 0.2, 0.8))) - 0.02


@pytest.mark.parametrize("n_rows", [3, 9, 90])
def test_an_automatic_fit_is_the_fit_at_its_ridge(blobs, n_rows):
    X, candidates = blobs[0][:n_rows], blobs[1][:n_rows]
    automatic = SURE(ridge="auto").fit(sparse.csr_array(X), candidates)
    assert automatic.ridge == "auto"
    assert np.array_equal(automatic.class_scores(X), SURE(ridge=automatic.ridge_).fit(X, candidates).class_scores(X))
    assert UCLPlus(classifier=SURE(ridge="auto")).fit(X, candidates).classifier_.ridge_ > 0
