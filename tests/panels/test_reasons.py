"""Studies give one verdict, say what they are, and lead to why."""

import html
import io
import re
from itertools import chain, islice
from urllib.parse import urlencode

import pandas as pd
import pytest

from tests.panels.tab import QUICK, SMALL_FASHION, Tab, parts
from ucl.dashboard.state import address, commands
from ucl.experiments.result_file import parse_results
from ucl.panels import lift
from ucl.panels.experiments import ablation, compare, sensitivity
from ucl.panels.pipeline import scores
from ucl.panels.values import Gallery, Notice


def saved(tab, panel, name):
    return pd.read_csv(io.BytesIO(tab.download(panel, name)))


def verdict(tab, panel):
    return next(notice.text for notice in parts(tab.value(panel), Notice) if notice.kind == "verdict")


def test_the_accuracy_page_says_why_ucl_is_behind():
    tab = Tab("v=2")
    sentence, table = (
        verdict(tab, scores.features_ladder),
        saved(tab, scores.features_ladder, "ladder-differences-chart.csv"),
    )
    lead, steps = tab.stat(scores.lead), table["Change from the step before"]
    assert f"{100 * steps.sum():.1f}" == f"-{lead[1:4]}"
    assert f"{-100 * steps[1]:.1f} points lower with distances to all rows than with the plain features" in sentence
    assert "with each side's own ridge" in tab.text(scores.features_ladder)
    assert all(gallery.cards[0].picture for gallery in parts(tab.value(scores.features_by_row), Gallery))


@pytest.mark.parametrize(
    ("changes", "n_rungs"),
    [({"method": "ucl-plus"}, 5), ({"method": "jury"}, 4), ({"partition": "none"}, 3), ({"classifier": "pl-knn"}, 4)],
)
def test_the_ladder_ends_at_the_chosen_method(changes, n_rungs):
    tab = Tab(**changes, r=3)
    steps = tab.traces(scores.features_ladder, "ladder-differences")[0]["x"]
    assert len(steps) == n_rungs - 1 and f"{abs(steps.sum()):.1f}" in tab.stat(scores.lead)


def test_a_move_of_two_sliders_is_shared_between_them():
    tab = Tab(SMALL_FASHION, settings_before=Tab(SMALL_FASHION).settings, rho=0.02, ridge=0.8)
    table = saved(tab.press(scores.last_move, "Why?"), scores.what_changed, "why-settings.csv")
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
    assert clear.index.tolist() == table.index[table[change].abs() > table[f"{change}, ± Holm's interval"]].tolist()
    assert sum("<b>" in words for words in chain(*cells["text"])) == len(clear) > 0
    sentence, worst = verdict(tab, sensitivity.grid), clear.loc[clear[change].abs().idxmax()]
    assert f"; {len(clear)} of 34 differences" in sentence
    assert re.search(
        f"{-100 * worst[change]:.1f} points lower with .* = {worst.iloc[1]:g}, ridge = {worst['ridge']:g} than",
        sentence,
    )
    assert cells["colorbar"]["title"]["text"] == f"Held-out accuracy<br>{change}, points"


def test_the_shares_lead_to_a_heat_map():
    tab = Tab(SMALL_FASHION, sensitivity_method="sure", sensitivity_view="ranking")
    shares = saved(tab, sensitivity.shares, "shares.csv")
    assert shares.iloc[0, :3].tolist() == ["ridge", 0.003, 0.8] and "R² of" in tab.text(sensitivity.shares)
    (label,) = (each for each in tab.rendered(sensitivity.shares).handlers if "interact most" in each)
    choices = tab.press(sensitivity.shares, label).choices
    assert (choices.sensitivity_view, {choices.sensitivity_x, choices.sensitivity_y}) == ("grid", {"ridge", "guidance"})


def test_every_row_of_a_study_leads_to_its_explanation():
    tab = Tab(r=3, sensitivity_parameter="rho", compare_methods=("ucl", "pl-knn", "sure"), ablation_strategies=("pn",))
    assert "Why? ρ = 0.6 against ρ = 0.2" in tab.press(sensitivity.curve, "Why?rho = 0.6").text(sensitivity.curve)
    assert "Why? SURE against UCL" in tab.press(compare.methods, "Why?sure").text(compare.methods)
    assert "Why? Plain features against P/U/N" in tab.press(ablation.strategies, "Why?plain").text(
        ablation.disagreements
    )


def test_another_strategy_or_slider_is_not_set_beside_ucls_published_figure():
    assert "Published" in Tab(compare_methods=("ucl",)).text(compare.methods)
    shuffled = Tab(f"{QUICK}&partition=shuffled", compare_methods=("ucl",))
    assert saved(shuffled, compare.methods, "compare.csv")["Method"].tolist() == ["UCL with Shuffled (control)"]
    moved = Tab(rho=0.02, compare_methods=("ucl",))
    assert "Published" not in shuffled.text(compare.methods) + moved.text(compare.methods)
    assert "Zoo, r = 1, ρ = 0.02, seeds 0, 1, 2" in saved(moved, compare.methods, "compare.csv")["About"][0]


def test_a_cancelled_study_is_marked_in_every_export():
    tab = Tab(launch=lambda job: job.results.extend(islice(job.source, 8)), seed=78, compare_methods=("ucl", "sure"))
    tab.text(compare.methods)
    rendered = tab.press(compare.methods, "Cancel").rendered(compare.methods)
    (results,) = parse_results(rendered.files.pop("comparison.jsonl")(), "")
    assert (len(results.fits), results.n_planned) == (8, 12)
    assert len(rendered.files) == 4 and all(b"unfinished" in make() for make in rendered.files.values())
    assert all("unfinished" in sections["about"] for sections in rendered.widgets.values())


def test_the_papers_test_is_mentioned_only_where_it_differs_and_with_the_reason():
    words = Tab("v=2&dataset=glass&r=2", compare_methods=("ucl", "sure", "pl-knn", "pl-svm", "ipal")).text(
        compare.methods
    )
    assert re.search("The paper's t-test, which neither pairs .* would call “", words)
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
    assert compare.reference_menu(Tab(f"{QUICK}&compare_reference=pl-knn%2Btuned", "compare").view).chosen == "pl-knn"


def test_an_unused_slider_is_called_unused_and_has_no_share():
    tab = Tab(r=3, partition="pn")
    assert "UCL with PN does not use α" in tab.text(sensitivity.curve)
    assert not {"τl", "α"} & set(saved(tab, sensitivity.shares, "shares.csv")["Parameter"])


def test_the_page_says_how_much_of_a_clear_difference_remains_on_fairer_terms():
    tab = Tab("v=2&folds=8&train_size=200", ablation_strategies=("shuffled",), ablation_repeats=1)
    pattern = r"Of the −\S+ points of Shuffled \(control\), there remain .* same number of prototypes and .* own ridge"
    assert re.search(pattern, tab.text(ablation.strategies))
    first, checks = (saved(tab, ablation.strategies, f"{name}.csv") for name in ("ablation", "checks"))
    assert set(checks["Change at first"].dropna()) == set(
        first.query("Finding in ['higher', 'lower']")["Change from P/U/N"]
    )
    assert re.search(pattern, html.unescape(tab.download(ablation.strategies, "report.html").decode()))


def test_lifts_export_names_its_folds_and_seed():
    about = saved(Tab(seed=3, lift_ratio=0.05), lift.lift_metrics, "lift.csv")["About"][0]
    assert about == "patches, r = 0.05, seed 3: 2 of 2 folds."
