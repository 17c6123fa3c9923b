import subprocess
import sys
import time

import pandas as pd
import psutil
import pytest
from click.testing import CliRunner

from ucl.cli import main
from ucl.experiments.results.records import to_table
from ucl.experiments.results.result_file import parse_results
from ucl.export.tables import TEMPLATE

SWEEP = ["sweep", "glass", "--vary", "rho=0.1,0.3", "--folds", "4"]


@pytest.fixture(autouse=True)
def _in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "birds.csv").write_bytes(TEMPLATE.replace(b"owl", b"=1+1"))


def ucl(*arguments, code=0):
    result = CliRunner().invoke(main, arguments, catch_exceptions=False)
    assert result.exit_code == code, result.output
    return result.output


def fits(path):
    table = to_table(parse_results(path.read_bytes(), path.name)).drop(columns="seconds")
    return table.sort_values(["variant", "rho", "fold"], ignore_index=True)


def test_inspect_says_what_it_inferred():
    output = ucl("inspect", "birds.csv", "--role", "width=ignore")
    assert all(
        line in output for line in ("6 rows, 4 features, 3 classes", "Role category: 'colour'", "Role ignore: 'width'")
    )


def test_disambiguate_and_predict(tmp_path):
    ucl("disambiguate", "birds.csv", "-o", "labels.csv")
    table = pd.read_csv("labels.csv")
    assert table["confidence"].is_monotonic_increasing
    assert table.iloc[-1][["name", "label", "confidence"]].tolist() == ["third", "crow", 1]
    assert "'=1+1" in {*table["label"], *table["runner_up"]}
    (tmp_path / "new.csv").write_text("length,width,colour\n6.4,2.9,black\n")
    ucl("disambiguate", "birds.csv", "--predict", "new.csv", "-o", "new-labels.csv")
    assert pd.read_csv("new-labels.csv")["label"].tolist() == ["crow"]


@pytest.mark.parametrize(
    ("arguments", "code", "words"),
    [
        ("inspect absent.csv", 1, "Check the path"),
        ("evaluate glas", 1, "Choose from glass"),
        ("evaluate glass -m svm", 2, "No method is called"),
        ("evaluate glass --tau-low 0.9", 2, "above --tau-high"),
        ("evaluate glass -o birds.csv", 1, "not a result file"),
        ("evaluate glass --folds-file birds.csv", 1, "the data has 214"),
        ("evaluate patches", 1, "LIFT"),
        ("sweep birds.csv --vary r", 2, "its own candidates"),
        ("sweep glass --vary rho=7", 2, "range"),
        ("disambiguate birds.csv -o birds.csv", 2, "replace an input"),
    ],
)
def test_errors(arguments, code, words):
    assert words in ucl(*arguments.split(), code=code)


def test_evaluate_on_given_folds(tmp_path):
    (tmp_path / "folds.csv").write_text("fold\n" + "\n".join(str(row % 3) for row in range(101)))
    output = ucl("evaluate", "zoo", "-m", "ucl", "-m", "pl-le", "--folds-file", "folds.csv", "--jobs", "1")
    assert "0.9009 ± 0.1054" in output
    assert "reconstruction" in output
    assert fits(tmp_path / "ucl-results.jsonl")["fold"].tolist() == [0, 1, 2] * 2
    assert "On these folds" in ucl("evaluate", "zoo", "--ablation", "--folds", "2", "--jobs", "1")


def test_a_killed_run_resumes(tmp_path):
    arguments, path = [*SWEEP[:-1], "20", "--jobs", "1"], tmp_path / "ucl-results.jsonl"
    process = psutil.Popen([sys.executable, "-m", "ucl", *arguments], stderr=subprocess.DEVNULL)
    while process.poll() is None and not (path.exists() and path.read_bytes().count(b"\n") > 4):
        time.sleep(0.005)
    process.kill()
    process.wait()
    kept = path.read_bytes().rpartition(b"\n")[0]
    assert 4 <= kept.count(b"\n") < 40
    ucl(*arguments)
    ucl(*arguments, "-o", "whole.jsonl")
    assert path.read_bytes().startswith(kept)
    assert path.read_bytes().count(b"\n") == 41
    pd.testing.assert_frame_equal(fits(path), fits(tmp_path / "whole.jsonl"))


def test_local_cores_and_a_dask_cluster_give_the_same_numbers(tmp_path):
    from distributed import LocalCluster

    sweep = ["sweep", "yeast", *SWEEP[2:]]
    ucl(*sweep, "--jobs", "1", "-o", "one.jsonl")
    ucl(*sweep, "-o", "all.jsonl")
    with LocalCluster(host="127.0.0.1", n_workers=2, threads_per_worker=1, dashboard_address=None) as cluster:
        ucl(*sweep, "--scheduler", cluster.scheduler_address, "-o", "dask.jsonl")
        assert sum(count.duration_average > 0 for count in cluster.scheduler.task_prefixes.values()) >= 1
    for other in ("all.jsonl", "dask.jsonl"):
        pd.testing.assert_frame_equal(fits(tmp_path / "one.jsonl"), fits(tmp_path / other))


def test_reproduce_writes_the_papers_tables_and_figures(tmp_path):
    ucl("reproduce", "zoo", "birds.csv", "--folds", "2", "-o", "paper")
    names = {path.name for path in (tmp_path / "paper").iterdir()}
    assert {
        "table-2.csv",
        "table-5.tex",
        "table-6.csv",
        "figure-1-zoo.html",
        "figure-2-rho.html",
        "figure-3.html",
    } <= names
    assert len(pd.read_csv(tmp_path / "paper/table-2.csv")) == 3 * 9
    tally = pd.read_csv(tmp_path / "paper/wins-ties-and-losses-made-candidates.csv")
    assert {sum(map(int, counts.split("/"))) for counts in tally["By t-test"]} == {10}
