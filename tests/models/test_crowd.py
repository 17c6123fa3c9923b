import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import cross_validate

from tests.benchmarks.crowds import right_rates
from ucl import Jury
from ucl._numerics.answers import Answers

Y = np.arange(90) % 3
NO_FEATURES = np.empty((90, 0))


def answers_of(rates, seed=0):
    """Each annotator knows the class at her rate, and otherwise guesses."""
    rng = np.random.default_rng(seed)
    shape = (90, len(rates))
    return np.where(rng.random(shape) < rates, Y[:, None], rng.integers(3, size=shape))


def voted(table):
    return Answers.from_table(table).counts(3) > 0


def accuracy(model):
    return np.mean(model.confidence_.argmax(axis=1) == Y)


def test_two_good_annotators_outweigh_five_who_guess():
    table = answers_of([0.95, 0.95, 0, 0, 0, 0, 0])
    weighed = Jury().fit(NO_FEATURES, voted(table), answers=table)
    counted = Jury().fit(NO_FEATURES, voted(table), votes=Answers.from_table(table).counts(3))
    assert accuracy(weighed) > 0.92 > 0.8 > accuracy(counted)
    with pytest.raises(ValueError, match="votes alone"):
        weighed.predict(NO_FEATURES)


def test_useless_features_cost_nothing_and_good_ones_help(blobs):
    table = answers_of([0.6, 0.5, 0.3])
    noise = np.random.default_rng(1).normal(size=(90, 5))
    alone, on_noise, on_blobs = (Jury().fit(X, voted(table), answers=table) for X in (NO_FEATURES, noise, blobs[0]))
    assert accuracy(on_noise) == pytest.approx(accuracy(alone), abs=0.03)
    assert accuracy(on_blobs) > accuracy(alone) + 0.1


def test_known_labels_show_which_of_two_annotators_to_believe():
    table = answers_of([1, 0])
    candidates = np.where(np.arange(90)[:, None] < 20, np.eye(3)[Y], voted(table))
    assert accuracy(Jury().fit(NO_FEATURES, candidates, answers=table)) == 1


def test_a_table_a_frame_and_the_record_say_the_same():
    table = np.where(np.random.default_rng(2).random((90, 4)) < [1, 1, 0.5, 0.5], answers_of([0.8] * 4), -1)
    forms = (table, pd.DataFrame(table).replace(-1, np.nan), Answers.from_table(table))
    first, *others = (Jury().fit(NO_FEATURES, voted(table), answers=form).confidence_ for form in forms)
    assert all(np.array_equal(first, other) for other in others)
    rows = np.array([7, 3, 3, 80])
    assert np.array_equal(forms[2][rows].counts(3), Answers.from_table(table[rows]).counts(3))


def test_answers_follow_their_rows_into_folds(blobs):
    table = answers_of([0.8] * 3)
    scores = cross_validate(Jury(), blobs[0], voted(table), params={"answers": Answers.from_table(table)}, cv=2)
    assert scores["test_score"].min() > 0.9


@pytest.mark.parametrize(
    ("table", "words"),
    [(Y, "shape"), (np.zeros((5, 2)), "5 rows"), (np.full((90, 2), 3), "class 3"), ([["owl"]] * 90, "class numbers")],
)
def test_bad_answers_are_refused(table, words):
    with pytest.raises(ValueError, match=words):
        Jury().fit(NO_FEATURES, np.ones((90, 3)), answers=table)


def test_real_crowds_are_never_far_behind_the_majority_or_dawid_and_skene(shared):
    rates = pd.DataFrame({path.stem: right_rates(path) for path in (shared / "crowds").glob("*.npz")}).T
    assert len(rates) >= 8 and rates["Jury"].mean() >= 0.87
    assert (rates.max(axis=1) - rates["Jury"]).max() <= 0.03
