import pytest
from click.testing import CliRunner

from ucl._formats.rank_diagram import rank_diagram
from ucl.cli import main

COMMANDS = (
    "evaluate iris wine -m ucl -m ipal",
    "evaluate iris --ablation",
    "sweep iris wine --vary rho=0.1,0.3",
)


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    path = tmp_path_factory.mktemp("results") / "results.jsonl"
    for command in COMMANDS:
        arguments = [*command.split(), "--folds", "3", "--jobs", "1", "-o", str(path)]
        assert CliRunner().invoke(main, arguments).exit_code == 0
    return path.read_bytes()


def test_pages_open_a_result_file(visitor, results):
    visitor.open("ablation?dataset=zoo&folds=2&ablation_strategies=pn").click(
        "Open a result file from the command line"
    )
    assert "Best first, over 3 folds" in visitor.upload("results.jsonl", results).text
    page = visitor.go("Experiments", "Compare").page
    assert "results.jsonl" in page.locator(".st-key-title").inner_text()
    assert page.locator(".ucl-table tbody tr").count() == 2
    visitor.choose("Measure changes from", "IPAL").choose("Results for", "All of them")
    assert page.locator(".ucl-table tbody tr").count() == 4
    assert "Change from IPAL" in visitor.text
    assert page.locator(".ucl-picture").evaluate("(picture) => picture.naturalWidth") == 320
    assert len(visitor.go("Experiments", "Sensitivity").figure("curves")) == 2


def test_the_rank_diagram_keeps_its_names_inside(visitor):
    visitor.page.set_content(rank_diagram(["SURE", "PL-KNN", "A VERY LONG NAME " * 3, "鳥" * 30], [1, 2, 3, 4], 2))
    box = visitor.page.locator("svg").evaluate("(svg) => [svg.getBBox().x, svg.getBBox().width]")
    assert box == [0, 240]
