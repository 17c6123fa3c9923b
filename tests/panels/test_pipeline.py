import re
from dataclasses import replace

import numpy as np
import pytest

from tests.benchmarks.common import synthetic
from tests.panels.tab import QUICK, SMALL_FASHION, Tab, never, parts, uploaded
from ucl._parameters import MODEL_PARAMETERS, TAU_HIGH, TAU_LOW
from ucl.dashboard.state import commands
from ucl.figures.for_browser import to_sections
from ucl.lessons import course
from ucl.panels import lift, picks, playground
from ucl.panels.frame import captions, slider_curves, slow_fits
from ucl.panels.pipeline import confidences, decisions, mistakes, prototypes, regions, scores, selection
from ucl.panels.values import Equation, Example, Gallery, Table

MAPS = (confidences.confidences, regions.partitions, prototypes.prototypes)
MOVES = {"n_neighbors": (35, 0), "sigma": (0.1, 0), "beta": (0.6, 0), "tau_high": (0.8, 1), "tau_low": (0.35, 1)}
MOVES |= {"alpha": (1.0, 2), "rho": (0.05, 2), "ridge": (0.8, 3)}


def places(tab):
    return [(trace["x"].tolist(), trace["y"].tolist()) for trace in tab.traces(prototypes.prototypes)[:-3]]


def lit_rows(tab, panel):
    return sum((trace["marker"]["opacity"] == 1).sum() for trace in tab.traces(panel))


@pytest.mark.parametrize("name", MODEL_PARAMETERS)
def test_each_slider_changes_its_maps_and_no_others(name):
    (value, first_affected), before = MOVES[name], Tab(SMALL_FASHION)
    after = Tab(SMALL_FASHION, settings_before=before.settings, **{name: value})

    def look(tab, panel):
        return [to_sections(chart.figure) for chart in tab.charts(panel).values()]

    changed = [panel for panel in (*MAPS, scores.both_splits) if look(before, panel) != look(after, panel)]
    assert changed == [*MAPS[first_affected:], scores.both_splits]
    assert (places(before) == places(after)) == (name in ("alpha", "ridge"))
    assert after.text(scores.last_move).startswith(f"Change from {MODEL_PARAMETERS[name].symbol} = ")


def test_the_first_screen_has_an_example_a_umap_and_some_doubt():
    tab = Tab("v=2")
    (example,) = parts(tab.value(confidences.example), Example)
    assert (len(example.candidates), example.picture[:10]) == (5, "data:image")
    assert tab.charts(confidences.confidences)["confidences"].figure["layout"]["annotations"][0]["text"] == "UMAP"
    assert tab.value(regions.uncertain).value >= 0.1
    assert "averaged over 10 tests" in tab.text(scores.headline)


def test_a_released_link_shows_the_numbers_that_it_did():
    tab = Tab("v=1&dataset=zoo&r=2&k=5&folds=4")
    assert (tab.stat(confidences.disambiguation), tab.stat(regions.uncertain)) == ("95.0%", "3.6%")
    assert Tab("k=5&folds=2").text(captions.loaded, False).startswith("Glass · 214 rows")
    assert Tab("v=1&dataset=moons&folds=2").text(captions.loaded, False).startswith("Moons (2-D) · 360 rows")


def test_the_table_of_regions_agrees_with_the_map():
    tab = Tab(SMALL_FASHION, tau_low=0.05)
    (table,) = parts(tab.value(regions.region_table), Table)
    row = table.content.iloc[table.marked]
    legend = {trace["name"] for trace in tab.traces(regions.partitions)} - {""}
    assert legend == {f"{row[title]} {title.lower()}" for title in ("Positive", "Uncertain", "Negative")}


def test_what_is_shown_agrees_with_itself_at_the_edges():
    tab = Tab("v=1&folds=2&tau_high=0&tau_low=0&sample=9999")
    assert "non-candidates are uncertain too" in tab.text(regions.uncertain)
    assert "sample=9999 is past the last of these 214 rows" in tab.text(captions.stand_ins)
    assert "τl = 0 makes every non-candidate uncertain" in tab.text(scores.meaning)


def test_a_move_is_measured_on_the_same_rows():
    tab = Tab("v=2&folds=5", rho=0.02, settings_before=Tab("v=2&folds=5").settings)
    change, interval = map(float, re.findall(r"[\d.]+", tab.stat(scores.last_move)))
    assert tab.stat(scores.last_move).startswith("−") and change > interval
    assert tab.change(seed=1).stat(scores.last_move) == "–"


