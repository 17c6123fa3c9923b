import json

import numpy as np
import pandas as pd
import pytest

from ucl._parameters import RHO
from ucl.experiments.results import summaries
from ucl.experiments.results.conditions import comparison_conditions
from ucl.experiments.results.pairing import unfinished_warning
from ucl.experiments.results.published import published_accuracy
from ucl.experiments.results.records import FitRecord, Measurement, to_table
from ucl.experiments.results.release import this_release
from ucl.experiments.results.result_file import ResultFile, ResultFileError, parse_results
from ucl.experiments.results.significance import Finding
from ucl.experiments.results.wording import ranking_verdict, sweep_verdict
from ucl.experiments.setup.settings import Settings
from ucl.experiments.trials.metrics import Metrics

A, B = (pd.Series(row) for row in np.random.default_rng(0).normal([[0.8], [0.77]], 0.03, size=(2, 10)))
HEADER = b'{"format": "ucl-results", "version": 1}\n'
VERSION_1 = HEADER + (
    b'{"study": "sweep", "variant": "rho", "dataset": "zoo", "rho": 0.3, "fold": 0, "accuracy": '
    b'0.9, "error": "", "key": "k"}\n'
)


def record(variant, title, fold, accuracy, release=None, **settings):
    measured = Measurement(Metrics(accuracy=accuracy), "", release or this_release())
    return FitRecord("compare", variant, title, Settings(**settings), fold, measured)


def test_two_variants_with_one_title_stay_apart():
    fits = to_table(
        record(variant, "UCL", fold, score) for variant, score in (("ucl", 0.9), ("mine", 0.2)) for fold in (0, 1)
    )
    table = summaries.against(fits, "ucl")
    assert (table["mean"].tolist(), table["published"].fillna(0).tolist()) == ([0.9, 0.2], [0.7106, 0])


def test_fits_of_another_release_are_pointed_out():
    old, new = record("ucl", "UCL", 0, 0.5, release="0.1.0"), record("ucl", "UCL", 1, 0.5)
    assert summaries.release_warning(to_table([new])) == ""
    assert "made by release 0.1.0" in summaries.release_warning(to_table([old]))
    assert f"mix releases: 1 fit(s) by 0.1.0 and 1 fit(s) by {this_release()}" in summaries.release_warning(
        to_table([old, new])
    )


def test_the_first_releases_titles_become_keys():
    lines = [
        {"study": "compare", "variant": "UCL-KNN", "classifier": "pl-knn"},
        {"study": "ablation", "variant": "Plain features", "method": "sure"},
        {"study": "ablation", "variant": "No partition", "partition": "none"},
        {"study": "grid", "variant": "rho,alpha"},
    ]
    content = HEADER + "".join(json.dumps(line | {"fold": 0, "error": ""}) + "\n" for line in lines).encode()
    assert [fit.variant for fit in parse_results(content, "old")] == ["ucl-knn", "plain", "none", "rho,alpha"]


def table_of(scores, **settings):
    return to_table(
        record(variant, variant.upper(), fold, value, **settings)
        for variant, folds in scores.items()
        for fold, value in enumerate(folds)
    )


def test_the_verdict_ranks_all_and_says_what_it_could_have_seen():
    fits = table_of({"pun": A, "pn": A - 0.1, "none": A[::-1], "plain": A + 0.1, "oracle": A + 0.2})
    table = summaries.against(fits, "pun")
    assert ranking_verdict(table, "P/U/N") == (
        "Best first, over 10 folds: “ORACLE” and “PLAIN” beat P/U/N; “NONE” shows no clear difference from it; “PN” "
        f"does worse than it. This could have seen a difference of {100 * table['interval'][2]:.1f} points, but "
        "nothing smaller."
    )


def test_means_are_over_the_folds_that_all_have():
    fits = table_of({"ucl": [0.5, 0.7, 0.0], "sure": [0.6, 0.9]})
    assert summaries.against(fits, "ucl")[["mean", "splits"]].to_numpy().tolist() == [[0.6, 2], [0.75, 2]]
    assert "is unfinished: it has 5 of the 20 fits" in unfinished_warning(fits)
    assert not unfinished_warning(table_of({"ucl": A, "sure": B}))


