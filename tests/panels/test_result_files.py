import pytest
from click.testing import CliRunner

from tests.panels.tab import parts
from tests.panels.test_one_study import opened
from ucl.cli import main
from ucl.panels.experiments import result_files
from ucl.panels.values import Picture

FINDING = result_files.saved_finding
COMMANDS = (
    "evaluate iris wine -m ucl -m ipal",
    "evaluate iris --ablation",
    "sweep iris wine --vary rho=0.1,0.3",
    "sweep iris --vary k=3,5 --vary alpha=0,1",
    "sweep iris -m sure --vary ridge",
)


def results_of(commands, folder):
    path = folder / "results.jsonl"
    for command in commands:
        arguments = [*command.split(), "--folds", "3", "--jobs", "1", "-o", str(path)]
        assert CliRunner().invoke(main, arguments).exit_code == 0
    return path.read_bytes()


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    return results_of(COMMANDS, tmp_path_factory.mktemp("results"))


def choose(tab, menu, words):
    offered = result_files.menus(tab.view)[menu]
    return tab.change(**{offered.name: next(value for value, title in offered.titles.items() if words in title)})


def test_a_comparison_can_be_asked_about_another_reference_or_measure(results):
    tab = opened(results)
    assert tab.rendered(FINDING).html.count("<tr") == 5 and "Change from UCL" in tab.text(FINDING)
    assert len(parts(tab.value(FINDING), Picture)) == 1 and tab.download(FINDING, "ranks.svg")[:4] == b"<svg"
    assert "Change from IPAL" in choose(tab, 1, "IPAL").text(FINDING)
    assert "How does" not in choose(tab, 2, "Covering").text(FINDING) and "Covering rate ±" in tab.text(FINDING)
    assert b"Change from IPAL" in tab.download(FINDING, "report.html")
    assert tab.press(FINDING, "Close").choices.result_file is None


def test_each_study_of_a_file_is_in_its_menu(results):
    tab = opened(results)
    assert len(result_files.menus(tab.view)[0].titles) == len(COMMANDS)
    assert "Change from P/U/N" in choose(tab, 0, "earn their place").text(FINDING)
    assert len(choose(tab, 0, "depend on ρ").traces(FINDING, "curves")) == 2
    assert len(choose(tab, 0, "depend on k and α").traces(FINDING, "grid")[0]["z"]) == 2
    assert "Change from ridge = 0.05" in choose(tab, 0, "ridge").text(FINDING)


def test_a_cut_file_says_so_and_gives_no_final_verdict(results):
    words = opened(b"".join(results.splitlines(keepends=True)[:10])).text(FINDING)
    assert "has 9 of its 12 fits" in words and "Unfinished. " in words


def test_commands_that_add_to_a_file_are_also_shown_together_and_one_that_is_extended_only_once(tmp_path):
    commands = ["evaluate iris -m ucl -m sure", "evaluate wine -m ucl", "evaluate wine -m ucl -m sure"]
    titles = result_files.menus(opened(results_of(commands, tmp_path)).view)[0].titles.values()
    assert [title.rpartition(" on ")[2] for title in titles] == ["Iris and Wine?", "Iris?", "Wine?"]


def test_the_released_files_open(shared):
    folder = shared / "released/f13b3e6"
    assert "PRODEN" in opened((folder / "results-v1.jsonl").read_bytes()).text(FINDING)
    assert "Change from ρ = 0.2" in opened((folder / "sweep-v1.jsonl").read_bytes()).text(FINDING)
