import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import GridSearchCV, KFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler

from ucl import LIFT
from ucl.datasets import load_dataset
from ucl.trials.multilabel import cross_validate_lift, multilabel_metrics


def test_each_side_gets_its_share_of_prototypes():
    data = load_dataset("patches")
    smaller = np.minimum(data.label_sets.sum(axis=0), (~data.label_sets).sum(axis=0))
    assert [len(centres) for centres in LIFT().fit(data.X, data.label_sets).prototypes_] == (
        2 * np.ceil(smaller / 10)
    ).tolist()


def test_labels_that_are_never_always_or_once_present(blobs):
    label_sets = np.column_stack([np.zeros(90), np.ones(90), np.arange(90) == 0, np.arange(90) < 3])
    probabilities = LIFT().fit(blobs[0], label_sets).predict_proba(blobs[0])
    assert (probabilities[:, :2] == [0, 1]).all()
    assert ((probabilities[:, 2:] > 0) & (probabilities[:, 2:] < 1)).all()


def test_works_with_scikit_learn():
    data = load_dataset("patches", overlap=0)
    search = GridSearchCV(
        make_pipeline(MinMaxScaler(), LIFT()), {"lift__ratio": [0.1, 0.3]}, cv=KFold(2, shuffle=True, random_state=0)
    )
    predicted = pickle.loads(pickle.dumps(search.fit(data.X, data.label_sets))).predict(data.X)
    assert np.mean(predicted == data.label_sets) > 0.85
    with pytest.raises(ValueError, match="a column per label"):
        LIFT().fit(data.X, data.label_sets[:, 0])


def test_the_five_metrics_by_hand():
    truth = np.array([[1, 0, 1], [0, 0, 0], [1, 1, 1]], dtype=bool)
    found = multilabel_metrics(truth, np.array([[0.6, 0.9, 0.2], [0.1, 0.1, 0.1], [0.7, 0.8, 0.9]]))
    assert list(found) == pytest.approx([2 / 9, 1, 2 / 3, 1, (1 / 2 + 2 / 3) / 2])


@pytest.mark.slow
def test_emotions(shared):
    records = pd.DataFrame(
        [fold.lift for fold in cross_validate_lift(load_dataset("emotions", download=False), 0.1, 10, 0)]
    )
    assert records["hamming_loss"].mean() <= 0.19
    assert records["average_precision"].mean() >= 0.81
