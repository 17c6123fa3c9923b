import itertools
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest

from ucl import PLKNN, UCL
from ucl._runtime.environment import StageCache, working_with
from ucl.experiments import (
    DataSpec,
    ModelSpec,
    Splits,
    Study,
    Variant,
    ablate,
    compare,
    designs,
    differences,
    run,
    save_results,
    summarize,
    sweep,
    sweeping,
)
from ucl.experiments.running import tasks_of
from ucl.stages.strategies import PAPERS_STRATEGY, STRATEGIES
from ucl.trials.methods import FAMILIES, METHODS
from ucl.trials.preparation import usual_settings, with_dataset


def start(dataset="glass", method="ucl", **data):
    return Variant("start", DataSpec(dataset, **data), ModelSpec.of(method))


def test_a_new_kind_of_study_is_one_function():
    def without_each_stage(dataset):
        off = {"whole": {}, "no propagation": {"beta": 0.0}, "no partition": {"partition": "none"}}
        variants = [Variant(name, DataSpec(dataset), ModelSpec.of("ucl", **values)) for name, values in off.items()]
        return Study(variants, "whole", "disambiguation", Splits(n_folds=3))

    finding = differences(run(without_each_stage("glass")))
    assert (
        finding.sentence.startswith("Disambiguation accuracy is 3") and "lower with no propagation" in finding.sentence
    )
    assert finding.table["finding"].tolist() == ["", "lower", "not clear"]
    assert finding.figure.layout.xaxis.title.text.startswith("Disambiguation accuracy")


def test_one_curve_is_one_experiment():
    for name, values, changes in (
        ("r", [1, 2, 3], {"epsilon": 0.95}),
        ("epsilon", [0.1, 0.9], {"r": 3, "look_alike": True}),
    ):
        study = sweeping.sweep([sweeping.one_experiment(start(**changes), [name])], {name: values}, Splits())
        assert [variant.data for variant in study.variants] == [DataSpec("glass", **{name: each}) for each in values]


def test_every_cell_of_a_lead_grid_differs_only_in_its_two_conditions():
    blobs = start("blobs", r=3, train_size=500)
    offered = sweeping.condition_axes(blobs, Splits())
    assert set(offered) == {"r", "kind", "noise", "p", "q", "epsilon", "imbalance", "train_size", "overlap"}
    for pair in itertools.combinations(offered.values(), 2):
        if not sweeping.can_go_with(*(axis.name for axis in pair)):
            continue
        study = designs.lead_grid(blobs, PAPERS_STRATEGY, STRATEGIES["pn"], pair, Splits())
        cells, names = [each.data for each in study.variants if each.name == "pn"], {axis.name for axis in pair}
        varying = {name for name in vars(blobs.data) if len({getattr(cell, name) for cell in cells}) > 1}
        assert varying == (names - {"kind"} | {"epsilon", "look_alike"} if "kind" in names else names)
        assert len(set(cells)) == len(cells)


@pytest.mark.parametrize(("dataset", "n_test_sets"), [("glass", 4), ("fashion", 2)])
def test_each_seed_shuffles_the_folds_anew_and_all_share_the_draws(dataset, n_test_sets):
    fits = [task.fit for task in tasks_of(Study([start(dataset)], splits=Splits(2, (5, 6))))]
    assert [(fit.seed, fit.fold) for fit in fits] == [(5, 0), (5, 1), (6, 0), (6, 1)]
    assert len({dict(fit.conditions)["test_key"] for fit in fits}) == n_test_sets


def test_a_sweep_shares_the_stages_that_it_leaves_alone():
    cache, study = StageCache(2**27), sweeping.sweep([start()], {"alpha": [0, 0.5, 1]}, Splits(3))
    with working_with(cache=cache):
        run(study)
        first = Counter(cache.computed)
        run(study)
    assert (first["fold"], first["propagation"], first["neighbours"]) == (9, 3, 3)
    assert first["clusters"] <= 3 * 6 * 3
    assert cache.computed == first


def test_a_grid_leaves_out_crossed_thresholds_and_says_so():
    study = sweeping.sweep([start()], {"tau_high": [0.6, 0.3], "tau_low": [0.3, 0.5]}, Splits())
    assert [variant.place for variant in study.variants] == [(0.3, 0.3), (0.6, 0.3), (0.6, 0.5)]
    assert study.caveats == ("Left out, since τl can't be above τh: τh = 0.3, τl = 0.5.",)


