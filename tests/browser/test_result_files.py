import pytest
from click.testing import CliRunner

from ucl._formats.rank_diagram import rank_diagram
from ucl.cli import main

COMMANDS = (
    "evaluate iris wine -m ucl -m ipal",
    "evaluate iris --ablation",
    "sweep iris wine --vary rho=0.1,0.3",
    "sweep iris --vary k=3,5 --vary alpha=0,1",
    "sweep iris -m sure --vary ridge",
)


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    path = tmp_path_factory.mktemp("results") / "results.jsonl"
    for command in COMMANDS:
        arguments = [*command.split(), "--folds", "3", "--jobs", "1", "-o", str(path)]
        assert CliRunner().invoke(main, arguments).exit_code == 0
    return path.read_bytes()


def opened(visitor, content):
    visitor.open("ablation?dataset=zoo&folds=2&ablation_strategies=pn")
    return visitor.click("Open a result file from the command line").upload("results.jsonl", content)


def test_pages_open_a_result_file(visitor, results):
    assert "Best first, over 3 folds" in opened(visitor, results).text
    page = visitor.go("Experiments", "Compare").page
    assert page.locator(".ucl-loaded").inner_text() == "results.jsonl"
    assert page.locator(".ucl-table tbody tr").count() == 2
    visitor.choose("Measure changes from", "IPAL").choose("Results for", "All of them")
    assert page.locator(".ucl-table tbody tr").count() == 4
    assert "Change from IPAL" in visitor.text
    assert page.locator(".ucl-picture").evaluate("(picture) => picture.naturalWidth") == 320
    visitor.go("Experiments", "Sensitivity")
    assert len(visitor.choose("Varied", "prototypes per row").figure("curves")) == 2
    assert len(visitor.choose("Varied", "neighbours").figure("grid")[0]["z"]) == 2
    assert "Change from Ridge penalty = 0.05" in visitor.choose("Varied", "Ridge").text


def test_the_rank_diagram_keeps_its_names_inside(visitor):
    visitor.page.set_content(rank_diagram(["SURE", "PL-KNN", "A VERY LONG NAME " * 3, "鳥" * 30], [1, 2, 3, 4], 2))
    box = visitor.page.locator("svg").evaluate("(svg) => [svg.getBBox().x, svg.getBBox().width]")
    assert box == [0, 240]


def test_a_cut_file_says_so_and_gives_no_final_verdict(visitor, results):
    opened(visitor, b"".join(results.splitlines(keepends=True)[:10])).go("Experiments", "Compare")
    assert all(words in visitor.text for words in ("has 9 of the 12 fits", "Unfinished. Best first, over 2 folds"))
