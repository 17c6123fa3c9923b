import io
from dataclasses import replace

import numpy as np
import pytest

from ucl.datasets import load_dataset, make_partial, read_dataset
from ucl.datasets.record import take_rows
from ucl.datasets.template import TEMPLATE
from ucl.review.assessment import assess
from ucl.review.resolution import predict, problem_of
from ucl.review.tables import resolved_table
from ucl.trials.metrics import reliability
from ucl.trials.settings import Settings

METHODS = ("ucl", "ucl-plus", "jury")


def resolved(data, makes_candidates=False, **settings):
    problem = problem_of(data, Settings(**settings), makes_candidates)
    return resolved_table(assess(problem, {}))


@pytest.mark.parametrize("method", METHODS)
def test_the_doubtful_come_first(glass, method):
    table = resolved(glass, makes_candidates=True, method=method)
    is_right = table["label"] == table["given_label"]
    assert table["given_label"].tolist() == np.array(glass.class_names)[glass.y[table["row"] - 1]].tolist()
    assert table["confidence"].is_monotonic_increasing
    assert is_right[:50].mean() + 0.1 < is_right[50:].mean()
    assert all({case.label, case.runner_up} == set(case.candidates.split("|")) for case in table.itertuples())


@pytest.mark.parametrize("method", METHODS)
def test_a_known_label_is_kept(method):
    table = resolved(read_dataset(io.BytesIO(TEMPLATE)), method=method).set_index("name")
    assert table.loc["fifth", ["label", "confidence", "candidates"]].tolist() == ["hawk", 1, "hawk|owl"]
    assert "given_label" not in table


def test_known_labels_teach_the_model(blobs):
    X, _, y = blobs
    data = replace(load_dataset("iris"), X=X, y=None, candidates=np.ones((90, 3), dtype=bool), feature_names=())
    table = resolved(replace(data, y=np.where(np.arange(90) < 6, y, -1))).sort_values("row")
    assert np.mean(table["label"] == np.array(data.class_names)[y]) > 0.95


def test_a_benchmarks_labels_never_reach_the_fit(glass):
    data = replace(glass, candidates=make_partial(glass.y, r=2))
    honest, shuffled = resolved(data), resolved(replace(data, y=data.y[::-1]))
    assert honest["label"].tolist() == shuffled["label"].tolist() != honest["given_label"].tolist()


def test_a_file_with_only_labels_has_only_its_blanks_resolved(glass):
    is_blank = np.arange(214) % 5 == 0
    table = resolved(replace(glass, y=np.where(is_blank, -1, glass.y))).sort_values("row")
    is_right = table["label"].to_numpy() == np.array(glass.class_names)[glass.y]
    assert is_right[~is_blank].all() and is_right[is_blank].mean() > 0.55
    assert (table["confidence"] < 1).tolist() == (is_blank | (table["flagged"] == "yes")).tolist()


def test_drawn_and_large_data_is_resolved_whole():
    problem = problem_of(load_dataset("fashion"), Settings(dataset="fashion", train_size=300), makes_candidates=True)
    assert len(problem.trial.data.X) == len(problem.source.X)


@pytest.mark.parametrize("method", METHODS)
def test_confidence_for_new_rows_is_calibrated_and_their_own(lost, method):
    is_new = lost.folds < 3
    training, errors = take_rows(lost, np.flatnonzero(~is_new)), []
    for seed in range(3):  # on these 337 rows, the clustering's seed alone moves the error from 0.04 to 0.09
        problem = problem_of(training, Settings(method=method, seed=seed), False)
        probabilities = predict(problem, lost.X[is_new]).probabilities
        errors.append(reliability(probabilities.max(axis=1), probabilities.argmax(axis=1) == lost.y[is_new]).error)
    assert np.mean(errors) < 0.07
    assert predict(problem, lost.X[is_new][:2]).probabilities == pytest.approx(probabilities[:2], abs=1e-3)


def with_nine_votes(data):
    rng = np.random.default_rng(0)
    said = np.where(rng.random((9, len(data.y))) < 0.7, data.y, rng.integers(6, size=(9, len(data.y))))
    return (said[..., None] == np.arange(6)).sum(axis=0)


@pytest.mark.parametrize("method", METHODS)
def test_every_method_weighs_the_votes(glass, method):
    votes = with_nine_votes(glass)
    table = resolved(replace(glass, votes=votes, candidates=votes > 0), method=method)
    assert (table["label"] == table["given_label"]).mean() > 0.97


@pytest.mark.parametrize("method", METHODS)
def test_a_blank_cell_in_new_rows_gets_the_training_mean(glass, method):
    problem, rows = problem_of(glass, Settings(method=method), True), glass.X[:2].copy()
    rows[0, 2] = glass.X[:, 2].mean()
    filled = predict(problem, rows).probabilities
    rows[0, 2] = np.nan
    assert predict(problem, rows).probabilities == pytest.approx(filled, abs=1e-4)
