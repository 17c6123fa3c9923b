import sys
from dataclasses import dataclass, replace
from importlib import import_module

import numpy as np
import pandas as pd
import pytest
from sklearn.base import BaseEstimator
from sklearn.cluster import KMeans
from sklearn.ensemble import RandomForestClassifier
from sklearn.exceptions import FitFailedWarning
from sklearn.linear_model import LogisticRegression, Ridge, RidgeClassifier
from sklearn.multiclass import OneVsRestClassifier
from sklearn.pipeline import make_pipeline

from ucl import CENDA, PLKNN, SURE, UCL
from ucl.datasets import Dataset
from ucl.experiments import compare


@pytest.fixture
def mine(folder):
    sys.path.insert(0, str(folder))
    return import_module("mine")


@pytest.fixture
def birds(blobs):
    X, candidates, y = blobs
    return Dataset(name="birds", X=X.copy(), candidates=candidates.copy(), y=y, class_names=("owl", "hawk", "crow"))


def means(table):
    return table.groupby("method")["accuracy"].mean()


def constant(label):
    class Guess(BaseEstimator):
        def fit(self, X, y):
            return self

        def predict(self, X):
            return np.full(len(X), label)

    return Guess()


def test_her_rule_and_estimator_give_the_same_table_in_one_process_or_two(mine, birds):
    methods = {"means": mine.PLKNN({"shrink": 2}), "rule": UCL(partition=mine.top_only), "UCL": UCL()}
    table = compare(methods, ["iris", birds], seeds=2, folds=3)
    assert list(table.columns[:6]) == ["dataset", "method", "seed", "fold", "accuracy", "covering"]
    assert table.shape == (3 * 2 * 2 * 3, 36)
    assert not table.duplicated(["dataset", "method", "seed", "fold"]).any()
    assert (means(table) > 0.8).all()
    assert table.query("method == 'rule'")["uncertain"].eq(0).all()
    in_two = compare(methods, ["iris", birds], seeds=2, folds=3, n_jobs=2)
    pd.testing.assert_frame_equal(table.drop(columns="seconds"), in_two.drop(columns="seconds"))
    assert not hasattr(methods["means"], "means_")
    assert birds.X.flags.writeable


def test_an_estimator_scores_what_its_built_in_name_does_at_every_seed():
    table = compare({"object": UCL(), "name": "ucl", "fixed": UCL(random_state=9)}, "glass", seeds=[3], folds=4)
    scores = {name: part["accuracy"].tolist() for name, part in table.groupby("method")}
    assert scores["object"] == scores["name"] != scores["fixed"]


def test_scikit_learns_multi_label_estimators_and_pipelines_work(birds):
    methods = {
        "regressor": Ridge(),
        "classifier": RidgeClassifier(),
        "one against the rest": OneVsRestClassifier(LogisticRegression(class_weight={0: 1, 1: 2})),
        "forest": RandomForestClassifier(20, min_samples_leaf=8),
        "pipeline": make_pipeline(CENDA(n_rounds=3), SURE()),
    }
    assert (means(compare(methods, birds, folds=3)) > 0.8).all()


@pytest.mark.parametrize("n_jobs", [None, 2])
def test_classes_of_one_name_are_never_confused(glass, n_jobs):
    together = means(compare({"first": constant(0), "second": constant(1)}, glass, folds=2, n_jobs=n_jobs))
    later = means(compare({"first": constant(2)}, glass, folds=2, n_jobs=n_jobs))
    assert [*together, *later] == pytest.approx(np.bincount(glass.y)[:3] / len(glass.y))


def test_datasets_of_one_name_stay_apart(birds):
    table = compare({"knn": PLKNN()}, [birds, replace(birds, y=(birds.y + 1) % 3), birds], folds=2)
    assert table.groupby("dataset")["accuracy"].mean().round().to_dict() == {"birds": 1, "birds (2)": 0}


def test_a_dataset_made_of_data_frames(birds):
    frame = pd.DataFrame(birds.candidates.astype(int), columns=birds.class_names)
    data = replace(birds, X=pd.DataFrame(birds.X), candidates=frame[["crow", "owl", "hawk"]], y=birds.y.tolist())
    assert means(compare({"SURE": SURE()}, data, folds=2)).item() > 0.9


def test_a_failing_estimator_loses_no_other(birds):
    with pytest.warns(FitFailedWarning, match=r"wild failed on 2 fold.*predicted 7.*from 0 to 2"):
        table = compare({"wild": constant(7), "knn": PLKNN()}, birds, folds=2)
    assert table["accuracy"].isna().tolist() == [True, False] * 2
    with pytest.raises(ValueError, match="Every fit failed"):
        compare({"wild": constant(7)}, birds, folds=2)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ({"methods": [UCL()]}, "must be a dict"),
        ({"methods": {"rule": len}}, r"UCL\(partition=rule\)"),
        ({"methods": {"svm": "svm"}}, "No method is called"),
        ({"datasets": [np.ones((3, 2))]}, "Wrap arrays"),
        ({"datasets": []}, "at least one dataset"),
        ({"datasets": Dataset(name="d", X=np.ones((2, 2)), y=["a", "b"], class_names=("a", "b"))}, "Encode names"),
        ({"seeds": 0}, "seeds must be"),
        ({"folds": 1}, "at least 2"),
        ({"preprocessing": "minmax"}, "one of 'auto'"),
        ({"epsilon": 0.5, "r": 2}, "by their own rule"),
    ],
)
def test_errors_name_the_cause(arguments, words):
    with pytest.raises(ValueError, match=words):
        compare(**{"methods": {"UCL": UCL()}, "datasets": "iris"} | arguments)


@dataclass(frozen=True)
class Dice:
    random_state: int | None = None

    def fit(self, X, y):
        return self

    def predict(self, X):
        return KMeans(3, n_init=1).fit_predict(X)


def test_an_estimator_that_ignores_its_seed_still_repeats():
    first, second = (compare({"dice": Dice()}, "iris")["accuracy"].tolist() for _ in range(2))
    assert first == second