def test_one_small_fold_is_never_shown_as_the_score():
    tab = Tab(QUICK, launch=never, seed=41)
    assert (tab.stat(scores.headline), "so far: 1 of 2 tests" in tab.text(scores.headline)) == ("…", True)


def test_a_hurried_page_judges_a_few_rows_and_leaves_the_draws_for_a_lull():
    tab, crowd = Tab(SMALL_FASHION, seed=57), [True]
    tab.host = replace(tab.host, is_hurried=lambda: crowd[0])
    view = tab.view
    assert scores.headline(view).detail == "so far: on 400 unseen rows"
    assert scores.effective_parameters(view) and not view.trial.has_fold(0)
    crowd[0] = False
    assert view.needs.has_news() and "averaged over 2 tests" in tab.text(scores.headline)


def test_a_followed_row_has_its_neighbours_and_equations_that_arrive_at_its_confidence():
    tab = Tab(SMALL_FASHION).pick(confidences.confidences, picks.RowClicked(9))
    label = int(np.flatnonzero(tab.view.candidates[9])[0])
    value = tab.change(focus=label).value(selection.selection)
    equations = parts(value, Equation)
    assert [len(gallery.cards) for gallery in parts(value, Gallery)] == [1, 10] and len(equations) == 6
    shown = float(equations[2].parts[-1].rpartition("=")[2])
    assert shown == pytest.approx(tab.view.stages.confidence[9, label], abs=1e-3)
    assert tab.traces(prototypes.prototypes)[-3]["meta"]["pairs"][::2].tolist() == [9] * 10
    assert tab.press(selection.pointer, "Clear").value(selection.selection) is None


def test_a_lasso_a_prototype_and_a_confusion_cell_select_groups():
    tab = Tab("v=1&folds=2").pick(regions.partitions, picks.RowsLassoed(np.arange(30)))
    assert (lit_rows(tab, confidences.confidences), tab.text(selection.pointer)[:16]) == (30, "30 rows selected")

    trace = tab.traces(prototypes.prototypes)[-1]
    tab.pick(prototypes.prototypes, picks.PrototypeClicked(trace["customdata"][0]))
    assert "The members of one" in tab.text(selection.selection)
    assert f"of {lit_rows(tab, regions.partitions)} row" in trace["text"][0]
    assert tab.change(rho=0.3).choices.group is None

    tab.pick(mistakes.confusion, picks.CellClicked(1, 0))
    assert "True “building float”, predicted “building non-float”" in tab.text(selection.selection)
    assert lit_rows(tab, mistakes.mistakes) == tab.traces(mistakes.confusion)[0]["customdata"][0][1]
    assert tab.change(truth=False).choices.group is None


def test_held_out_rows_of_a_draw_can_be_looked_at():
    tab = Tab(SMALL_FASHION).pick(mistakes.confusion, picks.CellClicked(0, 6))
    assert "True “shirt”, predicted “T-shirt”" in tab.text(selection.selection)
    assert lit_rows(tab, mistakes.mistakes) == tab.traces(mistakes.confusion)[0]["customdata"][6][0]
    assert set(re.findall(r"said (\S+)", tab.text(selection.selection))) == {"T-shirt"}


def test_one_switch_hides_the_true_labels_and_a_scenario_leaves_it_alone():
    tab = Tab("sample=3&folds=2")
    assert "true label:" in tab.text(selection.selection)
    tab.change(truth=False)
    assert "true label:" not in tab.text(selection.selection) + str(tab.rendered(confidences.confidences).widgets)
    assert "Covering rate" in tab.text(scores.headline)
    assert commands.play_scenario(tab.choices, course.scenarios()[3])["settings"].truth is False


@pytest.mark.parametrize(
    ("strategy", "words"),
    [
        ("u-dropped", "positive negative dropped"),
        ("none", "unpartitioned"),
        ("quantile", "positive uncertain negative"),
    ],
)
def test_any_strategy_drives_the_pipeline(strategy, words):
    tab = Tab(SMALL_FASHION, partition=strategy, sample=2)
    names = {trace["name"].split()[-1] for trace in tab.traces(regions.partitions)[:-3] if len(trace["x"])}
    assert names == set(words.split())
    assert "cuts" not in tab.charts(regions.cuts)["cuts"].figure["layout"]["meta"]
    assert len(parts(tab.value(selection.selection), Equation)) == 6


