"""Studies give one verdict, say what they are, and lead to why."""

import io
import re
from itertools import chain, islice
from urllib.parse import urlencode

import pandas as pd
import pytest

from tests.panels.tab import QUICK, SMALL_FASHION, Tab, parts
from ucl.dashboard.state import address, commands
from ucl.experiments.results.pairing import unfinished_warning
from ucl.experiments.results.result_file import parse_fits
from ucl.panels import lift
from ucl.panels.experiments import ablation, compare, sensitivity, suggestion
from ucl.panels.pipeline import gap, scores
from ucl.panels.values import Gallery, Notice

FEW_DRAWS = "v=2&folds=5&train_size=150"


def saved(tab, panel, name):
    return pd.read_csv(io.BytesIO(tab.download(panel, name)))


def verdict(tab, panel):
    return next(notice.text for notice in parts(tab.value(panel), Notice) if notice.kind == "verdict")


def test_the_accuracy_page_says_why_ucl_is_behind():
    tab = Tab("v=2")
    sentence, table = verdict(tab, gap.features_ladder), saved(tab, gap.features_ladder, "features-ladder-chart.csv")
    lead, steps = tab.stat(scores.lead), table["Change from the rung before"]
    assert (
        sentence.startswith(f"UCL is {lead[1:4]} points behind SURE alone")
        and f"{100 * steps.sum():.1f}" == f"-{lead[1:4]}"
    )
    assert f"{-100 * steps[1]:.1f} points, comes with describing a row by distances at all" in sentence
    assert "effective parameters" in sentence and "its own ridge" in sentence
    assert all(gallery.cards[0].picture for gallery in parts(tab.value(gap.features_by_row), Gallery))


@pytest.mark.parametrize(
    ("changes", "n_rungs"),
    [({"method": "ucl-plus"}, 5), ({"method": "jury"}, 4), ({"partition": "none"}, 3), ({"classifier": "pl-knn"}, 4)],
)
def test_the_ladder_ends_at_the_chosen_method(changes, n_rungs):
    tab = Tab(**changes, r=3)
    rungs = tab.traces(gap.features_ladder)[0]["x"]
    assert len(rungs) == n_rungs and f"{100 * abs(rungs[-1] - rungs[0]):.1f}" in tab.stat(scores.lead)


def test_a_move_of_two_sliders_is_shared_between_them():
    tab = Tab(SMALL_FASHION, settings_before=Tab(SMALL_FASHION).settings, rho=0.02, ridge=0.8)
    table = saved(tab.press(scores.last_move, "Why?"), gap.what_changed, "why-settings.csv")
    assert table["Setting"].tolist() == ["ρ", "ridge"]
    assert f"{100 * table['Share of the change'].sum():.1f}".replace("-", "−") == tab.stat(scores.last_move).split()[0]


def test_the_ridge_is_in_links_and_shows_its_effective_parameters():
    sizes = [int(Tab(f"{QUICK}&ridge={ridge}").text(scores.effective_parameters).split()[0]) for ridge in (0.003, 0.8)]
    assert sizes[0] > 2 * sizes[1]
    assert "at the chosen" in Tab(f"{QUICK}&ridge=auto").text(scores.effective_parameters)
    assert address.to_query(Tab(ridge="auto").choices, "overview")["ridge"] == "auto"


@pytest.mark.slow
def test_a_grids_sentence_cells_and_export_agree():
    tab = Tab("v=2&train_size=200&sensitivity_method=sure&sensitivity_x=guidance&sensitivity_y=ridge", "sensitivity")
    table, cells = saved(tab, sensitivity.grid, "grid.csv"), tab.traces(sensitivity.grid)[0]
    change = "Change from Push for the best candidate = 0.3, ridge = 0.05"
    clear = table[table["Finding"].isin(["higher", "lower"])]
    assert clear.index.tolist() == table.index[table[change].abs() > table[f"{change}, ± 95% interval"]].tolist()
    assert sum("<b>" in words for words in chain(*cells["text"])) == len(clear) > 0
    sentence, worst = verdict(tab, sensitivity.grid), clear.loc[clear[change].idxmin()]
    assert sentence.startswith(f"{len(clear)} of 34 changes")
    assert re.search(
        f"= {worst.iloc[1]:g}, ridge = {worst['ridge']:g} lowers .* most, by {-100 * worst[change]:.1f}", sentence
    )
    assert cells["colorbar"]["title"]["text"] == f"{change}, points"


def test_the_ranking_has_each_curves_own_row_and_calls_an_unused_slider_unused():
    tab = Tab(r=3, partition="pn")
    ranking = saved(tab, sensitivity.ranking, "ranking.csv").set_index("Parameter")
    assert ranking.index[ranking["Finding"] == "unused"].tolist() == ["τl · negative below", "α · weight of U"]
    assert "UCL with PN does not use τl and α" in verdict(tab, sensitivity.ranking)
    assert "does not use α" in tab.text(sensitivity.curve)
    for name, label in (("sigma", "σ · bandwidth"), ("ridge", "ridge · smoothing")):
        curve, row = saved(tab.change(sensitivity_parameter=name), sensitivity.curve, "sweep.csv"), ranking.loc[label]
        assert curve[curve.iloc[:, 1] == row["Moved to"]].iloc[0, 3:7].tolist() == row.iloc[1:5].tolist()


