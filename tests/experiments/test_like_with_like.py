"""What the notebook's functions pair, leave out, and refuse."""

import io
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
import pytest
from sklearn.cluster import KMeans

from tests.models.test_own_stages import lead
from ucl import SURE, UCL, Jury
from ucl.datasets import Dataset, load_dataset, make_partial, read_dataset
from ucl.experiments import DataSpec, ModelSpec, Splits, Study, Variant, ablate, compare, run, summarize, sweep

WINE = load_dataset("wine")


def fits_of(name, data="wine", **protocol):
    return compare({name: name}, data, **{"folds": 3} | protocol)


@pytest.mark.parametrize(
    ("other", "words"),
    [
        ({"r": 2}, "r is 2 against 1"),
        ({"noise": 0.1}, "noise is 0.1 against 0"),
        ({"folds": 4}, "n_splits is 4"),
        ({"seeds": [5]}, "seed is 5 against 0"),
        ({"train_size": 60}, "train_size is 60"),
        ({"data": replace(WINE, X=WINE.X[::-1], y=WINE.y[::-1])}, "not all tested on the same rows"),
        ({"make_candidates": lambda X, y: np.eye(3)[y]}, "candidate_maker"),
    ],
)
def test_fits_of_other_splits_or_candidates_are_not_paired(other, words):
    with pytest.raises(ValueError, match=words):
        summarize(pd.concat([fits_of("sure"), fits_of("pl-knn", **other)]))


def test_joined_conditions_are_summarized_apart_and_are_not_ranked_as_datasets():
    joined = pd.concat([fits_of(name, r=r) for r in (1, 2) for name in ("sure", "pl-knn")])
    summary = summarize(joined)
    assert summary.table["dataset"].tolist() == ["wine, r = 1"] * 2 + ["wine, r = 2"] * 2
    assert np.isnan(summary.critical_difference)
    assert summarize(joined.query("method == 'sure'"), by="r").table["finding"].tolist() == ["", "lower"]


def test_a_grids_cells_are_compared_with_one_cell_and_are_not_ranked_as_datasets():
    grid = sweep(SURE(), {"ridge": [0.05, 5], "guidance": [0, 0.3]}, "wine", folds=3)
    assert np.isnan(summarize(grid, by="ridge").critical_difference)
    table = summarize(grid, (0.05, 0.3), by=["ridge", "guidance"]).table
    assert table["change"].isna().tolist() == [False, True, False, False]


def test_a_table_saved_as_csv_is_summarized():
    fits = compare({"a": "sure", "b": "pl-knn"}, "wine", folds=4, train_size=60)
    saved = pd.read_csv(io.StringIO(fits.to_csv(index=False)))
    pd.testing.assert_frame_equal(summarize(saved).table, summarize(fits).table)


@pytest.mark.parametrize("method", [UCL(partition="pn"), UCL(tau_low=0.05), UCL(partition=lead)])
def test_a_sweep_keeps_every_cut_that_the_model_can_use(method):
    assert sweep(method, {"tau_high": [0.1, 0.6]}, "iris", folds=2)["tau_high"].tolist() == [0.1, 0.6] * 2


def test_a_sweep_under_one_cut_leaves_that_cut_alone():
    fits = sweep("ucl", {"partition": ["pn"], "tau_low": [0.2, 0.9]}, "zoo", folds=2, r=3)
    assert fits["tau_low"].tolist() == [0.2, 0.9] * 2 and (fits.groupby("fold")["features"].nunique() == 1).all()


@pytest.mark.parametrize(("method", "low"), [("ucl", 0.1), (UCL(tau_low=0.4), 0.3)])
def test_a_sweep_says_which_values_it_leaves_out(method, low):
    with pytest.warns(UserWarning, match=f"τl can't be above τh: τh = {low}"):
        assert set(sweep(method, {"tau_high": [low, 0.6]}, "iris", folds=2)["tau_high"]) == {0.6}