def test_the_oracle_needs_true_labels_and_never_shapes_what_is_taken_away():
    tab = Tab(partition="oracle")
    assert (tab.text(captions.stand_ins), "this page uses P/U/N instead" in tab.text(captions.no_oracle)) == ("", True)
    assert "The oracle needs true labels" in tab.change(truth=False).text(captions.stand_ins)


def test_pies_start_even_and_resolve():
    frames = Tab("v=2&dataset=spirals&r=2").traces(confidences.pies)[0]["meta"]["frames"]
    assert frames[0].max() < 0.34 and (frames[-1] > 0.6).sum() > 150


def test_prototypes_and_mistakes_are_pictures():
    tab = Tab(SMALL_FASHION)
    counts = [int(trace["name"].split()[0]) for trace in tab.traces(prototypes.prototypes)[3:-3]]
    galleries = parts(tab.value(prototypes.prototype_pictures), Gallery)
    assert [len(gallery.cards) for gallery in reversed(galleries)] == counts
    assert [len(gallery.cards) for gallery in parts(tab.value(mistakes.confident_mistakes), Gallery)] == [10]


def test_a_method_without_stages_is_set_beside_itself_with_them():
    tab = Tab(method="jury")
    assert tab.traces(mistakes.reliability)[0]["name"].startswith("Jury")
    assert tab.text(scores.last_move).startswith("What UCL's features add")
    assert "Jury alone skips it" in tab.text(captions.skipped_step)


def test_each_slider_gets_its_curve_and_no_cut_takes_the_lower_one_to_zero():
    assert Tab("v=2&dataset=iris&folds=2").value(slider_curves.slider_curves).data["curves"].keys() == MOVES.keys()
    for cut in (TAU_HIGH, TAU_LOW):
        assert all(Tab(**{cut.name: value}).settings.tau_low > 0 for value in slider_curves.values_along(cut))


def test_large_data_offers_a_subsample_and_the_full_fit(tmp_path):
    large = synthetic(6500, 2, 3)
    np.savez(tmp_path / "large.npz", X=large.X, candidates=large.candidates, y=large.y)
    tab = Tab(**uploaded("large.npz", (tmp_path / "large.npz").read_bytes()))
    assert "exploring 2,000 of 6,500 rows" in tab.text(slow_fits.subsample)
    assert "All 6,500 rows" in tab.press(slow_fits.subsample, "Fit all rows").text(slow_fits.slow_fit)
    assert sum(len(trace["x"]) for trace in tab.traces(regions.partitions)[:-3]) == 6500
    assert "Shortcuts that keep this fit quick" in tab.text(prototypes.prototype_pictures)
    assert tab.press(slow_fits.slow_fit, "Back to the subsample").settings.subsample


def test_a_costly_fit_asks_first_and_then_shows_its_progress(shared):
    tab = Tab("v=1&dataset=birdsong&solver=exact", launch=never)
    assert "so it has not started" in tab.text(slow_fits.slow_fit)
    assert "Fitting 4,998 rows" in tab.press(slow_fits.slow_fit, "Run it").text(slow_fits.slow_fit)
    assert not slow_fits.readiness(tab.view).is_ready
    assert slow_fits.readiness(tab.press(slow_fits.slow_fit, "Use the automatic").view).status is None


def test_lift_follows_its_ratio():
    tab = Tab()
    before = len(tab.traces(lift.lift)[-1]["x"])
    assert "Average precision" in tab.text(lift.lift_metrics)
    assert len(tab.change(lift_ratio=0.4).traces(lift.lift)[-1]["x"]) > before


def test_a_drawing_is_learned_round_by_round_and_can_become_the_dataset():
    tab = Tab(playground_right="jury")
    ucl, jury = tab.value(playground.boards).data["boards"]
    assert ucl["frames"][2]["words"].startswith("After round 2 of propagation")
    assert jury["frames"][2]["words"].startswith("After round 2,")
    assert tab.download(playground.drawing_file, "drawing.csv").count(b"\n") == 301
    tab.change(drawing=playground.code_of(tab.view), **commands.choose_dataset(tab.choices, "drawing"))
    assert tab.text(captions.loaded, False).startswith("Your drawing · 300 rows")
    assert len(tab.charts(decisions.decisions)) == 2
    assert "at least 6 points" in tab.change(drawing="1").value(playground.boards).data["problem"]
