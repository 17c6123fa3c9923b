import pytest
from click.testing import CliRunner

from tests.panels.tab import Tab, parts
from ucl.cli import main
from ucl.experiments.results.result_file import parse_fits
from ucl.experiments.setup.designs import COMPARISONS, SWEEPS
from ucl.panels.choices import ResultFile
from ucl.panels.experiments import result_files, saved_sweeps
from ucl.panels.values import Picture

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


def opened(content):
    return Tab(result_file=ResultFile("results.jsonl", parse_fits(content, "results.jsonl")))


def choose(tab, menus, words):
    ((name, value),) = ((menu.name, value) for menu in menus for value, title in menu.titles.items() if words in title)
    return tab.change(**{name: value})


def n_rows(tab, panel):
    return tab.rendered(panel).html.count("<tr") - 1


def test_an_ablation_and_a_comparison(results):
    tab, comparison = opened(results), result_files.saved_comparison
    assert "Best first, over 3 folds" in tab.text(result_files.saved_ablation)
    assert n_rows(tab, comparison) == 2
    choose(tab.change(compare_reference="ipal"), result_files.comparison_menus(tab.view), "All of them")
    assert n_rows(tab, comparison) == 4 and "Change from IPAL" in tab.text(comparison)
    assert len(parts(tab.value(comparison), Picture)) == 1 and tab.download(comparison, "ranks.svg")[:4] == b"<svg"
    assert tab.press(result_files.banner, "Close", COMPARISONS).choices.result_file is None


def test_sweeps(results):
    tab, sweep = opened(results), saved_sweeps.saved_sweep
    menus = saved_sweeps.menus(tab.view)[:1]
    assert len(choose(tab, menus, "prototypes per row").traces(sweep, "curves")) == 2
    assert len(choose(tab, menus, "neighbours").traces(sweep, "grid")[0]["z"]) == 2
    assert "Change from ridge = 0.05" in choose(tab, menus, "ridge").text(sweep)


def test_a_cut_file_says_so_and_gives_no_final_verdict(results):
    tab = opened(b"".join(results.splitlines(keepends=True)[:10]))
    assert "has 9 of the 12 fits" in tab.text(result_files.banner, COMPARISONS)
    assert "Unfinished. Best first, over 2 folds" in tab.text(result_files.saved_comparison)
    assert "has no results for this page" in tab.text(result_files.banner, SWEEPS)


def test_the_released_files_open(shared):
    folder = shared / "released/f13b3e6"
    assert "PRODEN" in opened((folder / "results-v1.jsonl").read_bytes()).text(result_files.saved_comparison)
    assert "Change from ρ = 0.2" in opened((folder / "sweep-v1.jsonl").read_bytes()).text(saved_sweeps.saved_sweep)
