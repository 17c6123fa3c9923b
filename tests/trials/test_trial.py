from dataclasses import fields, replace

import numpy as np
import pytest

import ucl
from tests.benchmarks.common import synthetic
from ucl._runtime.environment import StageCache, working_with
from ucl.datasets import load_dataset
from ucl.trials.live import LiveTrial
from ucl.trials.methods import METHODS
from ucl.trials.metrics import METRICS, Metrics, disambiguation_accuracy
from ucl.trials.preparation import load_built_in, prepare, usual_settings
from ucl.trials.settings import Settings
from ucl.trials.specs import DataSpec, ModelSpec, Splits, build
from ucl.trials.trial import Trial
from ucl.trials.tuning import tuned


@pytest.fixture(scope="module")
def zoo():
    return prepare(load_dataset("zoo"), DataSpec(), 0)


def trial_of(data, model):
    return Trial(data, DataSpec(), model, Splits(), 0)


@pytest.mark.parametrize("method", METHODS)
def test_no_true_label_reaches_a_fit(zoo, method):
    real, scrambled = (LiveTrial(data, Settings(method=method)).fold(0) for data in (zoo, replace(zoo, y=zoo.y[::-1])))
    assert np.array_equal(real.probability, scrambled.probability)


@pytest.mark.parametrize("method", ["ucl", "ucl-plus"])
def test_the_oracle_alone_sees_true_labels(zoo, method):
    assert LiveTrial(zoo, Settings(method=method, partition="oracle")).fold(0).metrics.purity == 1


@pytest.mark.parametrize("method", ["ucl", "pl-knn", "sure-delin"])
@pytest.mark.slow
def test_no_true_label_or_test_row_reaches_the_tuning(zoo, method):
    model = tuned(ModelSpec.of(method))
    test = trial_of(zoo, model).folds[0][1]
    offered = zoo.candidates.copy()
    offered[test] = ~offered[test]
    real, other = (trial_of(data, model).fold(0) for data in (zoo, replace(zoo, y=zoo.y[::-1], candidates=offered)))
    assert np.array_equal(real.probability, other.probability)


@pytest.mark.parametrize("name", ["fashion", "spirals"])
def test_draws_train_on_a_few_rows_and_test_on_all_the_others(name):
    trial = LiveTrial(load_built_in(usual_settings(name), 0), usual_settings(name))
    assert {(len(train), len(test), len({*train, *test})) for train, test in trial.folds} == {(500, 2500, 3000)}
    assert np.array_equal(trial.data.X, trial.pool.X[trial.folds[0][0]])
    assert trial.splits_key == trial.with_settings(rho=0.5, r=2).splits_key != trial.with_settings(seed=1).splits_key


@pytest.mark.parametrize("strategy", ["pn", "candidates", "none", "oracle"])
def test_the_switch_gives_every_strategy_the_papers_number_of_prototypes(glass, strategy):
    papers, free, equalled = (
        LiveTrial(glass, Settings(r=2, partition=name, equal_prototypes=is_equal)).fold(0).metrics.features
        for name, is_equal in (("pun", False), (strategy, False), (strategy, True))
    )
    assert abs(equalled - papers) <= 0.5 < abs(free - papers)


def test_a_held_out_row_affects_no_other(zoo):
    test = LiveTrial(zoo, Settings()).folds[0][1]
    X = zoo.X.copy()
    X[0 if 0 not in test else 1, 3] = np.nan
    changed = X.copy()
    changed[test[0]] = 1000
    first, second = (LiveTrial(replace(zoo, X=case), Settings()).fold(0).probability for case in (X, changed))
    np.testing.assert_allclose(first[1:], second[1:], atol=1e-6)


def test_without_truth_only_the_covering_rate_remains(glass):
    shown, hidden = (LiveTrial(glass, Settings(truth=truth)).fold(0).metrics for truth in (True, False))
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
    assert [len(prepare(data, DataSpec(subsample=case), 0).X) for case in (True, False)] == [2000, 7000]


@pytest.mark.parametrize(
    "change", [{"feature_names": tuple("abcdefghi")}, {"notes": ("private",)}, {"roles": {"salary": "ignore"}}], ids=str
)
def test_uploads_that_differ_only_in_words_do_not_share_a_cache_entry(glass, change):
    with working_with(cache=StageCache(2**26)):
        prepare(glass, DataSpec(truth=False), 0)
        second = prepare(replace(glass, **change), DataSpec(truth=False), 0)
    assert {name: getattr(second, name) for name in change} == change


def test_tuning_picks_the_better_value_and_says_so(zoo):
    searching, good = (
        replace(ModelSpec.of("pl-knn"), tuning=(("n_neighbors", (50, 5)),)),
        ModelSpec.of("pl-knn", n_neighbors=5),
    )
    picked = trial_of(zoo, searching).fold(0)
    assert np.array_equal(picked.probability, trial_of(zoo, good).fold(0).probability)
    assert picked.chosen == (("n_neighbors", 5),)


def test_a_class_that_shares_a_name_does_not_share_its_scores(glass):
    class PLKNN(ucl.PLKNN):
        def _scores(self, X):
            return -super()._scores(X)

    with working_with(cache=StageCache(2**26)):
        usual, contrary = (trial_of(glass, ModelSpec.of(each)).fold(0).predicted for each in (ucl.PLKNN(), PLKNN()))
    assert (usual != contrary).all()


@pytest.mark.parametrize("name", METHODS)
def test_a_method_passed_as_an_estimator_is_the_method_of_that_name(name):
    model = ModelSpec.of(name)
    assert ModelSpec.of(build(model, 20, 0)).method == model.method and model == Settings(method=name).model


def test_the_sliders_and_an_estimator_give_one_model():
    estimator = ucl.UCL(rho=0.02, partition="pn", classifier=ucl.Jury(ridge=0.2, balance=False))
    settings = Settings(rho=0.02, partition="pn", classifier="jury", ridge=0.2, balance=False)
    assert ModelSpec.of(estimator) == settings.model
    assert dict(settings.model.parameters) == {
        "rho": 0.02,
        "partition": "pn",
        "classifier__ridge": 0.2,
        "classifier__balance": False,
    }