def test_two_preprocessings_are_two_conditions_and_keep_their_published_figures():
    fits = pd.concat(
        [table_of({name: A}, method=name, preprocessing=how) for name, how in
         (("ucl", "auto"), ("sure", "auto"), ("ucl", "unit"), ("sure", "standardize"))],
        ignore_index=True,
    )  # fmt: skip
    conditions = comparison_conditions(fits)
    assert [condition.title for condition in conditions] == [
        "glass, preprocessing: automatic",
        "glass, the paper's set-up",
    ]
    for condition in conditions:
        table = summaries.against(condition.fits, "ucl")
        assert table["variant"].tolist() == ["ucl", "sure"]
        assert table["published"].notna().all()


def sweep_of(scores):
    return to_table(
        record(name, name, fold, score, **{name: value})
        for (name, value), folds in scores.items()
        for fold, score in enumerate(folds)
    )


def test_the_ranking_puts_the_largest_paired_change_first():
    fits = sweep_of(
        {("alpha", 0.5): A, ("alpha", 0.0): B, ("rho", 0.2): A, ("rho", 0.1): A - 0.2, ("rho", 0.4): A + 0.01}
    )
    ranking = summaries.parameter_ranking(fits, vars(Settings()), "accuracy")
    assert ranking[["parameter", "variant"]].to_numpy().tolist() == [["rho", (0.1,)], ["alpha", (0.0,)]]


def test_a_sweeps_verdict_is_not_taken_in_by_one_chance_finding():
    wobble = 0.01 * (-1) ** np.arange(10)
    scores = {("rho", 0.2): A, ("rho", 0.3): A + wobble + 0.012} | {("rho", rho): A + wobble for rho in (0.4, 0.5, 0.6)}
    table = summaries.sweep_changes(sweep_of(scores), ["rho"], [0.2], "accuracy")
    assert table["p_value"][1] < 0.05 and table["finding"][1] == Finding.UNCLEAR
    assert table["interval"][1] > table["change"][1]
    assert sweep_verdict(table, [RHO.axis], "accuracy") == (
        f"No value makes a clear difference. This could have seen a difference of {100 * table['interval'][1]:.1f} "
        "points, but nothing smaller."
    )


def test_published_figures_match_the_paper_and_only_its_conditions(shared):
    table = pd.read_csv(shared / "reference/published-accuracy.csv").query("dataset not in ['tmc2007', 'sport']")
    usual = vars(Settings()) | {"splitting": "folds"}
    for row in table.itertuples():
        cell = {"dataset": row.dataset, "variant": row.method.lower(), "r": 1 if np.isnan(row.r) else int(row.r)}
        assert published_accuracy(usual | cell) == (row.mean, row.std)
    for other in ({"p": 0.5}, {"noise": 0.1}, {"look_alike": True}, {"splitting": "draws"}):
        assert np.isnan(published_accuracy(usual | {"variant": "ucl"} | other)).all()


def test_version_1_opens():
    fits = to_table(parse_results(VERSION_1, "old.jsonl"))
    assert fits.loc[0, ["dataset", "rho", "accuracy", "beta"]].tolist() == ["zoo", 0.3, 0.9, 0.95]


def test_a_line_cut_by_a_kill_is_dropped(tmp_path):
    (path := tmp_path / "r.jsonl").write_bytes(VERSION_1 + b'{"study": "swe')
    assert len(ResultFile(path).records) == 1
    assert path.read_bytes() == VERSION_1


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (b"my notes", "not a result file"),
        (HEADER.replace(b"1", b"2"), "Upgrade"),
        (VERSION_1 + b'{"fold": "x"}\n', "Line 3"),
    ],
)
def test_other_files_are_refused_and_left_alone(tmp_path, content, words):
    (path := tmp_path / "r.jsonl").write_bytes(content)
    with pytest.raises(ResultFileError, match=words):
        ResultFile(path)
    assert path.read_bytes() == content


def test_a_sweeps_verdict_accounts_for_a_larger_change_that_is_not_clear():
    wobble = (-1) ** np.arange(10)
    scores = {("rho", 0.2): A, ("rho", 0.3): A - 0.006 + wobble / 1000, ("rho", 0.4): A - 0.074 + wobble / 5}
    sentence = sweep_verdict(
        summaries.sweep_changes(sweep_of(scores), ["rho"], [0.2], "accuracy"), [RHO.axis], "accuracy"
    )
    assert "ρ = 0.3 lowers the held-out accuracy most, by 0.6" in sentence
    assert "ρ = 0.4 shows a larger change, of 7.4 points, but that varies too much" in sentence
