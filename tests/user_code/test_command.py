import re
import subprocess
import sys

import pandas as pd
import pytest

from tests.cli.test_commands import fits, ucl
from ucl.experiments import load_results
from ucl.plugins import load_user_code

pytestmark = pytest.mark.slow

EVALUATE = ["evaluate", "zoo", "--folds", "3", "-m", "ucl", "-m", "pl-knn", "-m", "mine:PLKNN", "-m", "mine:top_only"]


def line_of(output, title):
    return next(line for line in output.splitlines() if line.strip().startswith(f"{title} "))


def test_one_process_local_cores_and_dask_workers_that_lack_her_files_agree(folder, monkeypatch):
    from distributed import LocalCluster

    monkeypatch.chdir(folder.parent)
    with LocalCluster(host="127.0.0.1", n_workers=1, threads_per_worker=1, dashboard_address="127.0.0.1:0") as cluster:
        monkeypatch.chdir(folder)
        ucl(*EVALUATE, "--scheduler", cluster.scheduler_address, "-o", "dask.jsonl")
    output = ucl(*EVALUATE, "--jobs", "1", "-o", "one.jsonl")
    ucl(*EVALUATE, "--jobs", "2", "-o", "two.jsonl")
    for other in ("two.jsonl", "dask.jsonl"):
        pd.testing.assert_frame_equal(fits(folder / "one.jsonl"), fits(folder / other))

    scores = fits(folder / "one.jsonl").groupby("variant_key")["accuracy"].mean()
    assert set(scores.index) == {"ucl", "pl-knn", "mine:PLKNN", "ucl+mine:top_only"}
    assert scores["pl-knn"] != scores["mine:PLKNN"] > 0.5
    # Only the paper's methods have a published figure beside the measured one.
    titles = ("PL-KNN", "PLKNN (mine)", "UCL with top_only (mine)")
    assert [bool(re.search(r"\d{4} ± ", line_of(output, title))) for title in titles] == [True, False, False]


def test_her_code_joins_an_ablation_a_sweep_and_disambiguation(folder):
    quick = ("zoo", "--folds", "2", "--jobs", "1")
    output = ucl("evaluate", *quick, "--ablation", "-m", "mine.py")
    assert all(line_of(output, title) for title in ("top_only (mine)", "PLKNN (mine)", "PN"))
    ucl("sweep", *quick, "--vary", "rho=0.1,0.3", "--partition", "mine:top_only", "-o", "sweep.jsonl")
    assert fits(folder / "sweep.jsonl")["uncertain"].tolist() == [0] * 4
    assert "Wrote 101 rows" in ucl("disambiguate", "zoo", "--partition", "mine:top_only", "-o", "labels.csv")


def test_her_code_stays_out_of_the_papers_tables_and_of_all(folder):
    ucl("evaluate", "iris", "--folds", "2", "--jobs", "1", "-m", "mine:PLKNN", "-o", "paper/results.jsonl")
    assert "mine" not in ucl("reproduce", "iris", "--part", "tables", "--folds", "2", "--jobs", "1", "-o", "paper")
    assert "mine" not in ucl("evaluate", "iris", "--folds", "2", "--jobs", "1", "-m", "all")


def test_a_rerun_resumes_until_she_edits_a_file_and_then_starts_a_study_of_its_own(folder):
    def run():
        command = [sys.executable, "-B", "-m", "ucl", "evaluate", "zoo", "--folds", "2", "--jobs", "1"]
        subprocess.run([*command, "-m", "pl-knn", "-m", "mine:PLKNN"], check=True, capture_output=True)
        return load_results(folder / "ucl-results.jsonl", "compare")

    first, again = run(), run()
    (folder / "weights.py").write_text("SHRINK = 0\n")
    edited = run()
    assert first.equals(again) and first.equals(load_results(folder / "ucl-results.jsonl", "compare (2)"))
    assert (edited["seconds"] == first["seconds"]).tolist() == [True, False] * 2  # PL-KNN's fits still hold
    assert edited["accuracy"].tolist() != first["accuracy"].tolist()


def test_a_module_offers_its_estimators_and_rules_and_not_its_helpers_or_imports(folder):
    code = load_user_code(["mine", str(folder / "faulty.py")])
    assert [method.name for method in code.methods] == ["mine:PLKNN", "faulty:wild"]
    assert [strategy.name for strategy in code.strategies] == ["mine:top_only", "faulty:crashing"]


@pytest.mark.parametrize(
    ("reference", "words"),
    [
        ("absent:Thing", "There is no module 'absent'"),
        ("absent.py", "There is no file absent.py"),
        ("mine:Absent", "It has top_only, PLKNN"),
        ("broken:Thing", "No module named 'no_such_library' (broken.py, line 2)"),
        ("weights.py", "no class with fit and predict"),
        ("faulty:Needy", "mine = Needy(…)"),
        ("faulty:number", "neither an estimator"),
        ("faulty:crashing", "division by zero (faulty.py, line 3)"),
        ("faulty:wild", "predicted 99"),
        ("json.py:Thing", "Rename json.py"),
    ],
)
def test_errors_name_the_cause(folder, reference, words):
    (folder / "json.py").touch()
    assert words in ucl("evaluate", "iris", "--folds", "2", "--jobs", "1", "-m", reference, code=1)


def test_a_file_in_a_package_can_import_its_siblings(folder):
    (package := folder / "lab" / "ideas").mkdir(parents=True)
    (package / "__init__.py").write_text("from sklearn.linear_model import Ridge")
    (package / "first.py").write_text("from . import Ridge\nstrong = Ridge(alpha=9)")
    assert [method.name for method in load_user_code(["lab/ideas/first.py"]).methods] == ["ideas.first:strong"]