def test_the_shares_stand_beside_the_ranking_and_lead_to_a_heat_map():
    tab = Tab(SMALL_FASHION, sensitivity_method="sure", sensitivity_view="ranking")
    shares = saved(tab, sensitivity.ranking, "shares.csv")
    assert shares.iloc[0, :3].tolist() == ["ridge", 0.003, 0.8] and "R² of" in shares["About"][0]
    (label,) = (each for each in tab.rendered(sensitivity.ranking).handlers if "interact most" in each)
    choices = tab.press(sensitivity.ranking, label).choices
    assert (choices.sensitivity_view, {choices.sensitivity_x, choices.sensitivity_y}) == ("grid", {"ridge", "guidance"})


def test_every_row_of_a_study_leads_to_its_explanation():
    tab = Tab(r=3, sensitivity_parameter="rho", compare_methods=("ucl", "pl-knn", "sure"), ablation_strategies=("pn",))
    assert "Why? ρ = 0.6 against ρ = 0.2" in tab.press(sensitivity.curve, "Why?ρ = 0.6").text(sensitivity.curve)
    assert "Why? SURE against UCL" in tab.press(compare.methods, "Why?sure").text(compare.methods)
    assert "Why? Plain features against P/U/N" in tab.press(ablation.strategies, "Why?plain").text(
        ablation.disagreements
    )


@pytest.mark.slow
def test_own_ridges_say_when_they_change_a_verdict():
    tab = Tab("v=2&dataset=spirals&train_size=200&ridge=3.2", compare_methods=("ucl", "pl-knn"), compare_repeats=1)
    assert "Own ridges" not in tab.text(compare.methods)
    words = tab.change(compare_own_ridge=True).text(compare.methods)
    assert re.search(r"in place of 3.2 for all, change 1 verdict: “PL-KNN” goes from higher \(\+", words)
    table = saved(tab.change(ablation_own_ridge=True, ablation_strategies=("pn",)), ablation.strategies, "ablation.csv")
    assert "ridge = auto" in table["About"][0] and "Finding" in table


def test_another_strategy_or_slider_is_not_set_beside_ucls_published_figure():
    assert "Published" in Tab(compare_methods=("ucl",)).text(compare.methods)
    shuffled = Tab(f"{QUICK}&partition=shuffled", compare_methods=("ucl",))
    assert saved(shuffled, compare.methods, "comparison.csv")["Method"].tolist() == ["UCL with Shuffled (control)"]
    moved = Tab(rho=0.02, compare_methods=("ucl",))
    assert "Published" not in shuffled.text(compare.methods) + moved.text(compare.methods)
    assert "Zoo, ρ = 0.02, seeds 0, 1, 2" in saved(moved, compare.methods, "comparison.csv")["About"][0]


def test_a_cancelled_study_is_marked_in_every_export():
    tab = Tab(launch=lambda job: job.results.extend(islice(job.source, 8)), seed=78, compare_methods=("ucl", "sure"))
    tab.text(compare.methods)
    rendered = tab.press(compare.methods, "Cancel").rendered(compare.methods)
    assert "is unfinished" in unfinished_warning(parse_fits(rendered.files.pop("comparison.jsonl")(), ""))
    assert len(rendered.files) == 5 and all(b"Unfinished" in make() for make in rendered.files.values())
    assert all("Unfinished" in sections["about"] for sections in rendered.widgets.values())


def test_the_papers_test_is_mentioned_only_where_it_differs_and_with_the_reason():
    words = Tab(FEW_DRAWS, compare_methods=("ucl", "sure", "pl-knn", "ipal", "jury"), compare_repeats=1).text(
        compare.methods
    )
    assert re.search("The paper's t-test would call “.*independent samples", words)
    assert "t-test" not in Tab(compare_methods=("ucl",)).text(compare.methods)


def test_more_repeats_are_in_the_address_and_are_reset():
    tab = Tab(compare_methods=("ucl", "sure")).press(compare.methods, "More repeats")
    shared = Tab(urlencode(address.to_query(tab.choices, "compare")), "compare")
    assert verdict(shared, compare.methods) == verdict(tab, compare.methods) and "over 8 folds" in tab.text(
        compare.methods
    )
    assert "over 6 folds" in tab.change(**commands.reset(tab.choices) | {"n_folds": 2}).text(compare.methods)


def test_tuning_keeps_the_reference_and_sure_is_on_from_the_start():
    tab = Tab("v=2&dataset=iris&folds=2", compare_reference="pl-knn", compare_repeats=1)
    assert "SURE" in compare.reference_menu(tab.view).titles.values()
    tab.change(compare_tuned=True, compare_methods=("sure", "pl-knn"))
    assert "Change from PL-KNN, tuned" in tab.text(compare.methods)
    assert (
        compare.reference_menu(tab.change(compare_reference="pl-knn+tuned", compare_tuned=False).view).chosen
        == "pl-knn"
    )


def test_a_suggestion_says_which_sliders_it_resets():
    tab = Tab("v=2&dataset=iris&folds=2", tau_low=0.01, n_neighbors=33, ridge=0.2)
    assert re.search(
        "also returns your other sliders to their defaults: .*(k = 10|τl = 0.2)", tab.text(suggestion.search)
    )
    choices = tab.press(suggestion.search, "Accept").choices
    assert "returned these to their defaults" in choices.notices[0] and choices.settings.ridge == 0.2


def test_lifts_export_names_its_folds_and_seed():
    about = saved(Tab(seed=3, lift_ratio=0.05), lift.lift_metrics, "lift.csv")["About"][0]
    assert about == "patches, r = 0.05, seed 3: 2 of 2 folds."