def test_the_papers_setup_gives_unit_rows_to_ucl_alone():
    models = {name: ModelSpec.of(name) for name in ("ucl", "sure")}
    for papers_setup, expected in ((True, ["unit", "standardize"]), (False, ["auto", "auto"])):
        study = designs.comparison([start()], models, Splits(), papers_setup=papers_setup)
        assert [variant.model.preprocessing for variant in study.variants] == expected


def test_a_failed_fit_does_not_lose_the_others():
    blind = start("zoo", truth=False)
    results = run(
        Study(
            [blind, replace(blind, name="oracle", title="", model=ModelSpec.of("ucl", partition="oracle"))],
            splits=Splits(2),
        )
    )
    assert results.table["covering"].notna().tolist() == [True, False] * 2
    assert differences(results).caveats[0].startswith("oracle failed on 2 folds of zoo.")


def test_running_a_study_leaves_the_users_arrays_writable(glass):
    own = replace(glass, X=glass.X.copy(), name="mine")
    run(Study([Variant("UCL", DataSpec(), ModelSpec(), source=own)], splits=Splits(2)))
    assert own.X.flags.writeable


def test_a_clear_lead_is_checked_with_equal_prototypes_and_own_ridges():
    study = designs.ablation([start("fashion", r=4, train_size=200)], [STRATEGIES["shuffled"]], Splits(8))
    first = differences(run(study))
    check = differences(run(designs.checks(first.results, first.table)))
    rows = check.table.dropna(subset="at_first").query("name == 'shuffled'")
    assert rows["group"].tolist() == ["the same number of prototypes", "each side's own ridge"]
    assert set(rows["at_first"]) == {first.table["change"][1]} and check.sentence.startswith("Of the −")
    assert designs.checks(first.results, first.table.assign(is_clear=False)) is None


def test_changing_dataset_keeps_what_the_visitor_chose_and_not_what_the_data_did():
    start = usual_settings("fashion")
    assert with_dataset(start, "glass") == usual_settings("glass")
    assert with_dataset(usual_settings("glass"), "fashion") == start
    moved = with_dataset(start.with_changes(r=2, train_size=100, rho=0.5), "moons")
    assert (moved.r, moved.train_size, moved.rho) == (2, 100, 0.5)


def test_the_default_ablation_separates_strategies():
    table = summarize(ablate("fashion", ["pn", "u-dropped", "candidates", "oracle"], folds=10)).table[1:]
    assert table["interval"].max() < 0.02
    assert table["finding"].tolist()[-2:] == ["higher", "higher"]
    assert np.sign(table["change"]).tolist() == [-1, -1, -1, 1, 1]


def test_a_file_is_summarized_by_any_column_as_its_table_is(tmp_path):
    save_results(swept := sweep(PLKNN(), {"n_neighbors": [1, 30]}, "wine", folds=3), path := tmp_path / "fits.jsonl")
    of_file, of_table = (summarize(each, by="n_neighbors", reference=30).table for each in (path, swept))
    assert of_file["change"].tolist()[0] == pytest.approx(of_table["change"].tolist()[0])
    with pytest.raises(ValueError, match="no column 'colour'"):
        summarize(path, by="colour")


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
        (lambda: Study([start(), start()]), "same name"),
        (lambda: Study([start()], "other"), "was not run"),
        (lambda: Study([start()], measure="speed"), "no measure"),
        (lambda: Variant("a", "glass", "ucl"), "Write a variant as"),
        (lambda: ablate("iris", ["np"]), "must be one of"),
        (lambda: ablate("iris", method="sure"), "one that partitions"),
        (lambda: summarize(compare({"a": "sure"}, "iris", folds=2), "b"), "was not run"),
    ],
)
def test_errors(call, words):
    with pytest.raises(ValueError, match=words):
        call()


def test_jury_is_ablated_as_ucls_classifier_and_idea_by_idea():
    on_ucl = start(method="ucl-jury")
    assert [(each.name, each.model.name) for each in designs.ablation([on_ucl], [], Splits()).variants] == [
        ("pun", "ucl-jury"),
        *((name, "jury") for name in ("plain", "no-leave-out", "no-balance", "no-adapt-kernel")),
    ]
    whole, no_leaving_out, *_, on_features = designs.switch_ablation(on_ucl, Splits()).variants
    assert (whole.model.parameters, no_leaving_out.model.parameters) == ((), (("leave_out", False),))
    assert on_features.model == on_ucl.model


def test_every_method_has_a_family_a_sentence_and_a_reference():
    assert all(method.family in FAMILIES and method.explanation and method.reference for method in METHODS.values())
    assert all(METHODS[family.example].family is family for family in FAMILIES)
