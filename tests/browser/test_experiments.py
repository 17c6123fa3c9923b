from click.testing import CliRunner
from playwright.sync_api import expect

from ucl.cli import main

QUICK = "dataset=zoo&folds=2"


def test_sensitivity_views_and_a_click_that_sets_the_sliders(visitor):
    visitor.open(f"sensitivity?{QUICK}").choose("Also on", "Iris").page.keyboard.press("Escape")
    assert [trace["name"] for trace in visitor.figure("curves")[1::2]] == ["Zoo", "Iris"]
    assert visitor.choose("Parameter", "false candidates").figure("curves")[3]["x"] == [1, 2]
    assert visitor.click("Two parameters").figure("grid")[0]["z"][-1][0] is None
    visitor.click_chart("grid", 5, 1)
    assert (visitor.query["tau_high"], visitor.query["tau_low"]) == ("0.8", "0.1")
    assert "Beyond the noise between seeds" in visitor.click("Which ones matter").text


def test_cancel_keeps_the_results_across_pages_and_resume_finishes(visitor):
    page = visitor.open("compare?seed=77", jobs=False).page
    expect(visitor.plot("methods")).to_be_visible()
    visitor.click("Cancel").go("Start", "Data").go("Experiments", "Compare")
    assert "Stopped after" in visitor.text
    expect(visitor.plot("methods")).to_be_visible()
    visitor.click("Resume")
    assert page.locator(".ucl-table tbody tr").count() == 12
    assert all(words in visitor.text for words in ("over 10 folds", "0.7106 ± 0.0742", "reconstruction"))


def test_ablation_switches_and_verdict(visitor):
    visitor.open(f"ablation?{QUICK}").click("k-means").click("PL-KNN").click("Propagation")
    assert {"clustering": "kmeans", "classifier": "pl-knn", "beta": "0.0"}.items() <= visitor.query.items()
    assert "On these folds" in visitor.text
    assert len(visitor.figure("differences")[0]["x"]) == 4
    assert visitor.click("UCL+").click("Co-occurrence").query["cooccurrence"] == "0"


def test_accepting_a_suggestion_moves_the_sliders(visitor):
    visitor.open(f"suggest?{QUICK}&k=33").click("Accept")
    assert visitor.query.get("k") != "33"
    assert "Best in hindsight" in visitor.click("Run it").text


def test_lift_follows_its_ratio(visitor):
    before = visitor.open("lift?folds=2").figure("lift")
    assert "Average precision" in visitor.text
    assert len(visitor.slide("ratio", 0.8, "lift").figure("lift")[-1]["x"]) > len(before[-1]["x"])


def test_pages_open_a_result_file(visitor, tmp_path):
    path = tmp_path / "results.jsonl"
    for command in (
        "evaluate iris -m ucl -m ipal",
        "evaluate iris --ablation",
        "sweep iris wine --vary rho=0.1,0.3",
        "sweep iris --vary k=3,5 --vary alpha=0,1",
    ):
        assert (
            CliRunner().invoke(main, [*command.split(), "--folds", "2", "--jobs", "1", "-o", str(path)]).exit_code == 0
        )
    visitor.open(f"ablation?{QUICK}").click("Open a result file from the command line").upload(
        path.name, path.read_bytes()
    )
    assert "Showing results.jsonl" in visitor.text
    assert visitor.go("Experiments", "Compare").page.locator(".ucl-table tbody tr").count() == 2
    assert len(visitor.go("Experiments", "Sensitivity").figure("curves")) == 4
    assert len(visitor.choose("Varied", "n_neighbors,alpha").figure("grid")[0]["z"]) == 2