def test_arguments_for_making_candidates_are_warned_of_on_data_that_has_some():
    data = replace(WINE, candidates=make_partial(WINE.y))
    with pytest.warns(UserWarning, match="wine has its own candidates, so r, noise have no effect") as caught:
        fits = fits_of("sure", data, r=2, noise=0.1)
    assert caught[0].filename == __file__ and fits["r"].isna().all()


@pytest.mark.parametrize("method", ["ucl", UCL()])
def test_rules_and_other_objects_can_be_swept_and_go_by_their_names(method):
    wide = partial(lead, margin=0.9)
    fits = sweep(method, {"partition": ["pun", lead, wide]}, "zoo", folds=2, r=3)
    assert fits["partition"].tolist()[:3] == ["pun", "lead", "lead(margin=0.9)"] and fits["features"].nunique() > 3
    assert summarize(fits, wide, by="partition").reference == "partition = lead(margin=0.9)"
    fits = sweep(method, {"clustering": ["spectral", KMeans(n_init=2)]}, "iris", folds=2)
    assert set(fits["clustering"]) == {"spectral", "KMeans(n_init=2)"}


@pytest.mark.parametrize("name", ["margin", "partition__margin"])
def test_a_rules_own_parameter_is_swept_as_its_partials_are_ablated(name):
    swept = sweep(UCL(partition=lead), {name: [0, 0.9]}, "zoo", folds=2, r=3)
    ablated = ablate("zoo", [partial(lead, margin=0), partial(lead, margin=0.9)], folds=2, r=3)
    assert (
        swept[swept[name] == 0.9]["features"].tolist()
        == ablated.query("method == 'lead(margin=0.9)'")["features"].tolist()
    )


def test_every_side_can_choose_its_own_ridge():
    methods = {"built in": "ucl", "object": UCL(), "sure": SURE(), "jury": Jury(), "none": "pl-knn"}
    fits = compare(methods, "spirals", folds=2, train_size=200, own_ridge=True).groupby("method")["fitted_ridge"]
    assert (fits.max().drop("none") < 0.05).all() and np.isnan(fits.max()["none"])
    assert fits.get_group("built in").tolist() == fits.get_group("object").tolist()
    assert set(sweep(UCL(), {"ridge": [0.2, 3]}, "iris", folds=2)["fitted_ridge"]) == {0.2, 3}


def test_her_own_candidates_reach_every_method():
    def as_usual(X, y, seed):
        return make_partial(y, r=2, random_state=seed)

    own, usual = (fits_of("sure", "zoo", seeds=2, **way) for way in ({"make_candidates": as_usual}, {"r": 2}))
    assert own["accuracy"].tolist() == usual["accuracy"].tolist()
    with pytest.raises(ValueError, match=r"could not make candidates.*\(101, 7\)"):
        fits_of("sure", "zoo", make_candidates=lambda X, y: y)
    with pytest.raises(ValueError, match="takes the place of r"):
        fits_of("sure", "zoo", make_candidates=as_usual, r=2)


def test_a_study_takes_a_function_that_makes_candidates():
    data = DataSpec("zoo", candidate_maker=lambda X, y: np.eye(7)[y])
    results = run(Study([Variant("exact", data, ModelSpec.of("sure"))], splits=Splits(n_folds=2)))
    assert results.table["disambiguation"].tolist() == [1, 1]


def test_a_data_frame_is_read_as_its_file_and_its_errors_name_the_column():
    frame = pd.DataFrame(WINE.X).add_prefix("x").assign(label=np.array(WINE.class_names)[WINE.y])
    assert fits_of("sure", frame)["accuracy"].tolist() == fits_of("sure")["accuracy"].tolist()
    sets = pd.DataFrame({"size": [1, "2", 3.5], "candidates": [{"a", "b"}, ["a"], ("b",)]}, index=["x", "y", "z"])
    data = read_dataset(sets)
    assert (data.row_names, data.X.ravel().tolist(), data.candidates.sum()) == (("x", "y", "z"), [1, 2, 3.5], 4)
    with pytest.raises(ValueError, match="its column 'label'"):
        fits_of("sure", Dataset(name="d", X=frame, y=WINE.y, class_names=WINE.class_names))
