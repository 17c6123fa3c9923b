"""From fits to findings, and to the result file and back."""

import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from ucl import SURE, UCL
from ucl.experiments import (
    DataSpec,
    ModelSpec,
    Results,
    Splits,
    Study,
    Variant,
    compare,
    differences,
    save_results,
    sweeping,
)
from ucl.experiments.comparing import published_accuracy
from ucl.experiments.result_file import ResultFile, ResultFileError, format_results, parse_results
from ucl.experiments.results import Fit, this_release
from ucl.trials.metrics import Metrics

A = np.random.default_rng(0).normal(0.8, 0.03, size=10)
WOBBLE = (-1) ** np.arange(10)
UCL_ON_GLASS = Variant("ucl", DataSpec("glass"), ModelSpec())


def fit_of(variant, fold, accuracy, r=1):
    made = (("r", r), ("epsilon", None))
    return Fit(variant, 0, fold, "folds", 10, 0, 0.9, made, "", Metrics(accuracy=accuracy, covering=accuracy))


def results_of(study, *scores):
    fits = [fit_of(variant, *each) for variant, folds in enumerate(scores) for each in enumerate(folds)]
    return Results(study, fits, 10 * len(scores), release=this_release(), identity="id")


def compared(**scores):
    return results_of(Study([replace(UCL_ON_GLASS, name=name, title="") for name in scores]), *scores.values())


def swept(scores):
    return differences(results_of(sweeping.sweep([UCL_ON_GLASS], {"rho": list(scores)}, Splits()), *scores.values()))


def lines_in(table, tmp_path):
    return [json.loads(line) for line in save_results(table, tmp_path / "r.jsonl").read_text().splitlines()[1:]]


def test_two_variants_with_one_title_stay_apart():
    mine = replace(UCL_ON_GLASS, name="mine", model=ModelSpec.of(Ridge()))
    table = differences(results_of(Study([UCL_ON_GLASS, mine]), [0.9] * 2, [0.2] * 2)).table
    assert (table["mean"].tolist(), table["published"].fillna(0).tolist()) == ([0.9, 0.2], [0.7106, 0])


def test_fits_of_another_release_are_pointed_out():
    results = compared(ucl=A)
    assert differences(results).caveats == []
    assert "made by release 0.1.0" in differences(replace(results, release="0.1.0")).caption


def test_the_verdict_is_one_short_sentence_on_the_largest_clear_difference():
    finding = differences(compared(pun=A, pn=A - 0.1, none=A[::-1], plain=A + 0.1, oracle=A + 0.15))
    assert (
        finding.sentence
        == "Held-out accuracy is 15.0 points higher with oracle than with pun; 3 of 4 differences are clear."
    )
    assert f"could have seen one of about {100 * finding.table['interval'][2]:.1f} points" in finding.remarks[0]
    assert "not joint" in finding.caption


def test_a_study_that_could_see_nothing_gives_no_figure_for_it():
    finding = differences(compared(a=[0.9, 0.5], b=[0.5, 0.8]))
    assert finding.table["interval"].isna().all() and finding.table["finding"][1] == "not clear"
    assert "could hardly have shown a difference" in finding.remarks[0]


def test_means_are_over_the_folds_that_all_have():
    finding = differences(compared(ucl=[0.5, 0.7, 0.0], sure=[0.6, 0.9]))
    assert finding.table[["mean", "splits"]].to_numpy().tolist() == [[0.6, 2], [0.75, 2]]
    assert finding.sentence.startswith("Unfinished.") and "it has 5 of its 20 fits" in finding.caveats[0]


def test_a_sweeps_verdict_is_not_taken_in_by_one_chance_finding():
    finding = swept({0.2: A, 0.3: A + WOBBLE / 100 + 0.012} | dict.fromkeys((0.4, 0.5, 0.6), A + WOBBLE / 100))
    row = finding.table.iloc[1]
    assert row["p_value"] < 0.05 and row["finding"] == "not clear" and row["interval"] > row["change"]
    assert finding.sentence == "No difference in held-out accuracy is clear; the largest is 1.2 points, with ρ = 0.3."


