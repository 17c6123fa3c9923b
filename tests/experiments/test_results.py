import json

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from ucl.experiments.paper.published import published_accuracy
from ucl.experiments.results import summaries
from ucl.experiments.results.records import FitRecord, Measurement, to_table
from ucl.experiments.results.release import this_release
from ucl.experiments.results.result_file import ResultFile, ResultFileError, parse_results
from ucl.experiments.results.significance import corrected_paired, two_sample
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
    assert (table["mean"].tolist(), table["published"].tolist()) == ([0.9, 0.2], ["0.7106 ± 0.0742", ""])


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


def test_the_papers_test_is_scipys():
    interval, difference = stats.ttest_ind(A, B).confidence_interval(), two_sample(A, B)
    assert (difference.mean - difference.half_width, difference.mean + difference.half_width) == pytest.approx(
        tuple(interval)
    )


def test_the_correction_widens_the_paired_interval():
    low, high = stats.ttest_rel(A, B).confidence_interval()
    assert corrected_paired(A, B, 10).half_width == pytest.approx((high - low) / 2 * np.sqrt(1 + 10 / 9))
    assert corrected_paired(A, A, 10).outcome == corrected_paired(A[:1], B[:1], 1).outcome == "tie"


def test_the_verdict_names_each_outcome():
    scores = {("pun", "P/U/N"): A, ("pn", "PN"): A - 0.1, ("none", "No partition"): A[::-1]}
    scores |= {("plain", "Plain features"): A + 0.1, ("oracle", "Oracle"): A + 0.2}
    fits = to_table(
        record(variant, title, fold, value)
        for (variant, title), folds in scores.items()
        for fold, value in enumerate(folds)
    )
    assert summaries.ablation_verdict(summaries.against(fits, "pun")) == (
        "On these folds, P/U/N is clearly better than “PN”; P/U/N is clearly worse than “Plain features”; "
        "there is no clear difference between P/U/N and “No partition”."
    )


def test_the_ranking_ignores_unfinished_folds():
    rows = [("rho", 0.1, 0, 0.5), ("rho", 0.2, 0, 0.6), ("rho", 0.1, 1, 0.0), ("seed", 0, 0, 0.5), ("seed", 1, 0, 0.52)]
    fits = to_table(record(name, name, fold, score, **{name: value}) for name, value, fold, score in rows)
    ranking, noise = summaries.parameter_ranking(fits, "accuracy")
    assert (ranking["span"].item(), noise) == pytest.approx((0.1, 0.02))


def test_published_figures_match_the_paper_and_only_its_conditions(shared):
    table = pd.read_csv(shared / "reference/published-accuracy.csv").query("dataset not in ['tmc2007', 'sport']")
    for row in table.itertuples():
        cell = {"dataset": row.dataset, "variant": row.method.lower(), "p": 1, "epsilon": None}
        assert (
            published_accuracy(cell | {"r": 1 if np.isnan(row.r) else int(row.r)}) == f"{row.mean:.4f} ± {row.std:.4f}"
        )
    assert published_accuracy({"dataset": "zoo", "variant": "ucl", "p": 0.5, "r": 1, "epsilon": None}) == ""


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
