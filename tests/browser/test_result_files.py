from tests.panels.test_result_files import COMMANDS, results_of
from ucl._formats.rank_diagram import rank_diagram


def test_pages_open_a_result_file(visitor, tmp_path):
    page = visitor.open("ablation?dataset=zoo&folds=2&ablation_strategies=pn").page
    visitor.click("Open a result file")
    assert (
        "Which method is best on Iris and Wine?"
        in visitor.upload("results.jsonl", results_of(COMMANDS[:3], tmp_path)).text
    )
    assert "results.jsonl" in visitor.go("Experiments", "Compare").page.locator(".st-key-title").inner_text()
    assert "Change from IPAL" in visitor.choose("Measure changes from", "IPAL").text
    assert page.locator(".ucl-picture").evaluate("(picture) => picture.naturalWidth") == 320
    page.reload()
    assert "Change from IPAL" in visitor.settle().text and visitor.query["file_reference"] == "ipal"
    assert len(visitor.choose("Study", "3. How does").figure("curves")) == 2
    assert (
        "result file lost.jsonl, which the server does not have" in visitor.open("compare?v=2&result=0-lost.jsonl").text
    )


def test_the_rank_diagram_keeps_its_names_inside(visitor):
    visitor.page.set_content(rank_diagram(["SURE", "PL-KNN", "A VERY LONG NAME " * 3, "鳥" * 30], [1, 2, 3, 4], 2))
    box = visitor.page.locator("svg").evaluate("(svg) => [svg.getBBox().x, svg.getBBox().width]")
    assert box == [0, 240]
