import itertools
from dataclasses import replace

import numpy as np
import pytest

from ucl import PLKNN, UCL
from ucl.datasets import load_dataset
from ucl.experiments import ablate, compare, summarize, sweep
from ucl.experiments.setup import designs
from ucl.experiments.setup.known_methods import FAMILIES, METHODS
from ucl.experiments.setup.methods import name_of
from ucl.experiments.setup.preparation import load_built_in, usual_settings, with_dataset
from ucl.experiments.setup.settings import Settings
from ucl.experiments.studies.cross_validation import plan_fits, seconds_for, seconds_to_a_verdict, usual_repeats
from ucl.experiments.studies.lead_grid import comparable_kinds, condition_axes, grid_cells
from ucl.experiments.studies.tasks import Plan
from ucl.stages.strategies import PAPERS_STRATEGY


def test_one_curve_is_one_experiment(glass):
    by_r = designs.sweep(Settings(epsilon=0.95), {"r": [1, 2, 3]}, glass)
    assert [(run.settings.r, run.settings.epsilon) for run in by_r] == [(1, None), (2, None), (3, None)]
    by_epsilon = designs.sweep(Settings(r=3, look_alike=True), {"epsilon": [0.1, 0.9]}, glass)
    assert {(run.settings.r, run.settings.look_alike) for run in by_epsilon} == {(1, False)}


def test_every_cell_of_a_lead_grid_differs_only_in_its_two_conditions():
    settings = usual_settings("blobs").with_changes(r=3)
    offered = condition_axes(settings, load_built_in(settings))
    assert set(offered) == {"r", "kind", "noise", "p", "train_size", "overlap"}
    for pair in itertools.combinations(offered.values(), 2):
        cells = list(grid_cells(comparable_kinds(settings, pair), pair).values())
        names = {axis.name for axis in pair}
        varying = {name for name in vars(settings) if len({getattr(cell, name) for cell in cells}) > 1}
        assert varying == (names - {"kind"} | {"epsilon", "look_alike"} if "kind" in names else names)
        assert len(set(cells)) == len(cells)


def test_folds_are_repeated_under_new_seeds_and_given_folds_are_not(glass):
    runs = designs.sweep(Settings(n_folds=2, seed=5), {"alpha": [0, 1]}, glass)
    shuffled, given = [Plan(runs, glass)], [Plan(runs, replace(glass, folds=np.arange(214) % 2))]
    assert (usual_repeats(shuffled, 30), usual_repeats(shuffled, 0), usual_repeats(given, 30)) == (3, 1, 1)
    steps = plan_fits(shuffled, 2)
    assert [(step.task.run.settings.seed, step.fold) for step in steps[::2]] == [(5, 0), (5, 1), (6, 0), (6, 1)]
    assert len(plan_fits(given, 2)) == 4


def test_a_costly_study_runs_all_its_draws_and_is_worth_reading_after_five():
    fashion = load_dataset("fashion")
    plans = [Plan(designs.sweep(usual_settings("fashion"), {"alpha": [0, 1]}, fashion), fashion)]
    assert len(plan_fits(plans, usual_repeats(plans, 0))) == 2 * 10
    assert seconds_to_a_verdict(plans) == seconds_for(plans[0]) / 2


def test_changing_dataset_keeps_what_the_visitor_chose_and_not_what_the_data_did():
    start = usual_settings("fashion")
    assert with_dataset(start, "glass") == Settings()
    assert with_dataset(Settings(), "fashion") == start
    moved = with_dataset(start.with_changes(r=2, train_size=100, rho=0.5), "moons")
    assert (moved.r, moved.train_size, moved.rho) == (2, 100, 0.5)


def test_the_default_ablation_separates_strategies():
    table = summarize(ablate("fashion", ["pn", "u-dropped", "candidates", "oracle"], folds=10)).table[1:]
    assert table["interval"].max() < 0.02
    assert table["finding"].tolist()[-2:] == ["higher", "higher"]
    assert np.sign(table["change"]).tolist() == [-1, -1, -1, 1, 1]


def test_a_sweep_of_an_estimator_matches_comparing_its_values():
    swept = sweep(PLKNN(), {"n_neighbors": [1, 30], "noise": [0.2]}, "wine", folds=3, seeds=[4])
    compared = compare({"30": PLKNN(n_neighbors=30)}, "wine", folds=3, seeds=[4], noise=0.2)
    assert swept.query("n_neighbors == 30")["accuracy"].tolist() == compared["accuracy"].tolist()
    assert summarize(swept, by="n_neighbors", reference=30).table["change"].notna().tolist() == [True, False]


def test_any_method_can_be_tuned():
    methods = {"knn": PLKNN(n_neighbors=60), "UCL": UCL()}
    plain, tuned = (
        compare(methods, "zoo", folds=2, tune=tune).groupby("method")["accuracy"].mean() for tune in (False, True)
    )
    assert tuned["knn"] > plain["knn"] + 0.1


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: sweep("ucl", {"r": [1, 2]}, "blobs", epsilon=0.9), "can't go with r"),
        (lambda: sweep("ucl", {"r": [1, 9]}, "iris"), "must stay below"),
        (lambda: sweep("sure", {"nothing": [1]}, "iris", folds=2), "nothing"),
        (lambda: ablate("iris", ["np"]), "must be one of"),
        (lambda: ablate("iris", method="sure"), "one that partitions"),
        (lambda: summarize(compare({"a": "sure"}, "iris", folds=2), "b"), "was not run"),
    ],
)
def test_errors(call, words):
    with pytest.raises(ValueError, match=words):
        call()


def test_jury_is_ablated_as_ucls_classifier_and_idea_by_idea():
    runs = designs.ablation(Settings(method="jury"), [PAPERS_STRATEGY])
    assert [(run.variant, name_of(run.settings)) for run in runs] == [
        ("pun", "ucl-jury"),
        *((variant, "jury") for variant in ("plain", "no-leave-out", "no-balance", "no-adapt-kernel")),
    ]
    whole, no_leaving_out, *_, on_features = designs.switch_ablation(Settings(leave_out=False), METHODS["jury"])
    assert (whole.settings.leave_out, no_leaving_out.settings.leave_out) == (True, False)
    assert name_of(on_features.settings) == "ucl-jury"


def test_every_method_has_a_family_a_sentence_and_a_reference():
    assert all(method.family in FAMILIES and method.explanation and method.reference for method in METHODS.values())
    assert all(METHODS[family.example].family is family for family in FAMILIES)
