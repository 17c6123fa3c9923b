import io
import json
import os
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import psutil
import pytest
from click.testing import CliRunner

from tests.benchmarks.common import synthetic
from tests.datasets.samples import VOTES
from tests.panels.tab import Tab, uploaded
from ucl.cli import main
from ucl.datasets.template import TEMPLATE
from ucl.panels.own_data import resolved

pytestmark = pytest.mark.slow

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
    """The file's lines, as any program would read them. A retried fit's last line counts."""
    lines = pd.DataFrame(map(json.loads, path.read_text().splitlines()[1:]))
    lines = lines.assign(id=lines["design"].str["id"]).drop_duplicates(["id", "position", "seed", "fold"], keep="last")
    return lines.drop(columns=["seconds", "id"]).sort_values(["variant", "rho", "fold"], ignore_index=True)


def test_inspect_says_what_it_inferred():
    output = ucl("inspect", "birds.csv", "--role", "width=ignore")
    assert all(
        line in output for line in ("6 rows, 4 features, 3 classes", "Role category: 'colour'", "Role ignore: 'width'")
    )


def test_disambiguate_and_predict(tmp_path):
    ucl("disambiguate", "birds.csv", "-o", "labels.csv")
    table = pd.read_csv("labels.csv")
    assert table["confidence"].is_monotonic_increasing
    assert table.iloc[-1][["name", "label", "confidence"]].tolist() == ["fifth", "hawk", 1]
    assert "'=1+1" in {*table["label"], *table["runner_up"]}
    (tmp_path / "new.csv").write_text("length,width,colour\n6.4,2.9,black\n")
    ucl("disambiguate", "birds.csv", "--predict", "new.csv", "-o", "new-labels.csv")
    assert pd.read_csv("new-labels.csv")["label"].tolist() == ["crow"]


