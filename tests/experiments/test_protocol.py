"""The protocol of recent papers: flips, long tails, three ways to select, and several methods along a condition."""

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import Ridge

from ucl import SURE, UCL, plot
from ucl.datasets import load_dataset, make_long_tail, make_partial
from ucl.experiments import ModelSpec, compare, load_results, save_results, summarize, sweep
from ucl.stages import Region
from ucl.trials.methods import METHODS
from ucl.trials.tuning import tuned

LABELS = np.arange(20_000) % 10


@pytest.mark.parametrize("q", [0, 0.3, 1])
def test_each_wrong_class_is_flipped_by_itself(q):
    candidates = make_partial(LABELS, q=q)
    n_false = candidates.sum(axis=1) - 1
    assert candidates[np.arange(len(LABELS)), LABELS].all()
    assert (n_false.mean(), n_false.var()) == pytest.approx((9 * q, 9 * q * (1 - q)), abs=0.08)


def test_a_larger_q_only_adds_candidates_and_p_and_noise_still_act():
    assert (make_partial(LABELS, q=0.5) >= make_partial(LABELS, q=0.2)).all()
    assert (make_partial(LABELS, q=1, p=0.25).sum(axis=1) > 1).mean() == 0.25
    assert make_partial(LABELS, q=0.2, noise=0.1)[np.arange(len(LABELS)), LABELS].mean() == 0.9


@pytest.mark.parametrize("other", [{"r": 2}, {"epsilon": 0.5}, {"look_alike": True}])
def test_q_goes_with_no_other_way_to_count(other):
    with pytest.raises(ValueError, match="Leave"):
        compare({"SURE": "sure"}, "iris", q=0.3, **other)


def test_a_long_tail_follows_the_classes_sizes_and_keeps_one_row_of_each():
    y = np.repeat([0, 1, 2, -1], [3, 400, 100, 5])
    assert np.bincount(y[make_long_tail(y, 100)] + 1).tolist() == [5, 1, 400, 10]
    assert set(make_long_tail(y, 100)) <= set(make_long_tail(y, 4))


class Spy:
    """Predicts the class that is most often a candidate, and notes what it is given."""

    def __init__(self, seen):
        self.note = seen.append

    def fit(self, X, candidates):
        self.sizes_ = candidates.sum(axis=0)
        return self

    def predict(self, X):
        self.note((self.sizes_, len(X)))
        return np.full(len(X), self.sizes_.argmax())


def test_imbalance_thins_only_the_training_rows():
    fits = compare({"spy": Spy(seen := [])}, "digits", p=0, imbalance=20, folds=3)
    sizes, n_tested = seen[0]
    assert n_tested == 599 and sizes.min() in (5, 6, 7) and sizes.max() > 110
    assert (fits["head_accuracy"] > 0.25).all() and (fits[["middle_accuracy", "tail_accuracy"]] == 0).all(axis=None)
    assert all(word in summarize(fits).to_latex(wide=True) for word in ("Head", "Middle", "Tail"))


def test_a_sweep_of_imbalance_costs_the_tail_most():
    means = sweep("sure", {"imbalance": [1, 50]}, "digits", folds=2).groupby("imbalance").mean(numeric_only=True)
    lost = means.loc[1] - means.loc[50]
    assert lost["tail_accuracy"] > 0.3 > 0.1 > lost["head_accuracy"]


def test_the_parameters_of_her_maker_can_be_swept(tmp_path):
    def neighbours(X, y, width, q=0):
        return (np.arange(7) - y[:, None]) % 7 <= width + q

    for values in ({"width": [0, 5]}, {"width": [0], "q": [0, 5]}):
        fits = sweep("pl-knn", values, "zoo", folds=3, make_candidates=neighbours)
        few, many = summarize(load_results(save_results(fits, tmp_path / "fits.jsonl"))).table["mean"]
        assert few > many + 0.3


@pytest.mark.slow
def test_every_method_has_a_disambiguation_accuracy():
    fits = compare({**dict(zip(METHODS, METHODS, strict=True)), "hers": Ridge()}, "wine", folds=2)
    assert fits["disambiguation"].between(0.75, 1).all()


class Fixed:
    """Gives every row the same probabilities."""

    def __init__(self, shares=(1, 0, 0)):
        self.shares = shares

    def fit(self, X, candidates):
        return self

    def predict_proba(self, X):
        return np.tile(self.shares, (len(X), 1))


