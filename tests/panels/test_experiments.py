import io
from itertools import chain, islice

import pandas as pd
import pytest

from tests.panels.tab import QUICK, Tab, never, parts
from tests.user_code import sample
from ucl._runtime.jobs import Job
from ucl.panels import picks
from ucl.panels.experiments import ablation, compare, lead_grid, sensitivity
from ucl.panels.frame import captions
from ucl.panels.values import Table
from ucl.plugins import load_user_code
from ucl.trials.methods import JURY

IRIS = "v=2&dataset=iris&folds=2"


def table_rows(tab, panel):
    """The text of each row of the panel's table, by its first cell."""
    markup = tab.rendered(panel).html
    return {
        row.split("</td>")[0].rpartition(">")[2]: row
        for row in markup.split("Class by class")[0].split("<tbody>")[-1].split("</tr>")
    }


def test_a_curve_is_a_paired_change_and_its_exports_match_the_screen():
    tab = Tab(sensitivity_parameter="rho")
    (curve,) = tab.traces(sensitivity.curve, "curves")
    assert curve["y"][list(curve["x"]).index(0.2)] == 0
    assert tab.text(sensitivity.curve).count("% ✕ ") == 6
    for name in ("curves-chart.csv", "sweep.csv"):
        table = pd.read_csv(io.BytesIO(tab.download(sensitivity.curve, name)))
        assert (100 * table["Change from ρ = 0.2"]).tolist() == pytest.approx(list(curve["y"]), abs=1e-3)
        spread = 100 * table["Change from ρ = 0.2, ± Holm's interval"].fillna(0)
        assert spread.tolist() == pytest.approx(list(curve["error_y"]["array"]), abs=1e-3)
    assert "over 6 folds under 3 seeds" in tab.text(sensitivity.curve)
    assert "over 8 folds under 4 seeds" in tab.press(sensitivity.curve, "More repeats").text(sensitivity.curve)
    assert tab.pick(sensitivity.curve, picks.ValueClicked(0.4), "curves").settings.rho == 0.4


def test_a_sweep_can_run_on_other_datasets_and_says_when_its_candidates_differ():
    tab = Tab(epsilon=0.95, sensitivity_datasets=("iris",), sensitivity_parameter="r")
    zoo, iris = tab.traces(sensitivity.curve, "curves")
    assert (zoo["name"], iris["name"], list(iris["x"])) == ("Zoo", "Iris", [1, 2])
    assert "these fits use only the one that varies" in tab.text(sensitivity.curve)


def test_a_cell_of_the_grid_sets_the_sliders():
    tab = Tab(IRIS)
    assert pd.isna(tab.traces(sensitivity.grid)[0]["z"][-1][0])
    settings = tab.pick(sensitivity.grid, picks.CellClicked(5, 1)).settings
    assert (settings.tau_high, settings.tau_low) == (0.8, 0.1)


def test_a_baseline_is_swept_over_its_own_arguments():
    tab = Tab(sensitivity_method="sure")
    assert len(tab.traces(sensitivity.shares)[0]["x"]) == 2
    assert "mistakes" in tab.text(sensitivity.curve)


def test_cancel_keeps_the_results_and_resume_finishes():
    def first_round(job):
        job.results += islice(job.source, 6)

    launches = iter([first_round, Job.run])
    tab = Tab(QUICK, launch=lambda job: next(launches)(job), seed=77)
    assert "6 of 36 fits" in tab.text(compare.methods)
    stopped = tab.press(compare.methods, "Cancel").text(compare.methods)
    assert "Stopped after 6 of 36" in stopped and "Unfinished." in stopped
    finished = tab.press(compare.methods, "Resume").change(compare_reference="ipal").text(compare.methods)
    assert len(tab.traces(compare.methods, "differences")[0]["x"]) == 5 and "Unfinished." not in finished
    assert "Change from IPAL" in finished


def test_a_costly_study_waits_for_a_click(shared):
    tab = Tab("v=2&dataset=birdsong", launch=never)
    assert "so it has not started" in tab.text(sensitivity.grid)
    assert "0 of " in tab.press(sensitivity.grid, "Run it").text(sensitivity.grid)
    assert "aggd" in compare.costly_titles(tab.change(compare_methods=("aggd", "pl-knn")).view)


def test_compare_chooses_by_family_and_draws_decisions_on_2d_data():
    tab = Tab("dataset=moons&folds=2&compare_methods=pl-knn,ucl", "compare")
    assert sum(name.startswith("decisions-") for name in tab.charts(compare.methods)) == 2
    tab.change(**compare.choosing_among(tab.choices, ("ipal", "pl-le"), ("pl-le",)))
    assert sum(name.startswith("decisions-") for name in tab.charts(compare.methods)) == 3
    assert "reconstruction" in tab.text(compare.methods)


def test_a_classifiers_ideas_can_be_switched_off():
    words = Tab().text(ablation.switches, JURY)
    assert "Change from Jury" in words and "Jury, without leaving out" in words


def test_ablation_draws_the_chosen_strategies_and_can_equal_their_prototypes():
    tab = Tab(r=3, ablation_strategies=("pn", "top", "candidates"))
    assert sum(name.startswith("strategy") for name in tab.charts(ablation.strategies)) == 3
    assert "over 6 folds" in tab.text(ablation.strategies)
    (table,) = parts(tab.change(equal_prototypes=True).value(ablation.strategies), Table)
    sizes = list(table.content[-1].values)[:-1]
    assert max(sizes) - min(sizes) < 0.5


def test_a_cell_of_the_lead_grid_opens_on_the_maps():
    tab = Tab(ablation_y="kind")
    cells = tab.traces(lead_grid.lead_grid, "grid")[0]
    assert pd.isna(cells["z"][2][1:]).all()
    shades_and_words = zip(chain(*cells["z"]), chain(*cells["text"]), strict=True)
    assert all(shade == 0 for shade, words in shades_and_words if "(" in words)
    choices = tab.pick(lead_grid.lead_grid, picks.CellClicked(1, 1), "grid").choices
    assert (choices.settings.r, choices.settings.look_alike, choices.ablation_strategies) == (2, True, ("pun", "pn"))


def test_a_users_rules_and_estimators_join_the_studies(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(sample.write_to(tmp_path))
    (tmp_path / "mine.py").rename(tmp_path / "hers.py")
    (tmp_path / "faulty.py").rename(tmp_path / "flawed.py")
    code = load_user_code(["hers", "flawed:crashing"])
    tab = Tab(user_code=code, ablation_changes=False, ablation_strategies=tuple(rule.name for rule in code.strategies))
    traces, words = tab.traces(ablation.strategies, "strategy-hers:top_only"), tab.text(ablation.strategies)
    assert [trace["name"].split()[1] for trace in traces[3:]] == ["negative", "positive"]
    assert any("Only the <b>best</b> candidate" in chart.label for chart in tab.charts(ablation.strategies).values())
    assert "This rule failed. ZeroDivisionError: division by zero (flawed.py, line 3)" in words
    for title in ("top_only (hers)", "PLKNN (hers)"):
        assert "±" in table_rows(tab, ablation.strategies)[title]
    assert "that PLKNN (hers) fixes or breaks" in tab.change(ablation_rival="hers:PLKNN").text(ablation.disagreements)

    rows = table_rows(tab.change(compare_methods=("ucl", "pl-knn", *code.rivals)), compare.methods)
    assert [rows[title].count("±") for title in ("PL-KNN", "PLKNN (hers)", "UCL with top_only (hers)")] == [3, 2, 2]
    assert "P/U/N is shown instead" in tab.change(partition=code.strategies[-1]).text(captions.stand_ins)
