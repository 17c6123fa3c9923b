from collections import Counter
from dataclasses import fields, replace

import numpy as np
import pytest

import ucl
from tests.benchmarks.common import synthetic
from ucl._runtime.cache import StageCache
from ucl._runtime.environment import working_with
from ucl.datasets import load_dataset
from ucl.experiments.results.records import to_table
from ucl.experiments.results.significance import Difference
from ucl.experiments.setup import designs
from ucl.experiments.setup.known_methods import METHODS
from ucl.experiments.setup.methods import usual_tuning
from ucl.experiments.setup.preparation import load_built_in, prepare, usual_settings
from ucl.experiments.setup.settings import Settings
from ucl.experiments.studies import suggestion
from ucl.experiments.studies.tasks import Plan, plan_tasks, run_task
from ucl.experiments.trials.metrics import METRICS, Metrics, disambiguation_accuracy
from ucl.experiments.trials.trial import Trial
from ucl.stages.strategies import STRATEGIES


@pytest.fixture(scope="module")
def zoo():
    return prepare(load_dataset("zoo"), Settings())


@pytest.mark.parametrize("method", METHODS)
def test_no_true_label_reaches_a_fit(zoo, method):
    real, scrambled = (Trial(data, Settings(method=method)).fold(0) for data in (zoo, replace(zoo, y=zoo.y[::-1])))
    assert np.array_equal(real.probability, scrambled.probability)


@pytest.mark.parametrize("method", ["ucl", "ucl-plus"])
def test_the_oracle_alone_sees_true_labels(zoo, method):
    assert Trial(zoo, Settings(method=method, partition="oracle")).fold(0).metrics.purity == 1


@pytest.mark.parametrize("method", ["ucl", "pl-knn", "sure-delin"])
@pytest.mark.slow
def test_no_true_label_or_test_row_reaches_the_tuning(zoo, method):
    settings = Settings(method=method, tuning=usual_tuning(METHODS[method]))
    test = Trial(zoo, settings).folds[0][1]
    offered = zoo.candidates.copy()
    offered[test] = ~offered[test]
    real, other = (Trial(data, settings).fold(0) for data in (zoo, replace(zoo, y=zoo.y[::-1], candidates=offered)))
    assert np.array_equal(real.probability, other.probability)


def test_tuning_picks_the_better_value(zoo):
    tuned, good = (
        Settings(method="pl-knn", tuning=(("n_neighbors", (50, 5)),)),
        Settings(method="pl-knn", arguments=(("n_neighbors", 5),)),
    )
    assert np.array_equal(Trial(zoo, tuned).fold(0).probability, Trial(zoo, good).fold(0).probability)


@pytest.mark.parametrize("name", ["fashion", "spirals"])
def test_draws_train_on_a_few_rows_and_test_on_all_the_others(name):
    trial = Trial(load_built_in(usual_settings(name)), usual_settings(name))
    assert {(len(train), len(test), len({*train, *test})) for train, test in trial.folds} == {(500, 2500, 3000)}
    assert np.array_equal(trial.data.X, trial.pool.X[trial.folds[0][0]])
    assert trial.splits_key == trial.with_settings(rho=0.5, r=2).splits_key != trial.with_settings(seed=1).splits_key


@pytest.mark.parametrize("strategy", ["pn", "candidates", "none", "oracle"])
def test_the_switch_gives_every_strategy_the_papers_number_of_prototypes(glass, strategy):
    papers, free, equalled = (
        Trial(glass, Settings(r=2, partition=name, equal_prototypes=is_equal)).fold(0).metrics.features
        for name, is_equal in (("pun", False), (strategy, False), (strategy, True))
    )
    assert abs(equalled - papers) <= 0.5 < abs(free - papers)


def test_a_held_out_row_affects_no_other(zoo):
    test = Trial(zoo, Settings()).folds[0][1]
    X = zoo.X.copy()
    X[0 if 0 not in test else 1, 3] = np.nan
    changed = X.copy()
    changed[test[0]] = 1000
    first, second = (Trial(replace(zoo, X=case), Settings()).fold(0).probability for case in (X, changed))
    np.testing.assert_allclose(first[1:], second[1:], atol=1e-6)


def test_without_truth_only_the_covering_rate_remains(glass):
    shown, hidden = (Trial(glass, Settings(truth=truth)).fold(0).metrics for truth in (True, False))
    assert np.isnan([hidden.accuracy, hidden.disambiguation, hidden.purity]).all()
    assert hidden.covering == shown.covering


def test_every_metric_has_a_title():
    assert list(METRICS) == [field.name for field in fields(Metrics)]


def test_ties_earn_their_share():
    assert disambiguation_accuracy(np.array([[0.5, 0.5], [0.9, 0.1], [1, 0]]), np.array([0, 0, -1])) == 0.75