@pytest.mark.parametrize(("select_by", "best"), [("covering", 0), ("approximated", 1), ("oracle", 2)])
def test_each_criterion_picks_its_own_best(select_by, best):
    # Class 0 is always a candidate, and class 2 is true most often.
    y = np.tile([0, 1, 2, 2, 2], 30)
    data = load_dataset("iris")
    data = type(data)(
        name="made",
        X=data.X,
        y=y,
        candidates=np.eye(3, dtype=bool)[y] | [True, False, False],
        class_names=("a", "b", "c"),
    )
    tried = [(0.4, 0.3, 0.3), (0.9, 0.05, 0.05), (0.3, 0.3, 0.4)]
    fits = compare({"m": Fixed()}, data, folds=2, tune={"m": {"shares": tried}}, select_by=select_by)
    assert [tuple(each["shares"]) for each in fits["chosen"]] == [tried[best]] * 2
    assert ("Oracle" in summarize(fits).to_latex(wide=True)) == (select_by == "oracle")


def by_cut(confidence, candidates, cut=0.5):
    return np.where(confidence > cut, Region.POSITIVE, Region.NEGATIVE)


def test_a_classifier_is_tuned_alike_with_and_without_ucls_features():
    sure, on_ucl, hers = (dict(tuned(ModelSpec.of(each)).tuning) for each in (SURE(), UCL(), UCL(partition=by_cut)))
    assert (on_ucl["ridge"], on_ucl["classifier__guidance"]) == (sure["ridge"], sure["guidance"])
    assert hers.keys() - on_ucl.keys() == {"partition__cut"}
    assert "classifier__n_neighbors" in dict(tuned(ModelSpec.of("ucl-knn")).tuning)


def test_what_tuning_chose_survives_a_file_and_a_csv(tmp_path):
    fits = compare({"SURE": "sure", "PL-KNN": "pl-knn"}, "zoo", folds=2, tune={"SURE": True})
    assert [set(each) for each in fits["chosen"]] == [{"ridge", "guidance"}, set()] * 2
    fits.to_csv(tmp_path / "fits.csv", index=False)
    again = load_results(save_results(pd.read_csv(tmp_path / "fits.csv"), tmp_path / "fits.jsonl"))
    assert again["chosen"].tolist() == fits["chosen"].tolist()


def test_several_methods_along_a_condition_are_compared_at_each_value():
    methods = {"UCL": UCL(), "mine": Ridge()}
    fits = sweep(methods, {"epsilon": [0.1, 0.7]}, "glass", folds=3)
    alone = compare(methods, "glass", epsilon=0.7, folds=3)
    assert fits.query("epsilon == 0.7")["accuracy"].tolist() == alone["accuracy"].tolist()
    lines = {trace.name: trace.y[-1] for trace in plot.sweep(fits).data}
    assert lines == pytest.approx(alone.groupby("method")["accuracy"].mean().to_dict())
    assert summarize(fits).table["dataset"].tolist() == ["ε = 0.1"] * 2 + ["ε = 0.7"] * 2


def test_two_conditions_give_the_grid_of_leads():
    fits = sweep(
        {"PN": UCL(partition="pn"), "P/U/N": UCL()}, {"r": [1, 2], "kind": ["even", "partner"]}, "zoo", folds=2
    )
    (heat,) = plot.sweep(fits).data
    assert np.isnan(heat.z).tolist() == [[False, False], [False, True]]


def test_the_fields_table_marks_what_the_summary_finds(compile_latex):
    methods = {"SURE & co": "sure", "guess": Spy([]), "PL-KNN": "pl-knn"}
    summary = summarize(compare(methods, ["iris", "wine", "zoo"], folds=5))
    latex = summary.to_latex(wide=True)
    rows = {line.split(" & ")[0]: line.split(" & ")[1:] for line in latex.splitlines() if line.endswith(r"\\")}
    for at, (_, part) in enumerate(summary.table.groupby("dataset", sort=False)):
        for row in part.itertuples():
            cell = rows[row.method.replace("&", r"\&")][at]
            assert rf"{row.mean:.3f}$\pm${row.std:.3f}" in cell
            assert ("bullet" in cell, "textbf" in cell) == (
                row.finding == "lower",
                round(row.mean, 3) == round(part["mean"].max(), 3),
            )
        assert rows["win/tie/loss"][at].startswith(f"{(part['finding'] == 'lower').sum()}/")
    assert r"\footnotesize" in latex and "tiny" not in latex and "scriptsize" not in latex
    compile_latex(latex)
