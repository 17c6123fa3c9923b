import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy.spatial.distance import cdist
from sklearn.base import clone
from sklearn.linear_model import Ridge
from sklearn.model_selection import GridSearchCV, KFold, cross_val_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from ucl import SURE, UCL, UCLPlus, covering_scorer

FOLDS = KFold(3, shuffle=True, random_state=0)


def test_class_features_are_the_weighted_distances_to_a_classs_prototypes(blobs):
    X, candidates, _ = blobs
    frame = pd.DataFrame(candidates, columns=["owl", "hawk", "crow"])
    model = UCL(beta=0.5, tau_high=0.7, alpha=0.25).fit(X, frame)
    weights = model.class_features(X + 1, 1) / cdist(X + 1, model.prototypes_[1])
    assert set(weights.round(6).flat) == {1, 0.25}
    assert_allclose(model.class_features(X, "hawk"), model.class_features(X, 1))
    with pytest.raises(ValueError, match="no class 'dove'"):
        model.class_features(X, "dove")


@pytest.mark.parametrize("estimator", [UCL, UCLPlus])
def test_the_default_classifiers_parameters_can_be_set(estimator):
    model = estimator(random_state=4).set_params(classifier__ridge=0.5)
    assert clone(model).classifier.get_params() == SURE(ridge=0.5, random_state=4).get_params()
    assert estimator().set_params(rho=0.3).classifier is None


def test_the_inner_classifier_can_be_asked_by_itself(blobs):
    X, _, y = blobs
    model = UCL().fit(X, y + 5)
    assert np.array_equal(model.classifier_.predict(X), model.predict(X))


def test_a_grid_search_scores_candidates(blobs):
    X, candidates, _ = blobs
    grid = {"ucl__classifier__ridge": [0.05, 1e9]}
    search = GridSearchCV(make_pipeline(StandardScaler(), UCL()), grid, scoring=covering_scorer, cv=FOLDS)
    good, bad = search.fit(X, candidates).cv_results_["mean_test_score"]
    assert good > 0.95 > 0.8 > bad


@pytest.mark.parametrize("model", [Ridge(), KNeighborsClassifier()], ids=repr)
def test_the_scorer_takes_estimators_from_elsewhere(blobs, model):
    X, candidates, _ = blobs
    assert cross_val_score(model, X, candidates, scoring=covering_scorer, cv=FOLDS).min() > 0.9


def test_on_ordinary_labels_the_scorer_is_accuracy(glass):
    scores = [
        cross_val_score(KNeighborsClassifier(), glass.X, glass.y + 3, scoring=how) for how in (covering_scorer, None)
    ]
    assert_allclose(*scores)


def test_the_scorer_sees_through_a_search_and_matches_names(blobs):
    X, candidates, y = blobs
    frame = pd.DataFrame(candidates, columns=["owl", "hawk", "crow"])
    search = GridSearchCV(UCL(), {"rho": [0.2]}, scoring=covering_scorer, cv=FOLDS).fit(X, frame)
    assert covering_scorer(search, X, frame[["crow", "owl", "hawk"]]) > 0.95
    assert covering_scorer(search, X, frame.columns[y].to_numpy()) > 0.95


def test_the_scorer_gives_a_regressors_accuracy_on_true_labels(blobs):
    X, candidates, y = blobs
    model = Ridge().fit(X, candidates)
    assert covering_scorer(model, X, y) == np.mean(model.predict(X).argmax(axis=1) == y) > 0.9