def test_a_threshold_takes_the_other_along():
    assert Settings().with_changes(tau_low=0.8).tau_high == 0.8
    assert Settings().with_changes(tau_high=0.1).tau_low == 0.1


def test_large_data_is_subsampled_unless_told_otherwise():
    data = synthetic(7000, 3, 3)
    assert [len(prepare(data, Settings(subsample=case)).X) for case in (True, False)] == [2000, 7000]


def test_a_sweep_shares_the_stages_that_it_leaves_alone(glass):
    cache = StageCache(2**27)
    fits = plan_tasks([Plan(designs.sweep(Settings(n_folds=3), {"alpha": [0, 0.5, 1]}, glass), glass)])
    with working_with(cache=cache):
        list(map(run_task, fits))
        first = Counter(cache.computed)
        list(map(run_task, fits))
    assert (first["fold"], first["propagation"], first["neighbours"]) == (9, 3, 3)
    assert first["clusters"] <= 3 * 6 * 3
    assert cache.computed == first


@pytest.mark.parametrize(
    "change", [{"feature_names": tuple("abcdefghi")}, {"notes": ("private",)}, {"roles": {"salary": "ignore"}}], ids=str
)
def test_uploads_that_differ_only_in_words_do_not_share_a_cache_entry(glass, change):
    with working_with(cache=StageCache(2**26)):
        prepare(glass, Settings(truth=False))
        second = prepare(replace(glass, **change), Settings(truth=False))
    assert {name: getattr(second, name) for name in change} == change


def test_a_class_that_shares_a_name_does_not_share_its_scores(glass, monkeypatch):
    class PLKNN(ucl.PLKNN):
        def _scores(self, X):
            return -super()._scores(X)

    monkeypatch.setitem(METHODS, "contrary", replace(METHODS["pl-knn"], build=lambda *_: PLKNN()))
    with working_with(cache=StageCache(2**26)):
        usual, contrary = (Trial(glass, Settings(method=name)).fold(0).predicted for name in ("pl-knn", "contrary"))
    assert (usual != contrary).all()


def test_a_grid_leaves_out_crossed_thresholds(glass):
    runs = designs.sweep(Settings(), {"tau_high": [0.3, 0.6], "tau_low": [0.3, 0.5]}, glass)
    assert [(run.settings.tau_high, run.settings.tau_low) for run in runs] == [(0.3, 0.3), (0.6, 0.3), (0.6, 0.5)]


def test_the_papers_setup_gives_unit_rows_to_ucl_alone():
    for papers_setup, expected in ((True, ["unit", "standardize"]), (False, ["auto", "auto"])):
        assert [
            run.settings.preprocessing for run in designs.comparison(Settings(), ["ucl", "sure"], papers_setup)
        ] == expected


def test_a_failed_fit_does_not_lose_the_others(zoo):
    fits = to_table(
        run_task(task)
        for task in plan_tasks([Plan(designs.ablation(Settings(n_folds=2), STRATEGIES.values()), replace(zoo, y=None))])
    )
    failed = fits["error"] != ""
    assert set(fits.loc[failed, "partition"]) == {"oracle"}
    assert fits.loc[~failed, "covering"].count() == 2 * len(STRATEGIES)


def test_the_search_is_bounded_and_blind_to_true_labels(zoo):
    with working_with(cache=StageCache(2**27)):
        seeing, blind = (list(suggestion.search(data, Settings())) for data in (zoo, replace(zoo, y=None)))
    assert seeing == blind
    assert len(seeing) == suggestion.SEARCH_STEPS


def test_only_a_gain_above_its_noise_is_suggested():
    defaults, noisy, steady = (
        suggestion.ScoredChanges(*case)
        for case in (
            ({}, 0.5, Difference(0), False),
            ({"rho": 0.1}, 0.6, Difference(0.1), False),
            ({"beta": 0.7}, 0.55, Difference(0.05), True),
        )
    )
    assert suggestion.best([defaults, noisy]) is defaults
    assert suggestion.best([defaults, noisy, steady]) is steady


def test_the_nested_check_searches_the_training_rows_only(zoo, monkeypatch):
    searched = []
    monkeypatch.setattr(
        suggestion,
        "search",
        lambda data, _: searched.append(len(data.X)) or [suggestion.ScoredChanges({}, 0, Difference(0), False)],
    )
    trial = Trial(zoo, Settings(n_folds=2))
    defaults, suggested, hindsight = suggestion.nested_summary(list(suggestion.nested_check(trial)), trial)
    assert searched == [50, 51]
    assert defaults.gain.mean == suggested.gain.mean == 0 <= hindsight.gain.mean