@pytest.mark.parametrize(
    ("arguments", "code", "words"),
    [
        ("inspect absent.csv", 1, "Check the path"),
        ("evaluate glas", 1, "Choose from fashion"),
        ("evaluate glass -m svm", 2, "No method is called"),
        ("evaluate glass --tau-low 0.9", 2, "above --tau-high"),
        ("evaluate glass -o birds.csv", 1, "not a result file"),
        ("evaluate glass --folds-file birds.csv", 1, "the data has 214"),
        ("evaluate patches", 1, "LIFT"),
        ("sweep birds.csv --vary r", 2, "its own candidates"),
        ("sweep blobs --epsilon 0.95 --vary r", 2, "can't go with r"),
        ("sweep glass -m sure --vary beta", 2, "Choose from ridge"),
        ("evaluate glass -m ucl --reference sure", 2, "is not being run"),
        ("evaluate glass --equal-prototypes", 2, "goes with --ablation"),
        ("evaluate glass --ablation --papers-setup", 2, "Leave it or --ablation out"),
        ("evaluate glass --train-size 214", 1, "from 2 to 213"),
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
    assert "over 2 folds" in ucl("evaluate", "zoo", "--ablation", "--folds", "2", "--jobs", "1")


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
    with LocalCluster(host="127.0.0.1", n_workers=2, threads_per_worker=1, dashboard_address="127.0.0.1:0") as cluster:
        ucl(*sweep, "--scheduler", cluster.scheduler_address, "-o", "dask.jsonl")
        assert sum(count.duration_average > 0 for count in cluster.scheduler.task_prefixes.values()) >= 1
    for other in ("all.jsonl", "dask.jsonl"):
        pd.testing.assert_frame_equal(fits(tmp_path / "one.jsonl"), fits(tmp_path / other))


def test_reproduce_writes_the_papers_tables_and_figures(tmp_path, compile_latex, kaleido):
    ucl("reproduce", "zoo", "birds.csv", "--folds", "2", "-o", "paper", "--figures", "svg")
    texts = {path.name: path.read_text(encoding="utf-8") for path in (tmp_path / "paper").iterdir()}
    tables = [f"table-{number}.{kind}" for number in (2, 3, 5, 6) for kind in ("csv", "tex")]
    assert set(texts) == {*tables, "figure-1.svg", "figure-2.svg", "figure-3.svg", "figures.html", "results.jsonl"}
    assert len(pd.read_csv(tmp_path / "paper/table-2.csv")) == 3 * 9
    assert [sum(map(int, each.split("/"))) for each in pd.read_csv(tmp_path / "paper/table-3.csv")["Total"]] == [10] * 8
    assert all(
        f"({at}) Varying {name}" in texts["figure-2.svg"]
        for at, name in zip("abcd", ("τh", "τl", "α", "ρ"), strict=True)
    )
    assert texts["table-2.tex"].count("win/tie/loss") == 3
    compile_latex(*(texts[name] for name in tables if name.endswith("tex")))


def test_a_report_has_each_chart_as_a_pdf_one_column_wide(tmp_path, kaleido):
    ucl("evaluate", "iris", "wine", "-m", "sure", "-m", "pl-knn", "--q", "0.3", "--folds", "3", "--jobs", "1")
    ucl("sweep", "iris", "-m", "sure", "-m", "pl-knn", "--vary", "imbalance=1,10", "--folds", "3", "--jobs", "1")
    ucl("report", "ucl-results.jsonl", "-o", "paper", "--figures", "pdf")
    files = sorted((tmp_path / "paper").glob("*.pdf"))
    assert [path.stem for path in files] == ["figure-2", "figure", "ranks"]
    assert all(b"/MediaBox [0 0 240 " in path.read_bytes() for path in files)


def test_seeds_and_datasets_give_one_table_with_any_reference(tmp_path, compile_latex):
    methods = ("-m", "sure", "-m", "pl-knn", "-m", "ipal", "--reference", "pl-knn")
    output = ucl("evaluate", "iris", "wine", *methods, "--seed", "3", "--seed", "4", "--folds", "3", "--jobs", "1")
    assert all(words in output for words in ("Change from PL-KNN", "Holm", "Mean ranks"))
    assert set(fits(tmp_path / "ucl-results.jsonl")["seed"]) == {3, 4}
    ucl("report", "ucl-results.jsonl", "--reference", "ipal", "-o", "paper")
    table = pd.read_csv("paper/table.csv")
    assert table["Splits"].tolist() == [6] * 6
    assert table["Change from IPAL"].isna().tolist() == [False, False, True] * 2
    assert (tmp_path / "paper/ranks.svg").read_text(encoding="utf-8").count("IPAL") == 1
    compile_latex((tmp_path / "paper/table.tex").read_text(encoding="utf-8"))


def test_fashion_gets_its_usual_candidates_unless_told_otherwise(tmp_path):
    quick = ("fashion", "-m", "pl-knn", "--folds", "2", "--jobs", "1")
    ucl("evaluate", *quick)
    ucl("evaluate", *quick, "--r", "2", "--look-alike", "--noise", "0.2", "--train-size", "100")
    ucl("sweep", *quick, "--vary", "epsilon=0.2,0.9")
    table = fits(tmp_path / "ucl-results.jsonl")
    assert set(table["splitting"]) == {"draws"}
    conditions = set(table[["r", "look_alike", "noise", "train_size"]].itertuples(index=False))
    assert conditions == {(4, False, 0, 0), (2, True, 0.2, 100), (1, False, 0, 0)}


def test_a_baseline_is_swept_and_tuned(tmp_path):
    quick = ("glass", "-m", "pl-knn", "--folds", "2", "--jobs", "1")
    assert "reference" in ucl("sweep", *quick, "--vary", "k=1,10,50")
    assert set(fits(tmp_path / "ucl-results.jsonl")["arguments"].str["n_neighbors"].dropna()) == {1, 50}
    assert "PL-KNN, tuned" in ucl("evaluate", *quick, "--tune-over", "k=1,50")


def test_a_cut_file_is_called_unfinished(tmp_path):
    ucl("evaluate", "iris", "-m", "sure", "-m", "pl-knn", "--folds", "5", "--jobs", "1")
    lines = (tmp_path / "ucl-results.jsonl").read_bytes().splitlines(keepends=True)
    (tmp_path / "cut.jsonl").write_bytes(b"".join(lines[:6]))
    assert "is unfinished: it has 5 of its 10 fits" in ucl("report", "cut.jsonl", "-o", "paper")
    assert pd.read_csv("paper/table.csv")["Splits"].tolist() == [2, 2]


def test_false_candidates_are_made_for_a_file_only_on_request(tmp_path):
    (tmp_path / "plain.csv").write_text("w,label\n1,a\n2,a\n3,b\n8,b\n9,b\n8.5,\n")
    assert "learns from 5 known labels" in ucl("disambiguate", "plain.csv", "-o", "kept.csv", "--method", "jury")
    assert pd.read_csv("kept.csv").sort_values("row")["label"].tolist() == list("aabbbb")
    assert "False candidates were added" in ucl("disambiguate", "plain.csv", "-o", "made.csv", "--r", "1")
    assert set(pd.read_csv("made.csv")["candidates"]) == {"a|b"}


def test_jury_is_valid_wherever_ucl_plus_is(tmp_path):
    ucl("evaluate", "iris", "--ablation", "-m", "jury", "--folds", "2", "--jobs", "1")
    ablated = fits(tmp_path / "ucl-results.jsonl")
    assert ((ablated["method"] == "jury") | (ablated["classifier"] == "jury")).all()
    assert (
        "ridge" in ucl("sweep", "iris", "-m", "jury", "--vary", "ridge=0.05,0.5", "--folds", "2", "--jobs", "1").lower()
    )


def test_a_long_fit_says_how_long_shows_progress_and_stops(tmp_path):
    data = synthetic(3000, 20, 1000)
    np.savez(tmp_path / "wide.npz", X=data.X, candidates=data.candidates)
    # When the tests run in the background, their children inherit an ignored Ctrl+C.
    script = "import signal, ucl.cli; signal.signal(signal.SIGINT, signal.default_int_handler); ucl.cli.main()"
    command = [sys.executable, "-c", script, "disambiguate", "wide.npz", "-o", "labels.csv"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        assert any("will take about" in line for line in process.stderr)
        assert any("so far" in line for line in process.stderr)
        process.send_signal(signal.SIGINT)
        assert process.wait(60) and "Traceback" not in process.stderr.read()
    assert not (tmp_path / "labels.csv").exists()


def test_her_own_table_comes_back_and_its_checks_are_kept(tmp_path):
    ucl("disambiguate", "birds.csv", "--own-table", "--method", "jury", "-o", "own.csv")
    table = pd.read_csv("own.csv")
    assert table.iloc[:, :-6].equals(pd.read_csv("birds.csv"))
    table = table.astype({"ucl_checked": object})
    table.loc[1, ["ucl_label", "ucl_checked"]] = ["hawk", "x"]
    table.to_csv("own.csv", index=False)
    ucl("disambiguate", "own.csv", "-o", "labels.csv")
    second = pd.read_csv("labels.csv").set_index("name").loc["second"]
    assert second[["row", "label", "confidence", "checked"]].tolist() == [2, "hawk", 1, "yes"]


def test_an_output_keeps_its_permissions_and_its_link_and_a_pipe_stays_one(tmp_path):
    (private := tmp_path / "private.csv").touch(0o600)
    (tmp_path / "link.csv").symlink_to(private)
    ucl("disambiguate", "birds.csv", "-o", "link.csv")
    assert private.stat().st_mode & 0o777 == 0o600 and (tmp_path / "link.csv").is_symlink()
    os.mkfifo(pipe := tmp_path / "pipe")
    with ThreadPoolExecutor() as pool:
        received = pool.submit(pipe.read_bytes)
        ucl("disambiguate", "birds.csv", "-o", "pipe")
    assert received.result() == private.read_bytes() and pipe.is_fifo()


def test_a_built_in_datasets_file_is_never_the_output(tmp_path, monkeypatch):
    monkeypatch.setenv("UCL_DATA_DIR", str(tmp_path))
    (tmp_path / "lost.mat").write_bytes(b"precious")
    assert "built-in dataset's file" in ucl("disambiguate", "lost", "-o", "lost.mat", code=2)
    assert (tmp_path / "lost.mat").read_bytes() == b"precious"


def test_coarse_labels_and_unlabelled_rows(tmp_path):
    (tmp_path / "coarse.csv").write_text("w,candidates\n1,owl\n2,raptor\n3,\n4,crow\n")
    (tmp_path / "groups.csv").write_text("raptor,owl|hawk\n")
    assert "1.75 candidates a row" in ucl("inspect", "coarse.csv", "--groups", "groups.csv", "--unlabelled")


def test_disambiguate_resolves_as_the_page_does(tmp_path):
    (tmp_path / "votes.csv").write_bytes(content := VOTES.to_csv(index=False).encode())
    for flags, choices in (([], {}), (["--beta", "0.5"], {"results_method": "ucl", "beta": 0.5})):
        ucl("disambiguate", "votes.csv", "-o", "labels.csv", *flags)
        page = Tab(**uploaded("votes.csv", content), **choices).download(resolved.labels, "resolved-labels.csv")
        assert pd.read_csv("labels.csv").equals(pd.read_csv(io.BytesIO(page)).drop(columns="About", errors="ignore"))


@pytest.mark.parametrize("module", ["ucl.cli", "ucl.dashboard.server"])
def test_the_command_and_the_server_start_without_the_slow_libraries(module):
    code = f"import sys, {module}; print(sorted({{'sklearn', 'scipy', 'pandas', 'umap'}} & set(sys.modules)))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "[]"