def test_a_clear_change_is_named_before_a_larger_one_that_is_not():
    finding = swept({0.2: A, 0.3: A - 0.006 + WOBBLE / 1000, 0.4: A - 0.074 + WOBBLE / 5})
    assert "0.6 points lower with ρ = 0.3 than with ρ = 0.2; 1 of 2" in finding.sentence


def test_published_figures_match_the_paper_and_only_its_conditions(shared):
    table = pd.read_csv(shared / "reference/published-accuracy.csv").query("dataset not in ['tmc2007', 'sport']")
    for row in table.itertuples():
        variant = Variant(row.method, DataSpec(row.dataset), ModelSpec.of(row.method))
        assert published_accuracy(variant, fit_of(0, 0, 1, 1 if np.isnan(row.r) else int(row.r))) == (row.mean, row.std)
    for other in ({"p": 0.5}, {"noise": 0.1}, {"look_alike": True}):
        assert published_accuracy(replace(UCL_ON_GLASS, data=DataSpec("glass", **other)), fit_of(0, 0, 1)) == ()
    assert published_accuracy(UCL_ON_GLASS, replace(fit_of(0, 0, 1), splitting="draws")) == ()


@pytest.mark.parametrize("wrap", [lambda model: model, lambda model: make_pipeline(StandardScaler(), model)])
def test_a_line_records_the_model_that_was_fitted(wrap, tmp_path):
    model = wrap(UCL(rho=0.02, partition="pn", classifier=SURE(ridge=0.4, guidance=0.1)))
    line, _ = lines_in(compare({"small": model}, "iris", folds=2), tmp_path)
    assert (line["variant"], line["rho"], line["partition"], line["ridge"]) == ("small", 0.02, "pn", 0.4)
    assert [value for name, value in line["arguments"].items() if name.endswith("guidance")] == [0.1]


def test_a_tuned_fit_records_what_tuning_chose(tmp_path):
    for line in lines_in(compare({"a": "ucl"}, "iris", folds=2, tune={"a": {"rho": [0.3, 0.4]}}), tmp_path):
        assert line["rho"] == line["chosen"]["rho"] and line["rho"] in line["tuning"]["rho"] == [0.3, 0.4]


def test_an_array_among_an_estimators_parameters_stays_out_of_the_file(tmp_path):
    line, _ = lines_in(compare({"a": Ridge(alpha=np.array([1.2345, 1, 1]))}, "iris", folds=2), tmp_path)
    assert line["arguments"]["alpha"] == "…"


WHOLE = format_results([compared(ucl=A[:1])])


def test_a_line_cut_by_a_kill_is_dropped(tmp_path):
    (path := tmp_path / "r.jsonl").write_bytes(WHOLE + b'{"study": "swe')
    ResultFile(path)
    assert path.read_bytes() == WHOLE


def test_any_choice_of_lines_can_be_read():
    header, *lines = format_results([compared(ucl=A, sure=A - 0.1)]).splitlines(keepends=True)
    (results,) = parse_results(b"".join([header, *lines[:5:-1]]), "some")
    assert differences(results).table[["method", "splits"]].to_numpy().tolist() == [["ucl", 4], ["sure", 4]]


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (b"my notes", "not a result file"),
        (WHOLE.replace(b'"version": 2', b'"version": 3'), "Upgrade"),
        (WHOLE + b'{"fold": "x"}\n', "Line 3"),
        (WHOLE.replace(b'"fold": 0', b'"fold": "0"'), "Line 2"),
        (WHOLE.replace(b'"measure": ""', b'"measure": "speed"'), "Line 2"),
        (
            WHOLE.replace(b'"position"', b'"conclusion": "[1]", "position"').replace(b"differences", b"importance"),
            "damaged",
        ),
    ],
)
def test_other_files_are_refused_and_left_alone(tmp_path, content, words):
    (path := tmp_path / "r.jsonl").write_bytes(content)
    with pytest.raises(ResultFileError, match=words):
        ResultFile(path)
    assert path.read_bytes() == content
